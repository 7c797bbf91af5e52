//! Quick hashes with no seed, which are the same with every compiler.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// A map from addresses. A file cannot choose those, so it cannot make them collide.
pub(crate) type AddressMap<V> = HashMap<usize, V, BuildHasherDefault<AddressHasher>>;

/// Objects that point at each other are often near in memory. This keeps them near in the table, and so in the cache.
#[derive(Default)]
pub(crate) struct AddressHasher(u64);

impl Hasher for AddressHasher {
    #[inline]
    fn write_usize(&mut self, address: usize) {
        // std's table finds a slot by the lowest bits, and tells neighbours apart by the highest seven.
        const TAG: u64 = 0x7f << (usize::BITS - 7);
        let (page, line) = (address as u64 / 4096, address as u64 % 4096 / 64);
        self.0 = (mix(address as u64) & TAG) | (mix(page).wrapping_add(line) & !TAG);
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("an address is a `usize`")
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// Each step can be undone, so no two words give the same.
#[inline]
fn mix(word: u64) -> u64 {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = word.wrapping_add(1).wrapping_mul(MULTIPLIER);
    (product ^ (product >> 32)).wrapping_mul(MULTIPLIER).rotate_left(26)
}

/// It takes integers by value, so that neither their byte order nor the width of `usize` counts.
#[derive(Default)]
pub(crate) struct FixedHasher(u64);

impl Hasher for FixedHasher {
    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0 ^ word);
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
