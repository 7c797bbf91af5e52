//! Looking at a file's frames directly: weighing its columns, and finding its damage.

use crate::column::Chunk;
use crate::engine::streams::loaded_width;
use crate::error::{ErrorKind, Result};
use crate::file::frame::{Frame, FrameEncoder, FrameKind};
use crate::file::header::HeaderView;
use crate::file::{Compression, Untyped};
use crate::limits::Limits;
use crate::wire::Input;

/// What a column takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColumnSize {
    pub(crate) rows: u64,
    /// Its bytes before packing.
    pub(crate) raw: u64,
    /// Its share of the file.
    pub(crate) stored: u64,
}

impl Untyped {
    /// A block is compressed as a whole, so its bytes are shared out by what each of its columns
    /// takes when compressed alone.
    pub(crate) fn column_sizes(&self, mut progress: impl FnMut((u64, u64))) -> Result<Vec<ColumnSize>> {
        let elements = &self.outline.layout().columns;
        let mut sizes = vec![ColumnSize::default(); elements.len()];
        let (mut blocks, mut chunk, mut alone) = (self.blocks(), Chunk::default(), FrameEncoder::default());
        while let Some(frame) = blocks.next_frame()? {
            let mut block = blocks.open(&frame)?;
            let compression = if frame.is_compressed { Compression::default() } else { Compression::None };
            let (mut weights, (mut packed, mut raw)) = (Vec::new(), block.unread());
            while let Some(column) = block.next_column()? {
                block.unpack(&mut chunk)?;
                let (packed_after, raw_after) = block.unread();
                weights.push((column, weigh(&packed[..packed.len() - packed_after.len()], compression, &mut alone)?));
                let width = loaded_width(elements[column]);
                sizes[column].rows += (chunk.values.len() / width) as u64;
                sizes[column].raw += raw - raw_after;
                (packed, raw) = (packed_after, raw_after);
            }
            let (mut weight_left, mut bytes_left) = (weights.iter().map(|(_, weight)| weight).sum(), frame.len as u128);
            for (column, weight) in weights {
                let share: u128 = bytes_left * weight / u128::max(weight_left, 1);
                sizes[column].stored += share as u64;
                (weight_left, bytes_left) = (weight_left - weight, bytes_left - share);
            }
            progress(blocks.progress);
        }
        Ok(sizes)
    }
}

fn weigh(packed: &[u8], compression: Compression, frame: &mut FrameEncoder) -> Result<u128> {
    packed.clone_into(&mut frame.content);
    frame.seal(FrameKind::Block, 0, compression, &Default::default())?;
    let mut written = 0;
    frame.write(&mut 0, |bytes| {
        written += bytes.len();
        Ok(())
    })?;
    Ok(written.min(packed.len()) as u128)
}

/// Which frames have a wrong checksum, and where the file ends too early or too late. It says
/// nothing of a file whose header is unreadable, which opening it explains.
pub(crate) fn damaged_parts(file: &[u8], limits: &Limits) -> Vec<String> {
    let (mut input, mut parts) = (Input(file), Vec::new());
    let Ok(header) = HeaderView::parse(&mut input, limits) else { return parts };
    // After a bad frame the chain goes on from its stored checksum, or the computed one if that was what broke.
    let (mut chains, mut bad) = ([header.checksum; 2], None);
    for index in 0.. {
        let (start, before) = (file.len() - input.0.len(), input);
        let name = if index == 0 { "the schema".to_owned() } else { format!("block {index}") };
        let checked = chains.map(|mut chain| (Frame::parse(&mut { before }, Some(&mut chain)), chain));
        if checked.iter().any(|(frame, _)| frame.as_ref().is_err_and(|error| error.kind() == ErrorKind::TooNew)) {
            break;
        }
        let is_whole = !Frame::parse(&mut input, None).is_err_and(|error| error.kind() == ErrorKind::Damaged);
        let end = file.len() - input.0.len();
        let Some(frame) = checked.iter().find_map(|(frame, _)| frame.as_ref().ok()) else {
            if !is_whole {
                parts.push(match bad {
                    Some((name, from)) => {
                        format!("a checksum is wrong in {name} or after it, bytes {from} to {}", file.len())
                    }
                    None => format!(
                        "the file ends at byte {}, before the end of {name}, which starts at byte {start}",
                        file.len()
                    ),
                });
                break;
            }
            bad.get_or_insert((name, start));
            chains = [checked[0].1, file[..end].last_chunk().copied().map_or(0, u64::from_le_bytes)];
            continue;
        };
        parts.extend(bad.take().map(|(name, from)| format!("a checksum is wrong in {name}, bytes {from} to {start}")));
        chains = [file[..end].last_chunk().copied().map_or(0, u64::from_le_bytes); 2];
        if frame.kind == FrameKind::LastBlock {
            parts.extend(
                (!input.is_empty()).then(|| format!("bytes {end} to {} follow the end of the save", file.len())),
            );
            break;
        }
    }
    parts
}
