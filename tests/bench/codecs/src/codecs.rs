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

#[derive(Default)]
struct Zstd {
    compressor: Option<CCtx<'static>>,
    decompressor: Option<DCtx<'static>>,
    plain: Vec<u8>,
}

impl Zstd {
    fn compress(&mut self, plain: &[u8], out: &mut Vec<u8>) {
        out.clear();
        out.reserve(zstd_safe::compress_bound(plain.len()));
        self.compressor.get_or_insert_with(CCtx::create).compress(out, plain, 1).unwrap();
    }

    fn decompress(&mut self, bytes: &[u8]) -> &[u8] {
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

#[cfg(feature = "peers")]
pub mod peers {
    use std::mem::take;

    use revision::{DeserializeRevisioned, SerializeRevisioned};
    use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
    use rkyv::bytecheck::CheckBytes;
    use rkyv::rancor::Failure;
    use rkyv::ser::allocator::ArenaHandle;
    use rkyv::util::AlignedVec;

    use super::{Codec, Zstd};

    /// With its schema, which is what lets it check and migrate a file.
    #[derive(Default)]
    pub struct Savefile(Vec<u8>, Zstd);

    impl<T: savefile::Serialize + savefile::Deserialize> Codec<T> for Savefile {
        fn save(&mut self, value: &T, out: &mut Vec<u8>) {
            self.0.clear();
            savefile::save(&mut self.0, 0, value).unwrap();
            self.1.compress(&self.0, out);
        }

        fn load(&mut self, bytes: &[u8]) -> T {
            savefile::load_from_mem(self.1.decompress(bytes), 0).unwrap()
        }
    }

    #[derive(Default)]
    pub struct Revision(Vec<u8>, Zstd);

    impl<T: SerializeRevisioned + DeserializeRevisioned> Codec<T> for Revision {
        fn save(&mut self, value: &T, out: &mut Vec<u8>) {
            self.0.clear();
            revision::to_writer(&mut self.0, value).unwrap();
            self.1.compress(&self.0, out);
        }

        fn load(&mut self, bytes: &[u8]) -> T {
            revision::from_slice(self.1.decompress(bytes)).unwrap()
        }
    }

    /// Validated, and read into owned values. The system allocator aligns the decompressed bytes.
    #[derive(Default)]
    pub struct Rkyv(AlignedVec, Zstd);

    impl<T> Codec<T> for Rkyv
    where
        T: rkyv::Archive + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>,
        T::Archived: for<'a> CheckBytes<HighValidator<'a, Failure>> + rkyv::Deserialize<T, HighDeserializer<Failure>>,
    {
        fn save(&mut self, value: &T, out: &mut Vec<u8>) {
            self.0.clear();
            self.0 = rkyv::api::high::to_bytes_in(value, take(&mut self.0)).unwrap();
            self.1.compress(&self.0, out);
        }

        fn load(&mut self, bytes: &[u8]) -> T {
            rkyv::from_bytes::<T, Failure>(self.1.decompress(bytes)).unwrap()
        }
    }

    #[derive(Default)]
    pub struct Postcard(Vec<u8>, Zstd);

    impl<T: serde::Serialize + serde::de::DeserializeOwned> Codec<T> for Postcard {
        fn save(&mut self, value: &T, out: &mut Vec<u8>) {
            self.0.clear();
            self.0 = postcard::to_extend(value, take(&mut self.0)).unwrap();
            self.1.compress(&self.0, out);
        }

        fn load(&mut self, bytes: &[u8]) -> T {
            postcard::from_bytes(self.1.decompress(bytes)).unwrap()
        }
    }
}
