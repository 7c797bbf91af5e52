//! A game's database in IndexedDB. It has one store, in which a file's name is the key of its bytes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Array, Function, Object, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{IdbDatabase, IdbOpenDbRequest, IdbTransaction};

use super::js::{happens, io_error, options};

const STORE: &str = "files";
const VERSION: u32 = 1;

// What web-sys has only behind a compiler flag, as deprecated, or on `Window` alone.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = indexedDB, js_name = open)]
    fn open_database(name: &str, version: u32) -> Result<IdbOpenDbRequest, JsValue>;

    #[wasm_bindgen(extends = IdbDatabase)]
    type Connection;

    #[wasm_bindgen(catch, method, js_name = transaction)]
    fn begin(this: &Connection, store: &str, mode: &str, options: &Object) -> Result<Transaction, JsValue>;

    #[wasm_bindgen(extends = IdbTransaction)]
    type Transaction;

    #[wasm_bindgen(catch, method)]
    fn commit(this: &Transaction) -> Result<(), JsValue>;

    #[wasm_bindgen(method, getter, js_name = close)]
    fn close_method(this: &Connection) -> Function;
}

pub(super) struct Database {
    name: String,
    connection: Connection,
    /// Whether it has been made anew, as after the player has cleared the site's data, and has had no commit since.
    is_empty: bool,
    has_asked_to_persist: bool,
}

impl Database {
    /// Also reads every file.
    pub(super) async fn open(name: String) -> io::Result<(Self, Vec<(String, Vec<u8>)>)> {
        let (connection, is_empty) = connect(&name).await.map_err(io_error)?;
        let database = Self { name, connection, is_empty, has_asked_to_persist: false };
        let files = database.read().await.map_err(io_error)?;
        Ok((database, files))
    }

    /// Stores the `changed` files, or removes those that are not among `files`. It returns once that is on the disk.
    pub(super) async fn commit(
        &mut self,
        files: &BTreeMap<String, Arc<Vec<u8>>>,
        changed: &[String],
    ) -> io::Result<()> {
        let transaction = self.begin_writing().await.map_err(io_error)?;
        let lost = files.keys().filter(|name| self.is_empty && !changed.contains(name));
        let written = transaction.object_store(STORE).and_then(|store| {
            for name in changed.iter().chain(lost) {
                match files.get(name) {
                    Some(bytes) => store.put_with_key(&Uint8Array::from(&bytes[..]), &name.into())?,
                    None => store.delete(&name.into())?,
                };
            }
            transaction.commit()
        });
        if let Err(thrown) = written {
            // Left alone, it would commit what it has so far.
            let _ = transaction.abort();
            return Err(io_error(thrown));
        }
        completion(&transaction).await.map_err(io_error)?;
        self.is_empty = false;
        if !std::mem::replace(&mut self.has_asked_to_persist, true) {
            ask_to_persist();
        }
        Ok(())
    }

    async fn read(&self) -> Result<Vec<(String, Vec<u8>)>, JsValue> {
        let transaction = self.connection.transaction_with_str(STORE)?;
        let store = transaction.object_store(STORE)?;
        let (names, contents) = (store.get_all_keys()?, store.get_all()?);
        completion(&transaction).await?;
        let (names, contents): (Array, Array) = (names.result()?.dyn_into()?, contents.result()?.dyn_into()?);
        // A value that is not bytes shows as an empty file, which is a damaged save.
        let bytes = |value: JsValue| value.dyn_ref().map(Uint8Array::to_vec).unwrap_or_default();
        Ok(names.iter().zip(contents).filter_map(|(name, value)| Some((name.as_string()?, bytes(value)))).collect())
    }

    /// A browser closes the connection when the site's data is cleared, and may when the page has been asleep.
    async fn begin_writing(&mut self) -> Result<Transaction, JsValue> {
        let strict = options("durability", "strict")?;
        if let Ok(transaction) = self.connection.begin(STORE, "readwrite", &strict) {
            return Ok(transaction);
        }
        let (connection, is_new) = connect(&self.name).await?;
        (self.connection, self.is_empty) = (connection, self.is_empty || is_new);
        self.connection.begin(STORE, "readwrite", &strict)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.connection.close();
    }
}

/// Also says whether the database is new.
async fn connect(name: &str) -> Result<(Connection, bool), JsValue> {
    let (request, is_new) = (open_database(name, VERSION)?, Rc::new(Cell::new(false)));
    let (upgrading, created) = (request.clone(), Rc::clone(&is_new));
    // What it throws fails the request.
    let create = Closure::<dyn Fn() -> Result<(), JsValue>>::new(move || {
        created.set(true);
        upgrading.result()?.unchecked_into::<IdbDatabase>().create_object_store(STORE).map(drop)
    });
    request.set_onupgradeneeded(Some(create.as_ref().unchecked_ref()));
    if !happens(&request, "success", "error").await? {
        return Err(request.error()?.into());
    }
    let connection: Connection = request.result()?.unchecked_into();
    // Deleting the database would wait for this page, and so would every page that opened it after that.
    connection.set_onversionchange(Some(&connection.close_method().bind0(&connection)));
    Ok((connection, is_new.get()))
}

async fn completion(transaction: &IdbTransaction) -> Result<(), JsValue> {
    if happens(transaction, "complete", "abort").await? { Ok(()) } else { Err(transaction.error().into()) }
}

/// Asks the browser not to evict the site's data when the disk runs low. Saving works whatever it answers.
fn ask_to_persist() {
    if let Some(Ok(answer)) = web_sys::window().map(|window| window.navigator().storage().persist()) {
        wasm_bindgen_futures::spawn_local(async { _ = wasm_bindgen_futures::JsFuture::from(answer).await });
    }
}
