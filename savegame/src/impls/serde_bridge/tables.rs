//! Sorting a hash table's entries, and refusing keys that would load as one.

use std::cmp::Ordering;
use std::ops::Range;

use super::failure::Outcome;
use super::receiver::{Again, First, Receiver};
use super::source::Source;
use super::tree::Tree;
use crate::error::{Error, ErrorKind};

/// An item of a collection, as it lies in the tree.
pub(super) struct Entry {
    /// Its position in the collection's own order.
    pub(super) index: usize,
    pub(super) nodes: Range<usize>,
    /// The first of its nodes that decide its order, which in a map or a set are its key.
    pub(super) key: Range<usize>,
    pub(super) has_pointer_in_key: bool,
    /// How many elements of a `SerdeAround` it has that wait for it to be sorted.
    pub(super) elements: usize,
}

/// A receiver, and the way to build the entry with an `index` again for it.
pub(super) type Receiving<'a, 'r> = Option<(&'a mut (dyn Receiver + 'r), Again<'a>)>;

/// Entries in the order of some of their nodes.
pub(super) struct Sorted<'e> {
    bytes: Vec<u8>,
    keys: Vec<SortKey<'e>>,
}

struct SortKey<'e> {
    /// Most comparisons end here, without following a pointer.
    prefix: u128,
    bytes: Range<usize>,
    entry: &'e Entry,
}

impl SortKey<'_> {
    fn compare(&self, other: &Self, bytes: &[u8]) -> Ordering {
        self.prefix.cmp(&other.prefix).then_with(|| bytes[self.bytes.clone()].cmp(&bytes[other.bytes.clone()]))
    }
}

impl<'e> Sorted<'e> {
    pub(super) fn by_key(tree: &Tree, entries: &'e [Entry]) -> Self {
        Self::new(tree, entries.iter().map(|entry| (entry, &entry.key)))
    }

    fn new(tree: &Tree, entries: impl ExactSizeIterator<Item = (&'e Entry, &'e Range<usize>)>) -> Self {
        let (mut bytes, mut keys) = (Vec::new(), Vec::with_capacity(entries.len()));
        for (entry, nodes) in entries {
            let (start, mut node) = (bytes.len(), tree.node(nodes.start));
            while node.at < nodes.end {
                node.put_sort_key(&mut bytes);
                node = node.sibling();
            }
            let mut prefix = [0; 16];
            prefix.iter_mut().zip(&bytes[start..]).for_each(|(first, &byte)| *first = byte);
            keys.push(SortKey { prefix: u128::from_be_bytes(prefix), bytes: start..bytes.len(), entry });
        }
        keys.sort_unstable_by(|a, b| a.compare(b, &bytes));
        Self { bytes, keys }
    }

    /// Each run of equal entries.
    fn runs(&self) -> impl Iterator<Item = &[SortKey<'e>]> {
        self.keys.chunk_by(|a, b| a.compare(b, &self.bytes).is_eq())
    }

    /// serde would load equal keys as one entry, and say nothing.
    pub(super) fn check_distinct(&self, tree: &Tree, source: Source, receiving: &mut Receiving<'_, '_>) -> Outcome<()> {
        for alike in self.runs().filter(|alike| alike.len() > 1) {
            let Entry { key, has_pointer_in_key, .. } = alike[0].entry;
            // Such a key may be hashed by its address, and each pointer loads with an object of its own.
            if *has_pointer_in_key && !source.is_b_tree {
                continue;
            }
            match (tree.all_in(key.clone()).filter(|node| node.is_placeholder()).count(), &mut *receiving) {
                (0, _) => return Err(alike_keys().into()),
                (elements, Some((receiver, again))) => receiver
                    .check_distinct(alike.len(), &|position, receiver| {
                        again(alike[position].entry.index, &mut First { elements, receiver })
                    })?,
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// The entries in the order in which they are stored, which is also that in which their elements are received.
    pub(super) fn order(&self, tree: &Tree, mut receiving: Receiving<'_, '_>) -> Outcome<Vec<&'e Entry>> {
        let mut order = Vec::with_capacity(self.keys.len());
        let mut take = |alike: &[SortKey<'e>]| {
            order.extend(alike.iter().map(|key| key.entry));
            match (alike[0].entry.elements, &mut receiving) {
                (0, _) | (_, None) => Ok(()),
                (each, Some((receiver, again))) => {
                    receiver.receive_alike(alike.len(), alike.len() * each, &|position, receiver| {
                        again(alike[position].entry.index, receiver)
                    })
                }
            }
        };
        for run in self.runs() {
            match run {
                [_] => take(run)?,
                _ => Self::new(tree, run.iter().map(|key| (key.entry, &key.entry.nodes)))
                    .runs()
                    .try_for_each(&mut take)?,
            }
        }
        Ok(order)
    }
}

#[cold]
fn alike_keys() -> Error {
    Error::new(
        ErrorKind::Unsavable,
        "two keys differ only in what is not saved, so they would load as one; save what tells them apart",
    )
}
