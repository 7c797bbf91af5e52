//! Containers that serde stores, around elements that the derive does.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::rc::{Rc, Weak};

use petgraph::stable_graph::StableGraph;
use savegame::content::{Content, ContentKind, Id, Missing};
use savegame::{
    Arena, ErrorKind, Load, LoadContext, Loader, Result, Save, Saver, Sections, Serde, SerdeAround, SerdeInOrder,
    Targeter, adapter,
};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};
use serde::{Deserialize, Serialize};
use slotmap::{DefaultKey, SlotMap};

use crate::{Bridged, bytes, digest, on_stack_of};

type Slots<T> = SlotMap<DefaultKey, T>;

#[derive(Save, Load, Clone, Debug, PartialEq, Eq, Hash)]
#[save(serde_element)]
struct Unit {
    health: u32,
}

#[derive(Save, Load, Clone, Debug, PartialEq)]
#[save(serde_element)]
enum Road {
    Dirt,
    Toll(u8),
}

#[derive(Save, Load, Debug, PartialEq)]
struct Units<C>(#[save(with = SerdeAround<Unit>)] C);

#[derive(Save, Load, Debug, PartialEq)]
struct Both<C>(#[save(with = SerdeAround<(Unit, Road)>)] C);

#[derive(Save, Load)]
struct Army<T>(#[save(with = SerdeAround<T>)] Slots<T>);

fn unit(health: u32) -> Unit {
    Unit { health }
}

fn army<T>(units: impl IntoIterator<Item = T>) -> Army<T> {
    let mut slots = Slots::new();
    units.into_iter().for_each(|unit| _ = slots.insert(unit));
    Army(slots)
}

#[test]
fn elements_keep_their_keys_and_replay_their_history() {
    #[derive(Load, Debug, PartialEq)]
    #[save(serde_element)]
    #[migrate(3, hp += u64::from(shield))]
    struct Veteran {
        #[until(2, name = "health", ty = u32)]
        hp: u64,
        #[since(2, default = 5)]
        shield: u8,
    }
    #[derive(Load)]
    struct Veterans(#[save(with = SerdeAround<Veteran>)] Slots<Veteran>);
    let mut old = army((0..1000).map(unit));
    let keys: Vec<_> = old.0.keys().collect();
    old.0.retain(|_, unit| unit.health % 3 != 0);
    let reused = old.0.insert(unit(5000));
    let new: Veterans = reload(&old);
    assert_eq!((new.0.len(), &new.0[reused]), (667, &Veteran { hp: 5005, shield: 5 }));
    for (health, key) in (0..).zip(keys) {
        assert_eq!(new.0.get(key).map(|unit| unit.hp), (health % 3 != 0).then_some(health + 5));
    }
}

#[test]
fn a_graph_has_two_kinds_of_element() {
    let mut graph = StableGraph::<Unit, Road>::new();
    let [a, gone, b] = [1, 2, 3].map(|health| graph.add_node(unit(health)));
    let roads = [graph.add_edge(a, b, Road::Toll(4)), graph.add_edge(b, a, Road::Dirt)];
    graph.remove_node(gone);
    let Both::<StableGraph<Unit, Road>>(loaded) = reload(&Both(graph));
    assert_eq!([a, gone, b].map(|node| loaded.node_weight(node).cloned()), [Some(unit(1)), None, Some(unit(3))]);
    assert_eq!(roads.map(|road| loaded[road].clone()), [Road::Toll(4), Road::Dirt]);
    assert_eq!(loaded.edge_endpoints(roads[1]), Some((b, a)));
}

#[test]
fn the_stored_form_is_a_tree_and_a_list() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    enum Hole {
        #[serde(rename = "$element")]
        Element,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    struct Parts<C, E>(#[save(with = (Serde, _))] (C, Vec<E>));
    let one = reload::<Parts<_, _>>(&Units((7u8, Some(unit(1)))));
    assert_eq!(one, Parts(((7u8, Some(Hole::Element)), vec![unit(1)])));
    let two = reload::<Parts<_, _>>(&Both((Road::Dirt, unit(1))));
    assert_eq!(two, Parts(((Hole::Element, Hole::Element), vec![(None, Some(Road::Dirt)), (Some(unit(1)), None)])));

    let loads = |holes, elements: &[(Option<Unit>, Option<Road>)]| {
        refusal::<Both<Vec<Unit>>>(&Parts((Vec::from_iter((0..holes).map(|_| Hole::Element)), elements.to_vec())))
    };
    assert_mentions(&loads(2, &[(Some(unit(1)), None)]), &["one `$element` for each"]);
    assert_mentions(&loads(0, &[(Some(unit(1)), None)]), &["one `$element` for each"]);
    assert_mentions(&loads(1, &[(None, None)]), &["exactly one"]);
    assert_mentions(&loads(1, &[(Some(unit(1)), Some(Road::Dirt))]), &["exactly one"]);
    assert_mentions(&loads(1, &[(None, Some(Road::Dirt))]), &["another kind", "Unit"]);
}

#[test]
fn containers_nest_in_their_own_elements_as_deep_as_the_limit_allows() {
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Squad<T = u32>(T, #[save(with = SerdeAround<Squad<T>>)] Slots<Squad<T>>);
    fn numbers(squad: &Squad) -> Vec<u32> {
        [squad.0].into_iter().chain(squad.1.values().flat_map(numbers)).collect()
    }
    fn chain(depth: u32) -> Squad {
        let alone = |number| Squad(number, Slots::new());
        (0..depth).fold(alone(0), |inner, level| Squad(level, army([alone(1000 + level), inner, alone(level)]).0))
    }
    on_stack_of(1024, || {
        assert_eq!(numbers(&reload(&chain(240))), numbers(&chain(240)));
        assert_eq!(savegame::to_bytes(&chain(300)).unwrap_err().kind(), ErrorKind::LimitExceeded);
    });
}

#[test]
fn elements_span_blocks() {
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Chunk(Vec<u64>);
    let old = army((0..600).map(|number| Chunk(vec![number; 512])));
    let new: Army<Chunk> = reload(&old);
    assert!(new.0.len() == 600 && old.0.iter().all(|(key, chunk)| new.0[key].0 == chunk.0));
}

#[test]
fn equal_hash_tables_give_equal_bytes() {
    type Tables = (HashMap<u32, HashMap<String, Unit>>, HashSet<Unit>, HashMap<Unit, (Road, HashSet<Unit>)>);
    let tables = || -> Both<Tables> {
        let named = |key| (0..5).map(|name| (name.to_string(), unit(key * 5 + name))).collect();
        let set = |first| (first..first + 20).map(unit).collect();
        let by_unit = (0..20).map(|key| (unit(key), (Road::Toll(20 - key as u8), set(key)))).collect();
        Both(((0..20).map(|key| (key, named(key))).collect(), set(0), by_unit))
    };
    assert_round_trip(&tables());
    assert_eq!(bytes(&tables()), bytes(&tables()));
}

#[test]
fn shared_objects_are_numbered_whatever_a_hash_tables_order() {
    #[derive(Save, Load, PartialEq, Eq, Hash)]
    #[save(serde_element)]
    struct Owner(#[target] Rc<u32>);
    #[derive(Save, Load)]
    struct Owners(#[save(with = SerdeAround<Owner>)] HashMap<Owner, Owner>);
    let owners = || Owners((0..30).map(Rc::new).map(|shared| (Owner(shared.clone()), Owner(shared))).collect());
    assert_eq!(bytes(&owners()), bytes(&owners()));
    let loaded: Owners = reload(&owners());
    assert!(loaded.0.len() == 30 && loaded.0.iter().all(|(key, value)| Rc::ptr_eq(&key.0, &value.0)));
}

#[test]
fn keys_that_would_load_as_one_are_refused() {
    #[derive(Save, Load, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[save(serde_element)]
    struct Key(u8, #[save(skip)] u8);
    #[derive(Save, Load)]
    struct Keys<C>(#[save(with = SerdeAround<Key>)] C);
    let (alike, apart) = (|| [(Key(1, 0), 0u8), (Key(1, 1), 0)], || [(Key(1, 0), 0u8), (Key(2, 0), 0)]);
    assert_mentions(&savegame::to_bytes(&Keys(HashMap::from(alike()))).unwrap_err(), &["would load as one"]);
    assert!(reload::<Keys<BTreeMap<Key, u8>>>(&Keys(BTreeMap::from(apart()))).0 == BTreeMap::from(apart()));

    // Values that differ, in the tree or in their elements, do not tell the keys apart.
    let entries = |last| [(Key(1, 0), (0, Key(5, 0))), (Key(2, 0), (1, Key(6, 0))), (Key(last, 1), (2u8, Key(7, 0)))];
    let save = |last| {
        [
            savegame::to_bytes(&Keys(BTreeMap::from(entries(last)))),
            savegame::to_bytes(&Keys(HashMap::from(entries(last)))),
            savegame::to_bytes(&Keys(BTreeSet::from(entries(last).map(|(key, _)| key)))),
            savegame::to_bytes(&Keys(HashMap::from([(0u8, BTreeMap::from(entries(last)))]))),
        ]
    };
    assert!(save(3).iter().all(Result::is_ok));
    save(1).into_iter().for_each(|saved| assert_mentions(&saved.unwrap_err(), &["would load as one"]));
}

#[test]
fn keys_that_a_load_tells_apart_again_are_kept() {
    thread_local!(static SERIAL: Cell<u8> = const { Cell::new(0) });
    #[derive(Save, Load, PartialEq, Eq, PartialOrd, Ord)]
    #[save(serde_element)]
    struct Key(u8, #[save(skip = SERIAL.replace(SERIAL.get() + 1))] u8);
    #[derive(Save, Load)]
    struct Keys(#[save(with = SerdeAround<Key>)] BTreeSet<Key>);
    assert_eq!(reload::<Keys>(&Keys([Key(1, 0), Key(1, 1)].into())).0.len(), 2);
}

#[test]
fn a_hash_map_can_keep_its_order() {
    type Fixed<V> = HashMap<u32, V, BuildHasherDefault<DefaultHasher>>;
    #[derive(Save, Load)]
    struct InOrder<A, B>(#[save(with = SerdeInOrder)] A, #[save(with = SerdeAround<Unit, SerdeInOrder>)] B);
    let (plain, units): (Fixed<u8>, Fixed<Unit>) = (0..50).map(|key| ((key, 0), (key, unit(key)))).unzip();
    let old = InOrder(plain, units);
    let InOrder::<indexmap::IndexMap<u32, u8>, indexmap::IndexMap<u32, Unit>>(plain, units) = reload(&old);
    assert!(!old.0.keys().is_sorted() && plain.iter().eq(&old.0) && units.iter().eq(&old.1));

    #[derive(Save)]
    struct Unsorted(#[save(with = SerdeInOrder)] Fixed<u8>);
    #[derive(Load)]
    struct Sorted(#[save(serde)] Fixed<u8>);
    assert_eq!(reload::<Sorted>(&Unsorted(old.0.clone())).0, old.0);
    assert_ne!(digest(&Unsorted(old.0.clone())), digest(&Bridged { held: old.0 }));
}

#[test]
fn elements_pass_through_serdes_buffer_and_reordered_fields() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Either {
        Text(String),
        Number(u64),
        Unit(Unit),
        Road(Road),
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, Either>,
        leader: Unit,
    }
    let rest = [Either::Road(Road::Toll(1)), Either::Number(0), Either::Unit(unit(2)), Either::Text("t".into())];
    assert_round_trip(&Both(Flat { rest: (0..).map(|key| format!("k{key}")).zip(rest).collect(), leader: unit(3) }));
}

#[test]
fn content_ids_follow_their_names() {
    struct Item;
    impl ContentKind for Item {
        const NAME: &str = "item";
    }
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Hand(Option<Id<Item>>);
    let content = |names: &[&str]| {
        let mut builder = Content::builder();
        names.iter().for_each(|name| _ = builder.register::<Item>(name));
        builder.on_missing(Missing::<Item>::Remove);
        builder.build().unwrap()
    };
    let (old, new) = (content(&["axe", "bow"]), content(&["rope", "net", "axe"]));
    let saved = Saver::new().content(&old).to_bytes(&army(["bow", "axe"].map(|name| Hand(old.id(name))))).unwrap();
    let (hands, _) = Loader::new().content(&new).from_bytes::<Army<Hand>>(&saved).unwrap();
    assert_eq!(Vec::from_iter(hands.0.values().map(|hand| hand.0)), [None, new.id("axe")]);
}

#[test]
fn pointers_are_shared_with_the_rest_of_the_save() {
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Guard(#[target] Rc<RefCell<u8>>, #[target] Weak<RefCell<u8>>);
    let post = Rc::new(RefCell::new(7));
    let old = (army([(); 2].map(|()| Guard(post.clone(), Rc::downgrade(&post)))), post);
    let (guards, post): (Army<Guard>, Rc<RefCell<u8>>) = reload(&old);
    assert_eq!((Rc::strong_count(&post), Rc::weak_count(&post), guards.0.len()), (3, 2, 2));
}

#[test]
fn appending_remaps_what_it_can_reach_and_counts_the_rest() {
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Wire(#[target] Targeter<Pole>, #[target] Cell<Targeter<Pole>>);
    #[derive(Save, Load, Default)]
    struct Pole {
        #[save(with = SerdeAround<Wire>)]
        slots: Slots<Wire>,
        #[save(with = Option<SerdeAround<Wire>>)]
        list: Option<Vec<Wire>>,
        #[save(with = SerdeAround<(Unit, Wire)>)]
        graph: StableGraph<Wire, Unit>,
    }
    let mut pasted = Arena::new();
    let old = pasted.insert(Pole::default());
    let (pole, wire) = (&mut pasted[old], || Wire(old, Cell::new(old)));
    let (key, node) = (pole.slots.insert(wire()), pole.graph.add_node(wire()));
    pole.list = Some(vec![wire()]);

    let mut world: Arena<Pole> = (0..3).map(|_| Pole::default()).collect();
    let remap = world.append(reload(&pasted));
    let new = remap.get(old).unwrap();
    let wires = [&world[new].slots[key], &world[new].list.as_ref().unwrap()[0], &world[new].graph[node]];
    assert_eq!(wires.map(|wire| (wire.0, wire.1.get())), [(new, new), (new, new), (old, new)]);
    assert_eq!(remap.missed(), 1);
}

#[test]
fn staged_removals_reach_an_arena_in_an_element() {
    #[derive(Save, Load)]
    #[save(on_load = Self::leave)]
    struct Ghost;
    impl Ghost {
        fn leave(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.stage_own_removal::<Self>(0)
        }
    }
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct House(Arena<Ghost>);
    let houses: Army<House> = reload(&army([House(Arena::from_iter([Ghost]))]));
    assert_eq!(Vec::from_iter(houses.0.values().map(|house| house.0.len())), [0]);
}

#[test]
fn in_another_format_an_element_is_a_save_of_its_own() {
    #[derive(Load)]
    #[save(serde_element)]
    #[migrate(2, health *= 10)]
    struct Stronger {
        health: u32,
    }
    let json = serde_json::to_string(&[unit(7)]).unwrap();
    assert_eq!(serde_json::from_str::<[Stronger; 1]>(&json).unwrap()[0].health, 70);
    assert!(serde_json::from_str::<Unit>("[255, 101, 108, 116, 0, 0, 0, 0]").is_err());

    // That holds while a save is running, too.
    #[derive(Debug, PartialEq)]
    struct AsJson(Unit);
    impl Serialize for AsJson {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serde_json::to_string(&self.0).unwrap().serialize(serializer)
        }
    }
    impl<'de> Deserialize<'de> for AsJson {
        fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            String::deserialize(deserializer).map(|json| Self(serde_json::from_str(&json).unwrap()))
        }
    }
    assert_round_trip(&Units((unit(1), AsJson(unit(2)), unit(3))));
}

#[test]
fn an_element_can_keep_its_serde_form_outside_its_container() {
    #[derive(Save, Load, Serialize, Deserialize, Debug, PartialEq)]
    #[save(serde_element(with = Self))]
    #[serde(remote = "Self")]
    struct Scout {
        hp: u8,
        #[save(serde)]
        relief: Option<Box<Scout>>,
    }
    #[derive(Serialize)]
    struct Shipped {
        hp: u8,
    }
    #[derive(Save, Load)]
    struct Moved {
        #[until(2, with = Serde)]
        #[save(with = SerdeAround<Scout>)]
        held: Slots<Scout>,
    }
    let mut held = Slots::new();
    let [gone, kept] = [1, 7].map(|hp| held.insert(Shipped { hp }));
    held.remove(gone);
    let mut moved: Moved = reload(&Bridged { held });
    assert_eq!(serde_json::to_string(&moved.held[kept]).unwrap(), r#"{"hp":7,"relief":null}"#);
    moved.held[kept].relief = Some(Box::new(serde_json::from_str(r#"{"hp":2}"#).unwrap()));
    assert!(reload::<Moved>(&moved).held.iter().eq(&moved.held));

    #[derive(Load)]
    struct Parts(#[save(with = (Serde, _))] (serde::de::IgnoredAny, Vec<Scout>));
    assert_eq!(reload::<Parts>(&Army(moved.held)).0.1[0].hp, 7);
}

#[test]
fn a_section_can_be_such_a_container() {
    let (mut sections, slots) = (Sections::new(), army([unit(7)]).0);
    sections.register_through::<Slots<Unit>>("units", adapter!(SerdeAround<Unit>)).unwrap();
    let saved = bytes(&sections.lend().with_through("units", &slots, adapter!(SerdeAround<Unit>)));
    let (loaded, _) = Loader::new().sections(&sections).from_bytes::<Sections>(&saved).unwrap();
    assert!(loaded.get::<Slots<Unit>>("units").unwrap().iter().eq(&slots));
}

#[test]
fn an_error_has_the_path_to_the_element() {
    #[derive(Save, Load)]
    #[save(serde_element)]
    struct Narrow {
        #[until(2, ty = u32)]
        health: u8,
    }
    assert_mentions(&refusal::<Army<Narrow>>(&army([1, 300].map(unit))), &["1[1]", "health"]);
}
