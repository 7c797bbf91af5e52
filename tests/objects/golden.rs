//! A ledger and a region that every release must load.
//!
//! They are never rewritten: a new format gets new files beside them.

use std::path::{Path, PathBuf};

use savegame::inspect::SaveFile;
use savegame::objects::{LedgerPage, Region, SafeRef, Status};
use savegame::{Load, Save};

use crate::game::Spot::Hand;
use crate::game::*;

#[derive(Save, Load)]
struct World<I> {
    items: I,
    #[target]
    quests: [SafeRef<Item>; 5],
}

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("objects/golden").join(name)
}

fn stored_digest(name: &str) -> u128 {
    SaveFile::open(golden(name), savegame::Limits::default()).unwrap().digest().unwrap()
}

#[test]
fn the_first_format_loads() {
    check(savegame::load(golden("ledger-1.sav")).unwrap());
}

#[test]
fn the_first_format_loads_as_a_page_and_goes_on_in_pages() {
    let World::<LedgerPage<Item, Spot>> { items: whole, quests } = savegame::load(golden("ledger-1.sav")).unwrap();
    let (mut whole, mut pages) = (Some(whole), Pages::default());
    let mut items = Items::load_pages(|_| Ok(whole.take())).unwrap().unwrap();
    pages.leave(&mut Files::default(), &mut items, &[]);
    check(World { items, quests });
    check(World { items: pages.load(), quests });
}

#[test]
fn the_first_format_of_pages_loads() {
    let World::<Items> { quests, .. } = savegame::load(golden("ledger-1.sav")).unwrap();
    let items = Items::load_pages(|number| savegame::load(golden(&format!("page-{number}-1.sav"))).map(Some));
    check(World { items: items.unwrap().unwrap(), quests });
}

fn check(world: World<Items>) {
    let region: Region<Item, Spot> = savegame::load(golden("region-1.sav")).unwrap();
    assert_eq!(savegame::digest(&world).unwrap(), stored_digest("ledger-1.sav"));
    assert_eq!(savegame::digest(&region).unwrap(), stored_digest("region-1.sav"));

    let World { mut items, quests } = world;
    let [_, hoard, key, wages, _] = quests;
    let expected = [Status::Unloaded, Status::Unloaded, Status::Live, Status::Unloaded, Status::Destroyed];
    assert_eq!(quests.map(|quest| items.status(quest)), expected);

    items.load(region).unwrap();
    assert_eq!(names(items.iter().chain(items.templates())), ["key", "chest", "coin", "ash", "sample"]);
    assert_eq!(items[items[key].opens].name, "chest");
    assert_eq!((items[wages].count, items.cache_ref(wages)), (100, items.cache_ref(hoard)));
    assert_eq!(items.describe(wages).unwrap(), "in chest, at tile 3");
    assert_eq!(format!("{:?}", put_tracked(&mut items, item("next"), Hand)), "SafeRef(6)");
}
