//! Reads a Minecraft region file from before 1.13, when a voxel was a block id and a variant.

use std::io::Read;
use std::path::Path;

use fastnbt::ByteArray;
use flate2::read::{GzDecoder, ZlibDecoder};
use serde::Deserialize;

use crate::Outcome;
use crate::terrain::{Chunk, ChunkKey, SECTION_VOXELS, Terrain, Voxel};

const SECTOR: usize = 4096;

/// The `DataVersion` from which voxels are indices into a palette.
const FIRST_WITH_PALETTES: i32 = 1451;

/// Far more than any real chunk inflates to.
const LARGEST_CHUNK: u64 = 16 << 20;

/// A world ends 30 million blocks from its origin.
const FARTHEST_CHUNK: u32 = 30_000_000 / 16;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Root {
    data_version: Option<i32>,
    level: Option<Level>,
}

#[derive(Deserialize)]
struct Level {
    #[serde(rename = "xPos")]
    x: i32,
    #[serde(rename = "zPos")]
    z: i32,
    #[serde(rename = "Sections")]
    sections: Option<Vec<Section>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Section {
    y: i8,
    blocks: Option<ByteArray>,
    /// The high four bits of each block's id.
    add: Option<ByteArray>,
    data: Option<ByteArray>,
}

pub fn read(path: &Path) -> Outcome<Terrain> {
    let file = std::fs::read(path).map_err(|error| format!("could not read {}: {error}", path.display()))?;
    parse(&file).map_err(|problem| format!("{}: {problem}", path.display()).into())
}

pub fn parse(file: &[u8]) -> Outcome<Terrain> {
    if file.len() < 2 * SECTOR {
        return Err("this is not a region file: it is shorter than the 8 KiB header; pass an `r.X.Z.mca`".into());
    }
    let mut terrain = Terrain::new();
    let entries = file[..SECTOR].as_chunks().0.iter().map(|&entry| u32::from_be_bytes(entry));
    for (slot, entry) in entries.enumerate().filter(|&(_, entry)| entry != 0) {
        let damaged = |problem| format!("this is not a region file, or it is damaged (entry {slot}: {problem})");
        let root = read_nbt(file, (entry >> 8) as usize).map_err(damaged)?;
        if let Some(version @ FIRST_WITH_PALETTES..) = root.data_version {
            let fix = "pass a region from 1.2 to 1.12";
            return Err(format!("this region is from Minecraft 1.13 or later (data version {version}); {fix}").into());
        }
        let (key, chunk) = convert(root).map_err(damaged)?;
        if terrain.insert(key, chunk).is_some() {
            return Err(damaged(format!("chunk {key:?} occurs twice").into()).into());
        }
    }
    if terrain.is_empty() { Err("this region has no chunks; pass another".into()) } else { Ok(terrain) }
}

fn read_nbt(file: &[u8], sector: usize) -> Outcome<Root> {
    let record = file.get(sector.saturating_mul(SECTOR)..).and_then(<[u8]>::split_first_chunk);
    let record = record.and_then(|(&length, rest)| rest.get(..u32::from_be_bytes(length) as usize));
    let inflater: Box<dyn Read> = match record.ok_or("its chunk lies past the end of the file")? {
        [1, packed @ ..] => Box::new(GzDecoder::new(packed)),
        [2, packed @ ..] => Box::new(ZlibDecoder::new(packed)),
        [3, plain @ ..] => Box::new(plain),
        [4, ..] => return Err("it is compressed with LZ4, as only versions after 1.13 do".into()),
        _ => return Err("its compression is unknown".into()),
    };
    let mut nbt = Vec::new();
    inflater.take(LARGEST_CHUNK).read_to_end(&mut nbt)?;
    Ok(fastnbt::from_bytes(&nbt)?)
}

fn convert(root: Root) -> Outcome<(ChunkKey, Chunk)> {
    let level = root.level.ok_or("it has no `Level`")?;
    if level.x.unsigned_abs().max(level.z.unsigned_abs()) > FARTHEST_CHUNK {
        return Err("its chunk is outside the world".into());
    }
    let mut chunk = Chunk::default();
    for section in level.sections.ok_or("it has no `Sections`")? {
        let height = u8::try_from(section.y).ok().filter(|&y| y < 16).ok_or("a section is outside the world")?;
        chunk.sections.insert(height, voxels(&section).ok_or("a section does not have 4,096 blocks")?);
    }
    Ok(((level.x, level.z), chunk))
}

fn voxels(section: &Section) -> Option<Box<[Voxel; SECTION_VOXELS]>> {
    let nibble = |array: &Option<ByteArray>, index: usize| match array {
        Some(array) => array.get(index / 2).map(|&pair| Voxel::from(pair as u8 >> (index % 2 * 4) & 15)),
        None => Some(0),
    };
    let voxel = |(index, &block): (usize, &i8)| {
        Some(nibble(&section.add, index)? << 12 | Voxel::from(block as u8) << 4 | nibble(&section.data, index)?)
    };
    section.blocks.as_ref()?.iter().enumerate().map(voxel).collect::<Option<Vec<_>>>()?.try_into().ok()
}
