//! Two devices play, with clocks that jump, while other programs put their files back from any earlier
//! moment, delete, duplicate, swap, damage and sync them.
//!
//! `SAVEGAME_SEEDS=5000` runs it long, and `SAVEGAME_FIRST_SEED` says where to start.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use savegame::slots::{Details, Loaded, SlotStatus, Slots};
use savegame::storage::{SimulatedDisk, Storage};
use savegame::{Compression, Saver};

use crate::common::FOLDER;
use crate::sweep::{Verdict, require};

const STEPS: usize = 50;
const NAMES: [&str; 3] = ["hero", "mage", "My hero"];
const LOCK: &str = ".slots.lock";

/// What is saved. Each save has the next number.
type Turn = usize;
type Bytes = Rc<[u8]>;
type Folder = BTreeMap<String, Bytes>;

/// What the model knows of a save. It orders them without the library's counters.
struct Event {
    hour: u64,
    /// The saves that its device had when it was made, and those that came before them.
    after: BTreeSet<Turn>,
    /// The latest hour among those and itself.
    horizon: u64,
}

/// A file that the library wrote.
struct Written {
    turn: Turn,
    stem: String,
}

struct Device {
    disk: SimulatedDisk,
    game: Option<Slots>,
    hour: u64,
    /// Every file that the folder has ever had.
    history: Vec<(String, Bytes)>,
    /// By stem, the `.sav` files that the running game has opened with, loaded or written.
    seen: HashMap<String, Bytes>,
    /// By name, a slot's stem and files as its last save left them.
    right: BTreeMap<String, (String, Folder)>,
}

struct Model {
    rng: Rng,
    devices: [Device; 2],
    /// The device in use.
    here: usize,
    events: Vec<Event>,
    written: HashMap<Bytes, Written>,
    /// The files that have been loaded as the wrong type.
    refused: HashSet<Bytes>,
    log: Vec<String>,
}

/// The stem of a slot's save or backup.
fn stem_of(file: &str) -> Option<&str> {
    match file.rsplit_once('.')? {
        (stem, "sav") => Some(stem),
        (numbered, "bak" | "kept") => Some(numbered.rsplit_once('.')?.0),
        _ => None,
    }
}

/// A save of "My hero" is at home in `My hero.sav` too, where a player may have put it.
fn is_same_slot(a: &str, b: &str) -> bool {
    a == b || [a, b].iter().all(|stem| *stem == "My hero" || stem.starts_with("my-hero~"))
}

fn file_name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn saves_of(folder: &Folder, stem: &str) -> Folder {
    folder.iter().filter(|(file, _)| stem_of(file) == Some(stem)).map(|(a, b)| (a.clone(), b.clone())).collect()
}

fn has_warning<T>(loaded: &Loaded<T>) -> bool {
    loaded.recovered.is_some() || loaded.conflict.is_some()
}

impl Device {
    fn new(rng: &mut Rng) -> Self {
        let disk = if rng.bool() { SimulatedDisk::new() } else { SimulatedDisk::new().like_windows() };
        let disk = if rng.u8(..4) == 0 { disk.without_locks() } else { disk };
        disk.create_folder(FOLDER.as_ref()).unwrap();
        Self { disk, game: None, hour: 1000, history: Vec::new(), seen: HashMap::new(), right: BTreeMap::new() }
    }

    fn folder(&self) -> Folder {
        let names = self.disk.list(FOLDER.as_ref()).unwrap().into_iter().map(|name| name.into_string().unwrap());
        names
            .filter_map(|name| Some((self.disk.read(Path::new(FOLDER).join(&name)).ok()?.into(), name)))
            .map(|(a, b)| (b, a))
            .collect()
    }

    fn put(&self, file: &str, bytes: &[u8]) {
        self.disk.write(Path::new(FOLDER).join(file), bytes).unwrap();
    }

    fn remove(&self, file: &str) {
        self.disk.remove(&Path::new(FOLDER).join(file)).unwrap();
    }

