//! Files whose checksums are right, and whose schema or values are not.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use savegame::ErrorKind::{Damaged, InvalidValue, Mismatch};
use savegame::{Arena, Load, Save, Targeter};
use savegame_test_support::raw::{Block, File, sized};
use savegame_test_support::{assert_mentions, refusal};

use crate::refused;

#[derive(Save, Load, Default, Debug)]
struct Holder<T> {
    held: T,
}

/// Loads a block as a `Holder<T>`, and expects damage at this path.
#[track_caller]
fn assert_damaged<T: Save + Load + Default>(block: Block, path: &str, problem: &str) {
    let error = refused::<Holder<T>>(&File::of(&Holder::<T>::default()).with_blocks([block]), Damaged);
    assert_eq!(error.path(), path, "{error}");
    assert_mentions(&error, &[problem]);
}

/// The start of a collection of this length.
fn len(len: u64) -> Block {
    Block::new().numbers(0, 4, &[len])
}

#[test]
fn bad_utf8_names_the_string() {
    for bad in [&b"\xff"[..], b"\xc3", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"] {
        assert_damaged::<Vec<String>>(len(3).strings(1, &[b"oak", bad, b"elm"]), "held[1]", "UTF-8");
        assert_damaged::<Vec<Box<str>>>(len(40).repeated(1, 40, bad), "held[0]", "UTF-8");
    }
}

#[test]
fn a_character_split_between_two_strings_is_not_utf8() {
    assert_damaged::<Vec<String>>(len(2).strings(1, &[b"\xc3", b"\xa9"]), "held[0]", "UTF-8");
}

#[test]
fn a_bad_char_bool_flag_or_tag_names_its_value() {
    #[derive(Save, Load)]
    enum Door {
        Open,
        Shut,
    }

    for bad in [0xd800, 0xdfff, 0x11_0000, u32::MAX.into()] {
        assert_damaged::<Vec<char>>(len(2).numbers(1, 4, &[65, bad]), "held[1]", "`char`");
    }
    assert_damaged::<Vec<bool>>(len(3).numbers(1, 1, &[0, 1, 2]), "held[2]", "neither 0 nor 1");
    assert_damaged::<[bool; 3]>(Block::new().numbers(0, 1, &[0, 255, 1]), "held[1]", "neither 0 nor 1");
    assert_damaged::<Vec<Option<()>>>(len(2).numbers(1, 1, &[1, 2]), "held[1]", "neither 0 nor 1");
    assert_damaged::<Vec<Door>>(len(2).numbers(1, 1, &[1, 2]), "held[1]", "variant");
}

#[test]
fn a_reference_that_no_arena_hands_out_names_its_value() {
    for (slot, generation) in [(1, 0), (1, 2), (0, 3)] {
        let block = len(1).numbers(1, 4, &[slot]).numbers(2, 4, &[generation]);
        assert_damaged::<Vec<Targeter<u8>>>(block, "held[0]", "generation");
    }
}

#[test]
fn a_duplicate_key_names_its_entry() {
    #[track_caller]
    fn assert_duplicate<T: Save + Load + Default>(block: Block) {
        let error = refused::<Holder<T>>(&File::of(&Holder::<T>::default()).with_blocks([block]), InvalidValue);
        assert_eq!(error.path(), "held[2]");
        assert_mentions(&error, &["already in the collection"]);
    }
    let keys = || len(3).numbers(1, 1, &[4, 5, 4]);
    assert_duplicate::<HashSet<u8>>(keys());
    assert_duplicate::<BTreeSet<u8>>(keys());
    assert_duplicate::<indexmap::IndexSet<u8>>(keys());
    assert_duplicate::<HashMap<u8, u8>>(keys().numbers(2, 1, &[1, 2, 3]));
    assert_duplicate::<BTreeMap<u8, u8>>(keys().numbers(2, 1, &[1, 2, 3]));
    assert_duplicate::<indexmap::IndexMap<u8, u8>>(keys().numbers(2, 1, &[1, 2, 3]));
}

