//! A change with no attribute fails the load, and the error says what to write.

#![allow(dead_code, reason = "these types never load")]

use savegame::{ErrorKind, Load, Save};
use savegame_test_support::{assert_mentions, refusal};

#[derive(Save)]
struct World<T> {
    players: Vec<T>,
}

#[derive(Save)]
struct Old {
    hp: u8,
    tags: Vec<(u8, String)>,
}

/// Checks the error for a world that holds no players, since the schema alone decides.
#[track_caller]
fn assert_refused<Before: Save, After: Load>(path: &str, parts: &[&str]) {
    #[derive(Load)]
    struct Today<T> {
        players: Vec<T>,
    }
    let error = refusal::<Today<After>>(&World { players: Vec::<Before>::new() });
    assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, path), "{error}");
    assert_mentions(&error, parts);
}

#[test]
fn an_added_field() {
    #[derive(Load)]
    struct Player {
        hp: u8,
        tags: Vec<(u8, String)>,
        mana: u8,
    }
    assert_refused::<Old, Player>("players[]", &["`Player`", "`mana`", "#[since(2)]"]);
}

#[test]
fn a_removed_field() {
    #[derive(Load)]
    struct Player {
        hp: u8,
    }
    assert_refused::<Old, Player>("players[]", &["#[removed(2, tags)]` on `Player`"]);
}

#[test]
fn a_renamed_field() {
    #[derive(Load)]
    struct Player {
        health: u8,
        tags: Vec<(u8, String)>,
    }
    assert_refused::<Old, Player>("players[]", &["now `health`", "#[until(2, name = \"hp\")]"]);
}

#[test]
fn a_retyped_field_however_deep_the_change() {
    #[derive(Load)]
    struct Player<H, T> {
        hp: H,
        tags: Vec<(T, String)>,
    }
    assert_refused::<Old, Player<i8, u8>>("players[].hp", &["`hp` of `Player`", "#[until(2, ty = u8)]"]);
    assert_refused::<Old, Player<Option<u8>, u8>>("players[].hp", &["an `Option`", "#[until(2, ty = u8)]"]);
    assert_refused::<Old, Player<u8, u16>>(
        "players[].tags[].0",
        &["`tags`", "#[until(2, ty = Vec<(u8, String)>, convert = |old| ...)]"],
    );
}

#[test]
fn an_array_of_another_length() {
    #[derive(Save, Load)]
    struct Belt<const N: usize> {
        slots: [u8; N],
    }
    assert_refused::<Belt<4>, Belt<5>>("players[].slots", &["#[until(2, ty = [u8; 4])]"]);
}

#[test]
fn a_change_in_a_variant() {
    #[derive(Save)]
    enum Before {
        Heal(u8),
    }
    #[derive(Load)]
    enum Order {
        Heal(u8, bool),
    }
    assert_refused::<Before, Order>("players[].Heal", &["`Order::Heal`", "`1`", "#[since(2)]"]);
}

#[test]
fn a_struct_or_a_number_turned_enum() {
    #[derive(Load)]
    enum Player {
        Dead,
    }
    assert_refused::<Old, Player>("players[]", &["stored as a struct", "#[until(2, ty = OldPlayer)]"]);
    assert_refused::<u8, Player>("players[]", &["#[until(2, ty = u8)]` on `Player`"]);
}

#[derive(Save)]
#[migrate(2, hp += 1)]
struct Shipped {
    hp: u8,
}

#[test]
fn a_field_added_under_a_number_that_has_shipped() {
    #[derive(Load)]
    #[migrate(2, hp += 1)]
    struct Player {
        hp: u8,
        #[since(2)]
        mana: u8,
    }
    assert_refused::<Shipped, Player>("players[]", &["`mana`", "#[since(3)]", "lenient"]);
}

#[test]
fn a_step_added_or_deleted_under_a_number_that_has_shipped() {
    #[derive(Load)]
    #[migrate(2, hp += 1)]
    #[migrate(2, hp *= 2)]
    struct Added {
        hp: u8,
    }
    #[derive(Load)]
    #[migrate(3, hp *= 2)]
    struct Deleted {
        hp: u8,
    }
    assert_refused::<Shipped, Added>("players[]", &["`Added` has 2", "#[migrate(3, ...)]"]);
    assert_refused::<Shipped, Deleted>("players[]", &["`Deleted` has 0", "#[save(oldest = 2)]"]);
}

#[test]
fn a_removed_field_pasted_without_its_since_gets_a_number_that_compiles() {
    #[derive(Load)]
    #[removed(2, tags)]
    #[removed(4, mana: u8)]
    struct Player {
        hp: u8,
    }
    assert_refused::<Old, Player>("players[]", &["`mana`", "#[since(3)]"]);
}

#[test]
fn a_type_from_a_later_release_is_too_new() {
    #[derive(Load)]
    struct Player {
        hp: u8,
    }
    let error = refusal::<Player>(&Shipped { hp: 1 });
    assert_eq!(error.kind(), ErrorKind::TooNew);
    assert_mentions(&error, &["`Player`", "version 2", "update the game"]);
}
