//! Reading a tree.

use super::shape::{NodeCost, PLACEHOLDER, tag};
use super::tree::Tree;

/// The bytes of a length, a size or an index. They are enough for a tree of a terabyte.
pub(super) const COUNT: usize = 5;

/// The bytes of a node that holds a string, and of one that starts a list.
const STRING: usize = 1 + COUNT;
pub(super) const LIST: usize = 1 + 2 * COUNT;

/// The bytes of a node without its children.
const fn width(tag: u8) -> usize {
    match tag {
        tag::BOOL | tag::U8 | tag::I8 => 2,
        tag::U16 | tag::I16 => 3,
        tag::U32 | tag::I32 | tag::F32 | tag::CHAR => 5,
        tag::U64 | tag::I64 | tag::F64 => 9,
        tag::U128 | tag::I128 => 17,
        tag::TEXT | tag::BYTES | tag::UNIT_VARIANT | tag::VARIANT => STRING,
        tag::SEQ | tag::MAP | tag::STRUCT => LIST,
        _ => 1,
    }
}

/// By tag. Looking a width up takes no branch.
const WIDTHS: [u8; 32] = {
    let (mut widths, mut tag) = ([0; 32], 0);
    while tag < widths.len() {
        widths[tag] = width(tag as u8) as u8;
        tag += 1;
    }
    widths
};

