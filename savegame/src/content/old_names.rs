//! The names that mods, migrations and kinds had, under which saves remember them.

use std::collections::{BTreeMap, BTreeSet};

use super::stored::{MigrationName, StoredContent};

/// Each old name, and the one that came after it.
#[derive(Default)]
pub(super) struct OldNames {
    pub(super) mods: BTreeMap<String, String>,
    pub(super) migrations: BTreeMap<MigrationName, String>,
    /// These lead straight to today's names.
    pub(super) kinds: BTreeMap<&'static str, &'static str>,
}

impl OldNames {
    pub(super) fn kind_today<'a>(&self, name: &'a str) -> &'a str {
        self.kinds.get(name).copied().unwrap_or(name)
    }

    /// Follows a chain of renames. The count ends one that loops.
    pub(super) fn mod_today<'a>(&'a self, name: &'a str) -> &'a str {
        (0..self.mods.len()).fold(name, |name, _| self.mods.get(name).map_or(name, String::as_str))
    }

    pub(super) fn migration_today(&self, (mod_name, name): &MigrationName) -> MigrationName {
        let mod_name = self.mod_today(mod_name);
        let next = |name: &str| {
            let mut renames = self.migrations.iter();
            renames.find(|((owner, old), _)| old == name && self.mod_today(owner) == mod_name).map(|(_, new)| new)
        };
        let name = (0..self.migrations.len()).fold(name, |name, _| next(name).unwrap_or(name));
        (mod_name.to_owned(), name.clone())
    }

    /// Every name that a migration has had. Saves list them all, so that an earlier build knows its own.
    pub(super) fn spellings(&self, today: &MigrationName) -> Vec<MigrationName> {
        let mods = self.mods.keys().filter(|old| self.mod_today(old) == today.0).chain([&today.0]);
        let earlier = self.migrations.keys().filter(|old| self.migration_today(old) == *today);
        let names = earlier.map(|(_, name)| name).chain([&today.1]);
        mods.flat_map(|mod_name| names.clone().map(|name| (mod_name.clone(), name.clone()))).collect()
    }

    /// Puts today's names in a save's record.
    pub(super) fn update(&self, stored: &mut StoredContent) {
        if self.mods.is_empty() && self.migrations.is_empty() {
            return;
        }
        let update = |applied: &mut BTreeSet<MigrationName>| {
            *applied = applied.iter().map(|name| self.migration_today(name)).collect();
        };
        stored.mods.iter_mut().for_each(|(name, _)| *name = self.mod_today(name).to_owned());
        update(&mut stored.applied);
        stored.kinds.values_mut().flat_map(|kind| &mut kind.kept).for_each(|kept| update(&mut kept.applied));
    }
}
