//! How a type describes what it can load: today's shape and its whole history.

use std::ops::Range;

use super::describe::Description;

/// What a type can load.
pub type Expected = Description<ExpectedType>;

type Replaced = (u32, fn() -> Expected);

/// What a derived type can load.
#[allow(missing_docs)]
pub struct ExpectedType {
    pub name: &'static str,
    pub rust_name: fn() -> &'static str,
    pub version: u32,
    pub oldest: u32,
    /// What the whole value was stored as before each version, ascending.
    pub replaced: &'static [Replaced],
    pub body: ExpectedBody,
}

#[allow(missing_docs)]
pub enum ExpectedBody {
    Struct(ExpectedRecord),
    /// Live and removed variants. Of the names, the first that fits wins.
    Enum(&'static [VariantName], &'static [ExpectedRecord]),
}

/// A name that a variant was stored under.
#[allow(missing_docs)]
pub struct VariantName {
    pub name: &'static str,
    pub versions: Range<u32>,
    pub variant: u32,
}

/// The fields that a struct or a variant has ever had, in the order in which they are read.
pub struct ExpectedRecord {
    /// A field has one of these for each name and type that it has had.
    pub fields: &'static [ExpectedField],
    /// The version of each `migrate` step, ascending. `None` accepts any.
    pub steps: Option<&'static [u32]>,
    /// Whether fields that are not listed are dropped, as a removed variant may ask.
    pub open: bool,
}

/// One stretch of a field's life.
#[allow(missing_docs)]
pub struct ExpectedField {
    /// Any of these matches. A removed variant's tuple field goes by position or by name.
    pub names: &'static [&'static str],
    pub versions: Range<u32>,
    /// `None` for a removed field that is skipped.
    pub shape: Option<fn() -> Expected>,
    pub absence: Absence,
    /// Whether an attribute gives this stretch a type or an adapter of its own.
    pub is_retyped: bool,
}

/// When a file may lack a field that its version should have.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Absence {
    Never,
    /// The field has a `since`, and so a default.
    WhenLenient,
    Always,
}

impl ExpectedField {
    pub(crate) fn name(&self) -> &'static str {
        self.names.last().copied().unwrap_or_default()
    }
}
