//! Sections that nothing claims, held as their columns until they are written back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::objects::Ownership;
use crate::column::Chunk;
use crate::content::{Carried, ForeignIds};
use crate::context::{NO_ENTITY, NewIds, UNSAVED, entity_columns};
use crate::engine::{BlockSink, Node, Reader, Role, Rows, Traversal, Writer};
use crate::error::{Error, Result};
use crate::file::Outline;
use crate::references::off_the_roster;
use crate::schema::{Graft, Kind, Layout, Leaf, PlaceId, ShapeId};

/// Each column's rows, a block at a time.
#[derive(Default)]
struct Blocks(Vec<BTreeMap<u32, Chunk>>);

impl BlockSink for Blocks {
    fn accept(&mut self, chunks: &mut [Chunk], _raw_size: u64, _last: bool) -> Result<()> {
        let filled = (0..).zip(chunks).filter(|(_, chunk)| !chunk.values.is_empty());
        self.0.push(filled.map(|(column, chunk)| (column, std::mem::take(chunk))).collect());
        Ok(())
    }
}

pub(super) struct Unclaimed {
    /// Tells these from any others, in a saver's cache of plans.
    pub(super) serial: u64,
    pub(super) applied: Carried,
    outline: Outline,
    /// Their positions among the stored sections, by name.
    positions: Vec<usize>,
    /// Today's name of each, by position, that the save also had under a later name.
    superseded: BTreeMap<usize, Arc<str>>,
    /// The stored tables that they point into. These come first in the next save.
    tables: Vec<u32>,
    objects: u32,
    /// The live entities that their stored numbers stand for.
    entities: Option<NewIds>,
    entity_columns: Vec<u32>,
    blocks: Blocks,
}

impl Unclaimed {
    /// Reads the unclaimed sections without types. Their ids become today's on the way.
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        static LOADS: AtomicU32 = AtomicU32::new(0);
        let (layout, rows) = (&reader.plan.layout, reader.take_unclaimed()?);
        let (mut positions, superseded) =
            (reader.plan.sections.unclaimed.clone(), reader.plan.sections.superseded.iter().cloned().collect());
        let ids = ForeignIds::new(&reader.context, reader.context.has_names);
        let outline = Outline::new(ids.with_todays_kinds(layout.schema.clone()), None, reader.budget.limits)?;
        let (root, sections) = (layout.shape(layout.value()), layout.children(layout.value()));
        let mut is_unclaimed = vec![false; sections.len()];
        positions.iter().for_each(|&position| is_unclaimed[position] = true);
        positions.sort_by_key(|&position| &root.fields[position]);

        let tables = layout.schema.tables_under(positions.iter().map(|&position| root.children[position]));
        let ownership = match tables.is_empty() {
            true => Ownership::default(),
            false => {
                reader.budget.check_room(reader.raw_total)?;
                Ownership::find(rows.clone(), |position| is_unclaimed[position], reader)?
            }
        };
        let applied = ids.applied_by_absent_mods();
        let mut copier = Copier { layout, tables: &tables, ownership: &ownership, ids, reader };
        let mut blocks = Blocks::default();
        outline.gather(&mut blocks, |writer| copier.copy(rows, &is_unclaimed, writer))?;
        let serial = 1 + u64::from(LOADS.fetch_add(1, Ordering::Relaxed));
        let (entities, entity_columns) = (reader.context.new_ids.clone(), entity_columns(layout).collect());
        let objects = ownership.kept.len() as u32;
        Ok(Self { serial, applied, objects, entities, entity_columns, outline, positions, superseded, tables, blocks })
    }

    pub(super) fn replace_entity(&mut self, old: u64, new: u64) {
        if let Some(ids) = self.entities.as_mut().filter(|ids| ids.bits.contains(&old)) {
            ids.bits = ids.bits.iter().map(|&bits| if bits == old { new } else { bits }).collect();
        }
    }

    fn place(&self, index: usize) -> PlaceId {
        let layout = self.outline.layout();
        layout.children(layout.value())[self.positions[index]]
    }

    pub(super) fn name(&self, index: usize) -> &str {
        let layout = self.outline.layout();
        &layout.shape(layout.value()).fields[self.positions[index]]
    }

    /// The section that was loaded in this one's place.
    pub(super) fn successor(&self, index: usize) -> Option<&str> {
        self.superseded.get(&self.positions[index]).map(|name| &**name)
    }

    pub(super) fn shape(&self, index: usize) -> ShapeId {
        self.outline.layout().place(self.place(index)).shape
    }

    pub(super) fn source(&self) -> Graft<'_> {
        Graft { schema: &self.outline.layout().schema, tables: &self.tables }
    }

    /// Writes one section as the one at `position` of the writer's root. If `is_other_world`, the save is of
    /// another world than they were loaded into, and holds none of their entities.
    pub(super) fn write(
        &self,
        index: usize,
        writer: &mut Writer<'_>,
        position: usize,
        is_other_world: bool,
    ) -> Result<()> {
        let today = &writer.plan.layout;
        let first = today.reach(today.children(today.value())[position]).start;
        self.write_columns(self.outline.layout().reach(self.place(index)), first, writer, is_other_world)
    }

    /// Sets ids aside for the shared objects that the sections own, before any other has one.
    pub(super) fn reserve_objects(&self, writer: &mut Writer<'_>) {
        writer.reserve_objects(self.objects);
    }

    /// Writes those objects.
    pub(super) fn write_objects(&self, writer: &mut Writer<'_>, is_other_world: bool) -> Result<()> {
        if self.tables.is_empty() {
            return Ok(());
        }
        let (stored, today) = (self.outline.layout(), &writer.plan.layout);
        let directory = stored.own_columns(0);
        self.write_columns(directory.start + 1..directory.end, today.own_columns(0).start + 1, writer, is_other_world)?;
        self.tables.iter().zip(today.tables()).try_for_each(|(&table, &place)| {
            self.write_columns(
                stored.reach(stored.tables()[table as usize]),
                today.reach(place).start,
                writer,
                is_other_world,
            )
        })
    }

    /// One shape expands to the same columns wherever it is.
    fn write_columns(
        &self,
        columns: Range<u32>,
        first: u32,
        writer: &mut Writer<'_>,
        is_other_world: bool,
    ) -> Result<()> {
        self.blocks.0.iter().try_for_each(|block| {
            let chunks = block.range(columns.clone()).map(|(column, chunk)| {
                let is_entities = self.entity_columns.binary_search(column).is_ok();
                let chunk = if is_entities {
                    Cow::Owned(self.renumber(chunk, writer, is_other_world))
                } else {
                    Cow::Borrowed(chunk)
                };
                (column - columns.start + first, chunk)
            });
            let chunks: Vec<_> = chunks.collect();
            writer.put_chunks(chunks.iter().map(|(column, chunk)| (*column, &**chunk)))
        })
    }

    /// Gives entities their numbers in the save being written.
    fn renumber(&self, chunk: &Chunk, writer: &Writer<'_>, is_other_world: bool) -> Chunk {
        let today = |stored: u32| match (&self.entities, writer.numbering()) {
            _ if stored == NO_ENTITY => NO_ENTITY,
            _ if is_other_world => UNSAVED,
            // The roster is unclaimed too, and is written back as it was.
            (None, None) => stored,
            (Some(ids), Some(numbering)) if ids.id_type == numbering.id_type => {
                ids.bits.get(stored as usize - 1).map_or(UNSAVED, |&bits| numbering.number(bits))
            }
            _ => UNSAVED,
        };
        let rows = chunk.values.as_chunks().0.iter().flat_map(|&row| today(u32::from_le_bytes(row)).to_le_bytes());
        Chunk { values: rows.collect(), text: Vec::new() }
    }
}

