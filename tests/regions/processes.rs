//! Real processes on the real disk.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use savegame::ErrorKind;
use savegame::regions::{Store, Survey};

use crate::common::*;

const CHILD_FOLDER: &str = "SAVEGAME_TEST_STORE";

/// Every round rewrites and moves every record.
fn world(round: u64) -> Model {
    let key = |id: u64| ((id * 7 + round * 5) as i32 % 64 - 32, (id * 11 + round * 3) as i32 % 64 - 32);
    (0..10).map(|id| (id, (key(id), [&round.to_le_bytes()[..], &noise(id, 100)].concat()))).collect()
}

fn round_of(store: &Store<savegame::regions::Xy>) -> u64 {
    contents(store).get(&0).map_or(0, |(_, bytes)| u64::from_le_bytes(*bytes.first_chunk().unwrap()))
}

/// Ends when killed, or when its parent is gone and printing fails.
fn save_for_ever(folder: &std::ffi::OsStr) {
    let store = Store::open(folder, XY).unwrap();
    for round in round_of(&store) + 1.. {
        let saved = store.transaction(|tx| {
            world(round).iter().try_for_each(|(&id, (key, bytes))| {
                tx.move_to(*key, id)?;
                tx.save_bytes(*key, id, bytes)
            })
        });
        saved.unwrap();
        println!("\nsaved {round}");
        store.maintain_with(SMALL.one_step()).unwrap();
    }
}

#[test]
fn a_killed_process_loses_nothing_acknowledged_and_its_lock_dies_with_it() {
    if let Some(folder) = std::env::var_os(CHILD_FOLDER) {
        return save_for_ever(&folder);
    }
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(9));
    let this_test = "processes::a_killed_process_loses_nothing_acknowledged_and_its_lock_dies_with_it";
    for _ in 0..12 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([this_test, "--exact", "--nocapture"]).env(CHILD_FOLDER, folder.path());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut rounds = lines.filter_map(|line| line.unwrap().strip_prefix("saved ")?.parse::<u64>().ok());
        let first = rounds.next();
        let refusals = [Store::open(&folder, XY).err(), Survey::open(&folder).err()];
        std::thread::sleep(Duration::from_micros(rng.u64(..80_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(refusals.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::Locked); 2]);

        let acknowledged = rounds.last().or(first).unwrap();
        let store = Store::open(&folder, XY).unwrap();
        let round = round_of(&store);
        assert!(round == acknowledged || round == acknowledged + 1);
        assert_eq!(contents(&store), world(round));
    }
}
