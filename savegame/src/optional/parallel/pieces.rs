//! Saving a collection in pieces that each have blocks of their own.
//!
//! Every save cuts the same pieces, whether or not threads run them, so threads never change the bytes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::thread::{self, Builder};

use crate::context::{LocalLoans, SaveContext, UserValues};
use crate::engine::{Columns, RunSink, Writer};
use crate::error::Result;
use crate::schema::{Kind, Layout, Leaf};
use crate::storage::lock;

/// Elements of this size in all tell how large the next ones are.
const SAMPLE_BYTES: u64 = 256 << 10;

const PIECE_BYTES: u64 = 2 << 20;

/// A sample can mislead, and each piece costs a block.
const MOST_PIECES: u64 = 32;

/// Saves the elements with these indices.
type SaveRange<'s> = dyn Fn(Range<usize>, &mut Writer<'_>) -> Result<()> + Sync + 's;

/// Saves the `len` elements of the collection that has this column of `lengths`.
pub(super) fn save(writer: &mut Writer<'_>, lengths: u32, len: usize, save: &SaveRange<'_>) -> Result<()> {
    let save = &|range: Range<usize>, writer: &mut Writer<'_>| {
        save(range.clone(), writer).map_err(|error| error.after_elements(range.start))
    };
    if writer.is_taking_back || len < 2 {
        return save(0..len, writer);
    }
    let mut saved = 0;
    while saved < len {
        let (sampled, bytes) = save_sample(writer, saved..len, save)?;
        saved += sampled;
        let left = (len - saved) as u64;
        let count = (bytes.saturating_mul(left) / sampled as u64 / PIECE_BYTES).min(MOST_PIECES).min(left);
        if count < 2 {
            continue;
        }
        if has_numbered_parts(&writer.plan.layout, lengths) {
            return save(saved..len, writer);
        }
        let bound = |piece: u64| saved + (left * piece / count) as usize;
        let pieces: Vec<_> = (0..count).map(|piece| bound(piece)..bound(piece + 1)).collect();
        writer.end_block()?;
        return save_pieces(writer, &pieces, save);
    }
    Ok(())
}

/// Saves the first of these elements, and returns how many they are and their size.
fn save_sample(writer: &mut Writer<'_>, range: Range<usize>, save: &SaveRange<'_>) -> Result<(usize, u64)> {
    let (before, mut saved, mut bytes) = (writer.gathered_bytes(), 0, 0);
    // After many empty elements, a step that had kept doubling could take all the large ones.
    let longest_step = (range.len() / MOST_PIECES as usize).max(256);
    while saved < range.len() && bytes < SAMPLE_BYTES {
        let end = saved + saved.clamp(1, longest_step).min(range.len() - saved);
        save(range.start + saved..range.start + end, writer)?;
        (saved, bytes) = (end, writer.gathered_bytes() - before);
    }
    Ok((saved, bytes))
}

/// Whether an element can hold a shared object or an entity, whose numbers only the save's own writer knows.
fn has_numbered_parts(layout: &Layout, lengths: u32) -> bool {
    let (mut pending, mut seen) = (vec![layout.owner(lengths)], BTreeSet::new());
    while let Some(place) = pending.pop() {
        if matches!(layout.shape(place).kind, Kind::Strong(_) | Kind::Weak(_) | Kind::Leaf(Leaf::Entity)) {
            return true;
        }
        pending.extend(layout.children(place).iter().filter(|&&child| seen.insert(child)));
    }
    false
}

fn save_pieces(writer: &mut Writer<'_>, pieces: &[Range<usize>], save: &SaveRange<'_>) -> Result<()> {
    let fork = writer.fork();
    // Other threads could not have the game's values.
    let has_context = !writer.context.user.is_empty() || !writer.context.loans.get().is_empty();
    let division = if has_context { None } else { writer.sink.divide(pieces.len()) };
    let Some((mut sinks, threads)) = division else {
        return pieces.iter().try_for_each(|piece| {
            let end = writer.run_fork(&fork, &|writer| save(piece.clone(), writer))?;
            writer.join(&fork, &end)
        });
    };

    let run = |piece: &Range<usize>, sink: &mut dyn RunSink, columns: &mut Columns, stack| {
        let context = SaveContext { user: &mut UserValues::default(), loans: LocalLoans::default() };
        sink.clear();
        fork.run(columns, sink, context, stack, &|writer| save(piece.clone(), writer))
    };
    let mut ends: Vec<_> = pieces.iter().map(|_| None).collect();
    let queue = Mutex::new(pieces.iter().zip(&mut sinks).zip(&mut ends));
    let next = || lock(&queue).next();
    let work = |columns: &mut Columns, stack| {
        while let Some(((piece, sink), end)) = next() {
            *end = Some(catch_unwind(AssertUnwindSafe(|| run(piece, *sink, columns, stack))));
        }
    };
    let threads = threads.min(pieces.len());
    writer.forks.resize_with(threads.max(writer.forks.len()), Columns::default);
    let (own, others) = writer.forks[..threads].split_first_mut().expect("there is a thread");
    thread::scope(|scope| {
        let spawn = |columns| Builder::new().name("savegame".to_owned()).spawn_scoped(scope, || work(columns, None));
        // The threads that do start empty the queue.
        others.iter_mut().for_each(|columns| _ = spawn(columns));
        work(own, Some(writer.stack));
    });
    let mut charges = Vec::with_capacity(pieces.len());
    for ((piece, sink), end) in pieces.iter().zip(sinks).zip(ends) {
        let end = end.expect("the queue has run out").unwrap_or_else(|panic| resume_unwind(panic));
        // A piece may have failed only because another held a lock that their elements share.
        charges.push(end.or_else(|_| run(piece, sink, own, Some(writer.stack)))?);
    }
    charges.iter().try_for_each(|end| writer.join(&fork, end))
}
