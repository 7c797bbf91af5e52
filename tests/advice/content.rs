//! Content, mods and rename files.

use std::collections::{BTreeMap, BTreeSet};

use savegame::content::{Content, ContentBuilder, ContentKind, Id, Missing, Prune};
use savegame::{Load, Loader, Result, Save, Saver};

use crate::follow;

struct Item;

impl ContentKind for Item {
    const NAME: &str = "item";
}

/// The mod `base` with these items, and whatever else `more` adds.
fn game(items: &[&str], more: impl FnOnce(&mut ContentBuilder) -> &mut ContentBuilder) -> Result<Content> {
    let mut builder = Content::builder();
    items.iter().for_each(|name| _ = builder.register::<Item>(name));
    more(builder.add_mod("base", 1));
    builder.build()
}

fn plain(items: &[&str]) -> Content {
    game(items, |game| game).unwrap()
}

/// The id of the first item of any game.
fn first() -> Id<Item> {
    plain(&["any"]).id("any").unwrap()
}

/// Saves a value in a game with the items `a` and `b`.
fn save(value: &impl Save) -> Vec<u8> {
    Saver::new().content(&plain(&["a", "b"])).to_bytes(value).unwrap()
}

fn load<T: Load>(bytes: &[u8], content: Result<Content>) -> Result<T> {
    Ok(Loader::new().content(&content?).from_bytes(bytes)?.0)
}

