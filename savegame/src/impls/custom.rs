//! A game's own adapters, whether it implements `Adapter` or derives one with `#[save(remote = ...)]`.
//!
//! Both are of one `Kind`, since the bounds of a generic type cannot leave that to be inferred.

use super::store_as::{LoadAs, SaveAs};
use crate::engine::{LoadBatching, Reader, Refs, SaveBatching, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// The `Kind` of a game's own adapter.
pub struct Custom;

/// A game's own adapter, as saving sees it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an adapter that can save `{T}`",
    note = "implement `Adapter<{T}>`, or derive `Save` with `#[save(remote = ...)]`"
)]
#[allow(missing_docs)]
pub trait SaveThrough<T> {
    const __REFS: Refs;
    type __Batching: SaveBatching<T>;

    fn __saved() -> Saved;
    fn __save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

/// The same, as loading sees it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an adapter that can load `{T}`",
    note = "implement `Adapter<{T}>`, or derive `Load` with `#[save(remote = ...)]`"
)]
#[allow(missing_docs)]
pub trait LoadThrough<T> {
    const __REFS: Refs;
    type __Batching: LoadBatching<T>;

    fn __expected() -> Expected;
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<T>;
    fn __walk(value: &mut T, walker: &mut Walker<'_>);
    fn __walk_shared(_value: &T, _walker: &mut Walker<'_>) {}
}

impl<T, A: SaveThrough<T>, By> SaveAs<T, Custom, By> for A {
    const REFS: Refs = A::__REFS;
    type Batching = A::__Batching;

    fn saved() -> Saved {
        A::__saved()
    }

    #[inline(always)]
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        A::__save(value, writer, at)
    }
}

impl<T, A: LoadThrough<T>, Mark> LoadAs<T, Custom, Mark> for A {
    const REFS: Refs = A::__REFS;
    type Batching = A::__Batching;

    fn expected() -> Expected {
        A::__expected()
    }

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        A::__load(reader, at)
    }

    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        A::__walk(value, walker);
    }

    fn walk_shared(value: &T, walker: &mut Walker<'_>) {
        A::__walk_shared(value, walker);
    }
}

/// `Save`, for another crate's type that the adapter `A` spells out.
#[allow(missing_docs)]
pub trait RemoteSave<A> {
    fn __saved() -> Saved;
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

/// The same for `Load`.
#[allow(missing_docs)]
pub trait RemoteLoad<A>: Sized {
    const __VERSION: u32 = 1;

    fn __expected() -> Expected;
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self>;
    fn __walk(&mut self, _walker: &mut Walker<'_>) {}
    fn __walk_shared(&self, _walker: &mut Walker<'_>) {}
}
