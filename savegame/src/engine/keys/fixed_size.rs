//! The sort keys of numbers, and of whatever else has as many rows in every value.
//!
//! Such keys are tried many at a time, and taken back a column at a time. They need nothing that marks their ends.

use std::ops::Range;

use super::sort_key::Mark;
use crate::engine::Writer;
use crate::schema::{Element, Kind, Layout, Leaf, PlaceId};

/// Whether every value of this place has the same number of rows in each column, and no string.
pub(super) fn has_fixed_size(layout: &Layout, place: PlaceId) -> bool {
    let children = layout.children(place);
    layout.place(place).group.is_none()
        && match layout.shape(place).kind {
            Kind::Leaf(leaf) => leaf != Leaf::Text,
            Kind::Id | Kind::Strong(_) | Kind::Weak(_) => true,
            Kind::Array(_) | Kind::Tuple | Kind::Struct => children.iter().all(|&child| has_fixed_size(layout, child)),
            Kind::Enum => children.iter().all(|&variant| layout.children(variant).is_empty()),
            Kind::Option | Kind::Seq | Kind::Map | Kind::Arena | Kind::Variant | Kind::Graph => false,
        }
}

/// Each key's numbers, one after another from the highest bit of its first word.
pub(super) struct FixedKeys {
    /// The first word of every key, then the second of every key, and so on.
    words: Vec<u64>,
    len: usize,
}

impl FixedKeys {
    pub(super) fn new(len: usize) -> Self {
        Self { words: Vec::new(), len }
    }

    pub(super) fn word(&self, key: usize, depth: usize) -> Option<u64> {
        self.words.get(depth * self.len + key).copied()
    }

    /// Moves the rows past the `marks` out of the writer. They are those of these `keys`.
    pub(super) fn take_back(&mut self, writer: &mut Writer<'_>, marks: &[Mark], keys: Range<usize>) {
        let (mut depth, mut bits_left) = (0, u64::BITS);
        for &(column, (mark, _)) in marks {
            let (element, values) = (writer.elements[column], &mut writer.chunks[column].values);
            let (rows, width) = (&values[mark..], element.width());
            let (bits, bytes_per_key) = (8 * width as u32, rows.len() / keys.len());
            let sign = u64::from(matches!(element, Element::Signed(_))) << (bits - 1);
            for offset in (0..bytes_per_key).step_by(width) {
                if bits_left < bits {
                    (depth, bits_left) = (depth + 1, u64::BITS);
                }
                bits_left -= bits;
                self.words.resize(self.words.len().max((depth + 1) * self.len), 0);
                let words = &mut self.words[depth * self.len..][keys.clone()];
                for (word, rows) in words.iter_mut().zip(rows.chunks_exact(bytes_per_key)) {
                    *word |= (number(&rows[offset..][..width]) ^ sign) << bits_left;
                }
            }
            values.truncate(mark);
        }
    }
}

#[inline]
fn number(row: &[u8]) -> u64 {
    match *row {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => u64::from_le_bytes(row.try_into().expect("a row has 1, 2, 4 or 8 bytes")),
    }
}
