//! References that survive a save: an arena and the handles into it.

mod arena;
mod codec;
mod iter;
mod remap;
mod targeter;

pub use arena::Arena;
pub use iter::{IntoIter, Iter, IterMut};
pub use remap::Remap;
pub use targeter::Targeter;
