use std::collections::BTreeMap;

use savegame::content::{ContentBuilder, Id};
use savegame::{Arena, Error, Load, Save, Targeter};
use savegame_test_support::assert_mentions;

use crate::{Item, carry, game, ids, load, plain, save};

type Log = Vec<String>;

fn log_migration(game: &mut ContentBuilder, mod_name: &str, name: &str) {
    let line = format!("{mod_name} {name}");
    game.add_migration::<Log>(mod_name, name, move |log, _| {
        log.push(line.clone());
        Ok(())
    });
}

#[test]
fn renames_are_simultaneous_and_run_once() {
    let old = plain(&["a", "b"]);
    let new = game(&["a", "b"], |game| _ = game.add_renames::<Item>("base", "swap", &[("a", "b"), ("b", "a")]));
    assert_eq!(carry(&old, &["a", "b", "b"], &new), ["b", "a", "a"]);
    assert_eq!(carry(&new, &["a", "b", "b"], &new), ["a", "b", "b"]);

    let (_, report) = load::<Vec<Id<Item>>>(&new, &save(&old, &ids(&old, &["a", "b", "b"]))).unwrap();
    assert_eq!(report.to_string(), "ran migration swap of base\nrenamed item a to b (1)\nrenamed item b to a (2)\n");
}

#[test]
fn renames_chain_in_mod_order_and_then_in_natural_order() {
    let new = game(&["a", "b", "c", "d", "e"], |game| {
        game.add_mod("addon", 1).add_renames::<Item>("addon", "0.1", &[("d", "e")]);
        game.add_renames::<Item>("base", "1.10", &[("b", "c")]).add_renames::<Item>("base", "1.9", &[("a", "b")]);
        game.add_renames::<Item>("base", "2.0", &[("c", "d")]);
    });
    assert_eq!(carry(&plain(&["a"]), &["a"], &new), ["e"]);
}

#[test]
fn functions_are_remembered_by_mod_and_name_and_a_new_mod_runs_all_of_its_own() {
    let old = game(&[], |game| log_migration(game, "base", "1.2"));
    let new = game(&[], |game| {
        game.add_mod("addon", 1);
        ["1.10", "1.2", "1.9"].into_iter().for_each(|name| log_migration(game, "addon", name));
        ["v10", "1.2", "v09"].into_iter().for_each(|name| log_migration(game, "base", name));
    });
    let (log, _) = load::<Log>(&new, &save(&old, &Log::new())).unwrap();
    assert_eq!(log, ["base v09", "base v10", "addon 1.2", "addon 1.9", "addon 1.10"]);

    let (again, report) = load::<Log>(&new, &save(&new, &log)).unwrap();
    assert!(again == log && report.is_empty() && !report.content_changed);
}

#[test]
fn every_rename_runs_before_any_function() {
    let new = game(&["b"], |game| {
        game.add_renames::<Item>("base", "2", &[("a", "b")]);
        game.add_migration::<Vec<Id<Item>>>("base", "1", |items, cx| {
            assert_eq!(*items, [cx.id("b")?]);
            items.push(items[0]);
            Ok(())
        });
    });
    assert_eq!(carry(&plain(&["a"]), &["a"], &new), ["b", "b"]);
}

#[test]
fn a_failed_function_is_named_and_another_root_passes_over_it() {
    let new = game(&[], |game| _ = game.add_migration::<Log>("base", "1.1", |_, _| Err(Error::custom("no"))));
    assert_mentions(&load::<Log>(&new, &save(&plain(&[]), &Log::new())).unwrap_err(), &["`1.1` of `base`: no"]);
    assert!(load::<u8>(&new, &save(&plain(&[]), &0u8)).unwrap().1.content_migrations.is_empty());
}

#[test]
fn the_change_hook_is_told_which_mods_came_went_or_changed() {
    let with = |mods: &[(&str, u32)], seed: u8| {
        game(&[], |game| {
            mods.iter().for_each(|&(name, version)| _ = game.add_mod(name, version));
            game.set_setting("seed", seed).set_setting("same", 0).on_changed::<Log>(|log, changes, _| {
                let major = |version: Option<savegame::Version>| version.map(|version| version.major);
                log.extend(
                    changes.mods.iter().map(|it| format!("{} {:?} {:?}", it.name, major(it.old), major(it.new))),
                );
                log.extend(changes.settings.clone());
                Ok(())
            });
        })
    };
    let (old, new) = (with(&[("gone", 1), ("grown", 1)], 1), with(&[("grown", 2), ("fresh", 3)], 2));
    let (log, _) = load::<Log>(&new, &save(&old, &Log::new())).unwrap();
    assert_eq!(log, ["grown Some(1) Some(2)", "fresh None Some(3)", "gone Some(1) None", "seed"]);
    assert_eq!(load::<Log>(&new, &save(&new, &log)).unwrap().0, log);
}

#[test]
fn a_rename_that_merges_two_keys_is_an_error_with_the_path() {
    let (old, new) =
        (plain(&["a", "b"]), game(&["b"], |game| _ = game.add_renames::<Item>("base", "1", &[("a", "b")])));
    let stock: BTreeMap<_, u8> = ids(&old, &["a", "b"]).into_iter().zip(1..).collect();
    let error = load::<(BTreeMap<Id<Item>, u8>,)>(&new, &save(&old, &(stock,))).unwrap_err();
    assert_eq!(error.path(), "0[1]");
}

#[test]
fn an_entity_turns_into_another_kind_and_references_to_it_survive() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum Entity {
        Inserter { prototype: Id<Item>, angle: u8 },
        Tree { prototype: Id<Item>, height: f32 },
        Camera(#[target] Targeter<Entity>),
    }
    let old = plain(&["inserter"]);
    let mut world = Arena::new();
    let inserter = world.insert(Entity::Inserter { prototype: old.id("inserter").unwrap(), angle: 3 });
    let camera = world.insert(Entity::Camera(inserter));
    let new = game(&["tree"], |game| {
        game.add_renames::<Item>("base", "2", &[("inserter", "tree")]);
        game.add_migration::<Arena<Entity>>("base", "2", |world, _| {
            for entity in world.values_mut() {
                if let Entity::Inserter { prototype, angle } = *entity {
                    *entity = Entity::Tree { prototype, height: angle.into() };
                }
            }
            Ok(())
        });
    });
    let (world, _) = load::<Arena<Entity>>(&new, &save(&old, &world)).unwrap();
    assert_eq!(world[camera], Entity::Camera(inserter));
    assert_eq!(world[inserter], Entity::Tree { prototype: new.id("tree").unwrap(), height: 3.0 });
}

#[test]
fn a_boxed_world_is_still_the_world() {
    let new = game(&[], |game| log_migration(game, "base", "1"));
    assert_eq!(*load::<Box<Log>>(&new, &save(&plain(&[]), &Log::new())).unwrap().0, ["base 1"]);
}

#[test]
fn a_rename_to_a_name_that_does_not_exist_is_traced_to_the_migration() {
    let (old, new) = (plain(&["a"]), game(&["b"], |game| _ = game.add_renames::<Item>("base", "1", &[("a", "typo")])));
    let error = load::<Vec<Id<Item>>>(&new, &save(&old, &ids(&old, &["a"]))).unwrap_err();
    assert_mentions(&error, &["item `typo`, which a migration renames `a` to"]);
}
