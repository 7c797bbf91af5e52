//! Vectors that hold their elements inline. They have the shape of a `Vec`, and load without one.

use crate::codec::{OnStack, Reader};
use crate::error::Result;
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
pub(super) fn load<'r, T, V: InlineVec<T>>(
    reader: &mut Reader<'r>,
    at: Handle,
    load: impl Fn(&mut Reader<'r>, Handle) -> Result<T>,
) -> Result<V> {
    let &[lengths, element] = reader.entry(at);
    let len = reader.take_len::<T>(lengths)?;
    let mut values = V::empty_for(len, reader.capacity(len))?;
    reader.with_stack_for::<T, _>(|reader| {
        (0..len).try_for_each(|index| {
            load(reader, element).map(|value| values.add(value)).map_err(|error| error.in_element(index))
        })
    })?;
    Ok(values)
}

/// `$type` is an `InlineVec` of `T`, and `$adapter` the same vector of `A`. Each has its other generics before it.
macro_rules! inline_vec_codec {
    ([$($generics:tt)*] $type:ty, [$($more:tt)*] $adapter:ty) => {
        const _: () = {
            use $crate::codec::adapter::{LoadAs, SaveAs};
            use $crate::codec::staging::{RowMut, Staging};
            use $crate::codec::{Load, Reader, Refs, Save, Walker, Writer, sequences};
            use $crate::error::Result;
            use $crate::ext::inline_vec;
            use $crate::schema::{Description, Expected, Handle, Saved};

            sequences::save_as_slice!([$($generics)*] $type);

            impl<T: Load, $($generics)*> Load for $type
            where
                Self: 'static,
            {
                const __REFS: Refs = T::__REFS;

                fn __expected() -> Expected {
                    inline_vec::describe::<T, Self, _>(|| Expected::Seq(T::__expected))
                }

                #[inline]
                fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                    inline_vec::load(reader, at, Reader::one)
                }

                fn __walk(&mut self, walker: &mut Walker<'_>) {
                    sequences::walk_each(self.iter_mut(), walker);
                }

                fn __walk_shared(&self, walker: &mut Walker<'_>) {
                    sequences::walk_each_shared(self.iter(), walker);
                }
            }

            $crate::codec::nested_adapters::nest_adapter!(
                @generics[$($generics)*, $($more)*] $type as $adapter,
                shape: |element| Description::Seq(element),
                expected: |sequence| inline_vec::describe::<T, $type, _>(sequence),
                save: |values, writer, at| sequences::save(values.iter(), writer, at, A::save),
                load: |reader, at| inline_vec::load(reader, at, A::load),
                parts: |values| values.iter_mut(), values.iter(),
            );
        };
    };
}

pub(super) use inline_vec_codec;
