//! The adapter for types that `bitflags!` makes.

use bitflags::Flags;

use crate::context::{LoadContext, SaveContext};
use crate::engine::{Load, Save};
use crate::error::Result;
use crate::impls::adapter::Adapter;

/// The adapter that stores [bitflags](https://docs.rs/bitflags) as their number: `#[save(with = Bits)]`.
///
/// Renaming a flag is free. Bits that no flag names are kept. If you give a flag another bit, move it in a `#[migrate]`.
#[non_exhaustive]
pub struct Bits;

impl<T: Flags<Bits: Save + Load>> Adapter<T> for Bits {
    type Saved<'a> = T::Bits;
    type Loaded = T::Bits;

    #[inline]
    fn save(flags: &T, _: &mut SaveContext<'_>) -> Result<T::Bits> {
        Ok(flags.bits())
    }

    #[inline]
    fn load(bits: T::Bits, _: &mut LoadContext<'_>) -> Result<T> {
        Ok(T::from_bits_retain(bits))
    }
}
