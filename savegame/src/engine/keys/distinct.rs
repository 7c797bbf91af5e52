//! Refusing keys that differ only in what is not saved, since they would load as one.

use std::any::TypeId;

use super::SavePart;
use crate::engine::Writer;
use crate::engine::graph::Sameness;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Name, Saved, SavedBody, SavedRecord};

/// Which maps of a save have keys that may load as one. Its buffers are kept for the next save.
#[derive(Default)]
pub(crate) struct KeyTypes {
    /// By each map's own column, once that map has been met.
    may_collide: Vec<Option<bool>>,
    seen: Vec<TypeId>,
    /// Whether the type that is being looked at leaves something out.
    is_lossy: bool,
    /// Whether the game's code may put that back.
    has_hooks: bool,
}

impl KeyTypes {
    pub(in crate::engine) fn reset(&mut self) {
        self.may_collide.clear();
    }

    #[inline]
    pub(crate) fn may_collide(&mut self, lengths: u32, key: fn() -> Saved) -> bool {
        match (key(), self.may_collide.get(lengths as usize)) {
            (Saved::Leaf(_) | Saved::Id(..), _) => false,
            (_, Some(&Some(known))) => known,
            (key, _) => self.find_out(lengths as usize, key),
        }
    }

    #[cold]
    fn find_out(&mut self, lengths: usize, key: Saved) -> bool {
        self.seen.clear();
        (self.is_lossy, self.has_hooks) = (false, false);
        self.visit(key);
        self.may_collide.resize(self.may_collide.len().max(lengths + 1), None);
        *self.may_collide[lengths].insert(self.is_lossy && !self.has_hooks)
    }

    fn visit(&mut self, saved: Saved) {
        if let Saved::Derived(id, _) | Saved::Alias(id, _) = saved {
            if self.seen.contains(&id) {
                return;
            }
            self.seen.push(id);
        }
        match saved {
            Saved::Leaf(_) | Saved::Id(..) | Saved::Sections => {}
            Saved::Rebuilt { has_hooks, inner } => {
                (self.is_lossy, self.has_hooks) = (true, self.has_hooks | has_hooks);
                self.visit(inner());
            }
            Saved::Named(name, inner) => {
                self.is_lossy |= matches!(name, Name::Adapter(_) | Name::Bridge);
                self.visit(inner());
            }
            Saved::Option(inner)
            | Saved::Seq(inner)
            | Saved::Array(_, inner)
            | Saved::Arena(inner)
            | Saved::Alias(_, inner)
            | Saved::Strong(_, inner)
            | Saved::Weak(_, inner) => self.visit(inner()),
            Saved::Map(key, value) => [key, value].iter().for_each(|part| self.visit(part())),
            Saved::Tuple(parts) => parts.iter().for_each(|part| self.visit(part())),
            Saved::Derived(_, derived) => match &derived.body {
                SavedBody::Struct(record) => self.visit_fields(record),
                SavedBody::Enum(variants) => variants.iter().for_each(|(_, record)| self.visit_fields(record)),
            },
        }
    }

    fn visit_fields(&mut self, record: &SavedRecord) {
        record.fields.iter().for_each(|(_, field)| self.visit(field()));
    }
}

impl<'w> Writer<'w> {
    /// Fails if two of these `len` keys would load as one. `lengths` is their map's own column.
    pub(crate) fn check_distinct(
        &mut self,
        len: usize,
        lengths: u32,
        sameness: Sameness,
        key: SavePart<'_, 'w>,
    ) -> Result<()> {
        // What is only being tried is checked when it is saved.
        if self.objects.trial.depth.is_some() {
            return Ok(());
        }
        let keys = self.comparing(sameness, |writer| writer.sort_keys(len, writer.entry_place(lengths, 0), key))?;
        match keys.ties.is_empty() {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::Unsavable,
                "two keys differ only in what is not saved, so they would load as one; save what tells them apart",
            )),
        }
    }
}
