//! The route to serde for a type that has only `Reflect`.

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::fmt;

use bevy_ecs::prelude::*;
use bevy_reflect::map::DynamicMap;
use bevy_reflect::serde::{
    ReflectDeserializerProcessor, ReflectSerializerProcessor, TypedReflectDeserializer, TypedReflectSerializer,
};
use bevy_reflect::set::DynamicSet;
use bevy_reflect::{
    FromReflect, GetTypeRegistration, PartialReflect, ReflectFromReflect, ReflectMut, ReflectRef, TypeInfo,
    TypeRegistration, TypeRegistry,
};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess};
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};

use super::chosen::Chosen;
use super::mapped::{Mapping, Route, index_of};
use super::{Snapshot, components, resources};
use crate::engine::Reader;
use crate::error::{Error, ErrorKind, Result};

/// What reflection needs, and serde's traits cannot carry.
#[derive(Clone, Default)]
struct Surroundings {
    types: AppTypeRegistry,
    #[cfg(feature = "bevy_asset-0_20")]
    assets: Option<bevy_asset::AssetServer>,
}

scoped_tls_hkt::scoped_thread_local!(static SURROUNDINGS: Surroundings);

pub(super) fn register_type<T: GetTypeRegistration>(world: &mut World) {
    world.get_resource_or_init::<AppTypeRegistry>().write().register::<T>();
}

pub(super) fn lend_component<'a, T: Component + FromReflect>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    with_types(components::lend::<T, Mapping<ByReflection>>(snapshot, name, chosen), name, chosen.world)
}

pub(super) fn lend_resource<'a, R: Resource + FromReflect>(
    snapshot: Snapshot<'a>,
    name: &'a str,
    chosen: &Chosen<'a>,
) -> Snapshot<'a> {
    with_types(resources::lend::<R, Mapping<ByReflection>>(snapshot, name, chosen), name, chosen.world)
}

fn with_types<'a>(snapshot: Snapshot<'a>, name: &str, world: &World) -> Snapshot<'a> {
    let mut surroundings = Surroundings::default();
    surroundings.types = world.get_resource().cloned().unwrap_or(surroundings.types);
    snapshot.saving_inside(name, move |save| SURROUNDINGS.set(&surroundings, save))
}

pub(super) struct ByReflection;

pub(super) struct Reflected<T>(T);

impl<T: FromReflect> Route<T> for ByReflection {
    type Value = Reflected<T>;

    fn copy(value: &T) -> Result<T> {
        let problem = || format!("`FromReflect` cannot copy this `{}`; save it through an `Adapter`", type_name::<T>());
        T::from_reflect(value).ok_or_else(|| Error::new(ErrorKind::Unsavable, problem()))
    }

    fn to_serde(value: T) -> Reflected<T> {
        Reflected(value)
    }

    fn from_serde(value: Reflected<T>) -> T {
        value.0
    }

    fn loading<R>(reader: &mut Reader<'_>, load: impl FnOnce(&mut Reader<'_>) -> Result<R>) -> Result<R> {
        let surroundings = Surroundings {
            types: reader.context.get::<AppTypeRegistry>()?.clone(),
            #[cfg(feature = "bevy_asset-0_20")]
            assets: reader.context.user.get_mut().cloned(),
        };
        SURROUNDINGS.set(&surroundings, || load(reader))
    }
}

impl<T: FromReflect> Serialize for Reflected<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !SURROUNDINGS.is_set() {
            return Err(S::Error::custom("a reflected value is saved only in its world's snapshot"));
        }
        SURROUNDINGS.with(|surroundings| {
            TypedReflectSerializer::with_processor(&self.0, &surroundings.types.read(), &Saving).serialize(serializer)
        })
    }
}

impl<'de, T: FromReflect> Deserialize<'de> for Reflected<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = SURROUNDINGS.with(|surroundings| {
            Part { type_id: TypeId::of::<T>(), types: &surroundings.types.read(), surroundings }
                .deserialize(deserializer)
        })?;
        T::take_from_reflect(value).map(Self).map_err(|_| D::Error::custom(incomplete(type_name::<T>())))
    }
}

fn incomplete(type_name: &str) -> String {
    format!("the save lacks a field that is inside a `{type_name}`; give that field `#[reflect(default)]`")
}

/// Does what Bevy's serializer would refuse, or would do in an arbitrary order.
struct Saving;

