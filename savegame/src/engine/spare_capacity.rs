//! Making room in reused columns for the variants and options that no state has had yet.
//!
//! A game that must not allocate warms up on its largest state. Which variant each of its enums has,
//! and which options are present, may still change with every frame.

use crate::schema::{Element, Kind, Layout, PlaceId};

/// A state that would need more than this is too large to be saved every frame.
const MOST_BYTES: usize = 4 << 20;

/// Remembers the layout's address and the columns' capacities, so that nothing is done while they stay.
#[derive(Default)]
pub(crate) struct SpareCapacity((usize, usize));

impl SpareCapacity {
    /// `width` gives the bytes that a row takes in `columns`, and `most_bytes` limits what is added to them.
    pub(super) fn keep<C>(
        &mut self,
        layout: &Layout,
        columns: &mut [C],
        values: fn(&mut C) -> &mut Vec<u8>,
        width: fn(Element) -> usize,
        most_bytes: u64,
    ) {
        let address = std::ptr::from_ref(layout).addr();
        let total = |columns: &mut [C]| (address, columns.iter_mut().map(|column| values(column).capacity()).sum());
        if self.0 != total(columns) {
            let bytes_left = most_bytes.min(MOST_BYTES as u64) as usize;
            Widening { layout, columns, values, width, bytes_left }.place(0, 1);
            self.0 = total(columns);
        }
    }
}

struct Widening<'a, C> {
    layout: &'a Layout,
    columns: &'a mut [C],
    values: fn(&mut C) -> &mut Vec<u8>,
    width: fn(Element) -> usize,
    bytes_left: usize,
}

impl<C> Widening<'_, C> {
    /// Makes room for at least `rows` values in a place.
    fn place(&mut self, place: PlaceId, rows: usize) {
        let (layout, mut room) = (self.layout, rows);
        for column in layout.own_columns(place).map(|column| column as usize) {
            let (values, width) = ((self.values)(&mut self.columns[column]), (self.width)(layout.columns[column]));
            let missing = rows.saturating_mul(width).saturating_sub(values.capacity());
            if let Some(left) = self.bytes_left.checked_sub(missing).filter(|_| missing > 0) {
                self.bytes_left = left;
                values.reserve_exact(values.capacity() - values.len() + missing);
            }
            room = values.capacity() / width;
        }
        let rows = match layout.shape(place).kind {
            Kind::Option | Kind::Enum => room,
            Kind::Struct | Kind::Variant | Kind::Tuple => rows,
            Kind::Array(len) => rows.saturating_mul(len as usize),
            _ => 0,
        };
        // Following every path through a group might never end.
        let is_finite = |&&child: &&PlaceId| layout.place(child).group.is_none();
        layout.children(place).iter().filter(is_finite).for_each(|&child| self.place(child, rows));
    }
}
