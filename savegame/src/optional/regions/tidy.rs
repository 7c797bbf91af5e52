//! Putting the folder in order after a checkpoint, a failure or a crash.

use std::collections::{HashMap, HashSet};

use super::archive::{Archive, stamp_of_temporary, temporary_name};
use super::catalog::CATALOG;
use super::folder::{NEW_CATALOG, kept_name};
use super::problem::{Problem, damaged};
use super::shared::{Shared, lock};
use super::writer::Writer;
use crate::error::Result;

/// Retired files, by name and stamp.
type Retired<'a> = HashSet<(&'a str, u64)>;

impl Writer {
    /// Gives committed files their names, and removes the retired and the never committed.
    pub(super) fn tidy(&mut self, shared: &Shared) -> Result<()> {
        if self.is_tidy && self.spared.iter().all(|&stamp| is_in_snapshot(shared, stamp)) {
            return Ok(());
        }
        self.is_tidy = false;
        let (folder, table) = (&shared.folder, shared.table());
        let by_stamp: HashMap<u64, &Archive> = table.0.iter().map(|archive| (archive.stamp, archive)).collect();
        let in_use: HashSet<&str> = table.0.iter().map(|archive| &*archive.name).collect();
        if by_stamp.len().min(in_use.len()) < table.0.len() {
            return Err(damaged("the catalog lists one file as two archives").in_file(&folder.path.join(CATALOG)));
        }
        if let Some(name) = self.to_keep.clone() {
            if folder.size_of(&name)?.is_some() {
                folder.rename(&name, &kept_name(&name, self.fresh_stamp()))?;
            }
            self.to_keep = None;
        }

        let retired: Retired<'_> = self.retired.iter().map(|file| (&*file.name, file.stamp)).collect();
        let mut spared = Vec::new();
        for name in folder.names()? {
            match stamp_of_temporary(&name).map(|stamp| (stamp, by_stamp.get(&stamp))) {
                Some((_, Some(archive))) => give_name(shared, archive, &retired, &mut spared)?,
                Some((stamp, None)) if is_in_snapshot(shared, stamp) => spared.push(stamp),
                Some((_, None)) => folder.remove(&name)?,
                None if name == NEW_CATALOG => folder.remove(&name)?,
                None if name.ends_with(".sav") && !in_use.contains(&*name) => match folder.start_of(&name)? {
                    Some(start) if retired.contains(&(&name, start.stamp)) => {
                        let _no_opening = lock(&shared.handles);
                        if !spare(shared, &name, start.stamp, &mut spared)? {
                            folder.remove(&name)?;
                        }
                    }
                    Some(_) => shared.report(Problem::stray(&name)),
                    None => {}
                },
                None => {}
            }
        }
        // No catalog may forget a retired file that could still come back.
        self.has_unsynced_names |= !self.retired.is_empty();
        self.retired.clear();
        (self.spared, self.is_tidy) = (spared, true);
        Ok(())
    }
}

fn is_in_snapshot(shared: &Shared, stamp: u64) -> bool {
    lock(&shared.in_snapshots).contains_key(&stamp)
}

/// Moves a retired file out of the way if a snapshot needs it, and returns whether one does.
fn spare(shared: &Shared, name: &str, stamp: u64, spared: &mut Vec<u64>) -> Result<bool> {
    let is_needed = is_in_snapshot(shared, stamp);
    if is_needed {
        shared.folder.rename(name, &temporary_name(stamp))?;
        spared.push(stamp);
    }
    Ok(is_needed)
}

/// A file in the way that the store did not retire is someone's copy, and is kept.
fn give_name(shared: &Shared, archive: &Archive, retired: &Retired<'_>, spared: &mut Vec<u64>) -> Result<()> {
    let (folder, name) = (&shared.folder, &archive.name);
    let _no_opening = lock(&shared.handles);
    if folder.size_of(name)?.is_some() {
        match folder.start_of(name)? {
            Some(start) if retired.contains(&(name, start.stamp)) => _ = spare(shared, name, start.stamp, spared)?,
            Some(_) => {
                let aside = format!("stray-{:016x}-{name}", archive.stamp);
                folder.rename(name, &aside)?;
                shared.report(Problem::stray(&aside));
            }
            None => folder.rename(name, &kept_name(name, archive.stamp))?,
        }
    }
    folder.rename(&temporary_name(archive.stamp), name)
}
