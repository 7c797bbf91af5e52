use std::collections::BTreeMap;

use indexmap::IndexMap;
use savegame::content::{Content, ContentKind};
use savegame::inspect::SaveFile;
use savegame::{Arena, Limits, Save, Saver};
use savegame_test_support::counting::measure;

use crate::open;
use crate::reading::{Bridged, Camera, State, house, player, world};

/// Also checks that each path leads to a value in the saves that are said to have one.
#[track_caller]
fn diff(left: &impl Save, right: &impl Save) -> Vec<String> {
    let (left, right) = (open(left), open(right));
    let differences = left.diff(&right, usize::MAX).unwrap();
    for difference in &differences {
        assert_eq!(left.get(&difference.path).unwrap().is_some(), difference.left.is_some(), "{difference}");
        assert_eq!(right.get(&difference.path).unwrap().is_some(), difference.right.is_some(), "{difference}");
    }
    differences.iter().map(ToString::to_string).collect()
}

#[test]
fn equal_saves_have_no_differences() {
    assert_eq!(diff(&world(), &world()), [""; 0]);
    assert_eq!(diff(&f32::NAN, &f32::NAN), [""; 0]);
}

#[test]
fn each_difference_has_its_path_and_both_values() {
    let mut changed = world();
    let (_, knight) = changed.players.iter_mut().next().unwrap();
    (knight.state, knight.pet) = (State::Walking { speed: 0.25 }, None);
    changed.players.iter_mut().nth(1).unwrap().1.state = State::At(1, 2);
    changed.stock.insert("coal".into(), 1);
    changed.names.insert(7, 'y');
    assert_eq!(
        diff(&world(), &changed),
        [
            "players[1].state.Walking.speed: 1.5 != 0.25",
            r#"players[1].pet: Some(Player { name: "cat", state: At(-3, 4), pet: None, rival: Targeter(null) }) != None"#,
            "players[2].state: Idle != At(1, 2)",
            r#"stock["coal"]: (absent) != 1"#,
            "names[key=7]: 'x' != 'y'",
        ]
    );
    assert_eq!(open(&world()).diff(&open(&changed), 2).unwrap().len(), 2);
    assert_eq!(open(&world()).diff(&open(&changed), 0).unwrap().len(), 0);
}

#[test]
fn floats_are_compared_by_their_bits() {
    let (left, right) = ([0.0, f32::from_bits(0x7fc0_0000)], [-0.0, f32::from_bits(0x7fc0_0001)]);
    assert_eq!(diff(&left, &right), ["[0]: 0.0 != -0.0", "[1]: NaN(0x7fc00000) != NaN(0x7fc00001)"]);
    assert_eq!(diff(&1.0f32, &1.0f64), ["1.0 != 1.0 (of another type)"]);
}

#[test]
fn lists_of_different_lengths_show_what_one_lacks() {
    assert_eq!(diff(&(vec![1u8], 5u8), &(vec![1u8, 2], 6u8)), ["0[1]: (absent) != 2", "1: 5 != 6"]);
}

#[test]
fn fields_are_matched_by_name_across_versions() {
    #[derive(Save)]
    struct Old {
        items: Vec<u8>,
        armor: u8,
        health: u8,
    }
    #[derive(Save)]
    struct New {
        health: i64,
        mana: u8,
        items: Vec<u8>,
    }
    let mut found =
        diff(&Old { items: vec![1, 2], armor: 3, health: 9 }, &New { health: 9, mana: 4, items: vec![1, 5] });
    found.sort();
    assert_eq!(found, ["armor: 3 != (absent)", "items[1]: 2 != 5", "mana: (absent) != 4"]);
}

#[test]
fn the_order_of_a_map_counts() {
    let (left, right) = (IndexMap::from([('a', 1u8), ('b', 2)]), IndexMap::from([('b', 2u8), ('a', 1)]));
    let found = diff(&left, &right);
    assert!(found == ["['a']: entry 0 != entry 1"] || found == ["['b']: entry 1 != entry 0"], "{found:?}");
}

#[test]
fn generations_and_the_free_list_count() {
    let arena = |removed: [usize; 2]| {
        let mut arena = Arena::new();
        let handles = [arena.insert(0u8), arena.insert(1), arena.insert(2)];
        removed.iter().for_each(|&index| assert!(arena.remove(handles[index]).is_some()));
        arena
    };
    assert_eq!(
        diff(&arena([0, 2]), &arena([2, 0])),
        ["slot 2 is refilled before slot 0 != slot 0 is refilled before slot 2"]
    );
    assert_eq!(diff(&arena([0, 2]), &arena([0, 1])), ["[1]: 1 != vacant", "[2]: vacant != 2"]);
    let (mut fresh, mut reused) = (Arena::new(), Arena::new());
    let first = reused.insert(player("a", State::Idle));
    reused.remove(first);
    [&mut fresh, &mut reused].into_iter().for_each(|arena| assert!(!arena.insert(player("a", State::Idle)).is_null()));
    assert_eq!(diff(&fresh, &reused), ["[0]: generation 1 != generation 3"]);
}

#[test]
fn ids_are_compared_by_name() {
    struct Tool;
    impl ContentKind for Tool {
        const NAME: &str = "tool";
    }
    let save = |names: [&str; 2], picks: [usize; 2]| {
        let mut content = Content::builder();
        let ids = names.map(|name| content.register::<Tool>(name));
        let bytes = Saver::new().content(&content.build().unwrap()).to_bytes(&picks.map(|pick| ids[pick]));
        SaveFile::from_bytes(bytes.unwrap(), Limits::default()).unwrap()
    };
    let found = save(["axe", "saw"], [0, 0]).diff(&save(["saw", "axe"], [1, 0]), 9).unwrap();
    assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>(), [r#"[1]: "axe" != "saw""#]);
}

#[test]
fn shared_objects_and_bridged_values_are_compared() {
    assert_eq!(diff(&house("cellar"), &house("attic")), [r#"#2.name: "cellar" != "attic""#]);
    let camera = |zoom| Bridged(Camera { zoom, at: vec![1] });
    assert_eq!(diff(&camera(1.0), &camera(2.0)), [r#"0["zoom"]: 1.0 != 2.0"#]);
}

#[test]
fn long_text_is_cut_around_the_difference_and_cannot_drive_a_terminal() {
    let text = |middle| format!("{}{middle}{}", "é".repeat(500), "z".repeat(500));
    let [found] = &diff(&text("\x1b[2J"), &text("B"))[..] else { panic!("one difference") };
    assert!(found.len() < 400 && found.contains(r"é\u{1b}[2Jz") && found.contains("éBz"), "{found}");
}

#[test]
fn maps_agree_with_a_plain_comparison() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let mut map =
            || (0..random.u8(..12)).map(|_| (random.u8(..10), vec![random.u8(..2)])).collect::<BTreeMap<_, _>>();
        let (left, right) = (map(), map());
        let expected = (0..10).filter(|key| left.get(key) != right.get(key)).count();
        assert_eq!(diff(&left, &right).len(), expected, "{left:?} {right:?}");
    }
}

#[test]
fn one_entry_more_does_not_put_a_large_map_in_memory() {
    let left: BTreeMap<u32, u8> = (1..30_000).map(|key| (key, 0)).collect();
    let mut right = left.clone();
    right.insert(0, 1);
    let (left, right) = (open(&left), open(&right));
    let (found, usage) = measure(|| left.diff(&right, 9).unwrap());
    assert_eq!(found.len(), 1);
    assert!(usage.peak < 1 << 20, "{}", usage.peak);
}
