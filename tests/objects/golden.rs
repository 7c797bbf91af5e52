//! A ledger and a region that every release must load.
//!
//! They are never rewritten: a new format gets new files beside them.

use std::path::Path;

use savegame::Load;
use savegame::objects::{SafeRef, Status};

use crate::game::Spot::Hand;
use crate::game::*;

#[derive(Load)]
struct World {
    items: Items,
    #[target]
    quests: [SafeRef<Item>; 5],
}

#[test]
fn the_first_format_loads() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("objects/golden");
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
