//! Following the advice that only the lock file gives. The rest is a load's too, and is in the `advice` suite.

use std::fs;

use crate::Game;
use crate::follow::follow;

fn check(shipped: &[&str], release: &str) -> Result<String, String> {
    Game::after(shipped).run(release, &[])
}

#[test]
fn a_history_that_was_deleted() {
    let today = |release| check(&["first", "second"], release);
    follow("restore the deleted attributes", today("retyped"), today("second"));
    follow("retire the versions before it with `#[save(oldest = 2)]`", today("retyped"), today("retired"));
    follow("if an old attribute was deleted, restore it", today("until_deleted"), today("second"));
    follow("write `#[save(oldest = 2)]`", today("until_deleted"), today("retired"));
}

#[test]
fn a_type_that_is_another() {
    follow(
        "name the old definition there",
        check(&["first"], "rewritten_from_a_number"),
        check(&["first"], "rewritten"),
    );
    follow("change it back", check(&["sections"], "sections_retyped"), check(&["sections"], "sections"));
    follow(
        "if that means something else, write `#[until(2, ty = Meters)]` on the field",
        check(&["meters"], "feet"),
        check(&["meters"], "converted"),
    );
    follow(
        "take the field off the bridge with `#[until(N, ty = Old, with = Serde)]`, where `Old` is a copy of the type that shipped",
        check(&["bridged"], "bridged_with_a_default"),
        check(&["bridged"], "off_the_bridge"),
    );
}

#[test]
fn a_run_in_another_mode() {
    let game = Game::new();
    let run = |release, mode| game.run(release, &[("SAVEGAME_LOCK", mode)]);
    follow(
        "to record a release, run this test with SAVEGAME_LOCK=record, and commit the file",
        run("first", "release"),
        run("first", "record").and_then(|_| run("first", "release")),
    );
    follow("set it to `record`, `rename`, `accept` or `release`", run("first", "yes"), run("first", "record"));
    follow("leave it unset", run("first", "yes"), game.run("first", &[]));
    follow(
        "if only the names have changed, run this test with SAVEGAME_LOCK=rename, and commit the file",
        run("type_renamed", ""),
        run("type_renamed", "rename").and_then(|_| run("type_renamed", "")),
    );
}

#[test]
fn a_file_that_was_altered() {
    let game = Game::after(&["first"]);
    let text = game.text();
    let with = |bytes: &[u8]| {
        fs::write(game.path(), bytes).map_err(|error| error.to_string()).and_then(|()| game.run("second", &[]))
    };
    let (edited, restored) = (|old: &str, new: &str| with(text.replace(old, new).as_bytes()), || with(text.as_bytes()));
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    follow("save it as that", with(&utf16), restored());
    follow("restore it from git", with(b""), restored());
    follow("restore the file from git", edited("hp: u8", "hp: Hit"), restored());

    let theirs = "\nstruct Player, version 2\n    class: Class\n    hp: u32\n    migrate 2\n";
    let both = || with(format!("{text}{theirs}").as_bytes());
    follow(
        "keep the definitions of both sides, and delete the markers",
        with(format!("{text}<<<<<<< HEAD\n======={theirs}>>>>>>> theirs\n").as_bytes()),
        both(),
    );
    follow("give each side of a merge its own definition", edited("hp: u8", "hp: u8\nhp: u32"), both());
}
