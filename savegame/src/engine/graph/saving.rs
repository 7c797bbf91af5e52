//! Numbering shared objects as they are met, and storing them after the value.

use std::collections::VecDeque;
use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

use super::gathered::GatheredRows;
use super::object::{Access, Address, SavedObject};
use super::order::{always_there, needs_first};
use super::trial::Trial;
use super::{Bookkeeping, WeakBookkeeping};
use crate::column::Chunk;
use crate::context::Numbering;
use crate::engine::{AddressMap, Refs, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::hints::prefetch;
use crate::schema::entries::PointerEntry;
use crate::schema::{Awaited, GraphColumns, Handle, components};

pub(super) struct Node {
    pub(super) address: Address,
    /// Away while the object is being saved.
    pub(super) pointer: Option<Box<dyn SavedObject>>,
    pub(super) numbered: Numbered,
    /// Its group, while it may still swap ids with a twin.
    pub(super) group: Option<u32>,
}

/// What storing an object needs. It is kept apart from the nodes, so that less has to be fetched.
#[derive(Clone, Default)]
struct Gathered {
    table: u32,
    size: usize,
    rows: Range<usize>,
}

/// How many objects ahead memory is fetched.
const AHEAD: usize = 8;

/// When an object got the id that it has.
#[derive(Clone, Copy)]
pub(super) struct Numbered {
    /// How many pointers had been met.
    pub(super) at: usize,
    /// The group of twins that it has left.
    pub(super) from_group: Option<u32>,
}

pub(super) struct Edge {
    to: u32,
    /// The pointer's own column.
    column: u32,
    is_strong: bool,
    is_in_cell: bool,
}

impl Edge {
    pub(super) fn to(&self) -> usize {
        self.to as usize
    }
}

/// The shared objects that a save has met. An object's id is its index plus one, after any reserved.
#[derive(Default)]
pub(crate) struct FoundObjects {
    /// For each table, the index of the object at each address.
    pub(super) indices: Vec<AddressMap<usize>>,
    /// How many objects were written as bare rows, before these.
    reserved: usize,
    pub(super) nodes: Vec<Node>,
    /// For each node, whether a strong pointer leads to it. Meeting a pointer then need not fetch the node.
    pub(super) is_owned: Vec<bool>,
    owned: Vec<usize>,
    pub(super) has_trait_objects: bool,
    pub(super) edges: Vec<Edge>,
    /// The edges that leave each node, once it has been saved.
    edges_from: Vec<Range<usize>>,
    pub(super) access: Access,
    pub(in crate::engine) trial: Trial,
    /// The indices of each group of twins, in the order in which they are handed out.
    pub(super) twins: Vec<VecDeque<usize>>,
    /// The entities that are saved, once their roster has been.
    numbering: Option<Arc<Numbering>>,
    /// Meeting an object sets this, which keeps the code that stores them out of a game that has no pointers.
    put_found: Option<fn(&mut Writer<'_>) -> Result<Awaited>>,
}

impl FoundObjects {
    #[inline]
    pub(super) fn id(&self, index: usize) -> Result<u32> {
        u32::try_from(self.reserved + index + 1)
            .map_err(|_| Error::new(ErrorKind::LimitExceeded, "there are more than 2^32 - 1 shared objects"))
    }

    /// Counts a pointer, and returns its object's index.
    fn meet(
        &mut self,
        address: Address,
        column: u32,
        is_strong: bool,
        pin: &dyn Fn() -> Box<dyn SavedObject>,
    ) -> usize {
        let table = address.0 as usize;
        if table >= self.indices.len() {
            self.indices.resize_with(table + 1, AddressMap::default);
        }
        let known = self.indices[table].get(&address.1).copied().unwrap_or(self.nodes.len());
        if known == self.nodes.len() {
            self.indices[table].insert(address.1, known);
            let (pointer, numbered) = (pin(), Numbered { at: self.edges.len(), from_group: None });
            self.has_trait_objects |= pointer.is_trait_object();
            self.nodes.push(Node { address, pointer: Some(pointer), numbered, group: None });
            self.is_owned.push(false);
            self.trial.forget(address);
            self.put_found = Some(|writer| writer.put_found_objects());
        }
        let index = if self.twins.is_empty() { known } else { self.settle(known) };
        if is_strong && !replace(&mut self.is_owned[index], true) {
            self.owned.push(index);
        }
        // An index that does not fit has no id either, which fails the save.
        self.edges.push(Edge { to: index as u32, column, is_strong, is_in_cell: self.access == Access::InCell });
        index
    }
}

impl Writer<'_> {
    #[inline]
    pub(crate) fn in_cell<T>(&mut self, refs: Refs, save: impl FnOnce(&mut Self) -> T) -> T {
        let access = if self.objects.access == Access::BehindProxy { Access::BehindProxy } else { Access::InCell };
        self.with_access(refs, access, save)
    }

    #[inline]
    pub(crate) fn behind_proxy<T>(&mut self, refs: Refs, save: impl FnOnce(&mut Self) -> T) -> T {
        self.with_access(refs, Access::BehindProxy, save)
    }

    #[inline]
    fn with_access<T>(&mut self, refs: Refs, access: Access, save: impl FnOnce(&mut Self) -> T) -> T {
        if !refs.any() {
            return save(self);
        }
        let before = replace(&mut self.objects.access, access);
        let result = save(self);
        self.objects.access = before;
        result
    }

    #[inline]
    pub(crate) fn numbering(&self) -> Option<&Arc<Numbering>> {
        self.objects.numbering.as_ref()
    }

    pub(crate) fn set_numbering(&mut self, numbering: Arc<Numbering>) {
        self.objects.numbering = Some(numbering);
    }

    pub(crate) fn reserve_objects(&mut self, count: u32) {
        self.objects.reserved = count as usize;
    }

    pub(crate) fn put_dead_pointer(&mut self, at: Handle) {
        let PointerEntry { ids, .. } = self.entry(at);
        self.objects.trial.note_dead();
        self.put(ids, 0u32.to_le_bytes());
    }

    /// Stores the id of the object at `address`. `pin` is called if the object is new.
    pub(crate) fn put_pointer(
        &mut self,
        at: Handle,
        address: usize,
        is_strong: bool,
        pin: &dyn Fn() -> Box<dyn SavedObject>,
    ) -> Result<()> {
        let PointerEntry { ids, table } = self.entry(at);
        let id = match self.objects.trial.depth {
            Some(depth) => self.try_pointer((table, address), is_strong, depth, pin)?,
            None => {
                let index = self.objects.meet((table, address), ids, is_strong, pin);
                self.budget.spend_on::<WeakBookkeeping>(usize::from(!is_strong))?;
                self.objects.id(index)?
            }
        };
        self.put(ids, id.to_le_bytes());
        Ok(())
    }

    pub(super) fn table_columns(&self, table: u32) -> Range<u32> {
        self.plan.layout.reach(self.plan.layout.tables()[table as usize])
    }

    fn table_chunks(&mut self, table: u32) -> &mut [Chunk] {
        let Range { start, end } = self.table_columns(table);
        &mut self.chunks[start as usize..end as usize]
    }

    pub(super) fn in_table(&self, error: Error, index: usize) -> Error {
        let position = 1 + self.objects.nodes[index].address.0 as usize;
        error.under(self.plan.layout.step(0, position, &format!("[{}]", index + 1)))
    }

    /// Stores every object that the value owns. Returns the most that any is awaited.
    pub(in crate::engine) fn put_objects(&mut self) -> Result<Awaited> {
        match self.objects.put_found {
            Some(put_found) => put_found(self),
            None => self.put_len::<Bookkeeping>(GraphColumns::COUNT, self.objects.reserved).map(|()| Awaited::No),
        }
    }

    fn put_found_objects(&mut self) -> Result<Awaited> {
        let memory = self.budget.memory;
        let (rows, gathered) = self.gather_objects()?;
        self.check_coerced()?;
        let order = self.order_objects()?;
        let FoundObjects { reserved, nodes, is_owned, edges, edges_from, .. } = take(&mut self.objects);
        let (mut is_built, mut awaited) = (vec![false; nodes.len()], vec![Awaited::No; nodes.len()]);
        for (position, &index) in order.iter().enumerate() {
            if let Some(&later) = order.get(position + AHEAD) {
                prefetch(edges.as_ptr().wrapping_add(edges_from[later].start).cast());
            }
            for edge in
                edges[edges_from[index].clone()].iter().filter(|edge| !is_built[edge.to()] && is_owned[edge.to()])
            {
                awaited[edge.to()] =
                    awaited[edge.to()].max(if edge.is_strong { Awaited::Strongly } else { Awaited::Weakly });
            }
            is_built[index] = true;
        }
        let most = awaited.iter().copied().max().unwrap_or(Awaited::No);
        let stand_ins = u64::from(most == Awaited::Strongly);
        self.budget.spend(stand_ins * (memory - self.budget.memory))?;

        self.put_len::<Bookkeeping>(GraphColumns::COUNT, reserved + order.len())?;
        // A table's first object makes all its placeholders, and trait objects differ in size.
        let mut placeholder_sizes = vec![None; self.plan.tables.len()];
        for (position, &index) in order.iter().enumerate() {
            if let Some(coming) = order.get(position..=position + 2 * AHEAD) {
                prefetch(std::ptr::from_ref(&gathered[coming[2 * AHEAD]]).cast());
                rows.prefetch(&gathered[coming[AHEAD]].rows);
            }
            let Gathered { table, size, rows: own_rows } = gathered[index].clone();
            let placeholder = *placeholder_sizes[table as usize].get_or_insert(size);
            self.budget.spend((size as u64).saturating_mul(1 + stand_ins))?;
            self.budget.spend(if awaited[index] == Awaited::No { 0 } else { placeholder as u64 })?;
            self.put(GraphColumns::TABLES, table.to_le_bytes());
            self.put(GraphColumns::IDS, ((reserved + index + 1) as u32).to_le_bytes());
            self.put(GraphColumns::AWAITED, [awaited[index] as u8]);
            let bytes = rows.put(own_rows, self.table_chunks(table));
            self.advance_over(bytes)?;
        }
        Ok(most)
    }

    /// Saves each object once, in the order met, and takes the rows back out to be reordered.
    fn gather_objects(&mut self) -> Result<(GatheredRows, Vec<Gathered>)> {
        let (mut rows, mut gathered, mut next, mut twins) = (GatheredRows::default(), Vec::new(), 0, VecDeque::new());
        self.is_taking_back = true;
        loop {
            let known = self.objects.nodes.len();
            gathered.resize(known, Gathered::default());
            self.objects.edges_from.resize(known, 0..0);
            if let Some(&later) = self.objects.owned.get(next + AHEAD) {
                prefetch(std::ptr::without_provenance(self.objects.nodes[later].address.1));
            }
            // Twins go last, since any other object may tell them apart.
            while let Some(&twin) =
                self.objects.owned.get(next).filter(|&&index| self.objects.nodes[index].group.is_some())
            {
                twins.push_back(twin);
                next += 1;
            }
            let other = self.objects.owned.get(next).copied().inspect(|_| next += 1);
            let Some(index) = other.or_else(|| twins.pop_front()) else { break };
            self.objects.fix(index);
            let first_edge = self.objects.edges.len();
            let node = &mut self.objects.nodes[index];
            let (table, pointer) = (node.address.0, node.pointer.take().expect("each object is saved once"));
            pointer.save(self, self.plan.tables[table as usize]).map_err(|error| self.in_table(error, index))?;
            gathered[index] = Gathered { table, size: pointer.size(), rows: rows.take(self.table_chunks(table)) };
            self.objects.edges_from[index] = first_edge..self.objects.edges.len();
            self.objects.nodes[index].pointer = Some(pointer);
        }
        self.is_taking_back = false;
        Ok((rows, gathered))
    }

    fn order_objects(&self) -> Result<Vec<usize>> {
        let FoundObjects { nodes, is_owned, edges, edges_from, owned, .. } = &self.objects;
        let needs = |index: usize| {
            let edges = edges[edges_from[index].clone()].iter();
            edges.filter(|edge| (edge.is_strong || !edge.is_in_cell) && is_owned[edge.to()])
        };
        let targets = |index| needs(index).map(Edge::to);
        let (order, on_cycle) = needs_first(nodes.len(), owned.iter().copied(), targets);
        if on_cycle.is_none() {
            return Ok(order);
        }
        let (cycles, layout) = (&components(nodes.len(), targets), &self.plan.layout);
        let is_always_there = &always_there(layout);
        let can_wait = move |from: usize, edge: &Edge| {
            let is_on_cycle = cycles[from].is_some() && cycles[from] == cycles[edge.to()];
            edge.is_in_cell && is_on_cycle && !is_always_there[layout.owner(edge.column) as usize]
        };
        let targets = |index| needs(index).filter(move |edge| !can_wait(index, edge)).map(Edge::to);
        // Starting from the first order leaves few pointers to stand-ins.
        let (order, on_cycle) = needs_first(nodes.len(), order.into_iter(), targets);
        let Some(index) = on_cycle else { return Ok(order) };
        let message = "this shared object is on a cycle that a load could not rebuild; make one link of it a `Weak`, \
                       an `Option` or a collection inside a `RefCell`, `Mutex` or `RwLock`, with no adapter or helper \
                       around it";
        Err(self.in_table(Error::new(ErrorKind::Unsavable, message), index))
    }
}
