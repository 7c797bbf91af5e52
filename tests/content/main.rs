//! Content ids, mods and their migrations.

mod continuing;
mod kinds;
mod migrations;
mod missing;
mod rename_files;

use savegame::content::{Content, ContentBuilder, ContentKind, Id};
use savegame::{ErrorKind, Load, LoadReport, Loader, Result, Save, Saver};
use savegame_test_support::assert_mentions;

struct Item;
struct Tile;

impl ContentKind for Item {
    const NAME: &str = "item";
}

impl ContentKind for Tile {
    const NAME: &str = "tile";
}

/// The mod `base` with these items, and whatever else `more` adds.
fn game(items: &[&str], more: impl FnOnce(&mut ContentBuilder)) -> Content {
    let mut builder = Content::builder();
    builder.add_mod("base", 1);
    items.iter().for_each(|name| _ = builder.register::<Item>(name));
    more(&mut builder);
    builder.build().unwrap()
}

fn plain(items: &[&str]) -> Content {
    game(items, |_| ())
}

fn ids(content: &Content, names: &[&str]) -> Vec<Id<Item>> {
    names.iter().map(|name| content.id(name).unwrap()).collect()
}

fn save(content: &Content, value: &impl Save) -> Vec<u8> {
    Saver::new().content(content).to_bytes(value).unwrap()
}

fn load<T: Load>(content: &Content, bytes: &[u8]) -> Result<(T, LoadReport)> {
    Loader::new().content(content).from_bytes(bytes)
}

/// Saves these items in one game, and returns their names once loaded in another.
fn carry(old: &Content, names: &[&str], new: &Content) -> Vec<String> {
    let (loaded, _) = load::<Vec<Id<Item>>>(new, &save(old, &ids(old, names))).unwrap();
    loaded.into_iter().map(|id| new.name(id).unwrap().to_owned()).collect()
}

#[test]
fn ids_follow_their_names_when_the_numbering_changes() {
    let (old, new) = (plain(&["a", "b", "unused"]), plain(&["new", "b", "a"]));
    assert_eq!(carry(&old, &["a", "b", "a"], &new), ["a", "b", "a"]);
    assert_eq!((size_of::<Id<Item>>(), new.id::<Item>("a").unwrap().index()), (4, 2));
}

#[test]
fn each_kind_has_its_own_names() {
    let with_tiles = |tiles: [&str; 2]| game(&["a", "b"], |game| _ = tiles.map(|name| game.register::<Tile>(name)));
    let (old, new) = (with_tiles(["a", "b"]), with_tiles(["b", "a"]));
    let bytes = save(&old, &(old.id::<Item>("a"), old.id::<Tile>("a")));
    let ((item, tile), _) = load::<(Option<Id<Item>>, Option<Id<Tile>>)>(&new, &bytes).unwrap();
    assert_eq!((item, tile), (new.id("a"), new.id("a")));

    let error = load::<(Option<Id<Tile>>, Option<Id<Tile>>)>(&new, &bytes).unwrap_err();
    assert_mentions(&error, &["`Id<item>`", "`tile`"]);
}

#[test]
fn content_changes_with_the_version_the_mods_or_a_setting() {
    let with = |version: u32, mods: &[&str], hard: bool| {
        let content = game(&["a"], |game| {
            mods.iter().for_each(|name| _ = game.add_mod(name, 1));
            game.set_setting("hard", hard);
        });
        (content, version)
    };
    let (old, _) = with(1, &["x", "y"], false);
    let bytes = Saver::new().game("g", 1).content(&old).to_bytes(&()).unwrap();
    let changed = |(content, version): (Content, u32)| {
        Loader::new().game("g", 1..=version).content(&content).from_bytes::<()>(&bytes).unwrap().1.content_changed
    };
    assert!(!changed(with(1, &["x", "y"], false)));
    assert!(changed(with(2, &["x", "y"], false)) && changed(with(1, &["x", "y"], true)));
    assert!(changed(with(1, &["x"], false)) && changed(with(1, &["y", "x"], false)));

    let mods = Loader::new().header_from_bytes(&bytes).unwrap().mods().unwrap();
    assert_eq!(mods, ["base", "x", "y"].map(|name| (name.to_owned(), 1.into())));
}

#[test]
fn forgetting_the_content_is_an_error_on_either_side() {
    let content = plain(&["a"]);
    let value = (0u8, ids(&content, &["a"]));
    assert_mentions(&savegame::to_bytes(&value).unwrap_err(), &["1[]", "Saver::content"]);
    let error = savegame::from_bytes::<(u8, Vec<Id<Item>>)>(&save(&content, &value)).unwrap_err();
    assert_mentions(&error, &["1[]", "Loader::content"]);
    assert_eq!(savegame::from_bytes::<u8>(&save(&content, &7u8)).unwrap(), 7);
}

#[test]
fn an_id_from_other_content_fails_when_saving() {
    let foreign = (ids(&plain(&["a", "b"]), &["b"]), vec![0u8; 3 << 20]);
    let error = Saver::new().content(&plain(&["a"])).to_bytes(&[foreign]).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Unsavable, "[].0[]"));
}

#[test]
fn a_digest_takes_ids_by_number_and_needs_no_content() {
    let digest = |items: &[&str], name| savegame::digest(&ids(&plain(items), &[name])).unwrap();
    assert_eq!(digest(&["a", "b"], "a"), digest(&["z"], "z"));
    assert_ne!(digest(&["a", "b"], "a"), digest(&["a", "b"], "b"));
}

#[test]
fn a_capture_keeps_the_names_that_it_was_made_with() {
    let (content, mut capture) = (plain(&["a", "b"]), savegame::Capture::new());
    Saver::new().content(&content).capture(&ids(&content, &["b"]), &mut capture).unwrap();
    assert_eq!(Saver::new().capture_to_bytes(&capture).unwrap(), save(&content, &ids(&content, &["b"])));
}

#[test]
fn a_new_field_can_default_to_an_id() {
    #[derive(Save)]
    struct Old {}
    #[derive(Load)]
    struct New {
        #[since(2, default = |cx| cx.id("b")?)]
        fuel: Id<Item>,
    }
    let content = plain(&["a", "b"]);
    let (new, _) = load::<New>(&content, &savegame::to_bytes(&Old {}).unwrap()).unwrap();
    assert_eq!(content.name(new.fuel), Some("b"));
}

#[test]
fn the_builder_reports_every_mistake() {
    struct Twin;
    impl ContentKind for Twin {
        const NAME: &str = "item";
    }
    let mut builder = Content::builder();
    builder.add_mod("base", 1).add_mod("base", 2).add_renames::<Item>("bass", "1", &[("a", "b"), ("a", "c")]);
    builder.register::<Twin>("a");
    builder.on_missing(savegame::content::Missing::Replace(ids(&plain(&["a", "b"]), &["b"])[0]));
    let expected = ["added twice", "`bass`, which is not a mod", "`a` twice", "two kinds", "not from this builder"];
    assert_mentions(&builder.build().unwrap_err(), &expected);
}
