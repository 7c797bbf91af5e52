//! What a load's hooks can ask about arenas: an element's own handle, and its later removal.

use std::any::type_name;
use std::collections::BTreeMap;

use super::{Arena, Targeter};
use crate::context::{LoadContext, OpenArena};
use crate::engine::Walker;
use crate::error::{Error, Result};

impl LoadContext<'_> {
    fn open_arena<T>(&mut self) -> Result<&mut OpenArena> {
        self.arenas.of(typeid::of::<T>()).ok_or_else(|| {
            Error::custom(format!("the value being loaded is not inside an `Arena<{}>`", type_name::<T>()))
        })
    }

    /// The handle of the `Arena<T>` element that is being built: the value itself, or the nearest
    /// one that holds it.
    ///
    /// # Errors
    ///
    /// If the value being built is not inside an `Arena<T>`, as in deferred work.
    pub fn targeter<T>(&mut self) -> Result<Targeter<T>> {
        self.open_arena::<T>().map(|arena| Targeter::from_bits(arena.element))
    }

    /// Stages that element for removal, as [`stage_removal`](Self::stage_removal) does.
    ///
    /// # Errors
    ///
    /// If the value being built is not inside an `Arena<T>`, as in deferred work.
    pub fn stage_own_removal<T>(&mut self, order: i32) -> Result<()> {
        self.open_arena::<T>().map(|arena| _ = arena.staged.insert(arena.element, order))
    }

    /// Removes an element between [`Stage::PreFinal`](crate::Stage::PreFinal) and
    /// [`Stage::Final`](crate::Stage::Final), so that earlier work still finds it whole.
    ///
    /// Elements go by ascending `order`, across all arenas. One that holds removed content is
    /// staged with order 0, and staging it again changes that.
    pub fn stage_removal<T>(&mut self, arena: &mut Arena<T>, element: Targeter<T>, order: i32) {
        if arena.contains(element) {
            arena.staged.insert(element.to_bits(), order);
            self.arenas.note_order(order);
        }
    }
}

impl<T> Arena<T> {
    /// Whether the load that is under way will remove this element.
    pub fn is_staged_for_removal(&self, element: Targeter<T>) -> bool {
        self.staged.contains_key(&element.to_bits())
    }

    /// Removes the staged elements, by their order and then by slot. `walk` reaches the arenas inside an element.
    pub(super) fn sweep(&mut self, walker: &mut Walker<'_>, walk: fn(&mut T, &mut Walker<'_>))
    where
        T: 'static,
    {
        let sweep = walker.sweep();
        sweep.arenas += 1;
        let (number, lowest, ceiling) = (sweep.arenas, sweep.lowest, sweep.ceiling);
        let due = self.staged.extract_if(.., |_, order| ceiling.is_none_or(|ceiling| *order < ceiling));
        let due: BTreeMap<Targeter<T>, i32> = due.map(|(bits, order)| (Targeter::from_bits(bits), order)).collect();
        for (handle, element) in self.iter_mut() {
            let order = due.get(&handle).copied();
            if order != Some(lowest) {
                walker.sweep().ceiling = order.or(ceiling);
                walk(element, walker);
            }
        }
        walker.changed += due.len();
        let mut due: Vec<_> = due.into_iter().map(|(handle, order)| (order, handle)).collect();
        due.sort_unstable();
        let sweep = walker.sweep();
        for (order, element) in due.into_iter().filter_map(|(order, handle)| Some((order, self.remove(handle)?))) {
            sweep.removed.entry((order, number)).or_default().push(Box::new(element));
        }
        sweep.ceiling = ceiling;
    }
}
