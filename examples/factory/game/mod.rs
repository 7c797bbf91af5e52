//! The game. `world` is what it saves, and `setup` and `active` bring back the rest.

mod active;
mod geometry;
mod inventory;
mod player;
mod power;
mod rules;
mod settings;
mod setup;
mod simulate;
mod supply;
mod world;

pub use geometry::Position;
pub use inventory::{Inventory, Stack};
pub use player::Player;
pub use rules::*;
pub use settings::*;
pub use world::*;
