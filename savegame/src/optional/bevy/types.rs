//! `Save` and `Load` for Bevy's own types.

use std::hash::{BuildHasher, Hash};

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::hierarchy::ChildOf;
use bevy_ecs::name::Name;
use bevy_platform::collections::{HashMap, HashSet};
use bevy_transform::components::Transform;

use crate::impls::maps::{Entries, Table, map_and_set};
use crate::impls::proxies::stored_as;
use crate::references::ForeignId;

impl ForeignId for Entity {
    const NONE: Self = Self::PLACEHOLDER;

    fn to_bits(id: Self) -> u64 {
        id.to_bits()
    }

    fn from_bits(bits: u64) -> Self {
        Self::try_from_bits(bits).unwrap_or(Self::PLACEHOLDER)
    }
}

crate::foreign_id!(Entity);

mod stored {
    use glam_0_33::{Quat, Vec3};

    crate::impls::proxies::stand_ins! {
        pub struct Transform { pub translation: Vec3, pub rotation: Quat, pub scale: Vec3 }
    }
}

stored_as!(
    Transform as stored::Transform,
    |&Transform { translation, rotation, scale }| stored::Transform { translation, rotation, scale },
    |stored::Transform { translation, rotation, scale }| Self { translation, rotation, scale },
);
stored_as!(save Name as str, |name| *name.as_str());
stored_as!(load Name as String, |name| Self::new(name));
stored_as!(Disabled as (), |_| (), |()| Self);

map_and_set!(
    HashMap, HashSet, S;
    keys: [Hash + Eq], unordered: true,
    new: |capacity| Self::with_capacity_and_hasher(capacity, S::default()), drain: |table| table.drain(),
    order: crate::impls::maps::by_fixed_hash
);

/// Stores a wrapper as what it wraps, which may hold entities.
macro_rules! wrappers {
    ($([$($V:ident $(: $Bound:ident)?)?] $Wrapper:ty as $Inner:ty, |$this:ident| $inner:expr, $wrap:expr;)*) => {$(const _: () = {
        use $crate::engine::{Load, Reader, Refs, Save, Unbatched, Walker, Writer};
        use $crate::error::Result;
        use $crate::schema::{Expected, Handle, Saved};

        impl<$($V: Save $(+ $Bound)?)?> Save for $Wrapper {
            const __REFS: Refs = <$Inner as Save>::__REFS;
            type __Batching = Unbatched;

            fn __saved() -> Saved {
                <$Inner>::__saved()
            }

            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let $this = self;
                <$Inner>::__save(&$inner, writer, at)
            }
        }

        crate::engine::by_value!([$($V: Load $(+ $Bound)?)?] $Wrapper);

        impl<$($V: Load $(+ $Bound)?)?> Load for $Wrapper {
            const __REFS: Refs = <$Inner as Load>::__REFS;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                <$Inner>::__expected()
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                <$Inner>::__load(reader, at).map($wrap)
            }

            fn __walk(&mut self, walker: &mut Walker<'_>) {
                let $this = self;
                <$Inner>::__walk(&mut $inner, walker);
            }

            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                let $this = self;
                <$Inner>::__walk_shared(&$inner, walker);
            }
        }
    };)*};
}

#[cfg(feature = "bevy_state-0_20")]
pub(super) use wrappers;

wrappers! {
    [] ChildOf as Entity, |child| child.0, Self;
    [V] EntityHashMap<V> as HashMap<Entity, V, bevy_ecs::entity::EntityHash>, |map| **map, Self::from;
    [] EntityHashSet as HashSet<Entity, bevy_ecs::entity::EntityHash>, |set| **set, Self::from_hash_set;
}
