//! Each codec behind one interface. The peers are compressed with zstd at level 1.

use savegame::{Load, Loader, Save, Saver};
use zstd_safe::{CCtx, DCtx};

/// A codec and its buffers. A new one has none yet.
pub trait Codec<T>: Default {
    /// Writes the save to the start of `out`, which is empty or holds an earlier save of this value.
    fn save(&mut self, value: &T, out: &mut Vec<u8>);
    fn load(&mut self, bytes: &[u8]) -> T;
}

/// `THREADS` is 0 for the default settings, with which a new one does what the one-line calls do.
pub struct Savegame<const THREADS: usize>(Saver, Loader);

impl<const THREADS: usize> Default for Savegame<THREADS> {
    fn default() -> Self {
        Self(Saver::new().threads(THREADS), Loader::new().threads(THREADS))
    }
}

impl<T: Save + Load, const THREADS: usize> Codec<T> for Savegame<THREADS> {
    fn save(&mut self, value: &T, out: &mut Vec<u8>) {
        match out.is_empty() {
            true => *out = self.0.to_bytes(value).unwrap(),
            false => assert_eq!(self.0.to_slice(value, out).unwrap(), out.len()),
        }
    }

    fn load(&mut self, bytes: &[u8]) -> T {
        self.1.from_bytes(bytes).unwrap().0
    }
}

/// zstd at level 1, with its contexts and a buffer.
#[derive(Default)]
pub struct Zstd {
    compressor: Option<CCtx<'static>>,
    decompressor: Option<DCtx<'static>>,
    plain: Vec<u8>,
}

impl Zstd {
    pub fn compress(&mut self, plain: &[u8], out: &mut Vec<u8>) {
        out.clear();
        out.reserve(zstd_safe::compress_bound(plain.len()));
        self.compressor.get_or_insert_with(CCtx::create).compress(out, plain, 1).unwrap();
    }

    pub fn decompress(&mut self, bytes: &[u8]) -> &[u8] {
        self.plain.clear();
        self.plain.reserve(zstd_safe::get_frame_content_size(bytes).unwrap().unwrap() as usize);
        self.decompressor.get_or_insert_with(DCtx::create).decompress(&mut self.plain, bytes).unwrap();
        &self.plain
    }
}

#[derive(Default)]
pub struct Bitcode(bitcode::Buffer, Zstd);

impl<T: bitcode::Encode + bitcode::DecodeOwned> Codec<T> for Bitcode {
    fn save(&mut self, value: &T, out: &mut Vec<u8>) {
        self.1.compress(self.0.encode(value), out);
    }

    fn load(&mut self, bytes: &[u8]) -> T {
        self.0.decode(self.1.decompress(bytes)).unwrap()
    }
}
