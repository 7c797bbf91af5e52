//! Specimens with shared objects, with content ids and with sections.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use savegame::content::{Content, ContentKind, Id, Missing, Prune};
use savegame::{Arena, Load, Loader, Save, Saver, Sections};

use crate::harness::within_limits;

/// Compared by its digest, since following the pointers might never end.
#[derive(Save, Load, Debug)]
pub struct Family {
    #[target]
    members: Vec<Rc<Member>>,
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        savegame::digest(self).unwrap() == savegame::digest(other).unwrap()
    }
}

#[derive(Save, Load, Debug)]
struct Member {
    #[target]
    crest: Arc<(u8, String)>,
    #[target]
    parent: Option<Rc<Member>>,
    #[target]
    founder: Weak<Member>,
    #[target]
    heir: RefCell<Weak<Member>>,
}

pub fn family(count: u32) -> Family {
    let (crest, mut members) = (Arc::new((1, "oak".to_owned())), Vec::<Rc<Member>>::new());
    for _ in 0..count {
        let (parent, founder) = (members.last().cloned(), members.first().map(Rc::downgrade).unwrap_or_default());
        let member = Rc::new(Member { crest: Arc::clone(&crest), parent, founder, heir: RefCell::default() });
        member.parent.iter().for_each(|parent| _ = parent.heir.replace(Rc::downgrade(&member)));
        members.push(member);
    }
    Family { members }
}

struct Item;
struct Tile;

impl ContentKind for Item {
    const NAME: &str = "item";
}

impl ContentKind for Tile {
    const NAME: &str = "tile";
}

#[derive(Save, Load, Debug, PartialEq)]
struct Depot {
    stock: BTreeMap<Id<Item>, u8>,
    #[save(with = Prune)]
    floor: Vec<Id<Tile>>,
    signs: Arena<(Id<Tile>, Option<Id<Tile>>)>,
    wanted: BTreeSet<Id<Tile>>,
}

pub fn save_depot(saver: Saver, count: u32) -> Vec<u8> {
    let mut content = Content::builder();
    let items = ["plate", "gear", "spice"].map(|name| content.register::<Item>(name));
    let tiles = ["grass", "lava"].map(|name| content.register::<Tile>(name));
    content.add_mod("base", 1).add_mod("dune", 2).add_renames::<Item>("dune", "2", &[("sand", "spice")]);
    content.set_setting("ore", "rich");
    let tile = |n: u32| tiles[n as usize % 2];
    let depot = Depot {
        stock: items.into_iter().zip(1..).collect(),
        floor: (0..count).map(tile).collect(),
        signs: (0..count).map(|n| (tile(n), Some(tile(n / 2)))).collect(),
        wanted: tiles.into(),
    };
    saver.content(&content.build().unwrap()).to_bytes(&depot).unwrap()
}

/// One item is renamed, one is kept for its mod, and a tile is removed.
pub fn load_depot(loader: Loader, file: &[u8]) -> bool {
    let mut content = Content::builder();
    _ = (content.register::<Item>("gear"), content.register::<Item>("iron"), content.register::<Tile>("grass"));
    content.add_mod("base", 2).add_renames::<Item>("base", "2", &[("plate", "iron")]);
    content.on_missing::<Item>(Missing::Keep).on_missing::<Tile>(Missing::Remove);
    let content = content.build().unwrap();
    let mut loader = loader.content(&content);
    let Some((depot, _)) = within_limits(|| loader.from_bytes::<Depot>(file)) else { return false };
    let bytes = Saver::new().content(&content).to_bytes(&depot).unwrap();
    assert_eq!(Loader::new().content(&content).from_bytes::<Depot>(&bytes).unwrap().0, depot);
    true
}

pub fn save_sections(mut saver: Saver, count: u32) -> Vec<u8> {
    let (mut sections, flag) = (Sections::new(), Rc::new(7u8));
    sections.insert("flag", Rc::clone(&flag)).unwrap();
    sections.insert("pets", ((0..count).map(|n| n.to_string()).collect::<Vec<_>>(), flag)).unwrap();
    sections.insert("family", family(count / 3)).unwrap();
    saver.to_bytes(&sections).unwrap()
}

/// Two sections are unclaimed, and so are kept without their types. One shares an object with the third.
pub fn load_sections(loader: Loader, file: &[u8]) -> bool {
    let mut known = Sections::new();
    known.register::<Rc<u8>>("flag").unwrap();
    let mut loader = loader.sections(&known);
    let Some((sections, _)) = within_limits(|| loader.from_bytes::<Sections>(file)) else { return false };
    let bytes = savegame::to_bytes(&sections).unwrap();
    let (again, _) = Loader::new().sections(&known).from_bytes::<Sections>(&bytes).unwrap();
    assert_eq!(again.get::<Rc<u8>>("flag"), sections.get::<Rc<u8>>("flag"));
    assert!(again.unclaimed().eq(sections.unclaimed()));
    assert_eq!(savegame::digest(&again).unwrap(), savegame::digest(&sections).unwrap());
    true
}
