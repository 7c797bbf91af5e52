use savegame::session::{Entity, Phase, Session, SessionBuilder};

use crate::{Health, Log, Press, Score, digest, duel, log, logged};

fn play(session: &mut Session, presses: &[Press]) {
    presses.iter().for_each(|press| session.advance(press).unwrap());
}

#[test]
fn a_reset_waits_for_the_end_of_its_frame_and_starts_again_at_once() {
    let late = |world: &mut savegame::session::World, _: &mut savegame::session::Context<'_>| {
        let points = world.resource::<Score>().points;
        world.resource_mut::<Log>().0.push(points.to_string());
    };
    let mut session = duel().optional_resource::<u8>("bonus").system(Phase::Last, late).build().unwrap();
    play(&mut session, &[Press::Ready]);
    let extra = session.world_mut().spawn();
    session.world_mut().insert(extra, Health(99));
    session.world_mut().insert_resource(1u8);
    play(&mut session, &[Press::Restart]);

    let world = session.world();
    assert_eq!(logged(world), "start ready 1 2 start");
    assert_eq!((world.resource::<Score>().points, world.get_resource::<u8>(), world.frame()), (0, None, 2));
    assert_eq!((world.entities().count(), world.iter::<Health>().map(|(_, health)| health.0).sum::<u32>()), (2, 15));
    play(&mut session, &[Press::Ready]);
    assert_eq!(logged(session.world()), "start ready 1 2 start ready 1");
}

#[test]
fn a_handle_from_before_a_reset_stays_dead() {
    let mut session = duel().build().unwrap();
    play(&mut session, &[Press::Nothing]);
    let old: Vec<Entity> = session.world().entities().collect();
    play(&mut session, &[Press::Restart]);
    assert_eq!(old.len(), 2);
    assert!(old.iter().all(|&old| !session.world().contains(old) && session.world().get::<Health>(old).is_none()));
}

#[test]
fn overrides_beat_startup_and_preserved_values_for_one_reset() {
    let mut session = SessionBuilder::new("rounds")
        .resource("level", 1u8)
        .resource("intro", true)
        .preserved_resource("clock", 0u64)
        .resource("spawned_for", 0u16)
        .startup_system(|world, _| *world.resource_mut::<u16>() = (*world.resource::<u8>()).into())
        .system(Phase::First, |_, cx| {
            cx.reset();
        })
        .system(Phase::Update, |world, cx| {
            if world.frame() == 0 {
                cx.reset().with(2u8).without::<bool>();
                cx.reset().with(3u8).with(50u64);
            }
        })
        .build()
        .unwrap();
    let mut next = || {
        session.advance(&()).unwrap();
        let world = session.world();
        (*world.resource::<u8>(), *world.resource::<u16>(), world.get_resource::<bool>().copied(), *world.resource())
    };
    assert_eq!(next(), (3, 3, None, 50u64));
    assert_eq!(next(), (1, 1, Some(true), 50));
}

#[test]
fn a_reset_from_startup_is_an_error_and_not_a_loop() {
    let builder = duel().startup_system(|_, cx| {
        cx.reset();
    });
    let error = builder.build().unwrap().advance(&Press::Nothing).unwrap_err();
    assert!(error.to_string().contains("a startup system of `duel` asked for a reset"), "{error}");
}

#[test]
fn rolling_back_to_before_startup_runs_it_again() {
    let mut session = duel().build().unwrap();
    let mut ring = session.snapshots(4);
    ring.save(0, session.world()).unwrap();
    play(&mut session, &[Press::Nothing]);
    let first = digest(session.world());
    *session.world_mut() = ring.restore(0).unwrap();
    assert_eq!(session.world().entities().count(), 0);
    play(&mut session, &[Press::Nothing]);
    assert_eq!((digest(session.world()), &*logged(session.world())), (first, "start"));
}

#[test]
fn rolling_back_across_a_success_runs_it_again_and_to_after_it_does_not() {
    let mut session = duel().system(Phase::Last, log(".")).build().unwrap();
    let mut ring = session.snapshots(4);
    for (frame, press) in [(1, Press::Nothing), (2, Press::Ready)] {
        play(&mut session, &[press]);
        ring.save(frame, session.world()).unwrap();
    }
    *session.world_mut() = ring.restore(1).unwrap();
    play(&mut session, &[Press::Nothing, Press::Ready]);
    assert_eq!(logged(session.world()), "start . . ready .");

    play(&mut session, &[Press::Restart]);
    *session.world_mut() = ring.restore(2).unwrap();
    play(&mut session, &[Press::Ready]);
    assert_eq!(logged(session.world()), "start . ready . .");
}

#[test]
fn any_rollbacks_across_resets_end_as_straight_play_does() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let press = |random: &mut fastrand::Rng| [Press::Nothing, Press::Ready, Press::Restart][random.usize(..3)];
        let (mut straight, mut rolled) = (duel().build().unwrap(), duel().build().unwrap());
        let mut ring = rolled.snapshots(2);
        for frame in 0..40 {
            ring.save(frame, rolled.world()).unwrap();
            (0..random.usize(..5)).for_each(|_| play(&mut rolled, &[press(&mut random)]));
            *rolled.world_mut() = ring.restore(frame).unwrap();
            let real = [press(&mut random)];
            play(&mut straight, &real);
            play(&mut rolled, &real);
            assert_eq!(digest(rolled.world()), digest(straight.world()), "seed {seed}, frame {frame}");
        }
    }
}
