use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use savegame::content::{Content, ContentBuilder, ContentKind, Id};
use savegame::session::Snapshots;
use savegame::{Arena, Load, Loader, Save, Saver, Sections, Targeter};
use savegame_test_support::assert_mentions;

use crate::{load, one};

#[derive(Save, Load, Clone, PartialEq, Debug)]
enum Spell {
    Bolt(f32),
    Chain(Vec<Spell>, BTreeMap<String, i128>),
    Aimed(#[target] Targeter<u8>),
}

#[test]
fn an_unclaimed_section_is_written_back_whole() {
    let mut base: Arena<u8> = (0..3).collect();
    let target = base.keys().last().unwrap();
    let chain = Spell::Chain(vec![Spell::Bolt(-0.0), Spell::Aimed(target)], [("é".to_owned(), i128::MIN)].into());
    let mut spells: Arena<Spell> = vec![chain; 40_000].into_iter().collect();
    spells.retain(|spell, _| spell.to_bits() % 3 != 0);
    let mut modded = one("magic", spells.clone());
    modded.insert("base", base.clone()).unwrap();
    modded.insert("zoo", ()).unwrap();

    let (mut playing, report) = load(&one("base", Arena::<u8>::new()), &savegame::to_bytes(&modded).unwrap());
    assert_eq!(report.to_string(), "kept unclaimed section magic\nkept unclaimed section zoo\n");
    assert_eq!(savegame::digest(&playing).unwrap(), savegame::digest(&modded).unwrap());
    base.insert(9);
    playing.insert("base", base).unwrap();
    playing.insert("between", 1u8).unwrap();
    let twice: Sections = savegame::from_bytes(&savegame::to_bytes(&playing).unwrap()).unwrap();

    let (restored, _) = load(&modded, &savegame::to_bytes(&twice).unwrap());
    assert!(restored.get("magic") == Some(&spells) && restored.get::<Arena<u8>>("base").unwrap()[target] == 2);
    assert_eq!(restored.unclaimed().collect::<Vec<_>>(), ["between"]);
}

#[test]
fn an_unclaimed_section_can_be_discarded_or_replaced() {
    let mut modded = one("a", 1u8);
    modded.insert("b", 2u8).unwrap();
    let (mut playing, _) = load(&Sections::new(), &savegame::to_bytes(&modded).unwrap());
    playing.discard_unclaimed("a");
    assert_eq!(savegame::to_bytes(&playing).unwrap(), savegame::to_bytes(&one("b", 2u8)).unwrap());
    playing.insert("b", 3u16).unwrap();
    assert_eq!(savegame::to_bytes(&playing).unwrap(), savegame::to_bytes(&one("b", 3u16)).unwrap());
}

struct Item;
struct Rune;

impl ContentKind for Item {
    const NAME: &str = "item";
}

impl ContentKind for Rune {
    const NAME: &str = "rune";
}

#[test]
fn its_content_ids_keep_their_meaning() {
    type Satchel = (Vec<Id<Item>>, Id<Rune>);
    let game = |items: &[&str], runes: &[&str], more: &dyn Fn(&mut ContentBuilder)| {
        let mut builder = Content::builder();
        items.iter().for_each(|name| _ = builder.register::<Item>(name));
        runes.iter().for_each(|name| _ = builder.register::<Rune>(name));
        more(builder.add_mod("base", 1));
        builder.build().unwrap()
    };
    let satchel = |content: &Content, items: [&str; 2]| -> Satchel {
        (items.map(|name| content.id(name).unwrap()).into(), content.id("fire").unwrap())
    };
    let rename = |game: &mut ContentBuilder| _ = game.add_renames::<Item>("base", "2", &[("plate", "iron")]);
    let first = game(&["wand", "plate"], &["ice", "fire"], &|_| ());
    let mut bytes = Saver::new().content(&first).to_bytes(&one("magic", satchel(&first, ["wand", "plate"]))).unwrap();
    assert_mentions(&savegame::from_bytes::<Sections>(&bytes).unwrap_err(), &["magic.0[0]", "Loader::content"]);

    for items in [&["iron"][..], &["coal", "iron"]] {
        let bare = game(items, &[], &rename);
        let (playing, _) = Loader::new().content(&bare).from_bytes::<Sections>(&bytes).unwrap();
        bytes = Saver::new().content(&bare).to_bytes(&playing).unwrap();
        assert!(!Loader::new().content(&bare).from_bytes::<Sections>(&bytes).unwrap().1.content_changed);
    }

    let last = game(&["iron", "coal", "wand"], &["fire"], &rename);
    let expected = satchel(&last, ["wand", "iron"]);
    let mut loader = Loader::new().content(&last).sections(&one("magic", expected.clone()));
    assert_eq!(loader.from_bytes::<Sections>(&bytes).unwrap().0.get("magic"), Some(&expected));
}

#[test]
fn only_pointers_that_cross_its_border_change_and_they_are_reported() {
    #[derive(Save, Load, Default)]
    struct Pet {
        name: String,
        #[target]
        friend: RefCell<Weak<Pet>>,
    }
    #[derive(Save, Load, Default)]
    struct Zoo {
        #[target]
        pets: Vec<Rc<Pet>>,
        #[target]
        borrowed: Rc<Pet>,
        #[target]
        watched: Weak<Pet>,
    }
    let pet = |name: &str| Rc::new(Pet { name: name.into(), ..Pet::default() });
    let (cat, dog, horse, cow) = (pet("cat"), pet("dog"), pet("horse"), pet("cow"));
    cat.friend.replace(Rc::downgrade(&dog));
    dog.friend.replace(Rc::downgrade(&cat));
    let zoo = Zoo { pets: vec![cat.clone(), dog, cat], borrowed: horse.clone(), watched: Rc::downgrade(&cow) };
    let mut modded = one("farm", (Rc::new(7u8), vec![cow, horse]));
    modded.insert("zoo", zoo).unwrap();
    type Farm = (Rc<u8>, Vec<Rc<Pet>>);
    let base = one("farm", Farm::default());

    let (playing, report) = load(&base, &savegame::to_bytes(&modded).unwrap());
    let dangling: Vec<_> = report.dangling.iter().map(|dangling| (&*dangling.path, dangling.count)).collect();
    assert_eq!(dangling, [("zoo.borrowed", 1), ("zoo.watched", 1)]);
    let bytes = savegame::to_bytes(&playing).unwrap();
    let (playing, report) = load(&base, &bytes);
    assert_eq!((report.dangling, savegame::to_bytes(&playing).unwrap()), (vec![], bytes.clone()));

    let (restored, _) = load(&modded, &bytes);
    let (Zoo { pets, borrowed, watched }, farm) = (restored.get("zoo").unwrap(), restored.get::<Farm>("farm").unwrap());
    assert!(Rc::ptr_eq(&pets[0], &pets[2]) && watched.upgrade().is_none());
    assert_eq!([&pets[0], &pets[1]].map(|pet| pet.friend.borrow().upgrade().unwrap().name.clone()), ["dog", "cat"]);
    assert_eq!((&*borrowed.name, &*farm.1[1].name, *farm.0), ("horse", "horse", 7));
}

#[test]
fn a_returning_mod_does_not_migrate_its_section_again() {
    let mut modded = Content::builder();
    modded.add_mod("bank", 2).add_migration::<Sections>("bank", "2", |sections, _| {
        *sections.get_mut::<u32>("savings").unwrap() *= 10;
        Ok(())
    });
    let (modded, bare, savings) = (modded.build().unwrap(), Content::builder().build().unwrap(), one("savings", 1u32));
    let mut bytes = Saver::new().content(&modded).to_bytes(&savings).unwrap();
    let mut saver = Saver::new().content(&bare);
    let new_game = saver.to_bytes(&savings).unwrap();
    for _ in 0..2 {
        bytes = saver.to_bytes(&Loader::new().content(&bare).from_bytes::<Sections>(&bytes).unwrap().0).unwrap();
    }
    let (restored, _) = Loader::new().content(&modded).sections(&savings).from_bytes::<Sections>(&bytes).unwrap();
    assert_eq!((restored.get("savings"), saver.to_bytes(&savings).unwrap()), (Some(&1u32), new_game));
}

#[test]
fn it_is_kept_whole_across_blocks_while_a_claimed_section_is_rearranged() {
    #[derive(Save, Load)]
    struct Old {
        left: Vec<Old>,
        right: Vec<Old>,
    }
    #[derive(Save, Load, Default)]
    struct New {
        right: Vec<New>,
        left: Vec<New>,
    }
    let leaf = || Old { left: vec![], right: vec![] };
    let lines: Vec<_> = (0..2_000u64).map(|number| (number, format!("{number:1000}"))).collect();
    for has_pointers in [false, true] {
        let mut modded = one("map", Old { left: vec![leaf()], right: vec![leaf(), leaf()] });
        for name in ["journal", "notes"] {
            modded.insert(name, lines.clone()).unwrap();
        }
        if has_pointers {
            modded.insert("pet", Rc::new("Rex".to_owned())).unwrap();
        }
        let bytes = savegame::to_bytes(&modded).unwrap();
        for threads in [1, 3] {
            let mut loader = Loader::new().sections(&one("map", New::default())).threads(threads);
            let (playing, _) = loader.from_bytes::<Sections>(&bytes).unwrap();
            let map = playing.get::<New>("map").unwrap();
            assert_eq!((map.left.len(), map.right.len()), (1, 2));

            let (restored, _) = load(&modded, &savegame::to_bytes(&playing).unwrap());
            assert!(restored.get("journal") == Some(&lines) && restored.get("notes") == Some(&lines));
            assert_eq!(restored.get::<Rc<String>>("pet").map(|pet| pet.as_str()), has_pointers.then_some("Rex"));
        }
    }
}

#[test]
fn a_snapshot_keeps_it_without_writing_a_file() {
    let mut modded = one("base", 1u8);
    modded.insert("pets", vec![Rc::new("Rex".to_owned())]).unwrap();
    let saver = Saver::new().progress(|_| panic!("a file was written"));
    let mut ring = Snapshots::new(1).saver(saver).loader(Loader::new().sections(&one("base", 0u8)));
    let checksum = ring.save(0, &modded).unwrap();

    let restored = ring.restore(0).unwrap();
    assert_eq!(restored.unclaimed().collect::<Vec<_>>(), ["pets"]);
    assert_eq!(savegame::digest(&restored).unwrap(), checksum);
}
