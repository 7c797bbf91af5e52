//! What a lock file holds. Nothing in it is ordered by hand, so that git can merge it.

use std::collections::{BTreeMap, BTreeSet};

use super::names::short;
use crate::schema::Name;

/// What the serde bridge is recorded as, in place of the enum that it stores.
pub(super) const BRIDGE: &str = "Serde";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    /// A leaf, a content id, a pointer or a container: `u8`, `Id<item>`, `Vec<T>`.
    Built(Constructor, Vec<Type>),
    /// A struct or an enum, with a definition for each of its versions.
    Derived(String),
    /// A shape that a transparent type or an adapter is stored as.
    Named(Box<Type>, Label),
    /// A removed field's type that has been deleted, or a transparent type inside itself.
    Any,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Type(String),
    Adapter(String),
}

impl Label {
    pub(super) fn of(name: Name) -> Self {
        match name {
            Name::Type(name) => Self::Type(short(name())),
            Name::Adapter(name) => Self::Adapter(short(name())),
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Constructor {
    Word(&'static str),
    Id(String),
    Array(usize),
    Tuple,
}

/// A struct's or a variant's fields, and the version of each `migrate` step.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Record {
    pub(super) fields: BTreeMap<String, Type>,
    pub(super) steps: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Body {
    Struct(Record),
    Enum(BTreeMap<String, Record>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Definition {
    pub(super) version: u32,
    pub(super) body: Body,
}

#[derive(Default)]
pub(super) struct Lock {
    /// Each type that the root, or the section of that name, has had.
    pub(super) roots: BTreeSet<(Option<String>, Type)>,
    pub(super) types: BTreeMap<String, BTreeSet<Definition>>,
}

impl Lock {
    /// Returns whether that added anything.
    pub(super) fn absorb(&mut self, other: Self) -> bool {
        let roots = self.roots.len();
        self.roots.extend(other.roots);
        let mut is_new = self.roots.len() > roots;
        for (name, definitions) in other.types {
            definitions.into_iter().for_each(|definition| is_new |= self.define(&name, definition));
        }
        is_new
    }

    /// Returns whether that added anything. Variants come without a new version, so they join
    /// the definition that has the others.
    pub(super) fn define(&mut self, name: &str, mut definition: Definition) -> bool {
        let known = self.types.entry(name.to_owned()).or_default();
        let Definition { version, body: Body::Enum(variants) } = &mut definition else {
            return known.insert(definition);
        };
        let agrees = |other: &Definition| match &other.body {
            Body::Enum(others) if other.version == *version => {
                others.iter().all(|(name, record)| variants.get(name).is_none_or(|ours| ours == record))
            }
            _ => false,
        };
        let mut before = None;
        if let Some(Definition { body: Body::Enum(others), .. }) = known.extract_if(.., agrees).next() {
            before = Some(others.len());
            variants.extend(others);
        }
        let is_new = before != Some(variants.len());
        known.insert(definition);
        is_new
    }
}

impl Type {
    pub(super) fn has_names(&self) -> bool {
        match self {
            Self::Built(_, children) => children.iter().any(Self::has_names),
            Self::Derived(_) | Self::Named(..) => true,
            Self::Any => false,
        }
    }
}
