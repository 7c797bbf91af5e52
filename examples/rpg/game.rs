//! The state that is saved, and the rules that change it.

use savegame::slots::{AreaRecords, Variables};
use savegame::{Load, Save};

use crate::atlas::{Atlas, Cell, Level, Object, Spot, Thing, Tile};

const GOLD_IN_A_CHEST: i32 = 20;

/// The whole save. It holds no level, only what the player did to each.
#[derive(Save, Load)]
pub struct Progress {
    area: String,
    cell: Cell,
    records: AreaRecords<Change, 1024>,
    pub bag: Variables<i32, 128>,
}

#[derive(Clone, Copy, Save, Load)]
enum Change {
    Taken,
    Opened,
    Moved(Cell),
}

pub struct Game<'a> {
    atlas: &'a Atlas,
    pub progress: Progress,
    /// What the player has not been told yet.
    pub news: Vec<String>,
    level: usize,
    /// Those of the current level alone: as authored, with the records applied.
    objects: Vec<Object>,
}

impl<'a> Game<'a> {
    pub fn new(atlas: &'a Atlas) -> Self {
        let (area, cell) = (atlas.levels[atlas.start.level].name.clone(), atlas.start.cell);
        Self::resume(atlas, Progress { area, cell, records: AreaRecords::new(), bag: Variables::new() })
    }

    /// The world may have been edited since the save, so the player's place may be gone or walled in.
    pub fn resume(atlas: &'a Atlas, progress: Progress) -> Self {
        let level = atlas.levels.iter().position(|level| level.name == progress.area);
        let spot = level.and_then(|level| Some(Spot { level, cell: atlas.levels[level].nearest_open(progress.cell)? }));
        let mut game = Self { atlas, progress, news: Vec::new(), level: 0, objects: Vec::new() };
        if spot.is_none() {
            game.news.push(format!("{} is no longer there, so you are back at the start.", game.progress.area));
        }
        game.enter(spot.unwrap_or(atlas.start));
        game
    }

    pub fn level(&self) -> &'a Level {
        &self.atlas.levels[self.level]
    }

    /// Builds a level from its assets, and applies its records.
    fn enter(&mut self, spot: Spot) {
        (self.level, self.progress.cell) = (spot.level, spot.cell);
        let level = self.level();
        self.progress.area.clone_from(&level.name);
        self.objects.clone_from(&level.objects);
        let missing = self.progress.records.apply(&level.name, |id, change| {
            let index = self.objects.iter().position(|object| object.id == id);
            index.map(|index| apply(&mut self.objects, index, change)).is_some()
        });
        if missing > 0 {
            self.news.push(format!("{} has been rebuilt: {missing} of the things you changed are gone.", level.name));
        }
    }

    /// Takes one step, or acts on what is in the way. Returns whether that led to another level.
    pub fn step(&mut self, direction: Cell) -> savegame::Result<bool> {
        let from = Spot { level: self.level, cell: self.progress.cell };
        let Some(to) = self.atlas.step(from, direction) else { return Ok(false) };
        if to.level != from.level {
            self.enter(to);
            self.news.push(format!("You enter {}.", self.progress.area));
        } else if self.make_way(to.cell, direction)? {
            self.progress.cell = to.cell;
        }
        self.pick_up().map(|()| to.level != from.level)
    }

    /// Opens a chest or shoves a rat. Returns whether the cell can then be walked on.
    fn make_way(&mut self, cell: Cell, (dx, dy): Cell) -> savegame::Result<bool> {
        let Some(index) = self.object_at(cell) else { return Ok(true) };
        let beyond = (cell.0 + dx, cell.1 + dy);
        match self.objects[index].thing {
            Thing::Chest { is_open: false } => {
                self.change(index, Change::Opened)?;
                self.gain("Gold", GOLD_IN_A_CHEST).map(|()| false)
            }
            Thing::Rat if self.level().is_open(beyond) && self.object_at(beyond).is_none() => {
                self.news.push("The rat backs away.".to_owned());
                self.change(index, Change::Moved(beyond)).map(|()| true)
            }
            // A cornered rat lets the player by, so that none can block a door for good.
            Thing::Rat | Thing::Item { .. } | Thing::Teleport { .. } => Ok(true),
            Thing::Chest { is_open: true } => Ok(false),
        }
    }

    fn pick_up(&mut self) -> savegame::Result<()> {
        while let Some(index) = self.object_at(self.progress.cell)
            && let Thing::Item { name, count } = self.objects[index].thing.clone()
        {
            self.change(index, Change::Taken)?;
            self.gain(&name, count)?;
        }
        Ok(())
    }

    /// Every change to a level goes through its record, so the two cannot disagree.
    fn change(&mut self, index: usize, change: Change) -> savegame::Result<()> {
        self.progress.records.set(&self.progress.area, &self.objects[index].id, change)?;
        apply(&mut self.objects, index, &change);
        Ok(())
    }

    fn gain(&mut self, item: &str, count: i32) -> savegame::Result<()> {
        let held = self.progress.bag.get(item).copied().unwrap_or(0);
        self.progress.bag.set(item, held.saturating_add(count))?;
        self.news.push(format!("You find {count} {item}."));
        Ok(())
    }

    fn object_at(&self, cell: Cell) -> Option<usize> {
        self.objects.iter().position(|object| object.cell == cell)
    }

    /// The level, out to `reach` columns and rows from the player.
    pub fn picture(&self, reach: Cell) -> Vec<String> {
        let (x, y) = self.progress.cell;
        let row = |y| (x - reach.0..=x + reach.0).filter_map(|x| self.symbol((x, y))).collect::<String>();
        (y - reach.1..=y + reach.1).map(row).filter(|row| !row.is_empty()).collect()
    }

    fn symbol(&self, cell: Cell) -> Option<char> {
        Some(match (self.object_at(cell).map(|index| &self.objects[index].thing), self.level().tile(cell)?) {
            _ if cell == self.progress.cell => '@',
            (Some(Thing::Item { name, .. }), _) if name == "Gold" => '$',
            (Some(Thing::Item { .. }), _) => '!',
            (Some(Thing::Chest { is_open: false }), _) => 'C',
            (Some(Thing::Chest { is_open: true }), _) => 'c',
            (Some(Thing::Rat), _) => 'r',
            (Some(Thing::Teleport { .. }), _) => 'O',
            (None, Tile::Wall) => '#',
            (None, Tile::Water) => '~',
            (None, Tile::Floor) => '.',
        })
    }
}

fn apply(objects: &mut Vec<Object>, index: usize, change: &Change) {
    match *change {
        Change::Taken => _ = objects.remove(index),
        Change::Opened => objects[index].thing = Thing::Chest { is_open: true },
        Change::Moved(cell) => objects[index].cell = cell,
    }
}
