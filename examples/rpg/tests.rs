//! Scripted play-throughs.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use savegame_test_support::real_data;

use crate::atlas::{Atlas, Level, Spot, Thing};
use crate::terminal::Terminal;
use crate::{Options, Result, ldtk, run};

/// A world, and a save folder that lasts from one run of the game to the next.
struct Player {
    world: Option<PathBuf>,
    saves: tempfile::TempDir,
}

impl Player {
    fn new(world: Option<PathBuf>) -> Self {
        Self { world, saves: tempfile::tempdir().unwrap() }
    }

    fn try_play(&self, script: &str) -> Result<String> {
        let (options, mut output) =
            (Options { world: self.world.clone(), saves: Some(self.saves.path().into()) }, Vec::new());
        run(options, Terminal::new(&mut script.as_bytes(), &mut output, false))?;
        Ok(String::from_utf8(output)?)
    }

    /// Runs the game, and checks that it prints these things in this order.
    #[track_caller]
    fn play(&self, script: &str, expected: &[&str]) -> String {
        let output = self.try_play(script).unwrap();
        expected.iter().fold(&*output, |rest, part| {
            rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{output}")).1
        });
        output
    }
}

#[test]
fn every_level_is_as_it_was_left() {
    let player = Player::new(None);
    player.play(
        "ddss\n4ds\nddd\nw6d\nsave\nOn the road\n14dw\ns23a3s\nquit\n",
        &[
            "You find 5 Gold.",
            "You find 20 Gold.",
            "The rat backs away.",
            "You enter Road.",
            "Autosaving [====================] 100%",
            "1. ",
            "autosave-1",
            "Road, 25 gold, empty-handed",
            "Saved as `On the road`.",
            "You find 1 Sword.",
            "You enter Inn.",
            "> quit\nSaved as `autosave-",
        ],
    );
    let inn = "\
-- Inn --
################
#..............#
#...............
#..c.......r...#
#..............#
#######@########";
    player.play(
        "bag\n3w9d\nload On the road\nbag\n",
        &[
            "Loaded `autosave-",
            inn,
            "You carry 25 Gold, 1 Sword.",
            "#....~~~...........#",
            "#....~~~......!....#",
            "You carry 25 Gold.",
        ],
    );
}

#[test]
fn the_menu_saves_loads_copies_renames_and_deletes() {
    let player = Player::new(None);
    player.play("dd\nsave ../Act 1 🐉\nquicksave\n", &["Saved as `../Act 1 🐉`.", "Saved as `quicksave`."]);
    let output = player.play(
        "copy\n2\nTwin\nrename quicksave\nTwin\nrename Twin\nAct 2\ndelete quicksave\nn\ndelete ../Act 1 🐉\ny\nnew\nbag\nload\n2\nbag\nsaves\n",
        &["Done.", "already a slot named `Twin`", "Done.", "Kept.", "Done.", "You carry nothing.", "Loaded `Act 2`.", "You carry 5 Gold."],
    );
    let menu = output.split_once("> saves\n").unwrap().1;
    assert!(menu.starts_with(" 1. ########   quicksave\n    #..@....   Inn, 5 gold, empty-handed\n"), "{menu}");
    assert!(menu.contains("played 0:0") && menu.contains("version 1.0.0") && !menu.contains("Act 1"), "{menu}");
}

#[test]
fn a_damaged_save_loads_from_its_backup_and_is_kept() {
    let player = Player::new(None);
    player.play("dd\nsave hero\nss\nsave hero\n", &["You find 20 Gold."]);
    let path = player.saves.path().join("hero.sav");
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 5]).unwrap();
    player.play(
        "bag\nsaves\nsave hero\n",
        &["Loaded the backup of `hero`", "You carry 5 Gold.", "hero (damaged)", "It is kept as", "hero.2.kept"],
    );
}

#[test]
fn bad_input_is_explained_and_the_game_goes_on() {
    let refusal = "no such command";
    Player::new(None).play(
        "dance\n99999999999999999999d\n3\né\nload nobody\nquickload\nsave\n\ndd\nrename",
        &[
            refusal,
            refusal,
            refusal,
            refusal,
            "no slot named `nobody`",
            "`quicksave`",
            "no saves yet",
            "5 Gold",
            "Saved as",
        ],
    );
    for (file, problem) in [("missing.ldtk", "missing.ldtk: "), ("Cargo.toml", "not an LDtk world")] {
        let player = Player::new(Some(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)));
        assert!(player.try_play("").unwrap_err().to_string().contains(problem));
    }
}

/// Writes an LDtk world of one corridor, with gold in these columns.
fn corridor(path: &Path, gold: &[i32]) {
    let entity = |kind, x| {
        let fields = [serde_json::json!({"__identifier": "type", "__value": "Gold"})];
        serde_json::json!({"__identifier": kind, "__grid": [x, 0], "iid": format!("id-{x}"), "fieldInstances": fields})
    };
    let entities: Vec<_> = gold.iter().map(|&x| entity("Item", x)).chain([entity("Player", 0)]).collect();
    let layer = serde_json::json!({
        "__type": "IntGrid", "__cWid": 6, "__cHei": 1, "__gridSize": 16,
        "intGridCsv": [0, 0, 0, 0, 0, 1], "entityInstances": entities,
    });
    let level = serde_json::json!({"identifier": "Corridor", "worldX": 0, "worldY": 0, "layerInstances": [layer]});
    std::fs::write(path, serde_json::json!({"levels": [level]}).to_string()).unwrap();
}

