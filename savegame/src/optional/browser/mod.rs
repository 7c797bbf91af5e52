//! Giving the player a file, and taking one from them, in a browser.
//!
//! The slots themselves come from [`Slots::open_for_game`].

mod database;
mod files;
mod js;
mod lock;

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wasm_bindgen_futures::spawn_local;

use crate::error::{Error, ErrorKind, Result};
use crate::slots::Slots;
use database::Database;
pub use files::{download, pick_file};
use lock::Lock;

pub(super) fn now() -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(Duration::from_millis(js_sys::Date::now() as u64))
}

pub(crate) fn warn(problem: impl std::fmt::Display) {
    web_sys::console::error_1(&format!("savegame: {problem}").into());
}

pub(super) fn open(game: &str, then: impl FnOnce(Result<Slots>) + 'static) {
    let game = game.to_owned();
    spawn_local(async move { then(open_slots(&game).await) });
}

async fn open_slots(game: &str) -> Result<Slots> {
    let (name, path) = (format!("savegame/{game}"), Path::new(game).join("saves"));
    let lock = Lock::take(&name).await.map_err(|error| Error::io("lock the saves", error))?;
    let message = "the saves are locked; close the other tab in which the game is open";
    let lock = lock.ok_or_else(|| Error::new(ErrorKind::Locked, message))?;

    let (mut database, files) = Database::open(name).await.map_err(|error| Error::io("read the saves", error))?;
    let (slots, tasks) =
        Slots::__open_deferred(&path, files, async move |files, changed| database.commit(&files, &changed).await)?;
    spawn_local(async move {
        tasks.await;
        drop(lock);
    });
    Ok(slots)
}
