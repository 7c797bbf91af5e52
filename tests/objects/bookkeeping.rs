//! Who gets an id, and what is remembered of it.

use savegame::objects::{Region, Status};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;
use crate::malformed::Stored;

fn ledger_rows(items: &Items) -> usize {
    let ledger = savegame_test_support::reload::<Stored>(items).ledger;
    ledger.redirects.len() + ledger.unloaded.iter().map(|region| 1 + region.identities.len()).sum::<usize>()
}

#[test]
fn only_objects_that_a_safe_reference_points_at_get_ids() {
    let (mut items, mut files) = (world(), Files::default());
    let stones: Vec<_> = (0..100).map(|_| put(&mut items, item("stone"), Tile(0))).collect();
    let pointed_at = items.safe_ref(stones[40]).unwrap();
    assert_eq!(items.safe_ref(stones[40]).unwrap(), pointed_at);
    files.unload(&mut items, 0);
    assert_eq!((items.tracked(), ledger_rows(&items)), (1, 2));
}

#[test]
fn the_same_play_gives_the_same_ids() {
    let play = || {
        let mut items = world();
        (["a", "b"].map(|name| put_tracked(&mut items, item(name), Hand)), savegame::to_bytes(&items).unwrap())
    };
    assert_eq!(play(), play());
    assert_eq!(format!("{:?}", play().0), "[SafeRef(1), SafeRef(2)]");
}

#[test]
fn destroyed_objects_leave_nothing_behind() {
    let (mut items, mut files) = (Items::new(), Files::default());
    let mut dead = Vec::new();
    for region in 0..300 {
        items.load(Region::new(region)).unwrap();
        let coins = [(); 4].map(|()| put_tracked(&mut items, item("coin"), Tile(region * 10)));
        merge(&mut items, coins[0], coins[2]);
        files.unload(&mut items, region);
        files.load(&mut items, region);
        items.attempt_each_at(&Tile(region * 10), |_, _| None).unwrap();
        files.unload(&mut items, region);
        items.end_turn();
        dead.extend(coins);
    }
    assert_eq!((items.tracked(), ledger_rows(&items), files.0.len()), (0, 0, 0));
    assert!(savegame::to_bytes(&items).unwrap().len() < savegame::to_bytes(&Items::new()).unwrap().len() + 32);
    assert!(dead.iter().all(|&coin| items.status(coin) == Status::Destroyed));
}

#[test]
fn a_stack_that_keeps_absorbing_tracked_ones_takes_one_row() {
    let mut items = world();
    let purse = put_tracked(&mut items, item("coin"), Hand);
    for _ in 0..5000 {
        let coin = put_tracked(&mut items, item("coin"), Tile(0));
        merge(&mut items, coin, purse);
        items.end_turn();
    }
    assert_eq!((items.tracked(), ledger_rows(&items), items[purse].count), (1, 1, 5001));
}

#[test]
fn merging_into_untracked_stacks_takes_no_rows() {
    let mut items = world();
    let coin = put_tracked(&mut items, item("coin"), Hand);
    for _ in 0..1000 {
        let (pile, carried) = (put(&mut items, item("coin"), Tile(0)), items.detach(coin).unwrap());
        items.merge(carried, pile).unwrap();
        items.end_turn();
    }
    assert_eq!((items.tracked(), ledger_rows(&items), items[coin].count), (1, 0, 1001));
}

#[test]
fn scattered_ids_take_a_row_each_until_their_merges_are_forgotten() {
    let mut items = world();
    let purses = [(); 2].map(|()| put_tracked(&mut items, item("coin"), Hand));
    let coins = [(); 100].map(|()| put_tracked(&mut items, item("coin"), Tile(0)));
    coins.iter().zip(purses.iter().cycle()).for_each(|(&coin, &purse)| merge(&mut items, coin, purse));
    assert_eq!(ledger_rows(&items), 100);
    items.forget_merges(purses[0]).unwrap();
    assert_eq!((ledger_rows(&items), items[purses[0]].count), (50, 51));
    assert_eq!([coins[0], coins[1]].map(|coin| items.status(coin)), [Status::Destroyed, Status::Live]);
}

#[test]
fn appending_an_arena_of_safe_references_leaves_them_as_they_are() {
    let mut items = world();
    let stone = put(&mut items, item("stone"), Tile(0));
    let (reference, mut quests) = (items.safe_ref(stone).unwrap(), savegame::Arena::new());
    quests.append([reference].into_iter().collect());
    assert_eq!(quests.values().collect::<Vec<_>>(), [&reference]);
}
