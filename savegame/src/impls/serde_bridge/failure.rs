//! Our error, as serde sees it.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};
use serde::ser;

use super::node::{Node, Value};
use crate::error::{Error, ErrorKind};

/// A wrapper, which keeps serde's traits out of the public API.
#[derive(Debug)]
pub(super) struct Failure(Error);

pub(super) type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub(super) fn in_field(self, name: &str) -> Self {
        Self(self.0.in_field(name))
    }

    pub(super) fn in_element(self, index: usize) -> Self {
        Self(self.0.in_element(index))
    }

    /// Adds the map entry with this key to the path. A struct with a flattened field is a map too.
    #[cold]
    pub(super) fn in_entry(self, index: usize, key: Node<'_>) -> Self {
        match key.value() {
            Value::Text(name) => self.in_field(name),
            _ => self.in_element(index),
        }
    }

    #[cold]
    fn mismatch(message: impl Display) -> Self {
        Self(Error::new(ErrorKind::Mismatch, message))
    }

    #[cold]
    fn retyped(found: impl Display, expected: &dyn Expected) -> Self {
        Self::mismatch(format_args!(
            "the file has {:.128} where this build expects {expected}; keep the old type, and write \
             `#[until(N, ty = Old, with = Serde, convert = ...)]` on the bridged field",
            found.to_string()
        ))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Unsavable, message))
    }
}

impl de::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        Self(Error::invalid(message))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        // These are what serde's buffer says that it expects, for a value and for a key.
        let is_buffered = ["any value", "field identifier"].contains(&&*expected.to_string());
        let unreadable = match found {
            Unexpected::Other(integer) if is_buffered && integer.ends_with("128") => "a 128-bit integer",
            Unexpected::Seq | Unexpected::Map | Unexpected::Option if is_buffered => "a key with parts",
            _ => return Self::retyped(found, expected),
        };
        Self::mismatch(format_args!(
            "serde cannot read {unreadable} ({found}) under `flatten`, `untagged` or `tag`, in any format; \
             load these saves through a copy of the type without that attribute, named in \
             `#[until(N, ty = Old, with = Serde)]` on the bridged field"
        ))
    }

    fn invalid_length(len: usize, expected: &dyn Expected) -> Self {
        Self::retyped(format_args!("{len} elements"), expected)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::mismatch(format_args!(
            "the file has no field `{field}`; write `#[serde(default)]` on it if it is new, or \
             `#[serde(alias = \"old\")]` if it was renamed"
        ))
    }

    fn unknown_field(field: &str, _known: &'static [&'static str]) -> Self {
        Self::mismatch(format_args!(
            "the file has a field `{field:.128}` that this build refuses; write `#[serde(alias = \"{field:.128}\")]` on the \
             field that it became, or remove `#[serde(deny_unknown_fields)]`"
        ))
    }

    fn unknown_variant(variant: &str, _known: &'static [&'static str]) -> Self {
        Self::mismatch(format_args!(
            "the file has a variant `{variant:.128}` that this build lacks; write `#[serde(alias = \"{variant:.128}\")]` on \
             the variant that it became"
        ))
    }
}
