//! The hash of a state, which does not depend on where blocks are cut or how they are stored.

#[cfg(feature = "session")]
mod captures;

use twox_hash::XxHash3_128;

use crate::column::Chunk;
use crate::engine::BlockSink;
use crate::error::Result;
use crate::schema::SavePlan;
#[cfg(feature = "session")]
pub(crate) use captures::CaptureDigester;

/// A running hash of each column's values and of its text, made when it first has any.
#[derive(Default)]
pub(super) struct DigestSink(Vec<[Option<Box<XxHash3_128>>; 2]>);

impl BlockSink for DigestSink {
    fn accept(&mut self, chunks: &mut [Chunk], _raw_size: u64, _last: bool) -> Result<()> {
        self.0.resize_with(chunks.len(), Default::default);
        for (hashers, chunk) in self.0.iter_mut().zip(chunks) {
            for (hasher, bytes) in hashers.iter_mut().zip([&chunk.values, &chunk.text]) {
                if !bytes.is_empty() {
                    hasher.get_or_insert_default().write(bytes);
                }
            }
            chunk.clear();
        }
        Ok(())
    }
}

impl DigestSink {
    pub(super) fn finish(self, plan: &SavePlan) -> u128 {
        let mut summary = Vec::new();
        plan.put_structure(&mut summary);
        for hasher in self.0.iter().flatten() {
            put_hash(&mut summary, hasher.as_ref().map(|hasher| hasher.finish_128()));
        }
        XxHash3_128::oneshot(&summary)
    }
}

/// Adds the hash of a column's values or of its text, if it has any.
fn put_hash(summary: &mut Vec<u8>, hash: Option<u128>) {
    summary.push(hash.is_some().into());
    if let Some(hash) = hash {
        summary.extend(hash.to_le_bytes());
    }
}
