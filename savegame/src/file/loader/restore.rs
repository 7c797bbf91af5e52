//! Loading a capture that never left the process: no header, checksums, unpacking or renumbering.

use std::any::Any;
use std::slice;

use super::{Loader, known_plan};
use crate::column::{Chunk, Span};
use crate::context::{LoadContext, LoadReport};
use crate::engine::{BlockSource, Inbox, Load, Reader};
use crate::error::{Error, Result};
use crate::file::load_order::{self, Root};
use crate::file::{Capture, Saver};
use crate::limits::Budget;
use crate::schema::{Element, Expected, Layout};

impl Loader {
    /// `saver` has filled `capture`. Hooks run, and content migrations do not.
    pub(crate) fn restore<T: Load>(&mut self, capture: &Capture, saver: &mut Saver) -> Result<T> {
        let mut value = None::<T>;
        self.restore_any(capture, saver, &mut value).map_err(Error::blame_io_on_game)?;
        Ok(value.expect("a load that succeeds leaves a value"))
    }

    fn restore_any(&mut self, capture: &Capture, saver: &mut Saver, root: &mut dyn Root) -> Result<()> {
        let saved = capture.plan.as_ref().expect("the capture has been filled");
        let index = match known_plan(&self.plans, &saved.schema_bytes, root) {
            Some(index) => index,
            None => self.add_plan(saved.schema_bytes.clone(), root)?,
        };
        // Unclaimed sections are read from a file, and their ids by name.
        let has_unclaimed = matches!(root.expected()(), Expected::Sections) && !self.claims_all(&saved.layout);
        let file = if has_unclaimed { saver.capture_to_bytes(capture)? } else { Vec::new() };
        self.names.translate(capture.content.as_deref().filter(|_| has_unclaimed), self.limits)?;

        let game_version = self.game.as_ref().map(|(_, versions)| *versions.end());
        let report = LoadReport { game_version, ..LoadReport::default() };
        let mut context = LoadContext::new(&mut self.user, report, root.identity());
        context.file = &file;
        context.content = self.names.translation().map(|translation| translation as &dyn Any);
        let (plan, budget) = (&self.plans[index].plan, Budget::new(self.limits));
        let mut source = Captured { blocks: capture.blocks().iter(), elements: &plan.layout.columns };
        let mut reader = Reader::new(plan, &mut self.streams, budget, capture.raw_size(), &mut source, context)?;
        load_order::run(&mut reader, root, None)
    }

    fn claims_all(&self, layout: &Layout) -> bool {
        layout.shape(layout.value()).fields.iter().all(|name| self.claims.contains_key(&**name))
    }
}

struct Captured<'a> {
    blocks: slice::Iter<'a, (Vec<Chunk>, u64)>,
    elements: &'a [Element],
}

impl BlockSource for Captured<'_> {
    fn deliver(&mut self, inbox: &mut Inbox<'_>) -> Result<bool> {
        let Some((chunks, _)) = self.blocks.next() else { return Ok(false) };
        for (column, chunk) in chunks.iter().enumerate().filter(|(_, chunk)| !chunk.values.is_empty()) {
            inbox.receive(column, |spent| {
                match self.elements[column] {
                    Element::Text => copy_strings(chunk, spent),
                    _ => spent.values.clone_from(&chunk.values),
                }
                Ok(())
            })?;
        }
        Ok(true)
    }
}

/// A writer keeps lengths, and a reader wants spans.
fn copy_strings(gathered: &Chunk, out: &mut Chunk) {
    out.text.clone_from(&gathered.text);
    out.values.resize(gathered.values.len() * 2, 0);
    let mut start = 0;
    for (span, &len) in out.values.as_chunks_mut().0.iter_mut().zip(gathered.values.as_chunks().0) {
        let len = u32::from_le_bytes(len);
        *span = Span { start, len }.to_bytes();
        start += len;
    }
}
