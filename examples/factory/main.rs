//! Imports a Factorio blueprint into an arena of entities, saves it, loads it and compares the two.
//!
//! ```text
//! cargo run --release --example factory
//! cargo run --release --example factory -- BLUEPRINT.json --out factory.sav
//! ```

mod blueprint;
mod builtin;
mod import;
#[cfg(test)]
mod tests;
mod world;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use world::{Connector, World};

/// Imports a Factorio blueprint, saves it, loads it, and fails unless the two are equal.
#[derive(Parser)]
#[command(name = "factory")]
struct Arguments {
    /// A blueprint or a book: a file of JSON or of an exported string, the string itself, or `-` for
    /// standard input. Without it, the example builds a factory of its own.
    blueprint: Option<PathBuf>,
    /// Keeps the save in this file. Without it, the save is made in memory.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run(&Arguments::parse(), &mut std::io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    let world = match &arguments.blueprint {
        Some(source) => import_from(source, arguments.out.as_deref())?,
        None => import::world(&[builtin::blueprint()])?,
    };
    print_counts(&world, out)?;

    let start = Instant::now();
    let (size, saved, loaded): (u64, Instant, World) = match &arguments.out {
        Some(path) => {
            savegame::save(path, &world)?;
            (path.metadata()?.len(), Instant::now(), savegame::load(path)?)
        }
        None => {
            let bytes = savegame::to_bytes(&world)?;
            (bytes.len() as u64, Instant::now(), savegame::from_bytes(&bytes)?)
        }
    };
    let (save_time, load_time) = (saved - start, saved.elapsed());
    let place = arguments.out.as_ref().map_or("in memory".into(), |path| format!("synced to {}", path.display()));
    writeln!(out, "size: {size} bytes\nsave: {save_time:.2?} ({place})\nload: {load_time:.2?}")?;
    if loaded != world {
        return Err("the loaded factory differs from the saved one".into());
    }
    Ok(writeln!(out, "The loaded factory equals the saved one.")?)
}

fn import_from(source: &Path, save: Option<&Path>) -> Result<World, String> {
    if let Some(Ok(save)) = save.map(Path::canonicalize)
        && source.canonicalize().is_ok_and(|source| source == save)
    {
        return Err(format!("the save would replace the blueprint {}; give --out another file", source.display()));
    }
    // An exported string is a `0`, then zlib data in base 64, which starts with `e`.
    let (name, text) = match source.to_str() {
        Some("-") => ("standard input".into(), std::io::read_to_string(std::io::stdin())),
        Some(text) if text.starts_with("0e") && !text.contains('.') && !source.exists() => {
            ("the blueprint string".into(), Ok(text.to_owned()))
        }
        _ => (source.display().to_string(), std::fs::read_to_string(source)),
    };
    let text = text.map_err(|error| format!("cannot read {name}: {error}"))?;
    let world = blueprint::parse(&text).and_then(|blueprints| import::world(&blueprints));
    world.map_err(|problem| format!("cannot import {name}: {problem}"))
}

/// A reference is one end of a wire, or a schedule's locomotive. Before version 2 of the game, a
/// power switch's cables are listed at one end only, so they are counted apart.
fn print_counts(world: &World, out: &mut dyn Write) -> std::io::Result<()> {
    let entities = || world.surfaces.iter().flat_map(|surface| surface.entities.values());
    let wires = || entities().flat_map(|entity| &entity.wires);
    let cables = wires().filter(|wire| matches!(wire.from, Connector::SwitchLeft | Connector::SwitchRight)).count();
    let schedules = world.surfaces.iter().flat_map(|surface| &surface.schedules);
    let locomotives: usize = schedules.map(|schedule| schedule.locomotives.len()).sum();
    writeln!(out, "blueprints: {}", world.surfaces.len())?;
    writeln!(out, "entities: {}", entities().count())?;
    writeln!(out, "references: {}", wires().count() - cables + locomotives)?;
    if cables > 0 {
        writeln!(out, "power switch cables: {cables}")?;
    }
    writeln!(out, "tiles: {}", world.surfaces.iter().map(|surface| surface.tiles.len()).sum::<usize>())
}
