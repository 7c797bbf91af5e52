//! Sections and kinds of content that are renamed or retired.

use savegame::content::{ContentKind, Id};
use savegame::{Load, Save, Sections, Serde, adapter};

use crate::Game;
use crate::follow::follow;

struct Kind<const RELEASE: usize>;

impl<const RELEASE: usize> ContentKind for Kind<RELEASE> {
    const NAME: &str = ["item", "good", "good"][RELEASE];
    const OLD_NAMES: &[&str] = if RELEASE == 2 { &["item"] } else { &[] };
}

#[derive(Save, Load)]
struct Root {
    a: u8,
    b: u8,
}

#[derive(Save, Load)]
#[until(2, ty = u8, convert = |old| Self(old.into()))]
struct Wide(u64);

/// A release is `:` and then its calls: `a` registers a `u8`, `a=type` another type, `a>b` renames and `-a` retires.
pub fn assert_locked(calls: &str, path: &str) {
    if calls == "struct" {
        return savegame::assert_locked::<Root>(path);
    }
    let mut game = Sections::new();
    for call in calls.split_whitespace() {
        match (call.split_once('>'), call.strip_prefix('-'), call.split_once('=')) {
            (Some((old, new)), ..) => game.renamed(old, new),
            (_, Some(name), _) => game.retire(name),
            (.., Some((name, "u64"))) => game.register::<u64>(name),
            (.., Some((name, "wide"))) => game.register::<Wide>(name),
            (.., Some((name, "serde"))) => game.register_through::<u8>(name, adapter!(Serde)),
            (.., Some((name, "item"))) => game.register::<Id<Kind<0>>>(name),
            (.., Some((name, "good"))) => game.register::<Id<Kind<1>>>(name),
            (.., Some((name, _))) => game.register::<Id<Kind<2>>>(name),
            _ => game.register::<u8>(call),
        }
        .unwrap();
    }
    game.assert_locked(path);
}

#[test]
fn no_mode_passes_a_section_that_is_gone() {
    let game = Game::after(&[":a b"]);
    for mode in ["", "rename", "accept", "record", "release"] {
        game.fails(":c b", mode, &["the section `a` has shipped"]);
    }
    let run = |release| game.run(release, &[]);
    assert!(!run(":c b").unwrap_err().contains("SAVEGAME_LOCK=rename"));
    follow("call `renamed(\"a\", \"new\")`", run(":c b"), run(":c b a>c"));
    follow("`retire(\"a\")` to drop it from old saves", run(":b"), run(":b -a"));
    follow("register what reads it, such as a migration", run(":b"), run(":a b"));
    follow("register it", run(":b a>c"), run(":b c a>c"));
    follow("give the renamed one a name of its own", run(":b a>b"), run(":b c a>c"));
}

#[test]
fn a_renamed_section_has_to_load_what_it_shipped_as() {
    let game = Game::after(&[":a", ":b a>b"]);
    let run = |release| game.run(release, &[]);
    follow("make it a struct with `#[until(2, ty = Old)]`", run(":c=u64 a>b b>c"), run(":c=wide a>b b>c"));
    game.fails(":b=serde a>b", "accept", &["the section `b` changed type"]);
    Game::after(&[":a=serde"]).passes(":a=serde", "release");
}

#[test]
fn the_file_remembers_the_names_that_were_given_up() {
    let game = Game::after(&[":a b"]);
    game.fails(":c a>c -b", "release", &["not recorded"]);
    game.passes(":c a>c -b", "rename");
    assert!(game.text().ends_with("\nsection c: u8\nrenamed section a: c\nretired section b\n"), "{}", game.text());
    game.passes(":c a>c -b", "release");

    follow("put that call back", game.run(":c -b", &[]), game.run(":c a>c -b", &[]));
    game.fails(":a c -b", "accept", &["`renamed(\"a\", \"c\")` has shipped"]);
    game.fails(":b c a>c", "accept", &["`retire(\"b\")` has shipped"]);
    game.fails(":c d a>d -b", "accept", &["`renamed(\"a\", \"c\")` has shipped"]);
    game.fails(":c a>c b>c", "accept", &["`retire(\"b\")` has shipped"]);
    // A section can take its old name back, go on to a third, and go.
    for release in [":a c>a -b", ":d a>d c>a -b", ":a>d c>a -d -b"] {
        game.passes(release, "record");
        game.passes(release, "release");
    }
}

#[test]
fn a_root_struct_becomes_sections_field_by_field() {
    let game = Game::after(&[":struct"]);
    game.fails(":a", "accept", &["the section `b` has shipped"]);
    game.fails(":a b=u64", "accept", &["the section `b` changed type"]);
    game.passes(":a c b>c", "record");
    game.fails(":struct", "rename", &["another kind of value"]);
}

#[test]
fn a_renamed_kind_needs_its_old_name_for_good() {
    let game = Game::after(&[":a=item", ":a=good,item"]);
    let advice = "add \"item\" to its `ContentKind::OLD_NAMES`";
    follow(advice, game.run(":a=good", &[]), game.run(":a=good,item", &[("SAVEGAME_LOCK", "release")]));
}
