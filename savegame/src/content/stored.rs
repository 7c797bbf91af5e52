//! What a save records about the content that it was made with.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Load, Save};

/// A mod's name, and the name of one of its migrations.
pub(crate) type MigrationName = (String, String);

/// The migrations that a value's data has been through, and that this build lacks.
pub(crate) type Carried = std::sync::Arc<BTreeSet<MigrationName>>;

/// The header's content section is a save of this.
#[derive(Save, Load, Default)]
#[save(crate = crate)]
pub(crate) struct StoredContent {
    /// In load order.
    pub(crate) mods: Vec<(String, (u32, u32, u32))>,
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) applied: BTreeSet<MigrationName>,
    pub(crate) kinds: BTreeMap<String, StoredKind>,
}

/// An id is an index into `names`, followed by `kept`.
#[derive(Save, Load, Default)]
#[save(crate = crate)]
pub(crate) struct StoredKind {
    pub(crate) names: Vec<String>,
    pub(crate) kept: Vec<KeptName>,
}

/// Content that the game lacks, and that waits for its mod.
#[derive(Save, Load, Clone, PartialEq, Eq, Hash)]
#[save(crate = crate)]
pub(crate) struct KeptName {
    pub(crate) name: String,
    /// The migrations that the build lacked, and that this name must not go through again.
    pub(crate) applied: BTreeSet<MigrationName>,
}

impl StoredKind {
    pub(crate) fn len(&self) -> usize {
        self.names.len() + self.kept.len()
    }

    pub(crate) fn name(&self, id: usize) -> Option<&str> {
        self.names.get(id).or_else(|| Some(&self.kept(id)?.name)).map(String::as_str)
    }

    pub(super) fn kept(&self, id: usize) -> Option<&KeptName> {
        self.kept.get(id.checked_sub(self.names.len())?)
    }
}
