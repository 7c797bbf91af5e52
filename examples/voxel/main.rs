//! A voxel world that streams through a region store, with items that are tracked across it.
//!
//! `cargo run --release --example voxel -- [REGION.mca] [--out DIR]`

mod anvil;
mod folder;
mod game;
mod items;
mod quicksave;
mod terrain;
#[cfg(test)]
mod tests;
mod verify;
mod walk;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use savegame::regions::{Store, Xy};

use game::Game;
use terrain::Terrain;
use walk::Expected;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Walks a player across a voxel world, undoes a disaster with a quickload, then reopens the store and
/// checks every voxel and reference.
#[derive(Parser)]
#[command(name = "voxel")]
struct Arguments {
    /// A Minecraft region from before 1.13. Without one, terrain is generated
    #[arg(value_name = "REGION.mca")]
    region: Option<PathBuf>,

    /// Where to keep the store: a new or empty folder, or that of an earlier run, whose world is
    /// replaced. Without it, a temporary folder is used
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn main() -> ExitCode {
    // Unlike `println!`, this lets the run finish when its output is closed, as by `head`.
    let mut say = |line: String| _ = writeln!(std::io::stdout(), "{line}");
    match run(&Arguments::parse(), &mut say) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments, say: &mut impl FnMut(String)) -> Outcome<()> {
    let (terrain, source) = match &arguments.region {
        Some(path) => (anvil::read(path)?, "imported"),
        None => (terrain::generate(8), "generated"),
    };
    let voxels: usize = terrain.values().map(terrain::Chunk::voxels).sum();
    say(format!("{source} {} chunks ({voxels} voxels)", terrain.len()));
    match &arguments.out {
        Some(folder) => play_and_verify(folder, terrain, say),
        None => play_and_verify(tempfile::tempdir()?.path(), terrain, say),
    }
}

fn play_and_verify(folder: &Path, terrain: Terrain, say: &mut impl FnMut(String)) -> Outcome<()> {
    let expected = play(folder, terrain, say)?;
    let store = Store::open(folder, Xy::new())?;
    say(format!("reopened the store: all {} voxels are right", verify::voxels(&store, &expected)?));
    say(format!("every reference is right: the map leads to {}", verify::references(&store, &expected)?));
    Ok(store.close()?)
}

fn play(folder: &Path, terrain: Terrain, say: &mut impl FnMut(String)) -> Outcome<Expected> {
    folder::claim(folder)?;
    let store = Store::open(folder, Xy::new())?;
    Game::create(&store, &terrain)?;
    let mut game = Game::open(&store)?;
    let expected = walk::walk(&mut game, terrain, say)?;
    let game::Traffic { loads, writes, most_loaded } = game.traffic;
    say(format!("the walk took {loads} chunk loads and {writes} chunk writes, with at most {most_loaded} in memory"));

    let copying = quicksave::start(&store, folder)?;
    say(format!("quicksaved, and meanwhile a fire burnt the journal and {} chunks", walk::burn(&mut game, &expected)?));
    store.maintain()?;
    copying.join().map_err(|_| "the quicksave's thread panicked")??;
    store.close()?;
    quicksave::load(folder)?;
    say("quickloaded".to_owned());
    Ok(expected)
}
