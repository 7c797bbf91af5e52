//! Ids that something else hands out, such as an ECS's entities.

use std::marker::PhantomData;

/// An id that means nothing in another run of the game, such as an ECS's entity.
///
/// It is saved as its position on the save's [`Roster`](super::Roster), and loaded as the id that
/// the loader's [`Allocator`](super::Allocator) gave that position. For your own type, implement
/// this and call [`foreign_id!`](crate::foreign_id). For another crate's, see [`Foreign`].
///
/// ```
/// use savegame::foreign::{Allocator, ForeignId, Roster};
/// use savegame::{Load, Loader, Save};
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// struct Entity(u64);
///
/// impl ForeignId for Entity {
///     const NONE: Self = Self(0);
///     fn to_bits(id: Self) -> u64 { id.0 }
///     fn from_bits(bits: u64) -> Self { Self(bits) }
/// }
/// savegame::foreign_id!(Entity);
///
/// #[derive(Save, Load)]
/// struct World {
///     entities: Roster<Entity>,
///     #[target]
///     player: Entity,
/// }
///
/// let world = World { entities: Roster::new([Entity(7), Entity(9)]), player: Entity(9) };
/// let mut loader = Loader::new().context(Allocator::new(|count| (100..).take(count).map(Entity).collect()));
/// let (world, _) = loader.from_bytes::<World>(&savegame::to_bytes(&world)?)?;
/// assert_eq!(world.player, Entity(101));
/// # Ok::<(), savegame::Error>(())
/// ```
pub trait ForeignId<Id: Copy + 'static = Self>: 'static {
    /// An id that no entity ever has. A reference to an unsaved entity is cleared to this.
    const NONE: Id;

    /// A number that no other id has. It is never stored.
    fn to_bits(id: Id) -> u64;

    /// The id for which `to_bits` gave this number.
    fn from_bits(bits: u64) -> Id;
}

/// The adapter for another crate's id type, given a type of yours that implements [`ForeignId`] for it.
///
/// ```
/// use savegame::foreign::{Foreign, ForeignId, Roster};
/// use savegame::{Load, Save};
/// # mod engine { #[derive(Clone, Copy)] pub struct Node(pub u64); }
///
/// struct Nodes;
///
/// impl ForeignId<engine::Node> for Nodes {
///     const NONE: engine::Node = engine::Node(0);
///     fn to_bits(node: engine::Node) -> u64 { node.0 }
///     fn from_bits(bits: u64) -> engine::Node { engine::Node(bits) }
/// }
///
/// #[derive(Save, Load)]
/// struct Scene {
///     nodes: Roster<engine::Node, Nodes>,
///     #[target]
///     #[save(with = Vec<Foreign<Nodes>>)]
///     selected: Vec<engine::Node>,
/// }
/// ```
pub struct Foreign<K>(PhantomData<fn() -> K>);

/// Implements `Save` and `Load` for a type that implements [`ForeignId`](crate::foreign::ForeignId),
/// which has an example. A field that holds one then needs `#[target]`.
#[macro_export]
macro_rules! foreign_id {
    ($Id:ty) => {
        const _: () = {
            use $crate::__private as __savegame;
            use $crate::foreign::Foreign as __Foreign;

            impl __savegame::Save for $Id {
                const __REFS: __savegame::Refs = __savegame::Refs::Direct;
                type __Batching = __savegame::Unbatched;

                fn __saved() -> __savegame::Saved {
                    <__Foreign<Self> as __savegame::SaveAs<Self, __Foreign<()>, ()>>::saved()
                }

                #[inline]
                fn __save(&self, writer: &mut __savegame::Writer<'_>, at: __savegame::Handle) -> $crate::Result<()> {
                    <__Foreign<Self> as __savegame::SaveAs<Self, __Foreign<()>, ()>>::save(self, writer, at)
                }
            }

            impl __savegame::Pointee for $Id {
                type __Loader = __savegame::ByValue;
            }

            impl __savegame::Load for $Id {
                const __REFS: __savegame::Refs = __savegame::Refs::Direct;
                type __Batching = __savegame::Unbatched;

                fn __expected() -> __savegame::Expected {
                    <__Foreign<Self> as __savegame::LoadAs<Self, __Foreign<()>, ()>>::expected()
                }

                #[inline]
                fn __load(reader: &mut __savegame::Reader<'_>, at: __savegame::Handle) -> $crate::Result<Self> {
                    <__Foreign<Self> as __savegame::LoadAs<Self, __Foreign<()>, ()>>::load(reader, at)
                }

                fn __walk(&mut self, walker: &mut __savegame::Walker<'_>) {
                    <__Foreign<Self> as __savegame::LoadAs<Self, __Foreign<()>, ()>>::walk(self, walker);
                }

                fn __walk_shared(&self, walker: &mut __savegame::Walker<'_>) {
                    <__Foreign<Self> as __savegame::LoadAs<Self, __Foreign<()>, ()>>::walk_shared(self, walker);
                }
            }
        };
    };
}
