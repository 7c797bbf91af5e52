//! Files that go to and from the player's own disk.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, HtmlAnchorElement, HtmlInputElement, Url};

use super::js::{happens, io_error, pause};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::slots::Task;

/// A browser may not read a download until the player has said where it goes, and does not tell when it has.
const DOWNLOAD_LIFETIME_MS: u32 = 10 * 60 * 1000;

/// Offers the player a download of `bytes`, such as those from [`Slots::export`](crate::slots::Slots::export).
///
/// A browser does not say whether the player kept the file.
///
/// # Errors
///
/// [`ErrorKind::Io`] if the game has no page, as in a web worker.
pub fn download(file_name: &str, bytes: &[u8]) -> Result<()> {
    offer(file_name, bytes).map_err(failure("offer the file"))
}

/// Asks the player for a file, such as one for [`Slots::start_import`](crate::slots::Slots::start_import).
///
/// Call it in answer to a click or a key, since a browser shows its dialog only then.
///
/// # Errors
///
/// The task fails with [`ErrorKind::Cancelled`] if the player closes the dialog, with `LimitExceeded` if the file is
/// too large for the default [`Limits`], and with `Io` if the browser refuses.
pub fn pick_file() -> Task<Vec<u8>> {
    let (task, sender) = Task::new(false);
    let dialog = show_dialog().map_err(failure("ask for a file"));
    spawn_local(async move {
        let bytes = async { read_choice(&dialog?).await }.await;
        let result = sender.check_cancelled().and(bytes);
        sender.send(result);
    });
    task
}

fn offer(file_name: &str, bytes: &[u8]) -> Result<(), JsValue> {
    let link: HtmlAnchorElement = element("a")?;
    let url =
        Url::create_object_url_with_blob(&Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))?)?;
    link.set_href(&url);
    link.set_download(file_name);
    link.click();
    spawn_local(async move {
        pause(DOWNLOAD_LIFETIME_MS).await;
        let _ = Url::revoke_object_url(&url);
    });
    Ok(())
}

fn show_dialog() -> Result<HtmlInputElement, JsValue> {
    let input: HtmlInputElement = element("input")?;
    input.set_type("file");
    // Unlike `click`, this throws if the dialog may not be shown.
    input.show_picker()?;
    Ok(input)
}

async fn read_choice(input: &HtmlInputElement) -> Result<Vec<u8>> {
    happens(input, "change", "cancel").await.map_err(failure("ask for a file"))?;
    let file: Option<File> = input.files().and_then(|files| files.get(0));
    let file = file.ok_or_else(|| Error::new(ErrorKind::Cancelled, "no file was chosen"))?;
    Limits::default().check_file(file.size() as u64)?;
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(failure("read the file"))?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

fn element<E: JsCast>(tag: &str) -> Result<E, JsValue> {
    let document = web_sys::window().and_then(|window| window.document()).ok_or("there is no page")?;
    Ok(document.create_element(tag)?.unchecked_into())
}

fn failure(action: &str) -> impl Fn(JsValue) -> Error {
    move |thrown| Error::io(action, io_error(thrown))
}