    fn game(&mut self, rng: &mut Rng) -> &mut Slots {
        if self.game.is_none() {
            let heads = self.folder().into_iter().filter(|(file, _)| file.ends_with(".sav"));
            self.seen = heads.map(|(file, bytes)| (stem_of(&file).unwrap().to_owned(), bytes)).collect();
            let slots = Slots::open_in(Arc::new(self.disk.clone()), FOLDER).unwrap();
            let saver = Saver::new().compression(Compression::None);
            self.game = Some(slots.saver(saver).keep_autosaves(2).keep_backups(rng.usize(1..=2)));
        }
        self.game.as_mut().unwrap()
    }

    /// Looks without changing what the game has seen.
    fn tool(&self) -> Slots {
        Slots::open_read_only(Arc::new(self.disk.clone()), FOLDER).unwrap()
    }
}

impl Model {
    fn device(&self) -> &Device {
        &self.devices[self.here]
    }

    fn game(&mut self) -> &mut Slots {
        self.devices[self.here].game(&mut self.rng)
    }

    /// `None` for a damaged file.
    fn turn(&self, bytes: &Bytes) -> Option<Turn> {
        self.written.get(bytes).map(|written| written.turn)
    }

    fn turns(&self, folder: &Folder) -> BTreeSet<Turn> {
        folder.iter().filter(|(file, _)| stem_of(file).is_some()).filter_map(|(_, bytes)| self.turn(bytes)).collect()
    }

    /// Whether anything shows that `a` was played after `b`.
    fn is_later(&self, a: Turn, b: Turn) -> bool {
        self.events[a].after.contains(&b) || self.events[a].hour > self.events[b].horizon
    }

    /// Learns the files that the library has just written.
    fn note_new_files(&mut self, before: &Folder) -> Folder {
        let after = self.device().folder();
        for (file, bytes) in after.iter().filter(|&(file, bytes)| before.get(file) != Some(bytes)) {
            if let (Some(stem), Ok(turn)) = (stem_of(file), savegame::from_bytes(bytes)) {
                self.written.entry(bytes.clone()).or_insert_with(|| Written { turn, stem: stem.to_owned() });
                if file.ends_with(".sav") {
                    self.devices[self.here].seen.insert(stem.to_owned(), bytes.clone());
                }
            }
        }
        after
    }

    fn any_listed_name(&mut self) -> Option<String> {
        self.rng.choice(self.device().tool().list().unwrap()).map(|slot| slot.name().to_owned())
    }

