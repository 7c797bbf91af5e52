//! What a load's hooks can ask about arenas: an element's own handle, and its later removal.

use std::any::type_name;

use super::{Arena, Targeter};
use crate::codec::Walker;
use crate::context::{LoadContext, OpenArena};
use crate::error::{Error, Result};

impl LoadContext<'_> {
    fn open_arena<T>(&mut self) -> Result<&mut OpenArena> {
        self.arenas.of(typeid::of::<T>()).ok_or_else(|| {
            Error::custom(format!("the value being loaded is not inside an `Arena<{}>`", type_name::<T>()))
        })
    }

    /// The handle of the `Arena<T>` element that is being built: the value itself, or the nearest
    /// one that holds it. It is an error if there is none, as in deferred work.
    pub fn targeter<T>(&mut self) -> Result<Targeter<T>> {
        self.open_arena::<T>().map(|arena| Targeter::from_bits(arena.element))
    }

    /// Stages that element for removal, as [`stage_removal`](Self::stage_removal) does.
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
            self.arenas.orders.insert(order);
        }
    }
}

impl<T> Arena<T> {
    /// Whether the load that is under way will remove this element.
    pub fn is_staged_for_removal(&self, element: Targeter<T>) -> bool {
        self.staged.contains_key(&element.to_bits())
    }

    /// Removes the staged elements whose turn it is, in slot order.
    pub(super) fn sweep(&mut self, walker: &mut Walker<'_>) {
        let Some(turn) = walker.sweeping() else { return };
        let due = self.staged.extract_if(.., |_, order| *order == turn);
        let mut due: Vec<_> = due.map(|(bits, _)| Targeter::from_bits(bits)).collect();
        due.sort_unstable();
        walker.changed += due.len();
        due.into_iter().for_each(|element| drop(self.remove(element)));
    }
}
