//! A game's content, once it is named.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use super::kept::Kept;
use super::migration::Migration;
use super::old_names::OldNames;
use super::stored::{StoredContent, StoredKind};
use super::{ContentChanges, ContentKind, Id};
use crate::context::{LoadContext, Version};
use crate::error::Result;

/// A `Missing` without its type.
#[derive(Clone, Copy, Default)]
pub(super) enum Policy {
    #[default]
    Fail,
    Replace(u32),
    Keep,
    Remove,
}

pub(super) struct Kind {
    pub(super) rust_type: TypeId,
    pub(super) names: Vec<String>,
    pub(super) numbers: HashMap<String, u32>,
    pub(super) policy: Policy,
    pub(super) policies: BTreeMap<String, Policy>,
}

impl Kind {
    pub(super) fn new(rust_type: TypeId) -> Self {
        Self { rust_type, names: Vec::new(), numbers: HashMap::new(), policy: Policy::Fail, policies: BTreeMap::new() }
    }
}

type ChangeHook = Box<dyn Fn(&mut dyn Any, &ContentChanges, &mut LoadContext<'_>) -> Result<()> + Send + Sync>;

#[derive(Default)]
pub(super) struct Registry {
    pub(super) kinds: BTreeMap<&'static str, Kind>,
    pub(super) mods: Vec<(String, Version)>,
    pub(super) settings: BTreeMap<String, String>,
    /// In the order in which they run.
    pub(super) migrations: Vec<Migration>,
    pub(super) old_names: OldNames,
    pub(super) change_hooks: Vec<ChangeHook>,
    pub(super) kept: Kept,
}

/// A game's names, mods, settings and migrations. Clones are cheap, and share the names that loads
/// have [kept](super::Missing::Keep), so give the `Saver` and the `Loader` the same one.
#[derive(Clone)]
pub struct Content(pub(super) Arc<Registry>);

impl Content {
    /// The id that this name was registered with.
    pub fn id<T: ContentKind>(&self, name: &str) -> Option<Id<T>> {
        self.0.kinds.get(T::NAME)?.numbers.get(name).copied().map(Id::new)
    }

    /// The name that this id was registered with. Kept and removed content has none.
    pub fn name<T: ContentKind>(&self, id: Id<T>) -> Option<&str> {
        self.0.kinds.get(T::NAME)?.names.get(id.index()).map(String::as_str)
    }

    /// The name of content that the game lacks, and that a load has kept.
    pub fn kept_name<T: ContentKind>(&self, id: Id<T>) -> Option<String> {
        self.0.kept.name(T::NAME, id.index().checked_sub(self.registered(T::NAME))?)
    }

    /// Every registered id of one kind, in order.
    pub fn ids<T: ContentKind>(&self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator + use<T> {
        (0..self.registered(T::NAME) as u32).map(Id::new)
    }

    pub(super) fn registered(&self, kind: &str) -> usize {
        self.0.kinds.get(kind).map_or(0, |kind| kind.names.len())
    }

    /// Changes whenever [`to_stored`](Self::to_stored) would.
    pub(crate) fn revision(&self) -> u64 {
        self.0.kept.revision()
    }

    /// Every migration counts as applied: a new game starts so, and a load has just run them.
    pub(crate) fn to_stored(&self) -> StoredContent {
        let Registry { kinds, mods, settings, migrations, old_names, kept, .. } = &*self.0;
        let registered = |kind: &Kind| StoredKind { names: kind.names.clone(), kept: Vec::new() };
        let mut stored: BTreeMap<_, _> =
            kinds.iter().map(|(&name, kind)| (name.to_owned(), registered(kind))).collect();
        kept.all().into_iter().for_each(|(kind, kept)| stored.entry(kind).or_default().kept = kept);
        StoredContent {
            mods: mods.iter().map(|(name, at)| (name.clone(), (at.major, at.minor, at.patch))).collect(),
            settings: settings.clone(),
            applied: migrations.iter().flat_map(|migration| old_names.spellings(&migration.name)).collect(),
            kinds: stored,
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Content").field("mods", &self.0.mods).finish_non_exhaustive()
    }
}
