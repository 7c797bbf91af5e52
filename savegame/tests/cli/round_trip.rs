//! Dump, then pack.

use std::collections::BTreeMap;

use savegame::{Arena, Load, Save};
use serde_json::{Value, json};

use crate::world::{self, World};
use crate::{Desk, assert_has};

#[track_caller]
fn pack(desk: &Desk, text: impl AsRef<[u8]>) -> World {
    desk.write("world.json", text);
    desk.ok("pack world.json -o packed.sav");
    world::loader().load(desk.path("packed.sav")).unwrap().0
}

#[track_caller]
fn assert_same_state(world: &World) {
    assert_eq!(world::saver().digest(world).unwrap(), world::saver().digest(&world::world()).unwrap());
}

#[test]
fn the_file_comes_back_byte_for_byte() {
    let desk = Desk::with_world();
    assert_same_state(&pack(&desk, desk.ok("dump world.sav")));
    assert_eq!(desk.read("packed.sav"), desk.read("world.sav"));
}

#[cfg(feature = "dynamic")]
#[test]
fn a_trait_object_is_dumped_and_edited_under_its_implementors_name() {
    #[savegame::dynamic]
    trait Effect: std::fmt::Debug {}

    #[savegame::dynamic("base:burn")]
    impl Effect for u8 {}

    #[savegame::dynamic("note")]
    impl Effect for String {}

    let desk = Desk::new();
    desk.save("effects.sav", &[Box::new(7u8) as Box<dyn Effect>]);
    let mut dump = desk.json("dump effects.sav");
    assert_eq!(dump["value"], json!([{ "base:burn": 7 }]));
    dump["value"][0] = json!({ "note": "cured" });
    desk.write("effects.json", dump.to_string());
    desk.ok("pack effects.json -o packed.sav");
    let effects: [Box<dyn Effect>; 1] = savegame::load(desk.path("packed.sav")).unwrap();
    assert_eq!(format!("{effects:?}"), "[\"cured\"]");
    assert_has(&desk.run("diff effects.sav packed.sav").out, &["[0]", "base:burn", "note"]);
}

#[test]
fn the_golden_dump_is_written_and_read() {
    let (desk, golden) = (Desk::with_world(), include_str!("world.json"));
    assert_eq!(desk.ok("dump world.sav"), golden.replace("\r\n", "\n"));
    assert_same_state(&pack(&desk, golden));
}

/// As a tool would that sorts keys, and holds every number as an `f64`.
fn respell(json: &Value, number: fn(f64) -> String) -> String {
    let joined = |parts: Vec<String>| parts.join(",\n\t");
    match json {
        Value::Number(value) => number(value.as_f64().unwrap()),
        Value::Array(all) => format!("[{}]", joined(all.iter().map(|each| respell(each, number)).collect())),
        Value::Object(all) => {
            let member = |(name, each)| format!("{} : {}", json!(name), respell(each, number));
            format!("{{{}}}", joined(all.iter().rev().map(member).collect()))
        }
        _ => json.to_string(),
    }
}

#[test]
fn reordered_keys_and_respelled_numbers_change_nothing() {
    let desk = Desk::with_world();
    let dump = desk.json("dump world.sav");
    let spellings: [fn(f64) -> String; 3] = [|n| format!("{n:.16E}"), |n| format!("{n:?}"), |n| format!("{n}")];
    for spelling in spellings {
        assert_same_state(&pack(&desk, respell(&dump, spelling)));
        assert_eq!(desk.read("packed.sav"), desk.read("world.sav"));
    }
}

#[test]
fn any_editors_encoding_is_read() {
    let desk = Desk::with_world();
    let text = format!("\u{feff}{}", desk.ok("dump world.sav").replace('\n', "\r\n"));
    assert_same_state(&pack(&desk, &text));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_same_state(&pack(&desk, text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()));
    }
    assert_same_state(&pack(&desk, text.replace('\u{1f980}', r"\ud83e\udd80").replace('/', r"\/")));
}

