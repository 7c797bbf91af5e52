//! `#[save(helper = H)]`, over a type's history.

use savegame::{Error, ErrorKind, Load, LoadContext, LoadHelper, Loader, Result, Save, SaveContext, SaveHelper};
use savegame_test_support::{assert_mentions, refusal, reload};

/// An owner that notes what is done to it.
trait Logs {
    fn log(&mut self) -> &mut Vec<String>;
}

/// Helpers of one shape, so that one mistaken for another would load without an error.
macro_rules! helpers {
    ($($name:ident),*) => {$(
        #[derive(Save, Load)]
        struct $name(String);

        impl<Owner> SaveHelper<Owner> for $name {
            fn save(_: &Owner, _: &mut SaveContext) -> Result<Self> {
                Ok(Self(stringify!($name).to_lowercase()))
            }
        }

        impl<Owner: Logs> LoadHelper<Owner> for $name {
            fn load(self, owner: &mut Owner, _: &mut LoadContext) -> Result<()> {
                owner.log().push(format!("{} got {}", stringify!($name), self.0));
                Ok(())
            }
        }
    )*};
}

helpers!(A, B, C);

macro_rules! owners {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        #[derive(Save, Load, Default, Debug)]
        $(#[$attribute])*
        struct $name {
            log: Vec<String>,
        }

        impl Logs for $name {
            fn log(&mut self) -> &mut Vec<String> {
                &mut self.log
            }
        }
    )*};
}

owners! {
    V1;
    #[save(helper(A, since = 2))] V2;
    #[save(helper(B, since = 3), helper(A, since = 2))] V3;
    #[save(helper(B, since = 3, until = 4), helper(A, since = 2), helper(C, since = 4))] V4;
    #[save(helper(_, since = 3, until = 4), helper(A, since = 2), helper(C, since = 4))] V4WithoutB;
    #[save(oldest = 4, helper = A, helper = C)] V4Tidied;
    #[save(helper = A)] WithA;
    #[save(helper = B)] WithB;
}

#[test]
fn helpers_run_after_the_history_and_before_on_load() {
    fn finish(owner: &mut New, _: &mut LoadContext) -> Result<()> {
        owner.log.push("on_load".into());
        Ok(())
    }
    owners! {
        #[save(helper = A, helper = B)] Old;
        #[save(on_load = finish, helper = A)] #[save(helper = B)] #[migrate(2, log.push("history".into()))] New;
    }
    assert_eq!(reload::<New>(&Old::default()).log, ["history", "A got a", "B got b", "on_load"]);
}

#[test]
fn a_file_older_than_a_helper_does_not_call_it() {
    assert!(reload::<V4>(&V1::default()).log.is_empty());
    assert_eq!(reload::<V4>(&V2::default()).log, ["A got a"]);
}

#[test]
fn each_helper_gets_its_own_data_as_others_come_and_go() {
    assert_eq!(reload::<V3>(&V2::default()).log, ["A got a"]);
    assert_eq!(reload::<V4>(&V3::default()).log, ["B got b", "A got a"]);
    assert_eq!(reload::<V4>(&V4::default()).log, ["A got a", "C got c"]);
}

#[test]
fn a_removed_helper_without_a_type_is_dropped_and_reported() {
    let bytes = savegame::to_bytes(&V3::default()).unwrap();
    let (loaded, report) = Loader::new().from_bytes::<V4WithoutB>(&bytes).unwrap();
    assert_eq!(loaded.log, ["A got a"]);
    assert_eq!(report.dropped, ["helper#1"]);
}

#[test]
fn oldest_lets_a_helpers_history_be_deleted() {
    assert_eq!(reload::<V4Tidied>(&V4::default()).log, ["A got a", "C got c"]);
}

#[test]
fn renaming_a_helper_is_free() {
    assert_eq!(reload::<WithB>(&WithA::default()).log, ["B got a"]);
}

#[test]
fn a_helper_added_or_removed_without_a_number_is_an_error_that_says_what_to_write() {
    assert_mentions(&refusal::<WithA>(&V1::default()), &["`WithA`", "helper(HelperType, since = 2)"]);
    assert_mentions(&refusal::<V1>(&WithA::default()), &["`V1`", "helper(_, until = 2)"]);
}

