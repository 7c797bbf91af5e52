//! Runs a Factorio blueprint as a small simulation, and proves that saving it changes nothing: not
//! when it is reloaded, not for a player who joins, and no more than it must when a mod is updated.
//!
//! ```text
//! cargo run --release --example factory
//! cargo run --release --example factory -- BLUEPRINT.json --out factory.sav
//! cargo run --release --example factory -- BLUEPRINT.json --ticks 1000 --reload-every 50
//! ```
//!
//! Start with `game/world.rs`. `README.md` says how raw materials enter, and what is simplified.

mod blueprint;
mod builtin;
mod catalog;
mod checks;
mod game;
mod import;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use clap::Parser;
use savegame::content::Content;

use blueprint::Blueprint;
use checks::update::Update;
use game::{Connector, Rules, Totals, World};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Imports a Factorio blueprint and runs it through reloads, a joining player and a mod update. Fails
/// if a save changes anything.
#[derive(Parser)]
#[command(name = "factory")]
struct Arguments {
    /// A blueprint or a book: a file of JSON or of an exported string, the string itself, or `-` for
    /// standard input. Without it, the example builds a factory of its own.
    blueprint: Option<PathBuf>,
    /// Keeps the save of the imported factory in this file. Without it, the save is made in memory.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many ticks to simulate: 1000, or none if `--out` is the only option.
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Saves and loads the game every N ticks (50), or never with 0.
    #[arg(long, value_name = "N")]
    reload_every: Option<u32>,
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

fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let only_saves = arguments.out.is_some() && arguments.reload_every.is_none();
    let ticks = arguments.ticks.unwrap_or(if only_saves { 0 } else { 1000 });
    let reload_every = arguments.reload_every.unwrap_or(50);
    let blueprints = match &arguments.blueprint {
        Some(source) => read(source, arguments.out.as_deref())?,
        None => vec![builtin::blueprint()],
    };
    let rules = Rules::new(catalog::of(&blueprints), Content::builder())?;
    let world = import::world(&blueprints, &rules)?;
    print_counts(&world, out)?;
    save_and_load(&world, &rules, arguments.out.as_deref(), out)?;
    if ticks == 0 {
        return Ok(());
    }

    let new_world = || import::world(&blueprints, &rules).expect("it has been imported once");
    let (played, reloads) = checks::reload::check(new_world, &rules, World::step, ticks, reload_every)?;
    let Totals { supplied, moved, belt_steps, crafted, .. } = played.totals;
    writeln!(out, "\nticks: {ticks}\nreloads: {reloads}\nsupplied: {supplied} raw items")?;
    writeln!(out, "moved: {moved} items by inserters, and {belt_steps} steps along belts\ncrafted: {crafted} items")?;
    writeln!(out, "digest: {:032x}", savegame::digest(&played)?)?;
    if reloads > 0 {
        writeln!(out, "A run without reloads ends in the same digest.")?;
    }

    let checks::join::Joined { at_tick, inputs } = checks::join::check(world, &rules, World::step, ticks)?;
    writeln!(out, "\nA second game joins at tick {at_tick}, is fed the same {inputs} inputs, and stays in step.")?;

    let update = Update::of(&played, &rules)?;
    let (report, references) = update.check(&played, &rules)?;
    writeln!(out, "\nA mod update {}:", update.notes.join(", "))?;
    report.to_string().lines().try_for_each(|line| writeln!(out, "  {line}"))?;
    let checks::update::References { kept, stale } = references;
    writeln!(out, "{kept} references lead where they did, {stale} to removed entities are dead, and none is wrong.")?;
    Ok(writeln!(out, "Saving and loading the result again changes nothing.")?)
}

fn save_and_load(world: &World, rules: &Arc<Rules>, path: Option<&Path>, out: &mut dyn Write) -> Result<()> {
    let (mut saver, mut loader) = (rules.saver(), rules.loader());
    let start = Instant::now();
    let (size, saved, (loaded, _)): (u64, Instant, (World, _)) = match path {
        Some(path) => {
            saver.save(path, world)?;
            (path.metadata()?.len(), Instant::now(), loader.load(path)?)
        }
        None => {
            let bytes = saver.to_bytes(world)?;
            (bytes.len() as u64, Instant::now(), loader.from_bytes(&bytes)?)
        }
    };
    let (save_time, load_time) = (saved - start, saved.elapsed());
    let place = path.map_or("in memory".into(), |path| format!("synced to {}", path.display()));
    writeln!(out, "size: {size} bytes\nsave: {save_time:.2?} ({place})\nload: {load_time:.2?} (with setup)")?;
    // This compares what setup rebuilt, too.
    if loaded != *world {
        return Err("the loaded factory differs from the saved one".into());
    }
    Ok(writeln!(out, "The loaded factory equals the saved one.")?)
}

fn read(source: &Path, save: Option<&Path>) -> Result<Vec<Blueprint>, String> {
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
    blueprint::parse(&text).map_err(|problem| format!("cannot import {name}: {problem}"))
}

/// A reference is one end of a wire, or a schedule's locomotive. Before version 2 of the game, a
/// power switch's cables are listed at one end only, so they are counted apart.
fn print_counts(world: &World, out: &mut dyn Write) -> std::io::Result<()> {
    let entities = || world.surfaces.values().flat_map(|surface| surface.entities.values());
    let wires = || entities().flat_map(|entity| &entity.wires);
    let cables = wires().filter(|wire| matches!(wire.from, Connector::SwitchLeft | Connector::SwitchRight)).count();
    let schedules = world.surfaces.values().flat_map(|surface| &surface.schedules);
    let locomotives: usize = schedules.map(|schedule| schedule.locomotives.len()).sum();
    writeln!(out, "blueprints: {}", world.surfaces.len())?;
    writeln!(out, "entities: {}", entities().count())?;
    writeln!(out, "references: {}", wires().count() - cables + locomotives)?;
    if cables > 0 {
        writeln!(out, "power switch cables: {cables}")?;
    }
    writeln!(out, "tiles: {}", world.surfaces.values().map(|surface| surface.tiles.len()).sum::<usize>())
}
