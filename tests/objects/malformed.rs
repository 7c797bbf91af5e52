//! Files with sound checksums and unsound contents. The types here restate the stored format.

use savegame::objects::{LedgerPage, Region, SafeRef};
use savegame::{ErrorKind, Load, Save};
use savegame_test_support::{assert_mentions, refusal, reload};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

#[derive(Save, Load)]
pub struct Stored {
    pub ledger: Ledger,
    loaded: Vec<Loaded>,
    resident: Vec<Pile>,
    templates: Vec<Object>,
}

#[derive(Save, Load)]
struct Page {
    ledger: Ledger,
    loaded: Vec<Loaded>,
    resident: Vec<Pile>,
    templates: Vec<Object>,
    paging: Paging,
}

#[derive(Save, Load)]
struct Paging {
    number: u64,
    stamp: u64,
    last: u64,
    sums: Vec<u64>,
}

#[derive(Save, Load)]
pub struct Ledger {
    last_id: u64,
    last_revision: u64,
    last_stamp: Stamp,
    pub unloaded: Vec<Unloaded>,
    pub redirects: Vec<Redirect>,
}

#[derive(Save, Load)]
pub struct Unloaded {
    key: i32,
    revision: u64,
    stamps: Vec<Stamp>,
    pub identities: Vec<Identity>,
}

#[derive(Save, Load)]
pub struct Redirect {
    first: u64,
    last: u64,
    to: u64,
}

#[derive(Save, Load)]
struct Loaded {
    region: StoredRegion,
    changed: bool,
}

#[derive(Save, Load)]
struct StoredRegion {
    key: i32,
    revision: u64,
    stamps: Vec<Stamp>,
    piles: Vec<Pile>,
}

#[derive(Save, Load)]
struct Pile {
    place: Spot,
    objects: Vec<Object>,
}

#[derive(Save, Load)]
struct Object {
    depth: u32,
    identity: Option<Identity>,
    value: Item,
}

#[derive(Save, Load)]
pub struct Identity {
    id: u64,
    stamp: u64,
}

#[derive(Save, Load)]
struct Stamp {
    hash: u64,
    last_id: u64,
}

/// Ids 1 and 2 are in unloaded region 0, 3 is in hand with 4 merged into it, 5 is in region 1, and 6 is destroyed.
fn sound() -> (Stored, StoredRegion) {
    let (mut items, mut files) = (world(), Files::default());
    let ids = [Tile(0), Tile(0), Hand, Hand, Tile(10), Hand].map(|spot| put_tracked(&mut items, item("coin"), spot));
    merge(&mut items, ids[3], ids[2]);
    items.destroy(ids[5]).unwrap();
    let template = items.spawn_template(item("sample"));
    put_inside(&mut items, item("filling"), template);
    files.unload(&mut items, 0);
    (reload(&items), reload(&files.read(0)))
}

/// The region with a plain hash in place of each stamp that marks an inherited id.
pub fn as_if_ids_were_not_marked(region: &Region<Item, Spot>) -> Region<Item, Spot> {
    let mut stored: StoredRegion = reload(region);
    let identities = stored.piles.iter_mut().flat_map(|pile| &mut pile.objects).flat_map(|object| &mut object.identity);
    identities.filter(|identity| identity.stamp < 1 << 32).for_each(|identity| identity.stamp = stored.stamps[0].hash);
    reload(&stored)
}

fn id(id: u64) -> Option<Identity> {
    Some(Identity { id, stamp: 0 })
}

type Fault<T> = (fn(&mut T), &'static str, &'static str);

#[test]
fn an_unsound_ledger_is_refused_with_its_path() {
    let faults: [Fault<Stored>; 19] = [
        (|s| s.ledger.last_stamp.last_id = 7, "", "never issued"),
        (|s| s.ledger.unloaded[0].stamps[0].last_id = 7, "ledger.unloaded[]", "never issued"),
        (|s| s.ledger.last_id = u64::MAX, "", "impossibly high"),
        (|s| s.ledger.last_revision = u64::MAX, "", "impossibly high"),
        (|s| s.ledger.unloaded[0].revision = 2, "ledger.unloaded[]", "never issued"),
        (|s| s.ledger.unloaded[0].revision = 0, "ledger.unloaded[]", "impossible"),
        (|s| s.ledger.unloaded[0].identities[1].id = 1, "ledger.unloaded[]", "used twice"),
        (|s| s.ledger.unloaded[0].key = 1, "loaded[0].region", "listed twice"),
        (|s| s.loaded[1].region.key = 1, "loaded[1].region", "listed twice"),
        (|s| s.loaded[0].region.piles[0].objects[0].identity = id(1), "loaded[0].region", "used twice"),
        (|s| s.resident[0].objects[0].identity = id(7), "resident", "never issued"),
        (|s| s.resident[0].objects[0].identity = id(0), "resident", "never issued"),
        (|s| s.resident[0].objects[0].depth = 1, "resident[0].objects[0]", "no container"),
        (|s| s.templates[1].depth = 2, "templates[1]", "no container"),
        (|s| s.ledger.redirects[0].to = 4, "ledger.redirects[0]", "no object"),
        (|s| s.ledger.redirects[0].to = 6, "ledger.redirects[0]", "no object"),
        (|s| s.ledger.redirects[0].first = 3, "ledger.redirects[0]", "used twice"),
        (|s| s.ledger.redirects[0].last = u64::MAX, "ledger.redirects[0]", "never issued"),
        (|s| s.ledger.redirects.push(Redirect { first: 6, last: 6, to: 4 }), "ledger.redirects[1]", "no object"),
    ];
    for (spoil, path, problem) in faults {
        let (mut stored, _) = sound();
        spoil(&mut stored);
        let error = refusal::<Items>(&stored);
        assert_eq!((error.kind(), error.path()), (ErrorKind::Damaged, path));
        assert_mentions(&error, &[problem]);
    }
}

