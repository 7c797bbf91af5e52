//! A world is saved and loaded as its sections.

use std::sync::Arc;

use super::registry::Registry;
use super::world::{ENTITIES, STATUS, Status};
use super::{Session, World};
use crate::engine::{Load, Reader, Refs, RuntimeRoot, Save, Unbatched, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::file::Loader;
use crate::references::Arena;
use crate::schema::{Expected, Handle, Saved};
use crate::sections::SyncSections;

impl Loader {
    /// Loads a [`World`] with this session's components and resources.
    ///
    /// ```
    /// use savegame::Loader;
    /// use savegame::session::SessionBuilder;
    ///
    /// let mut session = SessionBuilder::new("match").resource("gold", 5u32).build()?;
    /// let bytes = savegame::to_bytes(session.world())?;
    /// *session.world_mut().resource_mut::<u32>() = 0;
    ///
    /// *session.world_mut() = Loader::new().session(&session).from_bytes(&bytes)?.0;
    /// assert_eq!(*session.world().resource::<u32>(), 5);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    #[must_use]
    pub fn session(self, session: &Session) -> Self {
        self.sections(&session.world().sections).context(Arc::clone(&session.world().registry))
    }
}

impl Save for World {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Sections
    }

    fn __runtime(&self, visit: &mut dyn FnMut(&dyn RuntimeRoot)) {
        self.sections.__runtime(visit);
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.sections.__save(writer, at)
    }
}

crate::engine::by_value!([] World);

impl Load for World {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Sections
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let no_session = || Error::custom("a `World` loads into a session; pass that to `Loader::session`");
        let registry = reader.context.user.get_mut::<Arc<Registry>>().cloned().ok_or_else(no_session)?;
        let sections = SyncSections::__load(reader, at)?;
        if !sections.names().eq(registry.parts.iter().map(|part| &*part.name)) {
            return Err(no_session());
        }
        if sections.get::<Status>(STATUS).is_none() || sections.get::<Arena<()>>(ENTITIES).is_none() {
            let message = format_args!("this is not a session's save: it lacks `{STATUS}` or `{ENTITIES}`");
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let mut world = Self::new(sections, registry)?;
        // A snapshot is known to have no orphans.
        if !reader.context.is_capture {
            world.drop_orphans();
        }
        Ok(world)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        self.sections.__walk(walker);
    }
}

impl World {
    /// Drops the components of entities that died while their store was unclaimed.
    fn drop_orphans(&mut self) {
        let entities = self.registry.position::<Arena<()>>().expect("every world has entities");
        for (position, functions) in self.registry.stores() {
            let [store, entities] = self.sections.at_mut([position, entities]).expect("every section has a value");
            (functions.drop_orphans)(store, entities.downcast_ref().expect("found by its type"));
        }
    }
}
