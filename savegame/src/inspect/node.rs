//! What a stored value means under its save's schema, and how it is shown.

use std::fmt::{self, Display, Write as _};

use crate::engine::Node;
use crate::file::Outline;
use crate::schema::{Kind, Leaf, abridge};

/// A value of a save, as far as it can be told without its children.
///
/// A set is a [`List`](Self::List), and a box, a cell or a transparent type is what it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Item<'a> {
    /// A `bool`.
    Bool(bool),
    /// An unsigned integer of any width.
    Unsigned(u128),
    /// A signed integer of any width.
    Signed(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A `char`.
    Char(char),
    /// A string.
    Text(&'a str),
    /// The slot and the generation of a [`Targeter`](crate::Targeter), unless it is null.
    Target(Option<(u32, u32)>),
    /// A content id's number, and its name if the save has one for it.
    Id(u32, Option<&'a str>),
    /// The number that the save gave an ECS entity, unless the reference is to none.
    Entity(Option<u32>),
    /// The number of the shared object behind an `Rc` or an `Arc`.
    Strong(u32),
    /// The number of the shared object behind a `Weak`, unless that is dead.
    Weak(Option<u32>),
    /// An empty `Option`.
    None,
    /// An `Option` with one child.
    Some,
    /// A sequence, a set or an array, with this many children.
    List(u32),
    /// A map with this many entries. Its children are a key, its value, the next key, and so on.
    Map(u32),
    /// An [`Arena`](crate::Arena), with a child for each of this many slots.
    Arena(u32),
    /// An arena's slot that holds nothing.
    Vacant,
    /// A tuple.
    Tuple,
    /// A struct of this name. Its children are its fields.
    Struct(&'a str),
    /// An enum's variant of this name. Its children are its fields.
    Variant(&'a str),
    /// The root of a save with shared objects. Its children are the value that was saved, and then
    /// each object, whose path is its number: `#1`.
    Graph,
}

/// A scalar in full, and no more than the outline of anything else.
impl Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Signed(value) => write!(f, "{value}"),
            Self::F32(value) if value.is_nan() => write!(f, "NaN({:#x})", value.to_bits()),
            Self::F64(value) if value.is_nan() => write!(f, "NaN({:#x})", value.to_bits()),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::Text(text) | Self::Id(_, Some(text)) => write!(f, "{text:?}"),
            Self::Id(number, None) => write!(f, "Id({number})"),
            Self::Target(Some((slot, generation))) => write!(f, "Targeter({slot}v{generation})"),
            Self::Target(None) => f.write_str("Targeter(null)"),
            Self::Entity(Some(number)) => write!(f, "Entity({number})"),
            Self::Entity(None) => f.write_str("Entity(none)"),
            Self::Strong(number) => write!(f, "#{number}"),
            Self::Weak(Some(number)) => write!(f, "Weak(#{number})"),
            Self::Weak(None) => f.write_str("Weak(dead)"),
            Self::None => f.write_str("None"),
            Self::Some => f.write_str("Some(..)"),
            Self::List(len) => write!(f, "[{len} element{}]", if len == 1 { "" } else { "s" }),
            Self::Map(len) => write!(f, "{{{len} entr{}}}", if len == 1 { "y" } else { "ies" }),
            Self::Arena(len) => write!(f, "{{{len} slot{}}}", if len == 1 { "" } else { "s" }),
            Self::Vacant => f.write_str("vacant"),
            Self::Tuple | Self::Graph => f.write_str("(..)"),
            Self::Struct(name) => write!(f, "{} {{ .. }}", Printable(abridge(name))),
            Self::Variant(name) => Printable(abridge(name)).fmt(f),
        }
    }
}

/// Text from a save, with whatever could drive or disguise a terminal's output escaped.
pub(crate) struct Printable<'a>(pub(crate) &'a str);

impl Printable<'_> {
    /// Control characters, line and paragraph separators, and the marks that reorder a line.
    pub(crate) fn must_escape(c: char) -> bool {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
}

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match Self::must_escape(c) {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

impl Node {
    pub(crate) fn item<'a>(&self, outline: &'a Outline, text: &'a str) -> Item<'a> {
        let ([low, high], shape) = (self.rows, self.shape(outline.layout()));
        let (wide, number) = (u128::from(high) << 64 | u128::from(low), low as u32);
        if self.is_vacant() {
            return Item::Vacant;
        }
        match shape.kind {
            Kind::Leaf(Leaf::Bool) => Item::Bool(low == 1),
            Kind::Leaf(Leaf::U8 | Leaf::U16 | Leaf::U32 | Leaf::U64 | Leaf::U128) => Item::Unsigned(wide),
            Kind::Leaf(Leaf::I8) => Item::Signed((low as i8).into()),
            Kind::Leaf(Leaf::I16) => Item::Signed((low as i16).into()),
            Kind::Leaf(Leaf::I32) => Item::Signed((low as i32).into()),
            Kind::Leaf(Leaf::I64) => Item::Signed((low as i64).into()),
            Kind::Leaf(Leaf::I128) => Item::Signed(wide as i128),
            Kind::Leaf(Leaf::F32) => Item::F32(f32::from_bits(number)),
            Kind::Leaf(Leaf::F64) => Item::F64(f64::from_bits(low)),
            Kind::Leaf(Leaf::Char) => Item::Char(char::from_u32(number).expect("checked when it was read")),
            Kind::Leaf(Leaf::Text) => Item::Text(text),
            Kind::Leaf(Leaf::Target) => Item::Target(number.checked_sub(1).map(|slot| (slot, high as u32))),
            Kind::Leaf(Leaf::Entity) => Item::Entity((number != 0).then_some(number)),
            Kind::Id => Item::Id(number, outline.id_name(self.place, number)),
            Kind::Strong(_) => Item::Strong(number),
            Kind::Weak(_) => Item::Weak((number != 0).then_some(number)),
            Kind::Option if low == 0 => Item::None,
            Kind::Option => Item::Some,
            Kind::Seq => Item::List(number),
            Kind::Array(len) => Item::List(len),
            Kind::Map => Item::Map(number),
            Kind::Arena => Item::Arena(number),
            Kind::Tuple => Item::Tuple,
            Kind::Struct => Item::Struct(&shape.name),
            Kind::Enum | Kind::Variant => Item::Variant(&shape.name),
            Kind::Graph => Item::Graph,
        }
    }
}

/// A path is built with a dot before every field, and shown without the first.
pub(crate) fn shown(path: &str) -> &str {
    path.strip_prefix('.').unwrap_or(path)
}
