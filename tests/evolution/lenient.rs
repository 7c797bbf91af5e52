//! Saves made between releases.

use savegame::{ErrorKind, Load, Loader, Save};
use savegame_test_support::{assert_mentions, refusal};

use crate::reload_with;

/// Version 2 as it was on one day of its development.
#[derive(Save)]
struct Nightly {
    hp: u8,
    #[since(2)]
    experiment: Vec<String>,
}

fn nightly() -> Nightly {
    Nightly { hp: 8, experiment: vec!["x".into()] }
}

fn lenient_refusal<New: Load>() -> savegame::Error {
    Loader::new().lenient().from_bytes::<New>(&savegame::to_bytes(&nightly()).unwrap()).err().unwrap()
}

#[test]
fn missing_since_fields_take_their_defaults_and_unknown_ones_are_dropped() {
    #[derive(Load, Debug, PartialEq)]
    #[migrate(3, mana += 1)]
    struct Released {
        hp: u8,
        #[since(2, default = hp * 2)]
        mana: u8,
    }
    assert_eq!(refusal::<Released>(&nightly()).kind(), ErrorKind::Mismatch);
    let (loaded, report) = reload_with::<Vec<Released>>(Loader::new().lenient(), &vec![nightly()]);
    assert_eq!(loaded, [Released { hp: 8, mana: 17 }]);
    assert_eq!(report.to_string(), "migrated Released from version 2 to 3\ndropped [].experiment\ndefaulted [].mana\n");
}

#[test]
fn nothing_else_is_guessed() {
    #[derive(Load, Debug, PartialEq)]
    #[save(oldest = 2)]
    struct Unnumbered {
        health: u8,
    }
    #[derive(Load, Debug, PartialEq)]
    #[save(oldest = 2)]
    struct Retyped {
        hp: i8,
    }
    assert_mentions(&lenient_refusal::<Unnumbered>(), &["`health`", "#[since(3)]"]);
    assert_mentions(&lenient_refusal::<Retyped>(), &["`hp`", "#[until(3, ty = u8)]"]);
}

#[test]
fn a_default_that_needs_what_the_file_has_lost_is_an_error() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, armor: u8)]
    struct Released {
        hp: u8,
        #[since(2, default = armor)]
        defence: u8,
    }
    let error = lenient_refusal::<Released>();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, "defence"));
    assert_mentions(&error, &["`armor`"]);
}
