//! Reading blueprints.

use base64::Engine;
use serde_json::{Value, json};

use super::*;
use crate::game::{Combinator, Operand, Setting};

const VERSION_2: u64 = 2 << 48;

fn import(json: &Value) -> (World, Arc<Rules>) {
    game(&blueprint::parse(&json.to_string()).unwrap())
}

fn exported(json: &Value) -> String {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    zlib.write_all(json.to_string().as_bytes()).unwrap();
    format!("0{}", base64::engine::general_purpose::STANDARD.encode(zlib.finish().unwrap()))
}

fn entity(name: &str, x: f64, mut rest: Value) -> Value {
    rest["name"] = name.into();
    rest["position"] = json!({"x": x, "y": 0.5});
    rest
}

fn two_poles(first: Value, second: Value, mut rest: Value) -> Value {
    rest["entities"] = json!([entity("pole", 0.5, first), entity("pole", 3.0, second)]);
    json!({"blueprint": rest})
}

fn numbered_poles() -> Value {
    let second = json!({"entity_number": 4, "neighbours": [9]});
    two_poles(json!({"entity_number": 9, "neighbours": [4]}), second, json!({}))
}

#[test]
fn the_built_in_factory_is_saved_to_the_file_given() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("factory.sav");
    let printed = factory(&["--out", path.to_str().unwrap()]).unwrap();
    assert!(printed.contains(&format!("size: {} bytes", path.metadata().unwrap().len())), "{printed}");
    let (world, rules) = game(&[builtin::blueprint()]);
    assert!(rules.loader().load::<World>(path).unwrap().0 == world);
}

#[test]
fn every_style_of_reference_gives_the_same_wires() {
    let (world, _) = import(&numbered_poles());
    let poles: Vec<_> = surface(&world).entities.iter().collect();
    assert_eq!((poles[0].1.wires[0].target, poles[1].1.wires[0].target), (poles[1].0, poles[0].0));
    for style in [
        two_poles(json!({"neighbours": ["2.5,0"]}), json!({"neighbours": ["-2.5,0"]}), json!({})),
        two_poles(json!({}), json!({}), json!({"wires": [["0,0", 5, "2.5,0", 5]]})),
        two_poles(json!({"entity_number": 1}), json!({"entity_number": 2}), json!({"wires": [[1, 5, 2, 5]]})),
    ] {
        assert_eq!(import(&style).0, world);
    }
}

#[test]
fn an_exported_book_imports_every_blueprint_in_it() {
    let inner = json!({"blueprint_book": {"blueprints": [numbered_poles()]}});
    let book = json!({"blueprint_book": {"blueprints": [numbered_poles(), {"upgrade_planner": {}}, inner]}});
    let printed = factory(&[&exported(&book), "--ticks", "10", "--reload-every", "5"]).unwrap();
    assert!(printed.starts_with("blueprints: 2\nentities: 4\nreferences: 4\n"), "{printed}");
}

#[test]
fn a_schedule_finds_the_locomotive_and_not_the_rail_under_it() {
    let entities = [entity("straight-rail", 1.0, json!({})), entity("locomotive", 1.0, json!({}))];
    let (world, rules) = import(&json!({"blueprint": {"entities": entities, "schedules": [{"locomotives": ["0,0"]}]}}));
    let surface = surface(&world);
    let prototype = surface.entities[surface.schedules[0].locomotives[0]].prototype;
    assert_eq!(rules.name(prototype), "locomotive");
}

#[test]
fn an_offset_finds_a_train_that_stands_between_sixteenths_of_a_tile() {
    // Halves round to the even sixteenth, and the corner is rounded by itself.
    for (corner, train, offset) in [
        (0.0, 6.03125, "6,0"),
        (0.0, 6.09375, "6.125,0"),
        (-3.97265625, 2.0390625, "6.0625,0"),
        (-3.96484375, 2.02734375, "5.9375,0"),
        (0.03125, 6.0625, "6.03125,0"),
        (0.0, 6.0, "6,0,f00d"),
        // These are positions, and not offsets from the corner.
        (2.0, 6.0, "6,0.5,f00d"),
        (2.0, 4.0, "4,0.5"),
    ] {
        let entities = [("cargo-wagon", corner), ("straight-rail", 6.0), ("locomotive", train)];
        let entities = entities.map(|(name, x)| entity(name, x, json!({})));
        let json = json!({"blueprint": {"entities": entities, "schedules": [{"locomotives": [offset]}]}});
        assert_eq!(blueprint::parse(&json.to_string()).unwrap()[0].schedules[0].locomotives, [2], "{offset}");
    }
}

