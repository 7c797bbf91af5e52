//! A store that is played over several page loads. Each starts with the same random state.

use std::sync::Arc;

use savegame::Result;
use savegame::regions::{Maintenance, Options, Xy};
use savegame::storage::{Memory, Storage};

type Files = Vec<(String, Vec<u8>)>;

const RECORDS_PER_VISIT: i32 = 6;

/// Takes what the last visit returned, or nothing. Adds archives, and checks every record so far.
pub fn visit(kept: &[u8]) -> Result<Vec<u8>> {
    let (earlier, files): (i32, Files) = if kept.is_empty() { Default::default() } else { savegame::from_bytes(kept)? };
    let memory = Memory::new();
    files.into_iter().try_for_each(|(path, bytes)| memory.write(path, bytes))?;

    let store = Options::new().storage(Arc::new(memory.clone())).open("land", Xy::new())?;
    let (count, key) = (earlier + RECORDS_PER_VISIT, |record: i32| (0, 64 * record));
    for record in earlier..count {
        store.save_bytes(key(record), record as u64, &[record as u8; 900])?;
        store.maintain_with(Maintenance::new().split_above(1000).merge_below(0))?;
    }
    for record in 0..count {
        assert_eq!(store.load_bytes(key(record), record as u64)?, Some(vec![record as u8; 900]));
    }
    assert_eq!(store.take_problems(), []);
    store.close()?;

    let paths = memory.list("land".as_ref())?.into_iter().map(|name| format!("land/{}", name.display()));
    let files: Result<Files> = paths.map(|path| Ok((path.clone(), memory.read(path)?))).collect();
    savegame::to_bytes(&(count, files?))
}