    fn save(&mut self) -> Verdict {
        let name = match self.rng.u8(..8) {
            0 => None,
            1 => self.any_listed_name(),
            _ => self.rng.choice(NAMES).map(str::to_owned),
        };
        self.game();
        let (before, seen) = (self.device().folder(), self.device().seen.clone());
        let (turn, hour) = (self.events.len(), self.device().hour);
        self.log.push(format!("save turn {turn} to {name:?} at hour {hour}"));
        let details = Details::new().time(UNIX_EPOCH + Duration::from_secs(hour * 3600));
        let saved = match &name {
            Some(name) => self.game().save(name, &turn, details),
            None => self.game().autosave(&turn, details),
        };
        let saved = saved.map_err(|error| error.to_string())?;
        let after = self.note_new_files(&before);

        let mut tool = self.device().tool();
        let loaded = tool.load::<Turn>(&saved.name).map_err(|error| error.to_string())?;
        require!(loaded.value == turn && !has_warning(&loaded), "the save does not load as it is: {loaded:?}");
        require!(tool.list().unwrap()[0].name() == saved.name, "the save is not listed first");
        let file = file_name(loaded.slot.path());
        let stem = stem_of(file).unwrap();

        let own = saves_of(&before, stem);
        let known = before.iter().filter(|(file, _)| file.ends_with(".sav")).chain(&own);
        let known: BTreeSet<_> = known.filter_map(|(_, bytes)| self.turn(bytes)).collect();
        let earlier: BTreeSet<_> =
            known.iter().flat_map(|&turn| &self.events[turn].after).chain(&known).copied().collect();
        // A running game also remembers slots that have since gone, so any hour so far may count.
        let horizon = self.events.iter().map(|event| event.hour).fold(hour, u64::max);
        self.events.push(Event { hour, after: earlier, horizon });
        self.devices[self.here].right.insert(saved.name.clone(), (stem.to_owned(), saves_of(&after, stem)));

        let (head, left) = (own.get(file), self.turns(&after));
        let head_turn = head.and_then(|bytes| self.turn(bytes));
        let is_kept = |bytes: &Bytes| after.values().any(|found| found == bytes);
        require!(head.is_none_or(is_kept), "the previous save is gone");
        for (file, bytes) in before.iter().filter(|(file, _)| stem_of(file).is_some()) {
            require!(own.contains_key(file) || after.get(file) == Some(bytes), "{file} is another slot's, and changed");
            require!(!file.ends_with(".kept") || is_kept(bytes), "{file} is gone");
            let Some(written) = self.written.get(bytes).filter(|_| own.contains_key(file)) else { continue };
            let is_newer = head_turn.is_some_and(|head| self.is_later(written.turn, head));
            if !left.contains(&written.turn) {
                require!(!is_newer, "{file} was newer than the slot's file, and is gone");
                require!(is_same_slot(&written.stem, stem), "{file} was another slot's save, and is gone");
                let is_last = self.turns(&own).iter().all(|&it| it == written.turn || self.is_later(written.turn, it));
                require!(!is_last, "{file} was the slot's newest, and is gone");
            }
            if is_newer && file.ends_with(".bak") {
                require!(saved.conflict.is_some() || saved.set_aside.is_some(), "the newer {file} was not reported");
                let is_safe =
                    |(file, bytes): (&String, _)| !file.ends_with(".bak") && self.turn(bytes) == Some(written.turn);
                require!(after.iter().any(is_safe), "the newer {file} is still in the rotation");
            }
        }

        // The game has not noticed damage that it never read.
        let same_end = |a: &Bytes, b: &Bytes| a.last_chunk::<8>() == b.last_chunk();
        let is_unseen = head.is_some_and(|head| seen.get(stem).is_none_or(|seen| !same_end(seen, head)));
        if let Some(theirs) = head_turn.filter(|_| is_unseen && seen.contains_key(stem)) {
            let conflict = saved.conflict.as_ref().ok_or("a replacement during play was not reported")?;
            require!(tool.load::<Turn>(conflict).is_ok_and(|it| it.value == theirs), "the conflict holds another save");
        }
        Ok(())
    }

    fn load(&mut self, name: &str, as_wrong_type: bool) -> Verdict {
        self.log.push(format!("load {name:?}, as the wrong type: {as_wrong_type}"));
        self.game();
        let before = self.device().folder();
        let slot =
            self.game().list().unwrap().into_iter().find(|slot| slot.name() == name).ok_or("it is not listed")?;
        let (file, stem) = (file_name(slot.path()), stem_of(file_name(slot.path())).unwrap());
        let (own, head) = (saves_of(&before, stem), &before[file]);
        if as_wrong_type {
            require!(self.game().load::<String>(name).is_err(), "a number loaded as text");
            self.refused.insert(head.clone());
        } else {
            match self.game().load::<Turn>(name) {
                Err(error) => require!(self.turns(&own).is_empty(), "a sound file was passed over: {error}"),
                Ok(loaded) => {
                    require!(self.turns(&own).contains(&loaded.value), "turn {} is not in the slot", loaded.value);
                    if let Some(written) = self.written.get(head) {
                        require!(loaded.value == written.turn, "turn {} is not the one listed", loaded.value);
                        let is_stale = self.turns(&own).iter().any(|&other| self.is_later(other, loaded.value));
                        let is_in_doubt = is_stale || !is_same_slot(&written.stem, stem) || !file.ends_with(".sav");
                        require!(has_warning(&loaded) || !is_in_doubt, "turn {} loaded with no warning", loaded.value);
                        self.devices[self.here].seen.insert(stem.to_owned(), head.clone());
                    } else {
                        require!(loaded.recovered.is_some(), "a backup loaded with no warning");
                    }
                }
            }
        }
        require!(self.turns(&self.device().folder()) == self.turns(&before), "a load lost a save");
        Ok(())
    }

