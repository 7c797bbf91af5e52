use std::borrow::Cow;

use savegame::{Load, Save};
use savegame_test_support::{assert_round_trip, reload};

#[derive(Save, Load, Debug, PartialEq)]
struct Named {
    id: u32,
    name: String,
}

fn named() -> Named {
    Named { id: 7, name: "Ash".into() }
}

#[test]
fn named_tuple_unit_and_empty_structs_round_trip() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Tuple(u8, Named, (i16, bool));
    #[derive(Save, Load, Debug, PartialEq)]
    struct Unit;
    #[derive(Save, Load, Debug, PartialEq)]
    struct NoFields {}
    #[derive(Save, Load, Debug, PartialEq)]
    struct NoElements();

    assert_round_trip(&named());
    assert_round_trip(&Tuple(1, named(), (-2, true)));
    assert_round_trip(&(Unit, NoFields {}, NoElements()));
    assert_round_trip(&vec![Unit, Unit, Unit]);
}

#[test]
fn a_raw_identifier_is_stored_without_its_prefix() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[allow(non_camel_case_types)]
    struct r#struct {
        r#type: u8,
        r#if: u8,
        r#plain: u8,
        größe: u8,
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, r#if: u8, type)]
    #[migrate(2, r#match += r#if)]
    struct New {
        #[until(2, name = "größe")]
        r#match: u8,
        plain: u8,
    }
    let old = r#struct { r#type: 1, r#if: 2, r#plain: 3, größe: 4 };
    assert_round_trip(&old);
    assert_eq!(reload::<New>(&old), New { r#match: 6, plain: 3 });
}

#[test]
fn a_type_that_borrows_saves_and_loads_as_its_owned_form() {
    #[derive(Save)]
    struct View<'a, 'b: 'a, T: ?Sized> {
        id: &'a u32,
        name: &'b T,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    struct Either<'a> {
        id: u32,
        name: Cow<'a, str>,
    }
    let (id, name) = (7, String::from("Ash"));
    assert_eq!(reload::<Named>(&View { id: &id, name: name.as_str() }), named());
    assert_eq!(reload::<Either>(&Either { id, name: Cow::Borrowed(&name) }), Either { id, name: "Ash".into() });
}

#[test]
fn an_unsized_struct_saves() {
    #[derive(Save)]
    struct Row<T: ?Sized> {
        cells: T,
    }
    let row: &Row<[u8]> = &Row { cells: [1, 2, 3] };
    #[derive(Load)]
    struct Owned {
        cells: Vec<u8>,
    }
    assert_eq!(reload::<Owned>(row).cells, [1, 2, 3]);
}

#[test]
fn a_packed_struct_round_trips_and_evolves() {
    #[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Packed(u8, u64);
    #[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed(2))]
    #[migrate(2, _1 += 1)]
    struct Later(u8, u64, #[since(2, default = u32::from(_0))] u32);

    assert_round_trip(&Packed(1, u64::MAX));
    assert_eq!(reload::<Later>(&Packed(3, 9)), Later(3, 10, 3));
}

#[test]
fn fields_behind_a_cfg_are_stored_only_when_compiled() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Configured {
        #[cfg(test)]
        id: u32,
        #[cfg(not(test))]
        #[since(9)]
        missing: NoSuchType,
        #[cfg_attr(not(test), save(skip))]
        name: String,
        #[cfg_attr(test, save(skip))]
        cache: u8,
    }
    assert_eq!(reload::<Named>(&Configured { id: 7, name: "Ash".into(), cache: 1 }), named());
}

#[test]
fn a_type_with_a_destructor_evolves() {
    #[derive(Save, Load)]
    #[migrate(2, name.push('!'))]
    struct Guard {
        id: u32,
        name: String,
    }
    impl Drop for Guard {
        fn drop(&mut self) {
            assert_eq!((self.id, &*self.name), (7, "Ash!"));
        }
    }
    drop(reload::<Guard>(&named()));
}

#[test]
fn serdes_derives_and_attributes_stand_beside_ours() {
    #[derive(serde::Serialize, Save, serde::Deserialize, Load, Debug, PartialEq)]
    #[serde(rename_all = "UPPERCASE")]
    struct Both {
        #[serde(skip)]
        id: u32,
        #[serde(default)]
        #[until(2, name = "name")]
        title: String,
    }
    let both: Both = reload(&named());
    assert_eq!(serde_json::to_string(&both).unwrap(), r#"{"TITLE":"Ash"}"#);
    assert_eq!(both.id, 7);
    assert_round_trip(&both);
}

#[test]
fn fields_may_be_named_like_the_derives_own_variables() {
    #[derive(Save, Load, Debug, Default, PartialEq)]
    #[migrate(2, value = reader + writer + at + version + entry + old + cx)]
    struct Awkward {
        reader: u8,
        writer: u8,
        at: u8,
        version: u8,
        entry: u8,
        value: u8,
        old: u8,
        cx: u8,
    }
    assert_round_trip(&Awkward { version: 3, ..Awkward::default() });
}
