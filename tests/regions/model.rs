//! A store against a plain map.

use fastrand::Rng;
use savegame::regions::{Transaction, Xy};
use savegame::storage::SimulatedDisk;

use crate::common::*;

fn random_key(rng: &mut Rng) -> Key {
    let reach = if rng.bool() { 2 } else { 32 };
    (rng.i32(-reach..reach), rng.i32(-reach..reach))
}

fn operate(rng: &mut Rng, tx: &mut Transaction<'_, Xy>, model: &mut Model) {
    let id = [rng.u64(..40), u64::MAX - rng.u64(..3)][usize::from(rng.u8(..10) == 0)];
    let home = model.get(&id).map(|&(key, _)| key);
    let key = home.filter(|_| rng.u8(..4) > 0).unwrap_or_else(|| random_key(rng));
    match rng.u8(..8) {
        0..4 => {
            let value = noise(rng.u64(..), rng.usize(..120));
            let (saved, bytes) = match rng.bool() {
                true => (tx.save(key, id, &value), savegame::to_bytes(&value).unwrap()),
                false => (tx.save_bytes(key, id, &value), value),
            };
            assert_eq!(saved.is_ok(), home.is_none_or(|home| home == key));
            model.extend(saved.map(|()| (id, (key, bytes))));
        }
        4 | 5 => assert_eq!(tx.delete(key, id).unwrap(), home == Some(key) && model.remove(&id).is_some()),
        6 => {
            let to = random_key(rng);
            assert_eq!(tx.move_to(to, id).unwrap(), model.get_mut(&id).map(|record| record.0 = to).is_some());
        }
        _ => {
            let expected = model.get(&id).filter(|(home, _)| *home == key).map(|(_, bytes)| bytes.clone());
            assert_eq!(tx.load_bytes(key, id).unwrap(), expected);
        }
    }
}

#[test]
fn a_store_agrees_with_a_map_through_maintenance_restarts_and_power_losses() {
    let mut jobs = [0; 3];
    for seed in 0..12 {
        let (mut rng, mut disk, mut model) = (Rng::with_seed(seed), SimulatedDisk::new().like_windows(), Model::new());
        let reopen = |disk: &SimulatedDisk| {
            let options = options(disk).max_index_memory([0, 3000, usize::MAX][seed as usize % 3]);
            options.max_open_files(1 + seed as usize).open(FOLDER, XY).unwrap()
        };
        let mut store = reopen(&disk);
        for _ in 0..250 {
            match rng.u8(..20) {
                0..12 => {
                    let count = rng.usize(..12);
                    let body = |tx: &mut Transaction<'_, Xy>| {
                        (0..count).for_each(|_| operate(&mut rng, tx, &mut model));
                        Ok(())
                    };
                    store.transaction(body).unwrap();
                }
                12..15 => {
                    let rules = SMALL.split_above(rng.u64(..3000)).merge_below(rng.u64(..1500));
                    let done =
                        store.maintain_with([rules, rules.one_step(), rules.aggressive()][rng.usize(..3)]).unwrap();
                    jobs = [jobs[0] + done.split, jobs[1] + done.merged, jobs[2] + done.compacted];
                }
                15 => {
                    store.close().unwrap();
                    assert_eq!(survey(&disk).verify().unwrap(), [], "seed {seed}");
                    store = reopen(&disk);
                }
                16 => {
                    disk = disk.after_power_loss(rng.u64(..));
                    store = reopen(&disk);
                }
                17 => assert_eq!(contents(&store), model, "seed {seed}"),
                _ => {
                    let (from, to) = (random_key(&mut rng), random_key(&mut rng));
                    let inside = |(x, y): Key| (from.0..=to.0).contains(&x) && (from.1..=to.1).contains(&y);
                    let mut listed = store.list_area(from..=to).unwrap();
                    listed.sort_by_key(|&(_, id)| id);
                    let expected = model.iter().map(|(&id, &(key, _))| (key, id)).filter(|&(key, _)| inside(key));
                    assert_eq!(listed, expected.collect::<Vec<_>>(), "seed {seed}");
                }
            }
        }
        assert_eq!(contents(&store), model, "seed {seed}");
    }
    assert!(jobs.iter().all(|&count| count > 50), "{jobs:?}");
}
