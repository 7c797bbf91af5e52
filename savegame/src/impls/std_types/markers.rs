//! Types without data, which are stored as `()`.

use std::marker::PhantomData;
use std::ops::RangeFull;

use crate::engine::{Load, Reader, Refs, Save, Unbatched, Writer};
use crate::error::Result;
use crate::impls::proxies::stored_as;
use crate::schema::{Expected, Handle, Saved};

stored_as!(RangeFull as (), |_| (), |()| ..);

impl<T: ?Sized> Save for PhantomData<T> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        <()>::__saved()
    }

    #[inline]
    fn __save(&self, _writer: &mut Writer<'_>, _at: Handle) -> Result<()> {
        Ok(())
    }
}

crate::engine::by_value!([T: ?Sized] PhantomData<T>);

impl<T: ?Sized + 'static> Load for PhantomData<T> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        <()>::__expected()
    }

    #[inline]
    fn __load(_reader: &mut Reader<'_>, _at: Handle) -> Result<Self> {
        Ok(Self)
    }
}
