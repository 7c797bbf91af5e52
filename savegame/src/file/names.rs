//! The header's content section, written and read only when it changes.

use std::sync::Arc;

use super::{Loader, Saver};
use crate::content::{Carried, Content, StoredContent, Translation, no_content};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::schema::{Layout, LoadPlan};

/// The section is part of the header, however far it inflates.
fn section_limits(limits: Limits) -> Limits {
    limits.max_bytes(limits.header).max_memory(limits.header.saturating_mul(16).min(limits.memory))
}

/// The saver refuses what `decode_content` would refuse.
fn encode_content(stored: &StoredContent, limits: Limits) -> Result<Vec<u8>> {
    let bytes = Saver::new().limits(section_limits(limits)).threads(1).to_bytes(stored);
    bytes.map_err(|error| error.while_doing("in the content's names"))
}

pub(super) fn decode_content(section: &[u8], limits: Limits) -> Result<StoredContent> {
    let loaded = Loader::new().limits(section_limits(limits)).threads(1).from_bytes(section);
    loaded.map(|(stored, _)| stored).map_err(|error| error.while_doing("in the content's names"))
}

pub(super) struct Written {
    revision: u64,
    carried: [Option<Carried>; 2],
    stored: StoredContent,
    bytes: Arc<[u8]>,
}

/// A saver's content.
#[derive(Default)]
pub(super) struct SavedNames {
    content: Option<Content>,
    pub(super) written: Option<Written>,
    /// What the game has had before the load that it continues from.
    pub(super) continued: Option<Carried>,
    /// Whether ids may be saved without names.
    pub(super) by_number: bool,
    /// Whether the value is metadata, which has no content.
    pub(super) is_metadata: bool,
}

impl SavedNames {
    pub(super) fn set(&mut self, content: &Content) {
        (self.content, self.written) = (Some(content.clone()), None);
    }

    /// The section, with every name that loads have kept so far.
    pub(super) fn section(&mut self, limits: Limits, carried: Option<Carried>) -> Result<Option<Arc<[u8]>>> {
        let Some(content) = &self.content else { return Ok(None) };
        let (revision, carried) = (content.revision(), [carried, self.continued.clone()]);
        if self.written.as_ref().is_none_or(|written| written.revision != revision || written.carried != carried) {
            let mut stored = content.to_stored();
            stored.applied.extend(carried.iter().flatten().flat_map(|carried| carried.iter().cloned()));
            let bytes = encode_content(&stored, limits)?.into();
            self.written = Some(Written { revision, carried, stored, bytes });
        }
        Ok(self.written.as_ref().map(|written| Arc::clone(&written.bytes)))
    }

    /// Overwrites `bounds` with each column of ids, and the number that its ids must be below.
    pub(super) fn bounds(&self, layout: &Layout, bounds: &mut Vec<(u32, u32)>) -> Result<()> {
        bounds.clear();
        for (column, kind) in layout.id_columns().filter(|_| !self.by_number) {
            let Some(Written { stored, .. }) = &self.written else {
                let message = match self.is_metadata {
                    true => {
                        "metadata is read without the game's content, so it cannot hold an `Id`; store the id's name as a `String`"
                    }
                    false => "an `Id` is saved by name; pass the game's content to `Saver::content`",
                };
                return Err(Error::new(ErrorKind::Unsavable, message).under(layout.path(layout.owner(column))));
            };
            bounds.push((column, stored.kinds.get(kind).map_or(0, |kind| kind.len() as u32)));
        }
        Ok(())
    }
}

/// A loader's content, and how the last section that it met translates to it.
#[derive(Default)]
pub(super) struct LoadedNames {
    content: Option<Content>,
    last: Option<(Vec<u8>, Translation)>,
}

impl LoadedNames {
    pub(super) fn set(&mut self, content: &Content) {
        *self = Self { content: Some(content.clone()), last: None };
    }

    pub(super) fn translate(&mut self, section: Option<&[u8]>, limits: Limits) -> Result<()> {
        let (Some(content), bytes) = (&self.content, section.unwrap_or_default()) else { return Ok(()) };
        if self.last.as_ref().is_none_or(|(last, _)| last != bytes) {
            let stored = section.map(|section| decode_content(section, limits)).transpose()?;
            self.last = Some((bytes.to_vec(), Translation::new(content, stored)));
        }
        Ok(())
    }

    /// Ids that were saved by name mean nothing as numbers.
    pub(super) fn check_unneeded(plan: &LoadPlan) -> Result<()> {
        let Some((column, _)) = plan.layout.id_columns().find(|&(column, _)| plan.wanted[column as usize]) else {
            return Ok(());
        };
        Err(no_content().under(plan.layout.path(plan.layout.owner(column))))
    }

    pub(super) fn translation(&self) -> Option<&Translation> {
        self.last.as_ref().map(|(_, translation)| translation)
    }
}
