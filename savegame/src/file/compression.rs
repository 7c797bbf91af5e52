//! zstd, from the C library if it is built in, and otherwise in Rust.

use crate::error::Error;

/// How a save is compressed. Any build reads every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    None,
    /// With zstd at this level, from 1 (the default) to 22. Negative levels are faster still.
    ///
    /// Without the `zstd` feature there is one level, whatever the number.
    Zstd(i32),
}

impl Default for Compression {
    fn default() -> Self {
        Self::Zstd(1)
    }
}

/// zstd's own framing outweighs what it could save on less than this.
const SMALLEST_INPUT: usize = 128;

/// Below this, a piece's own entropy tables cost more time than the bytes that they save are worth.
const SMALLEST_PIECE: usize = 1 << 14;

fn malformed() -> Error {
    Error::damaged("a compressed block is malformed, or not the size that it claims")
}

pub(super) use backend::{Compressor, Decompressor};

#[cfg(feature = "zstd")]
mod backend {
    use std::io::Cursor;
    use std::mem::take;

    use zstd_safe::CParameter::{CompressionLevel, HashLog, MinMatch};
    use zstd_safe::{CCtx, DCtx};

    use super::{Compression, SMALLEST_INPUT, SMALLEST_PIECE, malformed};
    use crate::column::Hints;
    use crate::error::{Error, ErrorKind, Result};

    /// It finds repeats, and spends no time on entropy coding.
    const NOISE_LEVEL: i32 = -4;

    /// Above this level, a game has asked for size over speed.
    const LAST_HASTY_LEVEL: i32 = 1;

    #[derive(Default)]
    pub(in crate::file) struct Compressor(Option<CCtx<'static>>);

    impl Compressor {
        /// Returns whether `out` now holds something smaller than `input`. Unlike columns go in
        /// zstd frames of their own, so that they do not share their statistics.
        pub(in crate::file) fn compress(
            &mut self,
            how: Compression,
            input: &[u8],
            hints: &Hints,
            out: &mut Vec<u8>,
        ) -> Result<bool> {
            let (Compression::Zstd(level), SMALLEST_INPUT..) = (how, input.len()) else {
                return Ok(false);
            };
            out.clear();
            let (is_hasty, noise_start) = (level <= LAST_HASTY_LEVEL, input.len() - hints.noise);
            let (mut start, mut end, mut shuffled) = (0, 0, 0);
            for stretch in &hints.stretches {
                shuffled += if stretch.is_shuffled && is_hasty { stretch.end - end } else { 0 };
                end = stretch.end;
                if end - start >= SMALLEST_PIECE && noise_start - end >= SMALLEST_PIECE / 4 {
                    self.append(&input[start..end], level, take(&mut shuffled), out)?;
                    start = end;
                }
            }
            self.append(&input[start..noise_start], level, shuffled, out)?;
            if hints.noise > 0 {
                self.append(&input[noise_start..], if is_hasty { level.min(NOISE_LEVEL) } else { level }, 0, out)?;
            }
            Ok(out.len() < input.len())
        }

        fn append(&mut self, piece: &[u8], level: i32, shuffled: usize, out: &mut Vec<u8>) -> Result<()> {
            // Matches among shuffled bytes are short accidents, which cost time and save nothing.
            // A zero leaves the choice to the level.
            let (shortest_match, hash_bits) = if shuffled * 2 > piece.len() { (7, 7) } else { (0, 0) };
            let failed = |code| {
                Error::new(ErrorKind::Io, format_args!("could not compress: {}", zstd_safe::get_error_name(code)))
            };
            let context = self.0.get_or_insert_with(CCtx::create);
            for parameter in [CompressionLevel(level), MinMatch(shortest_match), HashLog(hash_bits)] {
                context.set_parameter(parameter).map_err(failed)?;
            }
            out.reserve(zstd_safe::compress_bound(piece.len()));
            let end = out.len() as u64;
            let mut out = Cursor::new(out);
            out.set_position(end);
            context.compress2(&mut out, piece).map(drop).map_err(failed)
        }
    }

    #[derive(Default)]
    pub(in crate::file) struct Decompressor(Option<DCtx<'static>>);

    impl Decompressor {
        /// The output buffer bounds what a block can inflate to.
        pub(in crate::file) fn decompress(&mut self, input: &[u8], size: usize, out: &mut Vec<u8>) -> Result<()> {
            out.clear();
            out.reserve_exact(size);
            match self.0.get_or_insert_with(DCtx::create).decompress(out, input) {
                Ok(written) if written == size => Ok(()),
                _ => Err(malformed()),
            }
        }
    }
}

#[cfg(not(feature = "zstd"))]
mod backend {
    use ruzstd::decoding::FrameDecoder;
    use ruzstd::encoding::{CompressionLevel, FrameCompressor};

    use super::{Compression, SMALLEST_INPUT, SMALLEST_PIECE, malformed};
    use crate::column::Hints;
    use crate::error::Result;
    use crate::file::matcher::{LARGEST_BLOCK, RepeatFinder};

    #[derive(Default)]
    pub(in crate::file) struct Compressor {
        finder: RepeatFinder,
        read_back: Vec<u8>,
    }

    impl Compressor {
        /// Returns whether `out` now holds something smaller than `input`. Unlike columns go in
        /// zstd frames of their own, so that they do not share their statistics.
        pub(in crate::file) fn compress(
            &mut self,
            how: Compression,
            input: &[u8],
            hints: &Hints,
            out: &mut Vec<u8>,
        ) -> Result<bool> {
            let (Compression::Zstd(_), SMALLEST_INPUT..) = (how, input.len()) else {
                return Ok(false);
            };
            out.clear();
            let mut start = 0;
            for end in hints.stretches.iter().map(|stretch| stretch.end) {
                if end - start >= SMALLEST_PIECE && input.len() - end >= SMALLEST_PIECE / 4 {
                    self.append(&input[start..end], out);
                    start = end;
                }
            }
            self.append(&input[start..], out);
            // ruzstd's encoder is young, so nothing that it writes is stored unread.
            Ok(out.len() < input.len()
                && Decompressor::default().decompress(out, input.len(), &mut self.read_back).is_ok()
                && self.read_back == input)
        }

        /// Each zstd block gets a frame. In a longer frame, ruzstd can refer to a table that it never wrote.
        fn append(&mut self, piece: &[u8], out: &mut Vec<u8>) {
            for block in piece.chunks(LARGEST_BLOCK) {
                self.finder.size = block.len();
                let mut frame = FrameCompressor::new_with_matcher(&mut self.finder, CompressionLevel::Fastest);
                frame.set_source(block);
                frame.set_drain(&mut *out);
                frame.compress();
            }
        }
    }

    #[derive(Default)]
    pub(in crate::file) struct Decompressor(());

    impl Decompressor {
        /// The output buffer bounds what a block can inflate to, and its size bounds the window.
        pub(in crate::file) fn decompress(&mut self, input: &[u8], size: usize, out: &mut Vec<u8>) -> Result<()> {
            out.resize(size, 0);
            let mut decoder = FrameDecoder::new();
            decoder.set_max_window_size((size as u64).max(1 << 10).saturating_mul(2));
            match decoder.decode_all(input, out) {
                Ok(written) if written == size => Ok(()),
                _ => Err(malformed()),
            }
        }
    }
}
