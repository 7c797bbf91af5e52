//! Salvage for the `savegame` command, which has none of the game's code.

use std::path::Path;
use std::sync::Arc;

use super::dictionary::{Extent, Tree};
use super::folder::Folder;
use super::forgiving::Forgiving;
use super::options::Caps;
use super::problem::unless_damaged;
use super::survey::no_store;
use super::wreck::Salvaged;
use super::writer::Writer;
use crate::error::Result;
use crate::storage::Disk;

/// What a damaged store's files say about its dictionary.
pub(crate) struct Layout {
    pub(crate) dictionary: String,
    /// The largest regions that have had an archive, in order.
    regions: Vec<Extent>,
}

impl Layout {
    pub(crate) fn of(folder: &Path) -> Result<Self> {
        let folder = Folder::new(Arc::new(Forgiving(Arc::new(Disk))), folder);
        let catalog = unless_damaged(folder.catalog())?.flatten();
        let mut identity = catalog.as_ref().map(|catalog| catalog.identity.clone());
        let mut regions: Vec<Extent> = catalog.iter().flat_map(|it| &it.table.0).map(|it| it.region).collect();
        for name in folder.names()?.iter().filter(|name| name.ends_with(".sav") || name.ends_with(".tmp")) {
            if let Some(start) = folder.start_of(name)?
                && *identity.get_or_insert_with(|| start.store.clone()) == start.store
            {
                regions.push(start.region);
            }
        }
        regions.sort_by_key(|region| (region.start(), std::cmp::Reverse(region.bits())));
        regions.dedup_by(|later, earlier| earlier.contains(later.start()));
        Ok(Self { dictionary: identity.ok_or_else(|| no_store(&folder))?.dictionary, regions })
    }

    /// Salvages a store with a game's own dictionary, whose keys are only positions here. It keeps to the
    /// regions that the dictionary has made. The game's maintenance gives the files its own names in time.
    pub(crate) fn salvage(&self, damaged: &Path, to: &Path) -> Result<Salvaged<u128>> {
        let folder = Folder::new(Arc::new(Disk), to);
        let mut writer = Writer::open(folder, self.dictionary.clone(), self.root(), Caps::ONE_ARCHIVE)?;
        let report = writer.salvage(self, damaged, None, |position| position)?;
        writer.close().map(|()| report)
    }
}

impl Tree for Layout {
    fn root(&self) -> Extent {
        Extent::around(0, u128::BITS)
    }

    fn child(&self, _: Extent, _: u128) -> Option<Extent> {
        None
    }

    fn regions_around(&self, position: u128) -> Vec<Extent> {
        let at = self.regions.partition_point(|region| region.last() < position);
        self.regions.get(at).copied().filter(|region| region.contains(position)).into_iter().collect()
    }

    fn file_name(&self, region: Extent) -> Result<String> {
        Ok(format!("salvaged-{:x}-{}.sav", region.start(), region.bits()))
    }
}
