//! The types of the game's two earlier formats, as they shipped.
//!
//! They gain `Save`, and a number that places each in the history of today's [`Farm`](crate::Farm).

use savegame::Save;

/// Version 1 was written by serde_json.
#[derive(serde::Deserialize, Save)]
#[serde(rename_all = "camelCase")]
pub struct JsonFarm {
    farmer_name: String,
    coins: u16,
    plots: Vec<Plot>,
}

/// Version 2 was written by bitcode, behind this signature.
pub const SIGNATURE: &[u8] = b"FARM";

#[derive(bitcode::Decode, Save)]
#[save(oldest = 2)]
pub struct BitcodeFarm {
    farmer: String,
    coins: u16,
    day: u32,
    plots: Vec<Plot>,
}

#[derive(serde::Deserialize, bitcode::Decode, Save)]
enum Plot {
    Bare,
    Weeds,
    Crop { kind: String, age: u8 },
}

pub fn from_json(file: &[u8]) -> serde_json::Result<JsonFarm> {
    serde_json::from_slice(file)
}

/// bitcode stores no names, so other bytes could pass for a farm. The signature tells them apart.
pub fn from_bitcode(file: &[u8]) -> Result<BitcodeFarm, String> {
    let body = file.strip_prefix(SIGNATURE).ok_or("there is no FARM signature")?;
    bitcode::decode(body).map_err(|error| error.to_string())
}
