//! From a value to its tree.

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::failure::{Failure, Outcome};
use super::hand_over::{self, ELEMENT, Element};
use super::pairs::Pairs;
use super::receiver::{Count, Receiver, unsteady};
use super::unordered::{is_sorted, is_unordered};
use super::value::{F32, F64, Name, PLACEHOLDER, Value};
use crate::limits::Budget;

/// serde would load equal keys as one entry, and say nothing. What tells elements apart is not in the tree.
fn check_distinct(mut keys: Vec<&Value>) -> Outcome<()> {
    keys.sort_unstable();
    match keys.windows(2).any(|pair| pair[0] == pair[1] && !pair[0].has_placeholder()) {
        true => Err(Failure::custom(
            "two keys differ only in what is not saved, so they would load as one; save what tells them apart",
        )),
        false => Ok(()),
    }
}

pub(super) struct Builder<'b> {
    pub(super) budget: &'b mut Budget,
    /// Whether hash tables are left unsorted.
    pub(super) keeps_order: bool,
    /// Only a `SerdeAround` has one.
    pub(super) receiver: Option<&'b mut dyn Receiver>,
}

impl<'b> Builder<'b> {
    /// Each node is one level of depth, as it is when the tree is saved and loaded.
    pub(super) fn tree<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<Value> {
        self.budget.enter()?;
        let tree = value.serialize(self.reborrow());
        self.budget.leave();
        tree
    }

    /// The tree of a container under `SerdeAround`.
    pub(super) fn container<T: Serialize>(&mut self, container: &T) -> Outcome<Value> {
        hand_over::in_container(|| self.tree(container))
    }

    fn reborrow(&mut self) -> Builder<'_> {
        let receiver = self.receiver.as_mut().map(|receiver| &mut **receiver as _);
        Builder { budget: self.budget, keeps_order: self.keeps_order, receiver }
    }

    fn child<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<Value> {
        self.budget.spend_on::<Value>(1)?;
        self.tree(value)
    }

    fn key<T: Serialize + ?Sized>(&mut self, index: usize, key: &T) -> Outcome<Value> {
        self.child(key).map_err(|failure| failure.in_field("key").in_element(index))
    }

    /// Builds a part for each item of a collection, and sorts those of a hash table.
    fn collect<I: IntoIterator, Part: Ord>(
        mut self,
        items: I,
        build: impl Fn(Builder<'_>, usize, &I::Item) -> Outcome<Part>,
    ) -> Outcome<Vec<Part>> {
        let (items, sorts) = (items.into_iter(), !self.keeps_order && is_unordered::<I>());
        if sorts && let Some(receiver) = self.receiver {
            return sort_with_elements(items, self.budget, receiver, build);
        }
        let mut parts = room_for(Some(items.size_hint().0));
        for (index, item) in items.enumerate() {
            parts.push(build(self.reborrow(), index, &item)?);
        }
        if sorts {
            parts.sort_unstable();
        }
        Ok(parts)
    }

    /// Passes on the element that `offering` offers.
    fn element<T: Serialize + ?Sized>(mut self, offering: &T) -> Outcome<Value> {
        let mut received = None;
        let mut take = |element: Element<'_>| {
            received = Some(match &mut self.receiver {
                Some(receiver) => receiver.receive(element).map_err(Failure::from),
                None => Err(Failure::custom(format_args!(
                    "this `{}` is a `serde_element`; name it in `#[save(with = SerdeAround<...>)]` on the bridged field",
                    element.name
                ))),
            });
        };
        let inner = Builder { budget: self.budget, keeps_order: true, receiver: None };
        hand_over::taking(&mut take, || offering.serialize(inner))?;
        received.unwrap_or_else(|| {
            Err(Failure::custom(
                "serde has copied a `serde_element` into its own buffer, as it does for a tuple or struct variant of a \
                 flattened enum; remove `flatten`",
            ))
        })?;
        Ok(Value::UnitVariant(PLACEHOLDER.into()))
    }

    fn parts<T>(self, len: Option<usize>) -> Parts<'b, T> {
        Parts { builder: self, parts: room_for(len), variant: None, key: None }
    }

    fn variant_parts<T>(self, variant: &'static str, len: usize) -> Outcome<Parts<'b, T>> {
        self.budget.enter()?;
        Ok(Parts { variant: Some(variant), ..self.parts(Some(len)) })
    }
}

/// The length is only a claim, which the budget has not checked.
fn room_for<T>(len: Option<usize>) -> Vec<T> {
    Vec::with_capacity(len.unwrap_or(0).min(1024))
}

