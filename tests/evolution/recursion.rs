//! A recursive type's rows are interleaved with its descendants', so its changes are the hardest.

use fastrand::Rng;
use savegame::{Load, Loader, Save};
use savegame_test_support::reload;

use crate::reload_with;

#[derive(Save, Load, Debug)]
struct Tree {
    left: Vec<Tree>,
    label: String,
    right: Option<Box<Tree>>,
    weight: u32,
}

impl Tree {
    fn random(rng: &mut Rng, depth: u32) -> Self {
        Self {
            left: (0..rng.u32(0..=depth.min(3))).map(|_| Self::random(rng, depth - 1)).collect(),
            label: rng.u16(..).to_string(),
            right: (depth > 0 && rng.bool()).then(|| Box::new(Self::random(rng, depth - 1))),
            weight: rng.u32(..),
        }
    }
}

/// Checks that random trees load as `expected` converts them.
#[track_caller]
fn assert_converts<New: Load + PartialEq + std::fmt::Debug>(expected: fn(&Tree) -> New) {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let trees = [Tree::random(rng, 6), Tree::random(rng, 3)];
        assert_eq!(reload::<[New; 2]>(&trees), trees.each_ref().map(expected), "seed {seed}");
    }
}

#[test]
fn recursive_fields_change_places() {
    #[derive(Load, Debug, PartialEq)]
    struct New {
        weight: u32,
        right: Option<Box<Self>>,
        label: String,
        left: Vec<Self>,
    }
    fn convert(old: &Tree) -> New {
        let (left, right) = (old.left.iter().map(convert).collect(), old.right.as_deref().map(convert).map(Box::new));
        New { weight: old.weight, right, label: old.label.clone(), left }
    }
    assert_converts(convert);
}

#[test]
fn a_plain_field_moves_across_a_recursive_one_and_another_is_added() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, weight)]
    struct New {
        label: String,
        left: Vec<Self>,
        #[since(2, default = 1 + left.iter().map(|child| child.size).sum::<usize>())]
        size: usize,
        right: Option<Box<Self>>,
    }
    fn convert(old: &Tree) -> New {
        let left: Vec<New> = old.left.iter().map(convert).collect();
        let size = 1 + left.iter().map(|child| child.size).sum::<usize>();
        New { label: old.label.clone(), left, size, right: old.right.as_deref().map(convert).map(Box::new) }
    }
    assert_converts(convert);
}

#[test]
fn a_recursive_field_is_dropped_with_all_below_it() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, left, label)]
    struct New {
        right: Option<Box<Self>>,
        weight: u32,
    }
    fn convert(old: &Tree) -> New {
        New { right: old.right.as_deref().map(convert).map(Box::new), weight: old.weight }
    }
    assert_converts(convert);
}

#[test]
fn a_type_stops_being_recursive() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, left, label, right)]
    struct New {
        weight: u32,
    }
    assert_converts(|old| New { weight: old.weight });
}

#[test]
fn a_removed_recursive_field_is_merged_into_another() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, right: Option<Box<Self>>, label)]
    #[migrate(2, children.extend(right.map(|right| *right)))]
    struct New {
        #[until(2, name = "left")]
        children: Vec<Self>,
        weight: u32,
    }
    fn convert(old: &Tree) -> New {
        New { children: old.left.iter().chain(old.right.as_deref()).map(convert).collect(), weight: old.weight }
    }
    assert_converts(convert);
}

#[test]
fn the_root_and_its_descendants_become_different_types() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, right, weight)]
    struct Root {
        left: Vec<Chain>,
        label: String,
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, left, label)]
    struct Chain {
        weight: u32,
        right: Option<Box<Self>>,
    }
    fn chain(old: &Tree) -> Chain {
        Chain { weight: old.weight, right: old.right.as_deref().map(chain).map(Box::new) }
    }
    assert_converts(|old| Root { left: old.left.iter().map(chain).collect(), label: old.label.clone() });
}

#[test]
fn a_recursive_type_is_rewritten() {
    #[derive(Load, Debug, PartialEq)]
    #[until(2, ty = Tree, convert = |old| Self(format!("{old:?}")))]
    struct Text(String);
    assert_converts(|old| Text(format!("{old:?}")));
}

#[test]
fn a_recursive_variant_is_removed_or_loses_a_field() {
    #[derive(Save)]
    enum Old {
        Number(u8),
        Not(Box<Old>),
        Add { left: Box<Old>, right: Box<Old> },
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, Not => Number(0))]
    enum New {
        Add { right: Box<New>, left: Box<New> },
        Number(u8),
    }
    #[derive(Load, Debug, PartialEq)]
    enum Lossy {
        Add { right: Box<Lossy> },
        Not(Box<Lossy>),
        Number(u8),
    }
    let add = |left, right| Old::Add { left: Box::new(left), right: Box::new(right) };
    let old = add(Old::Not(Box::new(add(Old::Number(1), Old::Number(2)))), add(Old::Number(3), Old::Number(4)));

    let add = |left, right| New::Add { left: Box::new(left), right: Box::new(right) };
    assert_eq!(reload::<New>(&old), add(New::Number(0), add(New::Number(3), New::Number(4))));
    let add = |right| Lossy::Add { right: Box::new(right) };
    assert_eq!(reload_with::<Lossy>(Loader::new().lenient(), &old).0, add(add(Lossy::Number(4))));
}

#[test]
fn a_type_that_is_gone_from_a_field_may_now_hold_its_old_parent() {
    #[derive(Save)]
    struct OldRider {
        horse: OldHorse,
    }
    #[derive(Save)]
    struct OldHorse {
        speed: u8,
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, horse: Horse)]
    struct Rider {
        #[since(2, default = horse.speed)]
        speed: u8,
    }
    #[derive(Load)]
    struct Horse {
        speed: u8,
        #[since(2)]
        _rider: Option<Rider>,
    }
    let old: Vec<_> = (0..100).map(|speed| OldRider { horse: OldHorse { speed } }).collect();
    assert_eq!(reload::<Vec<Rider>>(&old), Vec::from_iter((0..100).map(|speed| Rider { speed })));
}
