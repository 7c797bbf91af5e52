//! The slot label and the names of files, which are frozen.

use std::time::{Duration, UNIX_EPOCH};

use savegame::ErrorKind;
use savegame::slots::{AreaRecords, Details, SlotStatus, Variables};
use savegame::storage::SimulatedDisk;
use savegame_test_support::raw::{File, sized, varint};

use crate::common::*;

const LABEL: u64 = 16;
const GOLDEN_PATH: &str = "saves/chapter-1~8b1a018ba50798e2.sav";

type Game = (AreaRecords<bool, 4>, Variables<i32, 4>);

fn disk_with_label(label: &[u8]) -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    disk.write("saves/hero.sav", File::of(&world(1)).with_section(LABEL, label).to_bytes()).unwrap();
    disk
}

fn label_of_a_save() -> Vec<u8> {
    let disk = SimulatedDisk::new();
    let details = Details::new().description("d").area("Inn").thumbnail([9]).play_time(Duration::new(300, 7));
    let mut slots = open(&disk).saver(savegame::Saver::new());
    // Windows counts time in steps of 100 ns.
    slots.autosave(&1u8, details.time(UNIX_EPOCH + Duration::new(5, 100))).unwrap();
    let sections = File::parse(&disk.read("saves/autosave-1.sav").unwrap()).sections;
    assert_eq!(sections[..2], [LABEL as u8, sections.len() as u8 - 2]);
    sections[2..].to_vec()
}

#[test]
fn a_label_has_these_bytes() {
    let empty_header = 8 + 1 + 1 + 8;
    let body_size = savegame::to_bytes(&1u8).unwrap().len() as u8 - empty_header;
    let numbers = [body_size, 5, 100, 0xac, 0x02, 7];
    let start = [1, 3, 0xc0, 0x96, 0xb1, 0x02]; // The counter is the time: 5,000,000 microseconds.
    assert_eq!(label_of_a_save(), [&start[..], &numbers, b"\x0aautosave-1\x01d\x03Inn\x01\x09"].concat());
}

#[test]
fn a_slot_from_the_first_release_lists_and_loads() {
    let disk = SimulatedDisk::new();
    disk.write(GOLDEN_PATH, *include_bytes!("golden.sav")).unwrap();
    let mut slots = open(&disk);
    let slot = listed(&slots, "Chapter 1 🐉");
    assert_eq!((slot.status(), slot.counter(), slot.is_autosave()), (SlotStatus::Ready, 1, false));
    assert_eq!((slot.description(), slot.area(), slot.thumbnail()), ("A gathering", "The inn", Some(&[1, 2, 3][..])));
    assert_eq!(slot.time(), Some(UNIX_EPOCH + Duration::from_secs(1_700_000_000)));
    assert_eq!((slot.play_time().as_secs(), slot.metadata().unwrap()), (3600, Some(7u8)));
    let (records, variables) = slots.load::<Game>("Chapter 1 🐉").unwrap().value;
    assert_eq!((records.get("inn", "chest"), variables.get("gold")), (Some(&true), Some(&-3)));
}

#[test]
fn a_label_can_gain_flags_and_fields_and_a_later_version_is_too_new() {
    let mut label = label_of_a_save();
    label[1] |= 0x80;
    label.extend(b"more");
    assert_eq!(listed(&open(&disk_with_label(&label)), "hero").area(), "Inn");
    label[0] = 2;
    assert_eq!(listed(&open(&disk_with_label(&label)), "hero").status(), SlotStatus::TooNew);
}

#[test]
fn a_malformed_label_is_listed_as_damaged_and_loses_nothing() {
    let good = label_of_a_save();
    let with_times = |seconds, nanos| {
        let times = [varint(seconds), varint(nanos)].concat();
        [&[1, 3][..], &varint(u64::MAX), &varint(u64::MAX), &times, &times, &[0; 4]].concat()
    };
    let bad_text = [&good[..12], &sized(b"\xff"), &[0; 3]].concat();
    let cuts = (0..good.len()).map(|len| good[..len].to_vec());
    for label in cuts.chain([with_times(u64::MAX, 999_999_999), with_times(u64::MAX, 1 << 31), bad_text, vec![0]]) {
        let disk = disk_with_label(&label);
        let mut slots = open(&disk);
        assert_eq!(listed(&slots, "hero").status(), SlotStatus::Damaged, "{label:?}");
        assert_eq!(turn_in(&mut slots, "hero"), Some(1));
        save_turns(&mut slots, "hero", 2..5);
        assert!(backup_turns(&slots, &disk, "hero").contains(&1));
    }
}

#[test]
fn renaming_keeps_header_sections_that_this_build_does_not_know() {
    let disk = SimulatedDisk::new();
    disk.write("saves/hero.sav", File::of(&world(1)).with_section(100, b"future").to_bytes()).unwrap();
    open(&disk).rename("hero", "other").unwrap();
    assert!(File::parse(&disk.read("saves/other.sav").unwrap()).sections.ends_with(b"\x64\x06future"));
}

#[test]
fn a_folder_whose_backup_numbers_have_run_out_refuses_the_save() {
    let disk = disk_with("hero", [1]);
    disk.write(format!("saves/hero.{}.bak", u32::MAX), []).unwrap();
    let before = files(&disk);
    assert_eq!(open(&disk).save("hero", &world(2), details()).unwrap_err().kind(), ErrorKind::InvalidValue);
    assert_eq!(files(&disk), before);
}
