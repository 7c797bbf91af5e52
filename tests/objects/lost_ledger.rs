//! The manual's way to open a world tells a new one from one that has lost its ledger.

use std::sync::Arc;

use savegame::objects::{Objects, Place, Region};
use savegame::regions::{Maintenance, Options, Store, Xy};
use savegame::storage::{Memory, Storage};
use savegame::{Error, Load, Result, Save};
use savegame_test_support::assert_mentions;

#[derive(Save, Load, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Room(u8);

impl Place for Room {
    type Region = u8;

    fn region(&self) -> Option<u8> {
        Some(self.0)
    }
}

type Items = Objects<u32, Room>;

const LEDGER_KEY: (i32, i32) = (-100, -100);
const LEDGER: u64 = 1 << 31;

fn open(store: &Store<Xy>) -> Result<Items> {
    match Items::load_pages(|number| store.load(LEDGER_KEY, LEDGER + number))? {
        Some(items) => Ok(items),
        None if store.list_all()?.is_empty() => {
            store.save(LEDGER_KEY, LEDGER, &Items::new())?;
            Ok(Items::new())
        }
        None => Err(Error::custom("this world has lost its ledger")),
    }
}

#[test]
fn a_world_whose_ledgers_archive_was_given_up_is_not_taken_for_a_new_one() {
    let memory = Arc::new(Memory::new());
    let open_store = || Options::new().storage(memory.clone()).open("world", Xy::new()).unwrap();
    let store = open_store();
    open(&store).unwrap();
    store.save((100, 100), 1, "terrain").unwrap();
    let mut items = open(&store).unwrap();
    items.load(Region::new(0)).unwrap();
    let crown = items.spawn(1);
    items.safe_ref(&crown).unwrap();
    items.place(crown, Room(0)).unwrap();
    let left = items.unload_together(&[0], |regions, remaining| {
        store.transaction(|tx| {
            tx.save((100, 100), 0, &regions[0])?;
            remaining.save_pages(|number, page| tx.save(LEDGER_KEY, LEDGER + number, page))
        })
    });
    left.unwrap();
    store.maintain_with(Maintenance::new().split_above(1).merge_below(0)).unwrap();
    let archive = store.archives().into_iter().find(|it| it.name.contains("x-") && it.records > 0).unwrap().name;
    store.close().unwrap();
    memory.remove(format!("world/{archive}").as_ref()).unwrap();

    let store = open_store();
    assert!(store.mend_archive(&archive).unwrap().lost.contains(&(LEDGER_KEY, LEDGER)));
    assert_mentions(&open(&store).unwrap_err(), &["lost its ledger"]);
}
