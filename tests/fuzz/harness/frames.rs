//! Frames as a fuzzer's input: without checksums, and with a separator in place of their lengths,
//! so that inserting or deleting bytes leaves the file well framed.

use savegame_test_support::raw::{Frame, ZSTD, take_varint, varint};

const SEPARATOR: &[u8] = b"\xf5|\xf5|";

pub fn to_input<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> Vec<u8> {
    let parts = frames.into_iter().map(|frame| {
        let size = if frame.is_compressed() { varint(frame.size) } else { Vec::new() };
        [&[frame.tag][..], &varint(frame.raw_size), &size, &frame.payload].concat()
    });
    parts.collect::<Vec<_>>().join(SEPARATOR)
}

pub fn from_input(mut input: &[u8]) -> Vec<Frame> {
    let mut frames = Vec::new();
    while let Some(end) = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR) {
        frames.extend(frame(&input[..end]));
        input = &input[end + SEPARATOR.len()..];
    }
    frames.extend(frame(input));
    frames
}

fn frame(mut part: &[u8]) -> Option<Frame> {
    let (tag, raw_size) = (*part.split_off_first()?, take_varint(&mut part)?);
    let size = if tag & ZSTD == 0 { part.len() as u64 } else { take_varint(&mut part)? };
    Some(Frame { tag, raw_size, size, payload: part.to_vec() })
}
