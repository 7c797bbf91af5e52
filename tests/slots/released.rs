//! A folder that 0.1.0 wrote, with a clock that ran backwards, and left in the middle of a save.

use std::path::Path;

use savegame::slots::SlotStatus;
use savegame::storage::SimulatedDisk;

use crate::common::*;

fn released_folder() -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("slots/folder-0.1.0").read_dir().unwrap() {
        let entry = entry.unwrap();
        disk.write(Path::new(FOLDER).join(entry.file_name()), std::fs::read(entry.path()).unwrap()).unwrap();
    }
    disk
}

#[test]
fn it_lists_in_the_same_order_with_the_same_marks_and_opening_changes_nothing() {
    let disk = released_folder();
    let (before, mut slots) = (files(&disk), open(&disk));
    let list = slots.list().unwrap();
    let found: Vec<_> = list.iter().map(|slot| (slot.name(), slot.status(), slot.counter())).collect();
    let expected = [
        ("interrupted", SlotStatus::Missing, 9),
        ("autosave-1", SlotStatus::Ready, 8),
        ("kept", SlotStatus::Ready, 7),
        ("damaged", SlotStatus::Damaged, 5),
        ("failed", SlotStatus::Failed, 3),
        ("My hero", SlotStatus::Ready, 2),
    ];
    assert_eq!(found, expected);
    assert_eq!(slots.latest().unwrap().unwrap().name(), "interrupted");
    assert_eq!(files(&disk), before);

    let loads = list.iter().map(|slot| slots.load::<u32>(slot.name()).unwrap());
    let loads: Vec<_> = loads.map(|it| (it.value, it.recovered.is_some() || it.conflict.is_some())).collect();
    assert_eq!(loads, [(9, true), (8, false), (7, false), (4, true), (3, false), (2, false)]);
    assert_eq!(listed(&slots, "failed").status(), SlotStatus::Ready);
}

#[test]
fn new_saves_come_first_raise_no_conflict_and_keep_what_was_marked() {
    let disk = released_folder();
    let mut slots = open(&disk);
    for name in names(&slots) {
        for round in 0..3 {
            let saved = slots.save(&name, &100u32, details()).unwrap();
            let was_marked = round == 0 && ["damaged", "failed"].contains(&&*name);
            assert_eq!((saved.conflict, saved.set_aside.is_some()), (None, was_marked), "{name}");
        }
        let latest = slots.latest().unwrap().unwrap();
        assert_eq!((latest.name(), latest.status()), (&*name, SlotStatus::Ready));
    }
    let others: Vec<_> =
        file_names(&disk).into_iter().filter(|name| !name.ends_with(".sav") && !name.ends_with(".bak")).collect();
    assert_eq!(others, ["damaged.1.kept", "damaged.2.kept", "failed.1.kept", "kept.1.kept"]);
}
