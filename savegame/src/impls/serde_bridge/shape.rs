//! The enum that a bridged value is stored as: serde's data model without type names.
//!
//! Newtype structs are their content, and tuples are sequences. The names and the order of the variants are part of
//! the format.

use std::any::{TypeId, type_name};

use crate::engine::{Load, Save};
use crate::schema::{
    Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, Saved, SavedBody, SavedRecord,
    SavedType, VariantName,
};

/// The unit variant that stands for an element of a `SerdeAround`.
pub(super) const PLACEHOLDER: &str = "$element";

/// What the budget counts for a node, and for a struct's field. A tree takes less, but limits are set by these sizes.
pub(super) type NodeCost = (u8, u128);
pub(super) type FieldCost = (String, NodeCost);

/// The enum's identity.
struct Serde;

macro_rules! describe {
    ($Description:ident $own:ident $leaf:ident, Self) => { $own };
    ($Description:ident $own:ident $leaf:ident, [Self]) => { || $Description::Seq($own) };
    ($Description:ident $own:ident $leaf:ident, [$key:tt => Self]) => {
        || $Description::Map(describe!($Description $own $leaf, $key), $own)
    };
    ($Description:ident $own:ident $leaf:ident, [$type:ty]) => { <Vec<$type>>::$leaf };
    ($Description:ident $own:ident $leaf:ident, $type:ty) => { <$type>::$leaf };
}

macro_rules! variants {
    ($($tag:literal $TAG:ident $name:literal { $($field:literal: $type:tt),* })*) => {
        /// The variants' numbers.
        pub(super) mod tag {
            $(pub(crate) const $TAG: u8 = $tag;)*
        }

        /// The variants' names, by number.
        pub(super) const NAMES: &[&str] = &[$($name),*];

        const SAVED: &[(&str, SavedRecord)] = &[$((
            $name,
            SavedRecord { fields: &[$(($field, describe!(Saved saved __saved, $type))),*], steps: &[] },
        )),*];

        const EXPECTED: ExpectedBody = ExpectedBody::Enum(
            &[$(VariantName { name: $name, versions: 1..u32::MAX, variant: $tag }),*],
            &[$(record(&[$(field(&[$field], describe!(Expected expected __expected, $type))),*])),*],
        );
    };
}

variants! {
    0 UNIT "Unit" {}
    1 BOOL "Bool" { "0": bool }
    2 U8 "U8" { "0": u8 }
    3 U16 "U16" { "0": u16 }
    4 U32 "U32" { "0": u32 }
    5 U64 "U64" { "0": u64 }
    6 U128 "U128" { "0": u128 }
    7 I8 "I8" { "0": i8 }
    8 I16 "I16" { "0": i16 }
    9 I32 "I32" { "0": i32 }
    10 I64 "I64" { "0": i64 }
    11 I128 "I128" { "0": i128 }
    12 F32 "F32" { "0": f32 }
    13 F64 "F64" { "0": f64 }
    14 CHAR "Char" { "0": char }
    15 TEXT "Text" { "0": String }
    16 BYTES "Bytes" { "0": [u8] }
    17 NONE "None" {}
    18 SOME "Some" { "0": Self }
    19 SEQ "Seq" { "0": [Self] }
    20 MAP "Map" { "0": [Self => Self] }
    21 STRUCT "Struct" { "0": [String => Self] }
    22 UNIT_VARIANT "UnitVariant" { "0": String }
    23 VARIANT "Variant" { "0": String, "1": Self }
}

pub(super) fn saved() -> Saved {
    const ENUM: SavedType =
        SavedType { name: "Serde", rust_name: type_name::<Serde>, version: 1, body: SavedBody::Enum(SAVED) };
    Saved::Derived(TypeId::of::<Serde>(), &ENUM)
}

pub(super) fn expected() -> Expected {
    const ENUM: ExpectedType = ExpectedType {
        name: "Serde",
        rust_name: type_name::<Serde>,
        version: 1,
        oldest: 1,
        replaced: &[],
        body: EXPECTED,
    };
    Expected::Derived(TypeId::of::<Serde>(), &ENUM)
}

const fn record(fields: &'static [ExpectedField]) -> ExpectedRecord {
    ExpectedRecord { fields, steps: Some(&[]), open: false, moved: &[], removed: &[], dropped_in: None }
}

const fn field(names: &'static [&'static str; 1], shape: fn() -> Expected) -> ExpectedField {
    let (last_name, shape) = (names[0], Some(shape));
    ExpectedField { names, last_name, versions: 1..u32::MAX, shape, absence: Absence::Never, is_retyped: false }
}
