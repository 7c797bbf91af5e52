//! Tuples, and tuples of adapters.

use super::adapter::{LoadAs, SaveAs};
use super::source::{Lanes, Source};
use super::staging::{Row, RowMut, Staging};
use super::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

macro_rules! tuple {
    ($len:literal: $($index:tt $T:ident $A:ident $K:ident)*) => {
        #[allow(unused_variables)]
        impl<$($T: Save),*> Save for ($($T,)*) {
            const __REFS: Refs = Refs::None$(.and($T::__REFS))*;
            const __STAGING: Staging = Staging::tuple(&[$($T::__STAGING),*]);

            fn __saved() -> Saved {
                Saved::Tuple(const { &[$($T::__saved),*] })
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let at = writer.entry::<$len>(at);
                $(writer.field($T::__save, &self.$index, at[$index], stringify!($index))?;)*
                Ok(())
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_mut)]
            fn __put(&self, row: RowMut<'_>) -> bool {
                let mut parts = row.inside(0);
                false $(| parts.put(&self.$index))*
            }

            #[inline]
            fn __save_rest(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                $(writer.part::<$T, true>(&self.$index, at + $index, stringify!($index));)*
                writer.outcome()
            }
        }

        #[allow(unused_variables)]
        impl<$($T: Load),*> Load for ($($T,)*) {
            const __REFS: Refs = Refs::None$(.and($T::__REFS))*;
            const __STAGING: Staging = Staging::tuple(&[$($T::__STAGING),*]);

            fn __expected() -> Expected {
                Expected::Tuple(const { &[$($T::__expected),*] })
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                let at = reader.entry::<$len>(at);
                Ok(($(reader.field($T::__load, at[$index], stringify!($index))?,)*))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(unused_mut)]
            fn __build<const REST: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
                let mut parts = Lanes::<REST>(row.inside(0));
                Ok(($(parts.field::<$T, true>(reader, stringify!($index))?,)*))
            }

            #[inline]
            fn __walk(&mut self, walker: &mut Walker<'_>) {
                $(self.$index.__walk(walker);)*
            }

            #[inline]
            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                $(self.$index.__walk_shared(walker);)*
            }
        }

        #[allow(unused_variables)]
        impl<By, $($T, $K, $A: SaveAs<$T, $K, By>),*> SaveAs<($($T,)*), ($($K,)*), By> for ($($A,)*) {
            const REFS: Refs = Refs::None$(.and($A::REFS))*;

            fn saved() -> Saved {
                Saved::Tuple(const { &[$($A::saved),*] })
            }

            #[inline]
            fn save(value: &($($T,)*), writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let at = writer.entry::<$len>(at);
                $(writer.field($A::save, &value.$index, at[$index], stringify!($index))?;)*
                Ok(())
            }
        }

        #[allow(unused_variables)]
        impl<Mark, $($T, $K, $A: LoadAs<$T, $K, Mark>),*> LoadAs<($($T,)*), ($($K,)*), Mark> for ($($A,)*) {
            const REFS: Refs = Refs::None$(.and($A::REFS))*;

            fn expected() -> Expected {
                Expected::Tuple(const { &[$($A::expected),*] })
            }

            #[inline]
            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<($($T,)*)> {
                let at = reader.entry::<$len>(at);
                Ok(($(reader.field($A::load, at[$index], stringify!($index))?,)*))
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
    ([$($done:tt)*] $len:literal: $index:tt $T:ident $A:ident $K:ident, $($rest:tt)*) => {
        tuple!($len: $($done)* $index $T $A $K);
        tuples!([$($done)* $index $T $A $K] $($rest)*);
    };
}

tuple!(0:);
tuples!([]
    1: 0 T0 A0 K0, 2: 1 T1 A1 K1, 3: 2 T2 A2 K2, 4: 3 T3 A3 K3,
    5: 4 T4 A4 K4, 6: 5 T5 A5 K5, 7: 6 T6 A6 K6, 8: 7 T7 A7 K7,
    9: 8 T8 A8 K8, 10: 9 T9 A9 K9, 11: 10 T10 A10 K10, 12: 11 T11 A11 K11,
    13: 12 T12 A12 K12, 14: 13 T13 A13 K13, 15: 14 T14 A14 K14, 16: 15 T15 A15 K15,
);
