//! The bytes that `docs/format.md` specifies.

mod codecs;
mod digests;
mod frames;
mod golden;
mod golden_adapters;
mod reader;
mod shapes;
mod sharing;

/// Bytes written in hex. A word in quotes is ASCII, and `|` is only for the eye.
fn hex(text: &str) -> Vec<u8> {
    let words = text.split_whitespace().filter(|&word| word != "|");
    let bytes = words.flat_map(|word| match word.strip_prefix('\'') {
        Some(ascii) => ascii.strip_suffix('\'').unwrap().as_bytes().to_vec(),
        None => (0..word.len()).step_by(2).map(|at| u8::from_str_radix(&word[at..at + 2], 16).unwrap()).collect(),
    });
    bytes.collect()
}

#[track_caller]
fn assert_bytes(found: &[u8], expected: &str) {
    assert_eq!(format!("{found:02x?}"), format!("{:02x?}", hex(expected)));
}
