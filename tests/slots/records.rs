//! Area records and variables.

use std::collections::BTreeMap;

use savegame::slots::{AreaRecords, Variables};
use savegame::{Arena, ErrorKind, Limits, Load, Loader, Save, Targeter};
use savegame_test_support::counting::measure;
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

#[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
enum Change {
    Opened,
    Moved(i32, i32),
}

#[test]
fn records_are_applied_to_their_own_area_and_missing_objects_are_counted_and_kept() {
    let mut records = AreaRecords::<Change, 8>::new();
    for (area, object) in [("inn", "chest"), ("inn 2", "chest"), ("in", "rat"), ("inn", "rat"), ("inn", "gone")] {
        assert_eq!(records.set(area, object, Change::Opened).unwrap(), None);
    }
    assert_eq!(records.set("inn", "rat", Change::Moved(1, 2)).unwrap(), Some(Change::Opened));
    assert_round_trip(&records);

    let mut applied = Vec::new();
    let missing = records.apply("inn", |object, &change| {
        applied.extend((object != "gone").then(|| (object.to_owned(), change)));
        object != "gone"
    });
    assert_eq!(applied, [("chest".to_owned(), Change::Opened), ("rat".to_owned(), Change::Moved(1, 2))]);
    assert_eq!((missing, records.len(), records.apply("cellar", |_, _| false)), (1, 5, 0));

    records.retain(|area, _, _| area != "inn");
    assert_eq!(records.iter().map(|(area, ..)| area).collect::<Vec<_>>(), ["in", "inn 2"]);
}

#[test]
fn full_storage_refuses_a_new_entry_clearly_and_still_takes_a_replacement() {
    let (mut records, mut variables) = (AreaRecords::<u8, 1>::new(), Variables::<u8, 1>::new());
    records.set("inn", 1, 1).unwrap();
    variables.set("gold", 1).unwrap();
    let errors = [records.set("inn", 2, 2).unwrap_err(), variables.set("keys", 2).unwrap_err()];
    for (error, entry) in errors.iter().zip(["`2` in `inn`", "variable `keys`"]) {
        assert_eq!(error.kind(), ErrorKind::Full);
        assert_mentions(error, &[entry, "capacity is 1", "raise the capacity"]);
    }
    assert_eq!((records.set("inn", 1, 3).unwrap(), variables.set("gold", 3).unwrap()), (Some(1), Some(1)));
    assert_eq!((records.remove("inn", 1), variables.remove("gold")), (Some(3), Some(3)));
    assert!(records.is_empty() && variables.is_empty() && records.set("inn", 2, 2).is_ok());
}

#[test]
fn a_name_that_is_too_long_is_refused_and_never_cut() {
    let (longest, too_long) = ("x".repeat(63), "x".repeat(63) + "é");
    let mut variables = Variables::<u8, 4>::new();
    variables.set(&longest, 1).unwrap();
    assert_mentions(&variables.set(&too_long, 2).unwrap_err(), &["longer than 63 bytes"]);
    assert_eq!((variables.get(&too_long), variables.get(&longest)), (None, Some(&1)));
    assert_mentions(&refusal::<Variables<u8, 4>>(&BTreeMap::from([(too_long, 1u8)])), &["longer than 63 bytes"]);
}

#[test]
fn nothing_is_allocated_after_making_loading_or_cloning() {
    let made = AreaRecords::<Change, 500>::new();
    for mut records in [reload(&made), made.clone(), made] {
        let mut variables = Variables::<i32, 500>::default();
        let (missing, usage) = measure(|| {
            for number in (0..500).rev() {
                records.set(number % 7, format_args!("rat {number}"), Change::Opened).unwrap();
                *records.get_mut(number % 7, format_args!("rat {number}")).unwrap() = Change::Moved(number, 0);
                variables.set(number, 0).unwrap();
                *variables.get_mut(number).unwrap() += 1;
            }
            records.apply(3, |_, _| false)
        });
        assert_eq!((missing, usage.allocations), (71, 0));
    }
}

#[test]
fn the_capacity_can_change_between_releases_as_long_as_the_save_fits() {
    let mut variables = Variables::<u8, 3>::new();
    ["a", "b", "c"].into_iter().for_each(|name| _ = variables.set(name, 1).unwrap());
    assert!(reload::<Variables<u8, 4>>(&variables).set("d", 1).is_ok());
    assert_eq!(reload::<BTreeMap<String, u8>>(&variables).len(), 3);
    let error = refusal::<Variables<u8, 2>>(&variables);
    assert_eq!(error.kind(), ErrorKind::Full);
    assert_mentions(&error, &["3 entries", "capacity is 2"]);
}

#[test]
fn the_room_that_is_set_aside_counts_towards_the_memory_limit() {
    let bytes = savegame::to_bytes(&vec![BTreeMap::<String, u8>::new(); 1000]).unwrap();
    let mut loader = Loader::new().limits(Limits::default().max_memory(1 << 20));
    assert_eq!(loader.from_bytes::<Vec<Variables<u8, 1000>>>(&bytes).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_change_has_a_history_and_its_references_are_remapped() {
    #[derive(Save)]
    struct Old {
        hp: u8,
    }
    #[derive(Load)]
    struct New {
        #[until(2, name = "hp", ty = u8)]
        health: u32,
    }
    let mut old = AreaRecords::<Old, 1>::new();
    old.set("inn", "rat", Old { hp: 200 }).unwrap();
    assert_eq!(reload::<AreaRecords<New, 1>>(&old).get("inn", "rat").unwrap().health, 200);

    let (mut arena, mut pasted) = (Arena::new(), Arena::new());
    arena.insert(1u8);
    let mut variables = Variables::<Targeter<u8>, 1>::new();
    variables.set("boss", pasted.insert(2)).unwrap();
    arena.append(pasted).apply(&mut variables);
    assert_eq!(arena.get(*variables.get("boss").unwrap()), Some(&2));
}

#[test]
fn random_changes_agree_with_a_map() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut variables, mut model) = (Variables::<u32, 6>::new(), BTreeMap::new());
    for value in 0..2000 {
        let name = rng.choice(["", "\0", "a", "a\0", "a\0b", "ab", "b", "é", "🐉"]).unwrap();
        match rng.u8(..20) {
            0 => {
                variables.retain(|_, value| *value % 2 == 0);
                model.retain(|_, value| *value % 2 == 0);
            }
            1..6 => assert_eq!(variables.remove(name), model.remove(name)),
            _ if model.len() == 6 && !model.contains_key(name) => assert!(variables.set(name, value).is_err()),
            _ => assert_eq!(variables.set(name, value).unwrap(), model.insert(name, value)),
        }
        assert!(variables.iter().eq(model.iter().map(|(&name, value)| (name, value))));
    }
    assert_eq!(savegame::to_bytes(&variables).unwrap(), savegame::to_bytes(&model).unwrap());
}
