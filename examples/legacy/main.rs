//! A farming game that moves to savegame from serde JSON and bitcode, and keeps its players' saves.

mod old;

use std::path::{Path, PathBuf};

use clap::Parser;
use savegame::{Load, Loader, Result, Save};

/// The history starts before the move: version 1 is the JSON file, and version 2 the bitcode one.
#[derive(Save, Load, Debug, PartialEq)]
struct Farm {
    #[until(2, name = "farmer_name")]
    farmer: String,
    #[until(3, name = "coins", ty = u16, convert = |coins| u64::from(coins) * 100)]
    pennies: u64,
    #[since(2, default = 1)]
    day: u32,
    plots: Vec<Plot>,
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(3, Weeds => Bare)]
enum Plot {
    Bare,
    Crop {
        kind: String,
        age: u8,
        #[since(3, default = true)]
        watered: bool,
    },
}

fn loader() -> Loader {
    Loader::new().legacy(old::from_json).legacy(old::from_bitcode)
}

fn committed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("legacy/saves").join(name)
}

/// Loads a farm in any of the game's three formats, and prints it.
#[derive(Parser)]
struct Arguments {
    /// The save to load. Without one, the two old saves beside this example are loaded.
    save: Option<PathBuf>,
    /// Save the farm here, in today's format.
    #[arg(long, requires = "save")]
    out: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { save, out } = Arguments::parse();
    let paths = save.map_or_else(|| vec![committed("farm.json"), committed("farm.bin")], |path| vec![path]);
    for path in paths {
        let (farm, report) = loader().load::<Farm>(&path)?;
        println!("{}: {farm:?}", path.display());
        report.to_string().lines().for_each(|line| println!("  - {line}"));
        if let Some(out) = &out {
            savegame::save(out, &farm)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use savegame::ErrorKind;
    use savegame_test_support::assert_mentions;

    use super::*;

    fn farm(pennies: u64, day: u32) -> Farm {
        let crop = Plot::Crop { kind: "turnip".into(), age: 3, watered: true };
        Farm { farmer: "Hazel".into(), pennies, day, plots: vec![Plot::Bare, crop, Plot::Bare] }
    }

    #[test]
    fn both_old_formats_load_through_the_history_and_are_saved_in_the_new_one() {
        let folder = tempfile::tempdir().unwrap();
        for (name, expected) in [("farm.json", farm(25_000, 1)), ("farm.bin", farm(90_000, 41))] {
            let (loaded, report) = loader().load::<Farm>(committed(name)).unwrap();
            assert_eq!((&loaded, report.legacy), (&expected, true));

            let path = folder.path().join("farm.sav");
            savegame::save(&path, &loaded).unwrap();
            let (again, report) = loader().load::<Farm>(&path).unwrap();
            assert_eq!((again, report.is_empty()), (expected, true));
        }
    }

    #[test]
    fn an_old_save_that_was_cut_short_is_refused_with_each_parsers_reason() {
        let json = std::fs::read(committed("farm.json")).unwrap();
        let error = loader().from_bytes::<Farm>(&json[..json.len() / 2]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotASave);
        assert_mentions(&error, &["EOF while parsing", "no FARM signature"]);
    }
}
