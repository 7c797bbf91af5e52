//! The two traits, and their implementations for std's types.

pub(crate) mod adapter;
mod arrays;
mod cells;
pub(crate) mod checks;
pub(crate) mod derived;
pub(crate) mod graph;
mod headroom;
pub(crate) mod helpers;
mod keys;
mod lookahead;
pub(crate) mod maps;
pub(crate) mod nested_adapters;
mod numbers;
mod options;
mod pointers;
pub(crate) mod probe;
pub(crate) mod proxies;
mod reader;
mod rearrange;
pub(crate) mod sequences;
#[cfg_attr(not(feature = "serde"), path = "serde_bridge/absent.rs")]
pub(crate) mod serde_bridge;
pub(crate) mod source;
mod stack;
pub(crate) mod staging;
mod std_types;
mod streams;
mod text;
mod tuples;
pub(crate) mod upgrade;
pub(crate) mod walk;
mod writer;

pub(crate) use numbers::character;
pub use reader::Reader;
pub(crate) use reader::flag;
pub(crate) use stack::OnStack;
pub(crate) use streams::{BlockSource, Inbox, Streams};
pub use walk::{Refs, Walker};
pub use writer::Writer;
pub(crate) use writer::{BlockSink, Columns};

use source::{Lanes, Source};
use staging::{Row, RowMut, Staging};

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
    const __STAGING: Staging = Staging::WHOLE;

    #[doc(hidden)]
    fn __saved() -> Saved;

    #[doc(hidden)]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;

    /// Fills the value's lanes, and returns whether anything is left for `__save_rest`.
    #[doc(hidden)]
    fn __put(&self, _row: RowMut<'_>) -> bool {
        derived::never()
    }

    /// In place of `__put`, for a type that has no lanes.
    #[doc(hidden)]
    #[inline(always)]
    fn __prefetch(&self) {}

    /// Whether `__put` may have left something, as far as that is quick to tell.
    #[doc(hidden)]
    #[inline(always)]
    fn __has_rest(&self) -> bool {
        true
    }

    /// Saves what has no lane.
    #[doc(hidden)]
    #[inline]
    fn __save_rest(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.__write::<true>(writer, at)
    }

    /// The one body of a derived type's `__save` and, if `STAGED`, of its `__save_rest`.
    #[doc(hidden)]
    #[inline]
    fn __write<const STAGED: bool>(&self, _writer: &mut Writer<'_>, _at: Handle) -> Result<()> {
        Ok(())
    }

    /// Calls `visit` if the value's shape is known only at run time.
    #[doc(hidden)]
    #[inline]
    fn __runtime(&self, _visit: &mut dyn FnMut(&dyn RuntimeRoot)) {}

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
    const __STAGING: Staging = Staging::WHOLE;

    #[doc(hidden)]
    fn __expected() -> Expected;

    #[doc(hidden)]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self>;

    /// Builds a value from its row in a window. Unless `REST`, it has no rest, and is within the depth limit.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __build<const REST: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
        Self::__read(reader, Lanes::<REST>(row))
    }

    /// The one body of a derived type's `__load` and `__build`.
    #[doc(hidden)]
    fn __read<S: Source>(_reader: &mut Reader<'_>, _source: S) -> Result<Self> {
        derived::never()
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
        reader.with_stack_for::<Self, _>(|reader| sequences::load_vec(reader, at, len))
    }

    /// Numbers override this with a bulk copy.
    #[doc(hidden)]
    #[inline]
    fn __load_array<const N: usize>(reader: &mut Reader<'_>, at: Handle) -> Result<[Self; N]> {
        arrays::load_each(reader, |reader| reader.one(at))
    }

    /// Arrays override this to stay off the stack.
    #[doc(hidden)]
    #[inline]
    fn __load_boxed(reader: &mut Reader<'_>, at: Handle) -> Result<Box<Self>> {
        reader.with_stack_for::<Self, _>(|reader| reader.one(at).map(Box::new))
    }
}
