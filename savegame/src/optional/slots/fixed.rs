//! A map that allocates once, and names that never do.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use crate::engine::{Load, Reader, Refs, Save, Unbatched, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::impls::maps::{self, Entries};
use crate::schema::entries::MapEntry;
use crate::schema::{self, Expected, Handle, Limit, Saved};

const LONGEST_NAME: usize = 63;

/// Text stored in place. Its padding is zeros, so it sorts as a `str` does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    bytes: [u8; LONGEST_NAME],
    len: u8,
}

impl Name {
    /// `None` if it is too long.
    pub(super) fn fitting(text: &dyn Display) -> Option<Self> {
        let mut name = Self { bytes: [0; LONGEST_NAME], len: 0 };
        write!(name, "{text}").ok().map(|()| name)
    }

    pub(super) fn new(text: &dyn Display) -> Result<Self> {
        Self::fitting(text).ok_or_else(|| {
            let text = text.to_string();
            Error::invalid(format_args!("the name `{text:.128}` is longer than {LONGEST_NAME} bytes; shorten it"))
        })
    }

    pub(super) fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len.into()]).expect("only whole strings are written")
    }
}

impl Write for Name {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes[self.len.into()..].get_mut(..text.len()).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len += text.len() as u8;
        Ok(())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Save for Name {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        str::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.as_str().__save(writer, at)
    }
}

crate::engine::by_value!([] Name);

impl Load for Name {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(schema::Name::Limit(Limit::Capacity(LONGEST_NAME)), String::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        Self::new(&reader.take_text(at.column())?)
    }
}

/// At most `N` entries, sorted by key. It is stored as a map, without `N`, so a game can raise that.
#[derive(PartialEq, Eq)]
pub(super) struct FixedMap<K, V, const N: usize>(Vec<(K, V)>);

impl<K: Ord, V, const N: usize> FixedMap<K, V, N> {
    pub(super) fn new() -> Self {
        Self(Vec::with_capacity(N))
    }

    pub(super) fn as_slice(&self) -> &[(K, V)] {
        &self.0
    }

    fn search(&self, key: &K) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.cmp(key))
    }

    pub(super) fn get(&self, key: &K) -> Option<&V> {
        self.search(key).ok().map(|index| &self.0[index].1)
    }

    pub(super) fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.search(key).ok().map(|index| &mut self.0[index].1)
    }

    /// `what` names the entry, if there is no room for it.
    pub(super) fn insert(&mut self, key: K, value: V, what: fmt::Arguments<'_>) -> Result<Option<V>> {
        match self.search(&key) {
            Ok(index) => return Ok(Some(std::mem::replace(&mut self.0[index].1, value))),
            Err(_) if self.0.len() == N => return Err(Self::full(what)),
            Err(index) => self.0.insert(index, (key, value)),
        }
        Ok(None)
    }

    pub(super) fn remove(&mut self, key: &K) -> Option<V> {
        self.search(key).ok().map(|index| self.0.remove(index).1)
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    fn full(what: fmt::Arguments<'_>) -> Error {
        let fix = "raise the capacity in the type, which keeps old saves loading, or remove entries";
        Error::new(ErrorKind::Full, format_args!("there is no room for {what}, as the capacity is {N}; {fix}"))
    }
}

impl<K: Clone + Ord, V: Clone, const N: usize> Clone for FixedMap<K, V, N> {
    fn clone(&self) -> Self {
        let mut clone = Self::new();
        clone.0.extend_from_slice(&self.0);
        clone
    }
}

impl<K: fmt::Debug, V: fmt::Debug, const N: usize> fmt::Debug for FixedMap<K, V, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}

impl<K, V, const N: usize> Entries for FixedMap<K, V, N> {
    type Key = K;
    type Value = V;
    const UNORDERED: bool = false;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        self.0.iter().map(|(key, value)| (key, value))
    }
}

impl<K: Save, V: Save, const N: usize> Save for FixedMap<K, V, N> {
    const __REFS: Refs = V::__REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Map(K::__saved, V::__saved)
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.budget.spend_on::<(K, V)>(N)?;
        let MapEntry { lengths, key: keys, value: values } = writer.entry(at);
        maps::save(
            self,
            writer,
            lengths,
            K::__saved,
            |_| {},
            |key, writer| key.__save(writer, keys),
            |value, writer| value.__save(writer, values),
        )
    }
}

crate::engine::by_value!([K, V, const N: usize] FixedMap<K, V, N>);

impl<K: Load + Ord, V: Load, const N: usize> Load for FixedMap<K, V, N> {
    const __REFS: Refs = V::__REFS;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(schema::Name::Limit(Limit::Capacity(N)), BTreeMap::<K, V>::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        reader.budget.spend_on::<(K, V)>(N)?;
        let entries = BTreeMap::<K, V>::__load(reader, at)?;
        if entries.len() > N {
            return Err(Self::full(format_args!("the save's {} entries", entries.len())));
        }
        let mut map = Self::new();
        map.0.extend(entries);
        Ok(map)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        self.0.iter_mut().for_each(|(_, value)| value.__walk(walker));
    }

    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        self.0.iter().for_each(|(_, value)| value.__walk_shared(walker));
    }
}
