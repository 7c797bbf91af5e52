//! Records that are values.

use savegame::content::{Content, ContentKind};
use savegame::regions::Maintenance;
use savegame::storage::SimulatedDisk;
use savegame::{Compression, ErrorKind, Limits, Load, Loader, Save, Saver};
use savegame_test_support::assert_mentions;

use crate::common::*;

#[derive(Save, Load, Debug)]
struct OldChunk {
    elevation: u8,
}

#[derive(Save, Load, Debug, PartialEq)]
#[migrate(2, elevation *= 10)]
struct Chunk {
    #[until(2, ty = u8)]
    elevation: u32,
    #[since(2)]
    snowy: bool,
}

#[test]
fn versions_sit_side_by_side_and_migrate_as_they_are_read() {
    let disk = SimulatedDisk::new();
    open(&disk).transaction(|tx| (0..2).try_for_each(|id| tx.save((0, 0), id, &OldChunk { elevation: 7 }))).unwrap();
    let store = open(&disk);
    store.save((0, 0), 1, &Chunk { elevation: 5, snowy: true }).unwrap();
    assert_eq!(store.maintain_with(Maintenance::new().aggressive()).unwrap().compacted, 1);
    store.move_to((30, 30), 0).unwrap();
    drop(store);

    let store = open(&disk);
    assert_eq!(store.load((30, 30), 0).unwrap(), Some(Chunk { elevation: 70, snowy: false }));
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(Chunk { elevation: 5, snowy: true }));
    let (_, report) = store.load_with::<Chunk>(&mut Loader::new(), (30, 30), 0).unwrap().unwrap();
    assert_eq!((report.migrated[0].from, report.migrated[0].to), (1, 2));

    let error = store.load::<OldChunk>((0, 0), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooNew);
    assert_mentions(&error, &["world", "record 1 at (0, 0)"]);
}

#[test]
fn an_archive_holds_a_schema_once() {
    let disk = SimulatedDisk::new();
    for session in 0..3 {
        let store = options(&disk).saver(Saver::new().compression(Compression::None)).open(FOLDER, XY).unwrap();
        (0..20).for_each(|id| store.save((0, 0), session * 20 + id, &OldChunk { elevation: 1 }).unwrap());
    }
    let archive = read(&disk, "region-sz64-x-32-y-32.sav");
    assert_eq!(archive.windows(9).filter(|window| window == b"elevation").count(), 1);
}

#[test]
fn a_typed_records_bytes_are_an_ordinary_save() {
    let (disk, chunk) = (SimulatedDisk::new(), Chunk { elevation: 1, snowy: true });
    let save = savegame::to_bytes(&chunk).unwrap();
    let store = open(&disk);
    store.save((0, 0), 1, &chunk).unwrap();
    store.save_bytes((0, 0), 2, &save).unwrap();
    store.save_bytes((0, 0), 3, b"plain text").unwrap();
    assert_eq!(store.load_bytes((0, 0), 1).unwrap().unwrap(), save);
    assert_eq!(store.load((0, 0), 2).unwrap(), Some(chunk));
    assert_eq!(store.load::<Chunk>((0, 0), 3).unwrap_err().kind(), ErrorKind::NotASave);
    drop(store);

    let survey = survey(&disk);
    let records = survey.records(&survey.archives()[0]).unwrap();
    assert_eq!(records.iter().map(|it| (it.id, it.typed)).collect::<Vec<_>>(), [(1, true), (2, false), (3, false)]);
    assert_eq!(survey.read(&records[0]).unwrap(), save);
}

#[test]
fn the_games_saver_and_loader_are_used() {
    struct Difficulty(u32);

    #[derive(Save, Load, Debug)]
    struct Troll {
        #[save(skip = |cx| cx.get::<Difficulty>()?.0)]
        damage: u32,
    }

    let store = options(&SimulatedDisk::new())
        .saver(Saver::new().game("hollow", 2))
        .loader(|| Loader::new().game("hollow", 1..=2).context(Difficulty(3)))
        .open(FOLDER, XY)
        .unwrap();
    store
        .transaction(|tx| tx.saver_mut().set_metadata("dusk").and_then(|()| tx.save((0, 0), 1, &Troll { damage: 0 })))
        .unwrap();
    assert_eq!(store.load::<Troll>((0, 0), 1).unwrap().unwrap().damage, 3);

    let header = Loader::new().header_from_bytes(&store.load_bytes((0, 0), 1).unwrap().unwrap()).unwrap();
    assert_eq!((header.game(), header.metadata().unwrap()), (Some("hollow"), Some("dusk".to_owned())));
}

#[test]
fn a_damaged_schema_in_an_archive_loses_no_record() {
    let disk = SimulatedDisk::new();
    open(&disk).save((0, 0), 1, &OldChunk { elevation: 4 }).unwrap();
    spoil(&disk, "region-sz64-x-32-y-32.sav", b"elevation");
    assert_eq!(open(&disk).load::<OldChunk>((0, 0), 1).unwrap().unwrap().elevation, 4);
    assert!(survey(&disk).verify().unwrap()[0].is_damage());
}

