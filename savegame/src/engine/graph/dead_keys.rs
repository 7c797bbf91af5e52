//! Entries whose keys have lost the objects that told them apart.

use crate::engine::Reader;
use crate::error::Result;
use crate::schema::{Kind, Layout, PlaceId};

/// A key that is being loaded.
#[derive(Clone, Copy)]
pub(super) struct OpenKey {
    /// Its map's own column. A shared object, which may turn out to be part of a key, has none.
    pub(super) lengths: Option<u32>,
    dead: Option<DeadWeak>,
}

/// A dead `Weak` in a key.
#[derive(Clone, Copy)]
pub(crate) struct DeadWeak {
    place: PlaceId,
    is_reported: bool,
    /// Whether the key certainly compares it, so that nothing can find the entry.
    pub(crate) is_compared: bool,
}

impl<'r> Reader<'r> {
    /// Loads a key of the map whose own column is `lengths`, or a shared object.
    #[inline]
    pub(crate) fn key<K>(
        &mut self,
        lengths: impl Into<Option<u32>>,
        load: impl FnOnce(&mut Self) -> Result<K>,
    ) -> Result<(K, Option<DeadWeak>)> {
        let outer = self.objects.key.replace(OpenKey { lengths: lengths.into(), dead: None });
        let key = load(self);
        let dead = std::mem::replace(&mut self.objects.key, outer).and_then(|open| open.dead);
        self.note_inside(dead);
        Ok((key?, dead))
    }

    /// A key that holds a collection or an object with a dead `Weak` may now equal another.
    #[inline]
    pub(super) fn note_inside(&mut self, dead: Option<DeadWeak>) {
        if let Some((dead, outer)) = dead.zip(self.objects.key.as_mut()) {
            outer.dead.get_or_insert(DeadWeak { is_compared: false, ..dead });
        }
    }

    pub(super) fn note_dead_weak(&mut self, column: u32, is_reported: bool) {
        if let Some(key) = self.objects.key.as_mut().filter(|key| key.dead.is_none_or(|dead| !dead.is_compared)) {
            let (layout, map) = (&self.plan.layout, key.lengths);
            let (place, is_compared) = (layout.owner(column), map.is_some_and(|map| key_compares(layout, map, column)));
            key.dead = Some(DeadWeak { place, is_reported, is_compared });
        }
    }

    #[cold]
    pub(crate) fn report_dropped_entry(&mut self, dead: DeadWeak) {
        if !dead.is_reported {
            self.context.note_dangling(dead.place);
        }
    }
}

/// Whether comparing a map's keys must compare this column. A struct with several fields may compare only some.
pub(super) fn key_compares(layout: &Layout, lengths: u32, column: u32) -> bool {
    let (mut key, part) = (layout.children(layout.owner(lengths))[0], layout.owner(column));
    while key != part {
        let children = layout.children(key);
        // Places are numbered depth first, so the part is under the last child that is not past it.
        let inner = children.iter().filter(|&&child| key < child && child <= part).max();
        match inner.filter(|_| children.len() == 1 || matches!(layout.shape(key).kind, Kind::Tuple | Kind::Enum)) {
            Some(&inner) => key = inner,
            None => return false,
        }
    }
    true
}