impl ReflectSerializerProcessor for Saving {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        types: &TypeRegistry,
        serializer: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        if let Some(&entity) = value.try_downcast_ref::<Entity>() {
            if index_of(entity).is_none() && entity != Entity::PLACEHOLDER {
                let fix = "give its field `#[entities]`, or save the type through an `Adapter`";
                return Err(S::Error::custom(format_args!("`map_entities` does not visit this entity; {fix}")));
            }
            return serializer.serialize_u64(entity.to_bits()).map(Ok);
        }
        // The bridge sorts whatever comes out of a hash map.
        let is_hashed = matches!(value.reflect_type_ident(), Some("HashMap" | "HashSet"));
        let part = |value| TypedReflectSerializer::with_processor(value, types, self);
        match value.reflect_ref() {
            ReflectRef::Map(map) if is_hashed => {
                let entries = map.iter().map(|(key, value)| (part(key), part(value)));
                serializer.collect_map(entries.enumerate().collect::<HashMap<_, _>>().into_values()).map(Ok)
            }
            ReflectRef::Set(set) if is_hashed => serializer
                .collect_seq(set.iter().map(part).enumerate().collect::<HashMap<_, _>>().into_values())
                .map(Ok),
            #[cfg(feature = "bevy_asset-0_20")]
            _ => {
                let ephemeral_handle_behavior = bevy_asset::EphemeralHandleBehavior::Error;
                bevy_asset::HandleSerializeProcessor { ephemeral_handle_behavior }
                    .try_serialize(value, types, serializer)
            }
            #[cfg(not(feature = "bevy_asset-0_20"))]
            _ => Ok(Err(serializer)),
        }
    }
}

/// Deserializes a value of one type.
#[derive(Clone, Copy)]
struct Part<'a> {
    type_id: TypeId,
    types: &'a TypeRegistry,
    #[cfg_attr(not(feature = "bevy_asset-0_20"), expect(dead_code))]
    surroundings: &'a Surroundings,
}

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = Box<dyn PartialReflect>;

    fn deserialize<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<Self::Value, D::Error> {
        let unknown = || D::Error::custom("the `AppTypeRegistry` lacks a type in this value; call `register_type`");
        let registration = self.types.get(self.type_id).ok_or_else(unknown)?;
        let value =
            TypedReflectDeserializer::with_processor(registration, self.types, &mut self).deserialize(deserializer)?;
        // A collection panics if it is given anything but its own type.
        if value.is_dynamic() {
            Err(D::Error::custom(incomplete(registration.type_info().type_path())))
        } else {
            Ok(value)
        }
    }
}

impl ReflectDeserializerProcessor for Part<'_> {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        if registration.type_id() == TypeId::of::<Entity>() {
            let entity = Entity::try_from_bits(u64::deserialize(deserializer)?);
            return Ok(Ok(Box::new(entity.ok_or_else(|| D::Error::custom("this number is not an entity"))?)));
        }
        let part = |type_id| Part { type_id, ..*self };
        let empty = |dynamic: &dyn PartialReflect| registration.data::<ReflectFromReflect>()?.from_reflect(dynamic);
        match registration.type_info() {
            TypeInfo::Map(info) if let Some(map) = empty(&DynamicMap::default()) => {
                let (key, value) = (part(info.key_ty().id()), part(info.value_ty().id()));
                return deserializer
                    .deserialize_map(Filling { collection: map.into_partial_reflect(), key, value })
                    .map(Ok);
            }
            TypeInfo::Set(info) if let Some(set) = empty(&DynamicSet::default()) => {
                let key = part(info.value_ty().id());
                return deserializer
                    .deserialize_seq(Filling { collection: set.into_partial_reflect(), key, value: key })
                    .map(Ok);
            }
            _ => {}
        }
        #[cfg(feature = "bevy_asset-0_20")]
        if let Some(mut load_from_path) = self.surroundings.assets.as_ref() {
            let mut handles = bevy_asset::HandleDeserializeProcessor { load_from_path: &mut load_from_path };
            return handles.try_deserialize(registration, self.types, deserializer);
        }
        Ok(Err(deserializer))
    }
}

/// Fills a map or a set directly. Bevy's way, through a dynamic one, loses the order and panics on a key that does not
/// reflect `Hash`.
struct Filling<'a> {
    collection: Box<dyn PartialReflect>,
    key: Part<'a>,
    value: Part<'a>,
}

impl<'de> de::Visitor<'de> for Filling<'_> {
    type Value = Box<dyn PartialReflect>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", self.collection.reflect_short_type_path())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self::Value, A::Error> {
        let ReflectMut::Map(map) = self.collection.reflect_mut() else {
            return Err(A::Error::custom("a map is stored where a set is expected"));
        };
        while let Some((key, value)) = entries.next_entry_seed(self.key, self.value)? {
            map.insert_boxed(key, value);
        }
        Ok(self.collection)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut keys: A) -> Result<Self::Value, A::Error> {
        let ReflectMut::Set(set) = self.collection.reflect_mut() else {
            return Err(A::Error::custom("a list is stored where a map is expected"));
        };
        while let Some(key) = keys.next_element_seed(self.key)? {
            set.insert_boxed(key);
        }
        Ok(self.collection)
    }
}
