//! The levels as they were authored. None of this is saved.

/// A column and a row, counted from a level's top left corner.
pub type Cell = (i32, i32);

#[derive(Clone, Copy, PartialEq)]
pub enum Tile {
    Floor,
    Wall,
    Water,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Thing {
    Item {
        name: String,
        count: i32,
    },
    Chest {
        is_open: bool,
    },
    Rat,
    /// It leads to the object of this id, in whichever level.
    Teleport {
        to: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// It stays the same when the level is edited, so that records still find the object.
    pub id: String,
    pub cell: Cell,
    pub thing: Thing,
}

pub struct Level {
    pub name: String,
    /// Each world has coordinates of its own, so only a teleport leads to another.
    pub world: usize,
    /// Where its corner is in its world. Levels that touch at one depth are joined.
    pub origin: Cell,
    pub depth: i32,
    pub rows: Vec<Vec<Tile>>,
    pub objects: Vec<Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub level: usize,
    pub cell: Cell,
}

pub struct Atlas {
    pub levels: Vec<Level>,
    pub start: Spot,
}

impl Level {
    /// Its columns and rows.
    pub fn size(&self) -> Cell {
        (self.rows.first().map_or(0, Vec::len) as i32, self.rows.len() as i32)
    }

    pub fn tile(&self, (x, y): Cell) -> Option<Tile> {
        self.rows.get(usize::try_from(y).ok()?)?.get(usize::try_from(x).ok()?).copied()
    }

    pub fn is_open(&self, cell: Cell) -> bool {
        self.tile(cell).is_some_and(|tile| tile != Tile::Wall)
    }

    pub fn nearest_open(&self, to: Cell) -> Option<Cell> {
        let cells = self.rows.iter().zip(0..).flat_map(|(row, y)| (0..row.len() as i32).map(move |x| (x, y)));
        let distance = |&(x, y): &Cell| x.abs_diff(to.0).saturating_add(y.abs_diff(to.1));
        cells.filter(|&cell| self.is_open(cell)).min_by_key(distance)
    }
}

impl Atlas {
    /// Where one step leads, over a level's edge or through a teleport. `None` if a wall is in the way.
    pub fn step(&self, from: Spot, (dx, dy): Cell) -> Option<Spot> {
        let here = &self.levels[from.level];
        let (x, y) = (here.origin.0 + from.cell.0 + dx, here.origin.1 + from.cell.1 + dy);
        let at_this_depth = (0..self.levels.len())
            .filter(|&level| (self.levels[level].world, self.levels[level].depth) == (here.world, here.depth));
        let next = [from.level]
            .into_iter()
            .chain(at_this_depth)
            .map(|level| Spot { level, cell: (x - self.levels[level].origin.0, y - self.levels[level].origin.1) })
            .find(|spot| self.levels[spot.level].tile(spot.cell).is_some())
            .filter(|spot| self.levels[spot.level].is_open(spot.cell))?;
        Some(self.teleport_from(next).unwrap_or(next))
    }

    fn teleport_from(&self, spot: Spot) -> Option<Spot> {
        let to = self.levels[spot.level].objects.iter().find_map(|object| match &object.thing {
            Thing::Teleport { to } if object.cell == spot.cell => Some(to),
            _ => None,
        })?;
        self.levels.iter().enumerate().find_map(|(index, level)| {
            level.objects.iter().find(|object| object.id == *to).map(|object| Spot { level: index, cell: object.cell })
        })
    }
}
