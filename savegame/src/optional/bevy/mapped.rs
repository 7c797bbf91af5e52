//! Storing another crate's component through serde, with its entities beside it.
//!
//! serde sees an entity as a plain number. So a copy of the value is saved, in which each entity is a token for
//! its place in a list. The list is saved as any other entities are.

use std::marker::PhantomData;

use bevy_ecs::entity::EntityMapper;
use bevy_ecs::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::engine::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::impls::serde_bridge::Serde;
use crate::impls::store_as::{Adapted, LoadAs, SaveAs};
use crate::schema::{Expected, Handle, Saved};
use crate::sections::{Chosen, Stored, borrowed};

/// How a `T` gets to serde and back.
pub(super) trait Route<T>: 'static {
    type Value: Serialize + DeserializeOwned + 'static;

    fn copy(value: &T) -> Result<T>;
    fn to_serde(value: T) -> Self::Value;
    fn from_serde(value: Self::Value) -> T;

    /// Runs `load` with whatever deserializing a `Value` needs.
    fn loading<R>(reader: &mut Reader<'_>, load: impl FnOnce(&mut Reader<'_>) -> Result<R>) -> Result<R> {
        load(reader)
    }
}

pub(super) struct BySerde;

impl<T: Clone + Serialize + DeserializeOwned + 'static> Route<T> for BySerde {
    type Value = T;

    fn copy(value: &T) -> Result<T> {
        Ok(value.clone())
    }

    fn to_serde(value: T) -> T {
        value
    }

    fn from_serde(value: T) -> T {
        value
    }
}

/// The adapter, and its own kind.
pub(super) struct Mapped<R>(PhantomData<R>);

pub(super) type Mapping<R> = Chosen<Mapped<R>, Mapped<()>, ()>;
type Bridged = Chosen<Serde, Serde, ()>;
type Pair<V> = (Vec<Entity>, Stored<V, Bridged>);

/// Tokens descend, as entities do on a roster. No live entity has their generation, so a number that was saved
/// without being mapped is never taken for one.
fn token(index: usize) -> Entity {
    Entity::from_bits(u64::MAX - index as u64)
}

pub(super) fn index_of(token: Entity) -> Option<usize> {
    u32::try_from(u64::MAX - token.to_bits()).ok().map(|index| index as usize)
}

fn map_entities<T: Component>(value: &mut T, map: impl FnMut(Entity) -> Entity) {
    struct Mapper<F>(F);

    impl<F: FnMut(Entity) -> Entity> EntityMapper for Mapper<F> {
        fn get_mapped(&mut self, source: Entity) -> Entity {
            self.0(source)
        }

        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }

    T::map_entities(value, &mut Mapper(map));
}

impl<T: Component, R: Route<T>, By> SaveAs<T, Mapped<()>, By> for Mapped<R> {
    const REFS: Refs = Refs::Derived;
    type Batching = Adapted<Self, Mapped<()>, By>;

    fn saved() -> Saved {
        Pair::<R::Value>::__saved()
    }

    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let (mut copy, mut entities) = (R::copy(value)?, Vec::new());
        map_entities(&mut copy, |entity| {
            entities.push(entity);
            entity
        });
        // A hash table is visited in any order, and equal worlds have to give equal bytes.
        let order = |entity: &Entity| (writer.numbering().map(|roster| roster.number(entity.to_bits())), *entity);
        entities.sort_by_key(order);
        entities.dedup();
        let place = |entity| entities.binary_search_by_key(&order(&entity), order);
        map_entities(&mut copy, |entity| place(entity).map_or(Entity::PLACEHOLDER, token));
        (entities, borrowed::<_, Bridged>(&R::to_serde(copy))).__save(writer, at)
    }
}

impl<T: Component, R: Route<T>, Mark> LoadAs<T, Mapped<()>, Mark> for Mapped<R> {
    const REFS: Refs = Refs::Derived;
    type Batching = Adapted<Self, Mapped<()>, Mark>;

    fn expected() -> Expected {
        Pair::<R::Value>::__expected()
    }

    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        let (entities, stored) = R::loading(reader, |reader| Pair::<R::Value>::__load(reader, at))?;
        let mut value = R::from_serde(stored.0);
        let entity = |token| index_of(token).and_then(|index| entities.get(index).copied());
        map_entities(&mut value, |token| entity(token).unwrap_or(Entity::PLACEHOLDER));
        Ok(value)
    }

    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        map_entities(value, |mut entity| {
            entity.__walk(walker);
            entity
        });
    }
}
