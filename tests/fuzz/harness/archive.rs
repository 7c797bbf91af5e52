//! A store's files: its catalog, its index and its archives.
//!
//! An input is six parts with `SEPARATOR` between them: the catalog up to the end of its first
//! table, the journal, the index, two archives, and damage to do once the checksums are right.

use std::collections::BTreeMap;
use std::sync::Arc;

use savegame::regions::{Maintenance, Options, Store, Xy};
use savegame::storage::Memory;
use savegame::{ErrorKind, Result};
use savegame_test_support::raw_store::{seal_catalog, seal_frames};

use super::within_limits;

const SEPARATOR: &[u8] = b"\xfe--\xfe";
const XY: Xy = Xy::with_side(64);
const NAMES: [&str; 4] = ["store.catalog", "store.index", "region-sz32-x-32-y-32.sav", "region-sz32-x0-y0.sav"];

const GOLDEN: [&[u8]; 4] = [
    include_bytes!("../../regions/golden-v1/store.catalog"),
    include_bytes!("../../regions/golden-v1/store.index"),
    include_bytes!("../../regions/golden-v1/region-sz32-x-32-y-32.sav"),
    include_bytes!("../../regions/golden-v1/region-sz32-x0-y0.sav"),
];

pub fn seeds() -> Vec<Vec<u8>> {
    let [catalog, index, west, east] = GOLDEN;
    let ends: Vec<usize> = seal_frames(&mut catalog.to_vec()[8..], 8).iter().map(|&(end, _)| end as usize).collect();
    let (table, journal) = (&catalog[..ends[0]], &catalog[ends[1]..]);
    let choices = [(journal, index), (&[][..], index), (journal, &[][..]), (&[][..], &[][..])];
    choices.map(|(journal, index)| [table, journal, index, west, east, &[]].join(SEPARATOR)).into()
}

fn folder_of(mut input: &[u8]) -> Memory {
    let [table, journal, mut index, mut west, mut east, damage] = [(); 6].map(|()| {
        let end = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR).unwrap_or(input.len());
        let part = input[..end].to_vec();
        input = input.get(end + SEPARATOR.len()..).unwrap_or_default();
        part
    });
    let archives = [&mut west, &mut east].map(|archive| seal_frames(archive.get_mut(8..).unwrap_or_default(), 8));
    let mut files = [seal_catalog(table, &journal, &mut index, &archives), index, west, east];
    for &[file, low, high, bits] in damage.as_chunks().0 {
        if let Some(byte) = files[usize::from(file) % 4].get_mut(usize::from(u16::from_le_bytes([low, high]))) {
            *byte ^= bits;
        }
    }
    let memory = Memory::new();
    NAMES.iter().zip(files).for_each(|(name, bytes)| memory.write(format!("world/{name}"), bytes).unwrap());
    memory
}

type Contents = BTreeMap<((i32, i32), u64), Vec<u8>>;

fn options(memory: &Memory) -> Options {
    Options::new().storage(Arc::new(memory.clone())).max_open_files(1)
}

fn contents(store: &Store<Xy>) -> Result<Contents> {
    let load = |(key, id)| Ok(store.load_bytes(key, id)?.map(|bytes| ((key, id), bytes)));
    store.list_all()?.into_iter().filter_map(|record| load(record).transpose()).collect()
}

pub fn check(input: &[u8]) -> bool {
    let memory = folder_of(input);
    let problems = within_limits(|| options(&memory).survey("world")?.verify());
    let is_sound = problems.is_some_and(|problems| !problems.iter().any(|problem| problem.is_damage()));

    let salvaged = options(&memory).open("salvaged", XY).unwrap();
    let report = within_limits(|| salvaged.salvage("world"));
    let copied = contents(&salvaged).expect("a salvaged store is whole");
    if let Some(report) = &report {
        assert_eq!(copied.len(), report.intact as usize + report.outdated.len() + report.unconfirmed.len());
    }

    let Some(store) = within_limits(|| options(&memory).open("world", XY)) else { return false };
    let read = || {
        let found = contents(&store);
        assert!(!is_sound || !found.as_ref().is_err_and(|error| error.kind() == ErrorKind::Damaged), "{found:?}");
        found
    };
    let Some(mut model) = within_limits(read) else {
        // Whatever else can be done to it must not panic or hang.
        within_limits(|| store.save_bytes((5, 6), 2, b"new"));
        within_limits(|| store.maintain_with(Maintenance::new().aggressive()));
        return false;
    };

    // From here on it has to act as a map would, though any write may be refused.
    if within_limits(|| store.save_bytes((5, 6), 2, b"new")).is_some() {
        model.insert(((5, 6), 2), b"new".to_vec());
    }
    if within_limits(|| store.delete((-1, -1), 4)) == Some(true) {
        model.remove(&((-1, -1), 4));
    }
    for rules in [Maintenance::new().split_above(100).aggressive(), Maintenance::new()] {
        within_limits(|| store.maintain_with(rules));
        match read() {
            // A write looks at an archive more closely than a read, and may find what `verify` did.
            Err(error) if error.kind() == ErrorKind::Damaged => return false,
            found => assert_eq!(found.unwrap(), model),
        }
    }
    drop(store);
    assert_eq!(contents(&options(&memory).open("world", XY).unwrap()).unwrap(), model);
    is_sound
}
