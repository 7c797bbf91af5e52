//! Opening the folder that a snapshot is copied to, and keeping the store that the copy replaces.

use std::sync::Arc;

use super::archive::{Archive, fresh_stamp, stamp_of_temporary};
use super::catalog::CATALOG;
use super::dictionary::Extent;
use super::folder::{Folder, INDEX, kept_name};
use super::frame::hash;
use super::lock::{LOCK, Lock};
use super::options::Caps;
use super::problem::unless_damaged;
use super::shared::Shared;
use super::writer::{Writer, Written};
use crate::error::{Error, Result};
use crate::storage::Open;

/// The subfolder with the last store that a copy replaced.
const REPLACED: &str = "replaced.kept";

impl Writer {
    /// Opens or starts the store in `folder`. One without a usable catalog is set aside, once `check_source` has passed.
    pub(super) fn for_copy(
        folder: Folder,
        (dictionary, root): (&str, Extent),
        check_source: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        let mut held = Lock::for_writing(&folder)?;
        let catalog = unless_damaged(folder.catalog())?;
        let (has_catalog, is_readable) = (!matches!(catalog, Some(None)), matches!(catalog, Some(Some(_))));
        if let Some(catalog) = catalog.flatten() {
            let writer = Self::resume(folder.clone(), held, catalog, (dictionary, root), Caps::ONE_ARCHIVE)?;
            writer.shared.examine_all()?;
            if writer.shared.check_not_stale().is_ok() {
                return Ok(writer);
            }
            held = writer.lock;
        }
        let (mut archives, mut has_archives) = (Vec::new(), false);
        for name in folder.names()? {
            if stamp_of_temporary(&name).is_some() {
                archives.push(name);
            } else if name.ends_with(".sav")
                && let Some(start) = folder.start_of(&name)?
            {
                if !is_readable {
                    start.store.check_dictionary(dictionary).map_err(|error| error.in_file(&folder.path))?;
                }
                has_archives = true;
                archives.push(name);
            }
        }
        if has_catalog || has_archives {
            check_source()?;
            held.ensure_held(&folder)?;
            set_aside(&folder, &archives)?;
        }
        Self::without_catalog(folder, held, dictionary.to_owned(), Caps::ONE_ARCHIVE)
    }

    /// Keeps the store that `written` is about to replace, unless that is just an earlier copy of `source`.
    pub(super) fn keep_replaced(&mut self, source: &Shared, written: &[Written]) -> Result<()> {
        let (folder, table) = (self.folder(), self.shared.table());
        if !table.0.is_empty() && self.lock.last_copy() != Some(mark_of_copy(source, table.0.iter())) {
            let mut kept = subfolder(folder, REPLACED);
            // The game may be restoring it, or looking into it.
            if kept.path == source.folder.path || Lock::for_reading(&kept).is_err() {
                kept = subfolder(folder, &kept_name("replaced", fresh_stamp(self.shared.commit())));
            }
            keep(folder, table.0.iter().map(|archive| &*archive.name), &kept)?;
        }
        // Before the commit, so that a second try after a crash does not keep this copy in place of that store.
        self.lock.note_copy(mark_of_copy(source, written.iter().map(|new| &new.archive)));
        Ok(())
    }
}

/// Changes with the store that was copied, and with any change to the copy.
fn mark_of_copy<'a>(source: &Shared, archives: impl Iterator<Item = &'a Archive>) -> u64 {
    let numbers = archives.flat_map(|archive| [archive.stamp, archive.summary.digest]).chain([source.identity.stamp]);
    hash(&numbers.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
}

fn subfolder(folder: &Folder, name: &str) -> Folder {
    Folder::new(Arc::clone(&folder.storage), &folder.path.join(name))
}

fn sync(folder: &Folder) -> Result<()> {
    folder.storage.sync_folder(&folder.path).map_err(folder.failed("sync the folder", ""))
}

/// Moves a store that cannot be used to a subfolder that no later copy touches.
fn set_aside(folder: &Folder, archives: &[String]) -> Result<()> {
    let kept = subfolder(folder, &kept_name("damaged", fresh_stamp(folder.names()?)));
    keep(folder, archives.iter().map(String::as_str), &kept)?;
    // With an index and no catalog, what a crash leaves is taken neither for an empty store nor for an older one.
    if folder.size_of(INDEX)?.is_none() {
        folder.create(INDEX)?;
        sync(folder)?;
    }
    folder.remove(CATALOG)?;
    sync(folder)?;
    archives.iter().try_for_each(|name| folder.remove(name))?;
    sync(folder)
}

/// Makes `kept` a durable copy of the store's files, in place of any store that it held.
fn keep<'a>(folder: &Folder, archives: impl Iterator<Item = &'a str>, kept: &Folder) -> Result<()> {
    let created = kept.storage.create_folder(&kept.path);
    created.map_err(|error| Error::io("create the folder", error).in_file(&kept.path))?;
    kept.remove(CATALOG)?;
    for name in kept.names()? {
        if name.ends_with(".sav") || name.ends_with(".tmp") || name == INDEX || name == LOCK {
            kept.remove(&name)?;
        }
    }
    for name in archives.chain([INDEX, CATALOG]) {
        if let Some(file) = folder.open(name, Open::Read)? {
            kept.copy(&*file, name)?;
        }
    }
    sync(kept)?;
    sync(folder)
}
