//! Today's types, as a lock file would record them.

use std::any::TypeId;
use std::collections::BTreeSet;

use super::model::{BRIDGE, Body, Constructor, Definition, Label, Lock, Record, Roots, Type};
use super::names::UniqueNames;
use crate::schema::{Children, Name, Saved, SavedBody, SavedRecord, SavedType};

/// The constructor and the children of anything that has no name of its own.
fn structure(description: &Saved) -> Option<(Constructor, Children<SavedType>)> {
    let word = |word, children| Some((Constructor::Word(word), children));
    match *description {
        Saved::Leaf(leaf) => word(leaf.name().trim_end_matches("<_>"), Vec::new()),
        Saved::Option(value) => word("Option", vec![value]),
        Saved::Seq(element) => word("Vec", vec![element]),
        Saved::Map(key, value) => word("Map", vec![key, value]),
        Saved::Arena(element) => word("Arena", vec![element]),
        Saved::Strong(_, object) => word("Rc", vec![object]),
        Saved::Weak(_, object) => word("Weak", vec![object]),
        Saved::Named(Name::Bridge, _) => word(BRIDGE, Vec::new()),
        Saved::Id(kind, _) => Some((Constructor::Id(kind.to_owned()), Vec::new())),
        Saved::Array(len, element) => Some((Constructor::Array(len), vec![element])),
        Saved::Tuple(elements) => Some((Constructor::Tuple, elements.to_vec())),
        Saved::Derived(..) | Saved::Alias(..) | Saved::Named(..) | Saved::Rebuilt { .. } | Saved::Sections => None,
    }
}

pub(super) fn describe(roots: &Roots<'_>) -> Result<Lock, String> {
    let (mut lock, mut describer) = (Lock::default(), Describer::default());
    lock.roots.extend(roots.iter().map(|root| (root.section.map(str::to_owned), describer.spell((root.saved)()))));
    while let Some((name, derived)) = describer.waiting.pop() {
        let body = match &derived.body {
            SavedBody::Struct(record) => Body::Struct(describer.record(record)),
            SavedBody::Enum(variants) => Body::Enum(
                variants.iter().map(|(name, record)| ((*name).to_owned(), describer.record(record))).collect(),
            ),
        };
        lock.define(&name, Definition { version: derived.version, body });
    }
    describer.fault.map_or(Ok(lock), |fault| Err(fault.to_owned()))
}

#[derive(Default)]
struct Describer {
    seen: BTreeSet<TypeId>,
    names: UniqueNames,
    waiting: Vec<(String, &'static SavedType)>,
    /// The transparent types that are being spelt out.
    open: Vec<TypeId>,
    fault: Option<&'static str>,
}

impl Describer {
    fn spell(&mut self, saved: Saved) -> Type {
        if let Some((constructor, children)) = structure(&saved) {
            return Type::Built(constructor, children.into_iter().map(|child| self.spell(child())).collect());
        }
        match saved {
            Saved::Derived(id, derived) => {
                let name = self.names.of(id, (derived.rust_name)());
                self.waiting.extend(self.seen.insert(id).then(|| (name.clone(), derived)));
                Type::Derived(name)
            }
            Saved::Named(Name::Fault(fault), _) => self.refuse(fault),
            Saved::Named(name, inner) => {
                Label::of(name).into_iter().fold(self.spell(inner()), |inner, label| Type::Named(inner.into(), label))
            }
            Saved::Rebuilt { inner, .. } => self.spell(inner()),
            Saved::Alias(id, inner) if !self.open.contains(&id) => {
                self.open.push(id);
                let spelt = self.spell(inner());
                self.open.pop();
                spelt
            }
            Saved::Sections => {
                self.refuse("sections are registered at run time, so call `assert_locked` on the `Sections` value")
            }
            _ => Type::Any,
        }
    }

    fn refuse(&mut self, fault: &'static str) -> Type {
        self.fault = Some(fault);
        Type::Any
    }

    fn record(&mut self, record: &SavedRecord) -> Record {
        let fields = record.fields.iter().map(|(name, field)| ((*name).to_owned(), self.spell(field())));
        Record { fields: fields.collect(), steps: record.steps.to_vec() }
    }
}
