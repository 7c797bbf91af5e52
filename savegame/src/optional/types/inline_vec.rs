//! Vectors that hold their elements inline. They have the shape of a `Vec`, and load without one.

use crate::engine::{LoadBatching, OnStack, Reader};
use crate::error::Result;
use crate::schema::entries::SequenceEntry;
use crate::schema::{Description, Handle, Limit, Name};

pub(super) trait InlineVec<T>: Sized {
    const CAPACITY: Option<usize> = None;

    /// An empty vector that can take `len` elements, of which `capacity` are worth allocating now.
    fn empty_for(len: usize, capacity: usize) -> Result<Self>;
    fn add(&mut self, element: T);
}

pub(super) fn describe<T, V: InlineVec<T>, D>(sequence: fn() -> Description<D>) -> Description<D> {
    V::CAPACITY.map_or_else(sequence, |capacity| Description::Named(Name::Limit(Limit::Capacity(capacity)), sequence))
}

#[inline]
pub(super) fn load<T, B: LoadBatching<T>, V: InlineVec<T>>(reader: &mut Reader<'_>, at: Handle) -> Result<V> {
    let SequenceEntry { lengths, element } = reader.entry(at);
    let len = reader.take_len::<T>(lengths)?;
    let mut values = V::empty_for(len, reader.capacity(len))?;
    reader.with_stack_for::<T, _>(|reader| {
        (0..len).try_for_each(|index| {
            reader.one::<T, B>(element).map(|value| values.add(value)).map_err(|error| error.in_element(index))
        })
    })?;
    Ok(values)
}

/// `$type` is an `InlineVec` of `T`, `$adapter` the same vector of `A`, and `$plain` one of `_`. The first two have
/// their other generics before them.
macro_rules! inline_vec_codec {
    ([$($generics:tt)*] $type:ty, [$($more:tt)*] $adapter:ty, $plain:ty) => {
        const _: () = {
            use $crate::impls::store_as::{Same};
            use $crate::impls::containers::{nest_adapter, through_adapter};
            use $crate::engine::Unbatched;
            use $crate::impls::sequences;
            use $crate::optional::types::inline_vec;
            use $crate::schema::Description;

            nest_adapter!(
                @generics[$($generics)*, $($more)*] $type as $adapter,
                shape: |element| Description::Seq(element),
                expected: |sequence| inline_vec::describe::<T, $type, _>(sequence),
                save: |values, writer, at| sequences::save_slice::<T, A::Batching>(values, writer, at),
                load: |reader, at| inline_vec::load::<T, A::Batching, _>(reader, at),
                parts: |values| values.iter_mut(), values.iter(),
            );
            through_adapter!(save [T] [$($generics)*] $type as $plain, [Same; 1], sequences::Sequence<T>);
            through_adapter!(load [T] [$($generics)*] $type as $plain, [Same; 1], Unbatched);
        };
    };
}

pub(super) use inline_vec_codec;
