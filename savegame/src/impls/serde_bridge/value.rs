//! The tree that a bridged value is stored as.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::failure::Failure;
use super::pairs::Pairs;
use crate::impls::proxies::stored_as;
use crate::{Load, Save};

pub(super) type Name = Cow<'static, str>;

/// The unit variant that stands for an element of a `SerdeAround`.
pub(super) const PLACEHOLDER: &str = "$element";

pub(super) use Serde as Value;

/// serde's data model without type names. Newtype structs are their content, and tuples are sequences.
///
/// It is named for how it appears in schemas. The names and the order of its variants are part of
/// the format: hash maps and sets are sorted by the derived `Ord`.
#[derive(Save, Load, PartialEq, Eq, PartialOrd, Ord)]
#[save(crate = crate)]
pub(super) enum Serde {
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
    Some(Box<Value>),
    Seq(Vec<Value>),
    Map(Pairs<Value, Value>),
    Struct(Pairs<Name, Value>),
    UnitVariant(Name),
    Variant(Name, Box<Value>),
}

macro_rules! ordered_floats {
    ($($Float:ident $float:ty),*) => {$(
        /// A float that compares bit for bit.
        pub(super) struct $Float(pub(super) $float);

        stored_as!($Float as $float, |float| float.0, |float| Self(float));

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

impl Value {
    /// How many of `bytes` were not already charged for the nodes of this tree.
    pub(super) fn uncharged(&self, bytes: usize) -> usize {
        fn among<'v>(mut children: impl Iterator<Item = &'v Value>, mut bytes: usize) -> usize {
            while bytes > 0
                && let Some(child) = children.next()
            {
                bytes = child.uncharged(bytes);
            }
            bytes
        }
        let bytes = bytes.saturating_sub(size_of::<Self>());
        match self {
            Self::Some(inner) | Self::Variant(_, inner) => among([&**inner].into_iter(), bytes),
            Self::Seq(elements) => among(elements.iter(), bytes),
            Self::Map(entries) => among(entries.0.iter().flat_map(|(key, value)| [key, value]), bytes),
            Self::Struct(fields) => among(fields.0.iter().map(|(_, value)| value), bytes),
            Self::Bytes(held) => bytes.saturating_sub(held.len()),
            Self::Text(held) => bytes.saturating_sub(held.len()),
            _ => bytes,
        }
    }

    pub(super) fn has_placeholder(&self) -> bool {
        match self {
            Self::UnitVariant(name) => name == PLACEHOLDER,
            Self::Some(inner) | Self::Variant(_, inner) => inner.has_placeholder(),
            Self::Seq(elements) => elements.iter().any(Self::has_placeholder),
            Self::Map(entries) => entries.0.iter().any(|(key, value)| key.has_placeholder() || value.has_placeholder()),
            Self::Struct(fields) => fields.0.iter().any(|(_, value)| value.has_placeholder()),
            _ => false,
        }
    }

    /// Adds the map entry with this key to a path. A struct with a flattened field is a map too.
    pub(super) fn locate(&self, index: usize, failure: Failure) -> Failure {
        match self {
            Self::Text(name) => failure.in_field(name),
            _ => failure.in_element(index),
        }
    }
}
