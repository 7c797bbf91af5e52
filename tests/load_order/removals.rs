//! Elements that are staged with many different orders.

use std::cell::{Cell, RefCell};

use savegame::{Adapter, Arena, Load, LoadContext, Remapper, Result, Save, SaveContext};

thread_local! {
    static DROPPED: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
    static WALKS: Cell<u32> = const { Cell::new(0) };
}

/// Counts the walks of the world.
struct Watched;

impl Adapter<u8> for Watched {
    type Saved<'a> = u8;
    type Loaded = u8;

    fn save(value: &u8, _: &mut SaveContext) -> Result<u8> {
        Ok(*value)
    }

    fn load(value: u8, _: &mut LoadContext) -> Result<u8> {
        Ok(value)
    }

    fn remap(_: &mut u8, _: &mut Remapper) {
        WALKS.set(WALKS.get() + 1);
    }
}

#[derive(Save, Load)]
struct Harbour {
    docks: [Arena<Cargo>; 2],
    #[save(with = Watched)]
    watch: u8,
}

#[derive(Save, Load)]
#[save(on_load = Self::stage)]
struct Cargo {
    number: u16,
    order: Option<i32>,
    inside: Arena<Cargo>,
}

impl Cargo {
    fn stage(&mut self, cx: &mut LoadContext) -> Result<()> {
        self.order.map_or(Ok(()), |order| cx.stage_own_removal::<Self>(order))
    }
}

impl Drop for Cargo {
    fn drop(&mut self) {
        DROPPED.with_borrow_mut(|dropped| dropped.push(self.number));
    }
}

fn cargo<const N: usize>(number: u16, order: Option<i32>, inside: [Cargo; N]) -> Cargo {
    Cargo { number, order, inside: Arena::from_iter(inside) }
}

/// The loaded harbour, and what the load dropped.
fn load(docks: [Arena<Cargo>; 2]) -> (Harbour, Vec<u16>) {
    let bytes = savegame::to_bytes(&Harbour { docks, watch: 0 }).unwrap();
    DROPPED.take();
    (savegame::from_bytes(&bytes).unwrap(), DROPPED.take())
}

#[test]
fn one_walk_removes_them_all_in_their_order() {
    let dock = |first: u16| (first..200).step_by(2).map(|number| cargo(number, Some(-i32::from(number)), [])).collect();
    let (mut harbour, dropped) = load([dock(0), dock(1)]);
    assert!(dropped.into_iter().eq((0..200).rev()));
    assert_eq!(WALKS.get(), 1);
    // The slot that was freed last is filled first.
    let refilled = harbour.docks[0].insert(cargo(0, None, []));
    let last = harbour.docks[0].insert(cargo(1, None, []));
    assert!(harbour.docks[0].keys().eq([refilled, last]));
}

#[test]
fn an_element_takes_along_what_is_staged_inside_it_for_no_earlier() {
    let outer = cargo(3, Some(5), [cargo(4, Some(9), []), cargo(1, Some(2), []), cargo(5, Some(5), [])]);
    let kept = cargo(9, None, [cargo(6, Some(7), []), cargo(2, Some(2), [])]);
    let (harbour, dropped) = load([Arena::from_iter([outer, kept]), Arena::from_iter([cargo(0, Some(1), [])])]);
    assert_eq!(dropped, [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(harbour.docks[0].values().map(|cargo| (cargo.number, cargo.inside.len())).collect::<Vec<_>>(), [(9, 0)]);
}
