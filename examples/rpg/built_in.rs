//! The map that needs no file.

use crate::atlas::{Atlas, Cell, Level, Object, Spot, Thing, Tile};

const INN: &str = "
################
#..$...........#
#...............
#..C.....r.....#
#..............#
#######.########";

const ROAD: &str = "
####################
#....~~~......s....#
.....~~~...........#
#.........r.....~~~#
#..$............~~k#
####################";

const CELLAR: &str = "
#######.########
#..............#
#.r..####...C..#
#....#p........#
################";

pub fn atlas() -> Atlas {
    let levels = vec![level("Inn", (0, 0), INN), level("Road", (16, 0), ROAD), level("Cellar", (0, 6), CELLAR)];
    Atlas { levels, start: Spot { level: 0, cell: (1, 1) } }
}

fn level(name: &str, origin: Cell, drawing: &str) -> Level {
    let mut level = Level { name: name.to_owned(), world: 0, origin, depth: 0, rows: Vec::new(), objects: Vec::new() };
    for (line, y) in drawing.trim().lines().zip(0..) {
        level.rows.push(line.chars().map(tile).collect());
        for (symbol, x) in line.chars().zip(0..) {
            level.objects.extend(thing(symbol).map(|thing| Object {
                id: format!("{symbol} {x},{y}"),
                cell: (x, y),
                thing,
            }));
        }
    }
    level
}

fn tile(symbol: char) -> Tile {
    match symbol {
        '#' => Tile::Wall,
        '~' => Tile::Water,
        _ => Tile::Floor,
    }
}

fn thing(symbol: char) -> Option<Thing> {
    let item = |name: &str, count| Thing::Item { name: name.to_owned(), count };
    Some(match symbol {
        '$' => item("Gold", 5),
        's' => item("Sword", 1),
        'k' => item("Key", 1),
        'p' => item("Potion", 2),
        'C' => Thing::Chest { is_open: false },
        'r' => Thing::Rat,
        _ => return None,
    })
}
