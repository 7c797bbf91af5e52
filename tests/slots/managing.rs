//! Saving, rotating, copying, renaming and deleting, on a disk that works.

use std::collections::BTreeMap;

use savegame::content::{Content, ContentKind, Id};
use savegame::slots::{SlotStatus, Slots};
use savegame::storage::SimulatedDisk;
use savegame::{ErrorKind, Limits, Load, Loader, Save, Saver};
use savegame_test_support::assert_mentions;

use crate::common::*;

#[test]
fn a_slot_keeps_as_many_backups_as_asked_and_each_is_an_ordinary_save() {
    let disk = disk_with("hero", 1..6);
    assert_eq!(file_names(&disk), ["hero.4.bak", "hero.sav"]);
    assert_eq!((turn_at(&disk, "saves/hero.4.bak"), turn_at(&disk, "saves/hero.sav")), (Some(4), Some(5)));

    let mut slots = open(&disk).keep_backups(3);
    save_turns(&mut slots, "hero", 6..14);
    assert_eq!(backup_turns(&slots, &disk, "hero"), [12, 11, 10]);
}

#[test]
fn the_last_save_of_the_previous_game_version_is_kept() {
    let disk = disk_with("hero", 1..4);
    let mut slots = try_open(&disk, 2).unwrap();
    save_turns(&mut slots, "hero", 4..10);
    assert_eq!(backup_turns(&slots, &disk, "hero"), [8, 3]);
    drop(slots);

    let mut slots = try_open(&disk, 3).unwrap();
    save_turns(&mut slots, "hero", 10..14);
    assert_eq!(backup_turns(&slots, &disk, "hero"), [12, 9]);
}

#[test]
fn a_backup_is_restored_to_its_own_slot_or_to_another() {
    let disk = SimulatedDisk::new();
    let mut slots = open(&disk);
    slots.save("hero", &world(1), details().area("Inn").metadata(&7u8).unwrap()).unwrap();
    save_turns(&mut slots, "hero", [2]);
    let backup = slots.backups("hero").unwrap().remove(0);
    for name in ["Earlier", "hero"] {
        assert_eq!(slots.restore(&backup, name).unwrap().conflict, None);
        let slot = slots.list().unwrap().remove(0);
        assert_eq!((slot.name(), slot.area(), slot.metadata().unwrap()), (name, "Inn", Some(7u8)));
        assert_eq!(turn_in(&mut slots, name), Some(1));
    }
    assert_eq!(backup_turns(&slots, &disk, "hero"), [2]);
}

#[test]
fn quicksave_has_a_slot_of_its_own() {
    let mut slots = open(&SimulatedDisk::new());
    assert_mentions(&slots.quickload::<World>().unwrap_err(), &["no slot named `quicksave`"]);
    slots.quicksave(&world(1), details()).unwrap();
    assert_eq!(slots.quickload::<World>().unwrap().value, world(1));
    assert_eq!(names(&slots), [Slots::QUICKSAVE]);
}

#[test]
fn autosaves_rotate_past_a_slot_that_the_player_named_like_one() {
    let mut slots = open(&disk_with("autosave-1", [100])).keep_autosaves(2);
    let used: Vec<_> = (0..5).map(|turn| slots.autosave(&world(turn), details()).unwrap().name).collect();
    assert_eq!(used, ["autosave-2", "autosave-3", "autosave-2", "autosave-3", "autosave-2"]);
    assert_eq!(turn_in(&mut slots, "autosave-1"), Some(100));
}

#[test]
fn extreme_counts_of_autosaves_work() {
    for (count, expected) in [(0, 1), (usize::MAX, 4)] {
        let mut slots = open(&SimulatedDisk::new()).keep_autosaves(count);
        (0..4).for_each(|turn| _ = slots.autosave(&world(turn), details()).unwrap());
        assert_eq!(names(&slots).len(), expected);
    }
}

#[test]
fn a_copy_or_a_renaming_keeps_the_details_and_ends_the_rotation() {
    let mut slots = open(&SimulatedDisk::new());
    slots.autosave(&world_of_size(1, 2_500_000), details().area("Inn").metadata(&7u8).unwrap()).unwrap();
    slots.copy("autosave-1", "Copy").unwrap();
    slots.rename("autosave-1", "Keeper").unwrap();
    assert_eq!(names(&slots), ["Copy", "Keeper"]);
    for slot in slots.list().unwrap() {
        assert_eq!((slot.status(), slot.is_autosave(), slot.area()), (SlotStatus::Ready, false, "Inn"));
        assert_eq!((slot.metadata().unwrap(), turn_in(&mut slots, slot.name())), (Some(7u8), Some(1)));
    }
}

