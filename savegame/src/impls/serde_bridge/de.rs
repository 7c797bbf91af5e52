//! From a tree to the value.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

use serde::de::value::{BorrowedStrDeserializer, U8Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::failure::{Failure, Outcome};
use super::node::{Node, Value};
use super::shape::tag;
use super::tree::Tree;
use crate::engine::stack::{OnStack, Stack};
use crate::limits::Budget;

/// How many newtypes and implied `Some`s may wrap one node. A recursive type could add them for ever.
const MAX_WRAPPERS: u8 = 32;

/// serde cannot ask a visitor which forms it takes, so a type that refuses the stored ones is offered others.
pub(super) fn from_tree<T: DeserializeOwned>(tree: &Tree, stack: Stack, budget: &mut Budget) -> Outcome<T> {
    let attempt = |offers_other_forms| {
        let (budget, had_choice) = (RefCell::new(budget.clone()), Cell::new(false));
        let attempt = Attempt { tree, stack: Cell::new(stack), budget, offers_other_forms, had_choice };
        let outcome = T::deserialize(Reading { attempt: &attempt, position: 0 });
        (outcome, attempt)
    };
    let (outcome, last) = match attempt(false) {
        (Err(failure), first) if first.had_choice.get() => {
            let (outcome, second) = attempt(true);
            (outcome.map_err(|_| failure), second)
        }
        first => first,
    };
    *budget = last.budget.into_inner();
    outcome
}

struct Attempt<'de> {
    tree: &'de Tree,
    stack: Cell<Stack>,
    budget: RefCell<Budget>,
    /// Whether bytes and lists of bytes stand for each other, and a struct with the same fields is a list.
    /// serde's buffer turns no bytes into a `Vec`, and a visitor that was written for bincode reads no map.
    offers_other_forms: bool,
    had_choice: Cell<bool>,
}

/// A node, as serde reads it. It has two parts, so that it is passed in registers.
#[derive(Clone, Copy)]
struct Reading<'de> {
    attempt: &'de Attempt<'de>,
    /// Where the node is, above a byte that counts its wrappers.
    position: u64,
}

struct Descent(Stack);

impl OnStack for Descent {
    #[inline(always)]
    fn stack(&mut self) -> &mut Stack {
        &mut self.0
    }
}

impl<'de> Reading<'de> {
    #[inline(always)]
    fn node(self) -> Node<'de> {
        self.attempt.tree.node((self.position >> u8::BITS) as usize)
    }

    #[inline(always)]
    fn child(self, node: Node<'de>) -> Self {
        Self { position: (node.at as u64) << u8::BITS, ..self }
    }

    /// Every way in which a type can hold itself goes through here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend<R>(self, visit: impl FnOnce(Self) -> Outcome<R>) -> Outcome<R> {
        let outer = self.attempt.stack.get();
        Ok(Descent(outer).with_stack_for::<R, _>(move |Descent(stack)| {
            self.attempt.stack.set(*stack);
            let value = visit(self);
            self.attempt.stack.set(outer);
            Ok(value?)
        })?)
    }

    fn offers_other_form(self) -> bool {
        self.attempt.had_choice.set(true);
        self.attempt.offers_other_forms
    }

    #[inline]
    fn wrapped(self) -> Outcome<Self> {
        match (self.position as u8) < MAX_WRAPPERS {
            true => Ok(Self { position: self.position + 1, ..self }),
            false => Err(Failure::custom("this value fits at no depth of its recursive type")),
        }
    }

    /// An element can be far larger than its node, as a `None` of a large type is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        if let uncharged @ 1.. = self.node().uncharged(size_of::<S::Value>()) {
            self.attempt.budget.borrow_mut().spend_on::<u8>(uncharged)?;
        }
        self.descend(move |reading| seed.deserialize(reading))
    }

    /// Lets `visit` read a list's children, and fails if it leaves any, since they would be lost.
    #[inline]
    fn children<T, R>(self, visit: impl FnOnce(&mut Children<'de, T>) -> Outcome<R>) -> Outcome<R> {
        let next = self.child(self.node().past(tag::SEQ));
        let mut children = Children { next, index: 0, len: self.node().count(), kind: PhantomData };
        let value = visit(&mut children)?;
        all_read(children.len, children.index).map(|()| value)
    }

    #[inline]
    fn some<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.child(self.node().past(tag::SOME)).descend(|inner| visitor.visit_some(inner))
    }

    #[inline]
    fn seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.children::<Elements, _>(|elements| visitor.visit_seq(elements))
    }

    #[inline]
    fn fields<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.children::<Fields, _>(|fields| visitor.visit_map(fields))
    }

    fn bytes_as_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let mut bytes = Bytes { all: self.node().bytes(), index: 0, attempt: self.attempt };
        let value = visitor.visit_seq(&mut bytes)?;
        all_read(bytes.all.len(), bytes.index).map(|()| value)
    }

    #[inline]
    fn variant(self, name: &'de str, content: Node<'de>) -> Variant<'de> {
        Variant { name, content: self.child(content), announced: false }
    }

    fn has_fields(self, names: &[&str]) -> bool {
        self.node().tag() == tag::STRUCT && self.node().children().step_by(2).map(Node::text).eq(names.iter().copied())
    }

    /// Kept apart from the nodes that recurse, whose stack frames have to be small.
    fn scalar<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.node().value() {
            Value::Bool(value) => visitor.visit_bool(value),
            Value::U8(value) => visitor.visit_u8(value),
            Value::U16(value) => visitor.visit_u16(value),
            Value::U32(value) => visitor.visit_u32(value),
            Value::U64(value) => visitor.visit_u64(value),
            Value::U128(value) => visitor.visit_u128(value),
            Value::I8(value) => visitor.visit_i8(value),
            Value::I16(value) => visitor.visit_i16(value),
            Value::I32(value) => visitor.visit_i32(value),
            Value::I64(value) => visitor.visit_i64(value),
            Value::I128(value) => visitor.visit_i128(value),
            Value::F32(bits) => visitor.visit_f32(f32::from_bits(bits)),
            Value::F64(bits) => visitor.visit_f64(f64::from_bits(bits)),
            Value::Char(value) => visitor.visit_char(value),
            Value::Text(text) | Value::UnitVariant(text) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::None => visitor.visit_none(),
            _ => visitor.visit_unit(),
        }
    }
}

