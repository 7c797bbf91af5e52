//! References that survive a save: an arena, the handles into it, and an ECS's ids.

mod arena;
mod codec;
mod foreign;
mod foreign_codec;
mod iter;
mod remap;
mod removal;
mod roster;
mod targeter;
mod upgrade;

pub use arena::Arena;
pub(crate) use arena::Slot;
pub(crate) use codec::save::save_slots;
pub use foreign::{Foreign, ForeignId};
pub(crate) use foreign_codec::off_the_roster;
pub use iter::{IntoIter, Iter, IterMut};
pub use remap::Remap;
pub(crate) use roster::new_ids;
pub use roster::{Allocator, Roster};
pub use targeter::Targeter;
