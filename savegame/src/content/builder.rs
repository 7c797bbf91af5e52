//! Naming a game's content at start-up.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;

use super::migration::{Function, Migration, Renames, natural_order};
use super::registry::{Kind, Policy, Registry};
use super::stored::MigrationName;
use super::{Content, ContentChanges, ContentKind, Id};
use crate::context::{LoadContext, Version, as_world};
use crate::error::{Error, Result};

/// What a load does with content that no longer exists.
#[non_exhaustive]
pub enum Missing<T> {
    /// It fails, with an error that lists all of it. This is the default.
    Fail,
    /// It puts this id in its place.
    Replace(Id<T>),
    /// It keeps the name under a spare id, so that the content returns when its mod does.
    Keep,
    /// It removes the nearest `Option`, map or set entry, arena element, or element of a
    /// [`Prune`](super::Prune)d sequence that holds the id. If there is none, it fails.
    Remove,
}

impl<T> Missing<T> {
    fn policy(self) -> Policy {
        match self {
            Self::Fail => Policy::Fail,
            Self::Replace(id) => Policy::Replace(id.number),
            Self::Keep => Policy::Keep,
            Self::Remove => Policy::Remove,
        }
    }
}

/// Collects a game's names, mods, settings and migrations, in any order. [`build`](Self::build)
/// reports every mistake.
#[derive(Default)]
pub struct ContentBuilder {
    pub(super) registry: Registry,
    migrations: BTreeMap<MigrationName, Migration>,
    retired_kinds: Vec<&'static str>,
    /// These wait until every kind is known, so that a misspelt one is reported at its line.
    #[cfg(feature = "json")]
    pub(super) files: Vec<super::json::RenameFile>,
    pub(super) mistakes: Vec<String>,
}

impl Content {
    /// Starts naming content.
    pub fn builder() -> ContentBuilder {
        ContentBuilder::default()
    }
}

impl ContentBuilder {
    fn kind<T: ContentKind>(&mut self) -> &mut Kind {
        for old in T::OLD_NAMES {
            let first = *self.registry.old_names.kinds.entry(old).or_insert(T::NAME);
            if first != T::NAME {
                self.mistakes.push(format!("`{old}` is an old name of both `{first}` and `{}`", T::NAME));
            }
        }
        let kind = self.registry.kinds.entry(T::NAME).or_insert_with(|| Kind::new(TypeId::of::<T>()));
        if kind.rust_type != TypeId::of::<T>() {
            self.mistakes.push(format!("two kinds of content are named `{}`; give each its own `NAME`", T::NAME));
        }
        kind
    }

    /// Gives a name the next id of its kind, unless it has one already.
    pub fn register<T: ContentKind>(&mut self, name: &str) -> Id<T> {
        let Kind { names, numbers, .. } = self.kind::<T>();
        Id::new(*numbers.entry(name.to_owned()).or_insert_with(|| {
            names.push(name.to_owned());
            names.len() as u32 - 1
        }))
    }

    /// Adds a mod, after those added so far. The game's own content is a mod too, such as `base`.
    pub fn add_mod(&mut self, name: &str, version: impl Into<Version>) -> &mut Self {
        if self.registry.mods.iter().any(|(known, _)| known == name) {
            self.mistakes.push(format!("the mod `{name}` is added twice"));
        }
        self.registry.mods.push((name.to_owned(), version.into()));
        self
    }

    /// Says that the mod `new` was called `old`, so that its migrations do not run again on saves from then.
    pub fn renamed_mod(&mut self, old: &str, new: &str) -> &mut Self {
        if self.registry.old_names.mods.insert(old.to_owned(), new.to_owned()).is_some_and(|other| other != new) {
            self.mistakes.push(format!("the mod `{old}` has two new names"));
        }
        self
    }

    /// Says that a mod's migration `new` was called `old`, so that it does not run again on saves from then.
    pub fn renamed_migration(&mut self, mod_name: &str, old: &str, new: &str) -> &mut Self {
        let migration = (mod_name.to_owned(), old.to_owned());
        if self.registry.old_names.migrations.insert(migration, new.to_owned()).is_some_and(|other| other != new) {
            self.mistakes.push(format!("the migration `{old}` of `{mod_name}` has two new names"));
        }
        self
    }

    /// Says that the game has no content of this kind any more. Rename files may still mention it, and an id of it that
    /// a `#[removed]` field loads is [kept](Missing::Keep), so that the step can ask for its name.
    pub fn retire_kind(&mut self, name: &'static str) -> &mut Self {
        self.retired_kinds.push(name);
        self
    }

    /// Sets a start-up setting: one that content depends on. It is compared as text.
    pub fn set_setting(&mut self, name: &str, value: impl fmt::Display) -> &mut Self {
        self.registry.settings.insert(name.to_owned(), value.to_string());
        self
    }

    /// Chooses what happens to missing content of one kind.
    pub fn on_missing<T: ContentKind>(&mut self, policy: Missing<T>) -> &mut Self {
        self.kind::<T>().policy = policy.policy();
        self
    }

    /// Chooses that for one name, as it is after every rename.
    pub fn on_missing_name<T: ContentKind>(&mut self, name: &str, policy: Missing<T>) -> &mut Self {
        self.kind::<T>().policies.insert(name.to_owned(), policy.policy());
        self
    }

    pub(super) fn migration(&mut self, mod_name: &str, name: &str) -> &mut Migration {
        let name = (mod_name.to_owned(), name.to_owned());
        self.migrations.entry(name.clone()).or_insert(Migration { name, renames: Renames::new(), function: None })
    }

