//! Files that are damaged, missing or put back by hand.

use savegame::ErrorKind;
use savegame::regions::ProblemKind::*;
use savegame::regions::{Store, Xy};
use savegame::storage::SimulatedDisk;
use savegame_test_support::assert_mentions;

use crate::common::*;

/// The ids that fail to load. Any other must load right.
#[track_caller]
fn unreadable(store: &Store<Xy>, model: &Model) -> Vec<u64> {
    let fails = |(&id, (key, bytes)): (&u64, &(Key, Vec<u8>))| match store.load_bytes(*key, id) {
        Ok(found) => {
            assert_eq!(found.as_ref(), Some(bytes));
            None
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Damaged);
            Some(id)
        }
    };
    model.iter().filter_map(fails).collect()
}

/// [`split_world`] after record 9 is rewritten and 10 deleted, its contents, and that archive as it was before.
pub fn changed_world() -> (SimulatedDisk, Model, Vec<u8>) {
    let (disk, mut model) = (split_world(), quadrants());
    let older = read(&disk, NORTH_EAST);
    open(&disk).transaction(|tx| tx.delete((9, 10), 10).and_then(|_| tx.save_bytes((9, 9), 9, b"newer"))).unwrap();
    model.insert(9, ((9, 9), b"newer".to_vec()));
    model.remove(&10);
    (disk, model, older)
}

#[test]
fn a_torn_tail_is_dropped_and_reported() {
    for name in [NORTH_EAST, "store.catalog"] {
        let disk = split_world();
        let whole = read(&disk, name);
        write(&disk, name, [&whole[..], &whole[8..90]].concat());
        assert_eq!(summarise(&survey(&disk).verify().unwrap()), [(name, TornTail, None)]);

        let store = open(&disk);
        assert_eq!(contents(&store), quadrants());
        let problems = store.take_problems();
        assert_eq!(
            problems[0].to_string(),
            format!("{name}: 82 bytes at its end belong to no known transaction, as after a crash")
        );
        assert_eq!((problems.len(), store.take_problems(), read(&disk, name)), (1, Vec::new(), whole));
    }
}

#[test]
fn any_flipped_byte_is_found_and_costs_at_most_its_own_record() {
    let (sound, model, _) = changed_world();
    // The index file has free space too, unless it is newly built.
    let rebuilt = sound.after_kill();
    remove(&rebuilt, "store.index");
    contents(&open(&rebuilt));
    let index_in_use = read(&rebuilt, "store.index").len();

    for name in [NORTH_EAST, "store.catalog", "store.index"] {
        let (whole, mut unnoticed) = (read(&sound, name), 0);
        for at in 0..whole.len() {
            let (disk, mut bytes) = (sound.after_power_loss(3), whole.clone());
            bytes[at] ^= 1 << (at % 8);
            write(&disk, name, &*bytes);
            let problems = survey(&disk).verify().unwrap();
            unnoticed += usize::from(problems.is_empty());
            assert!(problems.iter().all(|problem| problem.file == name));

            let failing = unreadable(&open(&disk), &model);
            assert_eq!(failing, problems.iter().filter_map(|problem| problem.record).collect::<Vec<_>>());
            assert!(failing.len() <= usize::from(name == NORTH_EAST), "{name} at {at}");
            match name {
                NORTH_EAST => assert_eq!(read(&disk, name), bytes),
                _ => assert_eq!(survey(&disk).verify().unwrap(), [], "using the store repairs {name} at {at}"),
            }
        }
        assert_eq!(whole.len() - unnoticed, if name == "store.index" { index_in_use } else { whole.len() }, "{name}");
    }
}

