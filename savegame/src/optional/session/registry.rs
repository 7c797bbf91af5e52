//! What a session's world is made of. It is fixed once the session is built.

use std::any::{Any, TypeId, type_name};

use super::store::StoreFns;
use crate::engine::{Load, Save};
use crate::error::{Error, Result};
use crate::sections::SyncSections;

/// Sets a section to its startup value.
type Start = Box<dyn Fn(&mut SyncSections, &str) -> Result<()> + Send + Sync>;

#[derive(Clone, Copy)]
pub(super) enum Role {
    Components(StoreFns),
    Resource,
    /// A reset leaves it alone.
    Preserved,
}

/// One section of a world.
pub(super) struct Part {
    pub(super) name: String,
    /// Of the section's value, which wraps the game's type.
    identity: TypeId,
    type_name: &'static str,
    pub(super) role: Role,
    pub(super) start: Start,
}

/// The parts by name, and so in the positions that their sections have.
#[derive(Default)]
pub(super) struct Registry {
    pub(super) parts: Vec<Part>,
}

impl Registry {
    /// Adds a section `S` that holds the game's `T`, or replaces one of the same name and type.
    pub(super) fn add<T, S: Save + Load + Send + Sync>(
        &mut self,
        name: &str,
        role: Role,
        start: impl Fn() -> S + Send + Sync + 'static,
    ) -> Result<()> {
        let (identity, type_name) = (TypeId::of::<S>(), type_name::<T>());
        if let Some(other) = self.parts.iter().find(|part| (part.name == name) != (part.identity == identity)) {
            return Err(Error::invalid(match other.identity == identity {
                true => {
                    format!("`{type_name}` is named both `{}` and `{name}`; wrap one in a type of its own", other.name)
                }
                false => format!("the name `{name}` is taken by `{}`; give `{type_name}` another", other.type_name),
            }));
        }
        let start: Start = Box::new(move |sections, name| sections.insert(name, start()));
        let part = Part { name: name.to_owned(), identity, type_name, role, start };
        match self.parts.binary_search_by(|part| (*part.name).cmp(name)) {
            Ok(position) => self.parts[position] = part,
            Err(position) => self.parts.insert(position, part),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn position<S: Any>(&self) -> Option<usize> {
        self.parts.iter().position(|part| part.identity == TypeId::of::<S>())
    }

    /// Each store of components, and its position.
    pub(super) fn stores(&self) -> impl Iterator<Item = (usize, StoreFns)> {
        self.parts.iter().enumerate().filter_map(|(position, part)| match part.role {
            Role::Components(functions) => Some((position, functions)),
            Role::Resource | Role::Preserved => None,
        })
    }
}
