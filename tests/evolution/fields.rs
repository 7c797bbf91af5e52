//! Adding, renaming, retyping and removing fields.

use std::collections::{BTreeMap, HashMap, VecDeque};

use savegame::{ErrorKind, Load, Loader, Save};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

use crate::reload_with;

#[derive(Save, Load, Debug, PartialEq)]
struct Old {
    hp: u8,
    armor: u8,
}

const OLD: Old = Old { hp: 200, armor: 4 };

#[test]
fn a_new_field_takes_its_default_only_in_an_older_file() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct New {
        #[since(2)]
        mana: u32,
        hp: u8,
        #[since(2, default = hp / 2)]
        stamina: u8,
        armor: u8,
    }
    assert_eq!(reload::<New>(&OLD), New { mana: 0, hp: 200, stamina: 100, armor: 4 });
    assert_round_trip(&New { mana: 1, hp: 2, stamina: 3, armor: 4 });
}

#[test]
fn a_field_added_to_an_element_leaves_its_parent_and_what_follows_intact() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Party<T> {
        members: Vec<T>,
        gold: u64,
        name: String,
    }
    #[derive(Load, Debug, PartialEq)]
    struct New {
        hp: u8,
        #[since(2, default = 9)]
        luck: u8,
        armor: u8,
    }
    let old = Party { members: vec![OLD, Old { hp: 1, armor: 2 }], gold: 77, name: "Owls".into() };
    let (party, report) = reload_with::<Party<New>>(Loader::new(), &old);
    let members = vec![New { hp: 200, luck: 9, armor: 4 }, New { hp: 1, luck: 9, armor: 2 }];
    assert_eq!(party, Party { members, gold: 77, name: "Owls".into() });
    assert_eq!(report.to_string(), "migrated New from version 1 to 2\n");
}

#[test]
fn reordering_fields_and_renaming_the_type_are_free() {
    #[derive(Load, Debug, PartialEq)]
    struct Renamed {
        armor: u8,
        hp: u8,
    }
    let (loaded, report) = reload_with::<Renamed>(Loader::new(), &OLD);
    assert_eq!(loaded, Renamed { armor: 4, hp: 200 });
    assert!(report.is_empty(), "{report}");
}

#[test]
fn swapping_containers_of_one_shape_is_free() {
    #[derive(Save)]
    struct Before(Vec<u8>, VecDeque<u8>, HashMap<u8, char>, Old, Box<u8>);
    #[derive(Load, Debug, PartialEq)]
    struct After(VecDeque<u8>, Box<[u8]>, BTreeMap<u8, char>, Box<Old>, u8);
    let before = Before(vec![1], [2].into(), [(3, 'a'), (4, 'b')].into(), OLD, Box::new(5));
    assert_eq!(reload::<After>(&before), After([1].into(), [2].into(), [(3, 'a'), (4, 'b')].into(), Box::new(OLD), 5));
}

#[test]
fn two_fields_swap_names_in_one_step() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct New {
        #[until(2, name = "armor")]
        hp: u8,
        #[until(2, name = "hp")]
        armor: u8,
    }
    assert_eq!(reload::<New>(&OLD), New { hp: 4, armor: 200 });
    assert_round_trip(&New { hp: 1, armor: 2 });
}

#[test]
fn tuple_fields_are_named_by_position() {
    #[derive(Save)]
    struct Triple(u8, char, u16);
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, 1: char)]
    #[migrate(2, _0 += u8::from(_1 == 9))]
    struct Pair(u8, #[until(2, name = "2")] u16);
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, _1: char, 2)]
    struct Named {
        #[until(2, name = "0")]
        level: u8,
        #[since(2, default = format!("{_1}{_0}"))]
        code: String,
    }
    assert_eq!(reload::<Pair>(&Triple(1, 'x', 9)), Pair(2, 9));
    assert_eq!(reload::<Named>(&Triple(1, 'x', 9)), Named { level: 1, code: "x1".into() });
}

#[test]
fn a_number_widens_and_narrows_unless_it_does_not_fit() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Wide {
        #[until(2, ty = u8)]
        hp: u16,
        armor: u8,
    }
    #[derive(Load, Debug, PartialEq)]
    struct Narrow {
        #[until(2, ty = u8)]
        #[until(3, ty = u16)]
        hp: u8,
        armor: u8,
    }
    assert_eq!(reload::<Wide>(&OLD).hp, 200);
    assert_eq!(reload::<Narrow>(&OLD).hp, 200);
    assert_eq!(reload::<Narrow>(&Wide { hp: 200, armor: 0 }).hp, 200);

    let error = refusal::<Vec<Narrow>>(&vec![Wide { hp: 1, armor: 0 }, Wide { hp: 300, armor: 0 }]);
    assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "[1].hp"));
    assert_mentions(&error, &["#[until(3)]", "`u16`", "`u8`", "convert = |old|"]);
}

