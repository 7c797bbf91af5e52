//! Objects whose kind comes from a mod.

use savegame::content::{Content, ContentKind, Id, Missing};
use savegame::objects::{Objects, Region, SafeRef, Status};
use savegame::{Loader, Saver};

use crate::game::Spot::{self, Tile};

struct Kind;

impl ContentKind for Kind {
    const NAME: &str = "kind";
}

type Things = Objects<Id<Kind>, Spot>;

#[test]
fn an_object_of_removed_content_is_destroyed_and_spills_its_contents() {
    let mut old = Content::builder();
    let [crate_kind, coin_kind] = ["mod-crate", "coin"].map(|name| old.register::<Kind>(name));
    let mut saver = Saver::new().content(&old.build().unwrap());
    let mut things = Things::new();
    let mut fill = |region: i32| -> [SafeRef<Id<Kind>>; 2] {
        things.load(Region::new(region)).unwrap();
        let (outer, inner) = (things.spawn(crate_kind), things.spawn(coin_kind));
        let outer = things.place(outer, Tile(region * 10)).unwrap();
        let inner = things.place_inside(inner, outer).unwrap();
        [outer, inner].map(|object| things.safe_ref(object).unwrap())
    };
    let tracked = [fill(0), fill(1)];
    let (template, filling) = (things.spawn_template(crate_kind), things.spawn(coin_kind));
    things.place_inside(filling, template).unwrap();
    let region_file = things.unload(&1, |region| saver.to_bytes(region)).unwrap();
    let world_file = saver.to_bytes(&things).unwrap();

    let mut new = Content::builder();
    let coin_kind = new.register::<Kind>("coin");
    new.on_missing::<Kind>(Missing::Remove);
    let new = new.build().unwrap();
    let (mut loader, mut saver) = (Loader::new().content(&new), Saver::new().content(&new));
    let (mut things, _) = loader.from_bytes::<Things>(&world_file).unwrap();
    things.load(loader.from_bytes(&region_file).unwrap().0).unwrap();

    for (region, [outer, inner]) in (0..).zip(tracked) {
        assert_eq!((things.status(outer), things[inner]), (Status::Destroyed, coin_kind));
        assert_eq!(things.at(&Tile(region * 10)).count(), 1);
        assert!(things.unload(&region, |region| Ok(region.has_changed())).unwrap());
    }
    let (things, _) = loader.from_bytes::<Things>(&saver.to_bytes(&things).unwrap()).unwrap();
    assert_eq!((things.tracked(), things.templates().count()), (2, 0));
}

#[test]
fn so_is_an_object_of_a_dropped_variant() {
    #[derive(savegame::Save)]
    enum Old {
        Crate,
        Coin(u8),
    }
    #[derive(savegame::Load, Debug, PartialEq)]
    #[removed(2, Crate => _)]
    enum New {
        Coin(u8),
    }

    let mut things = Objects::<Old, Spot>::new();
    things.load(Region::new(0)).unwrap();
    for number in 0..3 {
        let (outer, inner) = (things.spawn(Old::Crate), things.spawn(Old::Coin(number)));
        let outer = things.place(outer, Tile(number.into())).unwrap();
        things.place_inside(inner, outer).unwrap();
        things.safe_ref(outer).unwrap();
    }
    let things: Objects<New, Spot> = savegame_test_support::reload(&things);
    for number in 0..3 {
        assert!(things.at(&Tile(number.into())).map(|(_, coin)| coin).eq([&New::Coin(number)]));
    }
}
