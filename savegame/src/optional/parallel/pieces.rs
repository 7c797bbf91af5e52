//! Saving a collection in pieces that each have blocks of their own.
//!
//! Every save cuts the same pieces, whether or not threads run them, so threads never change the bytes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Builder};

use crate::context::{LocalLoans, SaveContext, UserValues};
use crate::engine::{Charges, Columns, Writer};
use crate::error::Result;
use crate::schema::{Kind, Layout, Leaf};

/// Elements of this size in all tell how large the others are.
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
    let (sampled, bytes) = save_sample(writer, len, save)?;
    let left = (len - sampled) as u64;
    let count = (bytes.saturating_mul(left) / sampled as u64 / PIECE_BYTES).min(MOST_PIECES).min(left);
    if count < 2 || has_numbered_parts(&writer.plan.layout, lengths) {
        return save(sampled..len, writer);
    }
    let bound = |piece: u64| sampled + (left * piece / count) as usize;
    let pieces: Vec<_> = (0..count).map(|piece| bound(piece)..bound(piece + 1)).collect();
    writer.end_block()?;
    save_pieces(writer, &pieces, save)
}

/// Saves the first elements, and returns how many they are and their size.
fn save_sample(writer: &mut Writer<'_>, len: usize, save: &SaveRange<'_>) -> Result<(usize, u64)> {
    let (before, mut saved, mut bytes) = (writer.gathered_bytes(), 0, 0);
    while saved < len && bytes < SAMPLE_BYTES {
        let end = saved + saved.clamp(1, len - saved);
        save(saved..end, writer)?;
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
    let Some((sinks, threads)) = division else {
        return pieces.iter().try_for_each(|piece| {
            let end = writer.run_fork(&fork, &|writer| save(piece.clone(), writer))?;
            writer.join(&fork, &end)
        });
    };

    let mut ends: Vec<Option<Result<Charges>>> = pieces.iter().map(|_| None).collect();
    let queue = Mutex::new(pieces.iter().zip(sinks).zip(&mut ends));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = |columns: &mut Columns, stack| {
        while let Some(((piece, sink), end)) = next() {
            let context = SaveContext { user: &mut UserValues::default(), loans: LocalLoans::default() };
            *end = Some(fork.run(columns, sink, context, stack, &|writer| save(piece.clone(), writer)));
        }
    };
    let threads = threads.min(pieces.len());
    writer.forks.resize_with(threads.max(writer.forks.len()), Columns::default);
    let (own, others) = writer.forks[..threads].split_first_mut().expect("there is a thread");
    thread::scope(|scope| {
        let spawn = |columns| Builder::new().name("savegame".to_owned()).spawn_scoped(scope, || work(columns, None));
        let helpers: Vec<_> = others.iter_mut().map_while(|columns| spawn(columns).ok()).collect();
        work(own, Some(writer.stack));
        helpers.into_iter().for_each(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
    });
    drop(queue);
    ends.into_iter().try_for_each(|end| writer.join(&fork, &end.expect("the queue has run out")?))
}
