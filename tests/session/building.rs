use savegame::ErrorKind;
use savegame::session::{Phase, Session, SessionBuilder};

use crate::{Health, Log, Press, Score, digest, duel, log, logged};

#[test]
fn systems_run_by_phase_and_then_in_the_order_added() {
    let mut session = SessionBuilder::new("order")
        .resource("log", Log::default())
        .system(Phase::Last, log("last"))
        .system(Phase::Update, log("update1"))
        .system(Phase::PostUpdate, log("post"))
        .plugin(|builder| builder.system(Phase::Update, log("update2")).system(Phase::First, log("first")))
        .system(Phase::PreUpdate, log("pre"))
        .single_success_system("once", |world, cx| {
            log("once")(world, cx);
            true
        })
        .startup_system(log("start"))
        .build()
        .unwrap();
    assert_eq!(logged(session.world()), "");
    session.advance(&()).unwrap();
    session.advance(&()).unwrap();
    let frame = "first pre update1 update2 post last";
    assert_eq!(logged(session.world()), format!("start once {frame} {frame}"));
}

#[test]
fn a_single_success_system_is_tried_until_it_succeeds() {
    let mut session = duel().build().unwrap();
    session.advance(&Press::Nothing).unwrap();
    assert_eq!(logged(session.world()), "start");
    (0..3).for_each(|_| session.advance(&Press::Ready).unwrap());
    assert_eq!(logged(session.world()), "start ready");
}

#[test]
fn a_later_plugin_shares_a_component_and_replaces_a_startup_value() {
    let session = duel().component::<Health>("health").resource("score", Score { points: 7 }).build().unwrap();
    assert_eq!(session.world().resource::<Score>().points, 7);
}

#[test]
fn the_order_of_registration_changes_no_digest() {
    let one = SessionBuilder::new("a").component::<Health>("health").resource("gold", 1u8).build().unwrap();
    let other = SessionBuilder::new("b").resource("gold", 1u8).component::<Health>("health").build().unwrap();
    assert_eq!(digest(one.world()), digest(other.world()));
}

#[test]
fn clashing_names_fail_the_build_and_say_which() {
    for (builder, advice) in [
        (duel().resource("health", 1u8), "the name `health` is taken by `session::Health`"),
        (duel().component::<Health>("hp"), "`session::Health` is named both `health` and `hp`"),
        (duel().resource("entities", 1u8), "the name `entities` is taken"),
        (duel().resource("session", 1u8), "the name `session` is taken"),
        (duel().single_success_system("ready", |_, _| true), "two single-success systems are named `ready`"),
    ] {
        let error = builder.build().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidValue);
        assert!(error.to_string().contains(advice) && error.to_string().contains("`duel`"), "{error}");
    }
}

#[test]
fn a_session_can_play_on_another_thread() {
    let mut session = duel().build().unwrap();
    let played: Session =
        std::thread::spawn(|| session.advance(&Press::Ready).map(|()| session)).join().unwrap().unwrap();
    assert_eq!(played.world().frame(), 1);
}

#[test]
#[should_panic = "a system wants a `session::Press` as its input, and `advance` got a `u8`"]
fn an_input_of_the_wrong_type_names_both() {
    duel().build().unwrap().advance(&1u8).unwrap();
}
