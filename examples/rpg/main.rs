//! A small role-playing game for the terminal: save slots, autosave, and levels that stay as they
//! were left.
//!
//! ```text
//! cargo run --example rpg
//! cargo run --example rpg -- world.ldtk --saves my-saves
//! printf 'dddd\nsave First steps\nquit\n' | cargo run --example rpg
//! ```
//!
//! `game.rs` has the state that is saved, and `menu.rs` and `play.rs` have every use of slots.

mod atlas;
mod built_in;
mod game;
mod ldtk;
mod menu;
mod play;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use savegame::slots::{Slots, platform_folder};
use savegame::{Loader, Saver};

use terminal::Terminal;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const VERSION: (u32, u32, u32) = (1, 0, 0);

/// Walk about, pick things up, save, quit and come back. Type `help` in the game.
#[derive(Parser)]
struct Options {
    /// An LDtk world to play in, in place of the built-in map
    world: Option<PathBuf>,
    /// The save folder [default: the platform's, under savegame-rpg]
    #[arg(long, value_name = "FOLDER")]
    saves: Option<PathBuf>,
}

fn run(options: Options, terminal: Terminal) -> Result<()> {
    let atlas = match &options.world {
        Some(path) => ldtk::read(path).map_err(|error| format!("{}: {error}", path.display()))?,
        None => built_in::atlas(),
    };
    // Each world counts as a game of its own, so that its autosaves never replace another's.
    let name = format!("rpg from {}", atlas.levels[atlas.start.level].name);
    let folder = options.saves.map_or_else(|| platform_folder("savegame-rpg"), Ok)?;
    let slots = Slots::open(folder)?
        .saver(Saver::new().game(&name, VERSION))
        .loader(Loader::new().game(&name, (1, 0, 0)..=VERSION));
    play::play(&atlas, slots, terminal)
}

fn main() -> ExitCode {
    let is_live = io::stdin().is_terminal() && io::stdout().is_terminal();
    match run(Options::parse(), Terminal::new(&mut io::stdin().lock(), &mut io::stdout(), is_live)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("rpg: {error}");
            ExitCode::FAILURE
        }
    }
}
