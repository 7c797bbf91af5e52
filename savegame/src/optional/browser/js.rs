//! JavaScript's events and errors, as Rust's.

use std::io;

use js_sys::{Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, EventTarget};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: u32);
}

pub(super) async fn pause(milliseconds: u32) {
    let _ = JsFuture::from(Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds))).await;
}

/// Waits for the first event of either type, and says whether it was the `wanted` one.
pub(super) async fn happens(target: &EventTarget, wanted: &str, otherwise: &str) -> Result<bool, JsValue> {
    let first = Promise::new(&mut |resolve, _| {
        for kind in [wanted, otherwise] {
            // It throws only for a listener that is not a function.
            let _ = target.add_event_listener_with_callback(kind, &resolve);
        }
    });
    Ok(JsFuture::from(first).await?.unchecked_into::<Event>().type_() == wanted)
}

/// `{ name: value }`
pub(super) fn options(name: &str, value: impl Into<JsValue>) -> Result<Object, JsValue> {
    let options = Object::new();
    Reflect::set(&options, &name.into(), &value.into())?;
    Ok(options)
}

pub(super) fn io_error(thrown: JsValue) -> io::Error {
    let Some(error) = thrown.dyn_ref::<js_sys::Error>() else {
        return io::Error::other(format!("the browser refused ({thrown:?})"));
    };
    match String::from(error.name()).as_str() {
        "QuotaExceededError" => {
            io::Error::new(io::ErrorKind::StorageFull, "the browser has no more room for this site; delete a save")
        }
        name => io::Error::other(format!("{name}: {}", String::from(error.message()))),
    }
}
