//! A list of entries with the shape of a map, so that tools match bridged fields by name.

use crate::engine::{Load, Reader, Refs, Save, Unbatched, Writer};
use crate::error::Result;
use crate::schema::entries::MapEntry;
use crate::schema::{Expected, Handle, Saved};

/// Keeps its order, and any repeated keys: what they mean is up to the bridged type.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pairs<K, V>(pub(super) Vec<(K, V)>);

impl<K: Save, V: Save> Save for Pairs<K, V> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Map(K::__saved, V::__saved)
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let MapEntry { lengths, key: keys, value: values } = writer.entry(at);
        writer.put_len::<(K, V)>(lengths, self.0.len())?;
        writer.each(&self.0, |(key, value), writer| {
            key.__save(writer, keys)?;
            value.__save(writer, values)
        })
    }
}

crate::engine::by_value!([K, V] Pairs<K, V>);

impl<K: Load, V: Load> Load for Pairs<K, V> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Map(K::__expected, V::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let MapEntry { lengths, key: keys, value: values } = reader.entry(at);
        let len = reader.take_len::<(K, V)>(lengths)?;
        let mut pairs = reader.vec_for(len);
        for index in 0..len {
            let pair = K::__load(reader, keys).and_then(|key| Ok((key, V::__load(reader, values)?)));
            pairs.push(pair.map_err(|error| error.in_element(index))?);
        }
        Ok(Self(pairs))
    }
}
