//! Every object has one location, from its spawning to the end of its last turn.

use savegame::objects::{Detached, Location, Reason, SafeRef, Status};
use savegame_test_support::reload;

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

#[test]
fn an_object_knows_and_describes_its_location_as_it_moves() {
    let mut items = world();
    let chest = put(&mut items, item("chest"), Tile(4));
    let purse = put_inside(&mut items, item("purse"), chest);
    let detached = items.spawn(item("coin"));
    assert_eq!(items.location(&detached), Some(Location::Detached));
    let coin = items.place_inside(detached, purse).unwrap();
    assert_eq!(items.location(coin), Some(Location::Inside(purse)));
    assert_eq!(items.describe(coin).unwrap(), "in purse, in chest, at tile 4");
    assert_eq!(names(items.descendants(chest)), ["purse", "coin"]);

    let detached = items.detach(purse).unwrap();
    assert_eq!(items.describe(coin).unwrap(), "in purse, detached");
    assert_eq!((items.place_of(coin), items.contents(chest).count()), (None, 0));
    items.place(detached, Hand).unwrap();
    assert_eq!(items.location(purse), Some(Location::At(&Hand)));
    assert_eq!(items.place_of(coin), Some(&Hand));
    assert_eq!(names(items.iter()), ["purse", "coin", "chest"]);
}

#[test]
fn an_object_has_only_one_detached() {
    let mut items = world();
    let coin = items.spawn(item("coin"));
    assert_eq!(reason(items.detach(&coin)), Reason::AlreadyDetached);
    assert_eq!(reason(items.split(&coin, 1)), Reason::AlreadyDetached);
    assert_eq!(reason(items.destroy(&coin)), Reason::AlreadyDetached);
    items.end_turn();
    assert_eq!(items[&coin].name, "coin");
}

#[test]
fn dropping_a_detached_destroys_its_object_and_contents_at_once() {
    let mut items = world();
    let purse = put(&mut items, item("purse"), Hand);
    let coin = put_inside(&mut items, item("coin"), purse);
    let tracked = items.safe_ref(coin).unwrap();
    let detached: Detached<Item> = items.detach(purse).unwrap();
    assert_eq!(items.status(tracked), Status::Live);
    std::thread::spawn(move || drop(detached)).join().unwrap();
    assert_eq!(items.status(tracked), Status::Destroyed);
    assert_eq!((items.get(purse), items.get(coin), items.location(coin)), (None, None, None));
    assert_eq!(reason(items.detach(coin)), Reason::Gone);
}

#[test]
fn what_was_destroyed_or_unloaded_is_readable_until_the_turn_ends() {
    let mut items = world();
    let burnt = put_tracked(&mut items, item("burnt"), Tile(0));
    let left = put_tracked(&mut items, item("left"), Tile(10));
    let cached = [burnt, left].map(|safe| items.cache_ref(safe).unwrap());
    let dropped = items.spawn(item("dropped")).cache_ref();
    items.destroy(burnt).unwrap();
    Files::default().unload(&mut items, 1);

    assert_eq!([burnt, left].map(|safe| &*items.peek(safe).unwrap().name), ["burnt", "left"]);
    assert_eq!(cached.map(|cached| &*items.peek(cached).unwrap().name), ["burnt", "left"]);
    assert_eq!(items.peek(dropped).unwrap().name, "dropped");
    assert!(items.get_mut(burnt).is_none() && items.get_mut(left).is_none());
    items.end_turn();
    assert_eq!([burnt, left].map(|safe| items.peek(safe)), [None; 2]);
    assert_eq!([cached[0], cached[1], dropped].map(|cached| items.peek(cached)), [None; 3]);
}

#[test]
fn a_refused_placement_hands_the_object_back() {
    let mut items = world();
    let chest = put(&mut items, item("chest"), Tile(0));
    items.destroy(chest).unwrap();
    let coin = items.spawn(item("coin"));
    let refused = items.place(coin, Tile(99)).unwrap_err();
    assert_eq!(refused.reason(), Reason::RegionUnloaded);
    let refused = items.place_inside(refused.into_object().unwrap(), chest).unwrap_err();
    assert_eq!(refused.reason(), Reason::Gone);
    let refused = world().place(refused.into_object().unwrap(), Hand).unwrap_err();
    assert_eq!(refused.reason(), Reason::Gone);
    items.place(refused.into_object().unwrap(), Hand).unwrap();
    assert_eq!(names(items.iter()), ["coin"]);
}

#[test]
fn a_container_cannot_go_inside_itself() {
    let mut items = world();
    let outer = put(&mut items, item("bag"), Hand);
    let middle = put_inside(&mut items, item("bag"), outer);
    let inner = put_inside(&mut items, item("bag"), middle);
    let mut bag = items.detach(outer).unwrap();
    for container in [outer, middle, inner] {
        let refused = items.place_inside(bag, container).unwrap_err();
        assert_eq!(refused.reason(), Reason::InsideItself);
        let refused = items.merge(refused.into_object().unwrap(), container).unwrap_err();
        assert_eq!(refused.reason(), Reason::InsideItself);
        bag = refused.into_object().unwrap();
    }
}

