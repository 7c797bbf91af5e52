//! Keys, regions and file names.

use std::ops::RangeInclusive;

use savegame::ErrorKind;
use savegame::regions::{Dictionary, Extent, Maintenance, PlanetKey, Planets, Xy};
use savegame::storage::SimulatedDisk;
use savegame_test_support::assert_mentions;

use crate::common::*;

#[test]
fn every_pair_of_i32s_is_a_key() {
    let disk = SimulatedDisk::new();
    let edges = [i32::MIN, -1, 0, i32::MAX];
    let keys = edges.into_iter().flat_map(|x| edges.map(|y| (x, y)));
    let model: Model = (0..).zip(keys).map(|(id, key)| (id, (key, noise(id, 400)))).collect();
    let store = options(&disk).open(FOLDER, Xy::new()).unwrap();
    fill(&store, &model);
    assert_eq!(archive_names(&store), ["region-sz4294967296-x-2147483648-y-2147483648.sav"]);
    store.maintain_with(SMALL).unwrap();
    assert_eq!((contents(&store), store.archives().len()), (model, 16));
    assert_eq!(store.list_area((-1, -1)..=(0, 0)).unwrap().len(), 4);
}

#[test]
fn xy_archives_are_named_for_their_side_and_corner() {
    let store = options(&SimulatedDisk::new()).open(FOLDER, Xy::with_side(65_536)).unwrap();
    let keys = [(-20_000, -20_000), (-1, -20_000), (5, -5), (5, 5)];
    fill(&store, &(0..).zip(keys).map(|(id, key)| (id, (key, noise(id, 400)))).collect());
    store.maintain_with(SMALL).unwrap();
    let names = [
        "region-sz16384-x-32768-y-32768.sav",
        "region-sz16384-x-16384-y-32768.sav",
        "region-sz32768-x0-y-32768.sav",
        "region-sz32768-x0-y0.sav",
    ];
    assert_eq!(archive_names(&store), names);
}

#[test]
fn keys_outside_the_world_are_errors() {
    let store = open(&SimulatedDisk::new());
    for key in [(32, 0), (0, -33), (i32::MIN, i32::MAX)] {
        let errors = [
            store.save_bytes(key, 1, b"").unwrap_err(),
            store.load_bytes(key, 1).unwrap_err(),
            store.delete(key, 1).unwrap_err(),
            store.move_to(key, 1).unwrap_err(),
            store.list(key).unwrap_err(),
        ];
        errors.iter().for_each(|error| assert_mentions(error, &[&format!("{key:?}"), "from -32 to 31"]));
    }
    let planets = Planets::with_side(128);
    let wrong = [(0, 128, 0, "below 128"), (5, 0, 128, "below 128"), (6, 1, 0, "planet-wide"), (7, 0, 0, "0 to 5")];
    for (face, u, v, fix) in wrong {
        let error = planets.position(&PlanetKey::new(1, face, u, v)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidValue);
        assert_mentions(&error, &[fix]);
    }
}

#[test]
fn positions_turn_back_into_their_keys() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let key = (rng.i32(..), rng.i32(..));
        assert_eq!(Xy::new().key(Xy::new().position(&key).unwrap()), key);
        let side = 1 << rng.u32(0..32);
        let planets = Planets::with_side(side);
        let key = PlanetKey::new(rng.u32(..), rng.u8(0..6), rng.u32(..side), rng.u32(..side));
        assert_eq!(planets.key(planets.position(&key).unwrap()), key);
    }
}

#[test]
fn planets_split_into_planets_then_faces_then_squares_and_merge_back() {
    let store = options(&SimulatedDisk::new()).open(FOLDER, Planets::with_side(128)).unwrap();
    let keys = [
        PlanetKey::new(1, 0, 5, 5),
        PlanetKey::new(3, 0, 5, 5),
        PlanetKey::new(3, 2, 64, 64),
        PlanetKey::new(3, 2, 70, 100),
        PlanetKey::global(3),
        PlanetKey::global(3),
    ];
    (0..).zip(keys).for_each(|(id, key)| store.save_bytes(key, id, &noise(id, 400)).unwrap());
    assert_eq!(archive_names(&store), ["planet-R.sav"]);

    store.maintain_with(SMALL).unwrap();
    let names = [
        "planet-1.sav",
        "planet-3-face-0-sz128-u0-v0.sav",
        "planet-3-face-2-sz32-u64-v64.sav",
        "planet-3-face-2-sz32-u64-v96.sav",
        "planet-3-global.sav",
    ];
    assert_eq!(archive_names(&store), names);
    assert_eq!(store.list(PlanetKey::global(3)).unwrap(), [4, 5]);
    assert_eq!(
        store.list_area(PlanetKey::new(3, 0, 0, 0)..=PlanetKey::new(3, 5, 127, 64)).unwrap(),
        [(keys[1], 1), (keys[2], 2)]
    );

    assert_eq!(store.maintain_with(Maintenance::new()).unwrap().merged, 1);
    assert_eq!(archive_names(&store), ["planet-R.sav"]);
    assert_eq!(store.list_all().unwrap(), keys.into_iter().zip(0..).collect::<Vec<_>>());
}

#[test]
fn a_store_opens_only_with_its_own_dictionary() {
    let error = options(&split_world()).open(FOLDER, Xy::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_mentions(&error, &["xy-64", "xy-4294967296"]);
}

/// Gives every region one name, and splits into parts of this many bits whatever the region.
struct Careless(&'static str, u32);

impl Dictionary for Careless {
    type Key = u16;

    fn name(&self) -> String {
        "careless".into()
    }

    fn bits(&self) -> u32 {
        8
    }

    fn position(&self, key: &u16) -> savegame::Result<u128> {
        Ok((*key).into())
    }

    fn key(&self, position: u128) -> u16 {
        position as u16
    }

    fn split(&self, _: Extent) -> Option<u32> {
        Some(self.1)
    }

    fn file_stem(&self, _: Extent) -> String {
        self.0.into()
    }

    fn overlaps(&self, _: Extent, _: &RangeInclusive<u16>) -> bool {
        true
    }
}

#[test]
fn a_games_mistaken_dictionary_gets_errors_and_loses_nothing() {
    let open = |dictionary| options(&SimulatedDisk::new()).open(FOLDER, dictionary).unwrap();
    assert_mentions(&open(Careless("../x", 0)).save_bytes(1, 1, b"").unwrap_err(), &["../x.sav", "ASCII letters"]);
    assert_mentions(&open(Careless("x", 0)).save_bytes(256, 1, b"").unwrap_err(), &["Dictionary::bits"]);

    let store = open(Careless("x", 8));
    store.save_bytes(1, 1, &[0; 1000]).unwrap();
    assert_eq!(store.maintain_with(SMALL).unwrap().split, 0);

    let store = open(Careless("x", 0));
    (0..2).for_each(|key| store.save_bytes(key, key.into(), &[7; 400]).unwrap());
    assert_mentions(&store.maintain_with(SMALL).unwrap_err(), &["two regions `x.sav`"]);
    assert_eq!(store.load_bytes(1, 1).unwrap().unwrap(), [7; 400]);
}
