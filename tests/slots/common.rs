//! A small game, and ways to look at its save folder.

use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use savegame::slots::{Details, Slot, Slots};
use savegame::storage::{SimulatedDisk, Storage};
use savegame::{Load, Loader, Result, Save, Saver};

pub const FOLDER: &str = "saves";

#[derive(Save, Load, Debug, PartialEq)]
pub struct World {
    pub turn: u32,
    tiles: Vec<u8>,
}

/// Each turn's world is different all through, so that a mixture of two shows.
pub fn world(turn: u32) -> World {
    world_of_size(turn, 300)
}

pub fn world_of_size(turn: u32, size: usize) -> World {
    let mut tiles = vec![0; size];
    fastrand::Rng::with_seed(turn.into()).fill(&mut tiles);
    World { turn, tiles }
}

impl World {
    #[track_caller]
    pub fn checked_turn(&self) -> u32 {
        assert!(*self == world_of_size(self.turn, self.tiles.len()), "turn {} is mixed with another", self.turn);
        self.turn
    }
}

/// With a fixed time, equal histories give equal files.
pub fn details() -> Details {
    Details::new().time(UNIX_EPOCH)
}

pub fn try_open(disk: &SimulatedDisk, version: u32) -> Result<Slots> {
    let slots = Slots::open_in(Arc::new(disk.clone()), FOLDER)?;
    Ok(slots.saver(Saver::new().game("hollow", version)).loader(Loader::new().game("hollow", 1..=version)))
}

#[track_caller]
pub fn open(disk: &SimulatedDisk) -> Slots {
    try_open(disk, 1).unwrap()
}

/// A disk on which these turns were saved to one slot, in order.
pub fn disk_with(name: &str, turns: impl IntoIterator<Item = u32>) -> SimulatedDisk {
    let disk = SimulatedDisk::new();
    save_turns(&mut open(&disk), name, turns);
    disk
}

#[track_caller]
pub fn save_turns(slots: &mut Slots, name: &str, turns: impl IntoIterator<Item = u32>) {
    turns.into_iter().for_each(|turn| _ = slots.save(name, &world(turn), details()).unwrap());
}

pub fn turn_in(slots: &mut Slots, name: &str) -> Option<u32> {
    slots.load::<World>(name).ok().map(|loaded| loaded.value.checked_turn())
}

pub fn turn_at(disk: &SimulatedDisk, path: impl AsRef<Path>) -> Option<u32> {
    savegame::from_bytes::<World>(&disk.read(path).ok()?).ok().map(|world| world.checked_turn())
}

/// The turns of a slot's backups that load, newest first.
pub fn backup_turns(slots: &Slots, disk: &SimulatedDisk, name: &str) -> Vec<u32> {
    slots.backups(name).unwrap_or_default().iter().filter_map(|backup| turn_at(disk, backup.path())).collect()
}

pub fn names(slots: &Slots) -> Vec<String> {
    slots.list().unwrap().iter().map(|slot| slot.name().to_owned()).collect()
}

#[track_caller]
pub fn listed(slots: &Slots, name: &str) -> Slot {
    slots.list().unwrap().into_iter().find(|slot| slot.name() == name).expect("the slot should be listed")
}

/// The name and bytes of every file but the lock. It takes no step on `disk`.
pub fn files(disk: &SimulatedDisk) -> Vec<(String, Vec<u8>)> {
    let names = disk.after_kill().list(Path::new(FOLDER)).unwrap_or_default();
    let names = names.into_iter().map(|name| name.into_string().unwrap()).filter(|name| name != ".slots.lock");
    names.map(|name| (name.clone(), disk.read(Path::new(FOLDER).join(name)).unwrap())).collect()
}

pub fn file_names(disk: &SimulatedDisk) -> Vec<String> {
    files(disk).into_iter().map(|(name, _)| name).collect()
}

/// The turn in each file that loads.
pub fn turns_on(disk: &SimulatedDisk) -> Vec<u32> {
    file_names(disk).iter().filter_map(|name| turn_at(disk, Path::new(FOLDER).join(name))).collect()
}

pub fn holds(disk: &SimulatedDisk, bytes: &[u8]) -> bool {
    files(disk).iter().any(|(_, found)| found == bytes)
}

pub fn temporary_files(disk: &SimulatedDisk) -> usize {
    file_names(disk).iter().filter(|name| name.ends_with(".tmp")).count()
}

/// Flips a bit far past the header, and returns the file's new bytes.
pub fn damage(disk: &SimulatedDisk, path: impl AsRef<Path>) -> Vec<u8> {
    let mut bytes = disk.read(&path).unwrap();
    *bytes.iter_mut().nth_back(40).unwrap() ^= 1;
    disk.write(path, bytes.clone()).unwrap();
    bytes
}

/// The file that the same game on another device would upload for this slot.
pub fn from_another_device(name: &str, turn: u32) -> Vec<u8> {
    let disk = disk_with(name, [turn]);
    disk.read(listed(&open(&disk), name).path()).unwrap()
}
