//! Content ids on their way in: today's numbers, and those of content that is being removed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::LoadContext;
use crate::error::{Error, Result};

/// The number of content that no longer exists, and is being removed.
pub(crate) const REMOVED: u32 = u32::MAX;

/// For each column of ids, today's number for each stored one. With no columns, numbers are kept.
#[derive(Default)]
pub(crate) struct IdMaps(pub(crate) Vec<Option<Arc<[u32]>>>);

impl IdMaps {
    pub(crate) fn has_removed(&self) -> bool {
        self.0.iter().flatten().any(|map| map.contains(&REMOVED))
    }

    /// Whether two stored ids of this column are one today.
    pub(crate) fn joins_ids(&self, column: u32) -> bool {
        let (mut seen, today) = (BTreeSet::new(), self.0.get(column as usize).and_then(Option::as_deref));
        today.unwrap_or_default().iter().any(|&id| id != REMOVED && !seen.insert(id))
    }
}

#[cold]
pub(crate) fn unnamed_id() -> Error {
    Error::damaged("a content id is not in the name table")
}

impl LoadContext<'_> {
    #[inline]
    pub(crate) fn translate_id(&mut self, column: u32, stored: u32) -> Result<u32> {
        let Some(Some(map)) = self.ids.0.get(column as usize) else { return Ok(stored) };
        let today = *map.get(stored as usize).ok_or_else(unnamed_id)?;
        if today == REMOVED {
            self.removed_ids = self.removed_ids.saturating_add(1);
            self.last_removed_id = (column, stored);
        }
        Ok(today)
    }

    /// Whether the value that was read since the count was `before` has to be left out.
    #[inline]
    pub(crate) fn drops_value(&mut self, before: u32) -> bool {
        self.removed_ids != before && self.drop_value(before)
    }

    #[cold]
    fn drop_value(&mut self, before: u32) -> bool {
        self.deferred.drop_after(before);
        self.removed_ids = before;
        true
    }

    /// The same, for a value that stays for now, with the work that it has queued.
    #[inline]
    pub(crate) fn forgive_removed_ids(&mut self, before: u32) -> bool {
        let has_any = self.removed_ids != before;
        if has_any {
            self.deferred.keep_after(before);
            self.removed_ids = before;
        }
        has_any
    }
}
