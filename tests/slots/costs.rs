//! How many bytes a save reads.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use savegame::Saver;
use savegame::slots::{Details, Slots};
use savegame::storage::{Memory, Open, Storage, StorageFile};

use crate::common::*;

/// Each read's file and bytes.
type Log = Arc<Mutex<Vec<(PathBuf, Vec<u8>)>>>;

struct Logged(Memory, Log);

struct LoggedFile(Box<dyn StorageFile>, PathBuf, Log);

impl Storage for Logged {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        Ok(Box::new(LoggedFile(self.0.open(path, how)?, path.to_owned(), Arc::clone(&self.1))))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.0.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.0.remove(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(folder)
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.0.create_folder(folder)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        self.0.sync_folder(folder)
    }
}

impl StorageFile for LoggedFile {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.0.read_at(offset, buffer)?;
        self.2.lock().unwrap().push((self.1.clone(), buffer.to_vec()));
        Ok(())
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.write_at(offset, bytes)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.0.truncate(size)
    }

    fn sync(&self) -> io::Result<()> {
        self.0.sync()
    }

    fn try_lock(&self) -> io::Result<bool> {
        self.0.try_lock()
    }
}

#[test]
fn a_quicksave_among_a_thousand_slots_reads_no_other_thumbnail() {
    const SLOTS: usize = 1000;
    const PIXEL: u8 = 0xee;
    let (memory, log) = (Memory::new(), Log::default());
    let open = || {
        let slots = Slots::open_in(Arc::new(Logged(memory.clone(), Arc::clone(&log))), FOLDER).unwrap();
        slots.saver(Saver::new().game("hollow", 1))
    };
    let pictured = details().thumbnail([PIXEL; 20_000]).metadata(&7u8).unwrap();
    open().save("slot-0", &1u8, pictured).unwrap();
    let file = memory.read("saves/slot-0.sav").unwrap();
    (1..SLOTS).for_each(|number| memory.write(format!("saves/slot-{number}.sav"), file.clone()).unwrap());

    let mut slots = open();
    for details in [details(), Details::new(), details()] {
        log.lock().unwrap().clear();
        slots.quicksave(&2u8, details).unwrap();
        let reads = log.lock().unwrap();
        let of_others = reads.iter().filter(|(path, _)| path.to_string_lossy().contains("slot-"));
        let bytes: Vec<u8> = of_others.flat_map(|(_, bytes)| bytes.clone()).collect();
        assert!(!bytes.contains(&PIXEL) && bytes.len() <= 55 * SLOTS, "{} bytes", bytes.len());
    }
}