#[test]
fn convert_is_a_path_or_a_closure_with_or_without_the_context() {
    #[derive(Save)]
    struct Before(u8, String, u8, u8);
    #[derive(Load, Debug, PartialEq)]
    struct After(
        #[until(2, ty = u8, convert = Some)] Option<u8>,
        #[until(2, ty = String, convert = |old| old.parse()?)] i32,
        #[until(2, ty = u8, convert = |old, cx| f32::from(old) * *cx.get::<f32>()?)] f32,
        #[until(2, ty = u8, convert = Self::letter)] char,
    );
    impl After {
        fn letter(number: u8) -> char {
            (b'a' + number).into()
        }
    }
    let (loaded, _) = reload_with::<After>(Loader::new().context(0.5f32), &Before(1, "-7".into(), 3, 2));
    assert_eq!(loaded, After(Some(1), -7, 1.5, 'c'));
}

#[test]
fn an_untyped_removed_field_is_skipped_whatever_it_held() {
    #[derive(Save)]
    struct Before {
        pets: BTreeMap<String, Vec<Option<Old>>>,
        hp: u8,
        armor: u8,
        title: String,
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, pets, title)]
    struct After {
        hp: u8,
        armor: u8,
    }
    let before = Before { pets: [("cat".into(), vec![Some(OLD), None])].into(), hp: 1, armor: 2, title: "Sir".into() };
    let (loaded, report) = reload_with::<Vec<After>>(Loader::new(), &vec![before]);
    assert_eq!(loaded, [After { hp: 1, armor: 2 }]);
    assert_eq!(report.dropped, ["[].pets", "[].title"]);
}

#[test]
fn a_removed_field_keeps_the_attributes_that_it_is_pasted_with() {
    #[derive(Save)]
    struct Second {
        #[since(2)]
        mud: u8,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    #[removed(2, hp: u8, armor)]
    #[removed(5, /** Doc comments come too. */ #[since(2, default = hp)] #[until(3, name = "mud", ty = u8)] pub dirt: u32)]
    #[migrate(4, dirt += 1000)]
    struct New {
        #[since(5, default = dirt * 2)]
        grime: u32,
    }
    assert_eq!(reload::<New>(&OLD).grime, 2400);
    assert_eq!(reload::<New>(&Second { mud: 1 }).grime, 2002);
    // The removed field's default uses `hp`, so it must not run on a file that has neither.
    assert_round_trip(&New { grime: 3 });
}

#[test]
fn a_name_is_removed_and_comes_back() {
    #[derive(Save)]
    #[removed(2, armor)]
    struct Between {
        hp: u8,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    #[removed(2, armor)]
    #[removed(3, hp: u8)]
    struct New {
        #[since(3, default = vec![hp])]
        hp: Vec<u8>,
        #[since(4, default = "cloth".into())]
        armor: String,
    }
    assert_eq!(reload::<New>(&OLD), New { hp: vec![200], armor: "cloth".into() });
    assert_eq!(reload::<New>(&Between { hp: 1 }), New { hp: vec![1], armor: "cloth".into() });
    assert_round_trip(&New { hp: vec![], armor: "mail".into() });
}

#[test]
fn numbers_may_skip() {
    #[derive(Save, Load)]
    #[migrate(1040, hp /= 2)]
    struct Spring {
        hp: u8,
        armor: u8,
    }
    #[derive(Load)]
    #[migrate(20_260_101, hp += 1)]
    #[migrate(1040, hp /= 2)]
    #[removed(1100, armor)]
    struct Autumn {
        hp: u8,
    }
    assert_eq!(reload::<Autumn>(&OLD).hp, 101);
    let (loaded, report) = reload_with::<Autumn>(Loader::new(), &Spring { hp: 10, armor: 0 });
    assert_eq!((loaded.hp, report.migrated[0].from, report.migrated[0].to), (11, 1040, 20_260_101));
}

#[test]
fn oldest_refuses_earlier_files_and_lets_their_attributes_go() {
    #[derive(Save)]
    #[migrate(3, health += 1)]
    struct Third {
        #[until(2, name = "hp")]
        health: u8,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(oldest = 3)]
    struct Tidied {
        health: u8,
    }
    assert_eq!(reload::<Tidied>(&Third { health: 5 }).health, 5);
    assert_round_trip(&Tidied { health: 5 });
    let error = refusal::<Tidied>(&OLD);
    assert_eq!(error.kind(), ErrorKind::TooOld);
    assert_mentions(&error, &["`Tidied`", "version 1", "is 3"]);
}
