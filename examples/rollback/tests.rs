use ggrs::InputStatus;
use savegame::session::ggrs_0_13::handle_checked;

use super::*;

fn options(arguments: &str) -> Options {
    Options::parse_from(["rollback"].into_iter().chain(arguments.split_whitespace()))
}

/// The digest of the same match, played with no network and no rollback.
fn digest_offline(seed: u64, frames: u64) -> u128 {
    let mut game = rules::start(rules::new_game(seed)).unwrap();
    for frame in 0..frames {
        let inputs = [0, 1].map(|player| (rules::scripted_input(seed, player, frame), InputStatus::Confirmed));
        game.advance_session(MATCH, &inputs.to_vec()).unwrap();
    }
    savegame::digest(game[MATCH].world()).unwrap()
}

#[test]
fn peers_on_a_bad_connection_end_as_an_offline_match_does() {
    for seed in 1..=4 {
        let outcome = play(&options(&format!("--seed {seed}"))).unwrap();
        assert_eq!(outcome.digest, digest_offline(seed, 600));
        assert!(outcome.lost_packets > 50 && outcome.rollbacks.iter().all(|&count| count > 20));
        assert!(outcome.score.rounds_won.iter().sum::<u32>() >= 5, "{:?}", outcome.score);
        assert!(outcome.scoreboard.len() >= 5);
    }
}

#[test]
fn a_planted_desync_fails_the_match_with_its_field() {
    let error = play(&options("--plant-desync 300")).err().unwrap().to_string();
    assert!(error.starts_with("desync in frame 30"), "{error}");
    assert!(error.contains(": runners[") && error.contains("].steps: "), "{error}");
}

#[test]
fn the_sync_test_passes_across_resets() {
    let mut test = ggrs::SessionBuilder::<peer::Config>::new().with_check_distance(7).start_synctest_session().unwrap();
    let mut game = rules::start(rules::new_game(9)).unwrap();
    let mut ring = game[MATCH].snapshots(10);
    for frame in 0..400 {
        (0..2).for_each(|player| test.add_local_input(player, rules::scripted_input(9, player, frame)).unwrap());
        for request in test.advance_frame().unwrap() {
            if let Some(inputs) = handle_checked(request, &mut ring, game[MATCH].world_mut()).unwrap() {
                game.advance_session(MATCH, &inputs).unwrap();
            }
        }
    }
    assert!(game[MATCH].world().resource::<Score>().rounds_won.iter().sum::<u32>() >= 3);
    assert_eq!(savegame::digest(game[MATCH].world()).unwrap(), digest_offline(9, 400));
}
