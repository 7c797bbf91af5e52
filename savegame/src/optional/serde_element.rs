//! The `Serialize` and `Deserialize` that `#[save(serde_element)]` gives a type.
//!
//! Under a `SerdeAround`, they hand the value to the running save or load. In any other format, they hold it as a
//! save of its own, or call the functions that `serde_element(with = ...)` names.

use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use crate::engine::{Load, Save};
use crate::file::{from_bytes, to_bytes};
use crate::impls::serde_bridge::hand_over::{ELEMENT, claim, is_loading_container, is_saving_container, offer};

type Serialized<S> = Result<<S as Serializer>::Ok, <S as Serializer>::Error>;
type Deserialized<'de, T, D> = Result<T, <D as Deserializer<'de>>::Error>;

/// The body of `Serialize::serialize`. `own` is the function that `with` names.
pub fn serialize_element<T: Save + Any, S: Serializer>(
    element: &T,
    serializer: S,
    own: Option<fn(&T, S) -> Serialized<S>>,
) -> Serialized<S> {
    match own {
        Some(own) if !is_saving_container() => own(element, serializer),
        _ => serializer.serialize_newtype_struct(ELEMENT, &Offered(element)),
    }
}

/// The body of `Deserialize::deserialize`. `own` is the function that `with` names.
pub fn deserialize_element<'de, T: Load, D: Deserializer<'de>>(
    deserializer: D,
    own: Option<fn(D) -> Deserialized<'de, T, D>>,
) -> Deserialized<'de, T, D> {
    match own {
        Some(own) if !is_loading_container() => own(deserializer),
        _ => deserializer.deserialize_newtype_struct(ELEMENT, Claimed(PhantomData)),
    }
}

struct Offered<'a, T>(&'a T);

impl<T: Save + Any> Serialize for Offered<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match offer(self.0) {
            true => serializer.serialize_unit(),
            false => serializer.serialize_bytes(&to_bytes(self.0).map_err(ser::Error::custom)?),
        }
    }
}

struct Claimed<T>(PhantomData<T>);

impl<'de, T: Load> Visitor<'de> for Claimed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}` that was stored as a `serde_element`", type_name::<T>())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_byte_buf(self)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<T, E> {
        match claim(bytes) {
            Some(element) => element.map_err(E::custom),
            None => from_bytes(bytes).map_err(E::custom),
        }
    }

    /// JSON has no bytes.
    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<T, A::Error> {
        let bytes: Vec<u8> = std::iter::from_fn(|| seq.next_element().transpose()).collect::<Result<_, _>>()?;
        self.visit_bytes(&bytes)
    }
}
