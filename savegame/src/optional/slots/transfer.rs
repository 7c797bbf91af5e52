//! Taking a save out of the folder as a file, and bringing one in.

use super::commit::Target;
use super::folder::Folder;
use super::label::Label;
use super::sealed::Sealed;
use super::{Details, Saved, Slot, Slots, Task};
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::error::{Error, Result};
use crate::storage::lock;

impl Slots {
    /// The file of a slot or a backup, for the player to keep or to [import](Self::start_import) elsewhere.
    ///
    /// ```
    /// # use savegame::slots::{Details, Slots};
    /// # let folder = tempfile::tempdir()?;
    /// # let mut slots = Slots::open(folder.path())?;
    /// slots.save("hero", &42u32, Details::new())?;
    /// let file = slots.export(&slots.list()?[0])?;
    ///
    /// slots.start_import("from the laptop", file).wait()?;
    /// assert_eq!(slots.load::<u32>("from the laptop")?.value, 42);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Damaged` if a checksum is wrong, so offer the slot's [`backups`](Self::backups). [`ErrorKind::NotFound`]
    /// if the file has been removed since it was listed.
    pub fn export(&self, slot: &Slot) -> Result<Vec<u8>> {
        Ok(self.locked().read_sealed(slot.path())?.into_bytes())
    }

    /// Makes a new slot of a save's file, in the background. It keeps its time and its other details, and becomes
    /// the [`latest`](Self::latest).
    ///
    /// # Errors
    ///
    /// The task fails, and changes nothing, with:
    ///
    /// - [`ErrorKind::AlreadyExists`] if `name` is taken, so delete that slot or choose another name.
    /// - `NotASave`, `Damaged` or `LimitExceeded` if the file is no sound save within the loader's limits.
    /// - `WrongGame`, `TooNew` or `TooOld` if [`Loader::game`](crate::Loader::game) does not accept it.
    pub fn start_import(&mut self, name: &str, file: Vec<u8>) -> Task<Saved> {
        let name = name.to_owned();
        self.start_change("import", move |folder, signals| lock(folder).import(name, file, &|| signals.check()))
    }
}

impl Folder {
    fn import(&mut self, name: String, file: Vec<u8>, last_chance: &dyn Fn() -> Result<()>) -> Result<Saved> {
        let (save, label) = self.check_import(file).map_err(Error::without_backup_advice)?;
        let index = self.prepare()?;
        self.unused_files(&index, &name)?;
        self.keep_up_with(Details::new().stamped().label.time);
        self.commit(Target::Named(name), save, Details { label, metadata: None }, last_chance)
    }

    fn check_import(&self, file: Vec<u8>) -> Result<(Sealed, Label)> {
        let limits = self.loader.current_limits();
        limits.check_file(file.len() as u64)?;
        let save = Sealed::check(file, limits)?;
        self.loader.check_game(save.header.game().zip(save.header.game_version()))?;
        let label = Label::of(&save.header)?.unwrap_or_default();
        Ok((save, label))
    }
}
