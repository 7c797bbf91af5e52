//! Which game "Continue" loads.

use std::time::{Duration, UNIX_EPOCH};

use savegame::Saver;
use savegame::slots::{Details, SlotStatus, Slots};
use savegame::storage::{SimulatedDisk, Storage};

use crate::common::*;

fn at(hour: u64) -> Details {
    Details::new().time(UNIX_EPOCH + Duration::from_secs(1_000_000_000 + hour * 3600))
}

fn latest(slots: &Slots) -> Option<String> {
    slots.latest().unwrap().map(|slot| slot.name().to_owned())
}

/// The file of a slot that another device saved once, at this hour.
fn saved_elsewhere(name: &str, hour: u64) -> Vec<u8> {
    let disk = SimulatedDisk::new();
    open(&disk).save(name, &world(0), at(hour).metadata(&vec![0u8; 300]).unwrap()).unwrap();
    disk.read(format!("saves/{name}.sav")).unwrap()
}

#[test]
fn one_later_save_on_another_device_comes_before_many_here() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    (0..20).for_each(|turn| _ = slots.autosave(&world(turn), at(5)).unwrap());
    disk.write("saves/earlier.sav", saved_elsewhere("earlier", 4)).unwrap();
    assert_eq!(latest(&slots).unwrap(), "autosave-2");
    disk.write("saves/later.sav", saved_elsewhere("later", 6)).unwrap();
    assert_eq!(latest(&slots).unwrap(), "later");
}

#[test]
fn a_save_comes_before_a_slot_that_a_device_with_a_fast_clock_replaced_during_play() {
    let disk = disk_with("shared", [1]);
    let mut slots = open(&disk);
    slots.save("hero", &world(2), at(1)).unwrap();
    disk.write("saves/shared.sav", saved_elsewhere("shared", 900)).unwrap();
    slots.save("hero", &world(3), at(2)).unwrap();
    assert_eq!(names(&slots), ["hero", "shared"]);
}

#[test]
fn a_save_comes_before_a_slot_that_is_listed_by_its_backup() {
    let disk = SimulatedDisk::new();
    (1..3).for_each(|turn| _ = open(&disk).save("damaged", &world(turn), at(900)).unwrap());
    disk.write("saves/damaged.sav", []).unwrap();
    let mut slots = open(&disk);
    slots.save("hero", &world(3), at(1)).unwrap();
    assert_eq!(names(&slots), ["hero", "damaged"]);
}

#[test]
fn no_flipped_bit_in_another_slot_moves_the_counter() {
    let good = saved_elsewhere("other", 1);
    let expected = {
        let mut slots = open(&SimulatedDisk::new());
        slots.save("hero", &world(1), at(2)).unwrap();
        listed(&slots, "hero").counter()
    };
    assert_eq!(expected, (1_000_000_000 + 2 * 3600) * 1_000_000);
    for byte in 0..good.len().min(200) {
        let (disk, mut bytes) = (SimulatedDisk::new(), good.clone());
        bytes[byte] ^= 0x40;
        disk.write("saves/other.sav", bytes).unwrap();
        let mut slots = open(&disk);
        slots.save("hero", &world(1), at(2)).unwrap();
        assert_eq!(listed(&slots, "hero").counter(), expected, "byte {byte}");
    }
}

#[test]
fn a_restored_backup_comes_before_what_another_device_saved_earlier() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    (1..3).for_each(|turn| _ = slots.save("hero", &world(turn), at(0)).unwrap());
    slots.restore(&slots.backups("hero").unwrap()[0], "hero").unwrap();
    disk.write("saves/other.sav", saved_elsewhere("other", 1)).unwrap();
    assert_eq!(latest(&slots).unwrap(), "hero");
}

#[test]
fn a_slot_that_was_deleted_elsewhere_is_listed_last_and_is_never_the_latest() {
    let disk = disk_with("wanted", [1]);
    let mut slots = open(&disk);
    save_turns(&mut slots, "deleted", 2..5);
    disk.remove("saves/deleted.sav".as_ref()).unwrap();
    assert_eq!((names(&slots), latest(&slots).unwrap()), (vec!["wanted".into(), "deleted".into()], "wanted".into()));
    assert_eq!(listed(&slots, "deleted").status(), SlotStatus::Missing);

    slots.delete("wanted").unwrap();
    disk.write("saves/chess.sav", Saver::new().game("chess", 1).to_bytes(&1u8).unwrap()).unwrap();
    assert_eq!(latest(&slots), None);
    assert_eq!(slots.save("deleted", &world(5), details()).unwrap().conflict, None);
    assert_eq!(latest(&slots).unwrap(), "deleted");
}

#[test]
fn the_last_save_is_the_latest_even_if_its_header_is_lost() {
    let histories: [&[&str]; 4] =
        [&["main", "other", "main"], &["other", "main"], &["main", "main", "other"], &["main", "other"]];
    for (history, bytes) in histories.into_iter().flat_map(|it| [(it, vec![]), (it, vec![0; 500])]) {
        let disk = SimulatedDisk::new();
        history.iter().for_each(|name| save_turns(&mut open(&disk), name, [1]));
        disk.write("saves/main.sav", bytes).unwrap();
        assert_eq!(latest(&open(&disk)).as_deref(), history.last().copied(), "{history:?}");
    }
}

#[test]
fn an_emptied_slot_stays_the_latest_through_a_renaming_and_until_the_next_save() {
    let disk = SimulatedDisk::new().like_windows();
    let mut slots = open(&disk);
    [("main", 1), ("other", 2), ("main", 3)].into_iter().for_each(|(name, turn)| save_turns(&mut slots, name, [turn]));
    slots.rename("main", "hero").unwrap();
    disk.write("saves/hero.sav", []).unwrap();
    let loaded = slots.load::<World>(&latest(&slots).unwrap()).unwrap();
    assert_eq!((loaded.value.turn, loaded.recovered.is_some()), (1, true));
    save_turns(&mut slots, "other", [4]);
    assert_eq!(latest(&slots).unwrap(), "other");
}
