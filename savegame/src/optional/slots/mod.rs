//! Named saves with backups, autosave, and saving and loading in the background.
//!
//! Start at [`Slots`]. [`AreaRecords`] and [`Variables`] hold what a player has changed in authored
//! levels.

mod background;
mod backups;
mod commit;
mod conflicts;
mod counter;
mod details;
mod fixed;
mod folder;
pub(crate) mod label;
mod listing;
mod manage;
mod manager;
mod mark_names;
mod marks;
mod names;
mod records;
mod recover;
pub(crate) mod sealed;
mod slot;
mod task;
mod variables;
mod worker;

pub use commit::Saved;
pub use details::Details;
#[cfg(feature = "cli")]
pub(crate) use label::Label;
pub use manager::{Slots, platform_folder};
pub use records::AreaRecords;
pub use recover::Loaded;
pub use slot::{Slot, SlotStatus};
pub use task::Task;
pub use variables::Variables;
