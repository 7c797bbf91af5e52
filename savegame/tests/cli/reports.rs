//! `info`, `diff`, `verify`, `size` and `schema`, on files.

use savegame::{Compression, Saver};
use serde_json::json;

use crate::world::{self, State};
use crate::{Desk, assert_has};

#[test]
fn info_shows_the_header_versions_and_mods() {
    let desk = Desk::with_world();
    let parts = [
        "game hollow",
        "version 1.4.0",
        "base 1.2.3",
        "difficulty hard",
        "1.1 base",
        "item 2",
        "World 2",
        "Sunken Keep",
    ];
    assert_has(&desk.ok("info world.sav"), &parts);
    let info = desk.json("info world.sav --json");
    assert_eq!(
        info["mods"],
        json!([{ "name": "base", "version": "1.2.3" }, { "name": world::NASTY, "version": "1.0.0" }])
    );
    assert_eq!(info["metadata"], json!(["Sunken Keep", u64::MAX.to_string()]));
    assert_eq!(info["bytes"], desk.read("world.sav").len());
}

#[test]
fn info_shows_the_header_of_a_save_that_is_cut_short() {
    let desk = Desk::with_world();
    desk.write("cut.sav", desk.read("world.sav").split_last().unwrap().1);
    assert_has(&desk.ok("info cut.sav"), &["game hollow", "base 1.2.3", "cut short"]);
}

#[test]
fn diff_lists_paths_and_exits_as_diff_does() {
    let (desk, mut changed) = (Desk::with_world(), world::world());
    changed.players.values_mut().next().unwrap().state = State::Walking { speed: 0.5 };
    changed.stock.pop_last();
    world::saver().save(desk.path("changed.sav"), &changed).unwrap();

    let ran = desk.run("diff world.sav changed.sav");
    assert_eq!(
        (ran.status, &*ran.out),
        (1, "players[0].state.Walking.speed: 0.1 != 0.5\nstock[\"apple\"]: 30 != (absent)\n")
    );
    assert_eq!(desk.run("diff world.sav changed.sav --max 1").out.lines().count(), 1);
    let rows: serde_json::Value = serde_json::from_str(&desk.run("diff world.sav changed.sav --json").out).unwrap();
    assert_eq!(rows[1], json!({ "path": "stock[\"apple\"]", "a": "30", "b": null }));
    assert_eq!(desk.ok("diff world.sav world.sav"), "");
    assert_eq!(desk.json("diff world.sav world.sav --json"), json!([]));
    assert_has(&desk.refusal("diff world.sav gone.sav"), &["gone.sav"]);
}

#[test]
fn diff_notes_what_differs_besides_values() {
    let desk = Desk::new();
    desk.save("narrow.sav", &5u8);
    Saver::new().game("hollow", 1).save(desk.path("wide.sav"), &5u64).unwrap();
    let ran = desk.run("diff narrow.sav wide.sav");
    assert_eq!((ran.status, &*ran.out), (0, ""));
    assert_has(&ran.err, &["their types differ", "the headers differ"]);
}

#[test]
fn verify_says_which_bytes_are_damaged() {
    let desk = Desk::new();
    let numbers: Vec<u64> = (0..500_000).collect();
    let sound = Saver::new().packing(false).compression(Compression::None).to_bytes(&numbers).unwrap();
    let verdict = |bytes: &[u8]| {
        desk.write("bad.sav", bytes);
        let ran = desk.run("verify bad.sav");
        assert_eq!(ran.status, 1, "{ran:?}");
        ran.out
    };
    let flipped = |offsets: &[usize]| {
        let mut bytes = sound.clone();
        offsets.iter().for_each(|&offset| bytes[offset] ^= 1);
        verdict(&bytes)
    };
    let two = flipped(&[500_000, 2_500_000]);
    assert_has(&two, &["wrong in block 1, bytes", "wrong in block 3, bytes", "damaged: 2 problems"]);
    assert_has(&flipped(&[12]), &["the header's checksum"]);
    assert_has(&flipped(&[sound.len() - 1]), &["wrong in block 4", "1 problem"]);
    assert_has(&verdict(&sound[..1_500_000]), &["ends at byte 1500000, before the end of block 2"]);
    assert_has(&verdict(&[&sound[..], b"!"].concat()), &["follow the end"]);
    assert_has(&verdict(b""), &["empty"]);
    assert_has(&verdict(b"a shopping list"), &["not a save"]);
}

#[test]
fn verify_catches_a_change_to_any_byte() {
    let desk = Desk::new();
    desk.save("sound.sav", &(1u8, "moss"));
    let digest = format!("{:032x}", savegame::digest(&(1u8, "moss")).unwrap());
    assert_eq!(
        desk.json("verify sound.sav --json"),
        json!({ "ok": true, "checked": 1, "digest": digest, "problems": [] })
    );
    for offset in 0..desk.read("sound.sav").len() {
        let mut bytes = desk.read("sound.sav");
        bytes[offset] ^= 0x80;
        assert_eq!(desk.feed("verify -", &bytes).status, 1, "at {offset}");
    }
}

#[test]
fn size_finds_the_heavy_field_and_accounts_for_every_byte() {
    #[derive(savegame::Save)]
    struct Tile {
        zero: u64,
        noise: u16,
    }
    let desk = Desk::new();
    let noise = |n: u64| (n.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_pow(3) >> 48) as u16;
    desk.save("map.sav", &(0..200_000).map(|n| Tile { zero: 0, noise: noise(n) }).collect::<Vec<_>>());
    let size = desk.json("size map.sav --json");
    let (fields, number) = (size["fields"].as_array().unwrap(), |value: &serde_json::Value| value.as_u64().unwrap());
    assert_eq!(
        (&fields[0]["path"], &fields[0]["values"], &fields[0]["unpacked"]),
        (&json!("[].noise"), &json!(200_000), &json!(400_000))
    );
    assert!(number(&fields[0]["bytes"]) > 390_000 && number(&fields[1]["bytes"]) < 100, "{size}");
    let total = fields.iter().map(|field| number(&field["bytes"])).sum::<u64>()
        + number(&size["header"])
        + number(&size["schema"]);
    assert_eq!(total, desk.read("map.sav").len() as u64);
    assert_has(&desk.ok("size map.sav"), &["400,000 200,000 u16 [].noise", "100.0%"]);
}

#[test]
fn size_lists_the_largest_fields_unless_asked_for_all() {
    let desk = Desk::with_world();
    assert_has(&desk.ok("size world.sav"), &["more fields; `--all`"]);
    assert_has(&desk.ok("size world.sav --all"), &["players[].health", "players (slots)", "<shared Room>[].name"]);
}

#[test]
fn schema_shows_the_stored_types() {
    let desk = Desk::with_world();
    let parts = [
        "root: World",
        "struct World { // version 2, migrates at 2",
        "stock: BTreeMap<Id<item>, u16>,",
        "Walking { speed: f32 },",
    ];
    assert_has(&desk.ok("schema world.sav"), &parts);
    assert_eq!(desk.json("schema world.sav --json"), desk.json("dump world.sav")["schema"]);
}
