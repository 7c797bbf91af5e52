//! Each shape's schema, and its columns without packing. A chunk is: columns passed over, rows, codec, bytes.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::{Rc, Weak};

use savegame::content::{Content, ContentKind};
use savegame::foreign::{ForeignId, Roster};
use savegame::{Arena, Load, Save, Saver, Targeter};
use savegame_test_support::Entity;
use savegame_test_support::raw::{Block, File, take_sized, varint};

use crate::{assert_bytes, hex, reader};

/// Also checks what the page's reader makes of those bytes.
#[track_caller]
fn assert_stored(value: &(impl Save + ?Sized), schema: &str, block: &str, text: &str) {
    let mut file = File::of(value);
    assert_bytes(&file.schema().payload, schema);
    assert_bytes(&file.last_block().payload, block);
    let read = reader::Save::read(&file.to_bytes());
    assert_eq!((&*read.text(), read.digest()), (text, savegame::digest(value).unwrap()));
}

#[test]
fn leaves() {
    assert_stored(&true, "00", "00 01 00 01", "true");
    assert_stored(&200u8, "01", "00 01 00 c8", "200");
    assert_stored(&258u16, "02", "00 01 00 0201", "258");
    assert_stored(&258u32, "03", "00 01 00 02010000", "258");
    assert_stored(&258u64, "04", "00 01 00 0201000000000000", "258");
    assert_stored(&258usize, "04", "00 01 00 0201000000000000", "258");
    let halves = "00 01 00 0200000000000000 | 00 01 00 0100000000000000";
    assert_stored(&((1u128 << 64) + 2), "05", halves, "18446744073709551618");
    assert_stored(&-2i8, "06", "00 01 00 fe", "-2");
    assert_stored(&-2i16, "07", "00 01 00 feff", "-2");
    assert_stored(&-2i32, "08", "00 01 00 feffffff", "-2");
    assert_stored(&-2i64, "09", "00 01 00 feffffffffffffff", "-2");
    assert_stored(&-2isize, "09", "00 01 00 feffffffffffffff", "-2");
    assert_stored(&-2i128, "0a", "00 01 00 feffffffffffffff | 00 01 00 ffffffffffffffff", "-2");
    assert_stored(&-0.0f32, "0b", "00 01 00 00000080", "-0.0");
    assert_stored(&1.5f64, "0c", "00 01 00 000000000000f83f", "1.5");
    assert_stored(&'語', "0d", "00 01 00 9e8a0000", "'語'");
    assert_stored("é!", "0e", "00 01 00 00 03000000 c3a9 '!'", "\"é!\"");
    assert_stored(&Targeter::<u8>::NULL, "0f", "00 01 00 00000000 | 00 01 00 01000000", "Targeter(null)");
    let handle = Targeter::<u8>::from_bits(3 << 32 | 4);
    assert_stored(&handle, "0f", "00 01 00 05000000 | 00 01 00 03000000", "Targeter(4v3)");
}

#[test]
fn entities() {
    let world = (Roster::<Entity>::new([Entity(70), Entity(50)]), Entity(50), Entity::NONE, Entity(9));
    let block =
        "00 01 00 02000000 | 00 02 00 01000000 02000000 | 00 01 00 02000000 | 00 01 00 00000000 | 00 01 00 ffffffff";
    assert_stored(
        &world,
        "20 | 04 04 21 10 10 10 | 01 10",
        block,
        "([Entity(1), Entity(2)], Entity(2), Entity(0), Entity(4294967295))",
    );
}

#[test]
fn containers() {
    assert_stored(&(), "20 | 04 00", "", "()");
    assert_stored(&Some(7u8), "20 | 00 01", "00 01 00 01 | 00 01 00 07", "Some(7)");
    assert_stored(&vec![7u8, 9], "20 | 01 01", "00 01 00 02000000 | 00 02 00 07 09", "[7, 9]");
    assert_stored(&[7u8, 9], "20 | 03 02 01", "00 02 00 07 09", "[7, 9]");
    let entry = "00 01 00 01000000 | 00 01 00 07 | 00 01 00 01";
    assert_stored(&BTreeMap::from([(7u8, true)]), "20 | 02 01 00", entry, "{7: true}");
    // The option's value has no rows, so its column is passed over.
    assert_stored(&(None::<u8>, 9u8), "20 | 04 02 21 01 | 00 01", "00 01 00 00 | 01 01 00 09", "(None, 9)");
}

#[test]
fn an_arena_has_its_slots_generations_and_free_list() {
    let mut arena = Arena::new();
    let [first, _, last] = [7u8, 8, 9].map(|value| arena.insert(value));
    arena.remove(last);
    arena.remove(first);
    let block = "00 01 00 03000000 | 00 03 00 02000000 01000000 02000000 | 00 02 00 02000000 00000000 | 00 01 00 08";
    assert_stored(&arena, "20 | 05 01", block, "{Targeter(1v1): 8} free [2, 0]");
}

#[test]
fn a_struct_has_its_version_fields_and_steps_and_each_path_has_its_own_columns() {
    #[derive(Save)]
    struct Cell(u8);
    #[derive(Save)]
    #[migrate(2, ())]
    #[migrate(300, ())]
    struct Trip {
        from: Cell,
        to: Cell,
    }

    let schema = "20 | 06 ac02 02 04 'from' 02 'to' 02 02 ac02 21 21 04 'Trip' | 06 01 01 01 '0' 00 01 04 'Cell'";
    let trip = Trip { from: Cell(7), to: Cell(9) };
    assert_stored(&trip, schema, "00 01 00 07 | 00 01 00 09", "Trip { from: Cell(7), to: Cell(9) }");
}

