//! Keeps the chunks around the player in memory, and the rest in a region store.

use std::collections::{BTreeMap, BTreeSet};

use savegame::objects::{Region, SafeRef};
use savegame::regions::{Store, Xy};
use savegame::{Error, Load, Result, Save};

use crate::items::{Item, Items};
use crate::terrain::{Cell, Chunk, ChunkKey, Terrain, Voxel};

/// How many chunks around the player's own are loaded.
const VIEW_DISTANCE: i32 = 1;

/// What is saved apart from the chunks and the items.
#[derive(Save, Load, Default)]
pub struct World {
    pub player: ChunkKey,
    #[target]
    pub journal: Vec<SafeRef<Item>>,
}

#[derive(Clone, Copy)]
pub enum Record {
    World,
    Voxels,
    Items,
    /// One record for each page.
    Ledger,
}

impl Record {
    /// Record ids are unique across the store. A chunk's coordinates fit in 24 bits each.
    pub fn id(self, (x, z): ChunkKey) -> u64 {
        let low = |coordinate: i32| u64::from(coordinate as u32 & 0xff_ffff);
        low(x) << 32 | low(z) << 8 | self as u64
    }
}

fn ledger_page(number: u64) -> u64 {
    number << 8 | Record::Ledger as u64
}

const WORLD_KEY: ChunkKey = (0, 0);

#[derive(Default)]
pub struct Traffic {
    pub loads: usize,
    pub writes: usize,
    pub most_loaded: usize,
}

pub struct Game<'a> {
    store: &'a Store<Xy>,
    pub world: World,
    pub items: Items,
    pub chunks: BTreeMap<ChunkKey, Chunk>,
    changed: BTreeSet<ChunkKey>,
    pub traffic: Traffic,
}

impl<'a> Game<'a> {
    /// Replaces all that the store holds with a new world, in one transaction.
    pub fn create(store: &Store<Xy>, terrain: &Terrain) -> Result<()> {
        let old = store.list_all()?;
        store.transaction(|tx| {
            old.iter().try_for_each(|&(key, id)| tx.delete(key, id).map(drop))?;
            terrain.iter().try_for_each(|(&key, chunk)| tx.save(key, Record::Voxels.id(key), chunk))?;
            tx.save(WORLD_KEY, ledger_page(0), &Items::new())?;
            tx.save(WORLD_KEY, Record::World.id(WORLD_KEY), &World::default())
        })
    }

    /// Reads the world, and no chunks yet.
    pub fn open(store: &'a Store<Xy>) -> Result<Self> {
        let world = store.load(WORLD_KEY, Record::World.id(WORLD_KEY))?;
        let items = Items::load_pages(|number| store.load(WORLD_KEY, ledger_page(number)))?;
        let (world, items) = world.zip(items).ok_or_else(|| Error::custom("the store has no world"))?;
        Ok(Self { store, world, items, chunks: BTreeMap::new(), changed: BTreeSet::new(), traffic: Traffic::default() })
    }

    /// Ends the turn with the player in another chunk.
    pub fn go_to(&mut self, (x, z): ChunkKey) -> Result<()> {
        self.world.player = (x, z);
        let around = |centre: i32| centre - VIEW_DISTANCE..=centre + VIEW_DISTANCE;
        self.keep_only(&around(x).flat_map(|x| around(z).map(move |z| (x, z))).collect::<Vec<_>>())
    }

    /// Ends the turn, saves the game, and loads and unloads chunks until just these are in memory.
    pub fn keep_only(&mut self, wanted: &[ChunkKey]) -> Result<()> {
        self.save_and_unload(wanted)?;
        self.items.end_turn();
        wanted.iter().try_for_each(|&key| self.load(key))?;
        self.traffic.most_loaded = self.traffic.most_loaded.max(self.chunks.len());
        Ok(())
    }

    pub fn set_voxel(&mut self, key: ChunkKey, cell: Cell, voxel: Voxel) {
        self.chunks.entry(key).or_default().set(cell, voxel);
        self.changed.insert(key);
    }

    /// One transaction, so that after a crash the ledger, the items and the voxels still agree.
    /// It runs inside the unload, so that if it fails, everything is still in memory.
    fn save_and_unload(&mut self, kept: &[ChunkKey]) -> Result<()> {
        let leaving: Vec<_> = self.items.regions().copied().filter(|key| !kept.contains(key)).collect();
        self.items.unload_together(&leaving, |regions, remaining| {
            self.store.transaction(|tx| {
                for &key in &self.changed {
                    tx.save(key, Record::Voxels.id(key), &self.chunks[&key])?;
                }
                for region in regions.iter().filter(|region| region.has_changed()) {
                    let key = *region.key();
                    match region.is_empty() {
                        true => tx.delete(key, Record::Items.id(key)).map(drop)?,
                        false => tx.save(key, Record::Items.id(key), region)?,
                    }
                }
                remaining.save_pages(|number, page| tx.save(WORLD_KEY, ledger_page(number), page))?;
                // The journal has `SafeRef`s, so it is saved with the ledger.
                tx.save(WORLD_KEY, Record::World.id(WORLD_KEY), &self.world)
            })
        })?;
        self.traffic.writes += std::mem::take(&mut self.changed).len();
        self.chunks.retain(|key, _| kept.contains(key));
        Ok(())
    }

    /// A chunk's items may be loaded without its voxels, since they are saved with the ledger.
    fn load(&mut self, key: ChunkKey) -> Result<()> {
        if !self.chunks.contains_key(&key)
            && let Some(chunk) = self.store.load(key, Record::Voxels.id(key))?
        {
            self.chunks.insert(key, chunk);
            self.traffic.loads += 1;
        }
        if !self.items.is_loaded(&key) {
            let stored = self.store.load(key, Record::Items.id(key))?;
            self.items.load(stored.unwrap_or_else(|| Region::new(key)))?;
        }
        Ok(())
    }
}
