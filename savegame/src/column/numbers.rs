//! Packing a chunk of numbers with the codec that suits it.

use std::mem::take;

use super::choose::Sample;
use super::codes::{PALETTE, RUNS, SCALED, SPARSE};
use super::flat::{self, Flat};
use super::packed::Packed;
use super::scaled;
use super::word::{Word, with_width};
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
    integers: Vec<u8>,
}

impl Numbers {
    pub(super) fn pack(&mut self, element: Element, values: &[u8], out: &mut Packed) {
        with_width!(element.width(), self.pack_words(element, values, out));
    }

    fn pack_words<W: Word>(&mut self, element: Element, values: &[u8], out: &mut Packed) {
        if flat::pack_trivial::<W>(values, out) {
            return;
        }
        let (rows, sign) = (W::rows(values), flat::sign::<W>(element));
        let sample = Sample::<W>::of(rows);
        if !sample.is_telling() {
            return self.flat.pack_varied(rows, sign, flat::varying(rows), &sample, out);
        }
        if let Element::Float(width) = element
            && sample.values().all(scaled::fits)
            && scaled::to_integers::<W>(rows, &mut self.integers)
        {
            out.bytes.push(SCALED);
            let integers = take(&mut self.integers);
            self.pack_words::<W>(Element::Signed(width), &integers, out);
            return self.integers = integers;
        }
        if sample.has_long_runs() && self.pack_runs(rows, sign, out) {
            return;
        }
        let varying: W = flat::varying(rows);
        let shift = varying.low_zeros();
        // What fits in one plane is left to bitcode and the compressor, and what glides, to deltas.
        if (varying >> shift).widen() > 255 && !(sample.is_restless() && sample.is_smooth(sign, shift)) {
            let (common, eighths) = sample.common_value();
            // A grid of ids has too few changes in a sample to show that they come back.
            let is_like_a_grid = W::WIDTH == 2 && !sample.is_restless();
            if (is_like_a_grid || sample.has_few_values(common)) && self.pack_palette(rows, sign, out) {
                return;
            }
            // Among floats, even a minority of one value keeps the rest from being seen as noise.
            if eighths >= if let Element::Float(_) = element { 3 } else { 6 } {
                return self.pack_sparse(rows, common, sign, out);
            }
        }
        self.flat.pack_varied(rows, sign, varying, &sample, out);
    }

    /// The caller has checked `rows` against the limits.
    pub(super) fn unpack(
        &mut self,
        element: Element,
        rows: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        with_width!(element.width(), self.unpack_words(matches!(element, Element::Float(_)), rows, input, out))
    }

    fn unpack_words<W: Word>(
        &mut self,
        is_float: bool,
        count: usize,
        input: &mut Input<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let start = *input;
        match input.byte()? {
            SPARSE => self.unpack_sparse::<W>(count, input, out),
            RUNS => self.unpack_runs::<W>(count, input, out),
            PALETTE => self.unpack_palette::<W>(count, input, out),
            SCALED if is_float => {
                self.unpack_words::<W>(false, count, input, out).map(|()| scaled::to_floats::<W>(out))
            }
            _ => {
                *input = start;
                self.flat.unpack::<W>(count, input, out)
            }
        }
    }
}
