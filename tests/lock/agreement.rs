//! The lock file fails exactly when some save would not load right.

#![allow(dead_code)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::CString;
use std::num::{NonZeroU8, NonZeroU32};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrayvec::{ArrayString, ArrayVec};
use savegame::slots::Variables;
use savegame::{Adapter, As, Load, LoadContext, Result, Save, SaveContext, Serde, assert_locked};
use serde::{Deserialize, Serialize};

use crate::{Game, complaint, in_mode};

#[derive(Save, Load)]
struct Field<T> {
    value: T,
}

#[derive(Save, Load)]
#[save(transparent)]
struct Meters(f32);

/// What the lock file says of `New`, once `Old` has shipped.
fn verdict<Old: Save + Load, New: Save + Load>() -> Option<String> {
    let game = Game::new();
    (0..2).for_each(|_| assert_locked::<Old>(game.path()));
    complaint(|| assert_locked::<New>(game.path()))
}

/// `hardest` is a value that fails to load, if any does.
#[track_caller]
fn assert_agree<Old: Save + Load, New: Save + Load>(hardest: Old, loads: bool) {
    let loaded = savegame::from_bytes::<New>(&savegame::to_bytes(&hardest).unwrap()).map(drop);
    let verdict = verdict::<Old, New>();
    assert_eq!((loaded.is_ok(), verdict.is_none()), (loads, loads), "{loaded:?}\n{verdict:?}");
}

