//! A list of entries with the shape of a map, so that tools match bridged fields by name.

use crate::codec::{Load, Reader, Refs, Save, Writer, sequences};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// Keeps its order, and any repeated keys: what they mean is up to the bridged type.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pairs<K, V>(pub(super) Vec<(K, V)>);

impl<K: Save, V: Save> Save for Pairs<K, V> {
    const __REFS: Refs = Refs::None;

    fn __saved() -> Saved {
        Saved::Map(K::__saved, V::__saved)
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let &[lengths, keys, values] = writer.entry(at);
        writer.put_len::<(K, V)>(lengths, self.0.len())?;
        writer.each(&self.0, |(key, value), writer| {
            key.__save(writer, keys)?;
            value.__save(writer, values)
        })
    }
}

impl<K: Load, V: Load> Load for Pairs<K, V> {
    const __REFS: Refs = Refs::None;

    fn __expected() -> Expected {
        Expected::Map(K::__expected, V::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let &[lengths, keys, values] = reader.entry(at);
        let len = reader.take_len::<(K, V)>(lengths)?;
        sequences::load_each(reader, len, |reader| Ok((K::__load(reader, keys)?, V::__load(reader, values)?))).map(Self)
    }
}
