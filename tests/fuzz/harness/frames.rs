//! Frames as a fuzzer's input: without checksums, and with a separator in place of their lengths,
//! so that inserting or deleting bytes leaves the file well framed.

use savegame_test_support::raw::{File, Frame, LAST_BLOCK, ZSTD, take_sized, take_varint, varint};

const SEPARATOR: &[u8] = b"\xf5|\xf5|";

const CONTENT: u64 = 3;

/// A file's frames, after those of the save in its content section, if it has that.
pub fn of_file(file: File) -> Vec<Frame> {
    let mut sections = &file.sections[..];
    let content = take_varint(&mut sections).filter(|&tag| tag == CONTENT).and_then(|_| take_sized(&mut sections));
    [content.map(|content| File::parse(content).frames).unwrap_or_default(), file.frames].concat()
}

pub fn to_file(mut frames: Vec<Frame>) -> File {
    let file = |frames| File { format: 1, sections: Vec::new(), frames };
    match frames.iter().position(|frame| frame.kind() == LAST_BLOCK) {
        Some(last) if last + 1 < frames.len() => {
            file(frames.split_off(last + 1)).with_section(CONTENT, &file(frames).to_bytes())
        }
        _ => file(frames),
    }
}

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
