//! Keys that a change of type makes equal.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use savegame::{As, ErrorKind, Load, Save};
use savegame_test_support::{assert_mentions, refusal, reload};

use crate::reload_both_ways;

#[derive(Save, Load, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum OldWood {
    Oak,
    Stone,
    Pine,
    Birch,
}

#[derive(Save, Load, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[removed(2, Oak => Wood, Pine => Wood, Birch => Wood)]
enum Stuff {
    Wood,
    Stone,
}

#[derive(Save, Load, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Tens(u8);

impl From<u8> for Tens {
    fn from(number: u8) -> Self {
        Self(number / 10)
    }
}

#[derive(Save)]
struct Old<T> {
    stock: T,
}

fn woods<V, M: FromIterator<(OldWood, V)>>(values: [V; 4]) -> M {
    [OldWood::Oak, OldWood::Stone, OldWood::Pine, OldWood::Birch].into_iter().zip(values).collect()
}

#[test]
fn values_merge_in_their_stored_order_and_are_reported() {
    #[derive(Load, Debug, PartialEq)]
    struct Chest {
        #[save(merge = |total, more| total.push_str(&more))]
        stock: HashMap<Stuff, String>,
    }

    let old: Vec<_> = (0..300).map(|_| Old { stock: woods::<_, HashMap<_, _>>(["o", "s", "p", "b"]) }).collect();
    let (chests, report) = reload_both_ways::<Vec<Chest>>(&old);
    let expected = HashMap::from([(Stuff::Wood, "opb".into()), (Stuff::Stone, "s".into())]);
    assert!(chests.len() == 300 && chests.iter().all(|chest| chest.stock == expected));
    assert!(report.to_string().ends_with("merged keys of [].stock (600)\n"), "{report}");
}

