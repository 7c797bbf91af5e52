//! A game's own code that fails to use a file of its own.

use std::io;
use std::sync::Arc;

use savegame::slots::SlotStatus;
use savegame::storage::{Fault, Memory, SimulatedDisk};
use savegame::{Adapter, Capture, ErrorKind, Load, LoadContext, Loader, Result, Save, SaveContext, Saver};
use savegame_test_support::assert_mentions;

use crate::common::*;

/// Each number but 0 fails in another way.
fn read_asset(number: u8) -> Result<()> {
    let assets = Memory::new();
    assets.write("damaged.map", [])?;
    assets.write("text.map", *b"not a save at all")?;
    let load = |path| Loader::new().storage(Arc::new(assets)).load::<u8>(path).map(drop);
    match number {
        0 => Ok(()),
        1 => Err(io::Error::new(io::ErrorKind::NotFound, "no cave.map"))?,
        2 => Err(io::Error::new(io::ErrorKind::PermissionDenied, "locked cave.map"))?,
        3 => load("absent.map"),
        4 => load("damaged.map"),
        _ => load("text.map"),
    }
}

#[derive(Save, Load, Debug)]
#[save(on_load = Self::read_map)]
struct Level {
    asset: u8,
}

impl Level {
    fn read_map(&mut self, _: &mut LoadContext) -> Result<()> {
        read_asset(self.asset)
    }
}

#[test]
fn a_load_hooks_file_error_is_the_games_own_and_no_backup_loads() {
    for asset in 1..=5 {
        let mut slots = open(&SimulatedDisk::new());
        for asset in [0, asset] {
            slots.save("hero", &Level { asset }, details()).unwrap();
        }
        let error = slots.load::<Level>("hero").unwrap_err();
        assert_eq!((error.kind(), listed(&slots, "hero").status()), (ErrorKind::Custom, SlotStatus::Failed));
        assert_mentions(&error, &["hero.sav", ".map"]);
    }
}

#[test]
fn a_save_adapters_file_error_is_the_games_own_and_the_disks_is_not() {
    struct Reads;

    impl Adapter<u8> for Reads {
        type Saved<'a> = u8;
        type Loaded = u8;

        fn save(asset: &u8, _: &mut SaveContext) -> Result<u8> {
            read_asset(*asset).map(|()| *asset)
        }

        fn load(asset: u8, _: &mut LoadContext) -> Result<u8> {
            Ok(asset)
        }
    }

    #[derive(Save)]
    struct Asset(#[save(with = Reads)] u8);

    let disk = SimulatedDisk::new();
    let mut saver = Saver::new().storage(Arc::new(disk.clone()));
    for asset in (1..=5).map(Asset) {
        let results = [
            saver.save("a.sav", &asset),
            saver.to_bytes(&asset).map(drop),
            saver.to_slice(&asset, &mut [0; 999]).map(drop),
            saver.digest(&asset).map(drop),
            saver.capture(&asset, &mut Capture::new()),
        ];
        assert_eq!(results.map(|result| result.unwrap_err().kind()), [ErrorKind::Custom; 5]);
    }

    // This one is large enough to meet the disk while its values are still being gathered.
    let (large, start) = (world_of_size(1, 2_500_000), disk.steps());
    saver.save("a.sav", &large).unwrap();
    for step in 0..disk.steps() - start {
        disk.fail_at(disk.steps() + step, Fault::Full);
        assert!(saver.save("a.sav", &large).err().is_none_or(|error| error.kind() == ErrorKind::Io));
        disk.clear_faults();
    }
}
