//! Two peers play a match over a connection that delays and loses packets, and roll back whenever
//! they have guessed wrong. It fails on any desync, and names the field.
//!
//! ```text
//! cargo run --release --example rollback
//! cargo run --release --example rollback -- --plant-desync 300
//! ```

mod network;
mod peer;
mod rules;
#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::rc::Rc;

use clap::Parser;
use ggrs::SessionState;
use savegame::Limits;
use savegame::inspect::SaveFile;

use network::{Network, Socket};
use peer::Peer;
use rules::{MATCH, Score, Screen};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Plays a two-peer match with rollback
#[derive(Parser)]
struct Options {
    /// How many frames the match lasts
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(i32).range(1..=1_000_000))]
    frames: i32,
    /// Decides the coins, the players' moves and the fate of each packet
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The most frames that a packet is delayed by
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(..=20))]
    delay: u8,
    /// The percentage of packets that are lost
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u8).range(..=50))]
    loss: u8,
    /// Makes the second peer miscount in this frame
    #[arg(long, value_name = "FRAME")]
    plant_desync: Option<u64>,
}

struct Outcome {
    /// The one that both peers have.
    digest: u128,
    score: Score,
    scoreboard: Vec<String>,
    rollbacks: [u64; 2],
    lost_packets: u64,
}

fn play(options: &Options) -> Result<Outcome> {
    let network = Network::new(options.seed);
    let join = |address| {
        let mut game = rules::new_game(options.seed);
        if let (1, Some(frame)) = (address, options.plant_desync) {
            game = game.session(MATCH, rules::miscount_at(frame));
        }
        Peer::new(rules::start(game)?, Socket { network: Rc::clone(&network), address })
    };
    let mut peers = [join(0)?, join(1)?];
    while peers.iter().any(|peer| peer.ggrs.current_state() != SessionState::Running) {
        peers.iter_mut().for_each(|peer| peer.ggrs.poll_remote_clients());
    }

    while peers.iter().any(|peer| peer.settled < options.frames) {
        network.borrow_mut().tick(options.delay, options.loss);
        for player in 0..2 {
            let input = rules::scripted_input(options.seed, player, peers[player].ggrs.current_frame() as u64);
            if let Some(frame) = peers[player].tick(input)? {
                compare(&mut peers, frame)?;
                return Err(format!("ggrs reports a desync in frame {frame}, whose snapshots are equal").into());
            }
        }
    }

    let last = options.frames as u64;
    compare(&mut peers, last)?;
    let world = peers[0].ring.restore(last)?;
    Ok(Outcome {
        digest: savegame::digest(&world)?,
        score: *world.resource(),
        scoreboard: peers[0].game.shared::<Screen>().map(|screen| screen.0.clone()).unwrap_or_default(),
        rollbacks: peers.each_ref().map(|peer| peer.rollbacks),
        lost_packets: network.borrow().lost,
    })
}

/// A real game would send these bytes to the other peer, or to its developers.
fn compare([ours, theirs]: &mut [Peer; 2], frame: u64) -> Result<()> {
    let received = SaveFile::from_bytes(theirs.ring.to_bytes(frame)?, Limits::untrusted())?;
    match ours.ring.diff_file(frame, &received)? {
        Some(difference) => Err(format!("desync in frame {frame}: {difference}").into()),
        None => Ok(()),
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    match play(&options) {
        Ok(Outcome { digest, score: Score { rounds_won: [left, right] }, scoreboard, rollbacks, lost_packets }) => {
            println!("the first peer's scoreboard, where a rollback can take a point back:");
            scoreboard.iter().for_each(|line| println!("{line}"));
            println!("{left} - {right} after {} frames", options.frames);
            println!("{lost_packets} packets were lost, and the peers rolled back {rollbacks:?} times");
            println!("both have the digest {digest:032x}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
