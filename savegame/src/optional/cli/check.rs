//! What a load would refuse whatever the game's types, beyond what any walk checks.

use std::collections::{HashMap, HashSet};

use twox_hash::XxHash3_128;

use super::progress::Bar;
use crate::engine::{Node, Role};
use crate::error::{Error, Result};
use crate::file::Outline;
use crate::inspect::{Item, SaveFile, Value};
use crate::limits::Budget;
use crate::schema::{Awaited, Kind, abridge};

/// What a hash table takes for each entry, with its spare room.
const BYTES_PER_ENTRY: u64 = 48;

struct Object {
    table: u32,
    position: usize,
    awaited: Awaited,
}

/// Reads every value, and refuses a repeated key, an id without a name, or a misplaced pointer.
pub(super) fn check(save: &SaveFile, bar: &mut Bar) -> Result<()> {
    let (mut walk, mut budget) = (save.walk(), Budget::new(*save.0.outline.limits()));
    let objects = directory(save, &mut budget, bar)?;
    // The hashes of the keys of each open map, and its level.
    let mut maps: Vec<(usize, HashSet<u128>)> = Vec::new();
    let (outline, mut inside) = (walk.outline(), None);
    while let Some(node) = walk.next_node()? {
        bar.follow(&walk);
        let level = walk.level();
        while maps.pop_if(|(map, _)| *map >= level).is_some() {}
        if let Role::Object { .. } = node.role {
            inside = objects.get(&node.index).map(|object| object.position);
        }
        if node.role == Role::Key {
            let (key, (_, seen)) = (walk.hold()?, maps.last_mut().expect("a key is inside a map"));
            budget.check_room(seen.len() as u64 * BYTES_PER_ENTRY)?;
            // serde lets a map repeat a key.
            let checked = if outline.layout().is_bridge(node.place) { Ok(()) } else { check_key(&key, seen) };
            checked.and_then(|()| key.nodes().try_for_each(|part| check_value(&part, outline, &objects, inside)))
        } else {
            maps.extend(matches!(walk.item(), Item::Map(_)).then(|| (level, HashSet::new())));
            check_value(&node, outline, &objects, inside)
        }
        .map_err(|error| error.under(walk.path()))?;
    }
    Ok(())
}

fn check_key(key: &Value, seen: &mut HashSet<u128>) -> Result<()> {
    let step = key.as_step()?;
    let text = abridge(&step[1..step.len() - 1]).trim_start_matches("key=");
    match seen.insert(XxHash3_128::oneshot(step.as_bytes())) {
        true => Ok(()),
        false => Err(Error::invalid(format_args!("{text} is already a key of this map"))),
    }
}

fn directory(save: &SaveFile, budget: &mut Budget, bar: &mut Bar) -> Result<HashMap<u32, Object>> {
    let (mut walk, mut objects) = (save.walk(), HashMap::new());
    while !walk.layout().tables().is_empty()
        && let Some(node) = walk.next_node()?
    {
        bar.follow(&walk);
        if let Role::Object { table, awaited } = node.role {
            budget.spend(BYTES_PER_ENTRY)?;
            let object = Object { table, position: objects.len(), awaited };
            if node.index == 0 || objects.insert(node.index, object).is_some() {
                return Err(Error::invalid("a shared object needs a number of its own").under(walk.path()));
            }
        }
    }
    Ok(objects)
}

/// `inside` is the position of the shared object that the value is in.
fn check_value(node: &Node, outline: &Outline, objects: &HashMap<u32, Object>, inside: Option<usize>) -> Result<()> {
    let shape = node.shape(outline.layout());
    let problem = match (node.item(outline, ""), shape.kind) {
        (Item::Id(number, None), _) if outline.content.is_some() => {
            format!("the save has no name for `{}` number {number}", abridge(&shape.name))
        }
        (item @ (Item::Strong(number) | Item::Weak(Some(number))), Kind::Strong(table) | Kind::Weak(table)) => {
            let is_strong = matches!(item, Item::Strong(_));
            match objects.get(&number) {
                None if is_strong => format!("there is no shared object #{number}"),
                Some(object) if object.table != table => format!("#{number} is in table {}, not {table}", object.table),
                Some(object) if inside.is_none_or(|position| object.position < position) => return Ok(()),
                Some(Object { awaited: Awaited::Strongly, .. }) => return Ok(()),
                Some(_) if is_strong => {
                    format!(r#"#{number} has to be listed before any object that owns it, or have `"cycle": true`"#)
                }
                Some(Object { awaited: Awaited::No, .. }) => {
                    format!(r#"#{number} is not listed before this object, so it needs `"awaited": true`"#)
                }
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(problem))
}
