//! What decides a world's future ids and its order of iteration.

use hecs::{ColumnBatchType, Entity, World};

use super::mark::{self, Mark};
use super::{Registry, by_archetype};
use crate::context::LoadContext;
use crate::engine::Reader;
use crate::error::{Error, ErrorKind, Result};
use crate::references::ForeignId;
use crate::schema::{Kind, Leaf};
use crate::{Load, Save};

/// It sorts after the roster, whose load looks ahead at `ids`.
pub(super) const SECTION: &str = "#exact";

#[derive(Save, Load)]
#[save(crate = crate, on_load = Self::check)]
pub(super) struct Exact {
    /// The bits of each entity on the roster.
    ids: Vec<u64>,
    /// Those of the free list, whose last is used first.
    free: Vec<u64>,
    /// The components of each archetype. Empty ones count, since they hold a place in the order.
    archetypes: Vec<Vec<String>>,
}

impl Exact {
    pub(super) fn of(registry: &Registry, world: &World, entities: &[Entity]) -> Result<Self> {
        let unsavable = |problem: &str| Error::new(ErrorKind::Unsavable, problem);
        let mut archetypes = Vec::new();
        for (archetype, entities) in by_archetype(world) {
            let names = archetype.component_types().map(|component| registry.name_of(component).map(str::to_owned));
            match (names.collect::<Option<Vec<_>>>(), entities.first()) {
                (Some(mut names), _) => {
                    names.sort_unstable();
                    archetypes.push(names);
                }
                (None, Some(entity)) => {
                    return Err(unsavable(&format!(
                        "the entity {entity:?} has a component that is not registered; an exact snapshot needs them all"
                    )));
                }
                (None, None) => {}
            }
        }
        let bits = <Entity as ForeignId>::to_bits;
        let (ids, free) = (entities.iter().copied().map(bits).collect(), world.freelist().map(bits).collect());
        let exact = Self { ids, free, archetypes };
        match exact.has_each_id_once() {
            true => Ok(exact),
            false => Err(unsavable("the world has reserved entities; call `World::flush` first")),
        }
    }

    /// This also bounds what hecs allocates for the highest id.
    fn has_each_id_once(&self) -> bool {
        let mut is_seen = vec![false; self.ids.len() + self.free.len()];
        self.ids.iter().chain(&self.free).all(|&bits| {
            let is_seen = Entity::from_bits(bits).and_then(|entity| is_seen.get_mut(entity.id() as usize));
            is_seen.is_some_and(|is_seen| !std::mem::replace(is_seen, true))
        })
    }

    fn check(&mut self, cx: &mut LoadContext<'_>) -> Result<()> {
        match cx.new_ids.as_ref().is_some_and(|ids| ids.bits.len() == self.ids.len()) && self.has_each_id_once() {
            true => Ok(()),
            false => Err(Error::damaged("its live and free entities do not use each id once")),
        }
    }

    /// Whether the saved world had a component that this registry lacks.
    pub(super) fn has_unknown(&self, registry: &Registry) -> bool {
        let mut names = self.archetypes.iter().flatten().filter_map(|name| registry.sections().old_names().today(name));
        names.any(|name| registry.sections().names().all(|known| known != name))
    }

    /// A world with the saved archetypes, whose next spawns get the roster's ids in order.
    pub(super) fn empty_world(&self, registry: &Registry) -> World {
        let mut world = World::new();
        for names in &self.archetypes {
            let mut types = ColumnBatchType::new();
            let names: Vec<_> = names.iter().filter_map(|name| registry.sections().old_names().today(name)).collect();
            for known in registry.components.iter().filter(|known| names.contains(&&*known.name)) {
                types.add_dynamic(known.info);
            }
            if names.contains(&mark::SECTION) {
                types.add::<Mark>();
            }
            world.spawn_column_batch(types.into_batch(0).build().expect("an empty batch is complete"));
        }
        let free = self.free.iter().chain(self.ids.iter().rev());
        world.set_freelist(&free.map(|&bits| <Entity as ForeignId>::from_bits(bits)).collect::<Vec<_>>());
        world
    }
}

pub(super) fn not_exact() -> Error {
    Error::new(ErrorKind::Mismatch, "this is not a save of an exact snapshot; load it with `Mode::Replace`")
}

/// The saved ids, which are checked when their section's turn comes.
pub(super) fn peek_ids(reader: &mut Reader<'_>, count: usize) -> Result<Vec<Entity>> {
    let layout = &reader.plan.layout;
    let field = |place, name: &str| {
        let position = layout.shape(place).fields.iter().position(|field| **field == *name)?;
        layout.children(place).get(position).copied()
    };
    let ids = field(layout.value(), SECTION).and_then(|exact| field(exact, "ids"));
    let bits = ids.and_then(|ids| layout.children(ids).first().copied());
    let bits = bits.filter(|&bits| layout.shape(bits).kind == Kind::Leaf(Leaf::U64)).ok_or_else(not_exact)?;
    let rows = reader.peek_rows(layout.own_columns(bits).start, count)?;
    Ok(rows.into_iter().map(|row| <Entity as ForeignId>::from_bits(u64::from_le_bytes(row))).collect())
}
