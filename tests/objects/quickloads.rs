//! Seeded play with quickloads that leave the regions' files alone. No reference may lead to a wrong object.

use std::collections::BTreeMap;

use fastrand::Rng;
use savegame::objects::{CacheRef, Objects, Place, Region, SafeRef, Stack};
use savegame::{Load, Save, from_bytes, to_bytes};

use crate::game::Spot::{self, Hand, Tile};

#[derive(Save, Load)]
struct Coin {
    /// Its own, then those that it has absorbed. None is given out twice, whatever is quickloaded.
    serials: Vec<u32>,
    #[target]
    watches: SafeRef<Coin>,
    /// The serial of the coin that `watches` was made for.
    watched: u32,
}

impl Stack for Coin {
    fn count(&self) -> u32 {
        1
    }

    fn split_off(&mut self, _: u32) -> Self {
        unreachable!("a stack of one does not split")
    }

    fn absorb(&mut self, other: &Self) -> bool {
        self.serials.extend(&other.serials);
        true
    }
}

fn watch(coins: &mut Objects<Coin, Spot>, watcher: CacheRef<Coin>, target: CacheRef<Coin>) {
    (coins[watcher].watches, coins[watcher].watched) = (coins.safe_ref(target).unwrap(), coins[target].serials[0]);
}

/// Returns how many references it followed.
fn play(seed: u64) -> usize {
    let (mut rng, mut coins, mut followed) = (Rng::with_seed(seed), Objects::<Coin, Spot>::new(), 0);
    let (mut files, mut quicksave) = (BTreeMap::<i32, Vec<u8>>::new(), to_bytes(&coins).unwrap());
    for serial in 0..150 {
        let live: Vec<_> = coins.iter().map(|(coin, _)| coin).collect();
        let pair = rng.choice(&live).copied().zip(rng.choice(&live).copied());
        let (key, spot) = (rng.i32(0..2), [Hand, Tile(0), Tile(10)][rng.usize(..3)]);
        let spot = if spot.region().is_none_or(|key| coins.is_loaded(&key)) { spot } else { Hand };
        match (rng.u8(..20), pair) {
            (0..5, _) if coins.is_loaded(&key) => _ = files.insert(key, coins.unload(&key, |it| to_bytes(it)).unwrap()),
            (0..5, _) => coins.restore(files.get(&key).map_or(Region::new(key), |it| from_bytes(it).unwrap())).unwrap(),
            (5, _) => quicksave = to_bytes(&coins).unwrap(),
            (6..8, _) => coins = from_bytes(&quicksave).unwrap(),
            (8..11, Some((watcher, target))) => watch(&mut coins, watcher, target),
            (11..15, Some((coin, stack))) => {
                coins.attempt_detach(coin, |coins, coin| coins.merge(coin, stack).err()?.into_object()).unwrap();
                let watcher = rng.choice(&live).filter(|&&watcher| coins.get(watcher).is_some());
                watcher.into_iter().for_each(|&watcher| watch(&mut coins, watcher, stack));
            }
            (15, Some((coin, _))) => _ = coins.detach(coin).and_then(|coin| coins.place(coin, spot)).unwrap(),
            _ => {
                let coin = coins.spawn(Coin { serials: vec![serial], watches: SafeRef::NULL, watched: 0 });
                coins.place(coin, spot).unwrap();
            }
        }
        for (watched, found) in coins.iter().filter_map(|(_, coin)| Some((coin.watched, coins.get(coin.watches)?))) {
            assert!(
                found.serials.contains(&watched),
                "seed {seed}: a reference to {watched} leads to {:?}",
                found.serials
            );
            followed += 1;
        }
    }
    followed
}

/// `QUICKLOAD_SEEDS=100000` runs it for longer.
#[test]
fn a_reference_leads_to_its_object_or_to_nothing() {
    let seeds = std::env::var("QUICKLOAD_SEEDS").map_or(200, |seeds| seeds.parse().unwrap());
    assert!((0..seeds).map(play).sum::<usize>() as u64 > 50 * seeds);
}
