use std::fs;
use std::process::Command;

use crate::Game;

const GOLDEN: &str = include_str!("format-1.schema");
const GOLDEN_LIMITS: &str = include_str!("format-1.1.schema");

fn with_text(text: impl AsRef<[u8]>) -> Game {
    let game = Game::after(&["first"]);
    fs::write(game.path(), text).unwrap();
    game
}

#[test]
fn the_golden_file_is_what_is_written_and_reads_back() {
    assert_eq!(Game::after(&["everything"]).text(), GOLDEN.replace("\r\n", "\n").replace("format 1", "format 1.1"));
    with_text(GOLDEN).passes("everything", "release");
    assert_eq!(Game::after(&["limited"]).text(), GOLDEN_LIMITS.replace("\r\n", "\n"));
    with_text(GOLDEN_LIMITS).passes("limited", "release");
}

#[test]
fn a_file_of_format_1_takes_todays_limits_when_it_is_next_recorded() {
    let mut text = GOLDEN_LIMITS.replace("format 1.1", "format 1");
    [" max 4", " max 16", " distinct", " nonzero", " holds Weather 2"]
        .iter()
        .for_each(|label| text = text.replace(label, ""));
    let game = with_text(text);
    ["", "release", "record"].into_iter().for_each(|mode| game.passes("limited", mode));
    assert_eq!(game.text(), GOLDEN_LIMITS.replace("\r\n", "\n"));
}

#[test]
fn another_compilers_type_names_are_no_change() {
    let text = Game::after(&["generic"]).text();
    let spellings = [("AtomicU32", "Atomic<u32>"), ("Cow<'_, str>", "Cow<str>"), ("NonZero<u8>", "NonZeroU8")];
    for (one, other) in spellings {
        let theirs = if text.contains(one) { text.replace(one, other) } else { text.replace(other, one) };
        assert_ne!(theirs, text);
        with_text(theirs).passes("generic", "release");
    }
}

#[test]
fn it_reads_the_same_after_an_editor_has_saved_it() {
    let text = Game::after(&["first", "second"]).text();
    for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace("    ", "\t").replace('\n', " \r")] {
        let game = with_text(text);
        game.passes("second", "release");
        game.fails("field_under_two", "", &["#[since(3)]"]);
    }
}

#[test]
fn only_the_first_run_outside_ci_records_by_itself() {
    let game = Game::new();
    assert!(game.run("first", &[("CI", "true")]).unwrap_err().contains("SAVEGAME_LOCK=record"));
    assert!(!game.path().exists());
    game.passes("first", "");
    let recorded = game.text();
    assert!(game.run("second", &[]).unwrap().contains("are not recorded"));
    game.passes("second", "rename");
    game.fails("second", "release", &["are not recorded"]);
    game.fails("second", "1", &["set it to `record`"]);
    assert_eq!(game.text(), recorded);
}

#[test]
fn a_damaged_file_names_its_line_and_is_never_overwritten() {
    let text = Game::after(&["first"]).text();
    let cases = [
        (text.replace("    hp: u8", "<<<<<<< HEAD"), "line 15: this is a merge conflict"),
        (text.replace("hp: u8", "hp u8"), "line 15: expected `:` after `hp`"),
        (text.replace("hp: u8", "hp: Vec<u8"), "line 15: expected `,`"),
        (text.replace("hp: u8", &format!("hp: {}", "(".repeat(100_000))), "nest too deeply"),
        (text.replace("hp: u8", "hp: Hit"), "`Hit` is used, and has no definition"),
        (text.replace("format 1", "format 2"), "update the dependency"),
        (String::new(), "not a lock file"),
    ];
    for (text, problem) in cases {
        with_text(text).fails("first", "record", &["world.schema", problem]);
    }
}

#[test]
fn branches_that_record_different_types_merge_in_git() {
    let games = [&["first", "second"][..], &["first"], &["first", "variant_removed"]].map(Game::after);
    let Ok(merge) = Command::new("git").arg("merge-file").args(games.iter().map(Game::path)).status() else {
        return eprintln!("skipped, as git is not installed");
    };
    assert!(merge.success());
    assert!(games[0].text().contains("Player, version 2") && games[0].text().contains("Class, version 2"));
    games[0].fails("second", "", &["version 2 of `Class` has shipped"]);
}
