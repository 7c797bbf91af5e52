//! Splitting a save where what it shares with others of its type ends.

use super::frame::{Frame, FrameKind};
use super::header::HeaderView;
use crate::error::Result;
use crate::limits::Limits;
use crate::wire::Input;

/// Splits a save that a `Saver` has just made into all that comes before its first block, and its blocks.
pub(crate) fn split_preamble(save: &[u8]) -> Result<(&[u8], &[u8])> {
    let mut input = Input(save);
    HeaderView::parse(&mut input, &Limits::default().max_header(u64::MAX))?;
    loop {
        let blocks = input.0;
        if matches!(Frame::parse(&mut input, None)?.kind, FrameKind::Block | FrameKind::LastBlock) {
            return Ok(save.split_at(save.len() - blocks.len()));
        }
    }
}
