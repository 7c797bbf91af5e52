use savegame::content::Content;
use savegame_test_support::assert_mentions;

use crate::{Item, carry, game, plain};

const SWAP: &str = "{\n  \"item\": [\n    [\"a\", \"b\"],\n    [\"b\", \"a\"]\n  ]\n}\n";

#[test]
fn a_byte_order_mark_and_any_line_ends_are_fine() {
    for json in [SWAP.to_owned(), format!("\u{feff}{}", SWAP.replace('\n', "\r\n")), SWAP.replace('\n', "\r")] {
        let new = game(&["a", "b"], |game| _ = game.add_rename_file("base", "migrations/1.1.json", json));
        assert_eq!(carry(&plain(&["a", "b"]), &["a", "b"], &new), ["b", "a"]);
    }
}

#[test]
fn a_file_is_remembered_by_its_name_wherever_it_moves() {
    let at = |path: &str| game(&["a", "b"], |game| _ = game.add_rename_file("base", path, SWAP));
    assert_eq!(carry(&at("mods/base_1/1.1.json"), &["a"], &at("mods/base_2/1.1.JSON")), ["a"]);
    assert_eq!(carry(&at("1.1.json"), &["a"], &at("1.2.json")), ["b"]);
}

#[test]
fn a_mistake_names_its_file_and_line() {
    let cases: [(&[u8], &str, u32); 15] = [
        (b"{\n\"item\": [\n[\"a\", \"b\"],\n]}", "trailing comma", 4),
        (b"{\r\"itme\": []}", "`itme` is not a kind of content (they are `item`)", 2),
        (b"{\"item\": [\r\n[\"a\"]]}", "exactly two names", 2),
        (b"{\"item\": [\n[\"a\", \"b\", \"c\"]]}", "exactly two names", 2),
        (b"{\"item\": [\"a\", \"b\"]}", "brackets of its own", 1),
        (b"{\"item\": {\"a\": \"b\"}}", "a list of pairs", 1),
        (b"{\"item\": [[\"a\", \"b\"]],\n\"item\": [[\"a\", \"c\"]]}", "`a` is renamed a second time", 2),
        (b"{}\n{}", "trailing characters", 2),
        (b"\xff\xfe{\0}\0", "save it as UTF-8", 1),
        (b"", "the file is empty", 1),
        (b"// 1.1\n{}", "no comments", 1),
        (b"{\r\n\"item\": [] /* none */}", "no comments", 2),
        (b"```json\n{}\n```", "Markdown fence", 1),
        (b"{'item': []}", "double quotes", 1),
        ("{\"item\": [\n[“a”, “b”]]}".as_bytes(), "double quotes", 2),
    ];
    for (json, problem, line) in cases {
        let mut builder = Content::builder();
        builder.add_mod("base", 1).add_rename_file("base", "base/1.1.json", json).register::<Item>("a");
        assert_mentions(&builder.build().unwrap_err(), &["base/1.1.json: ", problem, &format!("line {line}")]);
    }
}

#[test]
fn a_repeated_pair_is_one_rename_and_only_another_target_is_a_mistake() {
    let new = game(&["b"], |game| {
        game.add_rename_file("base", "1.json", r#"{"item": [["a", "b"], ["a", "b"]], "item": [["a", "b"]]}"#);
        game.add_renames::<Item>("base", "1", &[("a", "b"), ("a", "b")]);
    });
    assert_eq!(carry(&plain(&["a"]), &["a"], &new), ["b"]);

    let mut builder = Content::builder();
    builder.add_mod("base", 1).add_renames::<Item>("base", "1", &[("a", "b"), ("a", "c")]);
    assert_mentions(&builder.build().unwrap_err(), &["`a` twice, to `b` and to `c`"]);
}
