//! What `pack` says of a dump that was edited wrongly.

use crate::{Desk, assert_has};

#[test]
fn each_mistake_names_its_path_and_writes_nothing() {
    let desk = Desk::with_world();
    let dump = desk.ok("dump world.sav");
    let before = desk.read("world.sav");
    for (right, wrong, parts) in [
        (r#""health": 9"#, r#""health": 256"#, &["players[0].health: 256 does not fit `u8` (line 6)"][..]),
        (r#""health": 9"#, r#""health": -1"#, &["players[0].health", "does not fit"]),
        (r#""health": 9"#, r#""health": 1.5"#, &["players[0].health", "a whole number"]),
        (r#""health": 9"#, r#""health": null"#, &["players[0].health", "found null"]),
        (r#""health": 9"#, r#""helth": 9"#, &["players[0]: `Player` has no field `helth`", "`health`"]),
        (r#""health": 9,"#, "", &["players[0]: `health` is missing"]),
        (r#""health": 9"#, r#""health": 9, "health": 8"#, &["players[0]", "`health` is written twice"]),
        (r#""health": 9,"#, r#""health": 9"#, &["not valid JSON", "line 6"]),
        (r#""speed": 0.1"#, r#""speed": 0.1,"#, &["line 6", "remove the comma"]),
        (r#""speed": 0.1"#, r#""speed": NaN"#, &["line 6", "in quotes"]),
        (r#""speed": 0.1"#, r#""speed": 0.1 // slow"#, &["line 6", "no comments"]),
        (r#""speed": 0.1"#, r#""speed": é"#, &["line 6", "the text there is `é}}"]),
        (r#""speed": 0.1"#, r#""speed": 1e39"#, &["players[0].state.Walking.speed", "too large for an `f32`"]),
        (r#""speed": 0.1"#, r#""speed": "0,1""#, &["players[0].state.Walking.speed", "expected a number"]),
        (r#""speed": 0.1"#, r#""speed": "NaN(0x1)""#, &["players[0].state.Walking.speed"]),
        (r#""state": "Idle""#, r#""state": "Asleep""#, &["players[4].state", "no variant `Asleep`", "`Idle`"]),
        (r#""state": "Idle""#, r#""state": "At""#, &["players[4].state", "`At` has fields"]),
        ("[-3, 4]", "[-3]", &["players[3].state.At", "length 2"]),
        (r#""holds": "sword""#, r#""holds": "axe""#, &["players[0].holds", r#"no `item` named "axe""#]),
        (r#""holds": "sword""#, r#""holds": 2"#, &["players[0].holds", "no name for `item` number 2"]),
        (r#""rival": "0v1""#, r#""rival": "0v2""#, &["players[3].rival", "odd generation"]),
        (r#""4v1""#, r#""1v1""#, &["players", "slot 1 is listed twice"]),
        (r#""4v1""#, r#""4000000000v1""#, &["players", "over the limit"]),
        (r#"["apple", 30]"#, r#"["sword", 30]"#, &["stock[1].key", r#""sword" is already a key"#]),
        (r#"["apple", 30]"#, r#""apple""#, &["stock[1]", "expected an array"]),
        (r#""9007199254740993""#, "9007199254740992", &["wide.0", "past 2^53", "in quotes"]),
        (r##""house": "#1""##, r##""house": "#9""##, &["house: there is no shared object #9"]),
        (r#""inner": []"#, r##""inner": ["#1"]"##, &["#2.inner[0]", "before any object that owns it"]),
        (r#" "awaited": true,"#, "", &["#2.outer", "awaited"]),
        (r#""version": "1.4.0""#, r#""version": "1.4""#, &["header.version", "1.4.0"]),
        (r#""Sunken Keep""#, "7", &["header.metadata.0", "expected a string"]),
        (r#""root": 0"#, r#""root": 999"#, &["schema", "do not fit together"]),
        (r#""savegame": 1"#, r#""savegame": 2"#, &["another version"]),
        (r#""savegame": 1,"#, "", &["not a whole dump"]),
    ] {
        assert!(dump.contains(right), "{right} is not in:\n{dump}");
        desk.write("edited.json", dump.replacen(right, wrong, 1));
        let message = desk.refusal("pack edited.json -o world.sav");
        assert_has(&message, &[&["edited.json: "], parts].concat());
        assert_eq!(desk.read("world.sav"), before);
    }
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
}

#[test]
fn the_wrong_file_is_recognised() {
    let desk = Desk::with_world();
    assert_has(&desk.refusal("pack world.sav -o new.sav"), &["this is a save"]);
    desk.write("latin.json", b"{\n\"caf\xe9\": 1}");
    assert_has(&desk.refusal("pack latin.json -o new.sav"), &["line 2 is not UTF-8"]);
    assert_has(&desk.refusal("pack latin.json -o ./latin.json"), &["the JSON itself"]);
    desk.write("empty.json", "");
    assert_has(&desk.refusal("pack empty.json -o new.sav"), &["this is empty"]);
}

#[test]
fn endless_nesting_is_refused() {
    let desk = Desk::new();
    let endless = |types: &str, value: &str| {
        desk.write(
            "deep.json",
            format!(r#"{{"savegame": 1, "schema": {{"root": 0, "types": [{types}]}}, "value": {value}}}"#),
        );
        desk.refusal("pack deep.json -o deep.sav --limits untrusted")
    };
    let itself = r#"{"kind": "struct", "name": "A", "version": 1, "fields": [["0", 0]]}"#;
    assert_has(&endless(itself, "1"), &["nest more than 64 deep"]);
    assert_has(
        &endless(r#"{"kind": "list", "of": [0]}"#, &("[".repeat(4200) + &"]".repeat(4200))),
        &["nest more than"],
    );
}

#[test]
fn a_path_that_names_a_slot_as_a_dump_does_is_corrected() {
    assert_has(&Desk::with_world().refusal(r#"dump world.sav --path players["3v1"].name"#), &["`[3]`"]);
}
