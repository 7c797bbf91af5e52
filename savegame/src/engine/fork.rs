//! Saving part of a value with a writer of its own, which can be on another thread.

use super::stack::Stack;
use super::{BlockSink, Columns, Writer};
use crate::column::raw_size;
use crate::context::SaveContext;
use crate::error::Result;
use crate::limits::Budget;
use crate::schema::SavePlan;

/// What a save has counted against its limits.
pub(crate) struct Charges {
    budget: Budget,
    raw_total: u64,
}

/// A point between two blocks, from which several writers can go on. None of them may meet a shared object or an entity.
pub(crate) struct Fork<'a> {
    plan: &'a SavePlan,
    id_bounds: &'a [(u32, u32)],
    start: Charges,
}

impl Fork<'_> {
    /// Gives `sink` whole blocks of what `save` writes. `stack` is the save's, if this is its thread.
    pub(crate) fn run(
        &self,
        columns: &mut Columns,
        sink: &mut dyn BlockSink,
        SaveContext { user, loans }: SaveContext<'_>,
        stack: Option<Stack>,
        save: &dyn Fn(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Charges> {
        let Charges { budget, raw_total } = &self.start;
        let mut writer =
            Writer::new(self.plan, columns, budget.limits, self.id_bounds, sink, SaveContext { user, loans });
        (writer.budget, writer.raw_total, writer.stack) = (budget.clone(), *raw_total, stack.unwrap_or(writer.stack));
        save(&mut writer)?;
        writer.end_block()?;
        Ok(Charges { budget: writer.budget, raw_total: writer.raw_total })
    }
}

impl<'a> Writer<'a> {
    /// The size of all the values so far.
    pub(crate) fn gathered_bytes(&mut self) -> u64 {
        self.flush_batches();
        self.raw_total + raw_size(self.chunks)
    }

    /// Cuts a block here, unless it would be empty.
    pub(crate) fn end_block(&mut self) -> Result<()> {
        if self.gathered_bytes() == self.raw_total { Ok(()) } else { self.cut_block(false) }
    }

    /// Call `end_block` first.
    pub(crate) fn fork(&self) -> Fork<'a> {
        let start = Charges { budget: self.budget.clone(), raw_total: self.raw_total };
        Fork { plan: self.plan, id_bounds: self.id_bounds, start }
    }

    /// Runs a fork on this thread, with this writer's sink and context.
    pub(crate) fn run_fork(
        &mut self,
        fork: &Fork<'_>,
        save: &dyn Fn(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Charges> {
        self.forks.resize_with(self.forks.len().max(1), Columns::default);
        let context = SaveContext { user: self.context.user, loans: self.context.loans };
        fork.run(&mut self.forks[0], self.sink, context, Some(self.stack), save)
    }

    /// Takes on what one run of a fork has added to the charges.
    pub(crate) fn join(&mut self, Fork { start, .. }: &Fork<'_>, end: &Charges) -> Result<()> {
        self.raw_total += end.raw_total - start.raw_total;
        self.budget.limits.check_bytes(self.raw_total)?;
        self.budget.spend_as(&start.budget, &end.budget)
    }
}
