//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::limits::Limits;

/// See inside, compare, check and repair the saves of any game that uses `savegame`.
///
/// It needs none of the game's code. It takes save files, folders of slots, and region stores.
#[derive(Parser)]
#[command(
    name = "savegame",
    version,
    after_help = "\
Examples:
  savegame info saves/
  savegame dump world.sav --path 'players[0]'
  savegame dump world.sav > world.json && savegame pack world.json -o repaired.sav
  savegame diff before.sav after.sav
  savegame view world.sav -o world.html

The exit status is 0 for success, 1 if `diff`, `verify` or `salvage` finds something, and 2 for an error."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
    /// How large and how deep a save may be
    #[arg(long, global = true, value_enum, default_value_t)]
    pub(super) limits: Preset,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Preset {
    /// 128 MiB of values, for a stranger's save
    Untrusted,
    /// 2 GiB of values, as the library has it
    #[default]
    Default,
    /// No limit, for a game that has raised its own
    None,
}

impl From<Preset> for Limits {
    fn from(preset: Preset) -> Self {
        match preset {
            Preset::Untrusted => Self::untrusted(),
            Preset::Default => Self::default(),
            Preset::None => Self::lifted(),
        }
    }
}

#[derive(Args)]
pub(super) struct SaveArgs {
    /// A save file, a folder of slots, a region store, or - for standard input
    pub(super) path: PathBuf,
    #[command(flatten)]
    pub(super) choice: Choice,
}

/// One save of a folder.
#[derive(Args)]
pub(super) struct Choice {
    /// Take this slot of a folder
    #[arg(long, value_name = "NAME", conflicts_with = "record")]
    pub(super) slot: Option<String>,
    /// Take this record of a store
    #[arg(long, value_name = "ID")]
    pub(super) record: Option<u64>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show a save's header, versions and mods, a folder's slots, or a store's archives
    #[command(after_help = "\
Examples:
  savegame info world.sav
  savegame info saves/ --json
  savegame info world/ --records")]
    Info {
        #[command(flatten)]
        source: SaveArgs,
        /// List every record of a store
        #[arg(long)]
        records: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a save as JSON, which `pack` turns back into the same state
    #[command(after_help = "\
Examples:
  savegame dump world.sav > world.json
  savegame dump world.sav --path 'players[12].inventory'
  savegame dump world.sav --path 'stock[\"iron\"]'
  savegame dump saves/ --slot quicksave | jq .value.tick
  savegame dump world/ --record 42")]
    Dump {
        #[command(flatten)]
        source: SaveArgs,
        /// Print only the value at this path, written as errors and `diff` print it
        #[arg(long = "path", short = 'p', value_name = "PATH")]
        part: Option<String>,
    },
    /// Turn a dump, edited or not, back into a save
    #[command(after_help = "\
Examples:
  savegame pack world.json -o repaired.sav
  savegame dump world.sav | jq '.value.gold = 100' | savegame pack - -o richer.sav")]
    Pack {
        /// What `dump` printed, or - for standard input
        json: PathBuf,
        /// The save to write, or - for standard output. It replaces only a save, and only once it is whole
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
    /// List the paths at which two saves, folders of slots or stores differ
    #[command(after_help = "\
Examples:
  savegame diff before.sav after.sav
  savegame diff host.sav guest.sav --max 1
  savegame diff world/ backup/world/ --json

The exit status is 0 if the values are equal, 1 if they differ, and 2 for an error.")]
    Diff {
        /// A save file, a folder of slots or a region store
        a: PathBuf,
        /// Another, to compare with it
        b: PathBuf,
        #[command(flatten)]
        choice: Choice,
        /// Stop after this many differences
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
        max: Option<u64>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Check every checksum and every value, and say what is damaged
    #[command(after_help = "\
Examples:
  savegame verify world.sav
  savegame verify saves/ --json

The exit status is 0 if all is sound, 1 if anything is damaged, and 2 for an error.")]
    Verify {
        #[command(flatten)]
        source: SaveArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Copy what is left of a damaged region store into a new one
    #[command(after_help = "\
Examples:
  savegame salvage world/ -o rescued/
  savegame salvage world/ -o rescued/ --json

A record is `outdated` if only an earlier version was left, `unconfirmed` if no catalog or index says that the
newest one found is the last, and `lost` if none was left.

The exit status is 0 if every record is intact, 1 if the new store was written but some are not, and 2 for an error.")]
    Salvage {
        /// The store's folder, which is not changed
        store: PathBuf,
        /// The new store's folder, which must be empty or not exist
        #[arg(long, short, value_name = "FOLDER")]
        output: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show which fields take the bytes
    #[command(after_help = "\
Examples:
  savegame size world.sav
  savegame size world/ --record 42 --all")]
    Size {
        #[command(flatten)]
        source: SaveArgs,
        /// List every field, and not only the 20 largest
        #[arg(long)]
        all: bool,
        /// Print JSON, with every field
        #[arg(long)]
        json: bool,
    },
    /// Show the stored types
    #[command(after_help = "\
Examples:
  savegame schema world.sav
  savegame schema saves/ --slot quicksave --json")]
    Schema {
        #[command(flatten)]
        source: SaveArgs,
        /// Print JSON, as a dump has it
        #[arg(long)]
        json: bool,
    },
    /// Write one self-contained page: a searchable tree, a treemap of sizes, a store's map
    #[command(after_help = "\
Examples:
  savegame view world.sav -o world.html
  savegame view world/ -o map.html")]
    View {
        #[command(flatten)]
        source: SaveArgs,
        /// The page to write, or - for standard output
        #[arg(long, short, value_name = "FILE.html")]
        output: PathBuf,
        /// Cut collections short once the page holds this many megabytes of values
        #[arg(long, value_name = "MB", default_value_t = 48)]
        max_size: u16,
    },
}
