//! `Save` and `Load`.

use super::{LoadBatching, Reader, Refs, SaveBatching, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// A root whose schema depends on its value.
pub trait RuntimeRoot {
    /// Appends bytes that are equal only for equal schemas.
    fn put_key(&self, key: &mut Vec<u8>);
    /// The mod and the name of each content migration that the value has had, besides today's.
    fn carried_migrations(&self) -> Option<std::sync::Arc<std::collections::BTreeSet<(String, String)>>>;
    fn schema(&self) -> Result<crate::schema::Schema>;
}

/// A type that can be saved. Derive it: its items are hidden, and change between releases.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    label = "this type does not implement `Save`",
    note = "if the type is yours, add `#[derive(Save)]` to it",
    note = "otherwise store the field through `#[save(with = As<Proxy>)]` or `#[save(serde)]`, or leave it out with `#[save(skip)]`"
)]
///
/// The guide lists [the types that implement it](crate::guide::types). For another crate's type, use an
/// [`Adapter`](crate::Adapter).
pub trait Save {
    #[doc(hidden)]
    const __REFS: Refs;

    #[doc(hidden)]
    type __Batching: SaveBatching<Self>;

    #[doc(hidden)]
    fn __saved() -> Saved;

    #[doc(hidden)]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;

    /// Calls `visit` if the value's shape is known only at run time.
    #[doc(hidden)]
    #[inline]
    fn __runtime(&self, _visit: &mut dyn FnMut(&dyn RuntimeRoot)) {}
}

/// A type that can be loaded. Derive it: its items are hidden, and change between releases.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded",
    label = "this type does not implement `Load`",
    note = "if the type is yours, add `#[derive(Load)]` to it",
    note = "otherwise store the field through `#[save(with = As<Proxy>)]` or `#[save(serde)]`, or leave it out with `#[save(skip)]`"
)]
///
/// The guide shows [how to change a type](crate::guide::evolution) so that old saves still load.
pub trait Load: Sized + 'static {
    #[doc(hidden)]
    const __REFS: Refs;

    #[doc(hidden)]
    const __VERSION: u32 = 1;

    #[doc(hidden)]
    type __Batching: LoadBatching<Self>;

    #[doc(hidden)]
    fn __expected() -> Expected;

    #[doc(hidden)]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self>;

    /// Visits every reference inside the value.
    #[doc(hidden)]
    #[inline]
    fn __walk(&mut self, _walker: &mut Walker<'_>) {}

    /// The same inside a shared object, where only what is in a cell can change.
    #[doc(hidden)]
    #[inline]
    fn __walk_shared(&self, _walker: &mut Walker<'_>) {}
}
