//! Times a snapshot, its checksum and a restore, beside bitcode's encode, the same hash and its decode.
//!
//! `cargo run --release --manifest-path tests/bench/rollback/Cargo.toml`

mod state;

use std::hint::black_box;
use std::time::Instant;

use bitcode::{Buffer, DecodeOwned, Encode};
use savegame::session::Snapshots;
use savegame::{Load, Save};
use twox_hash::XxHash3_128;

const RING: usize = 8;
const ROUNDS: usize = 101;
const FRAMES_PER_ROUND: u32 = 100;

/// Microseconds per frame.
fn time(mut frame: impl FnMut(u32)) -> f64 {
    let start = Instant::now();
    (0..FRAMES_PER_ROUND).for_each(&mut frame);
    start.elapsed().as_secs_f64() * 1e6 / f64::from(FRAMES_PER_ROUND)
}

/// bitcode reuses its buffer, and is spared the copy into a ring that a game would need.
fn compare<T: Save + Load, Twin: Encode + DecodeOwned + PartialEq>(
    name: &str,
    mut ring: Snapshots<T>,
    state: &T,
    twin: &Twin,
) -> savegame::Result<()> {
    let (mut buffer, encoded) = (Buffer::new(), bitcode::encode(twin));
    assert!(buffer.decode::<Twin>(&encoded).is_ok_and(|decoded| decoded == *twin));
    assert_eq!(ring.save(0, state)?, savegame::digest(&ring.restore(0)?)?);

    // The four take turns, so that a change in the machine's speed reaches them all.
    let round = |_| {
        [
            time(|frame| _ = black_box(ring.save(frame.into(), black_box(state)).unwrap())),
            time(|frame| _ = black_box(ring.restore((FRAMES_PER_ROUND - 1 - frame % RING as u32).into()).unwrap())),
            time(|_| _ = black_box(XxHash3_128::oneshot(buffer.encode(black_box(twin))))),
            time(|_| _ = black_box(buffer.decode::<Twin>(black_box(&encoded)).unwrap())),
        ]
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let [save, restore, encode, decode] = [0, 1, 2, 3].map(|step| {
        rounds.sort_by(|a, b| a[step].total_cmp(&b[step]));
        rounds[ROUNDS / 2][step]
    });
    let ratio = (save + restore) / (encode + decode);
    println!("| {name} | {save:.1} + {restore:.1} | {encode:.1} + {decode:.1} | {ratio:.2} |");
    Ok(())
}

fn main() -> savegame::Result<()> {
    println!(
        "| 1,000 entities in | Snapshot and checksum + restore, µs | bitcode's encode and hash + decode, µs | Ratio |"
    );
    println!("|---|---|---|---|");
    let units = state::units();
    compare("A `Vec`", Snapshots::new(RING), &units, &units)?;
    let (arena, slots) = state::arena();
    compare("An `Arena`", Snapshots::new(RING), &arena, &slots)?;
    let (session, stores) = state::session()?;
    compare("A session's `World`", session.snapshots(RING), session.world(), &stores)
}
