//! `BinaryHeap`, as a sequence in the heap's own layout.
//!
//! The layout decides which of two equal elements pops first. Heapifying a list that is already a
//! heap moves nothing, so a loaded heap pops as the saved one would, and any other list loads too.

use std::collections::BinaryHeap;

use crate::engine::{Reader, Refs, Walker, Writer};
use crate::error::Result;
use crate::impls::containers::through_adapter;
use crate::impls::sequences;
use crate::impls::store_as::{Adapted, LoadAs, Same, SaveAs};
use crate::schema::{Expected, Handle, Saved};

impl<T, A: SaveAs<T, K, By>, K, By> SaveAs<BinaryHeap<T>, [K; 1], By> for BinaryHeap<A> {
    const REFS: Refs = A::REFS;
    type Batching = Adapted<Self, [K; 1], By>;

    fn saved() -> Saved {
        Saved::Seq(A::saved)
    }

    fn save(heap: &BinaryHeap<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        sequences::save_each::<T, A::Batching>(heap.iter(), writer, at)
    }
}

impl<T, A: LoadAs<T, K, Mark>, K, Mark> LoadAs<BinaryHeap<T>, [K; 1], Mark> for BinaryHeap<A>
where
    BinaryHeap<T>: From<Vec<T>>,
{
    const REFS: Refs = A::REFS;
    type Batching = Adapted<Self, [K; 1], Mark>;

    fn expected() -> Expected {
        Expected::Seq(A::expected)
    }

    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<BinaryHeap<T>> {
        sequences::load::<T, A::Batching, Vec<T>>(reader, at).map(BinaryHeap::from)
    }

    // Remapping can change how elements compare.
    fn walk(heap: &mut BinaryHeap<T>, walker: &mut Walker<'_>) {
        if A::REFS.any() {
            let mut elements = std::mem::replace(heap, Vec::new().into()).into_vec();
            elements.iter_mut().for_each(|element| A::walk(element, walker));
            *heap = elements.into();
        }
    }

    fn walk_shared(heap: &BinaryHeap<T>, walker: &mut Walker<'_>) {
        if A::REFS.any() {
            heap.iter().for_each(|element| A::walk_shared(element, walker));
        }
    }
}

through_adapter!([T] [] BinaryHeap<T> as BinaryHeap<Same>, [Same; 1], From<Vec<T>>);