#[test]
fn a_lenient_load_passes_over_a_helper_added_between_releases() {
    owners! { #[save(oldest = 2)] Nightly; }
    let bytes = savegame::to_bytes(&Nightly::default()).unwrap();
    let (loaded, report) = Loader::new().lenient().from_bytes::<V2>(&bytes).unwrap();
    assert!(loaded.log.is_empty());
    assert_eq!(report.defaulted, ["helper#1"]);
}

#[test]
fn an_enums_helper_serves_every_variant_and_those_that_were_removed() {
    #[derive(Save)]
    #[save(helper = A)]
    enum Old {
        Unit,
        Gone(u8),
        Full(Vec<String>),
    }
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(helper = A)]
    #[removed(2, Gone(number: u8) => Full(vec![number.to_string()]))]
    enum New {
        Full(Vec<String>),
        Unit,
    }
    impl Logs for New {
        fn log(&mut self) -> &mut Vec<String> {
            match self {
                Self::Full(log) => log,
                Self::Unit => {
                    *self = Self::Full(vec!["unit".into()]);
                    self.log()
                }
            }
        }
    }
    let loaded: Vec<New> = reload(&vec![Old::Unit, Old::Gone(7), Old::Full(vec!["full".into()])]);
    assert_eq!(loaded, ["unit", "7", "full"].map(|first| New::Full(vec![first.into(), "A got a".into()])));
}

#[test]
fn a_helper_has_a_history_of_its_own_and_may_be_generic() {
    #[derive(Save)]
    #[save(helper = OldCopy)]
    struct Old {}
    #[derive(Save)]
    struct OldCopy {
        old: u8,
    }
    impl SaveHelper<Old> for OldCopy {
        fn save(_: &Old, _: &mut SaveContext) -> Result<Self> {
            Ok(Self { old: 9 })
        }
    }

    #[derive(Save, Load)]
    #[save(helper = Duplicate<T>)]
    struct Cache<T> {
        #[save(skip = None)]
        value: Option<T>,
    }
    #[derive(Save, Load)]
    struct Duplicate<T> {
        #[until(2, name = "old")]
        value: T,
    }
    impl<T: Save + Copy> SaveHelper<Cache<T>> for Duplicate<T> {
        fn save(cache: &Cache<T>, _: &mut SaveContext) -> Result<Self> {
            cache.value.map(|value| Self { value }).ok_or_else(|| Error::custom("the cache is cold"))
        }
    }
    impl<T: Load> LoadHelper<Cache<T>> for Duplicate<T> {
        fn load(self, cache: &mut Cache<T>, _: &mut LoadContext) -> Result<()> {
            cache.value = Some(self.value);
            Ok(())
        }
    }
    assert_eq!(reload::<Cache<u8>>(&Old {}).value, Some(9));
    assert_eq!(reload::<Cache<char>>(&Cache { value: Some('x') }).value, Some('x'));

    let error = savegame::to_bytes(&vec![Cache { value: Some(1u8) }, Cache { value: None }]).unwrap_err();
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::Custom, "[1].helper#1: the cache is cold".into()));
}

#[test]
fn a_failing_load_helper_fails_the_load_with_its_path() {
    #[derive(Load)]
    struct Refuses(String);
    impl LoadHelper<New> for Refuses {
        fn load(self, _: &mut New, _: &mut LoadContext) -> Result<()> {
            Err(Error::custom(format!("no use for {}", self.0)))
        }
    }
    owners! { #[save(helper(Refuses, until = 2))] New; }
    assert_eq!(refusal::<Vec<New>>(&vec![WithA::default()]).to_string(), "[0].helper#1: no use for a");
}

#[test]
fn helpers_stay_with_their_owners_in_a_recursive_type_that_a_migration_reorders() {
    #[derive(Save, Load)]
    struct Label(u32);
    macro_rules! tree {
        ($(#[$attribute:meta])* $name:ident, $children:ident) => {
            #[derive(Save, Load, Debug, PartialEq)]
            #[save(helper = Label)]
            $(#[$attribute])*
            struct $name {
                $children: Vec<Self>,
                #[save(skip)]
                label: u32,
            }
            impl SaveHelper<$name> for Label {
                fn save(node: &$name, _: &mut SaveContext) -> Result<Self> {
                    Ok(Self(node.label))
                }
            }
            impl LoadHelper<$name> for Label {
                fn load(self, node: &mut $name, _: &mut LoadContext) -> Result<()> {
                    node.label = self.0;
                    Ok(())
                }
            }
        };
    }
    tree!(Old, children);
    tree!(
        #[migrate(2, children.reverse())]
        New,
        children
    );
    let (old, new) = (|label, children| Old { label, children }, |label, children| New { label, children });
    let loaded: New = reload(&old(1, vec![old(2, vec![old(3, vec![]), old(4, vec![])]), old(5, vec![])]));
    assert_eq!(loaded, new(1, vec![new(5, vec![]), new(2, vec![new(4, vec![]), new(3, vec![])])]));
}
