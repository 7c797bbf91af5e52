//! Compares a reopened store with what the walk should have left.

use std::fmt::Debug;

use savegame::objects::Status;
use savegame::regions::{Store, Xy};

use crate::Outcome;
use crate::game::{Game, Record};
use crate::items::{Kind, Spot};
use crate::walk::{Expected, whereabouts};

fn check<T: PartialEq<U> + Debug, U: Debug>(what: &str, found: T, expected: U) -> Outcome<()> {
    if found == expected { Ok(()) } else { Err(format!("{what}: expected {expected:?}, found {found:?}").into()) }
}

/// Returns how many voxels it compared.
pub fn voxels(store: &Store<Xy>, expected: &Expected) -> Outcome<usize> {
    let stored = store.list_all()?.into_iter().filter(|&(key, id)| id == Record::Voxels.id(key));
    check("chunks in the store", stored.count(), expected.terrain.len())?;
    for (&key, chunk) in &expected.terrain {
        if store.load(key, Record::Voxels.id(key))?.as_ref() != Some(chunk) {
            return Err(format!("the voxels of chunk {key:?} are wrong").into());
        }
    }
    Ok(expected.terrain.values().map(|chunk| chunk.voxels()).sum())
}

/// Follows the map to the emeralds, loading only the chunks on the way. Returns what it found.
pub fn references(store: &Store<Xy>, expected: &Expected) -> Outcome<String> {
    let mut game = Game::open(store)?;
    let [emeralds, hoard, backpack, _] = expected.journal;
    check("the journal", &game.world.journal[..], expected.journal)?;
    let statuses = expected.journal.map(|item| game.items.status(item));
    check("its items", statuses, [Status::Unloaded, Status::Unloaded, Status::Live, Status::Destroyed])?;
    check("the backpack", whereabouts(&game.items, backpack), "the backpack, at the player's side")?;

    game.keep_only(&[expected.start])?;
    let map = game.items.at(&Spot::Ground(expected.start)).find(|(_, item)| item.kind == Kind::Map);
    let marked = map.ok_or("the map is not where the walk began")?.1.marks;
    check("the map's mark", marked, emeralds)?;
    check("the marked chunk", game.items.region_of(marked), Some(expected.hiding_place))?;

    game.keep_only(&[expected.hiding_place])?;
    let items = &game.items;
    let found = whereabouts(items, marked);
    check("the marked item", &found, &format!("42 emeralds, in the chest, at chunk {:?}", expected.hiding_place))?;
    check("the hoard", items.cache_ref(hoard), items.cache_ref(marked))?;
    let carried: Vec<_> = items.at(&Spot::Player).map(|(_, item)| item.to_string()).collect();
    check("the player's items", carried, ["the backpack", "5 emeralds"])?;
    check("items in the backpack", items.contents(backpack).count(), 0)?;
    game.keep_only(&[])?;
    Ok(found)
}
