//! Slots, stores, objects and sessions that do not open or load.

use std::sync::Arc;

use savegame::objects::{Objects, Place, Region};
use savegame::regions::{Store, Xy};
use savegame::session::{SessionBuilder, World};
use savegame::slots::{Details, Slots, Variables};
use savegame::storage::Disk;
use savegame::{Load, Loader, Result, Save, from_bytes, to_bytes};

use crate::{follow, load};

#[test]
fn a_save_folder_that_is_in_use() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (first, second) = (Slots::open(folder.path())?, Slots::open(folder.path()).map(drop));
    drop(first);
    follow("close the other copy of the game that is using it", second, Slots::open(folder.path()).map(drop));
    let save = |slots: Result<Slots>| slots?.save("one", &7u8, Details::new());
    let read_only = save(Slots::open_read_only(Arc::new(Disk), folder.path()));
    follow("open it with `Slots::open` to change it", read_only, save(Slots::open(folder.path())));
    Ok(())
}

#[test]
fn more_variables_than_fit() -> Result<()> {
    let mut variables = Variables::<u8, 2>::new();
    variables.set("gold", 1).and(variables.set("keys", 2))?;
    let full = load::<Variables<u8, 1>>(&variables);
    follow("raise the capacity in the type", full, load::<Variables<u8, 2>>(&variables));
    Ok(())
}

#[test]
fn a_store_that_is_opened_or_read_the_wrong_way() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let open = |side| Store::open(folder.path(), Xy::with_side(side));
    let store = open(64)?;
    store.save_bytes((0, 0), 1, b"not a save")?;
    follow("read it with `load_bytes`", store.load::<u8>((0, 0), 1), store.load_bytes((0, 0), 1));
    let locked = open(64);
    store.close()?;
    follow("close it there first", locked, open(64)).close()?;
    follow("open it with that", open(128), open(64)).close()
}

#[derive(Save, Load, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tile;

impl Place for Tile {
    type Region = i32;

    fn region(&self) -> Option<i32> {
        Some(0)
    }
}

#[test]
fn objects_that_are_loaded_as_a_region_or_the_reverse() {
    let (objects, region) = (&Objects::<u8, Tile>::new(), &Region::<u8, Tile>::new(0));
    follow("load it as `Objects`", load::<Region<u8, Tile>>(objects), load::<Objects<u8, Tile>>(objects));
    follow("load it as an `objects::Region`", load::<Objects<u8, Tile>>(region), load::<Region<u8, Tile>>(region));
}

#[test]
fn a_region_that_is_loaded_or_stale() -> Result<()> {
    let mut objects = Objects::<u8, Tile>::new();
    objects.load(Region::new(0))?;
    let coin = objects.spawn(1);
    objects.place(coin, Tile).unwrap();
    let twice = objects.load(Region::new(0));
    let file = objects.unload(&0, |region| to_bytes(region))?;
    let [mut together, mut restored] = [(); 2].map(|()| load::<Objects<u8, Tile>>(&objects).unwrap());
    follow("unload it first", twice, objects.load(from_bytes(&file)?));
    follow("use files that were saved together", together.load(Region::new(0)), together.load(from_bytes(&file)?));
    follow("accept this one with `Objects::restore`", restored.load(Region::new(0)), restored.restore(Region::new(0)));
    Ok(())
}

#[test]
fn a_sessions_world_without_its_session() -> Result<()> {
    let session = SessionBuilder::new("match").resource("gold", 5u32).build()?;
    let bytes = to_bytes(session.world())?;
    let given = Loader::new().session(&session).from_bytes::<World>(&bytes);
    let (world, _) = follow("pass that to `Loader::session`", from_bytes::<World>(&bytes), given);
    assert_eq!(*world.resource::<u32>(), 5);
    Ok(())
}
