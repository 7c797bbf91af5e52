//! Types whose `Serialize` and `Deserialize` use different forms of serde's data model.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use savegame::{Load, Save};
use savegame_test_support::{assert_mentions, refusal, reload};
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Save, Load)]
struct Bridged<T>(#[save(serde)] T);

fn carry<New: DeserializeOwned + 'static>(old: impl Serialize) -> New {
    reload::<Bridged<New>>(&Bridged(old)).0
}

fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Clone)]
struct Bytes(#[serde(serialize_with = "as_bytes")] Vec<u8>);

#[derive(Serialize, Deserialize, Debug, PartialEq, Clone)]
struct Flattened<T> {
    #[serde(flatten)]
    inner: T,
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Clone)]
struct Field<T> {
    value: T,
}

/// It reads bytes and no list.
#[derive(Debug, PartialEq)]
struct OnlyBytes(Vec<u8>);

impl Visitor<'_> for OnlyBytes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec()))
    }
}

impl<'de> Deserialize<'de> for OnlyBytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

#[test]
fn bytes_load_as_any_sequence() {
    #[derive(Deserialize, Debug, PartialEq)]
    struct Rgb(u8, u8, u8);
    let bytes = Bytes(vec![1, 2, 3]);
    assert_eq!(carry::<Bytes>(&bytes), bytes);
    assert_eq!(carry::<[u8; 3]>(&bytes), [1, 2, 3]);
    assert_eq!(carry::<VecDeque<u32>>(&bytes), [1, 2, 3]);
    assert_eq!(carry::<Option<BTreeSet<u8>>>(&bytes), Some([1, 2, 3].into()));
    assert_eq!(carry::<Rgb>(&bytes), Rgb(1, 2, 3));
    assert_mentions(&refusal::<Bridged<[u8; 2]>>(&Bridged(&bytes)), &["3 elements"]);
    assert_mentions(&refusal::<Bridged<[u8; 4]>>(&Bridged(&bytes)), &["3 elements"]);
}

#[test]
fn a_list_of_bytes_loads_as_bytes() {
    assert_eq!(carry::<OnlyBytes>([1u8, 2]), OnlyBytes(vec![1, 2]));
    assert_eq!(carry::<OnlyBytes>(Vec::<u8>::new()), OnlyBytes(vec![]));
}

#[test]
fn bytes_pass_through_serdes_buffer_in_the_form_that_the_type_reads() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "kind")]
    enum Tagged {
        Fog { seen: Bytes },
    }
    let flattened = Flattened { inner: Field { value: Bytes(vec![1, 2]) } };
    assert_eq!(carry::<Flattened<Field<Bytes>>>(&flattened), flattened);
    assert_eq!(carry::<Flattened<Field<OnlyBytes>>>(&flattened).inner.value.0, [1, 2]);
    let tagged = Tagged::Fog { seen: Bytes(vec![3]) };
    assert_eq!(carry::<Tagged>(&tagged), tagged);
}

#[test]
fn a_struct_loads_through_a_visitor_that_reads_only_lists() {
    struct Positional(u8);
    impl<'de> Visitor<'de> for Positional {
        type Value = Self;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
            Ok(Self(fields.next_element()?.unwrap()))
        }
    }
    impl<'de> Deserialize<'de> for Positional {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_struct("Field", &["value"], Self(0))
        }
    }
    #[derive(Serialize)]
    struct Other {
        other: u8,
    }
    assert_eq!(carry::<Positional>(Field { value: 7u8 }).0, 7);
    assert_mentions(&refusal::<Bridged<Positional>>(&Bridged(Other { other: 7 })), &["expects a list"]);
}

#[test]
fn what_serde_json_made_loads() {
    // This has the impls of `RawValue`, which is behind a feature.
    #[derive(Serialize)]
    struct Saved {
        #[serde(rename = "$raw")]
        json: &'static str,
    }
    struct Raw(String);
    impl<'de> Visitor<'de> for Raw {
        type Value = Self;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("any valid JSON value")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
            Ok(Self(map.next_entry::<String, _>()?.unwrap().1))
        }
    }
    impl<'de> Deserialize<'de> for Raw {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_newtype_struct("$raw", Self(String::new()))
        }
    }
    assert_eq!(carry::<Raw>(Saved { json: "[1, 2]" }).0, "[1, 2]");
    assert_eq!(carry::<Result<u8, ()>>(serde_json::json!({ "Ok": 3 })), Ok(3));
}

#[test]
fn what_serdes_buffer_cannot_hold_is_named_as_its_limit() {
    fn assert_limit<T: Serialize + DeserializeOwned + 'static>(value: T, limit: &str) {
        assert_mentions(&refusal::<Bridged<T>>(&Bridged(value)), &["serde cannot read", limit, "`flatten`"]);
    }
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(i128),
    }
    assert_limit(Flattened { inner: Field { value: 1u128 } }, "128-bit");
    assert_limit(Flattened { inner: Some(Field { value: u128::MAX }) }, "128-bit");
    assert_limit(Flattened { inner: BTreeMap::from([(1i128, 2u8)]) }, "128-bit");
    assert_limit(Untagged::Number(-1), "128-bit");
    assert_limit(Flattened { inner: BTreeMap::from([((1u8, 1u8), 2u8)]) }, "a key");
}
