//! Which arena element is being built, and which elements are to go.

use std::any::TypeId;
use std::collections::BTreeMap;

/// An arena that is being loaded.
pub(crate) struct OpenArena {
    pub(crate) element_type: TypeId,
    /// The handle of the element being built, as bits.
    pub(crate) element: u64,
    /// Each handle that is staged for removal, and its order.
    pub(crate) staged: BTreeMap<u64, i32>,
}

#[derive(Default)]
pub(crate) struct Arenas {
    pub(crate) innermost: Option<OpenArena>,
    outer: Vec<OpenArena>,
    /// The lowest order that a removal is waiting under, in any arena.
    pub(crate) lowest_order: Option<i32>,
}

impl Arenas {
    pub(crate) fn open(&mut self, element_type: TypeId) {
        let outer = self.innermost.replace(OpenArena { element_type, element: 0, staged: BTreeMap::new() });
        self.outer.extend(outer);
    }

    /// Stages the element that was just built, unless its own hook has.
    #[cold]
    pub(crate) fn stage_element(&mut self) {
        if let Some(arena) = &mut self.innermost {
            arena.staged.entry(arena.element).or_insert(0);
        }
    }

    /// Returns the removals that were staged in the innermost arena.
    pub(crate) fn close(&mut self) -> BTreeMap<u64, i32> {
        let staged = std::mem::replace(&mut self.innermost, self.outer.pop()).map(|arena| arena.staged);
        staged.iter().flat_map(BTreeMap::values).for_each(|&order| self.note_order(order));
        staged.unwrap_or_default()
    }

    pub(crate) fn note_order(&mut self, order: i32) {
        self.lowest_order = Some(self.lowest_order.map_or(order, |lowest| lowest.min(order)));
    }

    /// The innermost open arena of this type.
    pub(crate) fn of(&mut self, element_type: TypeId) -> Option<&mut OpenArena> {
        self.innermost.iter_mut().chain(self.outer.iter_mut().rev()).find(|arena| arena.element_type == element_type)
    }
}
