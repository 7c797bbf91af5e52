//! Splitting and merging.

use savegame::objects::{Location, Reason, Status};
use savegame_test_support::reload;

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

#[test]
fn a_reference_follows_the_part_that_stayed() {
    let mut items = world();
    let arrows = put_tracked(&mut items, stack("arrow", 10), Tile(0));
    let part = items.split(arrows, 3).unwrap();
    let part = items.place(part, Hand).unwrap();
    assert_eq!((items[arrows].count, items.place_of(arrows)), (7, Some(&Tile(0))));
    assert_eq!(items[part].count, 3);
    assert_eq!(items.tracked(), 1);
}

#[test]
fn splitting_off_everything_moves_the_stack_itself() {
    let mut items = world();
    let arrows = put_tracked(&mut items, stack("arrow", 10), Tile(0));
    assert_eq!(reason(items.split(arrows, 0)), Reason::BadCount);
    assert_eq!(reason(items.split(arrows, 11)), Reason::BadCount);
    let all = items.split(arrows, 10).unwrap();
    items.place(all, Hand).unwrap();
    assert_eq!((items[arrows].count, items.place_of(arrows)), (10, Some(&Hand)));
    assert_eq!(items.at(&Tile(0)).count(), 0);
}

#[test]
fn what_an_attempted_split_hands_back_rejoins_the_stack() {
    let mut items = world();
    let arrows = put_tracked(&mut items, stack("arrow", 10), Tile(0));
    for (count, left) in [(5, 8), (8, 6)] {
        let shoot_two = |items: &mut Items, part| {
            drop(items.split(&part, 2).unwrap());
            Some(part)
        };
        items.attempt_split(arrows, count, shoot_two).unwrap();
        assert_eq!((items[arrows].count, items.iter().count()), (left, 1));
    }
    items.attempt_split(arrows, 4, |_, _| None).unwrap();
    assert_eq!(items[arrows].count, 2);
}

#[test]
fn a_part_that_cannot_rejoin_goes_where_the_stack_was() {
    let mut items = world();
    let bottles = put_tracked(&mut items, stack("bottle", 3), Hand);
    items.attempt_split(bottles, 1, |items, _| Some(items.spawn(item("shard")))).unwrap();
    assert_eq!(names(items.at(&Hand)), ["bottle", "shard"]);
    items.attempt_split(bottles, 1, |items, part| items.destroy(bottles).ok().and(Some(part))).unwrap();
    assert_eq!(names(items.at(&Hand)), ["shard", "bottle"]);

    let loose = items.spawn(stack("bottle", 2));
    let refused = items.attempt_split(&loose, 1, |items, _| Some(items.spawn(item("shard")))).unwrap_err();
    assert_eq!(items[&refused.into_object().unwrap()].name, "shard");
}

#[test]
fn a_merge_passes_on_contents_and_safe_references() {
    let mut items = world();
    let kept = put(&mut items, item("sack"), Tile(0));
    let absorbed = put(&mut items, item("sack"), Hand);
    put_inside(&mut items, item("flour"), kept);
    let salt = put_inside(&mut items, item("salt"), absorbed);
    let tracked = items.safe_ref(absorbed).unwrap();
    let sack = items.detach(absorbed).unwrap();
    assert_eq!(items.merge(sack, kept).unwrap(), kept);

    assert_eq!((items.get(absorbed), items.peek(absorbed)), (None, Some(&item("sack"))));
    items.end_turn();
    assert_eq!((items.cache_ref(tracked), items[tracked].count), (Some(kept), 2));
    assert_eq!(names(items.contents(kept)), ["flour", "salt"]);
    assert_eq!(items.location(salt), Some(Location::Inside(kept)));
}

#[test]
fn unlike_stacks_do_not_merge() {
    let mut items = world();
    let apples = put(&mut items, stack("apple", 2), Hand);
    let pears = items.spawn(stack("pear", 3));
    let refused = items.merge(pears, apples).unwrap_err();
    assert_eq!(refused.reason(), Reason::DoesNotStack);
    assert_eq!((items[apples].count, items[&refused.into_object().unwrap()].count), (2, 3));
}

#[test]
fn references_follow_a_long_chain_of_merges_through_unloading_and_a_restart() {
    let (mut items, mut files) = (world(), Files::default());
    let mut chain = vec![put_tracked(&mut items, item("coin"), Tile(0))];
    for link in 1..20_000 {
        // Keeps the chain's ids from being consecutive.
        let other = items.spawn(item("other"));
        items.safe_ref(&other).unwrap();
        chain.push(put_tracked(&mut items, item("coin"), Tile(link % 20)));
        merge(&mut items, chain[link as usize - 1], chain[link as usize]);
    }
    files.unload(&mut items, 1);
    let mut items: Items = reload(&items);
    assert!(chain.iter().all(|&link| items.status(link) == Status::Unloaded));
    files.load(&mut items, 1);
    assert!(chain.iter().all(|&link| items[link].count == 20_000));
    items.destroy(chain[7]).unwrap();
    assert!(chain.iter().all(|&link| items.status(link) == Status::Destroyed));
}
