//! Building shared objects before the value, and pointing their `Weak`s at each other.
//!
//! A `Weak` whose target is not built yet gets a placeholder: a dead `Weak` with an address of its
//! own, which is recognised and replaced afterwards wherever a migration has moved it. Making one
//! takes a value of the target's type, so the first such object is built once more, in a dry run.
//! With a strong cycle the dry run builds every object, and those copies stay as stand-ins.

use std::any::Any;
use std::collections::HashSet;
use std::mem::{replace, take};

use super::dead_keys::{DeadWeak, OpenKey, key_compares};
use super::positions::Positions;
use super::{Bookkeeping, WeakBookkeeping};
use crate::column::Chunk;
use crate::engine::{AddressMap, Reader, Walker};
use crate::error::{Error, ErrorKind, Result};
use crate::hints::prefetch;
use crate::schema::entries::PointerEntry;
use crate::schema::{Awaited, Difference, GraphColumns, Handle, Table};

/// How often stand-ins are built again, at most.
const MOST_ROUNDS: u32 = 8;

/// A strong pointer, without its type.
pub(crate) trait LoadedObject: Any {
    fn loaded_table() -> Table
    where
        Self: Sized;
    fn walk(&self, walker: &mut Walker<'_>);
    /// Whether this is the only strong pointer to the object.
    fn is_orphan(&self) -> bool;
    fn address(&self) -> usize;
}

/// A dead `Weak`, and its address.
type Placeholder = (usize, Box<dyn Any>);

/// Builds an object, and fills each of the slots given with a placeholder.
type Build = fn(&mut Reader<'_>, Handle, &mut [Option<Placeholder>]) -> Result<Box<dyn LoadedObject>>;

/// Builds one table's objects.
pub(crate) struct ObjectLoader {
    size: usize,
    load: Build,
    /// These are the same for every table. Reaching them through one keeps them out of a game that has no pointers.
    build_all: fn(&mut Reader<'_>) -> Result<()>,
    release_all: fn(&mut Reader<'_>, &mut WalkValue<'_>),
}

type WalkValue<'a> = dyn FnMut(&mut Walker<'_>) + 'a;

impl ObjectLoader {
    pub(crate) const fn new(size: usize, load: Build) -> Self {
        Self {
            size,
            load,
            build_all: |reader| reader.build_all(),
            release_all: |reader, walk| reader.release_all(walk),
        }
    }
}

/// What a stored pointer leads to.
pub(crate) enum Target<'a> {
    Object(&'a dyn Any),
    Placeholder(&'a dyn Any),
    Dead,
}

struct Entry {
    table: usize,
    id: u32,
    awaited: Awaited,
    object: Option<Box<dyn LoadedObject>>,
    stand_in: Option<Box<dyn LoadedObject>>,
    placeholder: Option<Placeholder>,
    has_removed_content: bool,
    dead: Option<DeadWeak>,
    /// Its address, once it has been released with no owner.
    died_at: Option<usize>,
}

/// The shared objects of a load, each after all that it owns.
#[derive(Default)]
pub(crate) struct BuiltObjects {
    entries: Vec<Entry>,
    positions: Positions,
    /// The position of the object being built, or none while the value is.
    building: Option<u32>,
    weaks: Vec<LoadedWeak>,
    pub(super) key: Option<OpenKey>,
    pub(super) stand_in_rows: Option<Vec<Chunk>>,
    /// The stand-ins that later ones have replaced and still point at, with their positions, oldest first.
    earlier_stand_ins: Vec<(usize, Box<dyn LoadedObject>)>,
}

struct LoadedWeak {
    holder: Option<u32>,
    target: u32,
    column: u32,
    /// The own column of the map that has it in a key.
    map: Option<u32>,
}

impl BuiltObjects {
    /// Starts to fetch what pointers with these `ids` will need. Each step to an object would otherwise miss the cache.
    #[inline]
    fn prefetch(&self, ids: &[[u8; 4]]) {
        let entry = |ahead: usize| self.entries.get(self.positions.get(u32::from_le_bytes(*ids.get(ahead)?))?);
        if let Some(entry) = entry(12) {
            prefetch(std::ptr::from_ref(&entry.object).cast());
            prefetch(std::ptr::from_ref(&entry.table).cast());
        }
        if let Some(object) = entry(6).and_then(|entry| entry.object.as_deref()) {
            prefetch(std::ptr::from_ref(object).cast());
        }
    }

    /// Owners go first, while this still holds what they own, so that no drop recurses along a chain.
    fn release(&mut self) {
        self.entries.iter_mut().rev().for_each(|entry| entry.object = None);
    }

    fn release_earlier_stand_ins(&mut self) {
        while self.earlier_stand_ins.pop().is_some() {}
    }

    fn count_with_removed_content(&self) -> usize {
        self.entries.iter().filter(|entry| entry.has_removed_content).count()
    }

    fn release_orphans(&mut self) {
        for entry in self.entries.iter_mut().rev() {
            let orphan = entry.object.take_if(|object| object.is_orphan());
            entry.died_at = entry.died_at.or(orphan.map(|object| object.address()));
        }
    }

    /// Each `Weak` that has outlived its object, with that object's address.
    fn dangling(&self) -> impl Iterator<Item = (&LoadedWeak, usize)> {
        let died_at = |position: u32| self.entries[position as usize].died_at;
        let surviving = self.weaks.iter().filter(move |weak| weak.holder.and_then(died_at).is_none());
        surviving.filter_map(move |weak| Some((weak, died_at(weak.target)?)))
    }
}

impl Drop for BuiltObjects {
    fn drop(&mut self) {
        self.release();
        self.entries.iter_mut().rev().for_each(|entry| entry.stand_in = None);
        self.release_earlier_stand_ins();
    }
}

impl Entry {
    fn is_awaited(&self) -> bool {
        self.awaited != Awaited::No
    }
}

fn misplaced() -> Error {
    Error::damaged("a pointer leads to a shared object that is missing or out of order")
}

impl<'a> Reader<'a> {
    pub(crate) fn take_pointer(&mut self, at: Handle, is_strong: bool) -> Result<Target<'_>> {
        let PointerEntry { ids: column, table } = self.entry(at);
        let id = self.take_u32(column)?;
        self.objects.prefetch(self.ready(column));
        let Some(position) = self.objects.positions.get(id) else {
            if id != 0 {
                self.context.note_dangling(self.plan.layout.owner(column));
            }
            self.note_dead_weak(column, id != 0);
            return if is_strong { Err(misplaced()) } else { Ok(Target::Dead) };
        };
        if !is_strong {
            self.budget.spend_on::<WeakBookkeeping>(1)?;
            let (holder, map) = (self.objects.building, self.objects.key.and_then(|key| key.lengths));
            self.objects.weaks.push(LoadedWeak { holder, target: position as u32, column, map });
        }
        if let Entry { object: None, stand_in: None, placeholder: None, .. } = self.objects.entries[position] {
            self.note_dead_weak(column, false);
        } else if is_strong {
            self.note_inside(self.objects.entries[position].dead);
        }
        match &self.objects.entries[position] {
            entry if entry.table != table as usize => Err(misplaced()),
            Entry { object: Some(object), has_removed_content, .. } => {
                self.context.removed_ids += u32::from(is_strong && *has_removed_content);
                Ok(Target::Object(&**object))
            }
            Entry { stand_in: Some(stand_in), awaited: Awaited::Strongly, has_removed_content, .. } if is_strong => {
                self.context.removed_ids += u32::from(*has_removed_content);
                Ok(Target::Object(&**stand_in))
            }
            entry if is_strong || !entry.is_awaited() => Err(misplaced()),
            Entry { placeholder: Some((_, weak)), .. } => Ok(Target::Placeholder(&**weak)),
            _ => Ok(Target::Dead),
        }
    }

    /// Builds every shared object that today's types can reach.
    pub(crate) fn build_objects(&mut self) -> Result<()> {
        if self.plan.tables.is_empty() {
            return Ok(());
        }
        self.read_directory()?;
        self.any_loader().map_or(Ok(()), |loader| (loader.build_all)(self))
    }

    fn build_all(&mut self) -> Result<()> {
        let entries = &self.objects.entries;
        let is_any_awaited = entries.iter().any(|entry| entry.is_awaited() && self.loader(entry.table).is_some());
        if is_any_awaited {
            self.budget.spend_on_copy(self.raw_total)?;
            let rows = self.objects.stand_in_rows.take();
            self.dry_run(rows.as_deref(), rows.is_some())?;
            if rows.is_some() {
                self.complete_stand_ins()?;
            }
        }
        let mut unremovable = 0;
        for position in 0..self.objects.entries.len() {
            let was_whole = !self.objects.entries[position].has_removed_content;
            self.build(position, &mut [])?;
            // The pointers that took its stand-in have stayed.
            let Entry { awaited, has_removed_content, .. } = self.objects.entries[position];
            unremovable += u32::from(awaited == Awaited::Strongly && was_whole && has_removed_content);
        }
        self.context.removed_ids += unremovable;
        if is_any_awaited { self.replace_placeholders() } else { Ok(()) }
    }

    /// Leaves each object to its owners. One that has none any more dies: the `Weak`s that outlive it are
    /// reported, and the entries that it was the key of are dropped.
    pub(crate) fn release_objects(&mut self, walk_value: &mut WalkValue<'_>) {
        match self.any_loader() {
            Some(loader) => (loader.release_all)(self, walk_value),
            None => self.objects = BuiltObjects::default(),
        }
    }

    fn release_all(&mut self, walk_value: &mut WalkValue<'_>) {
        let mut objects = take(&mut self.objects);
        objects.release_orphans();
        let (mut keys, mut others) = (HashSet::new(), HashSet::new());
        for (weak, address) in objects.dangling() {
            match weak.map.map(|map| key_compares(&self.plan.layout, map, weak.column)) {
                Some(true) => _ = keys.insert(address),
                Some(false) => _ = others.insert(address),
                None => {}
            }
        }
        // A walk cannot tell the two kinds of key apart, and must not take an entry that can still be found.
        let keys = &keys - &others;
        if !keys.is_empty() {
            let mut walker = Walker::dropping_keys(&keys);
            walk_value(&mut walker);
            objects.entries.iter().flat_map(|entry| &entry.object).for_each(|object| object.walk(&mut walker));
            objects.release_orphans();
        }
        objects.dangling().for_each(|(weak, _)| self.context.note_dangling(self.plan.layout.owner(weak.column)));
    }

    fn loader(&self, table: usize) -> Option<(&'static ObjectLoader, Handle)> {
        let (table, at) = self.plan.tables[table]?;
        let loader: &dyn Any = table.loader;
        Some((loader.downcast_ref()?, at))
    }

    fn any_loader(&self) -> Option<&'static ObjectLoader> {
        (0..self.plan.tables.len()).find_map(|table| self.loader(table)).map(|(loader, _)| loader)
    }

    fn read_directory(&mut self) -> Result<()> {
        let count = self.take_len::<Bookkeeping>(GraphColumns::COUNT)?;
        // Each object takes nine bytes of the directory.
        let room = self.capacity(count.saturating_mul(9)) / 9;
        let mut positions = Positions::with_room(room);
        self.objects.entries = self.vec_for(room);
        for position in 0..count as u32 {
            let (table, id) = (self.take_u32(GraphColumns::TABLES)? as usize, self.take_u32(GraphColumns::IDS)?);
            if table >= self.plan.tables.len() || id == 0 || !positions.insert(id, position) {
                return Err(Error::damaged("a shared object has no table, or no id of its own"));
            }
            let awaited = Awaited::from_row(self.take::<1>(GraphColumns::AWAITED)?[0].into())?;
            let size = self.loader(table).map_or(0, |(loader, _)| loader.size as u64);
            let copies = 1 + u64::from(awaited != Awaited::No) + u64::from(self.objects.stand_in_rows.is_some());
            self.budget.spend(size.saturating_mul(copies))?;
            let (object, stand_in, placeholder, dead, died_at) = Default::default();
            let entry =
                Entry { table, id, awaited, object, stand_in, placeholder, has_removed_content: false, dead, died_at };
            self.objects.entries.push(entry);
        }
        self.objects.positions = positions;
        Ok(())
    }

    fn build(&mut self, position: usize, placeholders: &mut [Option<Placeholder>]) -> Result<()> {
        let Entry { table, id, .. } = self.objects.entries[position];
        let Some((loader, at)) = self.loader(table) else { return Ok(()) };
        let path = |error: Error| error.under(self.plan.layout.step(0, 1 + table, &format!("[{id}]")));
        self.objects.building = Some(position as u32);
        let (object, dead) = self.key(None, |reader| (loader.load)(reader, at, placeholders)).map_err(path)?;
        self.objects.building = None;
        let entry = &mut self.objects.entries[position];
        entry.dead = dead;
        (entry.object, entry.has_removed_content) = (Some(object), self.context.forgive_removed_ids(0));
        Ok(())
    }

    /// The first stand-ins lack some links, and so whatever a step or removed content would have come to through
    /// those. Building them again, from the real rows, carries that one link further each time.
    fn complete_stand_ins(&mut self) -> Result<()> {
        let has_steps = self.plan.differences.iter().any(|(_, it)| matches!(it, Difference::Migrated { .. }));
        let mut with_removed_content = 0;
        for round in 0..MOST_ROUNDS {
            let before = replace(&mut with_removed_content, self.objects.count_with_removed_content());
            if before == with_removed_content && !(has_steps && round == 0) {
                break;
            }
            self.budget.spend_on::<Bookkeeping>(self.objects.entries.len())?;
            self.dry_run(None, true)?;
        }
        Ok(())
    }

    /// Builds objects from these rows or their own, until every awaited one has a placeholder. It undoes all
    /// else, unless it `makes_stand_ins` of them all.
    fn dry_run(&mut self, rows: Option<&[Chunk]>, makes_stand_ins: bool) -> Result<()> {
        // Only a migration that depends on a hook fails without hooks and then succeeds.
        self.try_dry_run(rows, makes_stand_ins, false).or_else(|_| self.try_dry_run(rows, makes_stand_ins, true))
    }

    fn try_dry_run(&mut self, rows: Option<&[Chunk]>, makes_stand_ins: bool, with_hooks: bool) -> Result<()> {
        let mut awaited = vec![Vec::new(); self.plan.tables.len()];
        for (position, entry) in self.objects.entries.iter().enumerate() {
            let lacks_placeholder = entry.is_awaited() && entry.placeholder.is_none();
            awaited[entry.table].extend((lacks_placeholder && self.loader(entry.table).is_some()).then_some(position));
        }
        let mut tables_left = awaited.iter().filter(|positions| !positions.is_empty()).count();
        self.context.runs_hooks = with_hooks;
        let memory = self.budget.memory;
        let result = self.and_rewind(|reader| {
            rows.into_iter().for_each(|rows| reader.install_stand_in_rows(rows));
            for position in 0..reader.objects.entries.len() {
                let waiting = take(&mut awaited[reader.objects.entries[position].table]);
                let mut placeholders: Vec<_> = waiting.iter().map(|_| None).collect();
                reader.build(position, &mut placeholders)?;
                tables_left -= usize::from(!waiting.is_empty());
                for (position, placeholder) in waiting.into_iter().zip(placeholders) {
                    reader.objects.entries[position].placeholder = placeholder;
                }
                if tables_left == 0 && !makes_stand_ins {
                    break;
                }
            }
            Ok(memory - reader.budget.memory)
        });
        if let (&Ok(spent), true) = (&result, makes_stand_ins) {
            for (position, entry) in self.objects.entries.iter_mut().enumerate() {
                let earlier = replace(&mut entry.stand_in, entry.object.take());
                self.objects.earlier_stand_ins.extend(earlier.map(|stand_in| (position, stand_in)));
            }
            self.budget.spend(spent)?;
        }
        self.context.start_over();
        self.objects.release();
        self.objects.weaks.clear();
        result.map(drop)
    }

    fn replace_placeholders(&mut self) -> Result<()> {
        let (layout, entries) = (&self.plan.layout, &mut self.objects.entries);
        let failure = |entry: &Entry, message: &str| {
            let path = layout.step(0, 1 + entry.table, &format!("[{}]", entry.id));
            Err(Error::new(ErrorKind::Mismatch, message).under(path))
        };
        let pairs = entries.iter().flat_map(|entry| {
            let placeholder = entry.placeholder.as_ref().map(|&(address, _)| address);
            let addresses = placeholder.into_iter().chain(entry.stand_in.as_ref().map(|stand_in| stand_in.address()));
            addresses.filter_map(|address| Some((address, entry.object.as_deref()? as &dyn Any)))
        });
        let earlier = self.objects.earlier_stand_ins.iter().filter_map(|(position, stand_in)| {
            Some((stand_in.address(), entries[*position].object.as_deref()? as &dyn Any))
        });
        let mut targets = AddressMap::default();
        targets.reserve(entries.iter().filter(|entry| entry.is_awaited()).count());
        targets.extend(pairs.chain(earlier));
        let mut walker = Walker::restoring(&targets);
        for entry in &*entries {
            entry.object.iter().for_each(|object| object.walk(&mut walker));
            if walker.missed > 0 {
                let message = "a pointer in this shared object leads to itself or to a later one, and so has to \
                               stay inside a `RefCell`, `Mutex` or `RwLock`, as does any copy that a hook makes of it";
                return failure(entry, message);
            }
        }
        drop(walker);
        for entry in entries.iter_mut().rev() {
            let is_kept = entry.stand_in.take().is_some_and(|stand_in| !stand_in.is_orphan());
            if is_kept && entry.awaited == Awaited::Strongly {
                let message = "this shared object is on a cycle, and a hook has kept a pointer to it from before it \
                               was built; get that pointer from the world, in deferred work";
                return failure(entry, message);
            }
        }
        self.objects.release_earlier_stand_ins();
        Ok(())
    }
}
