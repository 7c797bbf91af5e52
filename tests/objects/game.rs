//! A small game for the tests to play.

use std::collections::BTreeMap;
use std::fmt;

use savegame::objects::{
    CacheRef, LedgerPage, Objects, Place, Reason, Refused, Region, Remaining, SafeRef, Stack, Unloading,
};
use savegame::{Load, Result, Save};

#[derive(Save, Load, Clone, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub count: u32,
    #[target]
    pub opens: SafeRef<Item>,
}

pub fn item(name: &str) -> Item {
    stack(name, 1)
}

pub fn stack(name: &str, count: u32) -> Item {
    Item { name: name.to_owned(), count, opens: SafeRef::NULL }
}

impl Stack for Item {
    fn count(&self) -> u32 {
        self.count
    }

    fn split_off(&mut self, count: u32) -> Self {
        self.count -= count;
        Self { count, ..self.clone() }
    }

    fn absorb(&mut self, other: &Self) -> bool {
        if self.name == other.name {
            self.count += other.count;
        }
        self.name == other.name
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Ten tiles make a region.
#[derive(Save, Load, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Hand,
    Tile(i32),
}

impl Place for Spot {
    type Region = i32;

    fn region(&self) -> Option<i32> {
        match self {
            Self::Hand => None,
            Self::Tile(x) => Some(x.div_euclid(10)),
        }
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hand => f.write_str("hand"),
            Self::Tile(x) => write!(f, "tile {x}"),
        }
    }
}

pub type Items = Objects<Item, Spot>;

/// A world in which regions 0, 1 and 2 are loaded.
pub fn world() -> Items {
    let mut items = Items::new();
    (0..3).for_each(|region| items.load(Region::new(region)).unwrap());
    items
}

pub fn put(items: &mut Items, item: Item, spot: Spot) -> CacheRef<Item> {
    let item = items.spawn(item);
    items.place(item, spot).unwrap()
}

pub fn put_inside(items: &mut Items, item: Item, container: CacheRef<Item>) -> CacheRef<Item> {
    let item = items.spawn(item);
    items.place_inside(item, container).unwrap()
}

pub fn put_tracked(items: &mut Items, item: Item, spot: Spot) -> SafeRef<Item> {
    let item = put(items, item, spot);
    items.safe_ref(item).unwrap()
}

pub fn carry(items: &mut Items, item: SafeRef<Item>, to: Spot) {
    let item = items.detach(item).unwrap();
    items.place(item, to).unwrap();
}

pub fn merge(items: &mut Items, item: SafeRef<Item>, into: SafeRef<Item>) {
    let item = items.detach(item).unwrap();
    items.merge(item, into).unwrap();
}

pub fn names<'a>(items: impl Iterator<Item = (CacheRef<Item>, &'a Item)>) -> Vec<&'a str> {
    items.map(|(_, item)| &*item.name).collect()
}

#[track_caller]
pub fn reason<T: fmt::Debug>(outcome: Result<T, Refused<Item>>) -> Reason {
    outcome.unwrap_err().reason()
}

/// A plain save for each region, written only if the region has changed.
#[derive(Clone, Default, PartialEq)]
pub struct Files(pub BTreeMap<i32, Vec<u8>>);

impl Files {
    pub fn unload(&mut self, items: &mut Items, key: i32) {
        items.unload(&key, |region| self.write(region)).unwrap();
    }

    fn write(&mut self, region: &Unloading<'_, Item, Spot>) -> Result<()> {
        match (region.has_changed(), region.is_empty()) {
            (false, _) => None,
            (true, true) => self.0.remove(region.key()),
            (true, false) => self.0.insert(*region.key(), savegame::to_bytes(region)?),
        };
        Ok(())
    }

    pub fn read(&self, key: i32) -> Region<Item, Spot> {
        self.0.get(&key).map_or(Region::new(key), |bytes| savegame::from_bytes(bytes).unwrap())
    }

    #[track_caller]
    pub fn load(&self, items: &mut Items, key: i32) {
        items.load(self.read(key)).unwrap();
    }
}

/// A plain save for each page of the ledger.
#[derive(Clone, Default)]
pub struct Pages(pub BTreeMap<u64, Vec<u8>>);

impl Pages {
    /// Returns the numbers of the pages that it wrote.
    pub fn write(&mut self, remaining: &Remaining<'_, Item, Spot>) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        remaining.save_pages(|number, page| {
            numbers.push(number);
            savegame::to_bytes(page).map(|bytes| _ = self.0.insert(number, bytes))
        })?;
        Ok(numbers)
    }

    /// Unloads regions to their files, and saves the pages with them.
    pub fn leave(&mut self, files: &mut Files, items: &mut Items, keys: &[i32]) -> Vec<u64> {
        let left = items.unload_together(keys, |regions, remaining| {
            regions.iter().try_for_each(|region| files.write(region))?;
            self.write(remaining)
        });
        left.unwrap()
    }

    pub fn read(&self, number: u64) -> Result<Option<LedgerPage<Item, Spot>>> {
        self.0.get(&number).map(|bytes| savegame::from_bytes(bytes)).transpose()
    }

    #[track_caller]
    pub fn load(&self) -> Items {
        Items::load_pages(|number| self.read(number)).unwrap().unwrap()
    }
}
