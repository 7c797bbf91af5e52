//! The chunks of a Minecraft region, as arrays of voxels.

use std::io::Read;
use std::path::Path;

use fastnbt::Value;

const VOXELS: usize = 16 * 16 * 16;

stored! {
    pub struct Region {
        /// The block states that voxels number, in the formats that name them.
        pub palette: Vec<String>,
        pub chunks: Vec<Chunk>,
    }

    pub struct Chunk {
        pub x: i32,
        pub z: i32,
        pub sections: Vec<Section>,
    }

    pub struct Section {
        pub y: i8,
        pub blocks: Vec<u16>,
        /// Two voxels to a byte, or empty.
        pub sky_light: Vec<u8>,
    }
}

pub fn read(path: &Path) -> Result<Region, String> {
    let file = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    region(&file).ok_or_else(|| format!("{} is not an Anvil region", path.display()))
}

fn region(file: &[u8]) -> Option<Region> {
    let mut region = Region { palette: Vec::new(), chunks: Vec::new() };
    let sectors = file.get(..4096)?.as_chunks().0.iter().map(|&entry| u32::from_be_bytes(entry) as usize >> 8);
    for sector in sectors.filter(|&sector| sector != 0) {
        let mut nbt = Vec::new();
        flate2::read::ZlibDecoder::new(file.get(sector * 4096 + 5..)?).read_to_end(&mut nbt).ok()?;
        let root: Value = fastnbt::from_bytes(&nbt).ok()?;
        let chunk = get(&root, &["Level"]).unwrap_or(&root);
        let sections = list(chunk, &["Sections", "sections"]).iter();
        let sections = sections.filter_map(|nbt| section(nbt, &mut region.palette)).collect();
        region.chunks.push(Chunk { x: number(chunk, "xPos")? as i32, z: number(chunk, "zPos")? as i32, sections });
    }
    Some(region)
}

/// `None` for a section without block data.
fn section(nbt: &Value, palette: &mut Vec<String>) -> Option<Section> {
    let blocks = match (bytes(nbt, "Blocks"), bytes(nbt, "Data")) {
        (Some(ids), Some(data)) => {
            (0..VOXELS).map(|at| u16::from(ids[at]) << 4 | u16::from(data[at / 2] >> (at % 2 * 4) & 15)).collect()
        }
        _ => paletted(get(nbt, &["block_states"]).unwrap_or(nbt), palette)?,
    };
    Some(Section { y: number(nbt, "Y")? as i8, blocks, sky_light: bytes(nbt, "SkyLight").unwrap_or_default() })
}

fn paletted(nbt: &Value, palette: &mut Vec<String>) -> Option<Vec<u16>> {
    let Value::LongArray(words) = get(nbt, &["BlockStates", "data"])? else { return None };
    let number = |state: &Value| {
        let state = state_name(state);
        let known = palette.iter().position(|known| *known == state);
        known.unwrap_or_else(|| {
            palette.push(state);
            palette.len() - 1
        }) as u16
    };
    let states: Vec<u16> = list(nbt, &["Palette", "palette"]).iter().map(number).collect();
    let bits = states.len().next_power_of_two().ilog2().max(4) as usize;
    // Since 1.16, an index never straddles two words.
    let (is_padded, per_word) = (words.len() * 64 != VOXELS * bits, 64 / bits);
    let word = |at: usize| u128::from(words.get(at).map_or(0, |&word| word as u64));
    let block = |voxel: usize| {
        let start = if is_padded { voxel / per_word * 64 + voxel % per_word * bits } else { voxel * bits };
        let index = (word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64);
        states.get(index as usize & ((1 << bits) - 1)).copied()
    };
    (0..VOXELS).map(block).collect()
}

fn state_name(state: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut properties: Vec<_> = match get(state, &["Properties"]) {
        Some(Value::Compound(map)) => map.iter().map(|(key, value)| format!(",{key}={}", text(value))).collect(),
        _ => Vec::new(),
    };
    properties.sort();
    get(state, &["Name"]).map(text).unwrap_or_default() + &properties.concat()
}

/// The value under any of the names that a key has had.
fn get<'a>(nbt: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let Value::Compound(map) = nbt else { return None };
    names.iter().find_map(|&name| map.get(name))
}

fn list<'a>(nbt: &'a Value, names: &[&str]) -> &'a [Value] {
    if let Some(Value::List(list)) = get(nbt, names) { list } else { &[] }
}

fn number(nbt: &Value, name: &str) -> Option<i64> {
    get(nbt, &[name])?.as_i64()
}

fn bytes(nbt: &Value, name: &str) -> Option<Vec<u8>> {
    let Value::ByteArray(bytes) = get(nbt, &[name])? else { return None };
    Some(bytes.iter().map(|&byte| byte as u8).collect())
}
