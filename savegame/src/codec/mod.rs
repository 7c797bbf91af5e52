//! The two traits, and their implementations for std's types.

pub(crate) mod adapter;
mod arrays;
pub(crate) mod batch;
mod canonical;
mod cells;
pub(crate) mod checks;
pub(crate) mod derived;
pub(crate) mod graph;
pub(crate) mod helpers;
mod lookahead;
pub(crate) mod maps;
pub(crate) mod nested_adapters;
mod numbers;
mod options;
mod pointers;
pub(crate) mod proxies;
mod reader;
mod rearrange;
pub(crate) mod sequences;
#[cfg_attr(not(feature = "serde"), path = "serde_bridge/absent.rs")]
pub(crate) mod serde_bridge;
pub(crate) mod staging;
mod std_types;
mod streams;
mod text;
mod tuples;
pub(crate) mod walk;
mod writer;

pub(crate) use numbers::character;
pub use reader::Reader;
pub(crate) use reader::flag;
pub(crate) use streams::{BlockSource, Inbox, Streams};
pub use walk::{Refs, Walker};
pub(crate) use writer::BlockSink;
pub use writer::Writer;

use batch::Field;
use staging::{Stage, Staged, staged};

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
pub trait Save {
    #[doc(hidden)]
    const __REFS: Refs;

    #[doc(hidden)]
    fn __saved() -> Saved;

    #[doc(hidden)]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;

    /// Saves a short array from each value of a batch. Numbers override this with a direct copy.
    #[doc(hidden)]
    #[inline]
    fn __save_arrays<'v, O: ?Sized, const N: usize>(
        owners: &[&'v O],
        field: impl batch::Field<'v, O, [Self; N]>,
        writer: &mut Writer<'_>,
        at: Handle,
    ) -> Result<()>
    where
        Self: Sized + 'v,
    {
        writer.fields(owners, |owner| &field(owner)[..], Writer::flatten, at)
    }

    /// Calls `visit` if the value's shape is known only at run time.
    #[doc(hidden)]
    #[inline]
    fn __runtime(&self, _visit: &mut dyn FnMut(&dyn RuntimeRoot)) {}
    /// Saves a field of each owner in a batch, a column at a time if the type can. Its errors need no path.
    #[doc(hidden)]
    #[inline]
    fn __save_batch<'v, O: ?Sized>(
        owners: &[&'v O],
        field: impl Field<'v, O, Self>,
        writer: &mut Writer<'_>,
        at: Handle,
    ) -> Result<()>
    where
        Self: 'v,
    {
        writer.fields(owners, field, Writer::rows, at)
    }

    /// Numbers override this with a bulk copy.
    #[doc(hidden)]
    #[inline]
    fn __save_slice(values: &[Self], writer: &mut Writer<'_>, at: Handle) -> Result<()>
    where
        Self: Sized,
    {
        writer.slice(values, at)
    }
}

/// A type that can be loaded. Derive it: its items are hidden, and change between releases.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded",
    label = "this type does not implement `Load`",
    note = "if the type is yours, add `#[derive(Load)]` to it",
    note = "otherwise store the field through `#[save(with = As<Proxy>)]` or `#[save(serde)]`, or leave it out with `#[save(skip)]`"
)]
pub trait Load: Sized + 'static {
    #[doc(hidden)]
    const __REFS: Refs;

    #[doc(hidden)]
    const __VERSION: u32 = 1;

    #[doc(hidden)]
    fn __expected() -> Expected;

    #[doc(hidden)]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self>;

    /// Copies the next rows of the columns that have one for each value, to build values from.
    #[doc(hidden)]
    #[inline]
    fn __stage(_stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<Self> + use<Self> {
        staged(move |reader, _| Self::__load(reader, at))
    }

    /// Visits every reference inside the value.
    #[doc(hidden)]
    #[inline]
    fn __walk(&mut self, _walker: &mut Walker<'_>) {}

    /// The same inside a shared object, where only what is in a cell can change.
    #[doc(hidden)]
    #[inline]
    fn __walk_shared(&self, _walker: &mut Walker<'_>) {}

    /// Numbers override this with a bulk copy. The caller has charged `len` to the budget.
    #[doc(hidden)]
    #[inline]
    fn __load_vec(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<Self>> {
        sequences::load_vec(reader, at, len)
    }

    /// Numbers override this with a bulk copy.
    #[doc(hidden)]
    #[inline]
    fn __load_array<const N: usize>(reader: &mut Reader<'_>, at: Handle) -> Result<[Self; N]> {
        arrays::load_each(reader, |reader| Self::__load(reader, at))
    }

    /// Arrays override this to stay off the stack.
    #[doc(hidden)]
    #[inline]
    fn __load_boxed(reader: &mut Reader<'_>, at: Handle) -> Result<Box<Self>> {
        Self::__load(reader, at).map(Box::new)
    }
}
