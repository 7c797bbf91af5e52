//! Files with right checksums and wrong entities.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use savegame::foreign::{Allocator, Roster};
use savegame::hecs_0_11::{Mode, Registry};
use savegame::{ErrorKind, Limits, Loader, Save, Sections};
use savegame_test_support::assert_mentions;
use savegame_test_support::raw::{Block, File};

use crate::toy::{Id, Toy, loader, toy};

/// The columns are the roster's length, its entities and one reference.
fn forge(block: Block) -> Vec<u8> {
    File::of(&toy(Id(1))).with_blocks([block]).to_bytes()
}

fn rows(len: u64, roster: &[u64], reference: u64) -> Vec<u8> {
    forge(Block::new().numbers(0, 4, &[len]).numbers(1, 4, roster).numbers(2, 4, &[reference]))
}

#[test]
fn a_number_off_the_roster_is_damage() {
    assert_eq!(loader().from_bytes::<Toy<Id>>(&rows(2, &[1, 2], 2)).unwrap().0.state, Id(3));
    for bytes in [rows(2, &[1, 2], 3), rows(2, &[1, 2], 0xffff_fffe), rows(2, &[2, 1], 1), rows(3, &[1, 2], 1)] {
        assert_eq!(loader().from_bytes::<Toy<Id>>(&bytes).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn a_huge_roster_is_refused_before_the_allocator_is_asked() {
    let never = || Loader::new().context(Allocator::<Id>::new(|count| panic!("asked for {count} ids")));
    let unbacked = never().from_bytes::<Toy<Id>>(&rows(10_000_000, &[1], 1)).unwrap_err();
    assert_mentions(&unbacked, &["longer than the file"]);

    let backed = forge(Block::new().numbers(0, 4, &[1 << 20]).constant(1, 4, 1 << 20, 1).numbers(2, 4, &[1]));
    let error = never().limits(Limits::default().max_memory(48 << 20)).from_bytes::<Toy<Id>>(&backed).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

fn refusal(mode: Mode, bytes: &[u8]) -> savegame::Error {
    let mut registry = Registry::new();
    registry.save_component::<u8>("level").unwrap();
    registry.load(&mut World::new(), mode, &mut Loader::new(), bytes).unwrap_err()
}

#[test]
fn a_component_needs_an_entity_of_its_own() {
    let entity = World::new().spawn(());
    let mut sections = Sections::new();
    sections.insert("#entities", Roster::<Entity>::new([entity])).unwrap();
    sections.insert("level", BTreeMap::from([(entity, 1u8)])).unwrap();
    for (keys, problem) in [([1, 1], "twice"), ([1, 2], "roster"), ([0, 1], "roster")] {
        let roster = Block::new().numbers(0, 4, &[1]).numbers(1, 4, &[1]);
        let block = roster.numbers(2, 4, &[2]).numbers(3, 4, &keys).numbers(4, 1, &[5, 6]);
        let error = refusal(Mode::Replace, &File::of(&sections).with_blocks([block]).to_bytes());
        assert_mentions(&error, &["level[", problem]);
    }
}

#[test]
fn exact_ids_have_to_be_dense_and_distinct() {
    #[derive(Save)]
    struct Exact {
        ids: Vec<u64>,
        free: Vec<u64>,
        archetypes: Vec<Vec<String>>,
    }

    let (sections, entity, first) = (Sections::new(), World::new().spawn(()), 1 << 32);
    let cases = [
        (vec![first + 4_000_000_000], vec![]),
        (vec![first], vec![first + 4_000_000_000]),
        (vec![first], vec![first]),
        (vec![0], vec![]),
        (vec![first, first + 1], vec![]),
        (vec![], vec![first]),
    ];
    for (ids, free) in cases {
        let lent = sections.lend().with("#entities", Roster::<Entity>::new([entity]));
        let bytes = savegame::to_bytes(&lent.with("#exact", Exact { ids, free, archetypes: Vec::new() })).unwrap();
        assert_eq!(refusal(Mode::Exact, &bytes).kind(), ErrorKind::Damaged);
    }
}

#[test]
fn sections_without_entities_are_no_world() {
    let error = refusal(Mode::Replace, &savegame::to_bytes(&Sections::new()).unwrap());
    assert_mentions(&error, &["no entities"]);
}
