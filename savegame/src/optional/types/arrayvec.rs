//! `ArrayVec` and `ArrayString`.

use arrayvec::{ArrayString, ArrayVec};

use super::inline_vec::{InlineVec, inline_vec_codec};
use crate::engine::{Load, Reader, Refs, Save, Unbatched, Writer};
use crate::error::{Error, Result};
use crate::impls::upgrade::{elements, upgrade_container};
use crate::schema::{Expected, Handle, Limit, Name, Saved};

#[cold]
fn over_capacity(len: usize, unit: &str, capacity: usize, roomy: &str) -> Error {
    Error::invalid(format_args!(
        "the file has {len} {unit} where the capacity is {capacity}; raise the capacity, or write \
         `#[until(N, ty = {roomy}, convert = |old| ...)]` on the field"
    ))
}

impl<T, const N: usize> InlineVec<T> for ArrayVec<T, N> {
    const CAPACITY: Option<usize> = Some(N);

    #[inline]
    fn empty_for(len: usize, _capacity: usize) -> Result<Self> {
        if len <= N { Ok(Self::new()) } else { Err(over_capacity(len, "elements", N, "Vec<...>")) }
    }

    #[inline]
    fn add(&mut self, element: T) {
        self.push(element);
    }
}

inline_vec_codec!([const N: usize] ArrayVec<T, N>, [] ArrayVec<A, N>, ArrayVec<Same, N>);

upgrade_container!([const N: usize, const M: usize] |old: ArrayVec<A, N>, reader, _| -> ArrayVec<B, M> {
    let mut new = ArrayVec::empty_for(old.len(), 0)?;
    new.extend(elements(old, reader)?);
    new
});

impl<const N: usize> Save for ArrayString<N> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        str::__saved()
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.as_str().__save(writer, at)
    }
}

crate::engine::by_value!([const N: usize] ArrayString<N>);

impl<const N: usize> Load for ArrayString<N> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Limit(Limit::Capacity(N)), String::__expected)
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let text = reader.take_text(at.column())?;
        Self::from(text).map_err(|_| over_capacity(text.len(), "bytes of text", N, "String"))
    }
}
