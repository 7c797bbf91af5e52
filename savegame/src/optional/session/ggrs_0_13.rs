//! Answering the requests of [ggrs](https://docs.rs/ggrs/0.13) 0.13 from a ring of [`Snapshots`].
//!
//! The ring holds the states, so the `State` of a game's `Config` is `()`. It needs room for
//! ggrs's prediction window and two frames more.
//!
//! ```
//! # use ggrs_0_13 as ggrs;
//! use savegame::session::{Snapshots, ggrs_0_13::handle_checked};
//!
//! struct Config;
//!
//! impl ggrs::Config for Config {
//!     type Input = u8;
//!     type InputPredictor = ggrs::PredictRepeatLast;
//!     type State = ();
//!     type Address = ();
//! }
//!
//! let mut test = ggrs::SessionBuilder::<Config>::new().with_num_players(1)?.start_synctest_session()?;
//! let (mut distance, mut ring) = (0u32, Snapshots::new(10));
//! for _ in 0..20 {
//!     test.add_local_input(0, 3)?;
//!     for request in test.advance_frame()? {
//!         if let Some(inputs) = handle_checked(request, &mut ring, &mut distance)? {
//!             distance += u32::from(inputs[0].0);
//!         }
//!     }
//! }
//! assert_eq!(distance, 60);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use ::ggrs_0_13::{Config, Frame, GgrsRequest, InputStatus};

use super::Snapshots;
use crate::engine::{Load, Save};
use crate::error::{Error, Result};

/// Each player's input for one frame.
pub type Inputs<C> = Vec<(<C as Config>::Input, InputStatus)>;

/// Saves or restores `state` if ggrs asks for that. If it asks for a frame to be played, this
/// returns the inputs to play it with.
///
/// # Errors
///
/// `NotFound` if ggrs asks for a frame that has left the ring. Make the ring two frames longer than the
/// prediction window. A failure to save or to restore is passed on.
pub fn handle<C: Config<State = ()>, T: Save + Load>(
    request: GgrsRequest<C>,
    ring: &mut Snapshots<T>,
    state: &mut T,
) -> Result<Option<Inputs<C>>> {
    handle_with(Snapshots::save, request, ring, state)
}

/// [`handle`] for a `SyncTestSession`, which plays each frame again with the same inputs. It fails
/// as [`Snapshots::save_checked`] does, with the field, where ggrs would name only the frame.
pub fn handle_checked<C: Config<State = ()>, T: Save + Load>(
    request: GgrsRequest<C>,
    ring: &mut Snapshots<T>,
    state: &mut T,
) -> Result<Option<Inputs<C>>> {
    handle_with(Snapshots::save_checked, request, ring, state)
}

fn handle_with<C: Config<State = ()>, T: Save + Load>(
    save: fn(&mut Snapshots<T>, u64, &T) -> Result<u128>,
    request: GgrsRequest<C>,
    ring: &mut Snapshots<T>,
    state: &mut T,
) -> Result<Option<Inputs<C>>> {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(frame, Some(()), Some(save(ring, number(frame)?, state)?));
        }
        GgrsRequest::LoadGameState { frame, .. } => *state = ring.restore(number(frame)?)?,
        GgrsRequest::AdvanceFrame { inputs } => return Ok(Some(inputs)),
    }
    Ok(None)
}

fn number(frame: Frame) -> Result<u64> {
    frame
        .try_into()
        .map_err(|_| Error::invalid(format_args!("the request is for frame {frame}, and frames start at 0")))
}
