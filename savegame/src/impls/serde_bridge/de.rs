//! From a tree to the value.

use std::cell::{Cell, RefCell};

use serde::de::value::{BorrowedStrDeserializer, U8Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::failure::{Failure, Outcome};
use super::value::{Name, Value};
use crate::engine::stack::{OnStack, Stack};
use crate::limits::Budget;

/// How many newtypes and implied `Some`s may wrap one node. A recursive type could add them for ever.
const MAX_WRAPPERS: u8 = 32;

/// serde cannot ask a visitor which forms it takes, so a type that refuses the stored ones is offered others.
pub(super) fn from_tree<T: DeserializeOwned>(tree: &Value, stack: Stack, budget: &mut Budget) -> Outcome<T> {
    let attempt = |offers_other_forms| {
        let attempt =
            Attempt { budget: RefCell::new(budget.clone()), offers_other_forms, had_choice: Cell::new(false) };
        let outcome = T::deserialize(Node { value: tree, attempt: &attempt, wrappers: 0, stack });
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

struct Attempt {
    budget: RefCell<Budget>,
    /// Whether bytes and lists of bytes stand for each other, and a struct with the same fields is a list.
    /// serde's buffer turns no bytes into a `Vec`, and a visitor that was written for bincode reads no map.
    offers_other_forms: bool,
    had_choice: Cell<bool>,
}

#[derive(Clone, Copy)]
struct Node<'de> {
    value: &'de Value,
    attempt: &'de Attempt,
    wrappers: u8,
    stack: Stack,
}

impl OnStack for Node<'_> {
    fn stack(&mut self) -> &mut Stack {
        &mut self.stack
    }
}

impl<'de> Node<'de> {
    fn child(self, value: &'de Value) -> Self {
        Self { value, wrappers: 0, ..self }
    }

    /// Every way in which a type can hold itself goes through here.
    fn descend<R>(mut self, visit: impl FnOnce(Self) -> Outcome<R>) -> Outcome<R> {
        self.with_stack_for::<R, _>(|node| Ok(visit(*node)))?
    }

    fn offers_other_form(self) -> bool {
        self.attempt.had_choice.set(true);
        self.attempt.offers_other_forms
    }

    fn wrapped(self) -> Outcome<Self> {
        match self.wrappers < MAX_WRAPPERS {
            true => Ok(Self { wrappers: self.wrappers + 1, ..self }),
            false => Err(Failure::custom("this value fits at no depth of its recursive type")),
        }
    }

    /// An element can be far larger than its node, as a `None` of a large type is.
    fn element<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        self.attempt.budget.borrow_mut().spend_on::<u8>(self.value.uncharged(size_of::<S::Value>()))?;
        self.descend(|node| seed.deserialize(node))
    }

    /// Lets `visit` read the children, and fails if it leaves any, since they would be lost.
    fn children<T, R>(self, all: &'de [T], visit: impl FnOnce(&mut Children<'de, T>) -> Outcome<R>) -> Outcome<R> {
        let mut children = Children { parent: self, all, next: 0 };
        let value = visit(&mut children)?;
        match children.next < all.len() {
            true => Err(too_many(all.len(), children.next)),
            false => Ok(value),
        }
    }

    /// Kept apart from the nodes that recurse, whose stack frames have to be small.
    fn scalar<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match *self.value {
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
            Value::F32(ref value) => visitor.visit_f32(value.0),
            Value::F64(ref value) => visitor.visit_f64(value.0),
            Value::Char(value) => visitor.visit_char(value),
            Value::Text(ref text) => visitor.visit_borrowed_str(text),
            Value::UnitVariant(ref name) => visitor.visit_borrowed_str(name),
            Value::Bytes(ref bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::None => visitor.visit_none(),
            _ => visitor.visit_unit(),
        }
    }
}