#[test]
fn keys_that_a_migration_or_a_merged_variant_makes_equal_are_refused() {
    #[derive(Save, PartialEq, Eq, PartialOrd, Ord)]
    struct OldCell(u8);
    #[derive(Load, PartialEq, Eq, Hash)]
    #[migrate(2, _0 /= 2)]
    struct Cell(u8);
    #[derive(Save, PartialEq, Eq, PartialOrd, Ord)]
    enum OldOre {
        Tin,
        Zinc,
    }
    #[derive(Load, PartialEq, Eq, PartialOrd, Ord)]
    #[removed(2, Zinc => Tin)]
    enum Ore {
        Tin,
    }

    let cells = Holder { held: BTreeMap::from([(OldCell(2), 10u8), (OldCell(3), 20)]) };
    let ores = Holder { held: BTreeMap::from([(OldOre::Tin, 10u8), (OldOre::Zinc, 20)]) };
    for error in [refusal::<Holder<HashMap<Cell, u8>>>(&cells), refusal::<Holder<BTreeMap<Ore, u8>>>(&ores)] {
        assert_eq!((error.kind(), error.path()), (InvalidValue, "held[1]"));
        assert_mentions(&error, &["migration", "merge"]);
    }
}

#[test]
fn a_free_list_has_to_name_each_free_slot_once() {
    // Slots 0 and 2 are free, 1 is occupied and 3 is retired.
    let arena = |free: [u64; 2]| len(4).numbers(1, 4, &[2, 1, 4, 0]).numbers(2, 4, &free).numbers(3, 1, &[9]);
    let file = File::of(&Arena::<u8>::new()).with_blocks([arena([2, 0])]);
    assert_eq!(savegame::from_bytes::<Arena<u8>>(&file.to_bytes()).unwrap().len(), 1);
    for free in [[0, 0], [2, 2], [0, 1], [0, 3], [0, 4], [0, u32::MAX.into()]] {
        assert_damaged::<Arena<u8>>(arena(free), "held", "free list");
    }
}

#[test]
fn lengths_and_rows_have_to_agree() {
    assert_damaged::<Vec<u8>>(len(3).numbers(1, 1, &[1, 2]), "held", "too few rows");
    assert_damaged::<Vec<(u8,)>>(len(3).numbers(1, 1, &[1, 2]), "held[2].0", "too few rows");
    assert_damaged::<Vec<u8>>(len(1).numbers(1, 1, &[1, 2]), "", "too many rows");
    assert_damaged::<Vec<u8>>(len(0).numbers(1, 1, &[1]), "", "too many rows");
    assert_damaged::<u8>(Block::new(), "held", "too few rows");
    let late = File::of(&7u8).with_blocks([1, 2].map(|value| Block::new().numbers(0, 1, &[value])));
    assert_mentions(&refused::<u8>(&late, Damaged), &["too many rows"]);
}

#[test]
fn a_block_has_to_be_the_size_that_it_claims() {
    for claimed in [7, 9] {
        let block = Block::new().chunk(0, 2, claimed, &[1, 5]);
        assert_damaged::<[u32; 2]>(block, "held", "not the size that it claims");
    }
    assert_damaged::<u8>(Block::new().numbers(1, 1, &[1]), "held", "a column that the schema lacks");
    assert_damaged::<u8>(Block::new().numbers(u64::MAX - 1, 1, &[1]), "held", "");
    assert_damaged::<u8>(Block::new().chunk(0, 0, 1, &[0]), "held", "number of rows");
}

#[test]
fn a_malformed_chunk_of_numbers_is_damage() {
    let cases: [(&[u8], &str); 9] = [
        (&[0, 1, 2, 3], "cut short"),
        (&[99], "unknown codec"),
        (&[1, 0x80, 0x80, 0x04], "wider than its column"),
        (&[2, 0, 16, 0, 0], "shift"),
        (&[2, 0, 0, 0b100, 0], "plane"),
        (&[2, 0, 0, 0b01, 0b10, 1, 2, 3, 4, 5], "cut short"),
        (&[2, 0, 0, 1, 1, 3, 4, 10, 0], "plane"),
        (&[4, 0, 0b1000, 1, 5], "a row that it lacks"),
        (&[4, 0, 0b001, 4, 0, 0, 1, 5], "unknown codec"),
    ];
    for (packed, problem) in cases {
        assert_damaged::<[u16; 3]>(Block::new().chunk(0, 3, 6, packed), "held", problem);
    }
}

