//! Times the one-line calls on maps, the serde bridge, shared objects and trait objects.
//!
//! `cargo run --release --manifest-path tests/bench/Cargo.toml -p shapes`

mod bridged;
mod effects;
mod maps;
mod row;
mod scene;
mod units;

use std::process::ExitCode;
use std::time::Duration;

use row::{Row, against_bitcode};

const USAGE: &str = "usage: shapes [OPTION]... [ROW]...

  --quick    runs fewer rounds
  --digests  prints the size and the digest of each save, and times nothing

With no row named, all of them run. The rows are:";

/// How many values most rows have.
const COUNT: usize = 50_000;

/// A row's name, what its ratios are to, and its data.
type Shape = (&'static str, &'static str, fn() -> Row);

const SHAPES: [Shape; 9] = [
    ("vec", "bitcode", || against_bitcode(units::units)),
    ("hash-map", "bitcode", || against_bitcode(maps::hashed_units)),
    ("btree-map", "bitcode", || against_bitcode(maps::ordered_units)),
    ("string-keys", "bitcode", || against_bitcode(maps::counters)),
    ("chunks", "bitcode", || against_bitcode(maps::chunks)),
    ("serde", "bitcode through serde", bridged::whole),
    ("serde-around", "a `Vec` of slots", bridged::around),
    ("rc-graph", "a `Vec` with indices", scene::row),
    ("trait-objects", "an enum", effects::row),
];

fn main() -> ExitCode {
    let (mut budget, mut wants_digests, mut wanted) = (Duration::from_millis(500), false, Vec::new());
    for argument in std::env::args().skip(1) {
        match (argument.as_str(), SHAPES.iter().find(|(name, ..)| *name == argument)) {
            ("--quick", _) => budget = Duration::from_millis(80),
            ("--digests", _) => wants_digests = true,
            (_, Some(shape)) => wanted.push(*shape),
            _ => {
                eprintln!("{USAGE} {}", SHAPES.map(|(name, ..)| name).join(", "));
                return ExitCode::FAILURE;
            }
        }
    }
    let wanted = if wanted.is_empty() { &SHAPES[..] } else { &wanted };
    if wants_digests {
        println!("| Data | Bytes | Digest |\n|---|---|---|");
        for (name, _, row) in wanted {
            let Row { ours, digest, .. } = row();
            println!("| {name} | {} | {digest:032x} |", ours.size);
        }
    } else {
        println!("| Data | Ratios to | Save | Load | Size | Our save, load and size |\n|---|---|---|---|---|---|");
        for (name, peer, row) in wanted {
            println!("| {name} | {peer} | {} |", row().race(budget));
        }
    }
    ExitCode::SUCCESS
}
