//! `#[until]` on a type: the whole value used to be stored as another.

use savegame::{ErrorKind, Load, Loader, Save};
use savegame_test_support::{assert_round_trip, refusal, reload};

use crate::reload_with;

#[derive(Save)]
struct First {
    dmg: u8,
}

#[derive(Save, Load)]
struct Second {
    #[until(2, name = "dmg")]
    damage: u8,
}

#[derive(Save, Load, Debug, PartialEq)]
#[until(3, ty = Second)]
enum Third {
    Fists,
    Sword { damage: u8 },
}

impl From<Second> for Third {
    fn from(old: Second) -> Self {
        if old.damage == 0 { Self::Fists } else { Self::Sword { damage: old.damage } }
    }
}

#[test]
fn a_struct_turns_into_an_enum_after_its_own_history() {
    assert_eq!(reload::<[Third; 2]>(&[First { dmg: 0 }, First { dmg: 4 }]), [Third::Fists, Third::Sword { damage: 4 }]);
    assert_eq!(reload::<Third>(&Second { damage: 5 }), Third::Sword { damage: 5 });
    assert_round_trip(&[Third::Fists, Third::Sword { damage: 6 }]);
}

#[test]
fn a_number_turns_into_a_struct() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[until(2, ty = u32, convert = |old, cx| Self { now: old, most: *cx.get::<u32>()? })]
    struct Health {
        now: u32,
        most: u32,
    }
    let (loaded, report) = reload_with::<Vec<Health>>(Loader::new().context(99u32), &vec![7u32]);
    assert_eq!(loaded, [Health { now: 7, most: 99 }]);
    assert_eq!(report.to_string(), "migrated Health from version 1 to 2\n");
    assert_round_trip(&loaded);
}

#[test]
fn steps_after_a_rewrite_run_on_the_converted_value() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[until(3, ty = Second, convert = |old| Self::Sword { damage: old.damage, edge: 0, cache: 0 })]
    enum Fourth {
        Fists,
        #[migrate(5, damage *= 10)]
        Sword {
            damage: u8,
            #[since(4, default = damage + 1)]
            edge: u8,
            #[save(skip = damage)]
            cache: u8,
        },
    }
    let expected = Fourth::Sword { damage: 20, edge: 3, cache: 20 };
    assert_eq!(reload::<Fourth>(&First { dmg: 2 }), expected);
    assert_eq!(reload::<Fourth>(&Third::Sword { damage: 2 }), expected);
}

#[test]
fn rewrites_chain() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[until(4, ty = Third, convert = |old| Self(format!("{old:?}")))]
    struct Nested(String);
    #[derive(Load, Debug)]
    enum Plain {
        Sword { damage: u8 },
    }
    #[derive(Load, Debug, PartialEq)]
    #[until(2, ty = u8, convert = |damage| Some(Plain::Sword { damage }))]
    #[until(4, ty = Vec<char>, convert = |old| Self(old.into_iter().collect()))]
    #[until(3, ty = Option<Plain>, convert = |old| old.map(|Plain::Sword { damage }| damage.into()).into_iter().collect())]
    struct Listed(String);

    assert_eq!(reload::<Nested>(&First { dmg: 1 }).0, "Sword { damage: 1 }");
    assert_eq!(reload::<Listed>(&b'x').0, "x");
}

#[test]
fn a_failed_conversion_names_the_value() {
    #[derive(Load, Debug)]
    #[until(2, ty = u8)]
    enum Facing {
        North,
    }
    impl TryFrom<u8> for Facing {
        type Error = &'static str;

        fn try_from(old: u8) -> Result<Self, &'static str> {
            if old == 0 { Ok(Self::North) } else { Err("no such way") }
        }
    }
    let error = refusal::<Vec<Facing>>(&vec![0u8, 9]);
    assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "[1]"));
    assert!(error.to_string().contains("no such way"), "{error}");
}
