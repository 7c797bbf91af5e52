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

/// How an `Rc` or an `Arc` of a type is saved.
#[derive(Clone, Copy)]
pub enum Sharing {
    /// As a shared object.
    Object,
    /// The same, and it is loaded as a `Vec` first.
    Slice,
    /// The same, and pointers of other types can lead to it.
    TraitObject,
    /// As a value of its own.
    Copied,
}

/// What can be loaded behind a pointer: any `Load`, a trait object, or a cell around either.
///
/// A blanket impl for `Load` would overlap with the cells', so each type has its own.
pub trait Pointee {
    /// What builds the pointers.
    #[doc(hidden)]
    type __Loader;
}

/// The loader of a type that is built first, and then moved behind its pointer.
pub struct ByValue;

/// Implements `Pointee` for a type that is `Load`.
macro_rules! by_value {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> $crate::engine::Pointee for $type {
            type __Loader = $crate::engine::ByValue;
        }
    };
}

pub(crate) use by_value;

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
    const __SHARING: Sharing = Sharing::Object;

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

    /// Adds what a root lends to its save's adapters.
    #[doc(hidden)]
    #[inline]
    fn __loans<'a>(&'a self, _loans: &mut Vec<crate::context::Loan<'a>>) {}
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
pub trait Load: Pointee<__Loader = ByValue> + Sized + 'static {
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