struct Copier<'c, 'a> {
    layout: &'c Layout,
    tables: &'c [u32],
    ownership: &'c Ownership,
    ids: ForeignIds<'a>,
    reader: &'c mut Reader<'a>,
}

impl Copier<'_, '_> {
    fn copy(&mut self, mut rows: Rows<'_, ()>, is_unclaimed: &[bool], writer: &mut Writer<'_>) -> Result<()> {
        let (layout, sections) = (self.layout, self.layout.children(self.layout.value()));
        let is_claimed = |place| sections.binary_search(&place).is_ok_and(|position| !is_unclaimed[position]);
        let (root, section_level) = if self.tables.is_empty() { (layout.value(), 2) } else { (0, 3) };
        let mut values = Traversal::new(layout, root, self.reader.budget.limits, self.reader.raw_total, is_claimed);
        // A section or an object is kept or left out as a whole.
        let (mut is_kept, mut is_in_object) = (false, false);
        while let Some(mut node) = values.next(&mut rows.cursor())? {
            if let Role::Object { table, awaited } = node.role {
                let kept = self.ownership.kept.get(&node.index).zip(self.tables.binary_search(&table).ok());
                (is_kept, is_in_object) = (kept.is_some(), true);
                if let Some((&id, table)) = kept {
                    (node.index, node.role) = (id, Role::Object { table: table as u32, awaited });
                }
            } else if !is_in_object && values.level() == section_level {
                is_kept = is_unclaimed[node.index as usize];
            }
            if is_kept {
                self.translate(&mut node, is_in_object).map_err(|error| values.fail(error))?;
                writer.put_node(values.parent(), &node, values.text())?;
            }
        }
        // With pointers, the rows include the claimed sections', and finding the owners has checked them all.
        if self.tables.is_empty() { rows.cursor().finish() } else { Ok(()) }
    }

    fn translate(&mut self, node: &mut Node, is_in_object: bool) -> Result<()> {
        if node.is_vacant() {
            return Ok(());
        }
        let (shape, stored) = (self.layout.shape(node.place), node.rows[0] as u32);
        let object = self.ownership.kept.get(&stored).copied();
        let (today, is_cut) = match shape.kind {
            Kind::Id => (self.ids.translate(&shape.name, stored, &mut self.reader.budget)?, false),
            // An object with owners on both sides is copied, as a strong pointer cannot be cleared.
            Kind::Strong(_) => {
                let object = object.ok_or_else(|| Error::damaged("a pointer leads to no shared object"))?;
                (object, !is_in_object && self.ownership.claimed.contains(&stored))
            }
            Kind::Weak(_) => (object.unwrap_or(0), object.is_none() && stored != 0),
            Kind::Leaf(Leaf::Entity) => {
                let count = self.reader.context.new_ids.as_ref().map_or(usize::MAX, |ids| ids.bits.len());
                return if stored == UNSAVED || stored as usize <= count { Ok(()) } else { Err(off_the_roster()) };
            }
            Kind::Leaf(_) | Kind::Option | Kind::Seq | Kind::Map | Kind::Array(_) | Kind::Arena => return Ok(()),
            Kind::Tuple | Kind::Struct | Kind::Enum | Kind::Variant | Kind::Graph => return Ok(()),
        };
        node.rows[0] = today.into();
        if is_cut {
            self.reader.context.note_dangling(node.place);
        }
        Ok(())
    }
}
