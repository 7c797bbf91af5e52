//! The kinds of type that a game defines once and uses everywhere.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};

use savegame::content::ContentKind;
use savegame::foreign::ForeignId;
use savegame::{Adapter, Load, LoadContext, Result, Save, SaveContext};

use super::game::{attempt, note};
use super::pointers::Pointer;
use super::{Game, Happening, Mirror};
use crate::model::ENTITIES;

pub struct Item;

impl ContentKind for Item {
    const NAME: &str = "item";
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub(super) u64);

impl Entity {
    /// An id is its position on the roster, from 1, times this.
    pub(super) const STRIDE: u64 = 1000;

    pub fn roster() -> Vec<Self> {
        (1..=ENTITIES as u64).map(|position| Self(position * Self::STRIDE)).collect()
    }
}

impl ForeignId for Entity {
    const NONE: Self = Self(0);

    fn to_bits(id: Self) -> u64 {
        id.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

savegame::foreign_id!(Entity);

/// Stands for another crate's entity, which needs an adapter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(super) Entity);

impl Node {
    pub fn roster() -> Vec<Self> {
        Entity::roster().into_iter().map(Self).collect()
    }
}

pub struct Nodes;

impl ForeignId<Node> for Nodes {
    const NONE: Node = Node(Entity::NONE);

    fn to_bits(node: Node) -> u64 {
        node.0.0
    }

    fn from_bits(bits: u64) -> Node {
        Node(Entity(bits))
    }
}

/// Stands for another crate's type, which has only serde's traits.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Fog {
    pub(super) seed: i128,
    #[serde(serialize_with = "as_bytes")]
    pub(super) seen: Vec<u8>,
    pub(super) name: Option<String>,
}

fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

#[derive(Save, Load, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[save(transparent)]
pub struct Newtype<T>(pub(super) T);

#[derive(Save, Load, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[save(bound(save = "A: Save, B: Save", load = "A: Load, B: Load"))]
pub struct Pair<A, B> {
    pub(super) left: A,
    pub(super) right: B,
}

/// A helper. `ID` lets one owner have two with the same state.
#[derive(Save, Load)]
#[save(crate = savegame)]
pub struct Carrier<T, const ID: usize>(pub T);

/// A key that is equal only to a pointer to the same object.
#[derive(Save, Load)]
pub struct ByAddress<P>(pub(super) P);

impl<P: Pointer> PartialEq for ByAddress<P> {
    fn eq(&self, other: &Self) -> bool {
        self.0.address() == other.0.address()
    }
}

impl<P: Pointer> Eq for ByAddress<P> {}

impl<P: Pointer> Hash for ByAddress<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.0.address());
    }
}

/// An adapter that borrows, and changes the stored shape.
pub struct Tagged;

impl Tagged {
    pub const TAG: u8 = 7;
}

impl<T: Save + Load + Mirror> Adapter<T> for Tagged {
    type Saved<'a> = (u8, &'a T);
    type Loaded = (u8, T);

    fn save<'a>(value: &'a T, _: &mut SaveContext<'_>) -> Result<(u8, &'a T)> {
        note(Happening::Adapter, value);
        Ok((Self::TAG, value))
    }

    fn load((tag, value): (u8, T), _: &mut LoadContext<'_>) -> Result<T> {
        assert!(tag == Self::TAG, "an adapter was given the wrong tag");
        attempt(Happening::Adapter, &value)?;
        Ok(value)
    }
}

/// A hasher whose order changes only when a check wants it to, so that a seed's run can be repeated.
pub struct Salted(u64);

impl Default for Salted {
    fn default() -> Self {
        Self(Game::salt())
    }
}

impl BuildHasher for Salted {
    type Hasher = DefaultHasher;

    fn build_hasher(&self) -> DefaultHasher {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(self.0);
        hasher
    }
}