#[test]
fn a_malformed_chunk_that_holds_other_chunks_is_damage() {
    let cases: [(&[u8], &str); 9] = [
        (&[5, 3, 1, 7, 1, 3], "too many runs"),
        (&[5, 2, 1, 7, 1, 3], "do not add up"),
        (&[5, 2, 1, 7, 1, 0xff, 0xff, 0xff, 0xff, 0x0f], "do not add up"),
        (&[5, 1, 5, 0, 1, 8], "unknown codec"),
        (&[6, 9, 1, 7, 1, 0], "palette is too large"),
        (&[6, 0, 0, 1, 0], "not in its palette"),
        (&[6, 2, 1, 7, 1, 2], "not in its palette"),
        (&[7, 7, 1, 0], "unknown codec"),
        (&[8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 1, 0], "cut short"),
    ];
    for (packed, problem) in cases {
        assert_damaged::<[f32; 8]>(Block::new().chunk(0, 8, 32, packed), "held", problem);
    }
    assert_damaged::<[u32; 8]>(Block::new().chunk(0, 8, 32, &[7, 1, 0]), "held", "unknown codec");
}

#[test]
fn a_malformed_chunk_of_strings_is_damage() {
    let cases: [(&[u8], &str); 5] = [
        (&[99], "unknown codec"),
        (&[0, 1, 9, b'a'], "cut short"),
        (&[0, 1, 0xff, 0xff, 0xff, 0xff, 0x0f], ""),
        (&[1, 3, 1, 0, 1, 0], "dictionary"),
        (&[1, 1, 1, 1, b'a', 1, 1], "dictionary"),
    ];
    for (packed, problem) in cases {
        assert_damaged::<[String; 2]>(Block::new().chunk(0, 2, 10, packed), "held[0]", problem);
    }
}

#[test]
fn a_malformed_schema_is_damage() {
    let record = |version: u8, fields: &[u8]| [&[32, 6, version], fields, b"\x01A"].concat();
    let cases = [
        (vec![], "cut short"),
        (vec![32], "a shape that it lacks"),
        (vec![32, 0, 33], "a shape that it lacks"),
        (vec![32, 8, 0, 0, 0], "variant outside an enum"),
        (vec![32, 7, 1, 1, 1, 0], "variant outside an enum"),
        (vec![32, 7, 1, 2, 33, 34, 0, 8, 0, 0, 0, 8, 0, 0, 0], "repeats a name"),
        (record(1, b"\x02\x01x\x01x\x00\x01\x01"), "repeats a name"),
        (record(1, b"\x01\x01\xff\x00\x01"), "UTF-8"),
        (record(0, b"\x00\x00"), "impossible version"),
        (record(3, b"\x00\x02\x03\x02"), "impossible version"),
        ([vec![0xff; 10], vec![1]].concat(), "out of range"),
    ];
    for (schema, problem) in cases {
        assert_mentions(&refused::<u8>(&File::new(schema, Block::new()), Damaged), &[problem]);
    }
}

#[test]
fn names_from_a_file_cannot_drive_a_terminal_or_flood_a_log() {
    let name = sized(format!("\x1b[2J\n{}", "x".repeat(100_000)).as_bytes());
    let schema = [&[32, 6, 1, 1][..], &name, &[0, 1], &name].concat();
    let file = File::new(schema, Block::new().numbers(0, 1, &[1]));
    for error in [refused::<Holder<u8>>(&file, Mismatch), refused::<u8>(&file, Mismatch)] {
        let message = error.to_string();
        assert!(message.contains("\\u{1b}[2J\\nxxx") && message.len() < 2000, "{message}");
    }
}