macro_rules! scalars {
    ($($method:ident($type:ty) => $node:expr;)*) => {$(
        fn $method(self, value: $type) -> Outcome<Value> {
            Ok($node(value))
        }
    )*};
}

// `is_human_readable` stays true: serde's buffer for `flatten` and `untagged` always claims to be,
// and a type that looks must get the same answer in both directions.
impl<'b> Serializer for Builder<'b> {
    type Ok = Value;
    type Error = Failure;
    type SerializeSeq = Parts<'b, Value>;
    type SerializeTuple = Parts<'b, Value>;
    type SerializeTupleStruct = Parts<'b, Value>;
    type SerializeTupleVariant = Parts<'b, Value>;
    type SerializeMap = Parts<'b, (Value, Value)>;
    type SerializeStruct = Parts<'b, (Name, Value)>;
    type SerializeStructVariant = Parts<'b, (Name, Value)>;

    scalars! {
        serialize_bool(bool) => Value::Bool;
        serialize_u8(u8) => Value::U8;
        serialize_u16(u16) => Value::U16;
        serialize_u32(u32) => Value::U32;
        serialize_u64(u64) => Value::U64;
        serialize_u128(u128) => Value::U128;
        serialize_i8(i8) => Value::I8;
        serialize_i16(i16) => Value::I16;
        serialize_i32(i32) => Value::I32;
        serialize_i64(i64) => Value::I64;
        serialize_i128(i128) => Value::I128;
        serialize_char(char) => Value::Char;
    }

    fn serialize_f32(self, value: f32) -> Outcome<Value> {
        Ok(Value::F32(F32(value)))
    }

    fn serialize_f64(self, value: f64) -> Outcome<Value> {
        Ok(Value::F64(F64(value)))
    }

