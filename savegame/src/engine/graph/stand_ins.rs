//! The rows of stand-ins: copies of the shared objects, without the links that close strong cycles.
//!
//! A strong pointer cannot be dead, so until its object is built it points at that object's stand-in.

use std::collections::{BTreeMap, HashSet};

use crate::column::Chunk;
use crate::engine::dropping::Losses;
use crate::engine::{Reader, Role, Traversal};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Awaited, GraphColumns, Kind, PlaceId};

impl Reader<'_> {
    /// Keeps those rows for the dry run, if the save has a strong cycle. No row may have been taken or rearranged.
    pub(crate) fn prepare_stand_ins(&mut self, losses: &dyn Losses) -> Result<()> {
        let (plan, layout) = (self.plan, &self.plan.layout);
        if plan.tables.is_empty() || !self.has_row_ahead(GraphColumns::AWAITED, [Awaited::Strongly as u8])? {
            return Ok(());
        }
        self.budget.spend_on_copy(self.raw_total)?;
        // Unless the plan rearranges, what it does not read has not been unpacked.
        let mut is_unpacked = vec![plan.out_of_order; layout.places.len()];
        plan.bindings.iter().for_each(|binding| is_unpacked[binding.place as usize] = true);
        let is_skipped =
            |place: PlaceId| place == layout.value() || !is_unpacked[place as usize] || layout.reach(place).is_empty();
        let emptied = self.and_rewind(|reader| reader.find_closing_links(losses, &is_skipped))?;
        self.objects.stand_in_rows =
            Some(self.and_rewind(|reader| reader.copy_rows(&mut *losses.survivors(), &is_skipped, &emptied))?);
        Ok(())
    }

    /// For each strong pointer that comes before its object, the nearest value around it that can be empty: its
    /// position in a traversal, and its row once it is.
    fn find_closing_links(
        &mut self,
        losses: &dyn Losses,
        is_skipped: &dyn Fn(PlaceId) -> bool,
    ) -> Result<BTreeMap<u64, u64>> {
        let (plan, layout) = (self.plan, &self.plan.layout);
        let mut is_built = vec![false; layout.places.len()];
        for (_, binding) in (0..).zip(&plan.bindings).filter(|&(number, _)| plan.drops.variant(number).is_none()) {
            is_built[binding.place as usize] = true;
        }
        let mut values = Traversal::new(layout, 0, self.budget.limits, self.raw_total, is_skipped);
        let (mut emptied, mut built, mut object) = (BTreeMap::new(), HashSet::new(), None);
        let (mut around, mut position, mut survivors) = (Vec::new(), 0, losses.survivors());
        while !values.is_done() {
            let Some(node) = survivors.step(layout, &mut values, &mut self.cursor())? else { continue };
            if let Role::Object { .. } = node.role {
                self.budget.spend_on::<[u32; 4]>(1)?;
                built.extend(object.replace(node.index));
            }
            // Each open value has the nearest that can be empty, which may be itself.
            around.truncate(values.level() - 1);
            let nearest = around.last().copied().flatten();
            self.budget.grow(&mut around, 1)?;
            let empty = layout.empty_row(node.place, |variant| is_built[variant as usize]);
            around.push(empty.map(|row| (position, row)).or(nearest));
            position += 1;
            let is_strong = matches!(layout.shape(node.place).kind, Kind::Strong(_));
            // A pointer in a removed field closes no cycle, though rearranging steps through it.
            let is_read = is_built[node.place as usize] && !is_skipped(node.place);
            if is_strong && !node.is_vacant() && is_read && !built.contains(&(node.rows[0] as u32)) {
                let (position, row) = nearest.ok_or_else(|| values.fail(no_empty_link()))?;
                if emptied.insert(position, row).is_none() {
                    self.budget.spend_on::<[u64; 6]>(1)?;
                }
            }
        }
        Ok(emptied)
    }

    /// Puts these rows in place of the shared objects' own.
    pub(super) fn install_stand_in_rows(&mut self, rows: &[Chunk]) {
        let first = self.plan.layout.reach(self.plan.layout.tables()[0]).start as usize;
        self.open.iter_mut().zip(rows).skip(first).for_each(|(stream, chunk)| stream.install(chunk.clone()));
        self.early.queues.split_off(&first);
    }
}

#[cold]
fn no_empty_link() -> Error {
    let message = "this pointer closes a cycle, which loads only through a value that can be empty; if an enum \
                   around it has lost its variant without fields, give that a replacement in `#[removed]`";
    Error::new(ErrorKind::Mismatch, message)
}
