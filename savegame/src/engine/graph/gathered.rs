//! The rows of shared objects, which wait outside the columns until the objects' order is known.

use std::ops::Range;

use crate::column::Chunk;
use crate::hints::prefetch;

/// Each object's rows lie together, as *pieces*. A piece is a byte that says how many buffers to pass over, a byte
/// for its length, and that many bytes of the buffer. Each column has two buffers: its values, and its text.
#[derive(Default)]
pub(super) struct GatheredRows(Vec<u8>);

const MOST: usize = u8::MAX as usize;

impl GatheredRows {
    /// Empties these chunks, and returns where their rows now are.
    pub(super) fn take(&mut self, chunks: &mut [Chunk]) -> Range<usize> {
        let (start, mut passed) = (self.0.len(), 0);
        for chunk in chunks {
            self.take_buffer(&mut chunk.values, &mut passed);
            self.take_buffer(&mut chunk.text, &mut passed);
        }
        start..self.0.len()
    }

    /// Most pieces are one row, and a copy whose length is known needs no call.
    #[inline(always)]
    fn take_buffer(&mut self, buffer: &mut Vec<u8>, passed: &mut usize) {
        match (&buffer[..], u8::try_from(*passed)) {
            ([], _) => return *passed += 1,
            (&[byte], Ok(step)) => self.0.extend_from_slice(&[step, 1, byte]),
            (&[a, b, c, d], Ok(step)) => self.0.extend_from_slice(&[step, 4, a, b, c, d]),
            _ => self.push_pieces(buffer, *passed),
        }
        buffer.clear();
        *passed = 1;
    }

    fn push_pieces(&mut self, mut bytes: &[u8], mut passed: usize) {
        while !bytes.is_empty() {
            let (step, len) = if passed > MOST { (MOST, 0) } else { (passed, bytes.len().min(MOST)) };
            self.0.extend_from_slice(&[step as u8, len as u8]);
            self.0.extend_from_slice(&bytes[..len]);
            (passed, bytes) = (passed - step, &bytes[len..]);
        }
    }

    #[inline]
    pub(super) fn prefetch(&self, object: &Range<usize>) {
        [object.start, object.end].into_iter().for_each(|at| prefetch(self.0.as_ptr().wrapping_add(at)));
    }

    /// Appends one object's rows to the chunks that they were taken from, and returns their size.
    pub(super) fn put(&self, object: Range<usize>, chunks: &mut [Chunk]) -> usize {
        let (mut pieces, mut buffer, mut size) = (&self.0[object], 0, 0);
        while let [step, len, rest @ ..] = pieces {
            let (bytes, later) = rest.split_at(usize::from(*len));
            buffer += usize::from(*step);
            let chunk = &mut chunks[buffer / 2];
            let to = if buffer % 2 == 0 { &mut chunk.values } else { &mut chunk.text };
            match *bytes {
                [byte] => to.push(byte),
                [a, b, c, d] => to.extend_from_slice(&[a, b, c, d]),
                _ => to.extend_from_slice(bytes),
            }
            (pieces, size) = (later, size + bytes.len());
        }
        size
    }
}

#[test]
fn rows_return_to_their_columns_in_any_order() {
    let (mut random, mut gathered) = (fastrand::Rng::with_seed(1), GatheredRows::default());
    let mut object = |sparseness: usize| {
        let mut buffer = || match random.usize(..sparseness) {
            0 => (0..[1, 4, 7, MOST, MOST + 1, 600][random.usize(..6)]).map(|_| random.u8(..)).collect(),
            _ => Vec::new(),
        };
        (0..400).map(|_| Chunk { values: buffer(), text: buffer() }).collect::<Vec<_>>()
    };
    let objects = [1, 3, 50, 300, 300, 300, 100_000].map(&mut object);
    let taken = objects.clone().map(|mut chunks| gathered.take(&mut chunks));
    for (object, rows) in objects.iter().zip(taken).rev() {
        let mut chunks = vec![Chunk::default(); object.len()];
        let size = gathered.put(rows, &mut chunks);
        assert_eq!(size, object.iter().map(|chunk| chunk.values.len() + chunk.text.len()).sum::<usize>());
        assert!(chunks.iter().zip(object).all(|(put, taken)| put.values == taken.values && put.text == taken.text));
    }
}
