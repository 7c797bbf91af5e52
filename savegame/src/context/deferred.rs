//! Work that hooks leave until the whole world is there.

use std::any::{Any, TypeId, type_name};
use std::collections::{BTreeMap, VecDeque};

use super::LoadContext;
use crate::error::{Error, Result};

/// When deferred work runs. Stages run in this order, and work within one in the order queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// First, once every value is built and every reference restored.
    Helpers,
    /// Then these, by ascending number.
    Setup(i32),
    /// The last stage in which the elements staged for removal exist.
    PreFinal,
    /// After they have gone.
    Final,
}

pub(crate) type Work = Box<dyn FnOnce(&mut dyn Any, &mut LoadContext<'_>) -> Result<()>>;

/// Boxing the root changes nothing in the file, so it must not hide the world from its hooks.
pub(crate) fn as_world<World: Any>(root: &mut dyn Any) -> Option<&mut World> {
    match root.is::<World>() {
        true => root.downcast_mut(),
        false => root.downcast_mut::<Box<World>>().map(Box::as_mut),
    }
}

/// Work by its stage. It is a trait so that a game which defers nothing links no map for it.
trait Stages {
    fn push(&mut self, stage: Stage, work: Work);
    fn first(&self) -> Option<Stage>;
    fn pop(&mut self) -> Option<Work>;
}

impl Stages for BTreeMap<Stage, VecDeque<Work>> {
    fn push(&mut self, stage: Stage, work: Work) {
        self.entry(stage).or_default().push_back(work);
    }

    fn first(&self) -> Option<Stage> {
        self.keys().next().copied()
    }

    fn pop(&mut self) -> Option<Work> {
        let mut first = self.first_entry()?;
        let work = first.get_mut().pop_front();
        if first.get().is_empty() {
            first.remove();
        }
        work
    }
}

#[derive(Default)]
pub(crate) struct Queue {
    /// In the order queued, each with the number of removed ids that were pending at the time.
    fresh: Vec<(Stage, u32, Work)>,
    stages: Option<Box<dyn Stages>>,
}

impl Queue {
    #[inline]
    fn push(&mut self, stage: Stage, removed_ids: u32, work: Work) {
        self.stages.get_or_insert_with(|| Box::new(BTreeMap::new()));
        self.fresh.push((stage, removed_ids, work));
    }

    pub(crate) fn next_stage(&mut self) -> Option<Stage> {
        let stages = self.stages.as_mut()?;
        self.fresh.drain(..).for_each(|(stage, _, work)| stages.push(stage, work));
        stages.first()
    }

    pub(crate) fn pop(&mut self) -> Option<Work> {
        self.stages.as_mut()?.pop()
    }

    /// Drops the work that a value queued after it met removed content.
    pub(super) fn drop_after(&mut self, removed_ids: u32) {
        while self.fresh.pop_if(|(_, pending, _)| *pending > removed_ids).is_some() {}
    }

    /// Keeps that work, since the value stays for now.
    pub(super) fn keep_after(&mut self, removed_ids: u32) {
        let later = self.fresh.iter_mut().rev().take_while(|(_, pending, _)| *pending > removed_ids);
        later.for_each(|(_, pending, _)| *pending = removed_ids);
    }
}

impl LoadContext<'_> {
    /// Queues work on the whole world.
    ///
    /// Deferred work may queue more. Work for a stage that has passed runs next.
    ///
    /// ```
    /// use savegame::{Arena, Load, LoadContext, Result, Save, Stage, Targeter};
    ///
    /// #[derive(Save, Load, Default)]
    /// struct World {
    ///     lamps: Arena<Lamp>,
    ///     #[save(skip)]
    ///     lit: Vec<Targeter<Lamp>>,
    /// }
    ///
    /// #[derive(Save, Load)]
    /// #[save(on_load = Self::announce)]
    /// struct Lamp { is_on: bool }
    ///
    /// impl Lamp {
    ///     fn announce(&mut self, cx: &mut LoadContext) -> Result<()> {
    ///         let (lamp, is_on) = (cx.targeter::<Lamp>()?, self.is_on);
    ///         cx.defer::<World>(Stage::Setup(0), move |world, _| {
    ///             world.lit.extend(is_on.then_some(lamp));
    ///             Ok(())
    ///         })
    ///     }
    /// }
    ///
    /// let mut world = World::default();
    /// let lamp = world.lamps.insert(Lamp { is_on: true });
    /// let world: World = savegame::from_bytes(&savegame::to_bytes(&world)?)?;
    /// assert_eq!(world.lit, [lamp]);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the value being loaded is not a `World`. The load then fails even if you ignore the error, so ask
    /// [`root_is`](Self::root_is) first.
    pub fn defer<World: Any>(
        &mut self,
        stage: Stage,
        work: impl FnOnce(&mut World, &mut LoadContext<'_>) -> Result<()> + 'static,
    ) -> Result<()> {
        let wrong_root = |cx: &LoadContext<'_>| {
            Error::custom(format!(
                "work was deferred on a `{}`, but the value being loaded is a `{}`; ask `LoadContext::root_is` first",
                type_name::<World>(),
                cx.root.1
            ))
        };
        // It is queued either way, so that the load fails even if the caller ignores the error.
        let work: Work = Box::new(move |world, cx| work(as_world(world).ok_or_else(|| wrong_root(cx))?, cx));
        self.deferred.push(stage, self.removed_ids, work);
        if self.root_is::<World>() { Ok(()) } else { Err(wrong_root(self)) }
    }

    /// Whether the value being loaded is a `World`, boxed or not, for a type that is also loaded by itself.
    pub fn root_is<World: Any>(&self) -> bool {
        [TypeId::of::<World>(), TypeId::of::<Box<World>>()].contains(&self.root.0)
    }
}
