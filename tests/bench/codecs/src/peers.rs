//! The codecs other than bitcode.

use std::mem::take;

use racing::{Codec, Zstd};
use revision::{DeserializeRevisioned, SerializeRevisioned};
use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Failure;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;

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
