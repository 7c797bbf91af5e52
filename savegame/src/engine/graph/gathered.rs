//! The rows of shared objects, which wait outside the columns until the objects' order is known.

use std::ops::Range;

use crate::column::Chunk;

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

    #[inline(always)]
    fn take_buffer(&mut self, buffer: &mut Vec<u8>, passed: &mut usize) {
        let mut rest = &buffer[..];
        while !rest.is_empty() {
            let (step, len) = if *passed > MOST { (MOST, 0) } else { (*passed, rest.len().min(MOST)) };
            self.0.extend_from_slice(&[step as u8, len as u8]);
            append(&mut self.0, &rest[..len]);
            (*passed, rest) = (*passed - step, &rest[len..]);
        }
        buffer.clear();
        *passed += 1;
    }

    /// Appends one object's rows to the chunks that they were taken from, and returns their size.
    pub(super) fn put(&self, object: Range<usize>, chunks: &mut [Chunk]) -> usize {
        let (mut pieces, mut buffer, mut size) = (&self.0[object], 0, 0);
        while let [step, len, rest @ ..] = pieces {
            let (bytes, later) = rest.split_at(usize::from(*len));
            buffer += usize::from(*step);
            let chunk = &mut chunks[buffer / 2];
            append(if buffer % 2 == 0 { &mut chunk.values } else { &mut chunk.text }, bytes);
            (pieces, size) = (later, size + bytes.len());
        }
        size
    }
}

/// Most pieces are one row, and a copy whose length is known needs no call.
#[inline(always)]
fn append(to: &mut Vec<u8>, bytes: &[u8]) {
    match *bytes {
        [byte] => to.push(byte),
        [a, b, c, d] => to.extend_from_slice(&[a, b, c, d]),
        _ => to.extend_from_slice(bytes),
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
        assert_eq!(size, object.iter().map(|chunk| chunk.values.len() + chunk.text.len()).sum());
        assert!(chunks.iter().zip(object).all(|(put, taken)| put.values == taken.values && put.text == taken.text));
    }
}
