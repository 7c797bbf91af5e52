use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use savegame::content::{Content, ContentKind, Id};
use savegame::inspect::SaveFile;
use savegame::session::Snapshots;
use savegame::{Arena, ErrorKind, Limits, Load, LoadContext, Loader, Save, Saver, Stage, Targeter};
use savegame_test_support::counting;

use crate::{Press, duel};

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Unit {
    name: String,
    place: [f32; 2],
    order: Option<u16>,
    #[target]
    enemy: Targeter<Unit>,
}

fn army(size: usize) -> Arena<Unit> {
    let (mut units, mut enemy) = (Arena::new(), Targeter::NULL);
    for number in 0..size {
        let order = (number % 3 == 0).then_some(number as u16);
        enemy = units.insert(Unit { name: format!("unit é{number}"), place: [number as f32, 0.5], order, enemy });
    }
    units.retain(|_, unit| unit.order != Some(6));
    units
}

#[test]
fn a_snapshot_of_any_size_restores_and_has_the_digest_and_bytes_of_a_save() {
    let mut ring = Snapshots::new(2);
    // The largest is several blocks long.
    for (frame, size) in (0..).zip([1000, 0, 60_000, 1, 40]) {
        let units = army(size);
        assert_eq!(ring.save(frame, &units).unwrap(), savegame::digest(&units).unwrap());
        assert!(ring.restore(frame).unwrap() == units);
        assert!(ring.to_bytes(frame).unwrap() == savegame::to_bytes(&units).unwrap());
    }
}

#[test]
fn a_warm_ring_allocates_nothing() {
    for size in [1000, 60_000] {
        let (mut units, mut ring) = (army(size), Snapshots::new(3));
        let mut save = |frame: u64| {
            units.values_mut().for_each(|unit| unit.place[1] += 1.0);
            counting::measure(|| ring.save(frame, &units).unwrap()).1.allocations
        };
        assert!((0..4).all(|frame| save(frame) > 0));
        assert_eq!((4..10).map(save).sum::<u64>(), 0);
    }
}

#[test]
fn a_warm_ring_of_worlds_allocates_nothing_between_rollbacks() {
    let mut session = duel().build().unwrap();
    let mut ring = session.snapshots(8);
    for frame in 0..40 {
        session.advance(&Press::Ready).unwrap();
        let (_, usage) = counting::measure(|| ring.save(frame, session.world()).unwrap());
        assert_eq!(usage.allocations == 0, frame > 8, "frame {frame}");
        *session.world_mut() = ring.restore(frame).unwrap();
    }
}

#[test]
fn a_frame_that_the_ring_lacks_is_an_error_that_says_why() {
    let mut ring = Snapshots::new(3);
    (0..5u8).for_each(|frame| _ = ring.save(frame.into(), &frame).unwrap());
    assert_eq!([2, 3, 4].map(|frame| ring.restore(frame).unwrap()), [2, 3, 4]);
    for (frame, advice) in [(1, "give `Snapshots::new` more than 3 frames"), (5, "no snapshot of frame 5")] {
        let error = ring.restore(frame).unwrap_err();
        assert!(error.kind() == ErrorKind::NotFound && error.to_string().contains(advice), "{error}");
        assert_eq!(ring.checksum(frame), None);
    }
}

#[test]
fn a_failed_save_keeps_the_snapshot_that_it_would_have_replaced() {
    let (state, mut ring) = ((1u8, RefCell::new(2u8)), Snapshots::new(1));
    ring.save(0, &state).unwrap();
    let held = state.1.borrow_mut();
    assert_eq!(ring.save(1, &state).unwrap_err().kind(), ErrorKind::Unsavable);
    drop(held);
    assert_eq!(ring.restore(0).unwrap(), state);
}