#[test]
fn it_works_through_adapters_wrappers_and_variants() {
    #[derive(Load, Debug, PartialEq)]
    #[save(transparent)]
    struct Stock(#[save(merge = std::ops::AddAssign::add_assign)] IndexMap<Stuff, u32>);

    #[derive(Save)]
    enum OldBag<M> {
        Full(Vec<M>, M),
    }
    #[derive(Load, Debug, PartialEq)]
    enum Bag {
        Full(
            Vec<Stock>,
            #[save(with = BTreeMap<_, As<u32>>, merge = |total, more| *total *= more)] BTreeMap<Stuff, u64>,
        ),
    }

    let old = || woods::<u32, BTreeMap<_, _>>([2, 3, 5, 7]);
    let Bag::Full(stocks, product) = reload(&OldBag::Full(vec![old()], old()));
    assert!(stocks[0].0.iter().eq([(&Stuff::Wood, &14), (&Stuff::Stone, &3)]));
    assert_eq!(product, [(Stuff::Wood, 70), (Stuff::Stone, 3)].into());
}

#[test]
fn a_merge_that_fails_names_its_entry() {
    #[derive(Load)]
    struct Chest {
        #[save(merge = |total, more| *total = total.checked_add(more).ok_or("too many")?)]
        stock: BTreeMap<Stuff, u8>,
    }

    let error = refusal::<Chest>(&Old { stock: woods::<u8, BTreeMap<_, _>>([200, 1, 100, 1]) });
    assert_eq!((error.kind(), error.path()), (ErrorKind::Custom, "stock[2]"));
    assert_mentions(&error, &["#[save(merge)]", "too many"]);
}

#[test]
fn an_older_map_merges_once_its_values_have_todays_type() {
    #[derive(Load, Debug, PartialEq)]
    struct Chest {
        #[until(2, ty = HashMap<Stuff, u8>)]
        #[until(3, ty = HashMap<Stuff, u16>)]
        #[save(merge = |total, more| *total = *total * 1000 + more)]
        stock: HashMap<Stuff, u32>,
    }

    let (chest, report) = reload_both_ways::<Chest>(&Old { stock: woods::<u8, HashMap<_, _>>([201, 4, 202, 203]) });
    assert_eq!(chest.stock, [(Stuff::Wood, 201_202_203), (Stuff::Stone, 4)].into());
    assert!(report.to_string().ends_with("merged keys of Chest.stock (2)\n"), "{report}");
}

#[test]
fn converted_keys_merge_as_they_would_release_by_release() {
    #[derive(Save, Load)]
    struct Second {
        #[until(2, ty = HashMap<u8, String>)]
        #[save(merge = |total, more| *total += &more)]
        stock: HashMap<Tens, String>,
    }
    #[derive(Load, Debug, PartialEq)]
    struct Third {
        #[until(2, ty = HashMap<u8, String>)]
        #[until(3, ty = HashMap<Tens, String>)]
        #[save(merge = |total, more| *total = format!("{total}{more}").into())]
        stock: HashMap<Tens, Box<str>>,
    }

    let old = Old { stock: (8..20u8).map(|key| (key, (key % 10).to_string())).collect::<HashMap<_, _>>() };
    assert_eq!(reload::<Third>(&old).stock, [(Tens(0), "89".into()), (Tens(1), "0123456789".into())].into());
    assert_eq!(reload::<Third>(&old), reload(&reload::<Second>(&old)));
}

#[test]
fn a_hash_map_that_a_step_has_changed_merges_alike_in_every_load() {
    #[derive(Load, Debug, PartialEq)]
    #[migrate(2, stock.retain(|key, _| *key != 15))]
    struct Chest {
        #[until(3, ty = HashMap<u8, Vec<u8>>)]
        #[save(merge = |total, more| total.extend(more))]
        stock: HashMap<Tens, Vec<u8>>,
    }

    let old = Old { stock: (10..20u8).map(|key| (key, vec![key])).collect::<HashMap<_, _>>() };
    let (chest, _) = reload_both_ways::<Chest>(&old);
    assert_eq!(chest, reload(&old));
    // Nor does the order change with the compiler.
    assert_eq!(chest.stock[&Tens(1)], [10, 16, 14, 19, 17, 18, 13, 11, 12]);
}

#[test]
fn a_set_keeps_the_first_and_reports_the_others() {
    let old = Old { stock: IndexSet::from([OldWood::Pine, OldWood::Stone, OldWood::Oak]) };
    #[derive(Load, Debug, PartialEq)]
    struct Seen {
        stock: IndexSet<Stuff>,
    }
    let (seen, report) = reload_both_ways::<Seen>(&old);
    assert!(seen.stock.iter().eq(&[Stuff::Wood, Stuff::Stone]));
    assert_eq!((&*report.merged[0].path, report.merged[0].count), ("stock", 1));

    #[derive(Load, Debug, PartialEq)]
    struct Converted {
        #[until(2, ty = Vec<HashSet<u8>>)]
        stock: Vec<HashSet<Tens>>,
    }
    let (converted, report) =
        reload_both_ways::<Converted>(&Old { stock: [HashSet::from([11u8, 12, 13, 20])].to_vec() });
    assert_eq!(converted.stock, [[Tens(1), Tens(2)].into()]);
    assert_eq!((&*report.merged[0].path, report.merged[0].count), ("Converted.stock", 2));
}

#[test]
fn a_set_refuses_a_key_twice_if_only_something_else_has_changed() {
    let error = refusal::<(Stuff, BTreeSet<Tens>)>(&(OldWood::Oak, vec![Tens(1), Tens(1)]));
    assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "1[1]"));
}

#[test]
fn keys_merge_in_a_save_from_before_the_map_had_an_adapter() {
    #[derive(Save)]
    struct Before(BTreeMap<OldWood, u8>);
    #[derive(Load)]
    struct After(
        #[until(2, with = _)]
        #[save(with = BTreeMap<_, As<u32>>, merge = |total, more| *total += more)]
        BTreeMap<Stuff, u8>,
    );
    let After(stock) = reload(&Before([(OldWood::Oak, 1), (OldWood::Pine, 2)].into()));
    assert_eq!(stock, [(Stuff::Wood, 3)].into());
}