#[test]
fn a_level_can_lose_an_object_and_get_it_back_and_other_worlds_leave_its_saves_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut player = Player::new(Some(file.path().into()));
    corridor(file.path(), &[1, 2]);
    player.play("3d\n", &["@$$..#", "...@.#"]);
    corridor(file.path(), &[2, 4]);
    player.play("", &["...@$#", "1 of the things you changed are gone"]);

    let world = player.world.take();
    player.play("s15d\na\nd\na\nd\nsaves\n", &["-- Inn --", "autosave-1 (another game's)"]);
    player.world = world;
    corridor(file.path(), &[1, 2, 4]);
    player.play("", &["...@$#"]);
}

/// A level of one open row, with these entities from its left end. Each is at the same position.
fn room(name: &str, entities: &[(&str, &str)]) -> serde_json::Value {
    let entities = entities.iter().zip(0..).map(|(&(kind, to), x)| {
        let destination = serde_json::json!({"__identifier": "destination", "__value": {"entityIid": to}});
        let iid = format!("{name} {kind}");
        serde_json::json!({"__identifier": kind, "__grid": [x, 1], "iid": iid, "fieldInstances": [destination]})
    });
    let layer = serde_json::json!({
        "__type": "IntGrid", "__cWid": 3, "__cHei": 1, "__gridSize": 16,
        "intGridCsv": [0, 0, 0], "entityInstances": entities.collect::<Vec<_>>(),
    });
    serde_json::json!({"identifier": name, "worldX": -1, "worldY": -1, "layerInstances": [layer]})
}

fn project_file(project: &serde_json::Value) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, project.to_string()).unwrap();
    path
}

#[test]
fn each_world_of_a_project_has_its_own_layout_and_only_a_teleport_joins_them() {
    let (yard, gate) = (room("Yard", &[("Player", "")]), room("Gate", &[("Item", ""), ("Teleport", "Cave Teleport")]));
    let (cave, pit) = (room("Cave", &[("Teleport", "Gate Teleport"), ("Player", "")]), room("Pit", &[("Item", "")]));
    let file = project_file(&serde_json::json!({"levels": [], "worldLayout": null, "worlds": [
        {"worldLayout": "LinearHorizontal", "levels": [yard, gate]},
        {"worldLayout": "LinearVertical", "levels": [cave, pit]},
    ]}));
    let atlas = ldtk::read(&file).unwrap();
    assert_eq!(atlas.start, Spot { level: 0, cell: (0, 0) });
    assert_eq!(atlas.step(atlas.start, (0, 1)), None, "the pit is below the cave, and not below the yard");
    assert_eq!(atlas.step(Spot { level: 2, cell: (2, 0) }, (1, 0)), None);

    let player = Player::new(Some(file.to_path_buf()));
    player.play("4d\ns\n", &["-- Yard --", "You enter Gate.", "You enter Cave.", "You enter Pit.", "You find"]);
    player.play("bag\n", &["-- Pit --", "You carry 2 Trinket."]);
}

#[test]
fn a_project_of_one_world_can_be_linear_too_and_its_levels_need_names_of_their_own() {
    let read = |second| {
        let levels = [room("Yard", &[("Player", "")]), room(second, &[])];
        ldtk::read(&project_file(&serde_json::json!({"worldLayout": "LinearVertical", "levels": levels, "worlds": []})))
    };
    let atlas = read("Cellar").unwrap();
    assert_eq!(atlas.step(atlas.start, (0, 1)), Some(Spot { level: 1, cell: (0, 0) }));
    assert!(read("Yard").err().unwrap().to_string().contains("two levels are named Yard"));
}

/// The shortest walk to a spot that `is_goal` accepts.
fn route(atlas: &Atlas, from: Spot, is_goal: impl Fn(Spot) -> bool) -> Option<(String, Spot)> {
    let (mut queue, mut seen) = (VecDeque::from([(String::new(), from)]), HashSet::from([from]));
    while let Some((walk, spot)) = queue.pop_front() {
        if is_goal(spot) {
            return Some((walk, spot));
        }
        for (letter, direction) in [('w', (0, -1)), ('a', (-1, 0)), ('s', (0, 1)), ('d', (1, 0))] {
            let next = atlas.step(spot, direction).filter(|&next| seen.insert(next));
            queue.extend(next.map(|next| (format!("{walk}{letter}"), next)));
        }
    }
    None
}

#[test]
fn in_each_ldtk_world_what_was_taken_stays_taken() {
    for version in ["0.6.0", "0.9.3", "1.0.0", "1.5.3"] {
        let Some(path) = real_data(&format!("ldtk/gridvania-{version}.ldtk")) else { return };
        let (atlas, player) = (ldtk::read(&path).unwrap(), Player::new(Some(path)));
        let items = atlas.levels.iter().enumerate().flat_map(|(level, Level { objects, .. })| {
            let items = objects.iter().filter(|object| matches!(object.thing, Thing::Item { .. }));
            items.map(move |object| Spot { level, cell: object.cell })
        });
        let mut left: Vec<_> = items.collect();
        let (total, mut tour, mut here) = (left.len(), String::new(), atlas.start);
        while let Some((walk, spot)) = route(&atlas, here, |spot| left.contains(&spot)) {
            left.retain(|&item| item != spot);
            (tour, here) = (tour + &walk + "\n", spot);
        }
        tour += &route(&atlas, here, |spot| spot == atlas.start).unwrap().0;
        let script = tour + "\nbag\n";

        let (first, second) = (player.play(&script, &["You enter", "Autosaving"]), player.play(&script, &["Loaded"]));
        let found = first.matches("You find").count();
        assert!(found == total - left.len() && found >= 20, "{version}: {found} of {total}");
        assert_eq!(second.matches("You find").count(), 0);
        let bag = |output: &str| output.lines().find(|line| line.starts_with("You carry")).unwrap().to_owned();
        assert_eq!(bag(&first), bag(&second));
    }
}
