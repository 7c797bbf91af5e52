//! Fields that move from a child to its parent.

use savegame::{Load, Loader, Save};
use savegame_test_support::{assert_mentions, refusal, reload};

use crate::{reload_both_ways, reload_with};

#[derive(Save, Clone, Copy)]
struct FirstMap {
    seed: u32,
    depth: u8,
}

#[derive(Save, Load, Debug, PartialEq)]
#[migrate(3, depth *= 10)]
#[removed(4, #[until(2, ty = u8)] depth: u32)]
struct Map {
    seed: u32,
}

#[derive(Save)]
struct Holder<T> {
    map: T,
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(2, map.depth: u32)]
struct Game {
    map: Map,
    #[since(2, default = depth + 1)]
    level: u32,
}

fn first(depth: u8) -> FirstMap {
    FirstMap { seed: 7, depth }
}

#[test]
fn each_parent_gets_its_own_childs_value_after_that_childs_history() {
    let old: Vec<_> = (0..600).map(|n| (Holder { map: first(n as u8) }, first(9))).collect();
    let (games, _) = reload_both_ways::<Vec<(Game, Map)>>(&old);
    assert!(games.iter().map(|(game, _)| game.level).eq((0..600).map(|n| n % 256 * 10 + 1)));
    assert_eq!(reload::<Vec<(Game, Map)>>(&games), games);
}

#[test]
fn a_jump_gives_what_stepping_gives() {
    #[derive(Save, Load)]
    #[migrate(3, depth *= 10)]
    struct ThirdMap {
        seed: u32,
        #[until(2, ty = u8)]
        depth: u32,
    }
    #[derive(Save, Load)]
    struct Third {
        map: ThirdMap,
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, map.depth: u32)]
    #[migrate(3, level *= 2)]
    struct Last {
        #[until(3, name = "map")]
        land: Box<Map>,
        #[since(2, default = depth + 1)]
        level: u32,
    }

    let old = Holder { map: first(200) };
    let stepped: Last = reload(&reload::<Game>(&reload::<Third>(&old)));
    assert_eq!((stepped.level, &stepped), (4002, &reload(&old)));
}

#[test]
fn paths_run_through_several_structs_and_tell_siblings_apart() {
    #[derive(Save)]
    struct OldWorld {
        surface: FirstMap,
        spare: Vec<FirstMap>,
        cave: (FirstMap,),
        hell: FirstMap,
    }
    #[derive(Load, Debug, PartialEq)]
    #[save(transparent)]
    struct Wrapped(Map);
    #[derive(Load, Debug, PartialEq)]
    struct World {
        hell: Wrapped,
        #[until(2, name = "surface")]
        top: Map,
        spare: Vec<Map>,
        cave: (Map,),
    }
    #[derive(Save)]
    enum OldState {
        Playing { world: OldWorld },
    }
    #[derive(Load, Debug, PartialEq)]
    enum State {
        #[removed(2, world.top.depth: u32, world.hell.depth as lowest: u32)]
        Playing {
            world: World,
            #[since(2, default = [depth, lowest])]
            depths: [u32; 2],
        },
    }

    let world = || OldWorld { surface: first(1), spare: vec![first(2)], cave: (first(3),), hell: first(4) };
    let old: Vec<_> = (0..40).map(|_| OldState::Playing { world: world() }).collect();
    for State::Playing { depths, .. } in reload_both_ways::<Vec<State>>(&old).0 {
        assert_eq!(depths, [10, 40]);
    }
}

#[test]
fn a_child_that_holds_parents_does_not_mix_up_their_values() {
    #[derive(Save)]
    struct OldRoom {
        door: OldDoor,
    }
    #[derive(Save)]
    struct OldDoor {
        name: String,
        beyond: Vec<OldRoom>,
        last: Option<Box<OldDoor>>,
    }
    #[derive(Load)]
    #[removed(2, door.name: String)]
    struct Room {
        door: Door,
        #[since(2, default = name)]
        title: String,
    }
    #[derive(Load)]
    #[migrate(2, name += "!")]
    #[removed(3, name: String)]
    struct Door {
        beyond: Vec<Room>,
        last: Option<Box<Door>>,
    }

    let bare = |name: &str| OldDoor { name: name.into(), beyond: Vec::new(), last: None };
    let inner = ["a", "b"].map(|name| OldRoom { door: bare(name) });
    let room: Room =
        reload(&OldRoom { door: OldDoor { beyond: inner.into(), last: Some(bare("no").into()), ..bare("hall") } });
    assert_eq!([&room.title, &room.door.beyond[0].title, &room.door.beyond[1].title], ["hall!", "a!", "b!"]);
    assert!(room.door.last.is_some());
}

#[test]
fn a_child_that_uses_the_field_too_hands_over_a_clone_even_once_it_is_rewritten() {
    #[derive(Save)]
    struct Named {
        name: String,
    }
    #[derive(Load)]
    #[removed(2, name: String)]
    struct Lettered {
        #[since(2, default = name.into_bytes())]
        letters: Vec<u8>,
    }
    #[derive(Load, Debug, PartialEq)]
    #[until(3, ty = Lettered, convert = |old| Self::Of(old.letters.len()))]
    enum Length {
        Of(usize),
    }
    #[derive(Load)]
    #[removed(2, map.name: String)]
    struct Parent {
        map: Length,
        #[since(2, default = name)]
        title: String,
    }

    let parent: Parent = reload(&Holder { map: Named { name: "fen".into() } });
    assert_eq!((parent.map, &*parent.title), (Length::Of(3), "fen"));
}

#[test]
fn a_field_can_move_up_twice() {
    #[derive(Load)]
    #[removed(2, map.depth: u32)]
    struct Top {
        map: Game,
        #[since(2, default = depth)]
        copy: u32,
    }

    let top: Top = reload(&Holder { map: Holder { map: first(3) } });
    assert_eq!((top.copy, top.map.level), (30, 31));
}

#[test]
fn a_save_from_before_the_child_was_added_takes_the_paths_own_default() {
    #[derive(Save)]
    struct Empty {}
    #[derive(Load)]
    #[removed(3, #[since(2, default = 5)] map.depth: u32)]
    struct Later {
        #[since(2, default = Map { seed: 0 })]
        map: Map,
        #[since(3, default = depth)]
        level: u32,
    }
    #[derive(Save)]
    struct Between {
        #[since(2)]
        map: Map,
    }

    let later: Later = reload(&Empty {});
    assert_eq!((later.map.seed, later.level), (0, 5));
    let between = Between { map: Map { seed: 1 } };
    assert_mentions(&refusal::<Later>(&between), &["`Later.map.depth`", "after the child removed it"]);
    assert_eq!(reload_with::<Later>(Loader::new().lenient(), &between).0.level, 5);
}

#[test]
fn an_earlier_step_that_swaps_children_swaps_their_moved_fields() {
    #[derive(Load)]
    #[migrate(2, { std::mem::swap(&mut upper, &mut lower); std::mem::swap(&mut depth, &mut lower_depth) })]
    #[removed(3, upper.depth: u32, lower.depth as lower_depth: u32)]
    struct Swapped {
        upper: Map,
        lower: Map,
        #[since(3, default = [depth, lower_depth])]
        depths: [u32; 2],
    }
    #[derive(Save)]
    struct First {
        upper: FirstMap,
        lower: FirstMap,
    }
    let [upper, lower] = [1, 2].map(|depth| FirstMap { seed: depth.into(), depth });
    let Swapped { upper, lower, depths } = reload(&First { upper, lower });
    assert_eq!((upper.seed, lower.seed, depths), (2, 1, [20, 10]));
}
