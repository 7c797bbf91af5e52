//! Targets are remapped inside every container.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Bound, ControlFlow, Range, RangeInclusive};
use std::rc::Rc;

use arrayvec::ArrayVec;
use indexmap::{IndexMap, IndexSet};
use savegame::{Arena, Load, Save, Targeter};
use smallvec::SmallVec;

type Chest = Targeter<char>;

#[derive(Save, Load, Debug)]
#[allow(clippy::type_complexity)]
struct Links {
    #[target]
    results: [Result<Chest, Chest>; 2],
    #[target]
    flows: [ControlFlow<Chest, Chest>; 2],
    #[target]
    bounds: [Bound<Chest>; 2],
    #[target]
    ranges: (Range<Chest>, RangeInclusive<Chest>),
    #[target]
    heap: BinaryHeap<Reverse<Chest>>,
    #[target]
    indexed: (IndexMap<Chest, Chest>, IndexSet<Chest>),
    #[target]
    inline: (SmallVec<[Chest; 2]>, ArrayVec<Chest, 2>),
}

fn links(a: Chest, b: Chest) -> Links {
    Links {
        results: [Ok(a), Err(b)],
        flows: [ControlFlow::Break(a), ControlFlow::Continue(b)],
        bounds: [Bound::Included(a), Bound::Excluded(b)],
        ranges: (a..b, a..=b),
        heap: [Reverse(a), Reverse(b)].into(),
        indexed: ([(b, a), (a, b)].into(), [b, a].into()),
        inline: ([a, b].into(), [b, a].into()),
    }
}

#[test]
fn appending_remaps_targets_in_every_container() {
    let (mut world, mut pasted) = (Arena::new(), Arena::new());
    world.insert('w');
    let mut selection = links(pasted.insert('a'), pasted.insert('b'));
    world.append(pasted).apply(&mut selection);

    let find = |name| world.iter().find(|(_, chest)| **chest == name).unwrap().0;
    assert_eq!(format!("{selection:?}"), format!("{:?}", links(find('a'), find('b'))));
}

#[test]
fn appending_reaches_cells_in_the_containers_of_a_shared_object() {
    type Slot = Cell<Chest>;
    type Containers = (Result<Slot, Slot>, Reverse<Bound<Slot>>, RangeInclusive<Slot>, BinaryHeap<Slot>);
    type Foreign = (IndexMap<u8, Slot>, SmallVec<[Slot; 1]>, ArrayVec<Slot, 1>);

    fn shared(chest: Chest) -> Rc<(Containers, Foreign)> {
        let slot = || Cell::new(chest);
        let containers = (Err(slot()), Reverse(Bound::Included(slot())), slot()..=slot(), [slot()].into());
        Rc::new((containers, ([(0, slot())].into(), [slot()].into(), [slot()].into())))
    }
    let (mut world, mut pasted) = (Arena::new(), Arena::new());
    world.insert('w');
    let mut object = shared(pasted.insert('a'));
    let other_owner = Rc::clone(&object);
    world.append(pasted).apply(&mut object);
    assert_eq!(format!("{other_owner:?}"), format!("{:?}", shared(world.iter().next_back().unwrap().0)));
}