#[test]
fn a_mismatch_names_the_first_field_that_differs() {
    let (mut units, mut ring) = (army(100), Snapshots::new(4));
    let checksum = ring.save_checked(7, &units).unwrap();
    assert_eq!((ring.diff(7, &units).unwrap(), ring.save_checked(7, &units).unwrap()), (None, checksum));
    units.values_mut().skip(40).for_each(|unit| unit.place[1] = 0.25);

    let difference = ring.diff(7, &units).unwrap().unwrap();
    assert_eq!(difference.to_string(), "[41].place[1]: 0.5 != 0.25");
    let peer = SaveFile::from_bytes(savegame::to_bytes(&units).unwrap(), Limits::untrusted()).unwrap();
    assert_eq!(ring.diff_file(7, &peer).unwrap(), Some(difference));
    let error = ring.save_checked(7, &units).unwrap_err();
    assert_eq!((error.kind(), error.path(), ring.checksum(7)), (ErrorKind::Desync, "[41].place[1]", Some(checksum)));
}

#[test]
fn equal_values_of_another_type_are_still_a_mismatch() {
    let mut ring = Snapshots::new(1);
    ring.save(0, &5u8).unwrap();
    let peer = SaveFile::from_bytes(savegame::to_bytes(&5u16).unwrap(), Limits::untrusted()).unwrap();
    assert!(ring.diff_file(0, &peer).unwrap().unwrap().to_string().starts_with("checksum "));
}

#[test]
fn shared_pointers_and_hash_maps_restore_as_they_load() {
    let shared = Rc::new(RefCell::new(1u32));
    let state = (HashMap::from([(1u8, Rc::clone(&shared)), (2, Rc::clone(&shared))]), Rc::downgrade(&shared));
    let mut ring = Snapshots::new(1);
    assert_eq!(ring.save(0, &state).unwrap(), savegame::digest(&state).unwrap());
    *shared.borrow_mut() = 2;
    let (owners, weak) = ring.restore(0).unwrap();
    assert!(Rc::ptr_eq(&owners[&1], &owners[&2]) && weak.as_ptr() == Rc::as_ptr(&owners[&1]));
    assert_eq!(*owners[&1].borrow(), 1);
}

struct Tool;

impl ContentKind for Tool {
    const NAME: &str = "tool";
}

#[test]
fn ids_need_no_content() {
    let mut builder = Content::builder();
    let tools = ["axe", "saw"].map(|name| builder.register::<Tool>(name));
    let mut ring = Snapshots::new(1);
    ring.save(0, &tools).unwrap();
    assert_eq!(ring.restore(0).unwrap(), tools);
    assert_eq!(ring.diff(0, &[tools[0]; 2]).unwrap().unwrap().path, "[1]");
}

#[test]
fn a_restore_runs_hooks_with_the_content_and_no_migration() {
    #[derive(Save, Load)]
    #[save(on_load = Self::rebuild)]
    struct Smith {
        tool: Id<Tool>,
        #[save(skip)]
        seen: Vec<String>,
    }

    impl Smith {
        fn rebuild(&mut self, cx: &mut LoadContext<'_>) -> savegame::Result<()> {
            self.seen.push(format!("axe {}, changed {}", cx.id::<Tool>("axe")? == self.tool, cx.content_changed()));
            cx.defer::<Self>(Stage::Final, |smith, _| {
                smith.seen.push("deferred".into());
                Ok(())
            })
        }
    }

    let mut builder = Content::builder();
    let [axe, _] = ["axe", "saw"].map(|name| builder.register::<Tool>(name));
    builder.add_mod("base", (1, 1, 0)).add_renames::<Tool>("base", "swap", &[("axe", "saw"), ("saw", "axe")]);
    let content = builder.build().unwrap();
    for saver in [Saver::new(), Saver::new().content(&content)] {
        let mut ring = Snapshots::new(1).saver(saver).loader(Loader::new().game("forge", 1..=2).content(&content));
        ring.save(0, &Smith { tool: axe, seen: Vec::new() }).unwrap();
        assert_eq!(ring.restore(0).unwrap().seen, ["axe true, changed false", "deferred"]);
    }
}
