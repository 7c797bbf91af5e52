//! `Box`, `Cow` and plain references, which are stored as what they point at.

use std::borrow::Cow;
use std::ops::Deref;

use super::containers::nest_adapter;
use crate::engine::batch::{BatchLayout, RowMut};
use crate::engine::{
    ByValue, Load, LoadBatching, Pointee, Reader, Refs, Save, SaveBatching, Unbatched, Walker, Writer,
};
use crate::error::Result;
use crate::hints::prefetch;
use crate::schema::{Expected, Handle, Saved};

/// The batching of a type that is all on the heap. Fetching many of those at once lets their cache misses overlap.
pub struct OnHeap;

impl<T: Save + Deref> SaveBatching<T> for OnHeap {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn put(_: &T, _: RowMut<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        value.__save(writer, at)
    }

    #[inline(always)]
    fn prefetch(value: &T) {
        // What is empty points at no page, and finding that out is slow.
        if size_of_val::<T::Target>(value) > 0 {
            prefetch(std::ptr::from_ref::<T::Target>(value).cast());
        }
    }
}

macro_rules! save_pointee {
    ($([$($bounds:tt)*] $type:ty $(, owning $size:path)?;)*) => {$(
        impl<T: Save + ?Sized + $($bounds)*> Save for $type {
            const __REFS: Refs = T::__REFS;
            type __Batching = OnHeap;

            fn __saved() -> Saved {
                T::__saved()
            }

            fn __runtime(&self, visit: &mut dyn FnMut(&dyn crate::engine::RuntimeRoot)) {
                T::__runtime(self, visit);
            }

            fn __loans<'s>(&'s self, loans: &mut Vec<crate::context::Loan<'s>>) {
                T::__loans(self, loans);
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                $(writer.budget.spend($size(&**self) as u64)?;)?
                writer.one::<T, T::__Batching>(self, at)
            }
        }
    )*};
}

save_pointee! {
    [] &T;
    [] &mut T;
    [] Box<T>, owning size_of_val;
    [ToOwned] Cow<'_, T>;
}

#[inline(never)]
fn load_box<T, B: LoadBatching<T>>(reader: &mut Reader<'_>, at: Handle) -> Result<Box<T>> {
    reader.budget.spend(size_of::<T>() as u64)?;
    B::load_boxed(reader, at)
}

nest_adapter!(
    Box<T> as Box<A>,
    shape: |value| value(),
    save: |value, writer, at| writer.budget.spend(size_of::<T>() as u64).and_then(|()| writer.one::<T, A::Batching>(value, at)),
    load: |reader, at| load_box::<T, A::Batching>(reader, at),
    parts: |value| std::iter::once(&mut **value), std::iter::once(&**value),
);

/// What `Load` has, for a `T` that need not be sized.
#[allow(missing_docs)]
pub trait LoadPointee<T: ?Sized> {
    const REFS: Refs;
    const VERSION: u32 = 1;

    fn expected() -> Expected;
    fn load_box(reader: &mut Reader<'_>, at: Handle) -> Result<Box<T>>;
    fn walk(value: &mut T, walker: &mut Walker<'_>);
    fn walk_shared(value: &T, walker: &mut Walker<'_>);
}

impl<T: Load> LoadPointee<T> for ByValue {
    const REFS: Refs = T::__REFS;
    const VERSION: u32 = T::__VERSION;

    fn expected() -> Expected {
        T::__expected()
    }

    #[inline(always)]
    fn load_box(reader: &mut Reader<'_>, at: Handle) -> Result<Box<T>> {
        load_box::<T, T::__Batching>(reader, at)
    }

    #[inline]
    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        value.__walk(walker);
    }

    #[inline]
    fn walk_shared(value: &T, walker: &mut Walker<'_>) {
        value.__walk_shared(walker);
    }
}

crate::engine::by_value!([T: Pointee + ?Sized] Box<T>);

impl<T: Pointee<__Loader: LoadPointee<T>> + ?Sized + 'static> Load for Box<T> {
    const __REFS: Refs = <T::__Loader>::REFS;
    const __VERSION: u32 = <T::__Loader>::VERSION;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        <T::__Loader>::expected()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        <T::__Loader>::load_box(reader, at)
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        if const { Self::__REFS.any() } {
            <T::__Loader>::walk(self, walker);
        }
    }

    #[inline]
    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        if const { Self::__REFS.any() } {
            <T::__Loader>::walk_shared(self, walker);
        }
    }
}

crate::engine::by_value!([T: ToOwned + ?Sized] Cow<'static, T>);

impl<T: ToOwned<Owned: Load> + ?Sized> Load for Cow<'static, T> {
    const __REFS: Refs = <T::Owned>::__REFS;
    const __VERSION: u32 = <T::Owned>::__VERSION;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        <T::Owned>::__expected()
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        <T::Owned>::__load(reader, at).map(Cow::Owned)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        if Self::__REFS.any() {
            self.to_mut().__walk(walker);
        }
    }

    #[inline]
    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        if let Cow::Owned(value) = self {
            value.__walk_shared(walker);
        }
    }
}
