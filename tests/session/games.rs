use savegame::ErrorKind;
use savegame::session::{GameBuilder, Phase, SessionBuilder};

use crate::{Log, Press, Score, duel, log, logged};

/// Notes how many entities the duel has, in every frame.
fn watcher(builder: SessionBuilder) -> SessionBuilder {
    builder.system(Phase::Update, |_, cx| {
        let seen = cx.session("duel").unwrap().entities().count();
        cx.shared_mut::<Vec<usize>>().unwrap().push(seen);
    })
}

#[test]
fn no_session_sees_another_empty_at_first_or_after_a_reset() {
    let game = GameBuilder::new().shared(Vec::<usize>::new());
    let mut game =
        game.session("before", watcher).session("duel", |_| duel()).session("after", watcher).build().unwrap();
    [Press::Nothing, Press::Restart, Press::Nothing].iter().for_each(|press| game.advance(press).unwrap());
    assert_eq!(game.shared::<Vec<usize>>().unwrap(), &[2; 6]);
    assert_eq!(logged(game["duel"].world()), "start start");
}

#[test]
fn each_session_has_entities_and_resources_of_its_own() {
    let menu = |builder: SessionBuilder| builder.resource("score", Score { points: 100 });
    let mut game = GameBuilder::new().session("menu", menu).session("duel", |_| duel()).build().unwrap();
    game.advance(&Press::Nothing).unwrap();
    let summary = |name| (game[name].world().resource::<Score>().points, game[name].world().entities().count());
    assert_eq!([summary("menu"), summary("duel")], [(100, 0), (1, 2)]);
}

#[test]
fn a_later_plugin_adds_to_a_session_that_an_earlier_one_began() {
    let engine = |game: GameBuilder| {
        game.session("audio", |audio| audio.resource("log", Log::default()).system(Phase::Last, log("mix")))
            .session("menu", |menu| menu)
    };
    let music = |game: GameBuilder| game.session("audio", |audio| audio.system(Phase::Update, log("music")));
    let mut game = GameBuilder::new().plugin(engine).plugin(music).build().unwrap();
    game.advance(&()).unwrap();
    assert_eq!(logged(game["audio"].world()), "music mix");
    assert_eq!(game.sessions().map(|session| session.name()).collect::<Vec<_>>(), ["audio", "menu"]);
}

#[test]
fn a_paused_session_plays_only_when_named() {
    let mut game = GameBuilder::new().session("duel", |_| duel()).build().unwrap();
    game["duel"].set_paused(true);
    game.advance(&()).unwrap();
    assert_eq!((game["duel"].world().frame(), &*logged(game["duel"].world())), (0, ""));
    game.advance_session("duel", &Press::Nothing).unwrap();
    assert_eq!((game["duel"].world().frame(), &*logged(game["duel"].world())), (1, "start"));
}

#[test]
fn sessions_come_and_go_while_the_game_runs() {
    let mut game = GameBuilder::new().build().unwrap();
    assert_eq!(game.advance_session("duel", &()).unwrap_err().kind(), ErrorKind::NotFound);
    game.add(duel().build().unwrap()).unwrap();
    game.advance(&Press::Nothing).unwrap();
    assert_eq!(game.add(duel().build().unwrap()).unwrap_err().kind(), ErrorKind::AlreadyExists);
    assert_eq!(game.remove("duel").unwrap().world().frame(), 1);
    assert!(game.session("duel").is_none() && game.session_mut("duel").is_none());
}
