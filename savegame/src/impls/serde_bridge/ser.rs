//! From a value to its tree.

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::failure::{Failure, Outcome};
use super::pairs::Pairs;
use super::unordered::{is_sorted, is_unordered};
use super::value::{F32, F64, Name, Value};
use crate::limits::Budget;

/// Each node is one level of depth, as it is when the tree is saved and loaded.
pub(super) fn to_tree<T: Serialize + ?Sized>(value: &T, budget: &mut Budget) -> Outcome<Value> {
    budget.enter()?;
    let tree = value.serialize(Builder(budget));
    budget.leave();
    tree
}

fn child<T: Serialize + ?Sized>(value: &T, budget: &mut Budget) -> Outcome<Value> {
    budget.spend_on::<Value>(1)?;
    to_tree(value, budget)
}

/// serde would load equal keys as one entry, and say nothing.
fn check_distinct(mut keys: Vec<&Value>) -> Outcome<()> {
    keys.sort_unstable();
    match keys.windows(2).any(|pair| pair[0] == pair[1]) {
        true => Err(Failure::custom(
            "two keys differ only in what is not saved, so they would load as one; save what tells them apart",
        )),
        false => Ok(()),
    }
}

struct Builder<'b>(&'b mut Budget);

impl<'b> Builder<'b> {
    fn parts<T>(self, len: Option<usize>) -> Parts<'b, T> {
        // The length is only a claim, which the budget has not checked.
        let parts = Vec::with_capacity(len.unwrap_or(0).min(1024));
        Parts { budget: self.0, parts, variant: None, key: None }
    }

    fn variant_parts<T>(self, variant: &'static str, len: usize) -> Outcome<Parts<'b, T>> {
        self.0.enter()?;
        Ok(Parts { variant: Some(variant), ..self.parts(Some(len)) })
    }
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
        self.0.spend_on::<u8>(text.len())?;
        Ok(Value::Text(text.to_owned()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome<Value> {
        self.0.spend_on::<u8>(bytes.len())?;
        Ok(Value::Bytes(bytes.to_owned()))
    }

    fn serialize_none(self) -> Outcome<Value> {
        Ok(Value::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome<Value> {
        child(value, self.0).map(Box::new).map(Value::Some)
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

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _name: &'static str, value: &T) -> Outcome<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome<Value> {
        let content = child(value, self.0).map_err(|failure| failure.in_field(variant))?;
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
        let elements = elements.into_iter();
        let mut seq = self.parts(Some(elements.size_hint().0));
        for element in elements {
            seq.push_element(&element)?;
        }
        if is_unordered::<I>() {
            seq.parts.sort_unstable();
        } else if is_sorted::<I>() {
            check_distinct(seq.parts.iter().collect())?;
        }
        seq.finish(Value::Seq)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Outcome<Value> {
        let entries = entries.into_iter();
        let mut map = self.parts(Some(entries.size_hint().0));
        for (key, value) in entries {
            ser::SerializeMap::serialize_entry(&mut map, &key, &value)?;
        }
        if is_unordered::<I>() {
            map.parts.sort_unstable();
        } else if is_sorted::<I>() {
            check_distinct(map.parts.iter().map(|(key, _)| key).collect())?;
        }
        map.finish(|entries| Value::Map(Pairs(entries)))
    }
}

/// The children of a node that is being built.
struct Parts<'b, T> {
    budget: &'b mut Budget,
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
        self.budget.leave();
        Ok(Value::Variant(variant.into(), Box::new(content)))
    }
}

impl Parts<'_, Value> {
    fn push_element<T: Serialize + ?Sized>(&mut self, element: &T) -> Outcome<()> {
        match child(element, self.budget) {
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
                match child(value, self.budget) {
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
        let key = child(key, self.budget).map_err(|failure| failure.in_field("key").in_element(self.parts.len()))?;
        self.key.replace(key).map_or(Ok(()), |_| Err(unpaired()))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let key = self.key.take().ok_or_else(unpaired)?;
        let value = child(value, self.budget).map_err(|failure| key.locate(self.parts.len(), failure))?;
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
