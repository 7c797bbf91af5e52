//! Numbering shared objects as they are met, and storing them after the value.

use std::collections::HashMap;
use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

use super::order::needs_first;
use super::{Bookkeeping, WeakBookkeeping};
use crate::codec::{Refs, Writer};
use crate::column::Chunk;
use crate::context::Numbering;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Handle;

/// A strong pointer, without its type. Holding it keeps another object from taking its address.
pub(crate) trait SavedObject {
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
    fn size(&self) -> usize;
}

/// Whether a `Weak` that is met now could be set after its object has been built and shared.
#[derive(Clone, Copy, Default, PartialEq)]
enum Access {
    #[default]
    Frozen,
    InCell,
    BehindProxy,
}

struct Node {
    table: u32,
    size: usize,
    /// Away while the object is being saved.
    pointer: Option<Box<dyn SavedObject>>,
    is_owned: bool,
    edges: Range<usize>,
    pieces: Range<usize>,
}

struct Edge {
    to: usize,
    /// Whether the target has to be built first.
    is_needed: bool,
}

/// One object's rows in one column.
struct Piece {
    column: usize,
    values: Range<usize>,
    text: Range<usize>,
}

/// The shared objects that a save has met. An object's id is its index plus one, after any reserved.
#[derive(Default)]
pub(crate) struct FoundObjects {
    indices: Option<HashMap<(u32, usize), usize>>,
    /// How many objects were written as bare rows, before these.
    reserved: usize,
    nodes: Vec<Node>,
    owned: Vec<usize>,
    edges: Vec<Edge>,
    access: Access,
    /// While a hash map's key is being probed, how many pointers have been followed from it.
    pub(in crate::codec) key_depth: Option<u8>,
    /// What the probed key points at, which orders it until its objects have ids.
    pub(in crate::codec) key_objects: Vec<u8>,
    /// The entities that are saved, once their roster has been.
    numbering: Option<Arc<Numbering>>,
}