#[test]
fn a_type_that_holds_less_fails_and_one_that_holds_more_passes() {
    #[derive(Save, Load)]
    struct Adapted<const N: usize>(#[save(with = ArrayVec<As<u32>, N>)] ArrayVec<char, N>);
    in_mode("", || {
        let (four, text) = (ArrayVec::from([1u8; 4]), ArrayString::<4>::from("four").unwrap());
        assert_agree::<_, ArrayVec<u8, 2>>(four.clone(), false);
        assert_agree::<_, ArrayVec<u8, 5>>(four.clone(), true);
        assert_agree::<_, Vec<u8>>(four.clone(), true);
        assert_agree::<_, HashSet<u8>>(four, false);
        assert_agree::<_, Option<ArrayVec<u8, 4>>>(Some(vec![1u8; 5]), false);
        assert_agree::<_, ArrayString<3>>(text, false);
        assert_agree::<_, String>(text, true);
        assert_agree::<_, ArrayString<3>>("four".to_owned(), false);
        assert_agree::<_, BTreeSet<u8>>(vec![1u8, 1], false);
        assert_agree::<_, BTreeSet<u8>>(HashSet::from([1u8]), true);
        assert_agree::<_, Vec<u8>>(HashSet::from([1u8]), true);
        assert_agree::<_, NonZeroU32>(0u32, false);
        assert_agree::<_, u32>(NonZeroU32::MIN, true);
        assert_agree::<_, CString>(vec![0u8], false);
        assert_agree::<_, CString>(vec![NonZeroU8::MIN], true);
        assert_agree::<_, Vec<NonZeroU8>>(CString::from(c"a"), true);
        let mut variables = Variables::<u8, 2>::new();
        variables.set("gold", 1).and(variables.set("keys", 2)).unwrap();
        assert_agree::<_, Variables<u8, 3>>(variables.clone(), true);
        assert_agree::<_, Variables<u8, 1>>(variables, false);
        assert_agree::<_, Variables<u8, 2>>(BTreeMap::from([("a".repeat(64), 1u8)]), false);
        assert!(verdict::<Adapted<4>, Adapted<2>>().unwrap().contains("a length over 2"));
    });
}

#[test]
fn a_capacity_counts_from_when_it_shipped() {
    in_mode("record", || {
        let game = Game::new();
        assert_locked::<ArrayVec<u8, 2>>(game.path());
        assert_locked::<ArrayVec<u8, 4>>(game.path());
        assert!(complaint(|| assert_locked::<ArrayVec<u8, 3>>(game.path())).is_some());
    });
}

#[derive(Save, Load)]
#[save(oldest = 2)]
struct Purse {
    coins: u32,
}

#[test]
fn oldest_does_not_excuse_another_type() {
    #[derive(Save, Load)]
    struct Sword(u8);
    in_mode("record", || {
        let purse = || Purse { coins: 1 };
        assert_agree::<_, (Purse, Purse)>((purse(), 2u32), false);
        assert_agree::<_, (Purse, Purse)>((purse(), Sword(2)), false);
        assert_agree::<_, (Purse, Vec<Purse>)>((purse(), vec![Some(2u8)]), false);

        #[derive(Save, Load)]
        struct Armed {
            sword: Sword,
        }
        #[derive(Save, Load)]
        #[removed(2, sword: Purse)]
        struct Unarmed {}
        assert_agree::<_, (Purse, Unarmed)>((purse(), Armed { sword: Sword(2) }), false);
    });
}

#[test]
fn oldest_retires_what_the_type_itself_was() {
    mod second {
        #[derive(savegame::Save, savegame::Load)]
        #[until(2, ty = u32, convert = |coins| Self { coins })]
        pub struct Purse {
            coins: u32,
        }
    }
    in_mode("record", || {
        let game = Game::new();
        assert_locked::<(Vec<u32>, u32)>(game.path());
        assert_locked::<(Vec<second::Purse>, u32)>(game.path());
        assert!(complaint(|| assert_locked::<(Vec<Purse>, Purse)>(game.path())).is_some());
        (0..2).for_each(|_| assert_locked::<(Vec<Purse>, u32)>(game.path()));
    });
}

#[test]
fn free_changes_raise_no_alarm() {
    in_mode("", || {
        assert_agree::<_, Field<VecDeque<Box<u8>>>>(Field { value: vec![1u8] }, true);
        assert_agree::<_, Field<BTreeMap<u8, String>>>(Field { value: HashMap::from([(1u8, Cow::from("a"))]) }, true);
        assert_agree::<_, Arc<u8>>(Rc::new(1u8), true);
        assert_agree::<_, Vec<Meters>>(vec![1f32], true);
        assert_agree::<_, Vec<f32>>(vec![Meters(1.0)], true);
        assert_agree::<_, (Range<u8>, Result<u8, String>)>((1u8..2, Ok::<u8, String>(1)), true);
    });
}

#[derive(Save, Load)]
#[save(transparent)]
struct Feet(f32);

impl From<Meters> for Feet {
    fn from(meters: Meters) -> Self {
        Self(meters.0 * 3.28)
    }
}

#[test]
fn advice_about_one_of_stds_types_is_for_the_field_that_holds_it() {
    macro_rules! world {
        ($($field:tt)*) => {{
            #[derive(Save, Load)]
            struct World { $($field)* }
            |game: &Game| complaint(|| assert_locked::<World>(game.path()))
        }};
    }
    macro_rules! check {
        ($old:ty => $new:ty) => {
            let game = Game::new();
            assert_eq!(world!(reach: $old)(&game), None);
            let problems = world!(reach: $new)(&game).unwrap();
            let advice: Vec<_> = problems.lines().filter(|line| line.contains("write `#[")).collect();
            assert!(!advice.is_empty() && !problems.contains("Through"), "{problems}");
            for line in advice {
                let until = concat!("`#[until(2, ty = ", stringify!($old), ")]`");
                assert!(line.contains("field `reach` of `World`") && line.contains(until), "{line}");
            }
            assert_eq!(world!(#[until(2, ty = $old)] reach: $new)(&game), None);
        };
    }
    in_mode("", || {
        check!(Range<Meters> => Range<Feet>);
        check!(Range<u8> => Range<u16>);
        check!(Result<Range<Meters>, u8> => Result<Range<Feet>, u8>);
    });
}

#[test]
fn an_adapter_may_lend_one_type_and_load_another() {
    #[derive(Save)]
    struct Lent<'a>(&'a str);
    #[derive(Load)]
    struct Owned(String);
    struct Lending;
    impl Adapter<String> for Lending {
        type Saved<'a> = Lent<'a>;
        type Loaded = Owned;

        fn save<'a>(value: &'a String, _: &mut SaveContext) -> Result<Lent<'a>> {
            Ok(Lent(value))
        }

        fn load(loaded: Owned, _: &mut LoadContext) -> Result<String> {
            Ok(loaded.0)
        }
    }
    #[derive(Save, Load)]
    struct Sign(#[save(with = Lending)] String);
    in_mode("", || assert_agree::<_, Sign>(Sign("a".into()), true));
}

#[test]
fn two_types_of_one_path_are_kept_apart() {
    fn check<A: Save + Load, B: Save + Load>(a: A, b: B) {
        assert_agree::<_, (A, B)>((a, b), true);
    }
    let number = {
        #[derive(Save, Load)]
        struct Twin(u8);
        Twin(1)
    };
    let flag = {
        #[derive(Save, Load)]
        struct Twin(bool);
        Twin(true)
    };
    in_mode("", || check(number, flag));
}

#[test]
fn a_transparent_type_inside_itself_is_checked_at_every_depth() {
    macro_rules! trees {
        ($($module:ident: $inside:ty),*) => {$(
            mod $module {
                #[derive(savegame::Save, savegame::Load)]
                #[save(transparent)]
                pub struct Tree(pub Vec<$inside>);
            }
        )*};
    }
    trees!(shipped: Tree, unrolled: Vec<Tree>, cut: Vec<u8>);
    in_mode("", || {
        assert_agree::<_, unrolled::Tree>(shipped::Tree(vec![]), true);
        assert_agree::<_, cut::Tree>(shipped::Tree(vec![]), false);
    });
}

#[test]
fn a_removed_field_that_is_read_again_needs_the_type_that_it_had() {
    macro_rules! releases {
        ($($module:ident { $(#[$removed:meta])? $($field:ident: $type:ty)? })*) => {$(
            mod $module {
                #[derive(savegame::Save, savegame::Load)]
                $(#[$removed])?
                pub struct World { $($field: $type)? }
            }
        )*};
    }
    releases! {
        first { jumps: Vec<crate::agreement::Meters> }
        skipped { #[removed(2, jumps)] }
        mistyped { #[removed(2, jumps: Vec<u8>)] }
        typed { #[removed(2, jumps: Vec<f32>)] }
    }
    in_mode("record", || {
        let game = Game::new();
        assert_locked::<first::World>(game.path());
        assert_locked::<skipped::World>(game.path());
        assert!(complaint(|| assert_locked::<mistyped::World>(game.path())).is_some());
        assert_locked::<typed::World>(game.path());
    });
}

/// One game's types, where `Weather` has these attributes.
macro_rules! bridged {
    ($($module:ident { $(#[$history:meta])* })*) => {$(
        mod $module {
            use super::*;

            #[derive(Save, Load, Serialize, Deserialize)]
            $(#[$history])*
            pub struct Weather { pub rain: u8 }

            #[derive(Save, Load, Serialize, Deserialize)]
            pub struct Region(Option<Weather>);

            #[derive(Save, Load)]
            pub struct Whole(#[save(serde)] pub Weather);

            #[derive(Save, Load)]
            pub struct Nested(#[save(with = Vec<(Serde, _)>)] Vec<(Region, u8)>);

            #[derive(Save, Load)]
            pub struct Beside(#[save(with = Vec<(Serde, _)>)] Vec<(u8, Weather)>);

            #[derive(Save, Load)]
            pub struct InForeign(#[save(serde)] Foreign<Weather, SIZE>);

            #[derive(Save, Load, Serialize, Deserialize)]
            #[save(with = Serde)]
            pub struct Adapted(Weather);

            #[derive(Save, Load)]
            pub struct Left(#[until(2, with = Serde)] Weather);
        }
    )*};
}

const SIZE: usize = 2;

#[derive(Serialize, Deserialize)]
struct Foreign<T, const N: usize>(Vec<T>);

bridged! {
    first {}
    second { #[migrate(2, rain *= 10)] }
}

#[test]
fn a_history_that_the_serde_bridge_passes_over_fails() {
    in_mode("", || {
        let bytes = savegame::to_bytes(&first::Whole(first::Weather { rain: 1 })).unwrap();
        assert_eq!(savegame::from_bytes::<second::Whole>(&bytes).unwrap().0.rain, 1);
        for verdict in [
            verdict::<first::Whole, second::Whole>(),
            verdict::<first::Nested, second::Nested>(),
            verdict::<first::InForeign, second::InForeign>(),
            verdict::<first::Adapted, second::Adapted>(),
            verdict::<first::Whole, second::Left>(),
        ] {
            assert!(verdict.unwrap().contains("stores `Weather` through serde"));
        }
        assert_eq!(verdict::<first::Beside, second::Beside>(), None);
        assert_eq!(verdict::<second::Whole, second::Whole>(), None);
    });
}

#[test]
fn the_elements_of_a_bridged_container_are_locked() {
    macro_rules! world {
        ($order:ty; $($field:tt)*) => {{
            #[derive(Save, Load)]
            #[save(serde_element)]
            struct Unit { $($field)* }
            #[derive(Save, Load)]
            struct World(#[save(with = savegame::SerdeAround<Unit, $order>)] slotmap::SlotMap<slotmap::DefaultKey, Unit>);
            |game: &Game| complaint(|| assert_locked::<World>(game.path()))
        }};
    }
    in_mode("", || {
        let game = Game::new();
        assert_eq!(world!(Serde; hp: u8)(&game), None);
        let problems = world!(Serde; hp: u8, mana: u8)(&game).unwrap();
        assert!(problems.contains("`Unit` lacks field `mana`") && problems.contains("#[since(2)]"), "{problems}");
        assert_eq!(world!(Serde; hp: u8, #[since(2)] mana: u8)(&game), None);
        assert_eq!(world!(savegame::SerdeInOrder; hp: u8)(&game), None);
    });
}

#[test]
fn a_dropped_variant_needs_a_holder_on_every_path() {
    #[derive(Save, Load, PartialEq, Eq, PartialOrd, Ord)]
    enum Pet {
        Cat,
        Ghost,
    }
    mod new {
        #[derive(savegame::Save, savegame::Load, PartialEq, Eq, PartialOrd, Ord)]
        #[removed(2, Ghost => _)]
        pub enum Pet {
            Cat,
        }
    }
    #[derive(Save, Load)]
    struct Pruned<T>(#[save(with = savegame::content::Prune)] Vec<T>);
    fn agree<Old: Save + Load, New: Save + Load>(hardest: Old, loads: bool) {
        let loaded = savegame::from_bytes::<New>(&savegame::to_bytes(&hardest).unwrap());
        let is_refused = verdict::<Old, New>().map(|verdict| verdict.contains("`Pet::Ghost` is to be dropped"));
        assert_eq!((loaded.is_ok(), is_refused), (loads, (!loads).then_some(true)));
    }
    in_mode("", || {
        let held = || Field { value: vec![Pet::Ghost] };
        agree::<_, Field<Vec<new::Pet>>>(held(), false);
        agree::<_, Option<Field<Vec<new::Pet>>>>(Some(held()), true);
        agree::<_, (Option<Field<Vec<new::Pet>>>, Field<Vec<new::Pet>>)>((Some(held()), held()), false);
        agree::<_, Pruned<new::Pet>>(Pruned(vec![Pet::Ghost]), true);
        agree::<_, BTreeSet<new::Pet>>(BTreeSet::from([Pet::Ghost]), true);
        agree::<_, BTreeMap<u8, new::Pet>>(BTreeMap::from([(0u8, Pet::Ghost)]), true);
        agree::<_, savegame::Arena<new::Pet>>(savegame::Arena::from_iter([Pet::Ghost]), true);
        agree::<_, Rc<new::Pet>>(Rc::new(Pet::Ghost), false);
        let shared = Rc::new(Pet::Ghost);
        agree::<_, (std::rc::Weak<new::Pet>, Option<Rc<new::Pet>>)>((Rc::downgrade(&shared), Some(shared)), true);
    });
}

#[test]
fn a_field_moves_only_out_of_a_child_that_hands_it_over_in_that_release() {
    macro_rules! release {
        ($name:ident, [$($child:tt)*] { $($field:tt)* }, [$($parent:tt)*]) => {
            mod $name {
                #[derive(savegame::Save, savegame::Load, Default)]
                $($child)*
                pub struct Map { $($field)* }
                #[derive(savegame::Save, savegame::Load, Default)]
                $($parent)*
                pub struct Game { map: Map }
            }
        };
    }
    release!(first, [] { depth: u8 }, []);
    release!(moved, [#[removed(2, depth: u8)]] {}, [#[removed(2, map.depth: u8)]]);
    release!(untyped, [#[removed(2, depth)]] {}, [#[removed(2, map.depth: u8)]]);
    release!(removed, [#[removed(2, depth: u8)]] {}, []);
    in_mode("record", || {
        let after = |second: fn(&Game), third: fn(&Game)| {
            let game = Game::new();
            assert_locked::<first::Game>(game.path());
            second(&game);
            complaint(|| (0..2).for_each(|_| third(&game)))
        };
        let moved = |game: &Game| assert_locked::<moved::Game>(game.path());
        assert_eq!(after(moved, moved), None);
        let complaint = after(moved, |game| assert_locked::<untyped::Game>(game.path())).unwrap();
        assert!(complaint.contains("`Map` does not remove that field with its type"), "{complaint}");
        assert!(savegame::from_bytes::<untyped::Game>(&savegame::to_bytes(&first::Game::default()).unwrap()).is_err());
        let complaint = after(|game| assert_locked::<removed::Game>(game.path()), moved).unwrap();
        assert!(complaint.contains("after the child removed it"), "{complaint}");
        assert!(savegame::from_bytes::<moved::Game>(&savegame::to_bytes(&removed::Game::default()).unwrap()).is_err());
    });
}
