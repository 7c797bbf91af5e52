//! Quicksave and quickload, for a world that is never all in memory.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use savegame::Result;
use savegame::regions::{Store, Xy};

fn folder_in(world: &Path) -> PathBuf {
    world.join("quicksave")
}

/// Copies the store as it is now, on another thread, so the game can go on at once. The game must
/// have saved what is in memory, as it does at the end of each turn.
pub fn start(store: &Store<Xy>, world: &Path) -> Result<JoinHandle<Result<()>>> {
    let (snapshot, folder) = (store.snapshot()?, folder_in(world));
    Ok(thread::spawn(move || snapshot.copy_to(folder)))
}

/// Puts the world back as it was at the quicksave. Its store must be closed.
pub fn load(world: &Path) -> Result<()> {
    Store::open(folder_in(world), Xy::new())?.snapshot()?.copy_to(world)
}