#[cold]
fn too_many(stored: usize, read: usize) -> Failure {
    Failure::invalid_length(stored, &read.to_string().as_str())
}

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Failure;

    /// Variants appear as they do in JSON, which is what serde's own buffer understands.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::Some(inner) => self.child(inner).descend(|inner| visitor.visit_some(inner)),
            Value::Seq(elements) => self.children(elements, |elements| visitor.visit_seq(elements)),
            Value::Map(entries) => self.children(&entries.0, |entries| visitor.visit_map(entries)),
            Value::Struct(fields) => self.children(&fields.0, |fields| visitor.visit_map(fields)),
            Value::Variant(name, content) => {
                visitor.visit_map(Variant { name, content: self.child(content), announced: false })
            }
            Value::Bytes(_) if self.offers_other_form() => self.deserialize_seq(visitor),
            _ => self.scalar(visitor),
        }
    }

    /// A bare value is a `Some`, as in JSON, so that a field can become optional.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::None => visitor.visit_none(),
            Value::Some(inner) => self.child(inner).descend(|inner| visitor.visit_some(inner)),
            _ => visitor.visit_some(self.wrapped()?),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Outcome<V::Value> {
        match self.value {
            // A format's own type, such as serde_json's `RawValue`, is a struct whose one field has its private name.
            Value::Struct(fields) if name.starts_with('$') && matches!(&fields.0[..], [(only, _)] if only == name) => {
                self.deserialize_any(visitor)
            }
            _ => visitor.visit_newtype_struct(self.wrapped()?),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::Bytes(bytes) => self.children(bytes, |bytes| visitor.visit_seq(bytes)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _len: usize, visitor: V) -> Outcome<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Outcome<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        match self.value {
            Value::Struct(fields) if fields.0.iter().map(|(name, _)| name).eq(names) && self.offers_other_form() => {
                self.children(&fields.0, |fields| visitor.visit_seq(fields))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let byte = |element: &Value| if let Value::U8(byte) = *element { Some(byte) } else { None };
        match self.value {
            Value::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::Seq(elements)
                if elements.iter().all(|element| byte(element).is_some()) && self.offers_other_form() =>
            {
                visitor.visit_byte_buf(elements.iter().filter_map(byte).collect())
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        let (name, content): (&str, &Value) = match self.value {
            Value::UnitVariant(name) => (name, &Value::Unit),
            Value::Text(name) => (name, &Value::Unit),
            Value::Variant(name, content) => (name, content),
            Value::Map(entries) if let [(Value::Text(name), content)] = &entries.0[..] => (name, content),
            _ => return self.deserialize_any(visitor),
        };
        visitor.visit_enum(Variant { name, content: self.child(content), announced: false })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string unit unit_struct map identifier
    }
}

struct Children<'de, T> {
    parent: Node<'de>,
    all: &'de [T],
    next: usize,
}

impl<'de, T> Children<'de, T> {
    fn peek(&self) -> Option<&'de T> {
        self.all.get(self.next)
    }

    fn advance(&mut self) -> Outcome<(usize, &'de T)> {
        let child = self.peek().ok_or_else(|| Failure::custom("this type's `Deserialize` reads past a map's end"))?;
        self.next += 1;
        Ok((self.next - 1, child))
    }

    fn left(&self) -> Option<usize> {
        Some(self.all.len() - self.next)
    }
}

impl<'de> de::SeqAccess<'de> for Children<'de, Value> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let Some(element) = self.peek() else { return Ok(None) };
        self.next += 1;
        self.parent.child(element).element(seed).map(Some).map_err(|failure| failure.in_element(self.next - 1))
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::SeqAccess<'de> for Children<'de, u8> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let Some(&byte) = self.peek() else { return Ok(None) };
        self.next += 1;
        self.parent.attempt.budget.borrow_mut().spend_on::<u8>(size_of::<S::Value>().saturating_sub(1))?;
        seed.deserialize(U8Deserializer::<Failure>::new(byte))
            .map(Some)
            .map_err(|failure| failure.in_element(self.next - 1))
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::SeqAccess<'de> for Children<'de, (Name, Value)> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.peek().map(|_| de::MapAccess::next_value_seed(self, seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::MapAccess<'de> for Children<'de, (Value, Value)> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let key = self.peek().map(|(key, _)| self.parent.child(key).element(seed));
        key.transpose().map_err(|failure| failure.in_field("key").in_element(self.next))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let (index, (key, value)) = self.advance()?;
        self.parent.child(value).element(seed).map_err(|failure| key.locate(index, failure))
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

impl<'de> de::MapAccess<'de> for Children<'de, (Name, Value)> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.peek().map(|(name, _)| seed.deserialize(BorrowedStrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let (_, (name, value)) = self.advance()?;
        self.parent.child(value).element(seed).map_err(|failure| failure.in_field(name))
    }

    fn size_hint(&self) -> Option<usize> {
        self.left()
    }
}

/// A variant, for a visitor that expects an enum, or else as a map of one entry.
struct Variant<'de> {
    name: &'de str,
    content: Node<'de>,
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