#[test]
fn an_archive_cut_anywhere_is_reported_and_never_written() {
    let (sound, model, _) = changed_world();
    let whole = read(&sound, NORTH_EAST);
    for len in 0..whole.len() {
        let disk = sound.after_power_loss(3);
        write(&disk, NORTH_EAST, &whole[..len]);
        let store = open(&disk);
        assert!(unreadable(&store, &model).iter().all(|&id| id >= 9));
        assert_eq!(store.load_bytes((9, 10), 10).unwrap(), None);
        assert!(store.take_problems()[0].is_damage());
        assert_eq!(store.save_bytes((9, 9), 9, b"").unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(store.maintain_with(SMALL.merge_below(0)).unwrap().damaged, [NORTH_EAST]);
        drop(store);
        assert_eq!(read(&disk, NORTH_EAST), whole[..len]);
    }
}

#[test]
fn a_damaged_record_is_kept_until_the_game_replaces_it() {
    let (disk, model, _) = changed_world();
    spoil(&disk, NORTH_EAST, b"newer");
    let (store, spoiled) = (open(&disk), read(&disk, NORTH_EAST));
    assert_mentions(&store.load_bytes((9, 9), 9).unwrap_err(), &[NORTH_EAST, "record 9", "checksum", "salvage"]);
    assert_eq!(unreadable(&store, &model), [9]);

    store.save_bytes((9, 9), 50, b"a neighbour").unwrap();
    let done = store.maintain().unwrap();
    assert_eq!((done.damaged, done.finished), (vec![NORTH_EAST.to_owned()], true));
    assert!(read(&disk, NORTH_EAST).starts_with(&spoiled));

    store.save_bytes((9, 9), 9, b"regenerated").unwrap();
    assert_eq!(store.maintain().unwrap().merged, 1);
    drop(store);
    assert_eq!(survey(&disk).verify().unwrap(), []);
}

#[test]
fn an_older_archive_put_back_is_detected_and_gives_no_old_data() {
    let (disk, model, older) = changed_world();
    write(&disk, NORTH_EAST, older);
    let problems = survey(&disk).verify().unwrap();
    assert_eq!(summarise(&problems), [(NORTH_EAST, Replaced, None), (NORTH_EAST, Replaced, Some(9))]);

    let store = open(&disk);
    assert_mentions(&store.load_bytes((9, 9), 9).unwrap_err(), &[NORTH_EAST, "older copy"]);
    assert_eq!((unreadable(&store, &model), store.load_bytes((9, 10), 10).unwrap()), (vec![9], None));
    assert_eq!(store.take_problems(), problems);

    let across = store.transaction(|tx| tx.delete((-9, -9), 0).and_then(|_| tx.save_bytes((9, 9), 9, b"")));
    assert_eq!(across.unwrap_err().kind(), ErrorKind::Damaged);
    assert!(store.delete((-9, -9), 0).unwrap(), "the rest of the world still works");
}

#[test]
fn an_archive_from_before_a_compaction_or_another_store_is_detected() {
    let (disk, model, older) = changed_world();
    assert_eq!(open(&disk).maintain_with(SMALL).unwrap().compacted, 1);
    for (copy, what) in [(older, "another time"), (read(&split_world(), NORTH_EAST), "another store")] {
        write(&disk, NORTH_EAST, copy);
        let store = open(&disk);
        assert!(unreadable(&store, &model).contains(&9));
        assert_mentions(&store.delete((9, 9), 9).unwrap_err(), &[what]);
    }
}

#[test]
fn an_archive_from_before_a_split_is_reported_kept_and_never_read() {
    let (disk, root) = (SimulatedDisk::new(), "region-sz64-x-32-y-32.sav");
    fill(&open(&disk), &quadrants());
    let older = read(&disk, root);
    open(&disk).maintain_with(SMALL).unwrap();
    write(&disk, root, &*older);
    assert_eq!(summarise(&survey(&disk).verify().unwrap()), [(root, Stray, None)]);

    let store = open(&disk);
    store.delete((9, 9), 9).unwrap();
    assert_eq!(summarise(&store.take_problems()), [(root, Stray, None)]);
    assert_eq!(store.maintain().unwrap().merged, 1);
    assert_eq!(store.load_bytes((9, 9), 9).unwrap(), None);
    assert_eq!(read(&disk, &store.take_problems()[0].file), older);
}

#[test]
fn the_journal_keeps_what_a_missing_archive_could_not_take() {
    let disk = split_world();
    let store = open(&disk);
    store.save_bytes((9, 9), 9, b"journalled").unwrap();
    let disk = disk.after_power_loss(0);
    let archive = read(&disk, NORTH_EAST);
    remove(&disk, NORTH_EAST);
    for _ in 0..2 {
        let store = open(&disk);
        assert_eq!(store.load_bytes((9, 9), 9).unwrap().unwrap(), b"journalled");
        assert_eq!(store.load_bytes((9, 10), 10).unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(summarise(&store.take_problems()), [(NORTH_EAST, Missing, None)]);
    }
    let store = open(&disk);
    write(&disk, NORTH_EAST, archive);
    assert_mentions(&store.delete((9, 10), 10).unwrap_err(), &["opened again"]);
    drop(store);
    assert_eq!(contents(&open(&disk)).len(), 12);
    assert_eq!(survey(&disk).verify().unwrap(), []);
}

#[test]
fn a_lost_index_is_rebuilt_unless_its_archive_is_damaged_too() {
    let (disk, model, _) = changed_world();
    remove(&disk, "store.index");
    assert_eq!(contents(&open(&disk)), model);
    assert_eq!(survey(&disk).verify().unwrap(), []);

    remove(&disk, "store.index");
    let mut bytes = read(&disk, NORTH_EAST);
    *bytes.last_mut().unwrap() ^= 1;
    write(&disk, NORTH_EAST, bytes);
    let store = open(&disk);
    assert_eq!(unreadable(&store, &model), [9, 11]);
    assert!(store.load_bytes((9, 10), 10).is_err(), "its deletion is what was damaged");
    assert!(store.list((9, 9)).is_err() && store.delete((9, 9), 9).is_err());
}

#[test]
fn damage_in_the_middle_of_the_journal_is_not_taken_for_a_torn_tail() {
    let disk = split_world();
    let store = open(&disk);
    ["first", "second"].iter().for_each(|text| store.save_bytes((9, 9), 9, text.as_bytes()).unwrap());
    let disk = disk.after_kill();
    spoil(&disk, "store.catalog", b"first");
    let before = files(&disk);
    assert_mentions(&try_open(&disk).unwrap_err(), &["store.catalog", "journal", "salvage"]);
    assert_eq!(files(&disk), before);
}

#[test]
fn a_lost_catalog_never_makes_an_empty_world() {
    for catalog in [None, Some(Vec::new()), Some(vec![0; 500])] {
        let disk = split_world();
        remove(&disk, "store.catalog");
        catalog.into_iter().for_each(|bytes| write(&disk, "store.catalog", bytes));
        let before = files(&disk);
        assert_eq!(try_open(&disk).unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(options(&disk).survey(FOLDER).unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(files(&disk), before);
    }
    assert_eq!(options(&SimulatedDisk::new()).survey(FOLDER).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn an_older_catalog_put_back_does_not_cut_newer_archives() {
    let disk = split_world();
    let older = read(&disk, "store.catalog");
    (0..2).for_each(|round| open(&disk).save_bytes((9, 9), 9, &[round]).unwrap());
    write(&disk, "store.catalog", older);
    let (store, archive) = (open(&disk), read(&disk, NORTH_EAST));
    assert_eq!(store.load_bytes((9, 9), 9).unwrap_err().kind(), ErrorKind::Damaged);
    assert!(store.take_problems().iter().any(|problem| problem.kind == Replaced));
    assert_eq!(read(&disk, NORTH_EAST), archive);
}

#[test]
fn a_survey_shows_a_crashed_store_as_committed_and_changes_nothing() {
    let disk = split_world();
    let store = open(&disk);
    store.save_bytes((9, 9), 9, b"journalled").unwrap();
    let disk = disk.after_power_loss(0);
    let (before, survey) = (files(&disk), survey(&disk));
    assert_eq!((survey.dictionary(), survey.archives()), ("xy-64", store.archives()));
    let records = survey.records(&survey.archives()[3]).unwrap();
    assert_eq!((records[0].id, records[0].len, survey.read(&records[0]).unwrap()), (9, 10, b"journalled".to_vec()));
    assert_eq!((survey.verify().unwrap(), files(&disk)), (Vec::new(), before));
}
