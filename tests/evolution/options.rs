//! `skip`, `optional`, `transparent` and `on_load`.

use savegame::{Error, Load, LoadContext, Loader, Result, Save};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

use crate::reload_with;

#[derive(Save, Load, Debug, PartialEq)]
struct Bag {
    weights: Vec<u32>,
}

#[test]
fn skipped_fields_are_filled_from_current_fields_and_the_context() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[migrate(2, weights.push(4))]
    struct Cached {
        #[save(skip = weights.iter().sum())]
        total: u32,
        weights: Vec<u32>,
        #[save(skip)]
        dirty: bool,
        #[save(skip = |cx| total > *cx.get::<u32>()?)]
        overloaded: bool,
    }
    let (loaded, _) = reload_with::<Cached>(Loader::new().context(6u32), &Bag { weights: vec![1, 2] });
    assert_eq!(loaded, Cached { total: 7, weights: vec![1, 2, 4], dirty: false, overloaded: true });
    let error = refusal::<Cached>(&loaded);
    assert_eq!(error.path(), "overloaded");

    let changed = Cached { total: 0, weights: loaded.weights.clone(), dirty: true, overloaded: false };
    assert_eq!(savegame::to_bytes(&changed).unwrap(), savegame::to_bytes(&loaded).unwrap());
}

#[test]
fn a_closure_in_parentheses_is_a_value() {
    #[derive(Load)]
    struct Enchanted {
        weights: Vec<u32>,
        #[save(skip = (|weight| weight / 2))]
        spell: fn(u32) -> u32,
    }
    let bag: Enchanted = reload(&Bag { weights: vec![8] });
    assert_eq!((bag.spell)(bag.weights[0]), 4);
}

#[test]
fn a_stored_field_becomes_a_skipped_one() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, weights: Vec<u32>)]
    struct New {
        #[since(2, default = weights.len())]
        count: usize,
        #[save(skip = vec![0; count])]
        weights: Vec<u32>,
    }
    assert_eq!(reload::<New>(&Bag { weights: vec![5, 6] }), New { count: 2, weights: vec![0, 0] });
}

#[test]
fn an_optional_field_may_be_absent_from_any_file_and_is_reported() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Full {
        weights: Vec<u32>,
        #[save(optional)]
        skin: u8,
    }
    let (loaded, report) = reload_with::<Full>(Loader::new(), &Bag { weights: vec![1] });
    assert_eq!(loaded, Full { weights: vec![1], skin: 0 });
    assert_eq!(report.to_string(), "defaulted skin\n");
    assert_round_trip(&Full { weights: vec![], skin: 3 });
    assert_mentions(&refusal::<Bag>(&loaded), &["`skin`"]);
}

#[test]
fn an_optional_field_has_a_history_and_a_default() {
    #[derive(Save)]
    #[save(oldest = 2)]
    struct Demo {}
    #[derive(Load, Debug, PartialEq)]
    #[migrate(3, (skin, hat) = (skin + 1, hat + 1))]
    struct Full {
        #[save(optional)]
        #[until(3, ty = u8)]
        skin: u16,
        #[save(optional)]
        #[since(2, default = 40)]
        hat: u8,
    }
    assert_eq!(reload::<Full>(&Demo {}), Full { skin: 1, hat: 41 });
}

#[test]
fn an_absent_field_starts_as_the_type_of_the_files_version() {
    #[derive(Save, Load)]
    struct First {}
    #[derive(Save, Load)]
    struct Second {
        #[save(optional)]
        skin: u8,
    }
    #[derive(Save)]
    #[save(oldest = 2)]
    struct Demo {}
    #[derive(Load, Debug, PartialEq)]
    struct Third {
        #[save(optional)]
        #[until(2, ty = u8)]
        #[until(3, ty = Option<u8>, convert = |old| vec![old])]
        skin: Vec<Option<u8>>,
    }
    assert_eq!(reload::<Third>(&reload::<Second>(&First {})).skin, [Some(0)]);
    assert_eq!(reload::<Third>(&First {}).skin, [Some(0)]);
    assert_eq!(reload::<Third>(&Demo {}).skin, [None]);
}

#[test]
fn an_absent_field_takes_a_later_default_if_the_old_type_gives_none_that_converts() {
    #[derive(Save)]
    struct Without {}
    #[derive(Save)]
    struct With {
        level: u8,
    }
    #[derive(Load, Debug, PartialEq)]
    struct Full {
        #[save(optional)]
        #[until(2, ty = std::num::NonZeroU8)]
        skin: u8,
        #[save(optional)]
        #[until(2, ty = u8)]
        #[until(3, ty = u16, convert = |old| Some(std::num::NonZeroU16::try_from(old)?))]
        level: Option<std::num::NonZeroU16>,
    }
    assert_eq!(reload::<Full>(&Without {}), Full { skin: 0, level: None });
    assert_mentions(&refusal::<Full>(&With { level: 0 }), &["level", "#[until(3)]"]);
}

#[test]
fn a_transparent_type_is_stored_as_its_field() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(transparent)]
    struct Counted {
        #[save(skip = bag.weights.len())]
        count: usize,
        bag: Bag,
    }
    let counted = Counted { count: 1, bag: Bag { weights: vec![9] } };
    assert_eq!(savegame::to_bytes(&counted).unwrap(), savegame::to_bytes(&counted.bag).unwrap());
    assert_eq!(reload::<Counted>(&counted.bag), counted);
}

#[test]
fn on_load_runs_children_first_on_every_load_and_may_fail() {
    #[derive(Save, Load, Debug)]
    #[save(on_load = Self::check)]
    struct Node(u8, Vec<Node>);
    impl Node {
        fn check(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.get::<Vec<u8>>()?.push(self.0);
            if self.0 == 13 { Err(Error::custom("unlucky")) } else { Ok(()) }
        }
    }
    let file = |last| savegame::to_bytes(&Node(1, vec![Node(2, vec![Node(3, vec![])]), Node(last, vec![])])).unwrap();
    let mut loader = Loader::new().context(Vec::<u8>::new());
    loader.from_bytes::<Node>(&file(4)).unwrap();
    assert_eq!(loader.context_mut::<Vec<u8>>().unwrap(), &[3, 2, 4, 1]);
    assert_eq!(loader.from_bytes::<Node>(&file(13)).unwrap_err().to_string(), "1[1]: unlucky");
}
