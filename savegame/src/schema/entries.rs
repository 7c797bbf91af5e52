//! What a plan tells typed code about each place: its columns, and its children's handles.
//!
//! Entries lie in one table of numbers, so that finding one is an addition. Saving and loading use the same ones.

use super::layout::{Layout, PlaceId};
use super::shape::Kind;

/// Names the entry that one type has for one place.
///
/// A leaf needs only its column, so the table's first numbers are left unused and stand for the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(u32);

/// The handle of a field that the file lacks, or of a variant that the game lacks.
pub const ABSENT: Handle = Handle(u32::MAX);

impl Handle {
    #[inline(always)]
    pub(crate) const fn of_leaf(column: u32) -> Self {
        Self(column)
    }

    /// A leaf's first column.
    #[inline(always)]
    pub(crate) const fn column(self) -> u32 {
        self.0
    }

    /// A number below the table's `len`, for keeping something about each handle.
    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }

    /// A field of the struct, variant, tuple or sections that have this handle.
    #[inline(always)]
    pub const fn field(self, position: u32) -> Field {
        Field(self.0 + RecordEntry::LEN as u32 + position)
    }

    /// Where the `VariantEntry` for a stored tag of this enum is.
    #[inline(always)]
    pub(crate) const fn variant(self, tag: u32) -> Self {
        Self(self.0 + EnumEntry::LEN as u32 + tag * VariantEntry::LEN as u32)
    }
}

/// Where a field's handle is kept.
#[derive(Clone, Copy)]
pub struct Field(u32);

impl Field {
    /// Returns this field, and moves on to the next.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> Self {
        self.0 += 1;
        Self(self.0 - 1)
    }
}

/// A part of an entry.
pub(crate) trait Word: Copy {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! words {
    ($($type:ty: |$word:ident| $from:expr, |$part:ident| $to:expr;)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn from_word($word: u32) -> Self {
                $from
            }

            #[inline(always)]
            fn to_word(self) -> u32 {
                let $part = self;
                $to
            }
        }
    )*};
}

words! {
    u32: |word| word, |number| number;
    bool: |word| word != 0, |flag| flag.into();
    Handle: |word| Self(word), |handle| handle.0;
}

pub(crate) trait Entry {
    const LEN: usize;
    fn read(words: &[u32]) -> Self;
    fn write(self, words: &mut [u32]);
}

macro_rules! entries {
    ($($(#[$doc:meta])* $Entry:ident { $($(#[$part_doc:meta])* $part:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        pub(crate) struct $Entry {
            $($(#[$part_doc])* pub(crate) $part: $type),*
        }

        impl Entry for $Entry {
            const LEN: usize = [$(stringify!($part)),*].len();

            #[inline(always)]
            fn read(words: &[u32]) -> Self {
                let &[$($part),*, ..] = words else { not_its_own() };
                Self { $($part: Word::from_word($part)),* }
            }

            fn write(self, words: &mut [u32]) {
                words[..Self::LEN].copy_from_slice(&[$(self.$part.to_word()),*]);
            }
        }
    )*};
}

entries! {
    OptionEntry { flags: u32, value: Handle }
    /// Of a sequence or a set.
    SequenceEntry { lengths: u32, element: Handle }
    MapEntry { lengths: u32, key: Handle, value: Handle }
    ArrayEntry { element: Handle }
    ArenaEntry {
        /// The first of its `ArenaColumns`.
        lengths: u32,
        element: Handle,
    }
    /// Of an `Rc`, an `Arc` or a `Weak`.
    PointerEntry { ids: u32, table: u32 }
    /// Of a struct, a variant, a tuple or sections. A handle for each `Field` follows it. A derived type's
    /// other entries start with their stored version too, and can be read as this.
    RecordEntry { version: u32 }
    /// A `VariantEntry` for each stored variant follows it.
    EnumEntry { version: u32, tags: u32, count: u32, place: PlaceId }
    VariantEntry {
        /// Today's number for the variant.
        number: u32,
        /// `ABSENT` if the game has no such variant.
        record: Handle,
    }
    /// Of a derived type whose whole value is stored as an older type.
    ReplacedEntry { version: u32, older: Handle, is_older_derived: bool }
}

#[cold]
fn not_its_own() -> ! {
    unreachable!("the plan was made from this type's description")
}

/// A plan's entries, for reading.
#[derive(Clone, Copy)]
pub(crate) struct Entries<'a>(&'a [u32]);

impl Entries<'_> {
    #[inline(always)]
    pub(crate) fn get<E: Entry>(self, at: Handle) -> E {
        let Some(words) = self.0.get(at.index()..at.index() + E::LEN) else { not_its_own() };
        E::read(words)
    }

    #[inline(always)]
    pub(crate) fn handle(self, field: Field) -> Handle {
        Handle(self.0[field.0 as usize])
    }
}

