use std::sync::atomic::{AtomicU32, Ordering};

use ggrs::{GgrsError, GgrsRequest};
use savegame::ErrorKind;
use savegame::session::ggrs_0_13::{Inputs, handle, handle_checked};
use savegame::session::{Phase, Session, SessionBuilder, Snapshots, World};

use crate::{Press, Score, duel, logged};

struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = ();
}

type Handler = fn(GgrsRequest<Config>, &mut Snapshots<World>, &mut World) -> savegame::Result<Option<Inputs<Config>>>;

/// Plays 30 frames, of which every tenth resets.
fn sync_test(builder: SessionBuilder, handle: Handler) -> Result<Session, Box<dyn std::error::Error>> {
    let test = ggrs::SessionBuilder::<Config>::new().with_num_players(1)?.with_check_distance(7);
    let (mut test, mut session) = (test.start_synctest_session()?, builder.build()?);
    let mut ring = session.snapshots(10);
    for frame in 0..30 {
        test.add_local_input(0, frame % 10)?;
        for request in test.advance_frame()? {
            if let Some(inputs) = handle(request, &mut ring, session.world_mut())? {
                session.advance(&match inputs[0].0 {
                    3..9 => Press::Ready,
                    9 => Press::Restart,
                    _ => Press::Nothing,
                })?;
            }
        }
    }
    Ok(session)
}

/// Its score depends on a counter that no rollback rewinds.
fn leaky_duel() -> SessionBuilder {
    let calls = AtomicU32::new(0);
    duel().system(Phase::Last, move |world, _| {
        world.resource_mut::<Score>().points = calls.fetch_add(1, Ordering::Relaxed)
    })
}

#[test]
fn the_sync_test_passes_across_resets_and_successes() {
    for handler in [handle, handle_checked] {
        assert_eq!(logged(sync_test(duel(), handler).unwrap().world()), "start ready start ready start ready start");
    }
}

#[test]
fn ggrs_sees_a_desync_in_the_checksums() {
    let error = sync_test(leaky_duel(), handle).unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(GgrsError::MismatchedChecksum { .. })), "{error}");
}

#[test]
fn a_checked_sync_test_names_the_field() {
    let error = sync_test(leaky_duel(), handle_checked).unwrap_err().downcast::<savegame::Error>().unwrap();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Desync, "score.points"));
    assert!(error.to_string().contains("in frame 2 this was 1, and is 8 when played again"), "{error}");
}
