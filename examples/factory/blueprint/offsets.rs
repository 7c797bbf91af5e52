//! How `fatul`, a tool that keeps blueprints under version control, points at an entity without a number.
//!
//! It writes an offset such as `"2,-0.5"`, in whole sixteenths of a tile. If several entities are at that
//! place, a third part holds a short hash of the one that is meant: `"2,-0.5,6db6"`.

use std::collections::HashMap;

use serde_json::Value;

use super::Position;

const STEP: i32 = Position::PER_TILE / 16;

/// The keys that a hash leaves out, at any depth.
const UNHASHED: [&str; 6] = ["connections", "entity_id", "entity_number", "entity_rel", "neighbours", "position"];

/// The keys that come first, in this order. Plain values follow, and then lists and objects.
const LEADING: [&str; 4] = ["name", "item", "label", "description"];

/// A position as the tool sees it. Trains stand anywhere, so theirs are rounded.
pub(super) fn snapped(position: Position) -> Position {
    let snap = |fixed: i32| (f64::from(fixed) / f64::from(STEP)).round_ties_even() as i32 * STEP;
    Position { x: snap(position.x), y: snap(position.y) }
}

/// The hash of each entity that shares its place with another, by its index.
pub(super) fn hashes(entities: &[Value]) -> HashMap<usize, String> {
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (index, entity) in entities.iter().enumerate() {
        let at = entity["position"]["x"].as_f64().zip(entity["position"]["y"].as_f64());
        places.entry(at.and_then(|(x, y)| Position::of_tiles(x, y).ok()).map(snapped)).or_default().push(index);
    }
    let hash = |index: usize| format!("{:x}", md5::compute(canonical(&entities[index])))[..4].to_owned();
    places.into_values().filter(|sharing| sharing.len() > 1).flatten().map(|index| (index, hash(index))).collect()
}

/// The compact JSON that is hashed.
fn canonical(json: &Value) -> String {
    match json {
        Value::Array(list) => format!("[{}]", list.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(object) => {
            let mut entries: Vec<_> = object.iter().filter(|(key, _)| !UNHASHED.contains(&key.as_str())).collect();
            entries.sort_by_key(|&(key, value)| {
                let group = LEADING.len() + usize::from(value.is_array() || value.is_object());
                (LEADING.iter().position(|leading| leading == key).unwrap_or(group), key)
            });
            let entry = |(key, value): (&String, _)| format!("{}:{}", Value::from(key.as_str()), canonical(value));
            format!("{{{}}}", entries.into_iter().map(entry).collect::<Vec<_>>().join(","))
        }
        plain => plain.to_string(),
    }
}