    /// The game sees nothing of what this loads.
    fn drop_load(&mut self, name: &str) -> Verdict {
        self.log.push(format!("start to load {name:?}, and drop the task"));
        drop(self.game().start_load::<Turn>(name));
        self.game().flush().map_err(|error| error.to_string())
    }

    fn delete(&mut self, name: &str) -> Verdict {
        self.log.push(format!("delete {name:?}"));
        let slot = self.game().list().unwrap().into_iter().rfind(|slot| slot.name() == name).unwrap();
        let (stem, mut expected) = (stem_of(file_name(slot.path())), self.device().folder());
        self.game().delete(name).map_err(|error| error.to_string())?;
        let mut found = self.device().folder();
        expected.retain(|file, _| stem_of(file).is_some() && stem_of(file) != stem);
        found.retain(|file, _| stem_of(file).is_some());
        require!(found == expected, "it left {:?}", found.keys());
        self.devices[self.here].right.retain(|_, (right, _)| Some(&**right) != stem);
        Ok(())
    }

    fn check_list(&self) -> Verdict {
        let (folder, list) = (self.device().folder(), self.device().tool().list().unwrap());
        let stems: BTreeSet<_> = folder.keys().filter_map(|file| stem_of(file)).collect();
        let names: BTreeSet<_> = list.iter().map(|slot| slot.name()).collect();
        require!(names.len() == stems.len() && list.len() == stems.len(), "{stems:?} are listed as {names:?}");

        let (mut above, mut is_past_a_deleted_slot) = (Vec::new(), false);
        for slot in &list {
            let (name, file) = (slot.name(), file_name(slot.path()));
            require!(!is_past_a_deleted_slot || !file.ends_with(".sav"), "{name} comes after a deleted slot");
            is_past_a_deleted_slot |= !file.ends_with(".sav");
            let Some(turn) = self.turn(&folder[file]).filter(|_| !is_past_a_deleted_slot) else { continue };
            require!(above.iter().all(|&other| !self.is_later(turn, other)), "{name} comes after an older save");
            let is_ready = slot.status() == SlotStatus::Ready;
            require!(is_ready || self.refused.contains(&folder[file]), "{name} is sound, and {}", slot.status());
            above.push(turn);
        }
        Ok(())
    }

    fn meddle(&mut self) {
        let (device, other, rng) = (&self.devices[self.here], &self.devices[1 - self.here], &mut self.rng);
        let folder = device.folder();
        let Some((file, bytes)) = rng.choice(&folder) else { return };
        let saves: Vec<_> = folder.iter().filter(|(file, _)| stem_of(file).is_some()).collect();
        let pair = rng.choice(&saves).zip(rng.choice(&saves));
        let done = match (rng.u8(..12), pair) {
            (0..=3, _) => rng.choice(&device.history).map(|(file, bytes)| {
                device.put(file, bytes);
                format!("put back {file}, with turn {:?}", self.written.get(bytes).map(|written| written.turn))
            }),
            (4 | 5, _) => {
                device.remove(file);
                Some(format!("remove {file}"))
            }
            (6, _) => {
                device.put(file, bytes);
                Some(format!("swap {file} for its own copy"))
            }
            (7, Some(((from, bytes), (existing, _)))) => {
                let to = *rng.choice(&[&**existing, "My hero.sav", "hero - Copy.sav", "mage.sav"]).unwrap();
                device.put(to, bytes);
                Some(format!("duplicate {from} as {to}"))
            }
            (8, Some(((a, of_a), (b, of_b)))) => {
                device.put(a, of_b);
                device.put(b, of_a);
                Some(format!("swap {a} and {b}"))
            }
            (9, Some(((file, bytes), _))) => {
                let mut bytes = bytes.to_vec();
                *rng.choice(&mut bytes).unwrap() ^= 1 << rng.u8(..8);
                device.put(file, &bytes);
                Some(format!("flip a bit of {file}"))
            }
            _ => {
                let syncs_all = rng.u8(..4) == 0;
                let mut theirs = other.folder();
                theirs.retain(|file, _| file != LOCK && (syncs_all || file.ends_with(".sav")) && rng.bool());
                theirs.iter().for_each(|(file, bytes)| device.put(file, bytes));
                Some(format!("download {:?}", theirs.keys()))
            }
        };
        self.log.extend(done);
    }

