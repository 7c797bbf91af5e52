//! Numbers, `bool` and `char`.

use super::staging::{Row, RowMut, Staging};
use super::{Load, Reader, Refs, Save, Writer};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Leaf, Saved};

/// Implements both traits for a leaf of one column, from its conversions and any overrides.
macro_rules! leaf {
    (
        $type:ty, $leaf:ident, $staging:expr,
        |$value:ident| $to_row:expr,
        |$row:ident| $from_row:expr
        $(, { $($save_items:tt)* } { $($load_items:tt)* })?
    ) => {
        impl Save for $type {
            const __REFS: Refs = Refs::None;
            const __STAGING: Staging = $staging;

            fn __saved() -> Saved {
                Saved::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let $value = *self;
                writer.put(at, $to_row);
                Ok(())
            }

            #[inline(always)]
            fn __put(&self, mut row: RowMut<'_>) -> bool {
                let $value = *self;
                row.set(0, $to_row);
                false
            }

            $($($save_items)*)?
        }

        impl Load for $type {
            const __REFS: Refs = Refs::None;
            const __STAGING: Staging = $staging;

            fn __expected() -> Expected {
                Expected::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                let $row = reader.take(at)?;
                $from_row
            }

            #[inline(always)]
            fn __build<const REST: bool>(_: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
                let $row = row.get(0);
                $from_row
            }

            $($($load_items)*)?
        }
    };
}

macro_rules! plain_numbers {
    ($($type:ty => $leaf:ident),*) => {$(
        leaf!(
            $type, $leaf, Staging::numbers(size_of::<Self>(), 1).inert(),
            |value| value.to_le_bytes(),
            |row| Ok(Self::from_le_bytes(row)),
            {
                #[cfg(target_endian = "little")]
                #[inline]
                fn __save_slice(values: &[Self], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                    writer.put_rows(at, bytemuck::cast_slice(values))
                }
            }
            {
                fn __load_vec(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<Self>> {
                    let mut values = reader.vec_for(len);
                    reader.take_rows(at, len, |rows| values.extend(rows.iter().map(|&row| Self::from_le_bytes(row))))?;
                    Ok(values)
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn __load_array<const N: usize>(reader: &mut Reader<'_>, at: Handle) -> Result<[Self; N]> {
                    let mut values = [Self::default(); N];
                    if let Some(rows) = reader.take_ready::<N, _>(at) {
                        values.iter_mut().zip(rows).for_each(|(value, &row)| *value = Self::from_le_bytes(row));
                        return Ok(values);
                    }
                    take_across_blocks(reader, at, &mut values, Self::from_le_bytes).map(|()| values)
                }
            }
        );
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
    at: Handle,
    values: &mut [T],
    read: fn([u8; WIDTH]) -> T,
) -> Result<()> {
    let (len, mut values) = (values.len(), values.iter_mut());
    reader.take_rows(at, len, |rows| rows.iter().zip(&mut values).for_each(|(&row, value)| *value = read(row)))
}

#[inline]
fn narrow<Wide: Copy + std::fmt::Display, Narrow: TryFrom<Wide>>(value: Wide) -> Result<Narrow> {
    Narrow::try_from(value)
        .map_err(|_| Error::invalid(format_args!("{value} does not fit this platform's pointer size")))
}

leaf!(usize, U64, Staging::numbers(8, 1), |value| (value as u64).to_le_bytes(), |row| narrow(u64::from_le_bytes(row)));
leaf!(isize, I64, Staging::numbers(8, 1), |value| (value as i64).to_le_bytes(), |row| narrow(i64::from_le_bytes(row)));
leaf!(char, Char, Staging::numbers(4, 1), |value| u32::from(value).to_le_bytes(), |row| character(u32::from_le_bytes(
    row
)));

#[inline]
pub(crate) fn character(code: u32) -> Result<char> {
    char::from_u32(code).ok_or_else(|| Error::damaged("a `char` is not a Unicode scalar value"))
}

impl Save for bool {
    const __REFS: Refs = Refs::None;
    const __STAGING: Staging = Staging::FLAG;

    fn __saved() -> Saved {
        Saved::Leaf(Leaf::Bool)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        u8::from(*self).__save(writer, at)
    }

    #[inline(always)]
    fn __put(&self, row: RowMut<'_>) -> bool {
        u8::from(*self).__put(row)
    }

    #[inline]
    fn __save_slice(values: &[Self], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.put_rows(at, bytemuck::cast_slice(values))
    }
}

impl Load for bool {
    const __REFS: Refs = Refs::None;
    const __STAGING: Staging = Staging::FLAG;

    fn __expected() -> Expected {
        Expected::Leaf(Leaf::Bool)
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        reader.take_flag(at)
    }

    /// Filling the window has checked it.
    #[inline(always)]
    fn __build<const REST: bool>(_: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
        Ok(row.get(0) != [0])
    }
}

/// A 128-bit number has a column for its low half and one for its high half.
macro_rules! wide_numbers {
    ($($type:ty => $leaf:ident),*) => {$(
        impl Save for $type {
            const __REFS: Refs = Refs::None;
            const __STAGING: Staging = Staging::numbers(8, 2);

            fn __saved() -> Saved {
                Saved::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                (*self as u64).__save(writer, at)?;
                ((*self >> 64) as u64).__save(writer, at + 1)
            }

            #[inline(always)]
            fn __put(&self, mut row: RowMut<'_>) -> bool {
                row.set(0, (*self as u64).to_le_bytes());
                row.set(1, ((*self >> 64) as u64).to_le_bytes());
                false
            }
        }

        impl Load for $type {
            const __REFS: Refs = Refs::None;
            const __STAGING: Staging = Staging::numbers(8, 2);

            fn __expected() -> Expected {
                Expected::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                Ok(from_halves(reader.take(at)?, reader.take(at + 1)?) as Self)
            }

            #[inline(always)]
            fn __build<const REST: bool>(_: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
                Ok(from_halves(row.get(0), row.get(1)) as Self)
            }
        }
    )*};
}

wide_numbers!(u128 => U128, i128 => I128);

#[inline]
fn from_halves(low: [u8; 8], high: [u8; 8]) -> u128 {
    u128::from(u64::from_le_bytes(high)) << 64 | u128::from(u64::from_le_bytes(low))
}
