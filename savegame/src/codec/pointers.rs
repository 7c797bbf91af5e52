//! `Box`, `Cow` and plain references, which are stored as what they point at.

use std::borrow::Cow;

use super::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::hints::prefetch;
use crate::schema::{Expected, Handle, Saved};

macro_rules! save_pointee {
    ($([$($bounds:tt)*] $type:ty $(, owning $size:path)?;)*) => {$(
        impl<T: Save + ?Sized + $($bounds)*> Save for $type {
            const __REFS: Refs = T::__REFS;

            fn __saved() -> Saved {
                T::__saved()
            }

            #[inline(always)]
            fn __prefetch(&self) {
                prefetch(std::ptr::from_ref::<T>(self).cast());
            }

            fn __runtime(&self, visit: &mut dyn FnMut(&dyn super::RuntimeRoot)) {
                T::__runtime(self, visit);
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                $(writer.budget.spend($size(&**self) as u64)?;)?
                writer.one::<T>(self, at)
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

impl<T: Load> Load for Box<T> {
    const __REFS: Refs = T::__REFS;
    const __VERSION: u32 = T::__VERSION;

    fn __expected() -> Expected {
        T::__expected()
    }

    #[inline(never)]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        reader.budget.spend(size_of::<T>() as u64)?;
        T::__load_boxed(reader, at)
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        T::__walk(self, walker);
    }

    #[inline]
    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        T::__walk_shared(self, walker);
    }
}

impl<T: ToOwned<Owned: Load> + ?Sized> Load for Cow<'static, T> {
    const __REFS: Refs = <T::Owned>::__REFS;
    const __VERSION: u32 = <T::Owned>::__VERSION;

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
