//! What a lock file holds. Nothing in it is ordered by hand, so that git can merge it.

use std::collections::{BTreeMap, BTreeSet};

use super::names::short;
use crate::schema::{Expected, Kind, Leaf, Limit, Name, Saved, Shape};

pub(super) const FIRST_LINE: &str = "savegame lock file, format 1.1";

/// What the serde bridge is recorded as, in place of the enum that it stores.
pub(super) const BRIDGE: &str = "Serde";

/// The type of a whole save, or of one section.
pub(crate) struct Root<'a> {
    pub(crate) section: Option<&'a str>,
    pub(crate) saved: fn() -> Saved,
    pub(crate) expected: fn() -> Expected,
}

pub(super) type Roots<'a> = [Root<'a>];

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
    Limit(Limit),
    /// A type of this version that is stored through serde.
    Holds(String, u32),
}

impl Label {
    /// The label of a type or an adapter.
    pub(super) fn of(name: Name) -> Option<Self> {
        match name {
            Name::Type(name) => Some(Self::Type(short(name()))),
            Name::Adapter(name) => Some(Self::Adapter(short(name()))),
            Name::Bridge
            | Name::Hashed
            | Name::Pruned
            | Name::Removable
            | Name::Required
            | Name::Limit(_)
            | Name::Bridged(_)
            | Name::Advice(_)
            | Name::Fault(_) => None,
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

impl Constructor {
    pub(super) fn is_bridge(&self) -> bool {
        *self == Self::Word(BRIDGE)
    }

    /// What a save's schema has for it, as far as matching looks.
    pub(super) fn shape(&self, parts: usize) -> Shape {
        let kind = match *self {
            Self::Id(ref name) => return Shape { name: name.clone().into(), ..Shape::new(Kind::Id) },
            Self::Array(len) => Kind::Array(len.try_into().unwrap_or(u32::MAX)),
            Self::Tuple => Kind::Tuple,
            Self::Word(word) => words().find(|known| known.0 == word).expect("every word is from this list").1,
        };
        Shape { children: vec![0; parts], ..Shape::new(kind) }
    }
}

/// Each built-in type's name, its kind, and how many types it takes.
pub(super) fn words() -> impl Iterator<Item = (&'static str, Kind, usize)> {
    let leaves = Leaf::ALL.iter().map(|&(leaf, name)| (name.trim_end_matches("<_>"), Kind::Leaf(leaf), 0));
    leaves.chain([
        (BRIDGE, Kind::Enum, 0),
        ("Option", Kind::Option, 1),
        ("Vec", Kind::Seq, 1),
        ("Arena", Kind::Arena, 1),
        ("Rc", Kind::Strong(0), 1),
        ("Weak", Kind::Weak(0), 1),
        ("Map", Kind::Map, 2),
    ])
}

/// A built-in type's name, and how many types it takes.
pub(super) fn word_of(name: &str) -> Option<(&'static str, usize)> {
    words().find(|(word, ..)| *word == name).map(|(word, _, count)| (word, count))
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

impl Definition {
    /// What a save's schema has for it, without its fields.
    pub(super) fn shape(&self) -> Shape {
        let kind = if let Body::Struct(_) = self.body { Kind::Struct } else { Kind::Enum };
        Shape { version: self.version, ..Shape::new(kind) }
    }
}

#[derive(Default)]
pub(super) struct Lock {
    /// Whether limits and bridged types are recorded. If not, they are taken to be today's.
    pub(super) has_limits: bool,
    /// Each type that the root, or the section of that name, has had.
    pub(super) roots: BTreeSet<(Option<String>, Type)>,
    /// Each name that a section has given up, and the one that it has now unless it is retired.
    pub(super) old_sections: BTreeSet<(String, Option<String>)>,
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
    /// What is left of a removed field's type, whose names nothing keeps up to date.
    pub(super) fn without_names(&self) -> Self {
        match self {
            Self::Built(constructor, parts) => {
                Self::Built(constructor.clone(), parts.iter().map(Self::without_names).collect())
            }
            Self::Named(inner, label @ Label::Limit(_)) => Self::Named(inner.without_names().into(), label.clone()),
            Self::Named(inner, _) if !matches!(**inner, Self::Built(Constructor::Word("Rc" | "Weak"), _)) => {
                inner.without_names()
            }
            Self::Named(..) | Self::Derived(_) | Self::Any => Self::Any,
        }
    }
}