#[test]
fn an_enum_has_a_column_of_positions() {
    #[derive(Save)]
    enum Door {
        Open,
        Locked { key: u8 },
    }

    let schema = "20 | 03 02 21 | 07 01 02 22 23 04 'Door' | 08 04 'Open' 00 00 | 08 06 'Locked' 01 03 'key' 00 01";
    assert_stored(
        &[Door::Locked { key: 7 }, Door::Open],
        schema,
        "00 02 00 01 00 | 00 01 00 07",
        "[Locked { key: 7 }, Open]",
    );
}

#[test]
fn positions_take_four_bytes_past_256_variants() {
    #[derive(Load, PartialEq, Debug)]
    enum Known {
        V255,
    }

    for (count, width) in [(256, 1), (257, 4)] {
        let children = (0..count).flat_map(|variant| varint(33 + variant));
        let variants = (0..count).flat_map(|variant| hex(&format!("08 04 'V{variant:03}' 00 00")));
        let schema = [hex("20 07 01"), varint(count), children.collect(), hex("01 'E'"), variants.collect()].concat();
        let bytes = File::new(schema, Block::new().numbers(0, width, &[255])).to_bytes();
        assert_eq!(savegame::from_bytes::<Known>(&bytes).unwrap(), Known::V255);
        assert_eq!(reader::Save::read(&bytes).text(), "V255");
    }
}

#[test]
fn a_recursive_type_has_one_set_of_columns_for_each_entry() {
    #[derive(Save)]
    struct List(u8, Option<Box<List>>);

    let lists = (List(1, Some(Box::new(List(2, None)))), List(3, None));
    let schema = "20 | 04 02 21 21 | 06 01 02 01 '0' 01 '1' 00 01 22 04 'List' | 00 21";
    let block = "00 02 00 01 02 | 00 02 00 01 00 | 00 01 00 03 | 00 01 00 00";
    assert_stored(&lists, schema, block, "(List(1, Some(List(2, None))), List(3, None))");
}

#[test]
fn hash_tables_are_sorted_column_by_column() {
    let signed = HashMap::from([(1i8, 7u8), (-1, 9)]);
    assert_stored(&signed, "20 | 02 06 01", "00 01 00 02000000 | 00 02 00 ff 01 | 00 02 00 09 07", "{-1: 9, 1: 7}");
    // Lengths are a column before the elements', so a shorter list comes first.
    let lists = HashSet::from([vec![1u8, 1], vec![2]]);
    let block = "00 01 00 02000000 | 00 02 00 01000000 02000000 | 00 03 00 02 01 01";
    assert_stored(&lists, "20 | 01 21 | 01 01", block, "[[2], [1, 1]]");
    let strings = HashSet::from(["b", "a\0", "a"]);
    let block = "00 01 00 03000000 | 00 03 00 00 01000000 02000000 01000000 'aa' 00 'b'";
    assert_stored(&strings, "20 | 01 0e", block, r#"["a", "a\0", "b"]"#);
}

#[test]
fn shared_objects_follow_the_value_and_what_they_own() {
    let inner = Rc::new(7u8);
    let value = (Rc::new((Rc::clone(&inner),)), inner);
    let schema = "25 | 04 02 21 22 | 0a 00 | 0a 01 | 04 01 24 | 0a 01 | 0c 03 20 23 01";
    let directory = "00 01 00 02000000 | 00 02 00 01000000 00000000 | 00 02 00 02000000 01000000 | 00 02 00 00 00";
    let block = format!("{directory} | 00 01 00 01000000 | 00 01 00 02000000 | 00 01 00 02000000 | 00 01 00 07");
    assert_stored(&value, schema, &block, "(#1, #2) where #2 = 7, #1 = (#2)");
}

#[test]
fn an_object_with_a_weak_pointer_to_itself_is_flagged() {
    #[derive(Save)]
    struct Me(#[target] [RefCell<Weak<Me>>; 2]);

    let me = Rc::new_cyclic(|me| Me([RefCell::new(me.clone()), RefCell::default()]));
    let schema = "24 | 0a 00 | 06 01 01 01 '0' 00 22 02 'Me' | 03 02 23 | 0b 00 | 0c 02 20 21";
    let directory = "00 01 00 01000000 | 00 01 00 00000000 | 00 01 00 01000000 | 00 01 00 01";
    let block = format!("{directory} | 00 01 00 01000000 | 00 02 00 01000000 00000000");
    assert_stored(&me, schema, &block, "#1 where awaited #1 = Me([Weak(#1), Weak(#0)])");
}

#[test]
fn a_content_id_indexes_the_names_in_the_header() {
    struct Item;

    impl ContentKind for Item {
        const NAME: &str = "item";
    }

    let mut content = Content::builder();
    let [_, gear] = ["plate", "gear"].map(|name| content.register::<Item>(name));
    content.add_mod("base", (1, 2, 3)).add_renames::<Item>("base", "1.1", &[]).set_setting("ore", "rich");
    let mut file = File::parse(&Saver::new().content(&content.build().unwrap()).to_bytes(&gear).unwrap());
    assert_bytes(&file.schema().payload, "20 | 09 04 'item'");
    assert_bytes(&file.last_block().payload, "00 01 00 01000000");
    assert_eq!(file.sections[0], 3);
    assert_eq!(
        reader::Save::read(take_sized(&mut &file.sections[1..]).unwrap()).text(),
        r#"StoredContent { mods: [("base", (1, 2, 3))], settings: {"ore": "rich"}, applied: [("base", "1.1")], "#
            .to_owned()
            + r#"kinds: {"item": StoredKind { names: ["plate", "gear"], kept: [] }} }"#
    );
}
