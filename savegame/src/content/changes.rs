//! How the mods and the settings differ from those that a save was made with.

use std::collections::{BTreeMap, BTreeSet};

use super::stored::StoredContent;
use crate::context::Version;

/// What [`on_changed`](super::ContentBuilder::on_changed) is told.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContentChanges {
    /// The mods that came or changed version, in load order, and then those that went.
    pub mods: Vec<ModChange>,
    /// The names of the start-up settings that came, went or changed.
    pub settings: Vec<String>,
}

/// A mod that came, went or changed version.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModChange {
    /// The mod's name.
    pub name: String,
    /// Its version in the save, or `None` if it is new.
    pub old: Option<Version>,
    /// Its version today, or `None` if it went.
    pub new: Option<Version>,
}

impl ContentChanges {
    pub(super) fn between(
        stored: &StoredContent,
        mods: &[(String, Version)],
        settings: &BTreeMap<String, String>,
    ) -> Self {
        let mut old: BTreeMap<&str, Version> =
            stored.mods.iter().map(|(name, version)| (&**name, Version::from(*version))).collect();
        let present = mods.iter().map(|(name, new)| (name, old.remove(&**name), Some(*new)));
        let changed = present.filter(|(_, old, new)| old != new);
        let mut mods: Vec<_> = changed.map(|(name, old, new)| ModChange { name: name.clone(), old, new }).collect();
        mods.extend(old.into_iter().map(|(name, old)| ModChange { name: name.to_owned(), old: Some(old), new: None }));

        let names: BTreeSet<&String> = stored.settings.keys().chain(settings.keys()).collect();
        let settings = names.into_iter().filter(|&name| stored.settings.get(name) != settings.get(name));
        Self { mods, settings: settings.cloned().collect() }
    }
}