#[test]
fn content_that_no_longer_exists() {
    #[derive(Load)]
    struct Pruned(#[save(with = Prune)] Vec<Id<Item>>);
    #[derive(Save, Load)]
    struct List(Vec<Id<Item>>);
    let bytes = &save(&List(vec![first()]));
    let missing = || load::<List>(bytes, game(&["c"], |game| game));
    follow("restore its mod, rename it in a migration", missing(), load::<List>(bytes, game(&["c", "a"], |game| game)));
    let renamed = game(&["c"], |game| game.add_renames::<Item>("base", "2", &[("a", "c")]));
    follow("rename it in a migration", missing(), load::<List>(bytes, renamed));
    let choosing = |policy| game(&["c"], |game| game.on_missing::<Item>(policy));
    follow(
        "choose a policy with `ContentBuilder::on_missing`",
        missing(),
        load::<List>(bytes, choosing(Missing::Keep)),
    );

    let unremovable = || load::<List>(bytes, choosing(Missing::Remove));
    let pruned = follow(
        "write `#[save(with = Prune)]` on a `Vec` that may lose elements",
        unremovable(),
        load::<Pruned>(bytes, choosing(Missing::Remove)),
    );
    let replaced = load::<List>(bytes, choosing(Missing::Replace(first())));
    assert_eq!((pruned.0.len(), follow("choose `Missing::Replace`", unremovable(), replaced).0.len()), (0, 1));
}

#[test]
fn keys_that_content_makes_equal() {
    type Stock = BTreeMap<Id<Item>, u8>;
    let bytes = &save(&plain(&["a", "b"]).ids::<Item>().zip([1, 2]).collect::<Stock>());
    let choosing = |policy| load::<Stock>(bytes, game(&["a"], |game| game.on_missing::<Item>(policy)));
    for (policy, entries) in [(Missing::Remove, 1), (Missing::Keep, 2)] {
        let stock = follow(
            "if `Missing::Replace` made two keys equal, choose `Missing::Remove` or `Missing::Keep`",
            choosing(Missing::Replace(first())),
            choosing(policy),
        );
        assert_eq!(stock.len(), entries);
    }
    let merging = game(&["a", "b"], |game| {
        game.add_migration::<Stock>("base", "2", |stock, cx| {
            let more = stock.remove(&cx.id("b")?).unwrap_or(0);
            *stock.entry(cx.id("a")?).or_default() += more;
            Ok(())
        })
    });
    let merged = follow(
        "if a rename did, register both names in its place, and merge the entries in `add_migration`",
        load::<Stock>(bytes, game(&["a"], |game| game.add_renames::<Item>("base", "2", &[("b", "a")]))),
        load::<Stock>(bytes, merging),
    );
    assert_eq!(merged, [(first(), 3)].into());

    #[derive(Load)]
    #[save(transparent)]
    struct Summed(#[save(merge = |total, more| *total += more)] Stock);
    let renaming = || game(&["a"], |game| game.add_renames::<Item>("base", "2", &[("b", "a")]));
    let summed = follow(
        "write `#[save(merge = |total, more| ...)]` on the map's field to join the values",
        load::<Stock>(bytes, renaming()),
        load::<Summed>(bytes, renaming()),
    );
    assert_eq!(summed.0, merged);
    let seen = save(&plain(&["a", "b"]).ids::<Item>().collect::<BTreeSet<_>>());
    assert_eq!(load::<BTreeSet<Id<Item>>>(&seen, renaming()).unwrap(), [first()].into());
}

#[test]
fn ids_without_their_content() {
    let (content, bytes) = (plain(&["a", "b"]), &save(&first()));
    let (saver, second) = (|| Saver::new().content(&content), content.id::<Item>("b").unwrap());
    follow("pass the game's content to `Saver::content`", savegame::to_bytes(&second), saver().to_bytes(&second));
    follow(
        "give `Saver::content` the content that registered or loaded it",
        Saver::new().content(&plain(&["a"])).to_bytes(&second),
        saver().to_bytes(&second),
    );
    follow("store the id's name as a `String`", saver().set_metadata(&second), saver().set_metadata("b"));
    let loaded = load::<Id<Item>>(bytes, Ok(content.clone()));
    follow("pass the game's content to `Loader::content`", savegame::from_bytes::<Id<Item>>(bytes), loaded);

    #[derive(Save)]
    struct Old;
    #[derive(Load)]
    struct OldName(#[since(2, default = |cx| cx.id("a")?)] Id<Item>);
    #[derive(Load)]
    struct NewName(#[since(2, default = |cx| cx.id("c")?)] Id<Item>);
    let (bytes, renamed) = (&save(&Old), || game(&["c"], |game| game.add_renames::<Item>("base", "2", &[("a", "c")])));
    follow("pass it to `Loader::content`", savegame::from_bytes::<NewName>(bytes), load::<NewName>(bytes, renamed()));
    follow("give `cx.id` today's name", load::<OldName>(bytes, renamed()), load::<NewName>(bytes, renamed()));
}

#[test]
fn a_mistake_in_the_builder() {
    struct Named<const IS_ITEM: bool>;
    impl<const IS_ITEM: bool> ContentKind for Named<IS_ITEM> {
        const NAME: &str = if IS_ITEM { "item" } else { "tile" };
    }
    follow(
        "give each its own `NAME`",
        game(&["a"], |game| game.on_missing::<Named<true>>(Missing::Keep)),
        game(&["a"], |game| game.on_missing::<Named<false>>(Missing::Keep)),
    );
    follow(
        "call `add_mod`",
        game(&[], |game| game.add_renames::<Item>("gems", "1", &[])),
        game(&[], |game| game.add_mod("gems", 1).add_renames::<Item>("gems", "1", &[])),
    );
}

#[test]
fn a_rename_file_that_is_not_plain_json() {
    const PLAIN: &str = r#"{"item": [["a", "b"]]}"#;
    let with = |json: &[u8]| game(&["b"], |game| game.add_rename_file("base", "1.json", json));
    let (text, plain) = (|json: String| with(json.as_bytes()), || with(PLAIN.as_bytes()));
    let utf16: Vec<u8> = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    follow("save it as UTF-8", with(&utf16), plain());
    follow("the file is empty, so write `{}` or delete it", with(b""), with(b"{}"));
    follow("JSON has no comments, so take this one out", text(format!("// 1.1\n{PLAIN}")), plain());
    follow("take out the Markdown fence", text(format!("```json\n{PLAIN}\n```")), plain());
    follow("names go in straight double quotes", text(PLAIN.replace('"', "'")), plain());
}
