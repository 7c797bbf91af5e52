//! One hero through five releases of a game, each of which left a save that the last one loads.
//!
//! The game numbers its changes by release. A real one keeps only today's code, `release5.rs`.

mod release1;
mod release2;
mod release3;
mod release4;
mod release5;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use clap::Parser;
use savegame::{Loader, Result};

use release5::Hero;

/// Loads the committed save of each release, and prints what changed on the way.
#[derive(Parser)]
struct Arguments {
    /// First write the saves again, each with the code of its own release.
    #[arg(long)]
    rewrite: bool,
}

fn save_path(release: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("evolution/saves/release{release}.sav"))
}

fn rewrite() -> Result<()> {
    savegame::save(save_path(1), &release1::played())?;
    savegame::save(save_path(2), &release2::played())?;
    savegame::save(save_path(3), &release3::played())?;
    savegame::save(save_path(4), &release4::played())?;
    savegame::save(save_path(5), &release5::played())
}

fn main() -> Result<()> {
    if Arguments::parse().rewrite {
        rewrite()?;
    }
    let mut loader = Loader::new();
    for release in 1..=5 {
        let (hero, report) = loader.load::<Hero>(save_path(release))?;
        let Hero { name, health, mana, defence, weapon, spells, .. } = &hero;
        let held = hero.pack.get(hero.held).map_or("nothing", |item| &item.name);
        println!("Release {release}: {}, health {health}, mana {mana}, defence {defence}, {held} in hand", name.given);
        println!("  {weapon:?}, {spells:?}");
        report.to_string().lines().for_each(|line| println!("  - {line}"));
    }
    Ok(())
}
