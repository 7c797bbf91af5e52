//! The header's content section, written and read only when it changes.

use std::any::Any;
use std::sync::Arc;

use super::load_order::{self, Root};
use super::{Loader, Saver};
use crate::content::{Carried, Content, StoredContent, Translation, no_content};
use crate::engine::Reader;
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

struct Written {
    revision: u64,
    carried: [Option<Carried>; 2],
    stored: StoredContent,
    bytes: Arc<[u8]>,
}

/// It is a trait so that a game which gives its saver no content links none of this.
trait NameWriter: Send {
    /// The section, with every name that loads have kept so far.
    fn section(&mut self, limits: Limits, carried: [Option<Carried>; 2]) -> Result<Arc<[u8]>>;
    /// How many names of this kind the latest section has.
    fn count(&self, kind: &str) -> u32;
    fn forget_section(&mut self);
}

struct ContentWriter {
    content: Content,
    written: Option<Written>,
}

impl NameWriter for ContentWriter {
    fn section(&mut self, limits: Limits, carried: [Option<Carried>; 2]) -> Result<Arc<[u8]>> {
        let revision = self.content.revision();
        if let Some(written) = self.written.as_ref().filter(|it| it.revision == revision && it.carried == carried) {
            return Ok(Arc::clone(&written.bytes));
        }
        let mut stored = self.content.to_stored();
        stored.applied.extend(carried.iter().flatten().flat_map(|carried| carried.iter().cloned()));
        let bytes = encode_content(&stored, limits)?.into();
        Ok(Arc::clone(&self.written.insert(Written { revision, carried, stored, bytes }).bytes))
    }

    fn count(&self, kind: &str) -> u32 {
        self.written.as_ref().and_then(|written| written.stored.kinds.get(kind)).map_or(0, |kind| kind.len() as u32)
    }

    fn forget_section(&mut self) {
        self.written = None;
    }
}

/// A saver's content.
#[derive(Default)]
pub(super) struct SavedNames {
    writer: Option<Box<dyn NameWriter>>,
    /// What the game has had before the load that it continues from.
    pub(super) continued: Option<Carried>,
    /// Whether ids may be saved without names.
    pub(super) by_number: bool,
    /// Whether the value is metadata, which has no content.
    pub(super) is_metadata: bool,
}

impl SavedNames {
    pub(super) fn set(&mut self, content: &Content) {
        self.writer = Some(Box::new(ContentWriter { content: content.clone(), written: None }));
    }

    pub(super) fn forget_section(&mut self) {
        self.writer.iter_mut().for_each(|writer| writer.forget_section());
    }

    pub(super) fn section(&mut self, limits: Limits, carried: Option<Carried>) -> Result<Option<Arc<[u8]>>> {
        self.writer.as_mut().map(|writer| writer.section(limits, [carried, self.continued.clone()])).transpose()
    }

    /// Overwrites `bounds` with each column of ids, and the number that its ids must be below. It follows `section`.
    pub(super) fn bounds(&self, layout: &Layout, bounds: &mut Vec<(u32, u32)>) -> Result<()> {
        bounds.clear();
        for (column, kind) in layout.id_columns().filter(|_| !self.by_number) {
            let Some(writer) = &self.writer else {
                let message = match self.is_metadata {
                    true => {
                        "metadata is read without the game's content, so it cannot hold an `Id`; store the id's name as a `String`"
                    }
                    false => "an `Id` is saved by name; pass the game's content to `Saver::content`",
                };
                return Err(Error::new(ErrorKind::Unsavable, message).under(layout.path(layout.owner(column))));
            };
            bounds.push((column, writer.count(kind)));
        }
        Ok(())
    }
}

/// It is a trait so that a game which gives its loader no content links none of this.
trait NameReader: Send {
    fn translate(&mut self, section: Option<&[u8]>, limits: Limits) -> Result<()>;
    /// Whether the latest translation changes anything.
    fn is_changed(&self) -> bool;
    /// The latest translation, as a `LoadContext` holds it.
    fn for_context(&self) -> &dyn Any;
    fn load(&self, reader: &mut Reader<'_>, root: &mut dyn Root) -> Result<()>;
}

/// The content, and how the last section that it met translates to it.
struct ContentReader {
    content: Content,
    last: Option<(Vec<u8>, Translation)>,
}

impl ContentReader {
    fn translation(&self) -> &Translation {
        &self.last.as_ref().expect("a section is translated first").1
    }
}

impl NameReader for ContentReader {
    fn translate(&mut self, section: Option<&[u8]>, limits: Limits) -> Result<()> {
        let bytes = section.unwrap_or_default();
        if self.last.as_ref().is_none_or(|(last, _)| last != bytes) {
            let stored = section.map(|section| decode_content(section, limits)).transpose()?;
            self.last = Some((bytes.to_vec(), Translation::new(&self.content, stored)));
        }
        Ok(())
    }

    fn is_changed(&self) -> bool {
        self.translation().is_changed
    }

    fn for_context(&self) -> &dyn Any {
        self.translation()
    }

    fn load(&self, reader: &mut Reader<'_>, root: &mut dyn Root) -> Result<()> {
        load_order::run_with_content(reader, root, self.translation())
    }
}

/// A loader's content. Each load calls `translate` before anything else.
#[derive(Default)]
pub(super) struct LoadedNames(Option<Box<dyn NameReader>>);

impl LoadedNames {
    pub(super) fn set(&mut self, content: &Content) {
        self.0 = Some(Box::new(ContentReader { content: content.clone(), last: None }));
    }

    pub(super) fn translate(&mut self, section: Option<&[u8]>, limits: Limits) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |names| names.translate(section, limits))
    }

    /// Ids that were saved by name mean nothing as numbers.
    pub(super) fn check_unneeded(plan: &LoadPlan) -> Result<()> {
        let Some((column, _)) = plan.layout.id_columns().find(|&(column, _)| plan.wanted[column as usize]) else {
            return Ok(());
        };
        Err(no_content().under(plan.layout.path(plan.layout.owner(column))))
    }

    pub(super) fn is_changed(&self) -> bool {
        self.0.as_ref().is_some_and(|names| names.is_changed())
    }

    pub(super) fn translation(&self) -> Option<&dyn Any> {
        self.0.as_ref().map(|names| names.for_context())
    }

    /// Runs the load, by the latest translation if there is content.
    pub(super) fn load(&self, reader: &mut Reader<'_>, root: &mut dyn Root) -> Result<()> {
        match &self.0 {
            Some(names) => names.load(reader, root),
            None => load_order::run(reader, root),
        }
    }
}
