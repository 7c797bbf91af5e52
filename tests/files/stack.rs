//! Values that take a lot of stack, in a debug build on a small one.

#![cfg(any(all(unix, target_arch = "aarch64"), target_arch = "x86_64"))]

use std::collections::{BTreeMap, HashMap};
use std::panic::catch_unwind;
use std::rc::Rc;

use savegame::content::Prune;
use savegame::{Arena, Load, LoadContext, Result, Save};
use smallvec::SmallVec;

use crate::on_small_stack;

/// Whether what is loaded from these bytes saves as them again.
fn assert_reloads<T: Save + Load>(bytes: Vec<u8>) {
    on_small_stack(move || assert!(savegame::to_bytes(&savegame::from_bytes::<T>(&bytes).unwrap()).unwrap() == bytes));
}

fn assert_fits<T: Save + Load>(make: fn() -> T) {
    let large_stack = std::thread::Builder::new().stack_size(64 << 20);
    assert_reloads::<T>(large_stack.spawn(move || savegame::to_bytes(&make()).unwrap()).unwrap().join().unwrap());
}

#[derive(Clone, Copy, Default, Save, Load)]
struct Tile(u16, bool);

/// 512 KiB.
#[derive(Save, Load)]
struct Sector {
    number: u8,
    tiles: [[Tile; 512]; 256],
}

fn sector() -> Sector {
    Sector { number: 3, tiles: [[Tile(7, true); 512]; 256] }
}

#[test]
fn a_large_value_loads_wherever_the_heap_holds_it() {
    #[derive(Save, Load)]
    struct Adapted(
        #[save(with = Box<_>)] Box<Sector>,
        #[save(with = Vec<_>)] Vec<Sector>,
        #[save(with = Prune)] Vec<Sector>,
    );

    assert_fits(|| vec![Box::new(sector()), Box::new(sector())]);
    assert_fits(|| vec![sector()]);
    assert_fits(|| Rc::new(sector()));
    assert_fits(|| Arena::from_iter([sector()]));
    assert_fits(|| HashMap::from([(1u8, sector())]));
    assert_fits(|| Adapted(Box::new(sector()), vec![sector()], vec![sector()]));
}

#[test]
fn large_nodes_nest_right_up_to_the_limit() {
    #[derive(Save, Load)]
    struct Node([[f32; 16]; 16], String, Child);
    #[derive(Save, Load)]
    enum Child {
        None,
        Boxed(Box<Node>),
        Listed(Vec<Node>),
        Slots(Arena<Node>),
        Sorted(BTreeMap<u8, Node>),
        Small(Box<SmallVec<[Node; 1]>>),
    }
    fn nest(wrap: fn(Node) -> Child) -> Node {
        let node = |child| Node([[1.0; 16]; 16], "node".to_owned(), child);
        (1..128).fold(node(Child::None), |inner, _| node(wrap(inner)))
    }
    assert_fits(|| nest(|node| Child::Boxed(node.into())));
    assert_fits(|| nest(|node| Child::Listed(vec![node])));
    assert_fits(|| nest(|node| Child::Slots(Arena::from_iter([node]))));
    assert_fits(|| nest(|node| Child::Sorted([(0, node)].into())));
    assert_fits(|| nest(|node| Child::Small(Box::new([node].into()))));
}

#[test]
fn arenas_whose_elements_have_lanes_nest_right_up_to_the_limit() {
    #[derive(Default, Save, Load)]
    struct Crate(u32, Arena<Crate>);
    assert_fits(|| (1..256).fold(Crate::default(), |inner, _| Crate(1, Arena::from_iter([inner]))));
}

#[test]
fn a_hook_can_panic_on_added_stack() {
    #[derive(Load)]
    #[save(transparent, on_load = Self::explode)]
    struct Mined(#[allow(dead_code)] Sector);
    impl Mined {
        fn explode(&mut self, _: &mut LoadContext) -> Result<()> {
            panic!("boom")
        }
    }
    let bytes = savegame::to_bytes(&sector()).unwrap();
    let panic = catch_unwind(|| savegame::from_bytes::<Box<Mined>>(&bytes).map(drop)).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"boom"));
    assert_reloads::<Box<Sector>>(bytes);
}
