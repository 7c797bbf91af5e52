//! A bridged value between serde and the columns: all its nodes in one buffer, each before its children.
//!
//! A node is its tag, and then a number's bytes, or the index of a string, or a list's length and its size in the buffer.
//! A map's children are its keys and values in turn. So are a struct's, whose keys are `TEXT`.

use std::cell::RefCell;
use std::ops::Range;

use super::node::{COUNT, LIST, Node};
use super::shape::tag;

/// A tree with fewer strings copies each name, which costs less than setting up the table of known ones.
const FEWEST_SHARING_NAMES: usize = 256;
const NAME_SLOTS: usize = 256;

/// How many trees a thread keeps, and how large each may be. Without them, every small value would allocate.
const MOST_SPARES: usize = 4;
const LARGEST_SPARE: usize = 16 << 10;

thread_local! {
    static SPARES: RefCell<Vec<Tree>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub(super) struct Tree {
    pub(super) nodes: Vec<u8>,
    text: String,
    strings: Vec<Range<usize>>,
    bytes: Vec<u8>,
    byte_strings: Vec<Range<usize>>,
    /// A hash table of the names that have been copied. A collision replaces the older one.
    known_names: Vec<KnownName>,
}

#[derive(Clone, Copy, Default)]
struct KnownName {
    address: usize,
    len: usize,
    index: usize,
}

impl Tree {
    /// An empty tree.
    pub(super) fn spare() -> Self {
        SPARES.try_with(|spares| spares.borrow_mut().pop()).ok().flatten().unwrap_or_default()
    }

    /// Keeps the buffers for the next `spare`, if they are small.
    pub(super) fn recycle(mut self) {
        if self.nodes.capacity() + self.text.capacity() + self.bytes.capacity() > LARGEST_SPARE {
            return;
        }
        self.nodes.clear();
        self.text.clear();
        self.strings.clear();
        self.bytes.clear();
        self.byte_strings.clear();
        self.known_names.clear();
        // A thread that is ending keeps nothing.
        _ = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            if spares.len() < MOST_SPARES {
                spares.push(self);
            }
        });
    }

    /// Ends a tree that has been loaded.
    pub(super) fn finish(&mut self) {
        self.push(tag::UNIT, []);
        // The budget counts a string once in the tree, and not its buffer's room to grow.
        self.text.shrink_to(LARGEST_SPARE);
        self.bytes.shrink_to(LARGEST_SPARE);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn node(&self, at: usize) -> Node<'_> {
        Node { tree: self, at }
    }

    /// A `UNIT` that `finish` has put after the value, as the content of any unit variant.
    #[inline]
    pub(super) fn unit(&self) -> Node<'_> {
        self.node(self.end() - 1)
    }

    /// Where the next node will be.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end(&self) -> usize {
        self.nodes.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn string(&self, index: usize) -> &str {
        &self.text[self.strings[index].clone()]
    }

    #[inline]
    pub(super) fn byte_string(&self, index: usize) -> &[u8] {
        &self.bytes[self.byte_strings[index].clone()]
    }

    /// The nodes in this range, children included.
    pub(super) fn all_in(&self, range: Range<usize>) -> impl Iterator<Item = Node<'_>> {
        let nodes = std::iter::successors(Some(self.node(range.start)), move |node| {
            (node.at < range.end).then(|| node.following())
        });
        nodes.take_while(move |node| node.at < range.end)
    }

    /// Whether all of `other` is equal to this range of nodes.
    pub(super) fn has_at(&self, range: Range<usize>, other: &Self) -> bool {
        let is_copy = self.nodes[range.clone()] == other.nodes
            && (&self.text, &self.strings) == (&other.text, &other.strings)
            && (&self.bytes, &self.byte_strings) == (&other.bytes, &other.byte_strings);
        is_copy || self.all_in(range).map(Node::value).eq(other.all_in(0..other.end()).map(Node::value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push<const N: usize>(&mut self, tag: u8, content: [u8; N]) {
        self.nodes.reserve(1 + N);
        self.nodes.push(tag);
        self.nodes.extend_from_slice(&content);
    }

    #[inline]
    pub(super) fn push_text(&mut self, tag: u8, text: &str) {
        let index = self.add_string(text);
        self.push(tag, count(index));
    }

    /// Pushes a string that is likely to repeat. It must stay at its address, unchanged, until `forget_names`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push_name(&mut self, tag: u8, name: &str) {
        let (address, len) = (name.as_ptr().addr(), name.len());
        let hash = (address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = (hash >> (u64::BITS - NAME_SLOTS.ilog2())) as usize;
        let index = match self.known_names.get(slot) {
            Some(known) if known.address == address && known.len == len => known.index,
            _ => self.add_name(slot, name),
        };
        self.push(tag, count(index));
    }

    pub(super) fn forget_names(&mut self) {
        self.known_names.clear();
    }

    #[inline(never)]
    fn add_name(&mut self, slot: usize, name: &str) -> usize {
        let index = self.add_string(name);
        if index >= FEWEST_SHARING_NAMES {
            self.known_names.resize(NAME_SLOTS, KnownName::default());
            self.known_names[slot] = KnownName { address: name.as_ptr().addr(), len: name.len(), index };
        }
        index
    }

    #[inline]
    fn add_string(&mut self, text: &str) -> usize {
        self.strings.push(self.text.len()..self.text.len() + text.len());
        self.text.push_str(text);
        self.strings.len() - 1
    }

    /// Adds the bytes that `fill` appends, and returns the content of a node for them.
    pub(super) fn add_bytes<R>(&mut self, fill: impl FnOnce(&mut Vec<u8>) -> R) -> ([u8; COUNT], R) {
        let start = self.bytes.len();
        let result = fill(&mut self.bytes);
        self.byte_strings.push(start..self.bytes.len());
        (count(self.byte_strings.len() - 1), result)
    }

    /// Starts a sequence, a map or a struct, and returns where it is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open(&mut self, tag: u8) -> usize {
        let at = self.end();
        self.push(tag, [0; 2 * COUNT]);
        at
    }

    /// Ends it, after `len` elements or entries.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close(&mut self, at: usize, len: usize) {
        let size = self.end() - at;
        let node = &mut self.nodes[at..at + LIST];
        node[1..=COUNT].copy_from_slice(&count(len));
        node[1 + COUNT..].copy_from_slice(&count(size));
    }

    /// Replaces the nodes from `start` on with these ranges of them.
    pub(super) fn reorder(&mut self, start: usize, ranges: impl Iterator<Item = Range<usize>>) {
        let unordered = self.nodes[start..].to_vec();
        self.nodes.truncate(start);
        ranges.for_each(|range| self.nodes.extend_from_slice(&unordered[range.start - start..range.end - start]));
    }
}

#[inline]
fn count(number: usize) -> [u8; COUNT] {
    let [low @ .., _, _, _] = (number as u64).to_le_bytes();
    low
}
