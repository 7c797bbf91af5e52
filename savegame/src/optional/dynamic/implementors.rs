//! Finding a trait's implementors in every crate, and describing them as an enum.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;

use super::build::Builders;
use super::{Dynamic, Value};
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{
    Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, Name, Saved, SavedBody, SavedRecord,
    SavedType, VariantName,
};

/// Each variant's one field.
pub(super) const FIELD: &str = "0";

/// What the attribute on an `impl` registers.
#[allow(missing_docs)]
pub struct Implementor {
    pub name: &'static str,
    pub old_names: &'static [&'static str],
    pub description: fn() -> Description,
    /// The `Builders` of each form of `dyn Trait` that the type fits: not every type is `Send` or `Sync`.
    pub builders: &'static [Option<&'static (dyn Any + Sync)>],
}

inventory::collect!(Implementor);

/// An implementor's type, as a variant's field.
pub struct Description {
    id: TypeId,
    rust_name: &'static str,
    saved: SavedRecord,
    expected: ExpectedRecord,
}

impl Description {
    pub(super) fn of<T: Save + Load>() -> Self {
        let fields = const {
            &[ExpectedField {
                names: &[FIELD],
                last_name: FIELD,
                versions: 1..u32::MAX,
                shape: Some(T::__expected),
                absence: Absence::Never,
                is_retyped: false,
            }]
        };
        Self {
            id: TypeId::of::<T>(),
            rust_name: type_name::<T>(),
            saved: SavedRecord { fields: const { &[(FIELD, T::__saved)] }, steps: &[] },
            expected: ExpectedRecord {
                fields,
                steps: Some(&[]),
                open: false,
                moved: &[],
                removed: &[],
                dropped_in: None,
            },
        }
    }
}

/// The implementors of `D`. They are numbered in the order of their names, which no linker changes.
pub struct Implementors<D: ?Sized + 'static> {
    pub(super) variants: Vec<(&'static str, &'static Builders<D>)>,
    tags: BTreeMap<TypeId, u32>,
    saved: SavedType,
    expected: ExpectedType,
    clash: Option<String>,
}

impl<D: Dynamic + ?Sized> Implementors<D> {
    pub(super) fn get() -> &'static Self {
        D::implementors().get_or_init(Self::collect)
    }

    fn collect() -> Self {
        let builders = |implementor: &Implementor| {
            implementor.builders.iter().flatten().find_map(|&builders| (builders as &dyn Any).downcast_ref())
        };
        let mut found: Vec<_> = inventory::iter::<Implementor>()
            .filter_map(|implementor| Some((implementor, builders(implementor)?, (implementor.description)())))
            .collect();
        found.sort_by_key(|(implementor, _, description)| (implementor.name, description.rust_name));

        let (mut variants, mut tags, mut owners, mut clash) = (Vec::new(), BTreeMap::new(), BTreeMap::new(), None);
        let (mut saved, mut names, mut expected) = (Vec::new(), Vec::new(), Vec::new());
        for (tag, (implementor, builders, description)) in (0..).zip(found) {
            for &name in [implementor.name].iter().chain(implementor.old_names) {
                if let Some(other) = owners.insert(name, description.rust_name) {
                    clash.get_or_insert_with(|| clashing(D::NAME, name, other, description.rust_name));
                }
                names.push(VariantName { name, versions: 1..u32::MAX, variant: tag });
            }
            variants.push((implementor.name, builders));
            tags.insert(description.id, tag);
            saved.push((implementor.name, description.saved));
            expected.push(description.expected);
        }
        let (name, rust_name, body) = (D::NAME, type_name::<D>, ExpectedBody::Enum(names.leak(), expected.leak()));
        Self {
            variants,
            tags,
            saved: SavedType { name, rust_name, version: 1, body: SavedBody::Enum(saved.leak()) },
            expected: ExpectedType { name, rust_name, version: 1, oldest: 1, replaced: &[], body },
            clash,
        }
    }

    /// What a `D` saves.
    pub fn saved() -> Saved {
        let shape = || Saved::Derived(TypeId::of::<D>(), &Self::get().saved);
        Self::get().clash.as_deref().map_or_else(shape, |clash| Saved::Named(Name::Fault(clash), shape))
    }

    pub(super) fn expected() -> Expected {
        let shape = || Expected::Derived(TypeId::of::<D>(), &Self::get().expected);
        Self::get().clash.as_deref().map_or_else(shape, |clash| Expected::Named(Name::Fault(clash), shape))
    }

    /// The tag and the name of a value's variant.
    pub(super) fn variant_of(&self, value: &dyn Value) -> Result<(u32, &'static str)> {
        match self.tags.get(&(value as &dyn Any).type_id()) {
            Some(&tag) => Ok((tag, self.variants[tag as usize].0)),
            None => Err(unregistered(D::NAME, value.rust_name())),
        }
    }
}

fn clashing(object: &str, name: &str, first: &str, second: &str) -> String {
    format!(
        "`{first}` and `{second}` both have the name `{name}` as a `{object}`; in the `#[savegame::dynamic]` of the one \
         that has not shipped, choose a name that no other implementor has or had"
    )
}

#[cold]
fn unregistered(object: &str, implementor: &str) -> Error {
    let message = format_args!(
        "`{implementor}` was not among the implementors of `{object}` when they were listed; link its crate into the \
         game statically"
    );
    Error::new(ErrorKind::Unsavable, message)
}