    fn serialize_str(self, text: &str) -> Outcome<Value> {
        self.budget.spend_on::<u8>(text.len())?;
        Ok(Value::Text(text.to_owned()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome<Value> {
        self.budget.spend_on::<u8>(bytes.len())?;
        Ok(Value::Bytes(bytes.to_owned()))
    }

    fn serialize_none(self) -> Outcome<Value> {
        Ok(Value::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Outcome<Value> {
        self.child(value).map(Box::new).map(Value::Some)
    }

    fn serialize_unit(self) -> Outcome<Value> {
        Ok(Value::Unit)
    }

    fn serialize_unit_struct(self, _name: &'static str) -> Outcome<Value> {
        Ok(Value::Unit)
    }

    fn serialize_unit_variant(self, _name: &'static str, _index: u32, variant: &'static str) -> Outcome<Value> {
        Ok(Value::UnitVariant(variant.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Outcome<Value> {
        if name == ELEMENT { self.element(value) } else { value.serialize(self) }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome<Value> {
        let content = self.child(value).map_err(|failure| failure.in_field(variant))?;
        Ok(Value::Variant(variant.into(), Box::new(content)))
    }

    fn serialize_seq(self, len: Option<usize>) -> Outcome<Self::SerializeSeq> {
        Ok(self.parts(len))
    }

    fn serialize_tuple(self, len: usize) -> Outcome<Self::SerializeTuple> {
        Ok(self.parts(Some(len)))
    }

    fn serialize_tuple_struct(self, _name: &'static str, len: usize) -> Outcome<Self::SerializeTupleStruct> {
        Ok(self.parts(Some(len)))
    }

    fn serialize_tuple_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        len: usize,
    ) -> Outcome<Self::SerializeTupleVariant> {
        self.variant_parts(variant, len)
    }

    fn serialize_map(self, len: Option<usize>) -> Outcome<Self::SerializeMap> {
        Ok(self.parts(len))
    }

    fn serialize_struct(self, _name: &'static str, len: usize) -> Outcome<Self::SerializeStruct> {
        Ok(self.parts(Some(len)))
    }

    fn serialize_struct_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        len: usize,
    ) -> Outcome<Self::SerializeStructVariant> {
        self.variant_parts(variant, len)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, elements: I) -> Outcome<Value> {
        let element = |mut builder: Builder<'_>, index, element: &I::Item| {
            builder.child(element).map_err(|failure| failure.in_element(index))
        };
        let elements = self.collect(elements, element)?;
        if is_sorted::<I>() {
            check_distinct(elements.iter().collect())?;
        }
        Ok(Value::Seq(elements))
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Outcome<Value> {
        let entries = self.collect(entries, |mut builder, index, (key, value)| {
            let key = builder.key(index, key)?;
            let value = builder.child(value).map_err(|failure| key.locate(index, failure))?;
            Ok((key, value))
        })?;
        if is_sorted::<I>() {
            check_distinct(entries.iter().map(|(key, _)| key).collect())?;
        }
        Ok(Value::Map(Pairs(entries)))
    }
}

/// The children of a node that is being built.
pub(super) struct Parts<'b, T> {
    builder: Builder<'b>,
    parts: Vec<T>,
    /// The variant whose fields these are.
    variant: Option<&'static str>,
    /// A map's key that awaits its value.
    key: Option<Value>,
}

impl<T> Parts<'_, T> {
    fn in_variant(&self, failure: Failure) -> Failure {
        self.variant.into_iter().fold(failure, Failure::in_field)
    }

    fn finish(self, node: fn(Vec<T>) -> Value) -> Outcome<Value> {
        let content = node(self.parts);
        let Some(variant) = self.variant else { return Ok(content) };
        self.builder.budget.leave();
        Ok(Value::Variant(variant.into(), Box::new(content)))
    }
}

impl Parts<'_, Value> {
    fn push_element<T: Serialize + ?Sized>(&mut self, element: &T) -> Outcome<()> {
        match self.builder.child(element) {
            Ok(element) => self.parts.push(element),
            Err(failure) => return Err(self.in_variant(failure.in_element(self.parts.len()))),
        }
        Ok(())
    }
}

macro_rules! sequences {
    ($($Trait:ident::$method:ident),*) => {$(
        impl ser::$Trait for Parts<'_, Value> {
            type Ok = Value;
            type Error = Failure;

            fn $method<T: Serialize + ?Sized>(&mut self, element: &T) -> Outcome<()> {
                self.push_element(element)
            }

            fn end(self) -> Outcome<Value> {
                self.finish(Value::Seq)
            }
        }
    )*};
}

sequences!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! records {
    ($($Trait:ident),*) => {$(
        impl ser::$Trait for Parts<'_, (Name, Value)> {
            type Ok = Value;
            type Error = Failure;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Outcome<()> {
                match self.builder.child(value) {
                    Ok(value) => self.parts.push((name.into(), value)),
                    Err(failure) => return Err(self.in_variant(failure.in_field(name))),
                }
                Ok(())
            }

            fn end(self) -> Outcome<Value> {
                self.finish(|fields| Value::Struct(Pairs(fields)))
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts<'_, (Value, Value)> {
    type Ok = Value;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<()> {
        let key = self.builder.key(self.parts.len(), key)?;
        self.key.replace(key).map_or(Ok(()), |_| Err(unpaired()))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let key = self.key.take().ok_or_else(unpaired)?;
        let value = self.builder.child(value).map_err(|failure| key.locate(self.parts.len(), failure))?;
        self.parts.push((key, value));
        Ok(())
    }

    fn end(self) -> Outcome<Value> {
        match self.key {
            Some(_) => Err(unpaired()),
            None => self.finish(|entries| Value::Map(Pairs(entries))),
        }
    }
}

fn unpaired() -> Failure {
    Failure::custom("this type's `Serialize` does not give one value after each key")
}

/// Sorts a hash table's parts, and only then gives `receiver` their elements, by building each part that has any again.
fn sort_with_elements<Item, Part: Ord>(
    items: impl Iterator<Item = Item>,
    budget: &mut Budget,
    receiver: &mut dyn Receiver,
    build: impl Fn(Builder<'_>, usize, &Item) -> Outcome<Part>,
) -> Outcome<Vec<Part>> {
    let (before, mut entries) = (budget.clone(), Vec::new());
    for (index, item) in items.enumerate() {
        let mut count = Count(0);
        let part = build(Builder { budget, keeps_order: false, receiver: Some(&mut count) }, index, &item)?;
        entries.push((part, count.0, index, item));
    }
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for alike in entries.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike[0].1 > 0) {
        receiver.receive_alike(alike.len(), alike.len() * alike[0].1, &|position, receiver| {
            let ((part, _, index, item), budget) = (&alike[position], &mut before.clone());
            let again = build(Builder { budget, keeps_order: false, receiver: Some(receiver) }, *index, item)?;
            if again == *part { Ok(()) } else { Err(unsteady()) }
        })?;
    }
    Ok(entries.into_iter().map(|(part, ..)| part).collect())
}
