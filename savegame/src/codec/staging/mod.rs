//! Moving values between structs and columns with no bookkeeping for each field.
//!
//! A place that holds many values gets a window: a buffer with a lane for each number, flag, tag and
//! length that lies inline in its type. Where each lane starts is a constant, so a field is one load
//! and one store. Whole lanes are copied to or from the columns by code that all types share.
//!
//! What has no lane, such as a string or a vector's elements, is the value's *rest*. It is saved after
//! the lanes are filled, value by value. A load builds each value whole and in its turn, so no game code
//! can tell that there was a window. Rows without a rest take a loop of their own: with no call among the
//! lanes, nothing passes through the stack.

mod fill;
mod flush;
mod rows;
mod selection;
mod windows;

pub(crate) use flush::Unfinished;
pub use rows::{Row, RowMut};
pub(crate) use windows::Windows;
pub use windows::without_batching;

/// How many values a window holds.
pub(crate) const ROWS: usize = 256;

/// Each part of a window starts with two numbers for a load: its handle, and its stored version.
const HEAD: usize = 8;

/// A type with a larger window would not stay in the cache, and goes without.
const LARGEST: usize = 384 * ROWS;

/// Vectors and matrices are arrays as short as this.
const LONGEST_ARRAY: usize = 16;

/// How a type lies in a window: its head, its own lanes, and then its parts.
#[derive(Clone, Copy)]
pub struct Staging {
    form: Form,
    size: usize,
    lanes: usize,
    /// How deeply the derived values that have lanes nest.
    depth: u32,
    has_rest: bool,
    /// Whether any bytes at all can be built into one, with no error and no effect.
    is_inert: bool,
    /// Whether every value has a rest, whatever its lanes hold.
    is_never_done: bool,
}

#[derive(Clone, Copy)]
enum Form {
    /// It has no lane, and is read and written as if there were no window.
    Whole,
    /// A leaf of one or two columns, each this many bytes wide.
    Numbers(usize),
    Flag,
    /// The width of its numbers, and how many there are.
    Array(usize, usize),
    /// Only its length has a lane.
    Sequence,
    Option(&'static Staging),
    Transparent(&'static Staging),
    Tuple(&'static [Staging]),
    Struct(&'static [Staging]),
    /// It has no head.
    Variant(&'static [Staging]),
    Enum(&'static [Staging]),
}

#[allow(missing_docs)]
impl Staging {
    pub const WHOLE: Self = Self::new(Form::Whole, 0, &[]).with_rest();
    /// For a stored field that is never read.
    pub const SKIPPED: Self = Self::new(Form::Whole, 0, &[]);
    pub(crate) const FLAG: Self = Self::new(Form::Flag, 1, &[]).inert();
    pub(crate) const SEQUENCE: Self = Self { has_rest: true, ..Self::new(Form::Sequence, 4, &[]) };

    /// `width` is that of its own lanes together.
    const fn new(form: Form, width: usize, mut parts: &[Self]) -> Self {
        let (size, lanes) = (HEAD + width * ROWS, (width > 0) as usize);
        let mut staging = Self { form, size, lanes, depth: 0, has_rest: false, is_inert: false, is_never_done: false };
        while let [part, rest @ ..] = parts {
            (staging.size, staging.lanes) = (staging.size + part.size, staging.lanes + part.lanes);
            staging.has_rest |= part.has_rest;
            if part.depth > staging.depth {
                staging.depth = part.depth;
            }
            parts = rest;
        }
        staging
    }

    const fn derived(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    const fn unless_large(self) -> Self {
        if self.size > LARGEST { Self::WHOLE } else { self }
    }

    pub(crate) const fn numbers(width: usize, columns: usize) -> Self {
        Self { lanes: columns, ..Self::new(Form::Numbers(width), width * columns, &[]) }
    }

    pub(crate) const fn array(element: &Self, len: usize) -> Self {
        match (element.form, element.lanes, element.has_rest, len) {
            (Form::Numbers(width), 1, false, 1..=LONGEST_ARRAY) => {
                Self { is_inert: element.is_inert, ..Self::new(Form::Array(width, len), width * len, &[]) }
            }
            _ => Self::WHOLE,
        }
    }

    pub(crate) const fn option(value: &'static Self) -> Self {
        Self::new(Form::Option(value), 1, std::slice::from_ref(value)).unless_large()
    }

    pub(crate) const fn tuple(parts: &'static [Self]) -> Self {
        Self::new(Form::Tuple(parts), 0, parts).unless_large()
    }

    /// For a type with more to do once its lanes are done with, such as a hook to run.
    pub const fn with_rest(self) -> Self {
        Self { has_rest: true, is_inert: false, is_never_done: true, ..self }
    }

    pub const fn inert(self) -> Self {
        Self { is_inert: !self.has_rest, ..self }
    }

    /// For a type that is converted from this one, which may fail.
    pub(crate) const fn converted(self) -> Self {
        Self { is_inert: false, ..self }
    }

    pub const fn transparent(field: &'static Self) -> Self {
        Self::new(Form::Transparent(field), 0, std::slice::from_ref(field)).derived()
    }

    pub const fn of_struct(fields: &'static [Self]) -> Self {
        Self::new(Form::Struct(fields), 0, fields).derived().unless_large()
    }

    pub const fn of_variant(fields: &'static [Self]) -> Self {
        let variant = Self::new(Form::Variant(fields), 0, fields);
        Self { size: variant.size - HEAD, ..variant }
    }

    /// Of `count` variants. If none has fields, they need not be listed.
    pub const fn of_enum(count: usize, variants: &'static [Self]) -> Self {
        if count > 256 { Self::WHOLE } else { Self::new(Form::Enum(variants), 1, variants).derived().unless_large() }
    }

    pub const fn size(&self) -> usize {
        self.size
    }

    /// Where a variant's fields start in its enum.
    pub const fn variant_start(&self, variant: usize) -> usize {
        match self.form {
            Form::Enum(variants) => Self::new(self.form, 1, variants.split_at(variant).0).size,
            _ => 0,
        }
    }

    pub(crate) const fn is_whole(&self) -> bool {
        matches!(self.form, Form::Whole)
    }

    pub(crate) const fn has_rest(&self) -> bool {
        self.has_rest
    }

    pub(crate) const fn is_inert(&self) -> bool {
        self.is_inert
    }

    /// Whether a window helps with values that come in a row.
    pub(crate) const fn suits_many(&self) -> bool {
        self.lanes > 0
    }

    /// Whether it helps with values that come one at a time, as a map's do.
    pub(crate) const fn suits_one(&self) -> bool {
        self.lanes > 1
    }

    /// The staging to load a `T` with. A second copy of a large value would strain the stack.
    pub(crate) const fn for_loading<T>(self) -> Self {
        if size_of::<T>() > 1024 { Self::WHOLE } else { self }
    }
}