#[test]
fn content_ids_are_renumbered_as_records_are_read() {
    struct Block;

    impl ContentKind for Block {
        const NAME: &str = "block";
    }

    let disk = SimulatedDisk::new();
    let open_with_blocks = |names: [&str; 2]| {
        let mut builder = Content::builder();
        let ids = names.map(|name| builder.register::<Block>(name));
        let content = builder.build().unwrap();
        let options = options(&disk).saver(Saver::new().content(&content));
        (options.loader(move || Loader::new().content(&content)).open(FOLDER, XY).unwrap(), ids)
    };
    let (store, [stone, _]) = open_with_blocks(["stone", "moss"]);
    (0..9).for_each(|id| store.save((0, 0), id, &stone).unwrap());
    drop(store);
    assert_eq!(read(&disk, "region-sz64-x-32-y-32.sav").windows(4).filter(|window| window == b"moss").count(), 1);

    let (store, [_, stone]) = open_with_blocks(["moss", "stone"]);
    assert_eq!(store.load((0, 0), 8).unwrap(), Some(stone));
}

#[test]
fn a_record_that_the_stores_loader_would_refuse_is_not_saved() {
    for (game, version) in [("hollow", 3), ("hollow", 1), ("other", 2)] {
        let options = options(&SimulatedDisk::new()).saver(Saver::new().game(game, version));
        let store = options.loader(|| Loader::new().game("hollow", 2..=2)).open(FOLDER, XY).unwrap();
        let error = store.save((0, 0), 1, &1u8).unwrap_err();
        assert_eq!((error.kind(), store.list_all().unwrap()), (ErrorKind::Unsavable, vec![]));
        assert_mentions(&error, &["record 1", "the loader would refuse"]);
    }
}

#[test]
fn a_typed_load_of_plain_bytes_points_to_load_bytes() {
    let store = open(&SimulatedDisk::new());
    for bytes in [&b"plain text"[..], &[], &[0; 64]] {
        store.save_bytes((0, 0), 1, bytes).unwrap();
        for loaded in [store.load::<u8>((0, 0), 1), store.transaction(|tx| tx.load((0, 0), 1))] {
            assert_mentions(&loaded.unwrap_err(), &["`save_bytes`", "`load_bytes`"]);
        }
    }
}

#[test]
fn a_value_over_the_loaders_limits_is_not_saved() {
    let loader = || Loader::new().limits(Limits::default().max_bytes(1000));
    let store = options(&SimulatedDisk::new()).loader(loader).open(FOLDER, XY).unwrap();
    store.save((0, 0), 1, &noise(1, 500)).unwrap();
    assert_eq!(store.save((0, 0), 1, &noise(1, 2000)).unwrap_err().kind(), ErrorKind::LimitExceeded);
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(noise(1, 500)));
}

#[test]
fn a_hooks_io_error_is_not_taken_for_the_disks() {
    #[derive(Save, Load, Debug)]
    struct Banner {
        #[save(skip = |_cx| std::fs::read("no such folder/banner.png")?)]
        image: Vec<u8>,
    }

    let store = open(&SimulatedDisk::new());
    store.save((0, 0), 1, &Banner { image: Vec::new() }).unwrap();
    for loaded in [store.load::<Banner>((0, 0), 1), store.transaction(|tx| tx.load((0, 0), 1))] {
        assert_eq!(loaded.map(|banner| banner.map(|it| it.image)).unwrap_err().kind(), ErrorKind::Custom);
    }
    assert_eq!(store.take_problems(), []);
}

#[test]
fn a_record_of_a_later_version_or_another_game_is_replaced_only_after_a_delete() {
    let open_as = |disk: &SimulatedDisk, game: &'static str, version: u32| {
        let options = options(disk).saver(Saver::new().game(game, version));
        options.loader(move || Loader::new().game(game, 1..=version)).open(FOLDER, XY).unwrap()
    };
    for (game, kind) in [("hollow", ErrorKind::TooNew), ("other", ErrorKind::WrongGame)] {
        let disk = SimulatedDisk::new();
        open_as(&disk, "hollow", 1).save((0, 0), 1, "a hut").unwrap();
        open_as(&disk, "hollow", 2).save((0, 0), 1, "a castle").unwrap();
        let store = open_as(&disk, game, 1);
        let moved = store.transaction(|tx| tx.move_to((5, 5), 1).and_then(|_| tx.save((5, 5), 1, "grass")));
        for refused in [store.save((0, 0), 1, "grass"), store.save_bytes((0, 0), 1, b""), moved] {
            assert_mentions(refused.as_ref().unwrap_err(), &["record 1", "`delete`"]);
            assert_eq!(refused.unwrap_err().kind(), kind);
        }
        store.maintain_with(Maintenance::new().aggressive()).unwrap();
        assert_eq!(open_as(&disk.after_kill(), "hollow", 2).load::<String>((0, 0), 1).unwrap().unwrap(), "a castle");
        store.transaction(|tx| tx.delete((0, 0), 1).and_then(|_| tx.save((0, 0), 1, "grass"))).unwrap();
    }
}

#[test]
fn a_record_whose_type_was_too_new_to_load_is_not_saved_over() {
    let store = open(&SimulatedDisk::new());
    store.save((0, 0), 1, &Chunk { elevation: 5, snowy: true }).unwrap();
    assert_eq!(store.load::<OldChunk>((0, 0), 1).unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(store.save((0, 0), 1, &OldChunk { elevation: 0 }).unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(store.load((0, 0), 1).unwrap(), Some(Chunk { elevation: 5, snowy: true }));
    store.save((0, 0), 1, &Chunk { elevation: 6, snowy: true }).unwrap();
}
