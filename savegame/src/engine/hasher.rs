//! A quick hash with no seed, which is the same with every compiler.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// A map from addresses. A file cannot choose those, so it cannot make them collide.
pub(crate) type AddressMap<V> = HashMap<usize, V, BuildHasherDefault<FixedHasher>>;

/// It takes integers by value, so that neither their byte order nor the width of `usize` counts.
#[derive(Default)]
pub(crate) struct FixedHasher(u64);

impl Hasher for FixedHasher {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
        // Each step can be undone, so keys that differ in one word never collide.
        let product = (self.0 ^ word).wrapping_add(1).wrapping_mul(MULTIPLIER);
        self.0 = (product ^ (product >> 32)).wrapping_mul(MULTIPLIER).rotate_left(26);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u16(&mut self, number: u16) {
        self.write_u64(number.into());
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_u128(&mut self, number: u128) {
        self.write(&number.to_le_bytes());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_u64(number as u64);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
