use crate::Game;

#[test]
fn an_unannounced_change_names_the_type_the_field_and_the_attribute() {
    let game = Game::after(&["first"]);
    for mode in ["", "record", "rename"] {
        game.fails("added", mode, &["`Player` lacks field `mana`", "#[since(2)]", "SAVEGAME_LOCK=record"]);
    }
    game.fails("dropped", "", &["#[removed(2, hp)]` on `Player`", "#[until(2, name = \"hp\")]"]);
    game.fails("retyped", "", &["field `hp` of `Player`", "#[until(2, ty = u8)]"]);
    game.fails("variant_changed", "", &["field `spell` of `Class::Mage`", "#[until(2, ty = u8)]"]);
    game.fails("made_a_struct", "", &["#[until(2, ty = OldClass)]` on `Class`"]);
}

#[test]
fn free_and_announced_changes_pass_before_and_after_they_are_recorded() {
    for release in ["rearranged", "variant_removed", "rewritten", "field_rewritten", "second"] {
        let game = Game::after(&["first"]);
        ["", "record", "release"].into_iter().for_each(|mode| game.passes(release, mode));
    }
}

#[test]
fn a_change_under_a_number_that_has_shipped_fails() {
    Game::after(&["first"]).passes("field_under_two", "");
    let game = Game::after(&["first", "second"]);
    game.fails("field_under_two", "", &["field `mana` of `Player`", "has shipped", "#[since(3)]"]);
    game.fails("step_under_two", "", &["`Player` has 2 `#[migrate(2", "#[migrate(3, ...)]"]);
}

#[test]
fn a_step_can_be_deleted_only_with_oldest() {
    let game = Game::after(&["first", "second"]);
    for release in ["migrate_deleted", "until_deleted", "retyped"] {
        game.fails(release, "", &["`Player`", "#[save(oldest = 2)]"]);
    }
    game.passes("retired", "");
    game.passes("retired", "record");
    assert!(!game.text().contains("Player, version 1"));
}

#[test]
fn a_variant_cannot_be_dropped_even_if_it_came_without_a_version() {
    Game::after(&["first"]).fails("variant_dropped", "", &["`Class::Knight`", "#[removed(2, Knight => ...)]"]);
    Game::after(&["first", "rearranged"]).fails("first", "", &["`Class::Thief`"]);
}

#[test]
fn a_changed_type_or_adapter_name_fails_until_it_is_recorded() {
    let game = Game::after(&["meters"]);
    game.fails("feet", "", &["field `jump` of `Player` was `f32 as Meters`, and is `f32 as Feet`", "ty = Meters"]);
    game.fails("feet_and_a_new_name", "", &["`f32 as Feet`"]);
    game.fails("by_path", "", &["field `skin`", "#[until(2, with = ByName)]", "SAVEGAME_LOCK=rename"]);
    game.passes("converted", "");
    game.passes("by_path", "rename");
    game.passes("by_path", "release");

    let game = Game::after(&["first"]);
    game.fails("type_renamed", "", &["field `class` of `Player` was `Class`, and is `Job`"]);
    game.passes("type_renamed", "record");
    assert_eq!(game.text(), Game::after(&["type_renamed"]).text());
}

#[test]
fn sections_are_locked_by_name() {
    let game = Game::after(&["sections"]);
    game.passes("sections", "release");
    game.fails("sections_added", "", &["`Player` lacks field `mana`"]);
    game.fails("sections_renamed", "", &["the section `the hero` has shipped"]);
}

#[test]
fn pointers_to_one_table_change_together_and_a_targeter_keeps_its_target() {
    let game = Game::after(&["pointers"]);
    game.fails("one_pointer_changed", "record", &["another type of pointer"]);
    game.fails("retargeted", "", &["field `foe`", "Targeter<Item>"]);
    game.passes("both_pointers_changed", "rename");
}

#[test]
fn a_since_on_a_field_that_has_shipped_is_not_taken_for_a_removal() {
    Game::after(&["first"]).fails("since_on_an_old_field", "", &["delete its `#[since(2)]`"]);
}

#[test]
fn what_the_file_cannot_judge_is_accepted_only_on_request() {
    for (shipped, today, problem) in [
        ("bridged", "bridged_with_a_default", "stores `Weather` through serde"),
        ("first", "retyped_and_retired", "no longer loads the `u8`"),
    ] {
        let game = Game::after(&[shipped]);
        ["", "record", "rename"]
            .into_iter()
            .for_each(|mode| game.fails(today, mode, &[problem, "SAVEGAME_LOCK=accept"]));
        ["accept", "", "record", "release"].into_iter().for_each(|mode| game.passes(today, mode));
    }
}

#[test]
fn a_type_that_is_renamed_as_it_retires_its_past_is_a_rename() {
    let game = Game::after(&["first"]);
    game.fails("retired_and_renamed", "", &["was `Class`, and is `Job`", "SAVEGAME_LOCK=rename"]);
    ["rename", "", "record", "release"].into_iter().for_each(|mode| game.passes("retired_and_renamed", mode));
}
