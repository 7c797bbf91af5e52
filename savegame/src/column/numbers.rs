//! Packing a chunk of numbers with the codec that suits it.

use std::mem::take;

use super::choose::Sample;
use super::codes::{PALETTE, RUNS, SCALED, SPARSE};
use super::flat::{self, Flat};
use super::integers::Integers;
use super::packed::Packed;
use super::scaled;
use crate::error::Result;
use crate::schema::Element;
use crate::wire::Input;

/// Buffers for packing and unpacking. The sparse, runs and palette codecs each split a chunk into
/// some of its `values` and the `places` where those go, and store the parts with flat codecs.
#[derive(Default)]
pub(super) struct Numbers {
    pub(super) flat: Flat,
    pub(super) values: Vec<u8>,
    pub(super) places: Vec<u8>,
    pub(super) marks: Vec<u64>,
    integers: Vec<u8>,
}

impl Numbers {
    pub(super) fn pack(&mut self, element: Element, values: &[u8], out: &mut Packed) {
        let rows = Integers::new(values, element.width(), matches!(element, Element::Signed(_)));
        if flat::pack_trivial(rows, out) {
            return;
        }
        let sample = Sample::of(rows);
        if let Element::Float(width) = element
            && sample.is_telling()
            && scaled::to_integers(rows, &sample, &mut self.integers)
        {
            out.bytes.push(SCALED);
            let integers = take(&mut self.integers);
            self.pack(Element::Signed(width), &integers, out);
            return self.integers = integers;
        }
        if sample.is_telling() && sample.has_long_runs() && self.pack_runs(rows, out) {
            return;
        }
        let varying = rows.varying();
        let glides = flat::glides(varying, &sample);
        // What fits in one plane is left to bitcode and the compressor, and what glides, to deltas.
        if sample.is_telling() && varying >> varying.trailing_zeros() > 255 && !(sample.is_restless() && glides) {
            let (common, eighths) = sample.common_value();
            // A grid of ids has too few changes in a sample to show that they come back.
            let is_like_a_grid = rows.width == 2 && !sample.is_restless();
            if (is_like_a_grid || sample.has_few_values(common)) && self.pack_palette(rows, out) {
                return;
            }
            // Among floats, even a minority of one value keeps the rest from being seen as noise.
            if eighths >= if let Element::Float(_) = element { 3 } else { 6 } {
                return self.pack_sparse(rows, common, out);
            }
        }
        self.flat.pack_varied(rows, varying, &sample, glides, out);
    }

    /// The caller has checked `rows` against the limits.
    pub(super) fn unpack(
        &mut self,
        element: Element,
        rows: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (start, width) = (*input, element.width());
        match (input.byte()?, element) {
            (SPARSE, _) => self.unpack_sparse(rows, width, input, out),
            (RUNS, _) => self.unpack_runs(rows, width, input, out),
            (PALETTE, _) => self.unpack_palette(rows, width, input, out),
            (SCALED, Element::Float(own)) => {
                self.unpack(Element::Signed(own), rows, input, out).map(|()| scaled::to_floats(out, width))
            }
            _ => {
                *input = start;
                self.flat.unpack(rows, width, input, out)
            }
        }
    }
}
