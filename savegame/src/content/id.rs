//! The number that stands for one piece of content.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::context::{LoadContext, REMOVED};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Writer};
use crate::error::Result;
use crate::impls::numbers::{InRows, Rows};
use crate::schema::{Expected, Handle, Saved};

/// A kind of content with names of its own, such as items or recipes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of content",
    note = "write `impl ContentKind for {Self} {{ const NAME: &str = \"...\"; }}`"
)]
pub trait ContentKind: 'static {
    /// What saves and rename files call this kind, such as `"item"`.
    const NAME: &'static str;

    /// Each `NAME` that this kind has shipped with before. No other kind may take one of them.
    const OLD_NAMES: &'static [&'static str] = &[];
}

/// One item, recipe or tile: four bytes in memory, and a name in a save.
///
/// [`ContentBuilder::register`](super::ContentBuilder::register) numbers each kind from 0, in the
/// order registered, so [`index`](Self::index) can index the game's own tables.
pub struct Id<T> {
    pub(super) number: u32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    #[inline]
    pub(super) const fn new(number: u32) -> Self {
        Self { number, kind: PhantomData }
    }

    /// The id's number. That of kept or removed content is past every registered one.
    #[inline]
    pub const fn index(self) -> usize {
        self.number as usize
    }

    /// Whether this is content that a load is removing. Only the hooks of that load can see such an id.
    #[inline]
    pub const fn is_removed(self) -> bool {
        self.number == REMOVED
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.number);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_removed() { f.write_str("Id(removed)") } else { write!(f, "Id({})", self.number) }
    }
}

impl<T: ContentKind> Save for Id<T> {
    const __REFS: Refs = Refs::None;
    type __Batching = Rows<4, 1>;

    fn __saved() -> Saved {
        Saved::Id(T::NAME, T::OLD_NAMES)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        Rows::<4, 1>::save::<false>(self, writer, at)
    }
}

crate::engine::by_value!([T: ContentKind] Id<T>);

impl<T: ContentKind> Load for Id<T> {
    const __REFS: Refs = Refs::None;
    type __Batching = Rows<4, 1>;

    fn __expected() -> Expected {
        Expected::Id(T::NAME, T::OLD_NAMES)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        Rows::<4, 1>::load(reader, at)
    }
}

impl<T> InRows<4, 1> for Id<T> {
    #[inline(always)]
    fn to_rows(&self) -> [[u8; 4]; 1] {
        [self.number.to_le_bytes()]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_rows([row]: [[u8; 4]; 1], column: u32, context: &mut LoadContext<'_>) -> Result<Self> {
        context.translate_id(column, u32::from_le_bytes(row)).map(Self::new)
    }
}
