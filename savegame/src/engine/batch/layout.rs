//! Where a type's inline columns lie in a batch. All of it is worked out by the compiler.

use super::ROWS;

/// Each part of a batch starts with two numbers for a load: its handle, and its stored version.
pub(super) const HEAD: usize = 8;

/// A type with a larger batch would not stay in the cache, and goes without.
const LARGEST: usize = 384 * ROWS;

/// Vectors and matrices are arrays as short as this.
const LONGEST_ARRAY: usize = 16;

/// How a type lies in a batch: its head, its own columns, and then its parts.
#[derive(Clone, Copy)]
pub struct BatchLayout {
    pub(super) form: Form,
    pub(super) size: usize,
    /// How many inline columns it has in all.
    pub(super) columns: usize,
    /// How deeply its inline derived values nest.
    pub(super) depth: u32,
    /// Whether some values have more to do than their columns hold.
    pub(super) has_out_of_line: bool,
    /// Whether every value has.
    pub(super) is_always_out_of_line: bool,
    /// Whether any bytes at all can be built into one, with no error and no effect.
    is_infallible: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// It is read and written as if there were no batch.
    OutOfLine,
    /// A leaf of one or two columns, each this many bytes wide.
    Numbers(usize),
    Flag,
    /// The width of its numbers, and how many there are.
    Array(usize, usize),
    /// Only its length is inline.
    Sequence,
    Option(&'static BatchLayout),
    Transparent(&'static BatchLayout),
    /// A struct or a tuple.
    Record(&'static [BatchLayout]),
    /// It has no head.
    Variant(&'static [BatchLayout]),
    Enum(&'static [BatchLayout]),
}

#[allow(missing_docs)]
impl BatchLayout {
    pub const OUT_OF_LINE: Self = Self::SKIPPED.always_out_of_line();
    /// For a stored field that is never read.
    pub const SKIPPED: Self = Self::new(Form::OutOfLine, 0, &[]);
    pub(crate) const FLAG: Self = Self::new(Form::Flag, 1, &[]).infallible();
    pub(crate) const SEQUENCE: Self = Self { has_out_of_line: true, ..Self::new(Form::Sequence, 4, &[]) };

    /// `width` is that of its own columns together.
    const fn new(form: Form, width: usize, mut parts: &[Self]) -> Self {
        let (mut size, mut columns, mut depth, mut has_out_of_line) =
            (HEAD + width * ROWS, (width > 0) as usize, 0, false);
        let mut is_always_out_of_line = false;
        while let [part, later @ ..] = parts {
            (size, columns) = (size + part.size, columns + part.columns);
            has_out_of_line |= part.has_out_of_line;
            is_always_out_of_line |=
                part.is_always_out_of_line && matches!(form, Form::Record(_) | Form::Transparent(_));
            if part.depth > depth {
                depth = part.depth;
            }
            parts = later;
        }
        Self { form, size, columns, depth, has_out_of_line, is_always_out_of_line, is_infallible: false }
    }

    const fn derived(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    const fn unless_large(self) -> Self {
        if self.size > LARGEST { Self::OUT_OF_LINE } else { self }
    }

    pub(crate) const fn numbers(width: usize, columns: usize) -> Self {
        Self { columns, ..Self::new(Form::Numbers(width), width * columns, &[]) }
    }

    pub(crate) const fn array(element: &Self, len: usize) -> Self {
        match (element.form, element.columns, element.has_out_of_line, len) {
            (Form::Numbers(width), 1, false, 1..=LONGEST_ARRAY) => {
                Self { is_infallible: element.is_infallible, ..Self::new(Form::Array(width, len), width * len, &[]) }
            }
            _ => Self::OUT_OF_LINE,
        }
    }

    pub(crate) const fn option(value: &'static Self) -> Self {
        Self::new(Form::Option(value), 1, std::slice::from_ref(value)).unless_large()
    }

    pub(crate) const fn tuple(parts: &'static [Self]) -> Self {
        Self::new(Form::Record(parts), 0, parts).unless_large()
    }

    pub const fn transparent(field: &'static Self) -> Self {
        Self::new(Form::Transparent(field), 0, std::slice::from_ref(field)).derived()
    }

    pub const fn of_struct(fields: &'static [Self]) -> Self {
        Self::new(Form::Record(fields), 0, fields).derived().unless_large()
    }

    pub const fn of_variant(fields: &'static [Self]) -> Self {
        let variant = Self::new(Form::Variant(fields), 0, fields);
        Self { size: variant.size - HEAD, ..variant }
    }

    /// Of `count` variants. If none has fields, they need not be listed.
    pub const fn of_enum(count: usize, variants: &'static [Self]) -> Self {
        if count > 256 {
            Self::OUT_OF_LINE
        } else {
            Self::new(Form::Enum(variants), 1, variants).derived().unless_large()
        }
    }

    /// For a type with more to do for every value, such as a hook to run.
    pub const fn always_out_of_line(self) -> Self {
        Self { has_out_of_line: true, is_always_out_of_line: true, is_infallible: false, ..self }
    }

    pub const fn infallible(self) -> Self {
        Self { is_infallible: !self.has_out_of_line, ..self }
    }

    /// For a type that is converted from this one, which may fail.
    pub(crate) const fn converted(self) -> Self {
        Self { is_infallible: false, ..self }
    }

    /// The layout to load a `T` with. A second copy of a large value would strain the stack.
    pub(crate) const fn for_loading<T>(self) -> Self {
        if size_of::<T>() > 1024 { Self::OUT_OF_LINE } else { self }
    }

    #[inline(always)]
    pub const fn size(&self) -> usize {
        self.size
    }

    /// Where a variant's fields start in its enum.
    pub const fn variant_start(&self, variant: usize) -> usize {
        if let Form::Enum(variants) = self.form {
            Self::new(self.form, 1, variants.split_at(variant).0).size
        } else {
            0
        }
    }

    pub(crate) const fn is_inline(&self) -> bool {
        !matches!(self.form, Form::OutOfLine)
    }

    pub(crate) const fn has_out_of_line(&self) -> bool {
        self.has_out_of_line
    }

    /// Whether a value fits in what is `left` of the depth limit, whatever its row holds.
    #[inline(always)]
    pub(crate) const fn fits_depth(&self, left: u32) -> bool {
        self.depth <= left
    }

    pub(crate) const fn is_infallible(&self) -> bool {
        self.is_infallible
    }

    /// Whether a batch helps with values that come in a row.
    pub(crate) const fn suits_many(&self) -> bool {
        self.columns > 0
    }

    /// Whether it helps with values that come one at a time, as a map's do.
    pub(super) const fn suits_one(&self) -> bool {
        self.columns > 1
    }
}
