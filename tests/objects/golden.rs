//! A ledger and a region that every release must load.
//!
//! `REWRITE_GOLDEN=1 cargo test --test objects golden` writes them anew. Do that only while their
//! format is unreleased; afterwards, add files for a new format beside them.

use std::path::Path;

use savegame::objects::{SafeRef, Status};
use savegame::{Load, Save};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

#[derive(Save, Load)]
struct World {
    items: Items,
    #[target]
    quests: [SafeRef<Item>; 5],
}

fn rewrite(folder: &Path) {
    let mut items = world();
    let chest = put(&mut items, item("chest"), Tile(3));
    let hoard = put_inside(&mut items, stack("coin", 90), chest);
    let [chest, hoard] = [chest, hoard].map(|object| items.safe_ref(object).unwrap());
    let key = put_tracked(&mut items, Item { opens: chest, ..item("key") }, Hand);
    let wages = put_tracked(&mut items, stack("coin", 10), Hand);
    let burnt = put_tracked(&mut items, item("letter"), Tile(12));
    merge(&mut items, wages, hoard);
    items.destroy(burnt).unwrap();
    put(&mut items, item("ash"), Tile(12));
    items.spawn_template(item("sample"));
    std::fs::create_dir_all(folder).unwrap();
    items.unload(&0, |region| savegame::save(folder.join("region-1.sav"), region)).unwrap();
    savegame::save(folder.join("ledger-1.sav"), &World { items, quests: [chest, hoard, key, wages, burnt] }).unwrap();
}

#[test]
fn the_first_format_loads() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("objects/golden");
    if std::env::var_os("REWRITE_GOLDEN").is_some() {
        rewrite(&folder);
    }
    let World { mut items, quests } = savegame::load(folder.join("ledger-1.sav")).unwrap();
    let [_, hoard, key, wages, _] = quests;
    let expected = [Status::Unloaded, Status::Unloaded, Status::Live, Status::Unloaded, Status::Destroyed];
    assert_eq!(quests.map(|quest| items.status(quest)), expected);

    items.load(savegame::load(folder.join("region-1.sav")).unwrap()).unwrap();
    assert_eq!(names(items.iter().chain(items.templates())), ["key", "chest", "coin", "ash", "sample"]);
    assert_eq!(items[items[key].opens].name, "chest");
    assert_eq!((items[wages].count, items.cache_ref(wages)), (100, items.cache_ref(hoard)));
    assert_eq!(items.describe(wages).unwrap(), "in chest, at tile 3");
    assert_eq!(format!("{:?}", put_tracked(&mut items, item("next"), Hand)), "SafeRef(6)");
}