#[test]
fn whatever_an_attempt_hands_back_takes_the_same_position() {
    let mut items = world();
    let [_, log, _] = ["a", "log", "z"].map(|name| put(&mut items, item(name), Tile(1)));
    items.attempt_detach(log, |_, log| Some(log)).unwrap();
    assert_eq!(names(items.at(&Tile(1))), ["a", "log", "z"]);

    let burn = |items: &mut Items, _log| {
        put(items, item("smoke"), Tile(1));
        Some(items.spawn(item("ash")))
    };
    items.attempt_detach(log, burn).unwrap();
    assert_eq!(names(items.at(&Tile(1))), ["a", "ash", "z", "smoke"]);
    assert_eq!(items.get(log), None);
}

#[test]
fn an_attempt_whose_position_is_gone_hands_the_object_to_the_caller() {
    let mut items = world();
    let chest = put(&mut items, item("chest"), Hand);
    let bomb = put_inside(&mut items, item("bomb"), chest);
    let refused = items.attempt_detach(bomb, |items, bomb| items.destroy(chest).ok().and(Some(bomb))).unwrap_err();
    assert_eq!(refused.reason(), Reason::Gone);
    items.place(refused.into_object().unwrap(), Tile(0)).unwrap();

    let unload = |items: &mut Items, bomb| items.unload(&0, |_| Ok(Some(bomb))).unwrap();
    let refused = items.attempt_detach(bomb, unload).unwrap_err();
    assert_eq!(refused.reason(), Reason::RegionUnloaded);
    assert_eq!(refused.into_object().unwrap().cache_ref(), bomb);
}

#[test]
fn objects_can_be_removed_while_iterating() {
    let mut items = world();
    let names_before = ["keep", "rot", "take", "bomb", "victim", "last"];
    let [.., victim, _] = names_before.map(|name| put(&mut items, item(name), Tile(0)));
    let bag = put(&mut items, item("bag"), Hand);
    let mut visited = Vec::new();
    let mut visit = |items: &mut Items, object: Detached<Item>| {
        visited.push(items[&object].name.clone());
        match &*items[&object].name {
            "rot" => None,
            "take" => items.place_inside(object, bag).err()?.into_object(),
            "bomb" => {
                items.destroy(victim).unwrap();
                put(items, item("crater"), Tile(0));
                None
            }
            _ => Some(object),
        }
    };
    items.attempt_each_at(&Tile(0), &mut visit).unwrap();
    assert_eq!(visited, ["keep", "rot", "take", "bomb", "last"]);
    assert_eq!(names(items.at(&Tile(0))), ["keep", "last", "crater"]);

    put_inside(&mut items, item("stone"), bag);
    items.attempt_each_inside(bag, |items, object| (items[&object].name == "stone").then_some(object)).unwrap();
    assert_eq!(names(items.contents(bag)), ["stone"]);
}

#[test]
fn templates_and_temporaries_cannot_be_placed() {
    let mut items = world();
    let (template, temporary) = (items.spawn_template(stack("nail", 9)), items.spawn_temporary(stack("nail", 9)));
    for fake in [template, temporary] {
        assert_eq!(reason(items.detach(fake)), Reason::NotPlaceable);
        assert_eq!(reason(items.split(fake, 1)), Reason::NotPlaceable);
        assert_eq!(reason(items.attempt_detach(fake, |_, _| panic!("detached"))), Reason::NotPlaceable);
        assert_eq!(reason(items.attempt_split(fake, 1, |_, _| panic!("split"))), Reason::NotPlaceable);
    }
    assert_eq!(items.location(template), Some(Location::Template));
    assert_eq!(items.location(temporary), Some(Location::Temporary));
    assert_eq!(items.iter().count(), 0);
}

#[test]
fn temporaries_die_with_the_turn_and_templates_last() {
    let mut items = world();
    let (template, temporary) = (items.spawn_template(item("sample")), items.spawn_temporary(item("preview")));
    let inside = put_inside(&mut items, item("inside"), temporary);
    let tracked: [SafeRef<Item>; 3] = [template, temporary, inside].map(|object| items.safe_ref(object).unwrap());
    assert_eq!(tracked.map(|safe| items.status(safe)), [Status::Live; 3]);
    let saved_mid_turn: Items = reload(&items);
    items.end_turn();
    for items in [&items, &saved_mid_turn] {
        assert_eq!(tracked.map(|safe| items.status(safe)), [Status::Live, Status::Destroyed, Status::Destroyed]);
        assert_eq!(names(items.templates()), ["sample"]);
    }
    items.destroy(template).unwrap();
    assert_eq!(items.templates().count(), 0);
}

#[test]
fn containers_nest_fifty_thousand_deep_on_a_small_stack() {
    let play = || {
        let (mut items, mut files) = (world(), Files::default());
        let outermost = put(&mut items, item("box"), Tile(0));
        let innermost = (1..50_000).fold(outermost, |container, _| put_inside(&mut items, item("box"), container));
        let [outermost, innermost] = [outermost, innermost].map(|object| items.safe_ref(object).unwrap());
        let mut items: Items = reload(&items);
        files.unload(&mut items, 0);
        files.load(&mut items, 0);
        assert_eq!(items.place_of(innermost), Some(&Tile(0)));
        assert_eq!(items.descendants(outermost).count(), 49_999);
        drop(items.detach(outermost).unwrap());
        assert_eq!(items.status(innermost), Status::Destroyed);
        items.end_turn();
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(play).unwrap().join().unwrap();
}
