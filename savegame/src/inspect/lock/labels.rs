//! What the lock file knows of a type besides its shape, and a save does not.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::num::NonZero;

use super::model::{Label, Type};
use super::names::{is_same, short};
use crate::engine::Load;
use crate::schema::{Expected, ExpectedBody, Limit, Name};

/// The labels around a shape, outermost first.
#[derive(Default)]
pub(super) struct Labels {
    /// Of transparent types, pointers, handles and adapters.
    pub(super) names: Vec<Label>,
    pub(super) limits: Vec<Limit>,
    /// The name and the version of each type with a history that the serde bridge stores.
    pub(super) bridged: BTreeSet<(String, u32)>,
}

impl Labels {
    /// Takes them off a recorded type.
    pub(super) fn of_shipped(mut shipped: &Type) -> (Self, &Type) {
        let mut labels = Self::default();
        while let Type::Named(inner, label) = shipped {
            match label {
                Label::Type(_) | Label::Adapter(_) => labels.names.push(label.clone()),
                Label::Limit(limit) => labels.limits.push(*limit),
                Label::Holds(name, version) => _ = labels.bridged.insert((name.clone(), *version)),
            }
            shipped = inner;
        }
        (labels, shipped)
    }

    /// Takes them off one of today's, with the identities of its transparent types.
    pub(super) fn of_expected(mut expected: Expected) -> (Self, Vec<TypeId>, Expected) {
        let (mut labels, mut aliases) = (Self::default(), Vec::new());
        loop {
            expected = match expected {
                Expected::Named(name, inner) => {
                    match name {
                        Name::Bridge
                        | Name::Hashed
                        | Name::Pruned
                        | Name::Removable
                        | Name::Required
                        | Name::Advice(_)
                        | Name::Fault(_) => {}
                        Name::Type(_) | Name::Adapter(_) => labels.names.extend(Label::of(name)),
                        Name::Limit(limit) => labels.limits.push(limit),
                        Name::Bridged(types) => labels.bridged.extend(histories(types)),
                    }
                    inner()
                }
                Expected::Alias(id, inner) if !aliases.contains(&id) => {
                    aliases.push(id);
                    inner()
                }
                // A `CString` holds what a `Vec<NonZero<u8>>` does.
                Expected::Seq(_) if labels.limits.contains(&Limit::NonZero) => {
                    labels.limits.retain(|limit| *limit != Limit::NonZero);
                    Expected::Seq(NonZero::<u8>::__expected)
                }
                bare => return (labels, aliases, bare),
            };
        }
    }

    pub(super) fn around(self, shape: Type) -> Type {
        let bridged = self.bridged.into_iter().rev().map(|(name, version)| Label::Holds(name, version));
        let labels = self.names.into_iter().chain(bridged).chain(self.limits.into_iter().map(Label::Limit));
        labels.rfold(shape, |inner, label| Type::Named(inner.into(), label))
    }

    /// Whether the names mean what the shipped ones did. A transparent type may come or go, but not change.
    pub(super) fn has_names_of(&self, shipped: &Self) -> bool {
        let (mut few, mut many) = (&self.names, &shipped.names);
        if few.len() > many.len() {
            (few, many) = (many, few);
        }
        let mut few = few.iter().peekable();
        let is_explained = |label: &Label| {
            let is_equal = |other: &&Label| match (label, other) {
                (Label::Type(a), Label::Type(b)) | (Label::Adapter(a), Label::Adapter(b)) => is_same(a, b),
                _ => false,
            };
            few.next_if(is_equal).is_some() || matches!(label, Label::Type(_))
        };
        many.iter().all(is_explained) && few.next().is_none()
    }

    /// A limit that some value of the shipped type breaks.
    pub(super) fn stricter_than(&self, shipped: &Self) -> Option<Limit> {
        let implies = |old: &Limit, new: &Limit| match (old, new) {
            (Limit::Capacity(old), Limit::Capacity(new)) => old <= new,
            (Limit::Capacity(0 | 1), Limit::Distinct) => true,
            _ => old == new,
        };
        self.limits.iter().copied().find(|new| !shipped.limits.iter().any(|old| implies(old, new)))
    }

    /// A bridged type whose version has risen.
    pub(super) fn newer_than(&self, shipped: &Self) -> Option<&(String, u32)> {
        self.bridged
            .iter()
            .find(|(name, new)| !shipped.bridged.iter().any(|old| is_same(&old.0, name) && old.1 >= *new))
    }
}

/// The types past version 1 among these and all that they hold today.
fn histories(types: &[Option<fn() -> Expected>]) -> BTreeSet<(String, u32)> {
    let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut waiting: Vec<_> = types.iter().flatten().copied().collect();
    while let Some(expected) = waiting.pop().map(|expected| expected()) {
        match expected {
            Expected::Derived(id, _) | Expected::Alias(id, _) if !seen.insert(id) => {}
            Expected::Derived(_, derived) => {
                found.extend((derived.version > 1).then(|| (short((derived.rust_name)()), derived.version)));
                let records = match &derived.body {
                    ExpectedBody::Struct(record) => std::slice::from_ref(record),
                    ExpectedBody::Enum(_, records) => records,
                };
                let fields = records.iter().flat_map(|record| record.fields);
                waiting.extend(fields.filter(|field| field.versions.end == u32::MAX).filter_map(|field| field.shape));
            }
            Expected::Named(Name::Bridged(types), inner) => waiting.extend(types.iter().flatten().chain([&inner])),
            Expected::Alias(_, inner) | Expected::Named(_, inner) => waiting.push(inner),
            Expected::Strong(_, object) | Expected::Weak(_, object) => waiting.push(object),
            container => waiting.extend(container.structure().into_iter().flat_map(|(_, parts)| parts)),
        }
    }
    found
}
