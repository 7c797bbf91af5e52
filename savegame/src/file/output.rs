//! Where a save's bytes go.

use crate::error::{Error, ErrorKind, Result};
use crate::storage::Replacement;

pub(crate) trait Output {
    fn write(&mut self, bytes: &[u8]) -> Result<()>;
}

impl Output for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }
}

/// A caller's fixed buffer.
pub(super) struct Fixed<'a> {
    pub(super) buffer: &'a mut [u8],
    pub(super) written: usize,
}

impl Output for Fixed<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let size = self.buffer.len();
        let room = self.buffer[self.written..].get_mut(..bytes.len()).ok_or_else(|| {
            Error::new(
                ErrorKind::BufferTooSmall,
                format_args!("the save does not fit in {size} bytes; give it a larger buffer"),
            )
        })?;
        room.copy_from_slice(bytes);
        self.written += bytes.len();
        Ok(())
    }
}

/// A file that is written in large pieces, and appears only when it is whole.
pub(super) struct Buffered<'a> {
    file: Replacement<'a>,
    pending: Vec<u8>,
    /// Tells the disk's errors from those of the game's code.
    pub(super) has_failed: bool,
}

impl<'a> Buffered<'a> {
    const PIECE: usize = 1 << 18;

    pub(super) fn new(file: Replacement<'a>) -> Self {
        Self { file, pending: Vec::new(), has_failed: false }
    }

    pub(super) fn commit(mut self) -> Result<()> {
        self.file.write(&self.pending)?;
        self.file.commit()
    }
}

impl Output for Buffered<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.pending.len() >= Self::PIECE {
            self.file.write(&self.pending).inspect_err(|_| self.has_failed = true)?;
            self.pending.clear();
        }
        self.pending.extend_from_slice(bytes);
        Ok(())
    }
}
