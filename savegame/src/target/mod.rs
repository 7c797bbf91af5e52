//! References that survive a save: an arena, the handles into it, and shared pointers.

mod arena;
mod codec;
mod iter;
mod remap;
mod shared;
mod staging;
mod targeter;

pub use arena::Arena;
pub use iter::{IntoIter, Iter, IterMut};
pub use remap::Remap;
pub use targeter::Targeter;
