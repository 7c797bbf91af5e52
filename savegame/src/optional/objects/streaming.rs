//! Loading regions, whether or not they are as the ledger expects.

use std::fmt;

use super::convert::OwnedRegion;
use super::{Objects, Place, SafeRef, stamp, stored};
use crate::engine::{Load, Walker};
use crate::error::{Error, ErrorKind, Result};

/// The objects of one region, on their way from storage to [`Objects::load`].
///
/// It loads from what an [`Unloading`](super::Unloading) saved, alone or as a field of the game's own type.
pub struct Region<T, P: Place>(pub(super) OwnedRegion<T, P>);

impl<T, P: Place> Region<T, P> {
    /// A region with no objects: what to load for one that has never been stored.
    pub fn new(key: P::Region) -> Self {
        Self(stored::Region { key, revision: 0, stamps: Vec::new(), piles: Vec::new() })
    }

    /// Which region this is.
    pub fn key(&self) -> &P::Region {
        &self.0.key
    }
}

impl<T, P: Place> fmt::Debug for Region<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region").field("key", &self.0.key).field("revision", &self.0.revision).finish_non_exhaustive()
    }
}

impl<T, P: Place> Objects<T, P> {
    /// Whether objects can be placed in a region.
    pub fn is_loaded(&self, region: &P::Region) -> bool {
        self.tree.regions.contains_key(region)
    }

    /// The loaded regions, in order.
    pub fn regions(&self) -> impl Iterator<Item = &P::Region> {
        self.tree.regions.keys()
    }

    /// The region that an object is in, which is the one to load if the object is unloaded.
    pub fn region_of(&self, object: SafeRef<T>) -> Option<P::Region> {
        self.ledger.get(object.id)?.region.clone().or_else(|| self.place_of(object)?.region())
    }

    /// Brings a region's objects into the world, and lets others be placed there.
    ///
    /// # Errors
    ///
    /// Nothing changes on an error.
    ///
    /// - [`ErrorKind::Stale`] unless this is the region as it was last unloaded. Ask the player for the
    ///   matching files, or accept it with [`restore`](Self::restore).
    /// - `InvalidValue` if the region is already loaded.
    pub fn load(&mut self, region: Region<T, P>) -> Result<()> {
        self.check_unloaded(region.key())?;
        if !self.is_current(&region.0) {
            return Err(self.stale(&region.0));
        }
        let ids = self.ledger.take_away(region.key()).map_or(Vec::new(), |away| away.ids);
        self.build_region(region.0, false);
        self.ledger.remove_homeless(ids);
        Ok(())
    }

    /// Loads a region even if it is older or newer than the ledger, or empty because it was lost.
    ///
    /// An object keeps its references only if the ledger expects that very object here. The others
    /// come in as new objects, and those that the ledger expects in vain are destroyed. A
    /// [`SafeRef<T>`] inside its objects becomes null if its id may have meant another object there.
    ///
    /// # Errors
    ///
    /// `InvalidValue` if the region is already loaded.
    pub fn restore(&mut self, region: Region<T, P>) -> Result<()>
    where
        T: Load,
    {
        if self.is_loaded(region.key()) || self.is_current(&region.0) {
            return self.load(region);
        }
        let Region(mut region) = region;
        let away = self.ledger.take_away(&region.key).unwrap_or_default();
        let (expected, found) = (self.identities_in(&away), stored::identities(&region.piles));
        // Ids are issued in order, so all up to one that both sides know were issued only once.
        let known = found.iter().rfind(|&&identity| self.identity(identity.id) == Some(identity));
        let last_shared = stamp::last_shared_id(&away.stamps, &region.stamps).max(known.map_or(0, |known| known.id));
        // A file from other play may give an id to another object than the ledger does, which then meant that one.
        let is_from_our_past = region.stamps.first().is_some_and(|stamp| away.stamps.contains(stamp));
        let differs = |theirs: &&stored::Identity| self.identity(theirs.id).is_some_and(|ours| ours != **theirs);
        let disputed: Vec<u64> =
            found.iter().filter(|theirs| !is_from_our_past && differs(theirs)).map(|theirs| theirs.id).collect();
        for lost in expected.iter().filter(|identity| found.binary_search(identity).is_err()) {
            self.ledger.remove(lost.id);
        }
        let trusted = |id| (id <= last_shared && disputed.binary_search(&id).is_err()).then_some(id);
        for object in region.piles.iter_mut().flat_map(|pile| &mut pile.objects) {
            object.identity.take_if(|identity| expected.binary_search(identity).is_err());
            Walker::remapping(typeid::of::<SafeRef<T>>(), &trusted).run(&mut |walker| object.value.__walk(walker));
        }
        // Any revision but 0 makes even an empty region count as changed, so that its file is replaced.
        self.ledger.last_revision += 1;
        (region.revision, region.stamps) = (self.ledger.last_revision, away.stamps);
        self.build_region(region, true);
        self.ledger.remove_homeless(away.ids);
        Ok(())
    }

    fn check_unloaded(&self, region: &P::Region) -> Result<()> {
        match self.is_loaded(region) {
            true => Err(Error::invalid(format_args!("region {region:?} is already loaded; unload it first"))),
            false => Ok(()),
        }
    }

    fn is_current(&self, region: &OwnedRegion<T, P>) -> bool {
        self.ledger.away.get(&region.key).map_or(region.revision == 0, |away| {
            (away.revision, &away.stamps) == (region.revision, &region.stamps)
                && self.identities_in(away) == stored::identities(&region.piles)
        })
    }

    #[cold]
    fn stale(&self, region: &OwnedRegion<T, P>) -> Error {
        let (key, found) = (&region.key, region.revision);
        let problem = match self.ledger.away.get(key).map(|away| away.revision) {
            None => "has objects, but the ledger says that it has none".to_owned(),
            Some(_) if found == 0 => "is empty or missing, but the ledger says that it has objects".to_owned(),
            Some(due) if found < due => format!("is older than the ledger (revision {found}, not {due})"),
            Some(due) if found > due => format!("is newer than the ledger (revision {found}, not {due})"),
            Some(_) => "holds other objects than the ledger says, as after a return to an older save".to_owned(),
        };
        let fix = "use files that were saved together, or accept this one with `Objects::restore`";
        Error::new(ErrorKind::Stale, format_args!("region {key:?} {problem}; {fix}"))
    }
}