const DEEPEST_KEY: u8 = 8;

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

    /// Orders the keys of a hash map that would otherwise be saved alike.
    pub(crate) fn tell_key_apart(&mut self, bits: u64) {
        if self.objects.key_depth.is_some() {
            self.objects.key_objects.extend(bits.to_be_bytes());
        }
    }

    pub(crate) fn reserve_objects(&mut self, count: u32) {
        self.objects.reserved = count as usize;
    }

    pub(crate) fn put_dead_pointer(&mut self, at: Handle) {
        let &[column] = self.entry(at);
        self.put(column, 0u32.to_le_bytes());
    }

    /// Stores the id of the object at `address`. `pin` is called if the object is new.
    pub(crate) fn put_pointer(
        &mut self,
        at: Handle,
        address: usize,
        is_strong: bool,
        pin: &dyn Fn() -> Box<dyn SavedObject>,
    ) -> Result<()> {
        let &[column, table] = self.entry(at);
        let objects = &mut self.objects;
        let indices = objects.indices.get_or_insert_default();
        let index = match (indices.get(&(table, address)), objects.key_depth) {
            (Some(&index), _) => index,
            (None, Some(depth)) => {
                self.put(column, u32::MAX.to_le_bytes());
                let is_followed = depth < DEEPEST_KEY && (is_strong || depth == 0);
                return if is_followed { self.probe_object(table, depth, &*pin()) } else { Ok(()) };
            }
            (None, None) => {
                let pointer = pin();
                let size = pointer.size();
                indices.insert((table, address), objects.nodes.len());
                let node = Node { table, size, pointer: Some(pointer), is_owned: false, edges: 0..0, pieces: 0..0 };
                objects.nodes.push(node);
                objects.nodes.len() - 1
            }
        };
        if objects.key_depth.is_none() {
            if is_strong && !replace(&mut objects.nodes[index].is_owned, true) {
                objects.owned.push(index);
            }
            objects.edges.push(Edge { to: index, is_needed: is_strong || objects.access != Access::InCell });
        }
        self.budget.spend_on::<WeakBookkeeping>(usize::from(!is_strong))?;
        let too_many = |_| Error::new(ErrorKind::LimitExceeded, "there are more than 2^32 - 1 shared objects");
        self.put(column, u32::try_from(self.objects.reserved + index + 1).map_err(too_many)?.to_le_bytes());
        Ok(())
    }

    /// Numbering the object now would make its id depend on the hash map's order.
    fn probe_object(&mut self, table: u32, depth: u8, object: &dyn SavedObject) -> Result<()> {
        let marks = self.marks(self.table_columns(table));
        self.objects.key_depth = Some(depth + 1);
        object.save(self, self.plan.tables[table as usize])?;
        self.objects.key_depth = Some(depth);
        let mut key = take(&mut self.objects.key_objects);
        self.take_back(&marks, &mut key);
        self.objects.key_objects = key;
        Ok(())
    }

    fn table_columns(&self, table: u32) -> Range<u32> {
        self.plan.layout.reach(self.plan.layout.tables()[table as usize])
    }

    fn in_table(&self, error: Error, index: usize) -> Error {
        let position = 1 + self.objects.nodes[index].table as usize;
        error.under(self.plan.layout.step(0, position, &format!("[{}]", index + 1)))
    }

    /// Stores every object that the value owns. Returns whether any `Weak` comes before its target.
    pub(in crate::codec) fn put_objects(&mut self) -> Result<bool> {
        let (gathered, pieces) = self.gather_objects()?;
        let order = self.order_objects()?;
        let FoundObjects { reserved, nodes, edges, .. } = take(&mut self.objects);
        let (mut is_built, mut is_awaited) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        for &index in &order {
            for edge in &edges[nodes[index].edges.clone()] {
                is_awaited[edge.to] |= !is_built[edge.to] && nodes[edge.to].is_owned;
            }
            is_built[index] = true;
        }

        let first = self.plan.layout.own_columns(0).start;
        self.put_len::<Bookkeeping>(first, reserved + order.len())?;
        for index in order {
            let node = &nodes[index];
            self.budget.spend((node.size as u64).saturating_mul(1 + u64::from(is_awaited[index])))?;
            self.put(first + 1, node.table.to_le_bytes());
            self.put(first + 2, ((reserved + index + 1) as u32).to_le_bytes());
            self.put(first + 3, [is_awaited[index].into()]);
            let mut bytes = 0;
            for Piece { column, values, text } in &pieces[node.pieces.clone()] {
                self.chunks[*column].values.extend_from_slice(&gathered[*column].values[values.clone()]);
                self.chunks[*column].text.extend_from_slice(&gathered[*column].text[text.clone()]);
                bytes += values.len() + text.len();
            }
            self.advance_over(bytes)?;
        }
        Ok(is_awaited.contains(&true))
    }

    /// Saves each object once, in the order met, and takes the rows back out to be reordered.
    fn gather_objects(&mut self) -> Result<(Vec<Chunk>, Vec<Piece>)> {
        let (mut pieces, mut next) = (Vec::new(), 0);
        let mut ends = vec![(0, 0); self.chunks.len()];
        self.probing = true;
        while let Some(&index) = self.objects.owned.get(next) {
            let (first_edge, first_piece) = (self.objects.edges.len(), pieces.len());
            let node = &mut self.objects.nodes[index];
            let (table, pointer) = (node.table, node.pointer.take().expect("each object is saved once"));
            pointer.save(self, self.plan.tables[table as usize]).map_err(|error| self.in_table(error, index))?;
            for column in self.table_columns(table).map(|column| column as usize) {
                let end = (self.chunks[column].values.len(), self.chunks[column].text.len());
                let start = replace(&mut ends[column], end);
                pieces.extend((start != end).then_some(Piece { column, values: start.0..end.0, text: start.1..end.1 }));
            }
            let edges = first_edge..self.objects.edges.len();
            let node = &mut self.objects.nodes[index];
            (node.pointer, node.edges, node.pieces) = (Some(pointer), edges, first_piece..pieces.len());
            next += 1;
        }
        self.probing = false;
        let columns = self.chunks.iter_mut().zip(ends);
        let gathered = columns.map(|(chunk, end)| if end == (0, 0) { Chunk::default() } else { take(chunk) });
        Ok((gathered.collect(), pieces))
    }

    fn order_objects(&self) -> Result<Vec<usize>> {
        let FoundObjects { nodes, edges, owned, .. } = &self.objects;
        let needs = |index: usize| {
            let edges = edges[nodes[index].edges.clone()].iter();
            edges.filter(|edge| edge.is_needed && nodes[edge.to].is_owned).map(|edge| edge.to)
        };
        needs_first(nodes.len(), owned.iter().copied(), needs).map_err(|index| {
            let message = "this shared object is on a cycle that a load could not rebuild; make one link of it a \
                           `Weak` inside a `RefCell`, `Mutex` or `RwLock`, with no adapter or helper around it";
            self.in_table(Error::new(ErrorKind::Unsavable, message), index)
        })
    }
}
