//! What the integrations of every ECS share.
//!
//! A world is saved as sections: its roster, and a map from entity to value for each component.

mod rows;

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;

pub(super) use rows::{LentRows, Rows, Through};

use crate::context::LoadReport;
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::file::Loader;
use crate::references::{Allocator, ForeignId, Roster};
pub(super) use crate::sections::{Direct, Storing};
use crate::sections::{LentSections, SyncSections};

/// The library's own sections start with `#`, and sort before the game's.
pub(super) const ROSTER: &str = "#entities";

/// A world's saved state, borrowed from it. Give it to any call that saves or digests a value.
pub type Snapshot<'a> = LentSections<'a, dyn Any + Send + Sync>;

/// The registered sections of one world, and the unclaimed ones that it carries from save to save.
pub(super) struct Catalog {
    /// These never have values.
    pub(super) registered: SyncSections,
    pub(super) unclaimed: SyncSections,
    names: BTreeMap<TypeId, String>,
}

impl Catalog {
    pub(super) fn new<Id: ForeignId + Copy + Send + Sync>() -> Self {
        let mut registered = SyncSections::default();
        registered.register::<Roster<Id>>(ROSTER).expect("no name is taken yet");
        Self { registered, unclaimed: SyncSections::default(), names: BTreeMap::new() }
    }

    /// Registers the section `S` for the game's type `T`, and says whether that is new.
    pub(super) fn register<T: Any, S: Save + Load + Send + Sync>(&mut self, name: &str) -> Result<bool> {
        if let Some(first) = self.names.get(&TypeId::of::<T>()).filter(|first| *first != name) {
            let type_name = type_name::<T>();
            return Err(Error::invalid(format_args!("`{type_name}` is already saved as `{first}`; register it once")));
        }
        self.register_name::<S>(name)?;
        Ok(self.names.insert(TypeId::of::<T>(), name.to_owned()).is_none())
    }

    pub(super) fn register_name<S: Save + Load + Send + Sync>(&mut self, name: &str) -> Result<()> {
        self.registered.register::<S>(unreserved(name)?)
    }

    pub(super) fn renamed(&mut self, old: &str, new: &str) -> Result<()> {
        self.registered.renamed(unreserved(old)?, unreserved(new)?).map(|()| self.discard_retired())
    }

    pub(super) fn retire(&mut self, name: &str) -> Result<()> {
        self.registered.retire(unreserved(name)?).map(|()| self.discard_retired())
    }

    fn discard_retired(&mut self) {
        let old = self.registered.old_names();
        old.0.keys().filter(|name| old.today(name).is_none()).for_each(|name| self.unclaimed.discard_unclaimed(name));
    }
}

/// Starts a snapshot, which writes back the unclaimed sections of `carried`.
pub(super) fn with_roster<Id: ForeignId + Copy>(
    carried: &SyncSections,
    entities: impl IntoIterator<Item = Id>,
) -> Snapshot<'_> {
    carried.lend().with(ROSTER, Roster::<Id>::new(entities))
}

/// Sets a loader up for a world's sections.
pub(super) fn claim<Id: 'static>(loader: &mut Loader, claims: &SyncSections, allocator: Allocator<Id>) {
    *loader = std::mem::take(loader).sections(claims).context(allocator);
}

pub(super) fn unreserved(name: &str) -> Result<&str> {
    match name < "$" {
        true => Err(Error::invalid(format_args!("`{name}` cannot name a section; start it with a letter"))),
        false => Ok(name),
    }
}

/// The new ids of a loaded world's entities.
pub(super) fn take_entities<Id: ForeignId + Copy>(loaded: &mut SyncSections) -> Result<Vec<Id>> {
    let roster = loaded.remove::<Roster<Id>>(ROSTER).map(|roster| roster.ids().to_vec());
    roster.ok_or_else(|| Error::new(ErrorKind::Mismatch, "this save has no entities; load it as `Sections`"))
}

/// For a load that is spawned beside a world, which has unclaimed sections of its own.
pub(super) fn drop_unclaimed(loaded: &mut SyncSections, report: &mut LoadReport) {
    loaded.take_unclaimed();
    report.dropped.append(&mut report.unclaimed);
}

/// The positions on a roster of the entities of each archetype, so that gathering a component
/// visits only the entities that have it.
pub(super) struct Groups<A>(pub(super) Vec<(A, Vec<u32>)>);

impl<A> Groups<A> {
    /// In ascending order.
    pub(super) fn positions(&self, is_wanted: impl Fn(&A) -> bool) -> Vec<u32> {
        let wanted = self.0.iter().filter(|(archetype, _)| is_wanted(archetype));
        let mut positions: Vec<u32> = wanted.flat_map(|(_, positions)| positions).copied().collect();
        // This sort merges the runs that are already there.
        positions.sort();
        positions
    }
}

#[cold]
pub(super) fn no_such_entity(entity: impl std::fmt::Debug) -> Error {
    Error::new(ErrorKind::Unsavable, format_args!("the entity {entity:?} does not exist; list only live ones"))
}
