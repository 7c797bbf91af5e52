//! The player's walk, and what the store should hold after it.

use savegame::objects::{CacheRef, SafeRef};

use crate::Outcome;
use crate::game::Game;
use crate::items::{Item, Items, Kind, Spot};
use crate::terrain::{AIR, ChunkKey, TORCH, Terrain};

/// The player digs and builds in one chunk of this many.
const BUILD_EVERY: usize = 5;

/// What the walk should leave behind, worked out without the store.
pub struct Expected {
    pub terrain: Terrain,
    /// Where the map lies.
    pub start: ChunkKey,
    /// Where the chest with the emeralds is.
    pub hiding_place: ChunkKey,
    /// In the order in which they are in the journal.
    pub journal: [SafeRef<Item>; 4],
}

/// Up one row of chunks and down the next.
fn route(terrain: &Terrain) -> Vec<ChunkKey> {
    let mut route: Vec<_> = terrain.keys().copied().collect();
    route.sort_by_key(|&(x, z)| (x, if x % 2 == 0 { z } else { -z }));
    route
}

pub fn walk(game: &mut Game<'_>, mut terrain: Terrain, say: &mut impl FnMut(String)) -> Outcome<Expected> {
    let route = route(&terrain);
    let (meeting, hiding) = (route.len() / 4, route.len() / 2);

    game.go_to(route[meeting])?;
    let hoard = put(&mut game.items, Item::new(Kind::Emerald, 40), Spot::Ground(route[meeting]))?;
    let hoard = game.items.safe_ref(hoard)?;
    game.go_to(route[0])?;
    let journal @ [emeralds, _, backpack, _] = set_out(&mut game.items, route[0], hoard)?;
    game.world.journal = journal.to_vec();
    say(format!("carrying {}", whereabouts(&game.items, emeralds)));

    for (step, &key) in route.iter().enumerate() {
        game.go_to(key)?;
        if step % BUILD_EVERY == 0 {
            let (x, z) = ((step % 16) as u8, (step / 16 % 16) as u8);
            for (x, voxel) in [(x, AIR), (15 - x, TORCH)] {
                let loaded = game.chunks.get(&key).ok_or_else(|| format!("chunk {key:?} is not in the store"))?;
                game.set_voxel(key, loaded.surface(x, z), voxel);
                let expected = terrain.entry(key).or_default();
                expected.set(expected.surface(x, z), voxel);
            }
        }
        let items = &mut game.items;
        if step == meeting {
            gather(items, emeralds, hoard, backpack)?;
            say(format!("merged into {}", whereabouts(items, emeralds)));
        }
        if step == hiding {
            hide(items, emeralds, key)?;
            say(format!("left {}", whereabouts(items, emeralds)));
        }
    }
    game.keep_only(&[])?;
    say(format!("at the end they are {}", whereabouts(&game.items, emeralds)));
    Ok(Expected { terrain, start: route[0], hiding_place: route[hiding], journal })
}

/// Plays on in a way that the player will want to undo. Returns how many chunks it has spoilt.
pub fn burn(game: &mut Game<'_>, expected: &Expected) -> Outcome<usize> {
    let burnt: Vec<ChunkKey> = route(&expected.terrain).into_iter().take(8).collect();
    game.world.journal.clear();
    for &key in &burnt {
        game.go_to(key)?;
        game.set_voxel(key, expected.terrain[&key].surface(8, 8), TORCH);
    }
    game.keep_only(&[])?;
    Ok(burnt.len())
}

fn put(items: &mut Items, item: Item, spot: Spot) -> Outcome<CacheRef<Item>> {
    let item = items.spawn(item);
    Ok(items.place(item, spot)?)
}

/// Packs seven emeralds, leaves a map to them behind, and burns a torch.
fn set_out(items: &mut Items, start: ChunkKey, hoard: SafeRef<Item>) -> Outcome<[SafeRef<Item>; 4]> {
    let backpack = put(items, Item::new(Kind::Backpack, 1), Spot::Player)?;
    let emeralds = items.spawn(Item::new(Kind::Emerald, 7));
    let emeralds = items.place_inside(emeralds, backpack)?;
    let emeralds = items.safe_ref(emeralds)?;
    put(items, Item { marks: emeralds, ..Item::new(Kind::Map, 1) }, Spot::Ground(start))?;
    let torch = items.spawn(Item::new(Kind::Torch, 1));
    Ok([emeralds, hoard, items.safe_ref(backpack)?, items.safe_ref(&torch)?])
}

/// Adds the carried emeralds to the hoard, and packs that.
fn gather(items: &mut Items, emeralds: SafeRef<Item>, hoard: SafeRef<Item>, backpack: SafeRef<Item>) -> Outcome<()> {
    let carried = items.detach(emeralds)?;
    items.merge(carried, hoard)?;
    let all = items.detach(hoard)?;
    items.place_inside(all, backpack)?;
    Ok(())
}

/// Puts the emeralds in a chest, and takes five back out.
fn hide(items: &mut Items, emeralds: SafeRef<Item>, here: ChunkKey) -> Outcome<()> {
    let chest = put(items, Item::new(Kind::Chest, 1), Spot::Ground(here))?;
    let all = items.detach(emeralds)?;
    items.place_inside(all, chest)?;
    let pocket_money = items.split(emeralds, 5)?;
    items.place(pocket_money, Spot::Player)?;
    Ok(())
}

pub fn whereabouts(items: &Items, item: SafeRef<Item>) -> String {
    match (items.get(item).zip(items.describe(item)), items.region_of(item)) {
        (Some((item, location)), _) => format!("{item}, {location}"),
        (None, Some(chunk)) => format!("unloaded, in chunk {chunk:?}"),
        (None, None) => "destroyed".to_owned(),
    }
}
