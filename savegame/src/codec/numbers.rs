//! Numbers, `bool` and `char`.

use super::batch::Field;
use super::reader::flag;
use super::staging::{Stage, Staged, staged};
use super::{Load, Reader, Refs, Save, Writer};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Leaf, Saved};

/// Implements both traits for a leaf, from a function for each direction and any overrides.
macro_rules! leaf {
    (
        $type:ty, $leaf:ident,
        |$value:ident, $writer:ident, $to:ident| $save:expr,
        |$reader:ident, $from:ident| $load:expr
        $(, { $($save_items:tt)* } { $($load_items:tt)* })?
    ) => {
        impl Save for $type {
            const __REFS: Refs = Refs::None;

            fn __saved() -> Saved {
                Saved::Leaf(Leaf::$leaf)
            }

            #[inline]
            fn __save(&self, $writer: &mut Writer<'_>, $to: Handle) -> Result<()> {
                let $value = *self;
                $save;
                Ok(())
            }

            $($($save_items)*)?
        }

        impl Load for $type {
            const __REFS: Refs = Refs::None;

            fn __expected() -> Expected {
                Expected::Leaf(Leaf::$leaf)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __load($reader: &mut Reader<'_>, $from: Handle) -> Result<Self> {
                $load
            }

            $($($load_items)*)?
        }
    };
}

macro_rules! plain_numbers {
    ($($type:ty => $leaf:ident),*) => {$(
        leaf!(
            $type, $leaf,
            |value, writer, at| writer.put(at, value.to_le_bytes()),
            |reader, at| reader.take(at).map(Self::from_le_bytes),
            {
                #[cfg(target_endian = "little")]
                #[inline]
                fn __save_slice(values: &[Self], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                    writer.put_rows(at, bytemuck::cast_slice(values))
                }

                #[inline]
                fn __save_batch<'v, O: ?Sized>(owners: &[&'v O], field: impl Field<'v, O, Self>, writer: &mut Writer<'_>, at: Handle) -> Result<()> where Self: 'v {
                    writer.put_each(at, owners, |owner| field(owner).to_le_bytes());
                    Ok(())
                }

                #[inline]
                fn __save_arrays<'v, O: ?Sized, const N: usize>(owners: &[&'v O], field: impl Field<'v, O, [Self; N]>, writer: &mut Writer<'_>, at: Handle) -> Result<()> where Self: 'v {
                    writer.put_arrays(at, owners, |owner| field(owner).map(Self::to_le_bytes))
                }
            }
            {
                #[inline]
                fn __stage(stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<Self> + use<> {
                    let rows = stage.rows(at);
                    staged(move |_, row| Ok(Self::from_le_bytes(rows.get(row))))
                }

                #[inline]
                fn __load_vec(reader: &mut Reader<'_>, at: Handle, len: usize) -> Result<Vec<Self>> {
                    let mut values = Vec::with_capacity(reader.capacity(len));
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
fn put_halves(writer: &mut Writer<'_>, at: Handle, value: u128) {
    writer.put(at, (value as u64).to_le_bytes());
    writer.put(at + 1, ((value >> 64) as u64).to_le_bytes());
}

#[inline]
fn take_halves(reader: &mut Reader<'_>, at: Handle) -> Result<u128> {
    let low = u64::__load(reader, at)?;
    Ok(u128::from(u64::__load(reader, at + 1)?) << 64 | u128::from(low))
}

#[inline]
fn narrow<Wide: Copy + std::fmt::Display, Narrow: TryFrom<Wide>>(value: Wide) -> Result<Narrow> {
    Narrow::try_from(value)
        .map_err(|_| Error::invalid(format_args!("{value} does not fit this platform's pointer size")))
}

leaf!(u128, U128, |value, writer, at| put_halves(writer, at, value), |reader, at| take_halves(reader, at));
leaf!(i128, I128, |value, writer, at| put_halves(writer, at, value as u128), |reader, at| take_halves(reader, at)
    .map(|bits| bits as i128));
leaf!(usize, U64, |value, writer, at| writer.put(at, (value as u64).to_le_bytes()), |reader, at| narrow(u64::__load(
    reader, at
)?));
leaf!(isize, I64, |value, writer, at| writer.put(at, (value as i64).to_le_bytes()), |reader, at| narrow(i64::__load(
    reader, at
)?));
leaf!(
    bool, Bool,
    |value, writer, at| writer.put(at, [u8::from(value)]),
    |reader, at| reader.take_flag(at),
    {
        #[inline]
        fn __save_slice(values: &[Self], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
            writer.put_rows(at, bytemuck::cast_slice(values))
        }

        #[inline]
        fn __save_batch<'v, O: ?Sized>(owners: &[&'v O], field: impl Field<'v, O, Self>, writer: &mut Writer<'_>, at: Handle) -> Result<()> where Self: 'v {
            writer.put_each(at, owners, |owner| [u8::from(*field(owner))]);
            Ok(())
        }
    }
    {
        #[inline]
        fn __stage(stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<Self> + use<> {
            let rows = stage.rows(at);
            staged(move |_, row| flag(rows.get(row)))
        }
    }
);
leaf!(char, Char, |value, writer, at| writer.put(at, u32::from(value).to_le_bytes()), |reader, at| character(
    reader.take_u32(at)?
));

#[inline]
pub(crate) fn character(code: u32) -> Result<char> {
    char::from_u32(code).ok_or_else(|| Error::damaged("a `char` is not a Unicode scalar value"))
}
