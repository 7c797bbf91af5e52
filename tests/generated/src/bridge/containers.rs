//! `Mirror` for the types that hold others.

use std::hash::Hash;

use super::prelude::*;
use crate::model::Slots;

/// `[its generics] a type: how to build it, how to show it;`
macro_rules! mirrors {
    (|$value:ident, $building:ident, $this:ident, $showing:ident| $([$($generics:tt)*] $type:ty: $build:expr, $show:expr;)*) => {$(
        impl<$($generics)*> Mirror for $type {
            fn build($value: &Value, $building: &mut Building<'_>) -> Self {
                $build
            }

            fn show(&self, $showing: &mut Showing) -> Value {
                let $this = self;
                $show
            }
        }
    )*};
}

macro_rules! collections {
    ($([$($generics:tt)*] $type:ty as $variant:ident, $add:ident;)*) => {$(
        mirrors!(|value, building, this, showing| [$($generics)*] $type:
            {
                let mut collection = Self::default();
                for part in value.parts() {
                    collection.$add(Mirror::build(part, building));
                }
                collection
            },
            {
                let mut parts = Vec::new();
                for element in this {
                    parts.push(element.show(showing));
                }
                Value::$variant(parts)
            };
        );
    )*};
}

collections! {
    [T: Mirror] Vec<T> as List, push;
    [T: Mirror] VecDeque<T> as List, push_back;
    [T: Mirror] LinkedList<T> as List, push_back;
    [T: Mirror] SmallVec<[T; 2]> as List, push;
    [T: Mirror, const N: usize] ArrayVec<T, N> as List, push;
    [T: Mirror + Hash + Eq] HashSet<T, Salted> as Set, insert;
    [T: Mirror + Ord] BTreeSet<T> as Set, insert;
    [T: Mirror + Hash + Eq] IndexSet<T, Salted> as List, insert;
}

macro_rules! maps {
    ($([$($key:tt)*] $type:ty as $variant:ident;)*) => {$(
        mirrors!(|value, building, this, showing| [K: Mirror + $($key)*, V: Mirror] $type:
            {
                let mut map = Self::default();
                for entry in value.parts() {
                    map.insert(K::build(entry.part(0), building), V::build(entry.part(1), building));
                }
                map
            },
            {
                let mut entries = Vec::new();
                for (key, value) in this {
                    entries.push(showing.list(&[key, value]));
                }
                Value::$variant(entries)
            };
        );
    )*};
}

maps! {
    [Hash + Eq] HashMap<K, V, Salted> as Set;
    [Ord] BTreeMap<K, V> as Set;
    [Hash + Eq] IndexMap<K, V, Salted> as List;
}

