//! One player's machine: the game, its snapshots and a ggrs session.

use std::time::Duration;

use ggrs::{DesyncDetection, GgrsEvent, GgrsRequest, P2PSession, PlayerType};
use savegame::session::{Game, Snapshots, World, ggrs_0_13};

use crate::Result;
use crate::network::Socket;
use crate::rules::{Input, MATCH};

/// Far more than ggrs needs, so that a frame is still here when word of its desync arrives.
const FRAMES_KEPT: usize = 64;

pub struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

pub struct Peer {
    pub player: usize,
    pub game: Game,
    pub ring: Snapshots<World>,
    pub ggrs: P2PSession<Config>,
    pub rollbacks: u64,
    /// The latest frame whose snapshot no late input can change.
    pub settled: i32,
}

impl Peer {
    pub fn new(game: Game, socket: Socket) -> Result<Self> {
        let player = socket.address;
        let ggrs = ggrs::SessionBuilder::new()
            .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
            // Both peers are in this process, so a pause of it is no reason to hang up.
            .with_disconnect_timeout(Duration::from_secs(u32::MAX.into()))
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(1 - player), 1 - player)?
            .start_p2p_session(socket)?;
        Ok(Self { player, ring: game[MATCH].snapshots(FRAMES_KEPT), game, ggrs, rollbacks: 0, settled: -1 })
    }

    /// Plays one tick, and returns the earliest frame that ggrs has found to differ from the other peer's.
    pub fn tick(&mut self, input: Input) -> Result<Option<u64>> {
        self.ggrs.add_local_input(self.player, input)?;
        for request in self.ggrs.advance_frame()? {
            self.rollbacks += u64::from(matches!(request, GgrsRequest::LoadGameState { .. }));
            if let Some(inputs) = ggrs_0_13::handle(request, &mut self.ring, self.game[MATCH].world_mut())? {
                self.game.advance_session(MATCH, &inputs)?;
            }
        }
        self.settled = self.ggrs.confirmed_frame().min(self.ggrs.current_frame() - 1);
        self.game.advance(&())?;
        let desyncs = self.ggrs.events().filter_map(|event| match event {
            GgrsEvent::DesyncDetected { frame, .. } => Some(frame as u64),
            _ => None,
        });
        Ok(desyncs.min())
    }
}