#[inline]
fn all_read(stored: usize, read: usize) -> Outcome<()> {
    if read < stored { Err(too_many(stored, read)) } else { Ok(()) }
}

#[cold]
fn too_many(stored: usize, read: usize) -> Failure {
    Failure::invalid_length(stored, &read.to_string().as_str())
}

/// The methods that do what `deserialize_any` does, and sooner if the node is what the type asks for.
macro_rules! leaves {
    ($($method:ident: $tag:ident => $visit:ident($read:expr);)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            let read: fn(Node<'de>) -> _ = $read;
            if self.node().tag() == tag::$tag { visitor.$visit(read(self.node())) } else { self.deserialize_any(visitor) }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reading<'de> {
    type Error = Failure;

    /// Variants appear as they do in JSON, which is what serde's own buffer understands.
    #[inline(never)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.node().tag() {
            tag::SOME => self.some(visitor),
            tag::SEQ => self.seq(visitor),
            tag::MAP => self.children::<Entries, _>(|entries| visitor.visit_map(entries)),
            tag::STRUCT => self.fields(visitor),
            tag::VARIANT => visitor.visit_map(self.variant(self.node().text(), self.node().following())),
            tag::BYTES if self.offers_other_form() => self.bytes_as_seq(visitor),
            _ => self.scalar(visitor),
        }
    }

    leaves! {
        deserialize_bool: BOOL => visit_bool(|node| node.content() != [0]);
        deserialize_u8: U8 => visit_u8(|node| u8::from_le_bytes(node.content()));
        deserialize_u16: U16 => visit_u16(|node| u16::from_le_bytes(node.content()));
        deserialize_u32: U32 => visit_u32(|node| u32::from_le_bytes(node.content()));
        deserialize_u64: U64 => visit_u64(|node| u64::from_le_bytes(node.content()));
        deserialize_i8: I8 => visit_i8(|node| i8::from_le_bytes(node.content()));
        deserialize_i16: I16 => visit_i16(|node| i16::from_le_bytes(node.content()));
        deserialize_i32: I32 => visit_i32(|node| i32::from_le_bytes(node.content()));
        deserialize_i64: I64 => visit_i64(|node| i64::from_le_bytes(node.content()));
        deserialize_f32: F32 => visit_f32(|node| f32::from_le_bytes(node.content()));
        deserialize_f64: F64 => visit_f64(|node| f64::from_le_bytes(node.content()));
        deserialize_string: TEXT => visit_borrowed_str(Node::text);
    }

    /// A bare value is a `Some`, as in JSON, so that a field can become optional.
    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.node().tag() {
            tag::NONE => visitor.visit_none(),
            tag::SOME => self.some(visitor),
            _ => visitor.visit_some(self.wrapped()?),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Outcome<V::Value> {
        // A format's own type, such as serde_json's `RawValue`, is a struct whose one field has its private name.
        match name.starts_with('$') && self.has_fields(&[name]) {
            true => self.deserialize_any(visitor),
            false => visitor.visit_newtype_struct(self.wrapped()?),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.node().tag() {
            tag::SEQ => self.seq(visitor),
            tag::BYTES => self.bytes_as_seq(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Outcome<V::Value> {
        self.deserialize_seq(visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Outcome<V::Value> {
        self.deserialize_seq(visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        // Once the first attempt has had a choice, another changes nothing.
        let may_matter = self.attempt.offers_other_forms || !self.attempt.had_choice.get();
        match self.node().tag() {
            tag::STRUCT if may_matter && self.has_fields(names) && self.offers_other_form() => {
                self.children::<Fields, _>(|fields| visitor.visit_seq(fields))
            }
            tag::STRUCT => self.fields(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.node().tag() {
            tag::BYTES => visitor.visit_borrowed_bytes(self.node().bytes()),
            tag::SEQ if self.node().children().all(|element| element.tag() == tag::U8) && self.offers_other_form() => {
                visitor.visit_byte_buf(self.node().children().flat_map(Node::content::<1>).collect())
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        let node = self.node();
        let (name, content) = match node.tag() {
            tag::UNIT_VARIANT | tag::TEXT => (node, node.tree.unit()),
            tag::VARIANT => (node, node.past(tag::VARIANT)),
            tag::MAP if node.count() == 1 && node.following().tag() == tag::TEXT => {
                (node.following(), node.following().sibling())
            }
            _ => return self.deserialize_any(visitor),
        };
        visitor.visit_enum(self.variant(name.text(), content))
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.node().tag() == tag::UNIT { visitor.visit_unit() } else { self.deserialize_any(visitor) }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! { i128 u128 char str unit_struct map identifier }
}

/// The `Elements` of a sequence, the `Entries` of a map or the `Fields` of a struct.
struct Children<'de, Kind> {
    next: Reading<'de>,
    index: usize,
    len: usize,
    kind: PhantomData<Kind>,
}

struct Elements;
struct Entries;
struct Fields;

impl<'de, Kind> Children<'de, Kind> {
    #[inline]
    fn peek(&self) -> Option<Reading<'de>> {
        (self.index < self.len).then_some(self.next)
    }

    /// The next key, which has a value after it.
    #[inline]
    fn key(&self) -> Outcome<Node<'de>> {
        self.peek().map(|key| key.node()).ok_or_else(past_the_end)
    }

    /// Reads `last`, which ends the next child.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<S: DeserializeSeed<'de>>(&mut self, last: Node<'de>, seed: S) -> Outcome<S::Value> {
        self.index += 1;
        let reading = self.next.child(last);
        self.next = reading.child(last.sibling());
        reading.element(seed)
    }

    #[inline]
    fn left(&self) -> Option<usize> {
        Some(self.len - self.index)
    }
}

#[cold]
fn past_the_end() -> Failure {
    Failure::custom("this type's `Deserialize` reads past a map's end")
}

impl<'de> de::SeqAccess<'de> for Children<'de, Elements> {
    type Error = Failure;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let Some(element) = self.peek() else { return Ok(None) };
        self.take(element.node(), seed).map(Some).map_err(|failure| failure.in_element(self.index - 1))
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::SeqAccess<'de> for Children<'de, Fields> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.peek().map(|_| de::MapAccess::next_value_seed(self, seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::MapAccess<'de> for Children<'de, Entries> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let key = self.peek().map(|key| key.element(seed));
        key.transpose().map_err(|failure| failure.in_field("key").in_element(self.index))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let key = self.key()?;
        self.take(key.sibling(), seed).map_err(|failure| failure.in_entry(self.index - 1, key))
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::MapAccess<'de> for Children<'de, Fields> {
    type Error = Failure;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.peek().map(|name| seed.deserialize(BorrowedStrDeserializer::new(name.node().text()))).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let name = self.key()?;
        self.take(name.past(tag::TEXT), seed).map_err(|failure| failure.in_entry(self.index - 1, name))
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

/// Bytes, for a visitor that expects a list.
struct Bytes<'de> {
    all: &'de [u8],
    index: usize,
    attempt: &'de Attempt<'de>,
}

impl<'de> de::SeqAccess<'de> for Bytes<'de> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let Some(&byte) = self.all.get(self.index) else { return Ok(None) };
        self.index += 1;
        self.attempt.budget.borrow_mut().spend_on::<u8>(size_of::<S::Value>().saturating_sub(1))?;
        seed.deserialize(U8Deserializer::<Failure>::new(byte))
            .map(Some)
            .map_err(|failure| failure.in_element(self.index - 1))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.all.len() - self.index)
    }
}

/// A variant, for a visitor that expects an enum, or else as a map of one entry.
struct Variant<'de> {
    name: &'de str,
    content: Reading<'de>,
    announced: bool,
}

impl Variant<'_> {
    fn locate(&self, failure: Failure) -> Failure {
        failure.in_field(self.name)
    }
}

impl<'de> de::MapAccess<'de> for Variant<'de> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        match std::mem::replace(&mut self.announced, true) {
            true => Ok(None),
            false => seed.deserialize(BorrowedStrDeserializer::new(self.name)).map(Some),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        self.content.descend(|content| seed.deserialize(content)).map_err(|failure| self.locate(failure))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'de> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<(S::Value, Self)> {
        seed.deserialize(BorrowedStrDeserializer::new(self.name)).map(|variant| (variant, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'de> {
    type Error = Failure;

    fn unit_variant(self) -> Outcome<()> {
        de::Deserialize::deserialize(self.content).map_err(|failure| self.locate(failure))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        self.content.descend(|content| seed.deserialize(content)).map_err(|failure| self.locate(failure))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Outcome<V::Value> {
        self.content.deserialize_any(visitor).map_err(|failure| self.locate(failure))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Outcome<V::Value> {
        self.content.deserialize_struct("", fields, visitor).map_err(|failure| self.locate(failure))
    }
}
