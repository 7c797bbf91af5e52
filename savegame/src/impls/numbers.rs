//! Numbers, `bool` and `char`.

use crate::context::LoadContext;
use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Writer, character};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Leaf, Saved};

/// Implements both traits for leaves, by way of their batching.
macro_rules! leaves {
    ($($type:ty => $leaf:ident by $batching:ty),* $(,)?) => {$(
        impl Save for $type {
            const __REFS: Refs = Refs::None;
            type __Batching = $batching;

            fn __saved() -> Saved {
                Saved::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                <$batching>::save::<false>(self, writer, at)
            }
        }

        crate::engine::by_value!([] $type);

        impl Load for $type {
            const __REFS: Refs = Refs::None;
            type __Batching = $batching;

            fn __expected() -> Expected {
                Expected::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                <$batching>::load(reader, at)
            }
        }
    )*};
}

/// The batching of numbers whose bytes are their rows, so that many are copied at once.
pub struct Plain;

macro_rules! plain_numbers {
    ($($type:ty => $leaf:ident),*) => {$(
        leaves!($type => $leaf by Plain);

        impl SaveBatching<$type> for Plain {
            const LAYOUT: BatchLayout = BatchLayout::numbers(size_of::<$type>(), 1).infallible();

            #[inline(always)]
            fn put(value: &$type, mut row: RowMut<'_>) -> bool {
                row.set(0, value.to_le_bytes());
                false
            }

            #[inline(always)]
            fn save<const BATCHED: bool>(value: &$type, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                if !BATCHED {
                    writer.put(at.column(), value.to_le_bytes());
                }
                Ok(())
            }

            #[cfg(target_endian = "little")]
            #[inline]
            fn save_slice(values: &[$type], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                writer.put_rows(at.column(), bytemuck::cast_slice(values))
            }
        }

        impl LoadBatching<$type> for Plain {
            const LAYOUT: BatchLayout = <Self as SaveBatching<$type>>::LAYOUT;

            #[inline(always)]
            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<$type> {
                Ok(<$type>::from_le_bytes(reader.take(at.column())?))
            }

            #[inline(always)]
            fn build<const FULL: bool>(_: &mut Reader<'_>, row: Row<'_>) -> Result<$type> {
                Ok(<$type>::from_le_bytes(row.get(0)))
            }

            #[inline]
            fn load_vec(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<$type>> {
                let mut values = reader.vec_for(len);
                reader.take_rows(at.column(), len, |rows| values.extend(rows.iter().map(|&row| <$type>::from_le_bytes(row))))?;
                Ok(values)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn load_array<const N: usize>(reader: &mut Reader<'_>, at: Handle) -> Result<[$type; N]> {
                let mut values = [Default::default(); N];
                if let Some(rows) = reader.take_ready::<N, _>(at.column()) {
                    values.iter_mut().zip(rows).for_each(|(value, &row)| *value = <$type>::from_le_bytes(row));
                    return Ok(values);
                }
                take_across_blocks(reader, at.column(), &mut values, <$type>::from_le_bytes).map(|()| values)
            }
        }
    )*};
}

plain_numbers!(
    u8 => U8, u16 => U16, u32 => U32, u64 => U64,
    i8 => I8, i16 => I16, i32 => I32, i64 => I64,
    f32 => F32, f64 => F64
);

#[cold]
#[inline(never)]
fn take_across_blocks<T, const WIDTH: usize>(
    reader: &mut Reader<'_>,
    column: u32,
    values: &mut [T],
    read: fn([u8; WIDTH]) -> T,
) -> Result<()> {
    let (len, mut values) = (values.len(), values.iter_mut());
    reader.take_rows(column, len, |rows| rows.iter().zip(&mut values).for_each(|(&row, value)| *value = read(row)))
}

leaves!(bool => Bool by Plain);

impl SaveBatching<bool> for Plain {
    const LAYOUT: BatchLayout = BatchLayout::FLAG;

    #[inline(always)]
    fn put(value: &bool, row: RowMut<'_>) -> bool {
        Self::put(&u8::from(*value), row)
    }

    #[inline(always)]
    fn save<const BATCHED: bool>(value: &bool, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        Self::save::<BATCHED>(&u8::from(*value), writer, at)
    }

    #[inline]
    fn save_slice(values: &[bool], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.put_rows(at.column(), bytemuck::cast_slice(values))
    }
}

impl LoadBatching<bool> for Plain {
    const LAYOUT: BatchLayout = BatchLayout::FLAG;

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<bool> {
        reader.take_flag(at.column())
    }

    /// Filling the batch has checked it.
    #[inline(always)]
    fn build<const FULL: bool>(_: &mut Reader<'_>, row: Row<'_>) -> Result<bool> {
        Ok(row.get(0) != [0])
    }

    #[inline]
    fn load_vec(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<bool>> {
        let mut values = reader.vec_for(len);
        while values.len() < len {
            // Converting more rows than are wanted takes a few instructions, and no loop whose end is mispredicted.
            if let Some(rows) = reader.ready::<1>(at.column()).as_flattened().first_chunk::<32>()
                && rows.iter().fold(0, |bits, row| bits | row) <= 1
            {
                let flags: [bool; 32] = std::array::from_fn(|row| rows[row] != 0);
                let wanted = flags.len().min(len - values.len());
                values.extend_from_slice(&flags[..wanted]);
                reader.skip(at.column(), wanted);
            } else {
                let flag = reader.take_flag(at.column()).map_err(|error| error.in_element(values.len()))?;
                values.push(flag);
            }
        }
        Ok(values)
    }
}

/// A leaf that is converted to and from a row in each of its columns.
pub trait InRows<const WIDTH: usize, const COLUMNS: usize>: Sized {
    /// Its rows, as little-endian bytes.
    fn to_rows(&self) -> [[u8; WIDTH]; COLUMNS];
    /// The value, or why these rows are none. `column` is its first.
    fn from_rows(rows: [[u8; WIDTH]; COLUMNS], column: u32, context: &mut LoadContext<'_>) -> Result<Self>;
}

/// The batching of such a leaf.
pub struct Rows<const WIDTH: usize, const COLUMNS: usize>;

impl<T: InRows<WIDTH, COLUMNS>, const WIDTH: usize, const COLUMNS: usize> SaveBatching<T> for Rows<WIDTH, COLUMNS> {
    const LAYOUT: BatchLayout = BatchLayout::numbers(WIDTH, COLUMNS);

    #[inline(always)]
    fn put(value: &T, mut row: RowMut<'_>) -> bool {
        for (own, &bytes) in value.to_rows().iter().enumerate() {
            row.set(own, bytes);
        }
        false
    }

    #[inline]
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if !BATCHED {
            for (column, &bytes) in (at.column()..).zip(&value.to_rows()) {
                writer.put(column, bytes);
            }
        }
        Ok(())
    }
}

impl<T: InRows<WIDTH, COLUMNS>, const WIDTH: usize, const COLUMNS: usize> LoadBatching<T> for Rows<WIDTH, COLUMNS> {
    const LAYOUT: BatchLayout = BatchLayout::numbers(WIDTH, COLUMNS);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        let mut rows = [[0; WIDTH]; COLUMNS];
        for (column, bytes) in (at.column()..).zip(&mut rows) {
            *bytes = reader.take(column)?;
        }
        T::from_rows(rows, at.column(), &mut reader.context)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<T> {
        let mut rows = [[0; WIDTH]; COLUMNS];
        for (own, bytes) in rows.iter_mut().enumerate() {
            *bytes = row.get(own);
        }
        T::from_rows(rows, row.handle().column(), &mut reader.context)
    }
}

macro_rules! converted {
    ($($type:ty => $leaf:ident in $columns:literal x $width:literal, |$value:ident| $to:expr, |$rows:pat_param| $from:expr;)*) => {$(
        leaves!($type => $leaf by Rows<$width, $columns>);

        impl InRows<$width, $columns> for $type {
            #[inline(always)]
            fn to_rows(&self) -> [[u8; $width]; $columns] {
                let $value = *self;
                $to
            }

            #[inline(always)]
            fn from_rows($rows: [[u8; $width]; $columns], _: u32, _: &mut LoadContext<'_>) -> Result<Self> {
                $from
            }
        }
    )*};
}

converted! {
    usize => U64 in 1 x 8, |value| [(value as u64).to_le_bytes()], |[row]| narrow(u64::from_le_bytes(row));
    isize => I64 in 1 x 8, |value| [(value as i64).to_le_bytes()], |[row]| narrow(i64::from_le_bytes(row));
    char => Char in 1 x 4, |value| [u32::from(value).to_le_bytes()], |[row]| character(u32::from_le_bytes(row));
    // The low half, and then the high.
    u128 => U128 in 2 x 8, |value| bytemuck::cast(value.to_le_bytes()), |rows| Ok(Self::from_le_bytes(bytemuck::cast(rows)));
    i128 => I128 in 2 x 8, |value| bytemuck::cast(value.to_le_bytes()), |rows| Ok(Self::from_le_bytes(bytemuck::cast(rows)));
}

#[inline]
fn narrow<Wide: Copy + std::fmt::Display, Narrow: TryFrom<Wide>>(value: Wide) -> Result<Narrow> {
    Narrow::try_from(value)
        .map_err(|_| Error::invalid(format_args!("{value} does not fit this platform's pointer size")))
}