#[test]
fn a_copy_or_a_renaming_never_replaces_a_slot() {
    let disk = disk_with("a", [1]);
    let mut slots = open(&disk);
    save_turns(&mut slots, "b", [2]);
    let before = files(&disk);
    for refused in [slots.copy("a", "b"), slots.rename("a", "b"), slots.copy("a", "a")] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::AlreadyExists);
    }
    for refused in [slots.copy("c", "d"), slots.rename("c", "d"), slots.delete("c"), slots.backups("c").map(drop)] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::NotFound);
    }
    slots.rename("a", "a").unwrap();
    assert_eq!(files(&disk), before);
}

#[test]
fn a_damaged_slot_is_renamed_as_it_is_and_is_not_copied() {
    let disk = disk_with("hero", [1, 2]);
    let damaged = damage(&disk, "saves/hero.sav");
    let mut slots = open(&disk);
    assert_eq!(slots.copy("hero", "Twin").unwrap_err().kind(), ErrorKind::Damaged);
    slots.rename("hero", "My Hero").unwrap();
    assert_eq!((names(&slots), turn_in(&mut slots, "My Hero")), (vec!["My Hero".to_owned()], Some(1)));
    assert!(holds(&disk, &damaged));
}

#[test]
fn the_games_own_saver_and_loader_are_used() {
    #[derive(Save, Load)]
    struct Troll {
        #[save(skip = |cx| *cx.get::<u32>()?)]
        damage: u32,
    }
    let saver = Saver::new().limits(Limits::default().max_bytes(1000).max_header(1000));
    let mut slots = open(&SimulatedDisk::new()).saver(saver).loader(Loader::new().context(10u32));
    slots.save("troll", &Troll { damage: 0 }, details()).unwrap();
    *slots.loader_mut().context_mut::<u32>().unwrap() += 5;
    assert_eq!(slots.start_load::<Troll>("troll").wait().unwrap().value.damage, 15);

    let too_large = slots.save("troll", &world_of_size(1, 2000), details());
    let too_large_a_picture = slots.start_save("troll", &1u8, details().thumbnail([0; 2000])).unwrap().wait();
    for refused in [too_large, too_large_a_picture] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::LimitExceeded);
    }
}

#[test]
fn random_operations_agree_with_a_map() {
    let (disk, mut rng) = (SimulatedDisk::new(), fastrand::Rng::with_seed(5));
    let (mut slots, mut model) = (open(&disk), BTreeMap::new());
    for turn in 0..400 {
        let [a, b] = [(); 2].map(|()| rng.choice(["a", "A", "b b", "🐉", "con"]).unwrap());
        let (found, is_free) = (model.get(a).copied(), !model.contains_key(b));
        match rng.u8(..6) {
            0 | 1 => {
                let saved = slots.save(a, &world(turn), details()).unwrap();
                assert_eq!((saved.conflict, saved.set_aside), (None, None));
                model.insert(a, turn);
            }
            2 => assert_eq!(slots.delete(a).is_ok(), model.remove(a).is_some()),
            3 if a != b => {
                let moves = rng.bool();
                let result = if moves { slots.rename(a, b) } else { slots.copy(a, b) };
                assert_eq!(result.is_ok(), found.is_some() && is_free);
                if result.is_ok() {
                    model.retain(|&name, _| !moves || name != a);
                    model.insert(b, found.unwrap());
                }
            }
            4 => {
                drop(slots);
                slots = open(&disk);
            }
            _ => assert_eq!(turn_in(&mut slots, a), found),
        }
        let mut listed = names(&slots);
        listed.sort();
        assert_eq!(listed, model.keys().copied().collect::<Vec<_>>());
    }
}

#[test]
fn content_ids_are_renumbered_after_a_background_save_and_a_renaming() {
    struct Item;

    impl ContentKind for Item {
        const NAME: &str = "item";
    }

    let (mut old, mut new) = (Content::builder(), Content::builder());
    let inventory = vec![old.register::<Item>("plate")];
    let [_, plate] = ["gear", "plate"].map(|name| new.register::<Item>(name));
    let mut slots = open(&SimulatedDisk::new())
        .saver(Saver::new().content(&old.build().unwrap()))
        .loader(Loader::new().content(&new.build().unwrap()));
    slots.start_save("hero", &inventory, details()).unwrap().wait().unwrap();
    slots.rename("hero", "other").unwrap();
    assert_eq!(slots.load::<Vec<Id<Item>>>("other").unwrap().value, [plate]);
}

#[test]
fn a_save_that_the_games_own_loader_would_refuse_is_not_written() {
    let disk = SimulatedDisk::new();
    let error = open(&disk).saver(Saver::new().game("hollow", 2)).autosave(&world(1), details()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    assert_mentions(&error, &["version 2.0.0", "`Loader::game`"]);
    assert!(file_names(&disk).is_empty());
}
