//! Sections and their names, kinds of content, and lent values.

use savegame::content::{Content, ContentKind, Id};
use savegame::{As, Lending, Load, Loader, Result, Save, Saver, Sections, Serde, adapter};

use crate::follow;

fn after(calls: impl FnOnce(&mut Sections) -> Result<()>) -> Result<Sections> {
    let mut sections = Sections::new();
    calls(&mut sections).map(|()| sections)
}

fn load(saved: &Sections, calls: impl FnOnce(&mut Sections) -> Result<()>) -> Result<Sections> {
    Ok(Loader::new().sections(&after(calls)?).from_bytes(&savegame::to_bytes(saved)?)?.0)
}

#[test]
fn names_that_are_given_up() {
    let renamed =
        |next: fn(&mut Sections) -> Result<()>| after(|game| game.renamed("a", "b").and_then(|()| next(game)));
    let fresh = || renamed(|game| game.renamed("b", "c"));
    follow("choose a name that no section has had", renamed(|game| game.renamed("b", "a")), fresh());
    follow("keep one of the two", renamed(|game| game.retire("a")), renamed(|_| Ok(())));

    let both = after(|game| game.insert("a", 1u8).and_then(|()| game.insert("b", 2u8))).unwrap();
    let with_a_as = |next| {
        load(&both, |game| {
            game.register::<u8>("c")?;
            game.renamed("b", "c")?;
            game.renamed("a", next)
        })
    };
    let fixed = follow("rename the earlier one to the later one instead", with_a_as("c"), with_a_as("b"));
    assert_eq!(fixed.get("c"), Some(&2u8));
}

#[test]
fn adapters_of_sections() {
    let wide = || after(|game| game.register_through::<u8>("n", adapter!(As<u32>))).unwrap();
    let fixed = wide().insert_through("n", 1u8, adapter!(As<u32>));
    follow("name the same adapter each time", wide().insert("n", 1u8), fixed);

    #[derive(Save, Load)]
    #[save(transparent)]
    struct Old(#[save(serde)] u8);
    #[derive(Save, Load)]
    #[until(2, ty = Old, convert = |old| Self(old.0))]
    struct Level(u8);
    let bridged = after(|game| game.insert_through("n", 7u8, adapter!(Serde))).unwrap();
    let (broken, fixed) =
        (load(&bridged, |game| game.register::<u8>("n")), load(&bridged, |game| game.register::<Level>("n")));
    assert_eq!(follow("make it a struct with `#[until(2, ty = Old)]`", broken, fixed).get::<Level>("n").unwrap().0, 7);
}

#[test]
fn a_renamed_kind() {
    struct Kind<const RELEASE: usize>;
    impl<const RELEASE: usize> ContentKind for Kind<RELEASE> {
        const NAME: &str = ["item", "good", "good"][RELEASE];
        const OLD_NAMES: &[&str] = if RELEASE == 2 { &["item"] } else { &[] };
    }
    fn gear<T: ContentKind>() -> (Id<T>, Content) {
        let mut builder = Content::builder();
        (builder.register("gear"), builder.build().unwrap())
    }
    fn load<T: ContentKind>() -> Result<Id<T>> {
        let (id, content) = gear::<Kind<0>>();
        Ok(Loader::new().content(&gear::<T>().1).from_bytes(&Saver::new().content(&content).to_bytes(&id)?)?.0)
    }
    follow(
        "if the kind was only renamed, add \"item\" to its `ContentKind::OLD_NAMES`",
        load::<Kind<1>>(),
        load::<Kind<2>>(),
    );
}

#[test]
fn a_value_that_was_not_lent() {
    #[derive(Save, Load)]
    struct Troll(#[save(skip = |cx| *cx.lent::<u8>()?)] u8);
    let bytes = savegame::to_bytes(&Troll(0)).unwrap();
    let fixed = Loader::new().lend(&3u8).from_bytes::<Troll>(&bytes);
    follow("pass one to `Loader::lend`", Loader::new().from_bytes::<Troll>(&bytes), fixed);

    let part = Saver::new().lend(&1u8).to_bytes(&(Lending::to(&Troll(0)).lend(&2u8),));
    follow("lend to the whole value", part, savegame::to_bytes(&Lending::to(&(Troll(0),)).lend(&2u8)));
}
