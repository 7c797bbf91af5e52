//! `NonZero` and the atomics, which are stored as the plain value.

use std::num::NonZero;
use std::sync::atomic::{self, Ordering};

use crate::error::Error;
use crate::impls::proxies::stored_as;

#[cold]
fn zero(integer: &str) -> Error {
    Error::invalid(format_args!(
        "a `NonZero<{integer}>` cannot be 0; if older saves have zeros here, write \
         `#[until(N, ty = {integer}, convert = |old| ...)]` on the field"
    ))
}

macro_rules! non_zero {
    ($($integer:ty),*) => {$(
        stored_as!(
            NonZero<$integer> as $integer,
            |value| value.get(),
            |value| Self::new(value).ok_or_else(|| zero(stringify!($integer)))?,
            limit: NonZero,
        );
    )*};
}

non_zero!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! atomics {
    ($($width:literal: $($Atomic:ident $plain:ty),*;)*) => {$($(
        #[cfg(target_has_atomic = $width)]
        stored_as!(atomic::$Atomic as $plain, |value| value.load(Ordering::SeqCst), |value| Self::new(value));
    )*)*};
}

atomics! {
    "8": AtomicBool bool, AtomicU8 u8, AtomicI8 i8;
    "16": AtomicU16 u16, AtomicI16 i16;
    "32": AtomicU32 u32, AtomicI32 i32;
    "64": AtomicU64 u64, AtomicI64 i64;
    "ptr": AtomicUsize usize, AtomicIsize isize;
}
