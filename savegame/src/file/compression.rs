//! zstd, from the C library if it is built in, and otherwise for reading only, in Rust.

use crate::error::Error;

/// How a save is compressed. Any build reads every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all. This is the default without the `zstd` feature.
    None,
    /// With zstd at this level, from 1 (the default) to 22. Negative levels are faster still.
    #[cfg(feature = "zstd")]
    Zstd(i32),
}

impl Compression {
    #[cfg(feature = "zstd")]
    const USUAL: Self = Self::Zstd(1);
    #[cfg(not(feature = "zstd"))]
    const USUAL: Self = Self::None;
}

impl Default for Compression {
    fn default() -> Self {
        Self::USUAL
    }
}

fn malformed() -> Error {
    Error::damaged("a compressed block is malformed, or not the size that it claims")
}

pub(super) use backend::{Compressor, Decompressor};

#[cfg(feature = "zstd")]
mod backend {
    use zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_end, ZSTD_e_flush};
    use zstd_safe::{CCtx, CParameter, DCtx, InBuffer, OutBuffer, ResetDirective};

    use super::{Compression, malformed};
    use crate::error::{Error, ErrorKind, Result};

    /// zstd's own framing outweighs what it could save on less than this.
    const SMALLEST_INPUT: usize = 128;

    /// A zstd block has one entropy table, which has to pay for itself.
    const SMALLEST_BLOCK: usize = 1024;

    #[derive(Default)]
    pub(in crate::file) struct Compressor(Option<CCtx<'static>>);

    impl Compressor {
        /// Returns whether `out` now holds something smaller than `input`. A new zstd block starts
        /// at most `breaks`, so that unlike columns do not share their statistics.
        pub(in crate::file) fn compress(
            &mut self,
            how: Compression,
            input: &[u8],
            breaks: &[usize],
            out: &mut Vec<u8>,
        ) -> Result<bool> {
            let (Compression::Zstd(level), SMALLEST_INPUT..) = (how, input.len()) else {
                return Ok(false);
            };
            let failed = |code| {
                Error::new(ErrorKind::Io, format_args!("could not compress: {}", zstd_safe::get_error_name(code)))
            };
            let context = self.0.get_or_insert_with(CCtx::create);
            context.reset(ResetDirective::SessionOnly).map_err(failed)?;
            context.set_parameter(CParameter::CompressionLevel(level)).map_err(failed)?;
            context.set_pledged_src_size(Some(input.len() as u64)).map_err(failed)?;
            out.clear();
            out.reserve(zstd_safe::compress_bound(input.len()) + input.len() / 128);
            let mut output = OutBuffer::around(out);
            let mut start = 0;
            for &end in breaks.iter().chain([&input.len()]) {
                let is_last = end == input.len();
                if !is_last && end - start < SMALLEST_BLOCK {
                    continue;
                }
                let mut piece = InBuffer::around(&input[start..end]);
                let directive = if is_last { ZSTD_e_end } else { ZSTD_e_flush };
                // Anything left over means that the output is full, and so no smaller.
                if context.compress_stream2(&mut output, &mut piece, directive).map_err(failed)? != 0 {
                    return Ok(false);
                }
                if is_last {
                    break;
                }
                start = end;
            }
            Ok(out.len() < input.len())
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

    use super::{Compression, malformed};
    use crate::error::Result;

    #[derive(Default)]
    pub(in crate::file) struct Compressor(());

    impl Compressor {
        pub(in crate::file) fn compress(
            &mut self,
            _: Compression,
            _: &[u8],
            _: &[usize],
            _: &mut Vec<u8>,
        ) -> Result<bool> {
            Ok(false)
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
