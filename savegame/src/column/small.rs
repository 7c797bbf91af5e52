//! Bytes with few distinct values, several to a byte. This is the only module that names bitcode.

use crate::error::{Error, Result};
use crate::wire::{Input, put_sized};

/// bitcode packs bytes that span at most this many values, and copies any others.
pub(super) const STATES: u8 = 16;

#[derive(Default)]
pub(super) struct SmallNumbers(bitcode::Buffer);

impl SmallNumbers {
    pub(super) fn pack(&mut self, values: &[u8], out: &mut Vec<u8>) {
        put_sized(out, self.0.encode(values));
    }

    pub(super) fn unpack(&mut self, input: &mut Input<'_>, rows: usize) -> Result<Vec<u8>> {
        let packed = input.sized()?;
        // bitcode's output is at most eight times its input, so this bounds what it allocates.
        let plausible = packed.len() <= rows.saturating_add(16);
        let values = plausible.then(|| self.0.decode::<Vec<u8>>(packed).ok()).flatten();
        values.filter(|values| values.len() == rows).ok_or_else(|| Error::damaged("a packed plane is malformed"))
    }
}
