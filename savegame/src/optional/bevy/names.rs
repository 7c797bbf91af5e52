//! References to entities that are not in a save, by their names.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::chosen::Chosen;
use super::hierarchy::place_in_world;
use super::registry::OUTSIDE;
use super::stand_ins::{Awaited, on_named};
use super::{Snapshot, entities_with};
use crate::error::{Error, ErrorKind, Result};
use crate::impls::proxies::stored_as;
use crate::optional::ecs::{Direct, LentRows};
use crate::{Load, Save};

/// Names an entity that a save does not hold, so that saved entities can refer to it, or be its children.
///
/// Give one to each entity of an authored level that needs it, such as its path in the glTF file or its LDtk id. The
/// name has to be the same in every run. A load finds the entity that has it. If there is none yet, the references
/// wait for it.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use savegame::bevy_0_20::{Mode, Persist, Registry, StableName};
///
/// let mut world = World::new();
/// world.init_resource::<Registry>();
/// let room = world.spawn(StableName::new("keep/cellar")).id();
/// world.spawn((Persist, ChildOf(room)));
/// let bytes = savegame::to_bytes(&savegame::bevy_0_20::snapshot(&world)?)?;
///
/// let mut world = World::new();
/// let chest = savegame::bevy_0_20::load(&mut world, Mode::Replace, &mut savegame::Loader::new(), &bytes)?.entities[0];
/// let room = world.spawn(StableName::new("keep/cellar")).id();
/// assert_eq!(world.get(chest), Some(&ChildOf(room)));
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[component(immutable, on_insert = on_named)]
pub struct StableName(Cow<'static, str>);

impl StableName {
    /// No two unsaved entities may have the same name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

stored_as!(save StableName as str, |name| *name.as_str());
stored_as!(load StableName as String, |name| Self::new(name));

/// An entity that is on the roster, and not in the save.
#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Outside {
    pub(super) name: String,
    /// Where it was in the world, if it has saved children.
    pub(super) place: Option<Transform>,
}

fn named(world: &World) -> impl Iterator<Item = (&str, Entity)> {
    entities_with::<StableName>(world).filter_map(|entity| Some((world.get::<StableName>(entity)?.as_str(), entity)))
}

/// The entity that has each name, or `None` if several do.
pub(super) fn by_name(world: &World) -> BTreeMap<&str, Option<Entity>> {
    let mut found = BTreeMap::new();
    for (name, entity) in named(world) {
        found.entry(name).and_modify(|found| *found = None).or_insert(Some(entity));
    }
    found
}

/// Lists all of them, since only saving the components would tell which are referred to.
pub(super) fn outside<'a>(chosen: &Chosen<'a>, awaited: &'a Awaited) -> Result<Vec<(&'a str, Entity)>> {
    let is_outside = |&(_, entity): &(&str, Entity)| chosen.position(entity).is_none();
    let mut outside: Vec<_> = named(chosen.world).filter(is_outside).collect();
    outside.sort_unstable();
    if let Some([(name, first), (_, second)]) = outside.array_windows().find(|[first, second]| first.0 == second.0) {
        let problem = format!("the entities {first} and {second} both have the `StableName` `{name}`; rename one");
        return Err(Error::new(ErrorKind::Unsavable, problem));
    }
    let is_anonymous = |&(_, entity): &(&str, Entity)| {
        chosen.world.get_entity(entity).is_ok_and(|entity| !entity.contains::<StableName>())
    };
    outside.extend(awaited.stand_ins().filter(is_outside).filter(is_anonymous));
    outside.sort_by_key(|&(name, _)| name);
    Ok(outside)
}

/// `strays` has the parents that are not saved.
pub(super) fn lend_outside<'a>(snapshot: Snapshot<'a>, chosen: &Chosen<'a>, strays: &[(u32, Entity)]) -> Snapshot<'a> {
    if chosen.outside.is_empty() {
        return snapshot;
    }
    let parents: EntityHashSet = strays.iter().map(|&(_, parent)| parent).collect();
    let rows = (chosen.entities.len() as u32..).zip(&chosen.outside).map(|(position, &(name, entity))| {
        let place = parents.contains(&entity).then(|| place_in_world(chosen.world, entity)).flatten();
        (position, Box::new(Outside { name: name.to_owned(), place }))
    });
    snapshot.with(OUTSIDE, LentRows::<_, Direct>::new(rows))
}

/// A world without the names of saved entities keeps the digest that it has always had.
pub(super) fn lend_names<'a>(snapshot: Snapshot<'a>, name: &'a str, chosen: &Chosen<'a>) -> Snapshot<'a> {
    match chosen.rows::<StableName>().next() {
        Some(_) => super::components::lend::<StableName, Direct>(snapshot, name, chosen),
        None => snapshot,
    }
}
