use std::collections::BTreeMap;

use savegame::{Load, Save};
use savegame_test_support::assert_round_trip;

#[test]
fn a_type_may_contain_itself() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct List(u8, Option<Box<Self>>);
    #[derive(Save, Load, Debug, PartialEq)]
    enum Value {
        Null,
        Text(String),
        Array(Vec<Value>),
        Object(BTreeMap<String, Value>),
    }
    assert_round_trip(&(0..100).fold(None, |rest, number| Some(Box::new(List(number, rest)))));
    let array = Value::Array(vec![Value::Text("a".into()), Value::Array(vec![Value::Null]), Value::Text("b".into())]);
    assert_round_trip(&Value::Object([("x".into(), array), ("y".into(), Value::Null)].into()));
}

#[test]
fn generic_types_may_contain_each_other() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Folder<T> {
        entries: Vec<Entry<T>>,
        label: T,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    enum Entry<T> {
        File(T),
        Folder(Folder<T>),
    }
    let inner = Entry::Folder(Folder { entries: vec![Entry::File(1u8)], label: 2 });
    assert_round_trip(&Folder { entries: vec![Entry::File(3), inner, Entry::File(4)], label: 5 });
}

#[test]
fn a_transparent_type_may_contain_itself() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(transparent)]
    struct Forest(Vec<(u8, Forest)>);
    assert_round_trip(&Forest(vec![(1, Forest(vec![(2, Forest(vec![]))])), (3, Forest(vec![]))]));
}
