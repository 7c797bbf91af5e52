//! The bridge against a derived enum that has the shape which the format gives bridged values.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use savegame::{Limits, Loader, Save, Saver};
use savegame_test_support::raw::File;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Bridged, Holder};

/// Its derived order is the one in which hash tables are stored.
#[derive(Save, PartialEq, Eq, PartialOrd, Ord)]
enum Serde {
    Unit,
    Bool(bool),
    U8(u8),
    U16(u16),
    U32(u32),
    U64(u64),
    U128(u128),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    I128(i128),
    F32(F32),
    F64(F64),
    Char(char),
    Text(String),
    Bytes(Vec<u8>),
    None,
    Some(Box<Serde>),
    Seq(Vec<Serde>),
    Map(BTreeMap<Serde, Serde>),
    Struct(BTreeMap<&'static str, Serde>),
    UnitVariant(&'static str),
    Variant(&'static str, Box<Serde>),
}

macro_rules! ordered_floats {
    ($($Float:ident $float:ty),*) => {$(
        #[derive(Save)]
        #[save(transparent)]
        struct $Float($float);

        impl Ord for $Float {
            fn cmp(&self, other: &Self) -> Ordering {
                self.0.total_cmp(&other.0)
            }
        }

        impl PartialOrd for $Float {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $Float {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $Float {}
    )*};
}

ordered_floats!(F32 f32, F64 f64);

impl Serialize for Serde {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unit => serializer.serialize_unit(),
            Self::Bool(value) => value.serialize(serializer),
            Self::U8(value) => value.serialize(serializer),
            Self::U16(value) => value.serialize(serializer),
            Self::U32(value) => value.serialize(serializer),
            Self::U64(value) => value.serialize(serializer),
            Self::U128(value) => value.serialize(serializer),
            Self::I8(value) => value.serialize(serializer),
            Self::I16(value) => value.serialize(serializer),
            Self::I32(value) => value.serialize(serializer),
            Self::I64(value) => value.serialize(serializer),
            Self::I128(value) => value.serialize(serializer),
            Self::F32(value) => value.0.serialize(serializer),
            Self::F64(value) => value.0.serialize(serializer),
            Self::Char(value) => value.serialize(serializer),
            Self::Text(value) => value.serialize(serializer),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Self::None => serializer.serialize_none(),
            Self::Some(inner) => serializer.serialize_some(inner),
            Self::Seq(elements) => elements.serialize(serializer),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().enumerate().collect::<HashMap<_, _>>().values().copied())
            }
            Self::Struct(fields) => {
                // A wrong length is harmless in other formats, and so it is here.
                let mut record = serializer.serialize_struct("", 1)?;
                fields.iter().try_for_each(|(name, value)| record.serialize_field(name, value))?;
                record.end()
            }
            Self::UnitVariant(name) => serializer.serialize_unit_variant("", 0, name),
            Self::Variant(name, content) => serializer.serialize_newtype_variant("", 0, name, content),
        }
    }
}

/// It gives no float, since the wrappers of those count as a level of depth.
fn random(rng: &mut Rng, depth: u8) -> Serde {
    let tag = rng.u8(..if depth == 0 { 16 } else { 22 });
    with_tag(if tag < 12 { tag } else { tag + 2 }, rng, depth)
}

fn with_tag(tag: u8, rng: &mut Rng, depth: u8) -> Serde {
    // Some start others, at the same address.
    let name = |rng: &mut Rng| &"abcd"[..rng.usize(..5)];
    let (bits, len) = (if rng.bool() { rng.i128(-2..2) } else { rng.i128(..) }, rng.usize(..4));
    let inner = |rng: &mut Rng| random(rng, depth.saturating_sub(1));
    match tag {
        0 => Serde::Unit,
        1 => Serde::Bool(rng.bool()),
        2 => Serde::U8(bits as _),
        3 => Serde::U16(bits as _),
        4 => Serde::U32(bits as _),
        5 => Serde::U64(bits as _),
        6 => Serde::U128(bits as _),
        7 => Serde::I8(bits as _),
        8 => Serde::I16(bits as _),
        9 => Serde::I32(bits as _),
        10 => Serde::I64(bits as _),
        11 => Serde::I128(bits),
        12 => Serde::F32(F32(f32::from_bits(bits as _))),
        13 => Serde::F64(F64(f64::from_bits(bits as _))),
        14 => Serde::Char(rng.char(..)),
        15 => Serde::Text((0..len * len).map(|_| ['\0', 'a', '🦀'][rng.usize(..3)].to_string().repeat(len)).collect()),
        16 => Serde::Bytes((0..len * len * len * len).map(|_| [0, 1, 255][rng.usize(..3)]).collect()),
        17 => Serde::None,
        18 => Serde::Some(inner(rng).into()),
        19 => Serde::Seq((0..len).map(|_| inner(rng)).collect()),
        20 => Serde::Map((0..len).map(|_| (inner(rng), inner(rng))).collect()),
        21 => Serde::Struct((0..len).map(|_| (name(rng), inner(rng))).collect()),
        22 => Serde::UnitVariant(name(rng)),
        _ => Serde::Variant(name(rng), inner(rng).into()),
    }
}

#[track_caller]
fn assert_same_blocks(held: Serde) -> usize {
    let (bridged, derived) = (File::of(&Bridged { held: &held }), File::of(&Holder { held: &held }));
    assert!(bridged.blocks().eq(derived.blocks()));
    bridged.blocks().count()
}

#[test]
fn hash_tables_are_stored_in_the_order_of_the_enum() {
    let rng = &mut Rng::with_seed(1);
    let keys: Vec<_> = (0..24 * 60).map(|key| with_tag((key % 24) as u8, rng, 2)).collect();
    assert_same_blocks(Serde::Map(keys.into_iter().map(|key| (key, random(rng, 2))).collect()));
}

#[test]
fn blocks_end_where_those_of_the_enum_do() {
    let rng = &mut Rng::with_seed(2);
    let elements = (0..90_000).map(|_| with_tag(rng.u8(15..24), rng, 2)).collect();
    assert!(assert_same_blocks(Serde::Struct([("all", Serde::Seq(elements))].into())) > 1);
}

#[test]
fn depth_is_counted_as_for_the_enum() {
    let rng = &mut Rng::with_seed(3);
    let mut outcomes = Vec::new();
    for _ in 0..100 {
        let (held, limits) = (with_tag(rng.u8(18..24), rng, 6), Limits::default().max_depth(4));
        let fits = Saver::new().limits(limits).to_bytes(&Holder { held: &held }).is_ok();
        let saved = savegame::to_bytes(&Bridged { held: &held }).unwrap();
        assert_eq!(Saver::new().limits(limits).to_bytes(&Bridged { held: &held }).is_ok(), fits);
        assert_eq!(Loader::new().limits(limits).from_bytes::<Bridged<serde::de::IgnoredAny>>(&saved).is_ok(), fits);
        outcomes.push(fits);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_name_is_not_taken_for_the_one_that_an_earlier_block_had_in_its_place() {
    #[derive(Serialize, Deserialize, PartialEq, Clone)]
    enum Side {
        East(String),
        West(String),
    }
    let sides = [Side::East, Side::West].map(|side| vec![side("x".repeat(1000)); 2500]).concat();
    let saved = savegame::to_bytes(&Bridged { held: &sides }).unwrap();
    assert!(Loader::new().threads(1).from_bytes::<Bridged<Vec<Side>>>(&saved).unwrap().0.held == sides);
}

#[test]
fn a_part_whose_failure_is_ignored_leaves_nothing_behind() {
    struct Forgiving<T>(T);
    impl<T: Serialize> Serialize for Forgiving<T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut record = serializer.serialize_struct("", 2)?;
            assert!(record.serialize_field("lost", &self.0).is_err());
            record.serialize_field("kept", &7u8)?;
            record.end()
        }
    }
    let cell = std::cell::RefCell::new(1);
    let _borrowed = cell.borrow_mut();
    let loaded: Bridged<BTreeMap<String, u8>> = savegame_test_support::reload(&Bridged { held: Forgiving((1, &cell)) });
    assert_eq!(loaded.held, [("kept".into(), 7)].into());
}
