//! Reading a project of one or more worlds from the LDtk level editor, from its version 0.6 on,
//! as a map seen from above.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::Result;
use crate::atlas::{Atlas, Cell, Level, Object, Spot, Thing, Tile};

const MOST_CELLS: usize = 1 << 22;

/// A project is one world itself, unless it has a list of them.
#[derive(Deserialize)]
struct Project {
    #[serde(flatten)]
    own: World,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World {
    levels: Vec<LdtkLevel>,
    world_layout: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLevel {
    identifier: String,
    world_x: i32,
    world_y: i32,
    #[serde(default)]
    world_depth: i32,
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    width: u16,
    #[serde(rename = "__cHei")]
    height: u16,
    #[serde(rename = "__gridSize")]
    cell_size: u16,
    int_grid_csv: Option<Vec<u32>>,
    /// What early versions have instead. Its values count from 0.
    #[serde(default)]
    int_grid: Vec<SparseCell>,
    entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SparseCell {
    coord_id: usize,
    v: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entity {
    #[serde(rename = "__identifier")]
    kind: String,
    #[serde(rename = "__grid")]
    cell: Cell,
    iid: Option<String>,
    field_instances: Vec<Value>,
}

pub fn read(path: &Path) -> Result<Atlas> {
    let text = std::fs::read(path)?;
    let project: Project = serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text))
        .map_err(|error| format!("this is not an LDtk world: {error}"))?;
    let (mut levels, mut player) = (Vec::<Level>::new(), None);
    let worlds = if project.worlds.is_empty() { vec![project.own] } else { project.worlds };
    for (world, World { levels: authored, world_layout }) in worlds.into_iter().enumerate() {
        // In a linear layout, levels have no position and follow each other.
        let mut next: Cell = (0, 0);
        for authored in authored {
            let (mut level, start) = authored.build(world)?;
            match world_layout.as_deref() {
                Some("LinearHorizontal") => (level.origin, next.0) = (next, next.0.saturating_add(level.size().0)),
                Some("LinearVertical") => (level.origin, next.1) = (next, next.1.saturating_add(level.size().1)),
                _ => {}
            }
            // A save knows a level by its name.
            if levels.iter().any(|other| other.name == level.name) {
                return Err(format!("two levels are named {}; rename one", level.name).into());
            }
            // The game starts in the first world that has a player.
            if player.is_none_or(|spot: Spot| levels[spot.level].world == world) {
                player = start.map(|cell| Spot { level: levels.len(), cell }).or(player);
            }
            levels.push(level);
        }
    }
    let mut start = player.unwrap_or(Spot { level: 0, cell: (8, 8) });
    let cell = levels.get(start.level).and_then(|level| level.nearest_open(start.cell));
    start.cell = cell.ok_or("there is no level with room for the player")?;
    Ok(Atlas { levels, start })
}

impl LdtkLevel {
    /// The level, and the player's cell if it has one.
    fn build(self, world: usize) -> Result<(Level, Option<Cell>)> {
        let layers = self.layer_instances.ok_or("its levels are in separate files; save it as one file")?;
        let grid = layers.iter().find(|layer| layer.kind == "IntGrid" && layer.width > 0 && layer.cell_size > 1);
        let grid = grid.ok_or_else(|| format!("the level {} has no IntGrid layer of walls", self.identifier))?;
        let origin = (self.world_x / i32::from(grid.cell_size), self.world_y / i32::from(grid.cell_size));
        let (name, depth, mut player) = (self.identifier, self.world_depth, None);
        let mut level = Level { name, world, origin, depth, rows: grid.rows()?, objects: Vec::new() };

        for entity in layers.iter().flat_map(|layer| &layer.entity_instances) {
            // An entity that stands on the ground has its anchor in the ground's own cell.
            let Some(cell) = level.nearest_open((entity.cell.0, entity.cell.1.saturating_sub(1))) else { continue };
            if entity.kind == "Player" {
                player = Some(cell);
            }
            level.objects.extend(entity.thing().map(|thing| Object { id: entity.id(), cell, thing }));
        }
        Ok((level, player))
    }
}

impl Layer {
    fn rows(&self) -> Result<Vec<Vec<Tile>>> {
        let size = usize::from(self.width) * usize::from(self.height);
        if size > MOST_CELLS {
            return Err(format!("a level has more than {MOST_CELLS} cells").into());
        }
        let mut values = self.int_grid_csv.clone().unwrap_or_default();
        values.resize(size, 0);
        for cell in self.int_grid.iter().filter(|_| self.int_grid_csv.is_none()) {
            *values.get_mut(cell.coord_id).ok_or("a cell is outside its level")? = cell.v.saturating_add(1);
        }
        let tile = |value: &u32| match value {
            0 => Tile::Floor,
            2 => Tile::Water,
            _ => Tile::Wall,
        };
        Ok(values.chunks(self.width.into()).map(|row| row.iter().map(tile).collect()).collect())
    }
}

impl Entity {
    /// Before version 1.0, an entity is known only by its place.
    fn id(&self) -> String {
        self.iid.clone().unwrap_or_else(|| format!("{:.32} {},{}", self.kind, self.cell.0, self.cell.1))
    }

    fn field(&self, name: &str) -> &Value {
        let field = self.field_instances.iter().find(|field| field["__identifier"] == name);
        field.map_or(&Value::Null, |field| &field["__value"])
    }

    fn thing(&self) -> Option<Thing> {
        match &*self.kind {
            "Item" => Some(Thing::Item {
                name: self.field("type").as_str().unwrap_or("Trinket").to_owned(),
                count: self.field("count").as_i64().and_then(|count| count.try_into().ok()).unwrap_or(1),
            }),
            "Chest" => Some(Thing::Chest { is_open: false }),
            "Enemy" | "Mob" => Some(Thing::Rat),
            "Teleport" => Some(Thing::Teleport { to: self.field("destination")["entityIid"].as_str()?.to_owned() }),
            _ => None,
        }
    }
}
