//! Values that take a lot of stack, in a debug build on a small one.

#![cfg(any(all(unix, target_arch = "aarch64"), target_arch = "x86_64"))]

use std::collections::{BTreeMap, HashMap};
use std::panic::catch_unwind;
use std::rc::Rc;

use savegame::content::Prune;
use savegame::{Arena, Load, LoadContext, LoadHelper, Result, Save, SaveContext, SaveHelper};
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
fn a_small_type_loads_from_a_large_past() {
    type Tiles = [[Tile; 512]; 256];
    #[derive(Save)]
    enum Plot {
        Built(Sector),
    }
    #[derive(Load)]
    #[removed(2, tiles: Tiles)]
    struct Removed {
        number: u8,
    }
    #[derive(Load)]
    struct Retyped {
        number: u8,
        #[until(2, ty = Tiles, convert = |tiles| tiles[255][511].0)]
        tiles: u16,
    }
    #[derive(Load)]
    #[until(2, ty = Sector, convert = |sector| Rewritten(sector.number))]
    struct Rewritten(u8);
    #[derive(Load)]
    #[removed(2, Built(sector: Sector) => Razed)]
    enum Ruin {
        Razed,
    }
    let save = || [savegame::to_bytes(&sector()).unwrap(), savegame::to_bytes(&Plot::Built(sector())).unwrap()];
    let [sector, plot] = std::thread::Builder::new().stack_size(64 << 20).spawn(save).unwrap().join().unwrap();
    on_small_stack(move || {
        assert_eq!(savegame::from_bytes::<Removed>(&sector).unwrap().number, 3);
        assert!(matches!(savegame::from_bytes(&sector), Ok(Retyped { number: 3, tiles: 7 })));
        assert_eq!(savegame::from_bytes::<Rewritten>(&sector).unwrap().0, 3);
        assert!(matches!(savegame::from_bytes(&plot), Ok(Ruin::Razed)));
    });
}

#[test]
fn a_small_type_can_have_a_large_helper() {
    #[derive(Save, Load)]
    #[save(helper = Sector)]
    struct Marker(#[save(skip)] u8);
    impl SaveHelper<Marker> for Sector {
        fn save(marker: &Marker, _: &mut SaveContext) -> Result<Self> {
            Ok(Sector { number: marker.0, ..sector() })
        }
    }
    impl LoadHelper<Marker> for Sector {
        fn load(self, marker: &mut Marker, _: &mut LoadContext) -> Result<()> {
            marker.0 = self.number;
            Ok(())
        }
    }
    assert_fits(|| Marker(9));
}

#[test]
fn large_bridged_nodes_nest() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Node([[u64; 16]; 16], Vec<Node>, Option<Box<Node>>);
    #[derive(Save, Load)]
    struct Tree(#[save(serde)] Node);
    fn nest(wrap: fn(Node) -> Node) -> Tree {
        Tree((0..120).fold(Node([[1; 16]; 16], Vec::new(), None), |inner, _| wrap(inner)))
    }
    assert_fits(|| nest(|inner| Node(inner.0, vec![inner], None)));
    assert_fits(|| nest(|inner| Node(inner.0, Vec::new(), Some(inner.into()))));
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
fn arenas_whose_elements_are_batched_nest_right_up_to_the_limit() {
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
