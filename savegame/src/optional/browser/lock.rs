//! Keeping other tabs out, with a Web Lock. The browser releases it when the page goes.

use std::io;

use js_sys::{Array, Function, Object, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::js::{io_error, options, pause};

/// After a reload, the old page's lock can outlive it for a moment. Attempts are counted and not timed, so that a
/// page that is slow to start gets them all.
const ATTEMPTS: u32 = 8;
const PAUSE_MS: u32 = 250;

// web-sys has locks only behind a compiler flag.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"])]
    fn request(name: &str, options: &Object, callback: &JsValue) -> Result<Promise, JsValue>;

    #[wasm_bindgen(thread_local_v2, js_name = isSecureContext)]
    static IS_SECURE_CONTEXT: bool;
}

pub(super) struct Lock {
    release: Function,
}

impl Lock {
    /// `None` if another page holds it.
    pub(super) async fn take(name: &str) -> io::Result<Option<Self>> {
        if !IS_SECURE_CONTEXT.with(|&is_secure| is_secure) {
            return Err(io::Error::other("the page is not secure; serve it over HTTPS, or from localhost"));
        }
        for attempt in 0..ATTEMPTS {
            if attempt > 0 {
                pause(PAUSE_MS).await;
            }
            if let Some(lock) = Self::try_to_take(name).await.map_err(io_error)? {
                return Ok(Some(lock));
            }
        }
        Ok(None)
    }

    async fn try_to_take(name: &str) -> Result<Option<Self>, JsValue> {
        let ((answered, answer), (released, release)) = (promise(), promise());
        let lock = Self { release };
        // The lock is held until the promise that this returns is resolved.
        let callback = Closure::once_into_js(move |granted: JsValue| {
            let _ = answer.call1(&JsValue::NULL, &granted);
            released
        });
        let refused = request(name, &options("ifAvailable", true)?, &callback)?;
        let granted = JsFuture::from(Promise::race(&Array::of2(&answered, &refused))).await?;
        Ok(granted.is_object().then_some(lock))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.release.call0(&JsValue::NULL);
    }
}

/// A promise, and the function that resolves it.
fn promise() -> (Promise, Function) {
    let mut resolver = None;
    let promise = Promise::new(&mut |resolve, _| resolver = Some(resolve));
    (promise, resolver.expect("a promise calls its executor at once"))
}