    /// Puts back each slot's saves as its last save left them. Marks stay, and so may the game.
    fn mend(&mut self) -> Verdict {
        self.log.push("put the right files back".into());
        let (device, folder) = (self.device(), self.device().folder());
        let right: BTreeMap<_, _> = device.right.values().cloned().collect();
        for (stem, files) in &right {
            saves_of(&folder, stem).keys().for_each(|file| device.remove(file));
            files.iter().for_each(|(file, bytes)| device.put(file, bytes));
        }
        self.check_list()?;
        let (mut tool, folder) = (self.device().tool(), self.device().folder());
        for (name, (stem, files)) in &self.device().right {
            let file = format!("{stem}.sav");
            let slot = tool.list().unwrap().into_iter().find(|slot| file_name(slot.path()) == file);
            let slot = slot.ok_or_else(|| format!("{file} is not listed"))?;
            // A file that was put there by hand gives way to the game's own slot of its name.
            if slot.name() == name && folder[&file] == files[&file] && right[stem] == *files {
                let loaded = tool.load::<Turn>(name).map_err(|error| error.to_string())?;
                let is_right = Some(loaded.value) == self.turn(&files[&file]) && !has_warning(&loaded);
                require!(is_right, "{name} is not mended: {loaded:?}");
            }
        }
        Ok(())
    }

    fn step(&mut self) -> Verdict {
        let name = self.any_listed_name();
        match (self.rng.u8(..32), name) {
            (0..=3, Some(name)) => self.load(&name, false)?,
            (4, Some(name)) => self.load(&name, true)?,
            (5, Some(name)) => self.delete(&name)?,
            (6..=8, _) => {
                self.log.push("quit".into());
                self.devices[self.here].game = None;
            }
            (9 | 10, _) => {
                self.log.push("go to the other device".into());
                self.here = 1 - self.here;
            }
            (11, _) => self.devices[self.here].hour = self.rng.u64(..2000),
            (12, _) => self.mend()?,
            (13..=21, _) => self.meddle(),
            (22, Some(name)) => self.drop_load(&name)?,
            _ => self.save()?,
        }
        self.devices.iter_mut().for_each(|device| device.hour += 1);
        let (folder, history) = (self.device().folder(), &mut self.devices[self.here].history);
        let new: Vec<_> = folder.into_iter().filter(|file| !history.contains(file)).collect();
        history.extend(new);
        self.check_list()
    }
}

fn run(seed: u64) -> Verdict {
    let mut rng = Rng::with_seed(seed);
    let devices = [Device::new(&mut rng), Device::new(&mut rng)];
    let (events, written, refused, log) = Default::default();
    let mut model = Model { rng, devices, here: 0, events, written, refused, log };
    let verdict = (0..STEPS).try_for_each(|_| model.step()).and_then(|()| model.mend());
    verdict
        .map_err(|why| format!("{why}\n  after {}\n  in {:?}", model.log.join("\n  "), model.device().folder().keys()))
}

#[test]
fn files_that_change_under_the_game_give_the_right_save_or_a_warning_and_nothing_newer_is_lost() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    let (first, count) = (setting("SAVEGAME_FIRST_SEED", 0), setting("SAVEGAME_SEEDS", 60));
    let failures: Vec<_> = (first..first + count).filter_map(|seed| Some((seed, run(seed).err()?))).collect();
    for (seed, why) in &failures {
        println!("seed {seed}: {}", why.lines().next().unwrap());
    }
    if let Some((seed, why)) = failures.first() {
        panic!("{} of {count} seeds fail. Seed {seed}: {why}", failures.len());
    }
}
