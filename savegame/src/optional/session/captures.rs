//! Hashing and loading a capture that never left the process: no header, checksums or unpacking.

use std::slice;

use crate::column::{Chunk, Span};
use crate::engine::{BlockSource, Inbox, Load};
use crate::error::{Error, Result};
use crate::file::digest::Digester;
use crate::file::{Capture, Loader};
use crate::schema::Element;

const FILLED: &str = "the capture has been filled";

pub(super) fn digest(capture: &Capture, digester: &mut Digester) -> u128 {
    digester.begin(capture.plan.as_ref().expect(FILLED));
    let mut blocks = capture.blocks().iter();
    while let Some((chunks, _)) = blocks.next() {
        digester.add(chunks, blocks.len() == 0);
    }
    digester.finish()
}

pub(super) fn restore<T: Load>(capture: &Capture, loader: &mut Loader) -> Result<T> {
    let elements = &capture.plan.as_ref().expect(FILLED).layout.columns;
    let (mut source, mut value) = (Captured { blocks: capture.blocks().iter(), elements }, None::<T>);
    loader.load_capture(capture, &mut source, &mut value).map_err(Error::blame_io_on_game)?;
    Ok(value.expect("a load that succeeds leaves a value"))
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