/// A plan's entries, and what it knows about each handle.
#[derive(Default)]
pub(crate) struct EntryTable {
    words: Vec<u32>,
    /// For each handle, whether its rows alternate between paths.
    is_interleaved: Vec<bool>,
}

impl EntryTable {
    pub(super) fn new(columns: usize) -> Self {
        Self { words: vec![ABSENT.0; columns], is_interleaved: vec![false; columns] }
    }

    #[inline]
    pub(crate) fn entries(&self) -> Entries<'_> {
        Entries(&self.words)
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn is_interleaved(&self, at: Handle) -> bool {
        self.is_interleaved[at.index()]
    }

    /// Makes room for a place's entry, with this many fields or variants. Each starts as `ABSENT`.
    pub(super) fn reserve(&mut self, layout: &Layout, place: PlaceId, children: usize) -> Handle {
        let len = match layout.shape(place).kind {
            Kind::Leaf(_) | Kind::Id => return Handle::of_leaf(layout.own_columns(place).start),
            Kind::Option => OptionEntry::LEN,
            Kind::Seq => SequenceEntry::LEN,
            Kind::Map => MapEntry::LEN,
            Kind::Array(_) => ArrayEntry::LEN,
            Kind::Arena => ArenaEntry::LEN,
            Kind::Strong(_) | Kind::Weak(_) => PointerEntry::LEN,
            Kind::Tuple | Kind::Struct | Kind::Variant | Kind::Graph => RecordEntry::LEN + children,
            Kind::Enum => EnumEntry::LEN + children * VariantEntry::LEN,
        };
        self.reserve_words(layout, place, len)
    }

    pub(super) fn reserve_replaced(&mut self, layout: &Layout, place: PlaceId) -> Handle {
        self.reserve_words(layout, place, ReplacedEntry::LEN)
    }

    fn reserve_words(&mut self, layout: &Layout, place: PlaceId, len: usize) -> Handle {
        let at = Handle(self.words.len() as u32);
        self.words.resize(at.index() + len, ABSENT.0);
        self.is_interleaved.resize(self.words.len(), layout.place(place).is_interleaved);
        at
    }

    /// A second entry for one place. Both then take turns with its rows, so neither can have a batch.
    pub(super) fn duplicate(&mut self, at: Handle, len: usize) -> Handle {
        let copy = Handle(self.words.len() as u32);
        self.words.extend_from_within(at.index()..at.index() + len);
        self.is_interleaved[at.index()] = true;
        self.is_interleaved.resize(self.words.len(), true);
        copy
    }

    pub(super) fn set(&mut self, at: Handle, entry: impl Entry) {
        entry.write(&mut self.words[at.index()..]);
    }

    pub(super) fn set_field(&mut self, field: Field, child: Handle) {
        self.words[field.0 as usize] = child.0;
    }

    /// Fills the entry of a shape whose children are read as they are stored.
    pub(super) fn fill(&mut self, at: Handle, layout: &Layout, place: PlaceId, children: &[Handle]) {
        let (version, column) = (layout.shape(place).version, layout.own_columns(place).start);
        match layout.shape(place).kind {
            Kind::Leaf(_) | Kind::Id => {}
            Kind::Option => self.set(at, OptionEntry { flags: column, value: children[0] }),
            Kind::Seq => self.set(at, SequenceEntry { lengths: column, element: children[0] }),
            Kind::Map => self.set(at, MapEntry { lengths: column, key: children[0], value: children[1] }),
            Kind::Array(_) => self.set(at, ArrayEntry { element: children[0] }),
            Kind::Arena => self.set(at, ArenaEntry { lengths: column, element: children[0] }),
            Kind::Strong(table) | Kind::Weak(table) => self.set(at, PointerEntry { ids: column, table }),
            Kind::Tuple | Kind::Struct | Kind::Variant | Kind::Graph => {
                self.set(at, RecordEntry { version });
                (0..).zip(children).for_each(|(position, &child)| self.set_field(at.field(position), child));
            }
            Kind::Enum => {
                self.set(at, EnumEntry { version, tags: column, count: children.len() as u32, place });
                for (number, &record) in (0..).zip(children) {
                    self.set(at.variant(number), VariantEntry { number, record });
                }
            }
        }
    }
}
