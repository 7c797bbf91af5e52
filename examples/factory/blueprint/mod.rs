//! Reading Factorio blueprints: the game's exported strings, their JSON, and books of either.
//!
//! Nothing is thrown away. A key that has no field here, or has another shape than the field
//! expects, is kept as a [`Property`]. This module knows nothing of saving.

mod circuit;
mod entity;
mod links;
mod offsets;

use std::io::Read;

use base64::Engine;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use circuit::*;
pub use entity::*;

type Object = serde_json::Map<String, Value>;

/// What an exported string may inflate to.
const MOST_JSON_BYTES: u64 = 1 << 30;

#[derive(Debug, Default)]
pub struct Blueprint {
    pub label: String,
    pub entities: Vec<Entity>,
    pub tiles: Vec<Tile>,
    pub schedules: Vec<Schedule>,
    /// The icons, the game's version, grid snapping and so on.
    pub properties: Vec<Property>,
}

#[derive(Debug)]
pub struct Tile {
    pub name: String,
    pub position: Position,
}

#[derive(Debug)]
pub struct Schedule {
    /// Indices into the blueprint's entities.
    pub locomotives: Vec<usize>,
    pub properties: Vec<Property>,
}

pub type Property = (String, Setting);

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Setting {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    #[serde(skip)]
    Signal(Signal),
    /// Any other list or object, as JSON.
    #[serde(skip)]
    Json(String),
}

/// Reads a blueprint, or every blueprint of a book. The error says where the problem is.
pub fn parse(text: &str) -> Result<Vec<Blueprint>, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let json = match text.as_bytes().first() {
        None => return Err("it is empty".into()),
        Some(b'{') => serde_json::from_str(text),
        Some(b'0') => serde_json::from_slice(&inflate(&text[1..])?),
        Some(_) => return Err("it is neither JSON, which starts with `{`, nor an exported string (`0`)".into()),
    };
    let mut blueprints = Vec::new();
    collect(json.map_err(|error| format!("its JSON is malformed: {error}"))?, &mut blueprints)?;
    match blueprints.is_empty() {
        true => Err("it holds no blueprint, only planners or empty books".into()),
        false => Ok(blueprints),
    }
}

fn inflate(text: &str) -> Result<Vec<u8>, String> {
    let broken = |error: &dyn std::fmt::Display| format!("the string is cut short or altered ({error}); copy it again");
    let text: String = text.split_whitespace().collect();
    let zlib = base64::engine::general_purpose::STANDARD.decode(text).map_err(|error| broken(&error))?;
    let mut json = Vec::new();
    let mut inflater = flate2::read::ZlibDecoder::new(&zlib[..]).take(MOST_JSON_BYTES);
    inflater.read_to_end(&mut json).map_err(|error| broken(&error))?;
    match inflater.limit() {
        0 => Err("the string inflates to more than 1 GiB".into()),
        _ => Ok(json),
    }
}

fn collect(json: Value, blueprints: &mut Vec<Blueprint>) -> Result<(), String> {
    let mut item = object(json)?;
    if let Some(blueprint) = item.remove("blueprint") {
        blueprints.push(object(blueprint).and_then(read).map_err(within("blueprint"))?);
    } else if let Some(book) = item.remove("blueprint_book") {
        let pages = object(book).and_then(|mut book| each(&mut book, "blueprints", |page| collect(page, blueprints)));
        pages.map_err(within("blueprint_book"))?;
    } else if !item.contains_key("upgrade_planner") && !item.contains_key("deconstruction_planner") {
        return Err("it has no `blueprint` or `blueprint_book` key".into());
    }
    Ok(())
}

fn read(mut json: Object) -> Result<Blueprint, String> {
    // The major version is in the top 16 bits. Version 2 went from 8 directions to 16.
    let has_16_directions = json.get("version").and_then(Value::as_u64).is_some_and(|version| version >> 48 >= 2);
    let hashes = offsets::hashes(json.get("entities").and_then(Value::as_array).map_or(&[], Vec::as_slice));
    let entities = each(&mut json, "entities", |entity| entity::read(object(entity)?, has_16_directions))?;
    let (mut entities, unresolved): (Vec<_>, Vec<_>) = entities.into_iter().unzip();
    let schedules = links::resolve(&mut entities, unresolved, hashes, &mut json)?;
    let tiles = each(&mut json, "tiles", |tile| {
        let mut tile = object(tile)?;
        Ok(Tile { name: require(&mut tile, "name")?, position: Position::require(&mut tile)? })
    })?;
    let label = take(&mut json, "label").unwrap_or_default();
    Ok(Blueprint { label, entities, tiles, schedules, properties: properties(json) })
}

fn within(place: impl std::fmt::Display) -> impl FnOnce(String) -> String {
    move |problem| format!("{place}: {problem}")
}

fn object(json: Value) -> Result<Object, String> {
    match json {
        Value::Object(object) => Ok(object),
        other => Err(format!("expected an object, and found {:.40}", other.to_string())),
    }
}

/// Reads each element of a list that may be absent.
fn each<T>(json: &mut Object, key: &str, mut read: impl FnMut(Value) -> Result<T, String>) -> Result<Vec<T>, String> {
    let list = match json.remove(key) {
        None => Vec::new(),
        Some(Value::Array(list)) => list,
        // Lua cannot tell an empty list from an empty object.
        Some(Value::Object(object)) if object.is_empty() => Vec::new(),
        Some(_) => return Err(format!("`{key}` is not a list")),
    };
    let read = |(index, item)| read(item).map_err(|problem| format!("{key}[{index}]: {problem}"));
    list.into_iter().enumerate().map(read).collect()
}

fn optional<T: DeserializeOwned>(json: &mut Object, key: &str) -> Result<Option<T>, String> {
    json.remove(key).map(T::deserialize).transpose().map_err(|error| format!("`{key}` is wrong: {error}"))
}

fn require<T: DeserializeOwned>(json: &mut Object, key: &str) -> Result<T, String> {
    optional(json, key)?.ok_or_else(|| format!("`{key}` is missing"))
}

/// Takes a key out if `T` holds all of its value, and otherwise leaves it to become a property.
fn take<T: DeserializeOwned>(json: &mut Object, key: &str) -> Option<T> {
    let value = T::deserialize(json.get(key)?).ok()?;
    json.remove(key);
    Some(value)
}

fn properties(json: Object) -> Vec<Property> {
    let setting = |value: Value| match value.is_object().then(|| Signal::deserialize(&value)) {
        Some(Ok(signal)) => Setting::Signal(signal),
        _ => Setting::deserialize(&value).unwrap_or_else(|_| Setting::Json(value.to_string())),
    };
    json.into_iter().map(|(key, value)| (key, setting(value))).collect()
}
