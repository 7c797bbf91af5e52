//! `SafeRef` and `CacheRef` across unloading and restarts.

use savegame::objects::{CacheRef, Region, SafeRef, Status};
use savegame::{Error, ErrorKind};
use savegame_test_support::{assert_mentions, reload};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

#[test]
fn a_safe_reference_tells_live_from_unloaded_from_destroyed() {
    let (mut items, mut files) = (world(), Files::default());
    let ring = put_tracked(&mut items, item("ring"), Tile(0));
    assert_eq!((items.status(ring), items.region_of(ring)), (Status::Live, Some(0)));
    carry(&mut items, ring, Tile(15));
    files.unload(&mut items, 0);
    assert_eq!(items.status(ring), Status::Live);
    files.unload(&mut items, 1);

    let mut items: Items = reload(&items);
    assert_eq!((items.status(ring), items.region_of(ring), items.get(ring)), (Status::Unloaded, Some(1), None));
    files.load(&mut items, 1);
    assert_eq!(items.place_of(ring), Some(&Tile(15)));
    items.destroy(ring).unwrap();

    let mut items: Items = reload(&items);
    put_tracked(&mut items, item("another ring"), Tile(15));
    assert_eq!((items.status(ring), items.region_of(ring), items.get(ring)), (Status::Destroyed, None, None));
}

#[test]
fn references_between_regions_resolve_whichever_end_loads_first() {
    let (mut items, mut files) = (world(), Files::default());
    let door = put_tracked(&mut items, item("door"), Tile(0));
    put(&mut items, Item { opens: door, ..item("key") }, Tile(10));
    (0..2).for_each(|region| files.unload(&mut items, region));

    for order in [[0, 1], [1, 0]] {
        let mut items: Items = reload(&items);
        files.load(&mut items, order[0]);
        let waiting = items.at(&Tile(10)).next().map(|(_, key)| items.status(key.opens));
        assert_eq!(waiting, (order[0] == 1).then_some(Status::Unloaded));
        files.load(&mut items, order[1]);
        let (_, key) = items.at(&Tile(10)).next().unwrap();
        assert_eq!(items[key.opens].name, "door");
    }
}

#[test]
fn an_unloaded_reference_follows_merges_made_in_its_absence() {
    let (mut items, mut files) = (world(), Files::default());
    let debt = put_tracked(&mut items, stack("coin", 5), Tile(0));
    put(&mut items, Item { opens: debt, ..item("note") }, Tile(10));
    files.unload(&mut items, 1);
    let hoard = put_tracked(&mut items, stack("coin", 50), Tile(20));
    merge(&mut items, debt, hoard);

    let mut items: Items = reload(&items);
    files.load(&mut items, 1);
    let (_, note) = items.at(&Tile(10)).next().unwrap();
    assert_eq!(items[note.opens].count, 55);
}

#[test]
fn a_cache_reference_follows_moves_and_clears_for_good_on_unload() {
    let (mut items, mut files) = (world(), Files::default());
    let ring = put_tracked(&mut items, item("ring"), Hand);
    let cached = items.cache_ref(ring).unwrap();
    carry(&mut items, ring, Tile(0));
    assert_eq!(items[cached].name, "ring");
    for _ in 0..2 {
        files.unload(&mut items, 0);
        assert_eq!(items.get(cached), None);
        files.load(&mut items, 0);
        assert_eq!(items.get(cached), None);
        items.end_turn();
        assert_eq!((items.get(cached), &*items[ring].name), (None, "ring"));
    }
}

#[test]
fn a_cache_reference_does_not_reach_into_a_reloaded_game() {
    let mut items = world();
    let ring = put(&mut items, item("ring"), Hand);
    assert_eq!(reload::<Items>(&items).peek(ring), None);
}

#[test]
fn default_references_point_at_nothing() {
    let mut items = world();
    put_tracked(&mut items, item("ring"), Hand);
    assert_eq!((items.peek(CacheRef::default()), items.peek(SafeRef::default())), (None, None));
    assert_eq!(items.status(SafeRef::default()), Status::Destroyed);
}

#[test]
fn a_region_that_fails_to_store_stays_loaded() {
    let mut items = world();
    let ring = put_tracked(&mut items, item("ring"), Tile(0));
    let before = savegame::to_bytes(&items).unwrap();
    assert_mentions(&items.unload::<()>(&0, |_| Err(Error::custom("disk full"))).unwrap_err(), &["disk full"]);
    assert_eq!((items.status(ring), savegame::to_bytes(&items).unwrap()), (Status::Live, before));
}

#[test]
fn a_region_loads_once_and_unloads_once() {
    let mut items = world();
    let twice = items.load(Region::new(2)).unwrap_err();
    assert_eq!(twice.kind(), ErrorKind::InvalidValue);
    assert_mentions(&twice, &["region 2 is already loaded"]);
    assert_mentions(&items.restore(Region::new(2)).unwrap_err(), &["region 2 is already loaded"]);
    assert_mentions(&items.unload(&3, |_| Ok(())).unwrap_err(), &["region 3 is not loaded"]);
    assert!(items.regions().eq(&[0, 1, 2]));
}

#[test]
fn only_a_region_that_changed_needs_storing() {
    let changed_by = |change: fn(&mut Items, CacheRef<Item>)| {
        let (mut items, mut files) = (world(), Files::default());
        let chest = put(&mut items, item("chest"), Tile(0));
        put_inside(&mut items, stack("coin", 2), chest);
        files.unload(&mut items, 0);
        files.load(&mut items, 0);
        let (coins, _) = items.iter().last().unwrap();
        change(&mut items, coins);
        items.unload(&0, |region| Ok(region.has_changed())).unwrap()
    };
    assert!(!changed_by(|items, coins| assert_eq!(items[coins].count, 2)));
    assert!(!changed_by(|items, _| _ = put(items, item("elsewhere"), Tile(10))));
    assert!(changed_by(|items, coins| items[coins].count = 3));
    assert!(changed_by(|items, coins| _ = items.safe_ref(coins)));
    assert!(changed_by(|items, coins| _ = items.split(coins, 1)));
    assert!(changed_by(|items, coins| _ = items.destroy(coins)));
    assert!(changed_by(|items, _| _ = put(items, item("here"), Tile(9))));
}
