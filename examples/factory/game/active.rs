//! Each chunk's list of active entities, and the helper that saves those lists.
//!
//! An entity with nothing to do sleeps, and joins the end of its chunk's list when it is woken. That
//! order decides who gets a contested item, and cannot be worked out again, so it has to be saved.

use std::collections::BTreeMap;

use savegame::{Load, LoadContext, LoadHelper, Result, Save, SaveContext, SaveHelper, Targeter};

use super::geometry::Point;
use super::setup::{ACTIVE_LISTS, defer};
use super::{Entity, Surface};

/// Only chunks with an active entity are here.
pub type Chunks = BTreeMap<Point, Vec<Targeter<Entity>>>;

impl Surface {
    /// Does nothing for an entity that is gone, is active already, or cannot be active.
    pub fn wake(&mut self, handle: Targeter<Entity>) {
        if let Some(entity) = self.entities.get_mut(handle)
            && !entity.is_active
            && entity.kind.can_be_active()
        {
            entity.is_active = true;
            self.chunks.entry(entity.position.chunk()).or_default().push(handle);
        }
    }

    pub fn wake_all(&mut self) {
        self.standing().into_iter().for_each(|handle| self.wake(handle));
    }

    pub fn remove(&mut self, handle: Targeter<Entity>) {
        self.entities.remove(handle);
        self.chunks.retain(|_, list| {
            list.retain(|&active| active != handle);
            !list.is_empty()
        });
    }
}

/// The lists are not a saved field, because a load cannot take them as they are: after an update, an
/// entity in them may be gone, or may have become a tree.
#[derive(Save, Load)]
pub struct ActiveLists {
    #[target]
    chunks: Vec<Vec<Targeter<Entity>>>,
}

impl SaveHelper<Surface> for ActiveLists {
    fn save(surface: &Surface, _: &mut SaveContext) -> Result<Self> {
        Ok(Self { chunks: surface.chunks.values().cloned().collect() })
    }
}

impl LoadHelper<Surface> for ActiveLists {
    fn load(self, _: &mut Surface, cx: &mut LoadContext) -> Result<()> {
        defer(cx, ACTIVE_LISTS, move |surface, _| {
            for handle in self.chunks.into_iter().flatten() {
                if !surface.entities.is_staged_for_removal(handle) {
                    surface.wake(handle);
                }
            }
        })
    }
}
