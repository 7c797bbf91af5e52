//! Today's types, as a lock file would record them.

use std::any::TypeId;
use std::collections::BTreeSet;

use super::check::Roots;
use super::model::{BRIDGE, Body, Constructor, Definition, Label, Lock, Record, Type};
use super::names::short;
use crate::schema::{Children, Description, Name, Saved, SavedBody, SavedRecord, SavedType};

/// The constructor and the children of anything that has no name of its own.
pub(super) fn structure<D>(description: &Description<D>) -> Option<(Constructor, Children<D>)> {
    let word = |word, children| Some((Constructor::Word(word), children));
    match *description {
        Description::Leaf(leaf) => word(leaf.name().trim_end_matches("<_>"), Vec::new()),
        Description::Option(value) => word("Option", vec![value]),
        Description::Seq(element) => word("Vec", vec![element]),
        Description::Map(key, value) => word("Map", vec![key, value]),
        Description::Arena(element) => word("Arena", vec![element]),
        Description::Strong(_, object) => word("Rc", vec![object]),
        Description::Weak(_, object) => word("Weak", vec![object]),
        Description::Named(Name::Adapter(name), _) if is_bridge(name()) => word(BRIDGE, Vec::new()),
        Description::Id(kind) => Some((Constructor::Id(kind.to_owned()), Vec::new())),
        Description::Array(len, element) => Some((Constructor::Array(len), vec![element])),
        Description::Tuple(elements) => Some((Constructor::Tuple, elements.to_vec())),
        Description::Derived(..)
        | Description::Alias(..)
        | Description::Named(..)
        | Description::Rebuilt { .. }
        | Description::Sections => None,
    }
}

fn is_bridge(name: &str) -> bool {
    name.starts_with("savegame::") && short(name) == BRIDGE
}

pub(super) fn describe(roots: &Roots<'_>) -> Result<Lock, String> {
    let (mut lock, mut describer) = (Lock::default(), Describer::default());
    lock.roots.extend(roots.iter().map(|root| (root.section.map(str::to_owned), describer.spell((root.saved)()))));
    while let Some(derived) = describer.waiting.pop() {
        let body = match &derived.body {
            SavedBody::Struct(record) => Body::Struct(describer.record(record)),
            SavedBody::Enum(variants) => Body::Enum(
                variants.iter().map(|(name, record)| ((*name).to_owned(), describer.record(record))).collect(),
            ),
        };
        lock.define((derived.rust_name)(), Definition { version: derived.version, body });
    }
    match describer.has_sections {
        true => Err("sections are registered at run time, so call `assert_locked` on the `Sections` value".to_owned()),
        false => Ok(lock),
    }
}

#[derive(Default)]
struct Describer {
    seen: BTreeSet<TypeId>,
    waiting: Vec<&'static SavedType>,
    /// The transparent types that are being spelt out.
    open: Vec<TypeId>,
    has_sections: bool,
}

impl Describer {
    fn spell(&mut self, saved: Saved) -> Type {
        if let Some((constructor, children)) = structure(&saved) {
            return Type::Built(constructor, children.into_iter().map(|child| self.spell(child())).collect());
        }
        match saved {
            Saved::Derived(id, derived) => {
                self.waiting.extend(self.seen.insert(id).then_some(derived));
                Type::Derived((derived.rust_name)().to_owned())
            }
            Saved::Named(name, inner) => Type::Named(self.spell(inner()).into(), Label::of(name)),
            Saved::Rebuilt { inner, .. } => self.spell(inner()),
            Saved::Alias(id, inner) if !self.open.contains(&id) => {
                self.open.push(id);
                let spelt = self.spell(inner());
                self.open.pop();
                spelt
            }
            other => {
                self.has_sections |= matches!(other, Saved::Sections);
                Type::Any
            }
        }
    }

    fn record(&mut self, record: &SavedRecord) -> Record {
        let fields = record.fields.iter().map(|(name, field)| ((*name).to_owned(), self.spell(field())));
        Record { fields: fields.collect(), steps: record.steps.to_vec() }
    }
}
