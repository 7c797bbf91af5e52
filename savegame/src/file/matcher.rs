//! Finds the repeats in one zstd block, for ruzstd to encode.
//!
//! ruzstd's own matcher asks for a larger window than our format allows a small block.

use ruzstd::encoding::{CompressionLevel, Matcher, Sequence};

/// The most that a zstd block holds.
pub(super) const LARGEST_BLOCK: usize = 128 << 10;

/// With this, a block has fewer than 32,512 repeats, from which ruzstd would write their count wrongly.
const SHORTEST_REPEAT: usize = 5;

const MOST_HASH_BITS: u32 = 15;

struct Repeat {
    start: usize,
    len: usize,
    offset: usize,
}

/// For a frame of one block. Its buffers are reused.
///
/// No repeat then reaches into another block, so each byte is a literal where it first occurs. ruzstd panics if a
/// block's literals are all one byte, or if no repeat has any before it.
#[derive(Default)]
pub(super) struct RepeatFinder {
    /// The size of the next block.
    pub(super) size: usize,
    block: Vec<u8>,
    /// The last position with each hash.
    positions: Vec<u32>,
    repeats: Vec<Repeat>,
}

impl RepeatFinder {
    fn find_repeats(&mut self) {
        let block = &self.block[..];
        let bits = block.len().next_power_of_two().ilog2().clamp(1, MOST_HASH_BITS);
        self.positions.clear();
        self.positions.resize(1 << bits, 0);
        self.repeats.clear();
        let (mut at, mut literals_start) = (1, 0);
        while let Some(&word) = block.get(at..).and_then(<[u8]>::first_chunk) {
            let key = u64::from_le_bytes(word) << (64 - 8 * SHORTEST_REPEAT);
            let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits);
            let earlier = std::mem::replace(&mut self.positions[hash as usize], at as u32) as usize;
            if block[earlier..][..SHORTEST_REPEAT] != word[..SHORTEST_REPEAT] {
                // The longer nothing has repeated, the more is skipped.
                at += 1 + ((at - literals_start) >> 7);
                continue;
            }
            let ahead = block[earlier..].iter().zip(&block[at..]).take_while(|(a, b)| a == b).count();
            let before = block[..earlier].iter().rev().zip(block[literals_start..at].iter().rev());
            let behind = before.take_while(|(a, b)| a == b).count();
            self.repeats.push(Repeat { start: at - behind, len: behind + ahead, offset: at - earlier });
            at += ahead;
            literals_start = at;
        }
    }
}

impl Matcher for &mut RepeatFinder {
    /// The spare byte shows ruzstd that this block is the last.
    fn get_next_space(&mut self) -> Vec<u8> {
        self.block.resize(self.size + 1, 0);
        std::mem::take(&mut self.block)
    }

    fn get_last_space(&mut self) -> &[u8] {
        &self.block
    }

    fn commit_space(&mut self, space: Vec<u8>) {
        self.block = space;
    }

    fn skip_matching(&mut self) {}

    fn start_matching(&mut self, mut handle_sequence: impl for<'a> FnMut(Sequence<'a>)) {
        self.find_repeats();
        let mut end = 0;
        for &Repeat { start, len, offset } in &self.repeats {
            handle_sequence(Sequence::Triple { literals: &self.block[end..start], offset, match_len: len });
            end = start + len;
        }
        handle_sequence(Sequence::Literals { literals: &self.block[end..] });
    }

    fn reset(&mut self, _: CompressionLevel) {}

    fn window_size(&self) -> u64 {
        self.size as u64
    }
}
