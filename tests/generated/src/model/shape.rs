//! Which values a type has, and how `inspect` shows them.

use super::Value;

/// How many content ids there are.
pub const ITEMS: usize = 40;

/// How many entities a roster lists.
pub const ENTITIES: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Bool,
    Integer(Integer),
    F32,
    F64,
    Char,
    Text {
        capacity: usize,
    },
    Target,
    Id,
    Entity,
    Roster,
    /// A `u32` that is different each time, which tells apart entries whose keys are addresses.
    Serial,
    /// Long strings, which move the ends of blocks.
    Padding,
    /// The `exhausted` of a range that was never iterated.
    False,
    Option(Box<Shape>),
    Collection(Collection),
    Array(Box<Shape>, usize),
    Tuple(Vec<Shape>),
    Struct(Vec<(&'static str, Shape)>),
    Enum(Vec<(&'static str, Vec<Shape>)>),
    Arena(Box<Shape>),
    Strong(Box<Shape>),
    Weak(Box<Shape>),
    Address(Box<Shape>),
    /// A `RefCell` or a lock, inside which a `Weak` may close a cycle.
    Cell(Box<Shape>),
    /// Stored as the second of a pair.
    Tagged(Box<Shape>),
    /// Stored beside a strong pointer to its own object.
    Looped(Box<Shape>),
    /// Stored through serde.
    Bridged(Box<Shape>),
    /// A list that is stored as the elements of a bridged container.
    Around(Box<Shape>),
    /// An array of two that is stored as a map from `Left` and `Right`.
    BySide(Box<Shape>),
    /// One of the family's types.
    Derived(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    pub is_signed: bool,
    pub bits: u32,
    pub has_zero: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Collection {
    pub element: Box<Shape>,
    pub is_ordered: bool,
    pub unique: Unique,
    pub capacity: usize,
}

/// What may not repeat in a collection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unique {
    Nothing,
    Element,
    /// The first of each pair, which makes it a map.
    Key,
}

impl Integer {
    /// The number as this type has it, unless it does not fit.
    pub fn fit(self, number: &Value) -> Value {
        let spare = 128 - self.bits;
        let fitted = match (number, self.is_signed) {
            (&Value::Unsigned(number), false) => Some(Value::Unsigned(number)),
            (&Value::Unsigned(number), true) => number.try_into().ok().map(Value::Signed),
            (&Value::Signed(number), false) => number.try_into().ok().map(Value::Unsigned),
            (&Value::Signed(number), true) => Some(Value::Signed(number)),
            _ => None,
        };
        match fitted {
            Some(Value::Unsigned(number)) if number << spare >> spare == number => Value::Unsigned(number),
            Some(Value::Signed(number)) if number << spare >> spare == number => Value::Signed(number),
            _ => Value::Unfit,
        }
    }

    pub fn holds_all_of(self, other: Self) -> bool {
        match (self.is_signed, other.is_signed) {
            (false, true) => false,
            (true, false) => self.bits > other.bits,
            _ => self.bits >= other.bits,
        }
    }
}

impl Shape {
    /// Without the layers that make no difference to a value.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Cell(inner) | Self::Tagged(inner) | Self::Looped(inner) | Self::Bridged(inner) => inner.bare(),
            Self::Around(inner) | Self::BySide(inner) => inner.bare(),
            _ => self,
        }
    }

    /// What a container holds. It looks into no cell, pointer or derived type.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Tuple(parts) => parts.iter().collect(),
            Self::Struct(fields) => fields.iter().map(|(_, shape)| shape).collect(),
            Self::Enum(variants) => variants.iter().flat_map(|(_, parts)| parts).collect(),
            Self::Option(part) | Self::Array(part, _) | Self::Arena(part) => vec![part],
            Self::Address(part) | Self::Looped(part) => vec![part],
            Self::Around(part) | Self::BySide(part) => vec![part],
            Self::Collection(collection) => vec![&collection.element],
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on each part of a value of this shape, with the part's shape.
    pub fn each_part(&self, value: &mut Value, visit: &mut dyn FnMut(&Self, &mut Value)) {
        let shapes = match self.bare() {
            Self::Enum(variants) => variants[value.variant()].1.iter().collect(),
            other => other.parts(),
        };
        if let Value::Arena(_, slots) = value {
            slots.filler.iter_mut().for_each(|filler| visit(shapes[0], filler));
        }
        shapes.into_iter().cycle().zip(value.parts_mut()).for_each(|(shape, part)| visit(shape, part));
    }

    /// What `Default` gives, for a type that the catalog says has it.
    pub fn default_value(&self) -> Value {
        match self.bare() {
            Self::Integer(Integer { is_signed: true, .. }) => Value::Signed(0),
            Self::Bool | Self::Integer(_) | Self::F32 | Self::F64 | Self::Char => Value::Unsigned(0),
            Self::Text { .. } => Value::Text("".into()),
            Self::Target => Value::Unsigned(Self::NULL_TARGET),
            Self::Collection(Collection { is_ordered: false, .. }) => Value::Set(Vec::new()),
            Self::Option(_) | Self::Collection(_) => Value::List(Vec::new()),
            Self::Array(element, len) => Value::List(vec![element.default_value(); *len]),
            Self::Tuple(parts) => Value::List(parts.iter().map(Self::default_value).collect()),
            Self::Struct(fields) => Value::List(fields.iter().map(|(_, shape)| shape.default_value()).collect()),
            Self::Arena(_) => Value::Arena(Vec::new(), Box::default()),
            Self::Weak(_) => Value::Weak(None),
            other => panic!("{other:?} has no default"),
        }
    }

    /// A handle is its generation and its slot, in 32 bits each.
    pub const NULL_TARGET: u128 = 1 << 32 | u32::MAX as u128;
}
