//! Tuples, and tuples of adapters.

use super::containers::through_adapter;
use super::derived::in_field;
use super::read_from::{InBatch, NextField};
use super::store_as::{Adapted, LoadAs, Same, SaveAs};
use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// The batching of a tuple: whatever is inline in each part.
pub struct Tuple;

/// `Same`, once for each part.
macro_rules! same {
    ($T:ident) => {
        Same
    };
}

pub(super) use same;

macro_rules! tuple {
    ($($index:tt $T:ident $A:ident $K:ident)*) => {
        through_adapter!(save [$($T),*] [] ($($T,)*) as ($(same!($T),)*), ($(same!($T),)*), Tuple);
        through_adapter!(load [$($T),*] [] ($($T,)*) as ($(same!($T),)*), ($(same!($T),)*), Tuple);

        #[allow(unused_variables, unused_mut)]
        impl<$($T: Save),*> SaveBatching<($($T,)*)> for Tuple {
            const LAYOUT: BatchLayout = BatchLayout::tuple(&[$(<$T::__Batching>::LAYOUT),*]);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn put(value: &($($T,)*), row: RowMut<'_>) -> bool {
                let mut parts = row.inside(0);
                false $(| parts.put(&value.$index))*
            }

            #[inline]
            fn save<const BATCHED: bool>(value: &($($T,)*), writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                if !BATCHED {
                    return value.__save(writer, at);
                }
                $(writer.field::<$T, true>(&value.$index, at.field($index), stringify!($index));)*
                writer.outcome()
            }
        }

        #[allow(unused_variables, unused_mut)]
        impl<$($T: Load),*> LoadBatching<($($T,)*)> for Tuple {
            const LAYOUT: BatchLayout = BatchLayout::tuple(&[$(<$T::__Batching>::LAYOUT),*]);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<($($T,)*)> {
                Load::__load(reader, at)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<($($T,)*)> {
                let mut parts = InBatch::<FULL>(row.inside(0));
                Ok(($(parts.field::<$T, true>(reader, stringify!($index))?,)*))
            }
        }

        #[allow(unused_variables)]
        impl<By, $($T, $K, $A: SaveAs<$T, $K, By>),*> SaveAs<($($T,)*), ($($K,)*), By> for ($($A,)*) {
            const REFS: Refs = Refs::None$(.and($A::REFS))*;
            type Batching = Adapted<Self, ($($K,)*), By>;

            fn saved() -> Saved {
                Saved::Tuple(const { &[$($A::saved),*] })
            }

            #[inline]
            fn save(value: &($($T,)*), writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                $(in_field($A::save(&value.$index, writer, writer.entries.handle(at.field($index))), stringify!($index))?;)*
                Ok(())
            }
        }

        #[allow(unused_variables)]
        impl<Mark, $($T, $K, $A: LoadAs<$T, $K, Mark>),*> LoadAs<($($T,)*), ($($K,)*), Mark> for ($($A,)*) {
            const REFS: Refs = Refs::None$(.and($A::REFS))*;
            type Batching = Adapted<Self, ($($K,)*), Mark>;

            fn expected() -> Expected {
                Expected::Tuple(const { &[$($A::expected),*] })
            }

            #[inline]
            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<($($T,)*)> {
                Ok(($(in_field($A::load(reader, reader.entries.handle(at.field($index))), stringify!($index))?,)*))
            }

            fn walk(value: &mut ($($T,)*), walker: &mut Walker<'_>) {
                $($A::walk(&mut value.$index, walker);)*
            }

            fn walk_shared(value: &($($T,)*), walker: &mut Walker<'_>) {
                $($A::walk_shared(&value.$index, walker);)*
            }
        }
    };
}

/// Implements each prefix of the list.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $index:tt $T:ident $A:ident $K:ident, $($rest:tt)*) => {
        tuple!($($done)* $index $T $A $K);
        tuples!([$($done)* $index $T $A $K] $($rest)*);
    };
}

tuple!();
tuples!([]
    0 T0 A0 K0, 1 T1 A1 K1, 2 T2 A2 K2, 3 T3 A3 K3,
    4 T4 A4 K4, 5 T5 A5 K5, 6 T6 A6 K6, 7 T7 A7 K7,
    8 T8 A8 K8, 9 T9 A9 K9, 10 T10 A10 K10, 11 T11 A11 K11,
    12 T12 A12 K12, 13 T13 A13 K13, 14 T14 A14 K14, 15 T15 A15 K15,
);