    /// Adds `(old, new)` pairs to a mod's migration of this name. A migration's renames happen at
    /// once, so `[("a", "b"), ("b", "a")]` swaps.
    pub fn add_renames<T: ContentKind>(&mut self, mod_name: &str, name: &str, pairs: &[(&str, &str)]) -> &mut Self {
        self.kind::<T>();
        self.migration(mod_name, name);
        pairs.iter().for_each(|&(old, new)| self.add_rename(mod_name, name, T::NAME, old, new));
        self
    }

    pub(super) fn add_rename(&mut self, mod_name: &str, name: &str, kind: &str, old: &str, new: &str) {
        match self.migration(mod_name, name).renames.entry(kind.to_owned()).or_default().entry(old.to_owned()) {
            Entry::Vacant(entry) => drop(entry.insert(new.to_owned())),
            Entry::Occupied(entry) if entry.get() == new => {}
            Entry::Occupied(entry) => {
                let targets = format!("to `{}` and to `{new}`", entry.get());
                self.mistakes.push(format!(
                    "the migration `{name}` of `{mod_name}` renames the {kind} `{old}` twice, {targets}"
                ));
            }
        }
    }

    /// Gives a mod's migration of this name a function, which runs on the loaded world after
    /// [`Stage::Final`](crate::Stage::Final). Loading anything but a `World` or a `Box` of one passes over it.
    pub fn add_migration<World: Any>(
        &mut self,
        mod_name: &str,
        name: &str,
        migrate: impl Fn(&mut World, &mut LoadContext<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        let function: Function = Box::new(move |world, cx| Some(migrate(as_world(world)?, cx)));
        if self.migration(mod_name, name).function.replace(function).is_some() {
            self.mistakes.push(format!("the migration `{name}` of `{mod_name}` has two functions"));
        }
        self
    }

    /// Adds a hook that runs last when a `World` is loaded, if
    /// [`content_changed`](crate::LoadContext::content_changed).
    pub fn on_changed<World: Any>(
        &mut self,
        hook: impl Fn(&mut World, &ContentChanges, &mut LoadContext<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.registry
            .change_hooks
            .push(Box::new(move |world, changes, cx| as_world(world).map_or(Ok(()), |world| hook(world, changes, cx))));
        self
    }

    /// Checks everything, and puts the migrations in order: by mod, then by name, with 1.9 before 1.10.
    ///
    /// # Errors
    ///
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue), with a message that lists every mistake, such as a mod that is
    /// added twice or a migration of an unknown mod.
    pub fn build(mut self) -> Result<Content> {
        for name in std::mem::take(&mut self.retired_kinds) {
            let kind = self.registry.kinds.entry(name).or_insert_with(|| Kind::new(TypeId::of::<()>()));
            kind.policy = Policy::Keep;
            self.mistakes.extend(
                kind.names.first().map(|first| format!("the kind `{name}` is retired, but `{first}` is registered")),
            );
        }
        let Self { mut registry, migrations, mut mistakes, .. } = cfg_select! {
            feature = "json" => self.with_files_parsed(),
            _ => self,
        };
        let position = |migration: &Migration| registry.mods.iter().position(|(name, _)| *name == migration.name.0);
        let mut migrations: Vec<Migration> = migrations.into_values().collect();
        migrations.sort_by(|a, b| position(a).cmp(&position(b)).then_with(|| natural_order(&a.name.1, &b.name.1)));
        for Migration { name: (mod_name, name), .. } in migrations.iter().filter(|known| position(known).is_none()) {
            mistakes.push(format!("the migration `{name}` is of `{mod_name}`, which is not a mod; call `add_mod`"));
        }
        let (old_names, is_mod) = (&registry.old_names, |name: &str| registry.mods.iter().any(|known| known.0 == name));
        for (old, new) in old_names.mods.iter().filter(|(old, _)| is_mod(old) || !is_mod(old_names.mod_today(old))) {
            mistakes.push(format!(
                "the mod `{old}` is renamed to `{new}`, so only its latest name may be added, and must be"
            ));
        }
        let exists = |name: &MigrationName| migrations.iter().any(|known| known.name == *name);
        for (old, new) in &old_names.migrations {
            if exists(old) || !exists(&old_names.migration_today(old)) {
                let (mod_name, old) = old;
                mistakes.push(format!(
                    "the migration `{old}` of `{mod_name}` is renamed to `{new}`, so only its latest name may be added, and must be"
                ));
            }
        }
        for (old, new) in old_names.kinds.iter().filter(|(old, _)| registry.kinds.contains_key(*old)) {
            mistakes.push(format!("`{old}` is an old name of `{new}`, so no kind may have it as its `NAME`"));
        }
        for (name, kind) in &registry.kinds {
            let mut policies = kind.policies.values().chain([&kind.policy]);
            if policies.any(|policy| matches!(*policy, Policy::Replace(id) if id as usize >= kind.names.len())) {
                mistakes.push(format!("a replacement for a missing {name} is not from this builder"));
            }
        }
        mistakes.dedup();
        if !mistakes.is_empty() {
            return Err(Error::invalid(mistakes.join("; ")));
        }
        registry.migrations = migrations;
        Ok(Content(registry.into()))
    }
}

impl fmt::Debug for ContentBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContentBuilder").field("mods", &self.registry.mods).finish_non_exhaustive()
    }
}