#[test]
fn an_unsound_region_is_refused_with_its_path() {
    let faults: [Fault<StoredRegion>; 4] = [
        (|r| r.revision = 0, "", "no revision"),
        (|r| r.piles[0].objects[1].identity = id(1), "", "used twice"),
        (|r| r.piles[0].objects[1].depth = u32::MAX, "piles[0].objects[1]", "no container"),
        (|r| r.piles[0].place = Hand, "piles[0].place", "must stay in its region"),
    ];
    for (spoil, path, problem) in faults {
        let (_, mut region) = sound();
        spoil(&mut region);
        let error = refusal::<Region<Item, Spot>>(&region);
        assert_eq!(error.path(), path);
        assert_mentions(&error, &[problem]);
    }
}

#[test]
fn unsound_pages_are_refused() {
    type PageFault = (fn(&mut [Page]), ErrorKind, &'static str);
    let faults: [PageFault; 5] = [
        (|p| p[0].paging.sums.clear(), ErrorKind::Damaged, "do not match"),
        (|p| (p[0].paging.last, p[0].paging.sums) = (u64::MAX, vec![0; 64]), ErrorKind::Stale, "page 65 is missing"),
        (|p| p[1].resident = std::mem::take(&mut p[0].resident), ErrorKind::Damaged, "holds objects"),
        (|p| p[1].ledger.unloaded[0].identities[0].id = 3, ErrorKind::Damaged, "used twice"),
        (|p| p[1].ledger.unloaded[0].key = 1, ErrorKind::Damaged, "listed twice"),
    ];
    for (spoil, kind, problem) in faults {
        let mut pages = Pages::default();
        pages.leave(&mut Files::default(), &mut reload(&sound().0), &[]);
        let mut pages: Vec<Page> = pages.0.values().map(|bytes| savegame::from_bytes(bytes).unwrap()).collect();
        spoil(&mut pages);
        let error =
            Items::load_pages(|number| Ok(pages.get(number as usize).map(reload::<LedgerPage<_, _>>))).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert_mentions(&error, &[problem]);
    }
}

fn scramble(stored: &mut Stored, region: &mut StoredRegion, rng: &mut fastrand::Rng) {
    let mut numbers = vec![&mut stored.ledger.last_id, &mut stored.ledger.last_revision, &mut region.revision];
    numbers.extend(stored.ledger.redirects.iter_mut().flat_map(|r| [&mut r.first, &mut r.last, &mut r.to]));
    let mut identities = Vec::new();
    for unloaded in &mut stored.ledger.unloaded {
        numbers.extend([&mut unloaded.revision, &mut unloaded.stamps[0].last_id]);
        identities.extend(&mut unloaded.identities);
    }
    let loaded = stored.loaded.iter_mut().flat_map(|loaded| &mut loaded.region.piles);
    for object in loaded.chain(&mut stored.resident).chain(&mut region.piles).flat_map(|pile| &mut pile.objects) {
        object.depth = u32::from(rng.u8(..16) == 0);
        identities.extend(&mut object.identity);
    }
    numbers.extend(identities.into_iter().flat_map(|identity| [&mut identity.id, &mut identity.stamp]));
    for _ in 0..rng.usize(1..3) {
        let index = rng.usize(..numbers.len());
        *numbers[index] = if rng.u8(..6) == 0 { u64::MAX } else { rng.u64(..8) };
    }
}

#[test]
fn whatever_loads_can_be_played_and_saved_again() {
    #[derive(Save)]
    struct Forged {
        id: u64,
    }

    let references: Vec<SafeRef<Item>> = reload(&[0, 1, 2, 3, 4, 5, 6, 7, u64::MAX].map(|id| Forged { id })[..]);
    let (mut rng, mut played) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..300 {
        let (mut stored, mut region) = sound();
        scramble(&mut stored, &mut region, &mut rng);
        let loaded =
            savegame::from_bytes::<(Items, Region<Item, Spot>)>(&savegame::to_bytes(&(stored, region)).unwrap());
        let Ok((mut items, region)) = loaded else { continue };
        items.restore(region).unwrap();
        let purse = put_tracked(&mut items, item("coin"), Hand);
        for &reference in &references {
            if items.get(reference).is_some() && items.cache_ref(reference) != items.cache_ref(purse) {
                merge(&mut items, reference, purse);
            }
        }
        assert_eq!(reload::<Items>(&items)[purse], items[purse]);
        played += 1;
    }
    assert!((30..270).contains(&played), "{played} of the files loaded");
}
