//! Mods that go back a version, and mods and migrations that change their names.

use savegame::content::{Content, ContentBuilder, Id, Missing};
use savegame::session::Snapshots;
use savegame::slots::{Details, Slots};
use savegame::{Loader, Saver};
use savegame_test_support::assert_mentions;

use crate::{Item, game, ids, load, plain, save};

fn to_cents(game: &mut ContentBuilder, mod_name: &str, name: &str) {
    game.add_migration::<u32>(mod_name, name, |gold, _| {
        *gold *= 100;
        Ok(())
    });
}

/// Version 0 is the mod's absence.
fn coins(version: u32) -> Content {
    game(&[], |game| {
        if version >= 1 {
            game.add_mod("coins", version);
        }
        if version >= 2 {
            to_cents(game, "coins", "cents");
        }
    })
}

/// The gold of a game that starts with 5 in the first build, and is loaded and saved in each of the others.
fn gold_after(builds: &[Content]) -> u32 {
    let (mut gold, mut bytes) = (5, save(&builds[0], &5u32));
    for content in &builds[1..] {
        let (loaded, report) = load(content, &bytes).unwrap();
        (gold, bytes) = (loaded, Saver::new().content(content).continuing(&report).to_bytes(&loaded).unwrap());
    }
    gold
}

#[test]
fn a_migration_runs_once_whatever_versions_come_after_it() {
    for route in 0..3u32.pow(4) {
        let detour = (0..4).map(|stop| route / 3u32.pow(stop) % 3);
        let builds: Vec<_> = [1].into_iter().chain(detour).chain([2]).map(coins).collect();
        assert_eq!(gold_after(&builds), 500, "route {route}");
    }
}

#[test]
fn a_kept_saver_remembers_until_a_new_game_starts() {
    let (old, new) = (coins(1), coins(2));
    let (_, report) = load::<u32>(&old, &save(&new, &500u32)).unwrap();
    let gold = |bytes: Vec<u8>| load::<u32>(&new, &bytes).unwrap().0;

    let mut saver = Saver::new().content(&old);
    assert_eq!(gold(saver.to_bytes(&5u32).unwrap()), 500);
    saver.set_continuing(Some(&report));
    assert_eq!(gold(saver.to_bytes(&5u32).unwrap()), 5);
    saver.set_continuing(None);
    assert_eq!(gold(saver.to_bytes(&5u32).unwrap()), 500);

    let mut snapshots = Snapshots::new(1).saver(saver);
    snapshots.saver_mut().set_continuing(Some(&report));
    snapshots.save(0, &5u32).unwrap();
    assert_eq!(gold(snapshots.to_bytes(0).unwrap()), 5);

    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::open(folder.path()).unwrap();
    let mut slots = slots.saver(Saver::new().content(&old)).loader(Loader::new().content(&new));
    slots.saver_mut().set_continuing(Some(&report));
    slots.start_save("background", &5u32, Details::new()).unwrap().wait().unwrap();
    assert_eq!(slots.load::<u32>("background").unwrap().value, 5);
}

#[test]
fn content_from_both_sides_of_a_remembered_rename_arrives() {
    let old = game(&["oven"], |game| _ = game.on_missing::<Item>(Missing::Keep));
    let new = game(&["kiln"], |game| _ = game.add_renames::<Item>("base", "2", &[("oven", "kiln")]));
    let (mut items, report) = load::<Vec<Id<Item>>>(&old, &save(&new, &ids(&new, &["kiln"]))).unwrap();
    items.extend(ids(&old, &["oven"]));
    let bytes = Saver::new().content(&old).continuing(&report).to_bytes(&items).unwrap();
    assert_eq!(load::<Vec<Id<Item>>>(&new, &bytes).unwrap().0, ids(&new, &["kiln", "kiln"]));
}

#[test]
fn a_name_that_came_back_after_its_rename_is_not_renamed_again() {
    let with = |items| game(items, |game| _ = game.add_renames::<Item>("base", "2", &[("oven", "kiln")]));
    let (third, fourth) = (with(&["kiln", "oven"]), with(&["kiln"]));
    let error = load::<Vec<Id<Item>>>(&fourth, &save(&third, &ids(&third, &["oven"]))).unwrap_err();
    assert_mentions(&error, &["item `oven` (1 use)"]);
}

#[test]
fn a_renamed_mod_or_migration_has_still_run() {
    let money = game(&[], |game| to_cents(game.add_mod("money", 2).renamed_mod("coins", "money"), "money", "cents"));
    let cash = game(&[], |game| {
        game.add_mod("cash", 2).renamed_mod("coins", "money").renamed_mod("money", "cash");
        game.renamed_migration("money", "cents", "2").renamed_migration("cash", "2", "2.0");
        to_cents(game, "cash", "2.0");
    });
    let builds = [coins(2), money, cash];
    for first in &builds {
        for second in &builds {
            assert_eq!(gold_after(&[coins(1), first.clone(), second.clone(), coins(1), first.clone()]), 500);
        }
    }
    assert!(!load::<u32>(&builds[2], &save(&builds[0], &5u32)).unwrap().1.content_changed);
}

#[test]
fn an_old_name_must_be_gone_and_lead_to_one_that_is_there() {
    let refused = |declare: fn(&mut ContentBuilder) -> &mut ContentBuilder, problem: &str| {
        let mut builder = Content::builder();
        to_cents(builder.add_mod("base", 1).add_mod("coins", 2), "coins", "cents");
        declare(&mut builder);
        assert_mentions(&builder.build().unwrap_err(), &[problem]);
    };
    refused(|game| game.renamed_mod("gold", "typo"), "`gold` is renamed to `typo`");
    refused(|game| game.renamed_mod("base", "coins"), "`base` is renamed to `coins`");
    refused(|game| game.renamed_mod("a", "b").renamed_mod("b", "a"), "`a` is renamed to `b`");
    refused(|game| game.renamed_mod("a", "base").renamed_mod("a", "coins"), "two new names");
    refused(|game| game.renamed_migration("coins", "1", "typo"), "`1` of `coins` is renamed to `typo`");
    refused(|game| game.renamed_migration("coins", "cents", "cents"), "`cents` of `coins` is renamed");
    assert!(load::<u32>(&plain(&[]), &save(&coins(2), &5u32)).unwrap().1.is_empty());
}