macro_rules! tuples {
    ($(($($T:ident $index:tt),*))*) => {$(
        mirrors!(|value, building, this, showing| [$($T: Mirror),*] ($($T,)*):
            ($($T::build(value.part($index), building),)*),
            showing.list(&[$(&this.$index),*]);
        );
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11, M 12, N 13, O 14, P 15)
}

fn part<T: Mirror>(value: &Value, index: usize, building: &mut Building<'_>) -> T {
    T::build(value.part(index), building)
}

pub(super) fn show_slice<T: Mirror>(elements: &[T], showing: &mut Showing) -> Value {
    let (mut parts, mut rest) = (Vec::new(), elements);
    while let [element, later @ ..] = rest {
        parts.push(element.show(showing));
        rest = later;
    }
    Value::List(parts)
}

fn show_option<T: Mirror>(option: Option<&T>, showing: &mut Showing) -> Value {
    match option {
        Some(value) => showing.list(&[value]),
        None => showing.list(&[]),
    }
}

mirrors! {
    |value, building, this, showing|
    [T: Mirror] Box<[T]>: Vec::build(value, building).into_boxed_slice(), show_slice(this, showing);
    [T: Mirror, const N: usize] [T; N]: std::array::from_fn(|at| part(value, at, building)), show_slice(this, showing);
    [T: Mirror + Ord] BinaryHeap<T>: build_heap(value, building), Value::Set(show_slice(this.as_slice(), showing).parts().to_vec());
    [T: Mirror] Arena<T>: build_arena(value, building), show_arena(this, showing);

    [T: Mirror] Option<T>:
        if value.parts().is_empty() { None } else { Some(part(value, 0, building)) },
        show_option(this.as_ref(), showing);
    [T: Mirror] OnceCell<T>: Option::<T>::build(value, building).map_or_else(Self::new, Self::from), show_option(this.get(), showing);
    [T: Mirror] OnceLock<T>: Option::<T>::build(value, building).map_or_else(Self::new, Self::from), show_option(this.get(), showing);

    [T: Mirror] Box<T>: Self::new(T::build(value, building)), T::show(this, showing);
    [T: Mirror + Clone] Cow<'static, T>: Self::Owned(T::build(value, building)), T::show(this, showing);
    [T: Mirror + Copy] Cell<T>: Self::new(T::build(value, building)), this.get().show(showing);
    [T: Mirror] RefCell<T>: Self::new(T::build(value, building)), this.borrow().show(showing);
    [T: Mirror] Mutex<T>: Self::new(T::build(value, building)), this.try_lock().expect("it is free").show(showing);
    [T: Mirror] RwLock<T>: Self::new(T::build(value, building)), this.try_read().expect("it is free").show(showing);
    [T: Mirror] Wrapping<T>: Self(T::build(value, building)), this.0.show(showing);
    [T: Mirror] Saturating<T>: Self(T::build(value, building)), this.0.show(showing);
    [T: Mirror] Reverse<T>: Self(T::build(value, building)), this.0.show(showing);
    [T: Mirror] Newtype<T>: Self(T::build(value, building)), this.0.show(showing);
    [T: Mirror] ByAddress<T>: Self(part(value, 0, building)), Value::Address(this.0.show(showing).into());

    [A: Mirror, B: Mirror] Pair<A, B>:
        Self { left: part(value, 0, building), right: part(value, 1, building) },
        showing.list(&[&this.left, &this.right]);
    [T: Mirror] Range<T>: part(value, 0, building)..part(value, 1, building), showing.list(&[&this.start, &this.end]);
    [T: Mirror] RangeFrom<T>: part(value, 0, building).., showing.list(&[&this.start]);
    [T: Mirror] RangeTo<T>: ..part(value, 0, building), showing.list(&[&this.end]);
    [T: Mirror] RangeToInclusive<T>: ..=part(value, 0, building), showing.list(&[&this.end]);
    [T: Mirror] RangeInclusive<T>:
        part(value, 0, building)..=part(value, 1, building),
        showing.list(&[this.start(), this.end(), &matches!(std::ops::RangeBounds::end_bound(this), Bound::Excluded(_))]);
    [T: Mirror] core::range::RangeInclusive<T>:
        Self { start: part(value, 0, building), last: part(value, 1, building) },
        showing.list(&[&this.start, &this.last, &false]);

    [T: Mirror, E: Mirror] Result<T, E>:
        if value.variant() == 0 { Ok(part(value, 0, building)) } else { Err(part(value, 0, building)) },
        match this {
            Ok(inner) => showing.variant(0, &[inner]),
            Err(inner) => showing.variant(1, &[inner]),
        };
    [B: Mirror, C: Mirror] ControlFlow<B, C>:
        if value.variant() == 0 { Self::Continue(part(value, 0, building)) } else { Self::Break(part(value, 0, building)) },
        match this {
            Self::Continue(inner) => showing.variant(0, &[inner]),
            Self::Break(inner) => showing.variant(1, &[inner]),
        };
    [T: Mirror] Bound<T>:
        match value.variant() {
            0 => Self::Included(part(value, 0, building)),
            1 => Self::Excluded(part(value, 0, building)),
            _ => Self::Unbounded,
        },
        match this {
            Self::Included(inner) => showing.variant(0, &[inner]),
            Self::Excluded(inner) => showing.variant(1, &[inner]),
            Self::Unbounded => showing.variant(2, &[]),
        };
}

/// A heap's layout is saved, so equal sets of elements have to be pushed in one order.
fn build_heap<T: Mirror + Ord>(value: &Value, building: &mut Building<'_>) -> BinaryHeap<T> {
    let (mut heap, mut parts) = (BinaryHeap::new(), Vec::from_iter(value.parts()));
    parts.sort_by_key(|part| part.fingerprint());
    for part in parts {
        heap.push(T::build(part, building));
    }
    heap
}

/// Fills every slot, raises each one's generation by reusing it, and then empties the vacant ones.
fn build_arena<T: Mirror>(value: &Value, building: &mut Building<'_>) -> Arena<T> {
    let Value::Arena(elements, slots) = value else { panic!("{value:?} is not an arena") };
    let mut contents: Vec<Option<T>> = Vec::new();
    for element in elements.iter().chain(slots.filler.iter().cycle().take(slots.vacant.len())) {
        contents.push(Some(T::build(element, building)));
    }
    let mut arena = Arena::new();
    for (content, generation) in filling_order(slots) {
        let mut handle = arena.insert(contents[content].take().expect("it is used once"));
        for _ in 0..(generation - 1) / 2 {
            let element = arena.remove(handle).expect("it was just inserted");
            handle = arena.insert(element);
        }
    }
    for &(slot, generation) in &slots.vacant {
        arena.remove(Targeter::from_bits(u64::from(generation - 1) << 32 | u64::from(slot))).expect("it was filled");
    }
    arena
}

/// For each slot, its position among the occupied and then the vacant ones, and its generation.
fn filling_order(slots: &Slots) -> Vec<(usize, u32)> {
    let mut all = Vec::from_iter(slots.occupied.iter().chain(&slots.vacant).enumerate());
    all.sort_by_key(|&(_, &(slot, _))| slot);
    all.into_iter().map(|(position, &(_, generation))| (position, generation)).collect()
}

fn show_arena<T: Mirror>(arena: &Arena<T>, showing: &mut Showing) -> Value {
    let (mut elements, mut slots) = (Vec::new(), Slots::default());
    for (handle, element) in arena {
        elements.push(element.show(showing));
        slots.occupied.push((handle.to_bits() as u32, (handle.to_bits() >> 32) as u32));
    }
    Value::Arena(elements, slots.into())
}
