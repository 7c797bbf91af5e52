//! Named saves with backups, autosave, and saving and loading in the background.
//!
//! Start at [`Slots`]. [`AreaRecords`] and [`Variables`] hold what a player has changed in authored
//! levels.
//!
//! ```
//! use savegame::slots::{Details, Slots};
//! use savegame::{Loader, Saver};
//!
//! # let folder = tempfile::tempdir()?;
//! let mut slots = Slots::open(folder.path())?
//!     .saver(Saver::new().game("hollow", (1, 4, 0)))
//!     .loader(Loader::new().game("hollow", (1, 0, 0)..=(1, 4, 0)));
//!
//! slots.save("Before the boss", &vec![3u32, 1, 4], Details::new().area("Sunken Keep"))?;
//!
//! let newest = &slots.list()?[0];
//! assert_eq!((newest.name(), newest.area()), ("Before the boss", "Sunken Keep"));
//! assert_eq!(slots.load::<Vec<u32>>(newest.name())?.value, [3, 1, 4]);
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! # What to call
//!
//! - Open a game's slots with `Slots::open_for_game`, on the desktop and in a browser alike.
//! - Draw a load menu from `Slots::list`, which reads only headers. `Slots::latest` is the slot for "Continue".
//! - Keep playing during a save with `Slots::start_save` or `start_autosave`, and poll the `Task` each frame.
//! - To quit, call `Slots::autosave` and then `flush`. `start_autosave` is skipped while another save is
//!   running.
//! - If players can go back to an older version of a mod, call
//!   `slots.saver_mut().set_continuing(Some(&loaded.report))` after a load. Pass `None` when a new game starts.
//!
//! # What to tell the player
//!
//! A damaged slot loads from its backup, and `Loaded::recovered` says so. A file that is damaged or too new is
//! never overwritten: a save sets it aside.
//!
//! Tell a cloud client to sync only `*.sav`. If it brings back an older save, a load sets `Loaded::conflict`.
//! If a save would replace a game from another device, it copies that game to a new slot and sets
//! `Saved::conflict`.

mod background;
mod backups;
mod commit;
mod conflicts;
mod counter;
mod deferred;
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
mod platform;
mod records;
mod recover;
pub(crate) mod sealed;
mod slot;
mod task;
mod transfer;
mod variables;
mod worker;

pub(crate) use background::Copied;
pub use commit::Saved;
pub use details::Details;
#[cfg(feature = "cli")]
pub(crate) use label::Label;
pub use manager::Slots;
pub use platform::platform_folder;
pub(crate) use platform::warn;
pub use records::AreaRecords;
pub use recover::Loaded;
pub use slot::{Slot, SlotStatus};
pub use task::Task;
pub use variables::Variables;