#[test]
fn a_hash_chooses_among_the_entities_at_one_place() {
    let target = |reference: &str| {
        let loader = |x| {
            let rest = json!({"drop_position": {"x": x, "y": 0}, "filter_mode": "blacklist", "neighbours": ["-2,0"]});
            entity("loader", 2.5, rest)
        };
        let pole = entity("pole", 0.5, json!({"connections": {"1": {"red": [{"entity_rel": reference}]}}}));
        let json = json!({"blueprint": {"entities": [pole, loader(-0.25), loader(0.25)]}});
        blueprint::parse(&json.to_string()).map(|blueprints| blueprints[0].entities[0].wires[0].target)
    };
    assert_eq!((target("2,0,09c9"), target("2,0,d473")), (Ok(1), Ok(2)));
    assert!(target("2,0,0000").unwrap_err().contains("none of the entities at (2.5, 0.5) has the hash `0000`"));
}

#[test]
fn both_formats_of_a_combinator_import_alike() {
    let signal = json!({"type": "virtual", "name": "signal-A"});
    let old = json!({"first_signal": signal, "constant": 7, "output_signal": signal});
    let new = json!({"conditions": [{"first_signal": signal, "constant": 7}], "outputs": [{"signal": signal}]});
    let [old, new] = [(old, 2, 1 << 48), (new, 4, VERSION_2)].map(|(conditions, direction, version)| {
        let rest = json!({"direction": direction, "control_behavior": {"decider_conditions": conditions}});
        let (mut world, _) =
            import(&json!({"blueprint": {"version": version, "entities": [entity("decider", 0.5, rest)]}}));
        std::mem::take(&mut surface_mut(&mut world).entities)
    });
    assert_eq!(old, new);
    let control = new.values().next().unwrap().control.as_ref().unwrap();
    let Some(Combinator::Decider { conditions, .. }) = &control.combinator else { panic!("{control:?}") };
    assert_eq!(conditions[0].right, Operand::Constant(7));
}

#[test]
fn keys_without_a_field_are_kept() {
    let rest = json!({"color": {"hue": 3}, "orientation": 0.25});
    let (world, _) = import(&json!({"blueprint": {"entities": [entity("modded", 0.5, rest)]}}));
    let settings = surface(&world).entities.values().next().unwrap().settings.as_ref().unwrap();
    let kept: Vec<_> =
        settings.properties.iter().map(|kept| (&*world.names[usize::from(kept.key.0)], &kept.value)).collect();
    assert_eq!(kept, [("color", &Setting::Json(r#"{"hue":3}"#.into())), ("orientation", &Setting::Number(0.25))]);
}

#[test]
fn a_bad_blueprint_is_told_what_is_wrong_and_where() {
    let first = |rest| two_poles(rest, json!({"entity_number": 2}), json!({})).to_string();
    let string = exported(&numbered_poles());
    for (text, message) in [
        (String::new(), "it is empty"),
        ("hello".into(), "neither JSON"),
        ("{\"blueprint\": ".into(), "JSON is malformed"),
        ("{}".into(), "no `blueprint`"),
        (r#"{"upgrade_planner": {}}"#.into(), "holds no blueprint"),
        (r#"{"blueprint": {"entities": 3}}"#.into(), "`entities` is not a list"),
        (r#"{"blueprint": {"entities": [{"name": "a"}]}}"#.into(), "entities[0]: `position` is missing"),
        (string[..41].into(), "cut short"),
        (first(json!({"direction": 9})), "entities[0]: `direction` is 9"),
        (first(json!({"entity_number": 2})), "both have the number 2"),
        (first(json!({"neighbours": [7]})), "entities[0]: it refers to entity number 7"),
        (first(json!({"neighbours": ["1,1"]})), "at (1.5, 1.5), where there is none"),
        (first(json!({"neighbours": ["1e30,0"]})), "off the map"),
        (first(json!({"connections": {"1": {"red": [3]}}})), "red[0]: it has no `entity_id`"),
        (two_poles(json!({}), json!({}), json!({"wires": [[1, 2]]})).to_string(), "wires[0]: a wire is written as"),
    ] {
        let problem = blueprint::parse(&text).unwrap_err();
        assert!(problem.contains(message), "{problem}");
    }
    assert!(factory(&["no-such.json"]).unwrap_err().starts_with("cannot read no-such.json"));
}

#[test]
fn the_save_never_replaces_its_own_blueprint() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, numbered_poles().to_string()).unwrap();
    let path = file.path().to_str().unwrap();
    assert!(factory(&[path, "--out", path]).unwrap_err().contains("would replace the blueprint"));
    assert!(factory(&[path, "--ticks", "0"]).is_ok());
}