/// What a node holds besides its children. Floats are their bits.
#[derive(PartialEq)]
pub(super) enum Value<'t> {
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
    F32(u32),
    F64(u64),
    Char(char),
    Text(&'t str),
    Bytes(&'t [u8]),
    None,
    Some,
    Seq(usize),
    Map(usize),
    Struct(usize),
    UnitVariant(&'t str),
    Variant(&'t str),
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    pub(super) tree: &'t Tree,
    pub(super) at: usize,
}

impl<'t> Node<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn tag(self) -> u8 {
        self.tree.nodes[self.at]
    }

    /// The bytes after the tag.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn content<const N: usize>(self) -> [u8; N] {
        *self.tree.nodes[self.at + 1..].first_chunk().expect("the node has this content")
    }

    /// A list's length, or a string's index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn count(self) -> usize {
        let [low @ .., high] = self.content::<COUNT>();
        (u64::from(high) << 32 | u64::from(u32::from_le_bytes(low))) as usize
    }

    /// The string of a text or a variant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn text(self) -> &'t str {
        self.tree.string(self.count())
    }

    #[inline]
    pub(super) fn bytes(self) -> &'t [u8] {
        self.tree.byte_string(self.count())
    }

    pub(super) fn value(self) -> Value<'t> {
        match self.tag() {
            tag::BOOL => Value::Bool(self.content() != [0]),
            tag::U8 => Value::U8(u8::from_le_bytes(self.content())),
            tag::U16 => Value::U16(u16::from_le_bytes(self.content())),
            tag::U32 => Value::U32(u32::from_le_bytes(self.content())),
            tag::U64 => Value::U64(u64::from_le_bytes(self.content())),
            tag::U128 => Value::U128(u128::from_le_bytes(self.content())),
            tag::I8 => Value::I8(i8::from_le_bytes(self.content())),
            tag::I16 => Value::I16(i16::from_le_bytes(self.content())),
            tag::I32 => Value::I32(i32::from_le_bytes(self.content())),
            tag::I64 => Value::I64(i64::from_le_bytes(self.content())),
            tag::I128 => Value::I128(i128::from_le_bytes(self.content())),
            tag::F32 => Value::F32(u32::from_le_bytes(self.content())),
            tag::F64 => Value::F64(u64::from_le_bytes(self.content())),
            tag::CHAR => Value::Char(char::from_u32(u32::from_le_bytes(self.content())).expect("it was a `char`")),
            tag::TEXT => Value::Text(self.text()),
            tag::BYTES => Value::Bytes(self.bytes()),
            tag::NONE => Value::None,
            tag::SOME => Value::Some,
            tag::SEQ => Value::Seq(self.count()),
            tag::MAP => Value::Map(self.count()),
            tag::STRUCT => Value::Struct(self.count()),
            tag::UNIT_VARIANT => Value::UnitVariant(self.text()),
            tag::VARIANT => Value::Variant(self.text()),
            _ => Value::Unit,
        }
    }

    /// The next node in the buffer, given this one's tag. That is its first child, if it has any.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn past(self, tag: u8) -> Self {
        Self { at: self.at + usize::from(WIDTHS[usize::from(tag) % WIDTHS.len()]), ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn following(self) -> Self {
        self.past(self.tag())
    }

    /// The node after this one and all its children.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn sibling(self) -> Self {
        match self.tag() {
            tag @ ..tag::SOME => self.past(tag),
            _ => self.past_children(),
        }
    }

    #[inline]
    fn past_children(mut self) -> Self {
        loop {
            match self.tag() {
                tag::SEQ | tag::MAP | tag::STRUCT => {
                    let size = Self { at: self.at + COUNT, ..self }.count();
                    return Self { at: self.at + size, ..self };
                }
                tag @ (tag::SOME | tag::VARIANT) => self = self.past(tag),
                tag => return self.past(tag),
            }
        }
    }

    /// With a map's or a struct's keys among them.
    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let len = match self.tag() {
            tag::SOME | tag::VARIANT => 1,
            tag::SEQ => self.count(),
            tag::MAP | tag::STRUCT => 2 * self.count(),
            _ => 0,
        };
        (0..len).scan(self.following(), |next, _| Some(std::mem::replace(next, next.sibling())))
    }

    #[inline]
    pub(super) fn is_placeholder(self) -> bool {
        self.tag() == tag::UNIT_VARIANT && self.text() == PLACEHOLDER
    }

    /// How many of `bytes` were not already charged for this node and those under it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn uncharged(self, bytes: usize) -> usize {
        match bytes.saturating_sub(size_of::<NodeCost>()) {
            0 => 0,
            bytes => self.uncharged_by_content(bytes),
        }
    }

    fn uncharged_by_content(self, mut bytes: usize) -> usize {
        match self.tag() {
            tag::TEXT => bytes.saturating_sub(self.text().len()),
            tag::BYTES => bytes.saturating_sub(self.bytes().len()),
            tag::SOME | tag::VARIANT => self.following().uncharged(bytes),
            tag::SEQ | tag::MAP | tag::STRUCT if bytes.div_ceil(size_of::<NodeCost>()) <= self.count() => 0,
            tag @ (tag::SEQ | tag::MAP | tag::STRUCT) => {
                let names = usize::from(tag == tag::STRUCT);
                let mut children = self.children().skip(names).step_by(1 + names);
                while bytes > 0
                    && let Some(child) = children.next()
                {
                    bytes = child.uncharged(bytes);
                }
                bytes
            }
            _ => bytes,
        }
    }

    /// Appends bytes that compare as the format orders nodes. None of them start those of another node.
    pub(super) fn put_sort_key(self, key: &mut Vec<u8>) {
        let tag = self.tag();
        // A zero ends a string or a list. UTF-8 never has the byte 255.
        key.push(tag + 1);
        match tag {
            tag::TEXT | tag::UNIT_VARIANT | tag::VARIANT => key.extend(self.text().bytes().map(|byte| byte + 1)),
            tag::BYTES => key.extend(self.bytes().iter().flat_map(|&byte| [1, byte])),
            tag::UNIT | tag::NONE | tag::SOME | tag::SEQ | tag::MAP | tag::STRUCT => {}
            _ => {
                let highest = key.len();
                key.extend(self.tree.nodes[self.at + 1..self.past(tag).at].iter().rev());
                match tag {
                    tag::F32 | tag::F64 if key[highest] >= 0x80 => {
                        key[highest..].iter_mut().for_each(|byte| *byte = !*byte);
                    }
                    tag::I8..=tag::F64 => key[highest] ^= 0x80,
                    _ => {}
                }
                return;
            }
        }
        if tag == tag::VARIANT {
            key.push(0);
        }
        self.children().for_each(|child| child.put_sort_key(key));
        key.push(0);
    }
}
