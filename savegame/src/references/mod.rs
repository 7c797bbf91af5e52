//! References that survive a save: an arena, the handles into it, and an ECS's ids.

mod arena;
mod codec;
mod foreign;
mod iter;
mod remap;
mod removal;
mod roster;
mod targeter;
mod upgrade;

pub use arena::Arena;
pub(crate) use codec::target;
pub(crate) use foreign::off_the_roster;
pub use foreign::{Foreign, ForeignId};
pub use iter::{IntoIter, Iter, IterMut};
pub use remap::Remap;
#[cfg(any(feature = "bevy-0_20", feature = "hecs-0_11"))]
pub(crate) use roster::new_ids;
pub use roster::{Allocator, Roster};
pub use targeter::Targeter;