#[test]
fn edits_by_hand_reach_the_game() {
    let desk = Desk::with_world();
    let mut dump = desk.json("dump world.sav");
    let players = dump["value"]["players"].as_object_mut().unwrap();
    players["0v1"]["health"] = json!(200);
    players["0v1"]["holds"] = json!("apple");
    let monk = players.remove("5v1").unwrap();
    players.insert("7v1".into(), monk);

    let mut world = pack(&desk, dump.to_string());
    let (knight, edited) = world.players.iter().next().unwrap();
    assert_eq!((edited.health, edited.holds), (200, world.stock.keys().nth(1).copied()));
    let (moved, monk) = world.players.iter().next_back().unwrap();
    assert_eq!((format!("{moved:?}"), monk.rival), ("Targeter(7v1)".into(), knight));
    // Slots 5 and 6 are retired, so that a handle to the deleted element stays dead.
    let fresh = world::world().players.into_iter().map(|(_, player)| format!("{:?}", world.players.insert(player)));
    assert_eq!(fresh.take(3).collect::<Vec<_>>(), ["Targeter(1v3)", "Targeter(2v3)", "Targeter(8v1)"]);
}

#[track_caller]
fn assert_round_trip(value: &impl Save) {
    let desk = Desk::new();
    desk.save("one.sav", value);
    let packed = desk.feed("pack - -o two.sav", desk.ok("dump one.sav").as_bytes());
    assert_eq!(packed.status, 0, "{packed:?}");
    assert_has(&desk.ok("verify two.sav"), &[&format!("{:032x}", savegame::digest(value).unwrap())]);
}

#[test]
fn any_root_and_any_depth_comes_back() {
    #[derive(Save, Load)]
    struct Link(Option<Box<Link>>);
    #[derive(Save, Load)]
    enum Tree {
        Leaf,
        Fork(Vec<(Tree, Option<Box<Tree>>)>),
    }
    assert_round_trip(&());
    assert_round_trip(&None::<u8>);
    assert_round_trip(&Arena::<u8>::new());
    assert_round_trip(&(BTreeMap::<u8, u8>::new(), BTreeMap::from([(vec![1u8], BTreeMap::from([((), ())]))])));
    assert_round_trip(&(1..256).fold(Link(None), |inner, _| Link(Some(Box::new(inner)))));
    assert_round_trip(&(1..100).fold(Tree::Leaf, |inner, _| Tree::Fork(vec![(Tree::Leaf, Some(Box::new(inner)))])));
}

#[test]
fn sections_come_back() {
    let mut sections = savegame::Sections::new();
    sections.insert("a mod's: \"state\"", vec![1u8, 2]).unwrap();
    assert_round_trip(&sections);
}

#[test]
fn a_save_of_several_blocks_comes_back() {
    let mixed = |n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let row = |n| (f64::from_bits(mixed(n)), f32::from_bits(mixed(n) as u32), "x".repeat(n as usize % 300));
    assert_round_trip(&(0..15_000).map(row).collect::<Vec<_>>());
}

#[test]
fn entities_and_unknown_header_sections_come_back() {
    let desk = Desk::new();
    let dump = json!({
        "savegame": 1,
        "value": ["e7", "none"],
        "schema": { "root": 0, "types": [{ "kind": "list", "of": ["Entity"] }] },
        "header": { "sections": { "100": "00ff" } },
    });
    desk.write("dump.json", dump.to_string());
    desk.ok("pack dump.json -o entities.sav");
    assert_eq!(desk.json("dump entities.sav"), dump);
}

#[test]
fn a_path_selects_a_part() {
    let desk = Desk::with_world();
    assert_eq!(desk.ok("dump world.sav --path players[0].state"), "{\"Walking\": {\"speed\": 0.1}}\n");
    assert_eq!(desk.json(r#"dump world.sav -p stock["apple"]"#), 30);
    assert_eq!(desk.json("dump world.sav -p players[0].holds"), "sword");
    assert_eq!(desk.json("dump world.sav -p #2.outer"), "#1");
    assert_eq!(desk.json(r#"dump world.sav -p camera["zoom"]"#), 2.5);
    assert_has(&desk.refusal("dump world.sav -p players[0].mana"), &["`players[0].mana`", "as far as players[0],"]);
}
