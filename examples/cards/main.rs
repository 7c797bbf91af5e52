//! A card battler whose first release's save loads in its second.
//!
//! Its cards are nested enums, its effects are trait objects that point at their owners, its units are in a slot map,
//! and its races come from a registry that is lent to the load. A real game keeps only today's code, `release2.rs`.

mod races;
mod release1;
mod release2;
mod rules;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use clap::Parser;
use savegame::{LoadReport, Loader, Result};

use races::Races;
use release2::Battle;

slotmap::new_key_type! {
    /// Finds a unit until it falls.
    pub struct UnitKey;
}

/// Loads a battle that the first release saved, and plays it out by the rules of the second.
#[derive(Parser)]
struct Arguments {
    /// First write the save again, with the code of the first release.
    #[arg(long)]
    rewrite: bool,
}

fn save_path() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cards/saves/release1.sav")
}

fn load(races: &Races) -> Result<(Battle, LoadReport)> {
    Loader::new().lend(races).load(save_path())
}

fn main() -> Result<()> {
    if Arguments::parse().rewrite {
        savegame::save(save_path(), &release1::played(&release1::races()))?;
    }
    let (mut battle, report) = load(&release2::races())?;
    report.to_string().lines().for_each(|line| println!("- {line}"));
    print!("{battle}");
    while let Some(card) = battle.play_turn() {
        print!("Played {card:?}\n{battle}");
    }
    Ok(())
}
