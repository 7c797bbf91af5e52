//! Taking the values of dropped variants out of the rows, with the elements that hold them.
//!
//! Today's enum has nothing to stand in for such a value. So it goes before any type reads the rows, and no hook
//! or step sees it. One traversal finds what goes, and later ones leave that out. Each numbers the values as it
//! meets them.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};

use super::streams::Cursor;
use super::{Node, Reader, Role, Traversal};
use crate::context::{LoadContext, LoadReport, Occurrences};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{DroppedIn, ExpectedRecord, Handle, Kind, Layout, LoadPlan, PlaceId};

/// Finds what goes. Reaching it through a dropped variant keeps this module out of a game that has none.
struct Finder(fn(&mut Reader<'_>) -> Result<Box<dyn Losses>>);

/// What a variant that was removed with nothing in its place can load.
pub const fn dropped_variant(version: u32) -> ExpectedRecord {
    let dropped_in = Some(DroppedIn { version, finder: &Finder(|reader| reader.search_for_losses()) });
    ExpectedRecord { fields: &[], steps: None, open: true, moved: &[], removed: &[], dropped_in }
}

/// What goes. It is `()` if nothing does.
pub(crate) trait Losses {
    fn survivors(&self) -> Box<dyn Survivors + '_>;
}

/// The state of a traversal that leaves out what goes.
pub(crate) trait Survivors {
    /// [`Traversal::step`], as if the save did not have what goes. An arena's slot is left vacant.
    fn step(&mut self, layout: &Layout, values: &mut Traversal<'_>, rows: &mut Cursor<'_>) -> Result<Option<Node>>;

    /// Tells the removable fields which of their values have been left out.
    fn announce(&self, _context: &mut LoadContext<'_>) {}
}

impl Losses for () {
    fn survivors(&self) -> Box<dyn Survivors + '_> {
        Box::new(())
    }
}

impl Survivors for () {
    fn step(&mut self, _: &Layout, values: &mut Traversal<'_>, rows: &mut Cursor<'_>) -> Result<Option<Node>> {
        values.step(rows)
    }
}

/// The number of a container, and an index in it.
type Element = (u64, u32);

/// The graph's, whose elements are the shared objects, by their ids.
const ROOT: u64 = 0;

/// Numbers a value. Shared objects have numbers of their own, since a traversal may skip all that is before them.
fn take_number(next: &mut u64, node: &Node) -> u64 {
    if let Role::Object { .. } = node.role {
        *next = (*next).max(1 << 63);
    }
    std::mem::replace(next, *next + 1)
}

/// The nearest element around a value that can go.
#[derive(Clone, Copy)]
struct Holder {
    element: Element,
    /// Whether it is an arena's slot that would be reused.
    is_reusable: bool,
}

/// Why an element goes.
#[derive(Clone, Copy)]
struct Loss {
    version: u32,
    variant: u32,
    is_reusable: bool,
}

/// A value that the first traversal is in.
#[derive(Clone, Copy)]
struct Found {
    number: u64,
    /// Of the place that has its children. `None` if nothing reads them.
    binding: Option<u32>,
    holder: Option<Holder>,
    /// Whether it is, or is inside, a value whose rows are put in another order.
    is_reordered: bool,
}

#[derive(Default)]
struct FoundLosses {
    lost: BTreeMap<Element, Loss>,
    /// The rows of each arena's free list, after its number.
    free: Vec<(u64, u32)>,
    /// The number and the handle of each value of a removable field.
    removable: Vec<(u64, Handle)>,
}

struct Filter<'a> {
    losses: &'a FoundLosses,
    /// The handle of each removable field's value that has been met, and whether it was left out.
    met: Vec<(Handle, bool)>,
    next_number: u64,
    /// Each value that the traversal is in, with what is left of its free list if that has changed.
    open: Vec<(u64, VecDeque<u32>)>,
}

#[derive(Default)]
struct Search {
    losses: FoundLosses,
    stack: Vec<Found>,
    /// The object, the holder and the place of each strong pointer.
    pointers: Vec<(u32, Option<Holder>, PlaceId)>,
    /// For each variant's binding, how many values it has.
    counts: BTreeMap<u32, u64>,
}

impl Reader<'_> {
    /// Finds what goes, reports it, and leaves the rows as they were.
    pub(crate) fn find_losses(&mut self) -> Result<Box<dyn Losses>> {
        match self.plan.drops.finder.and_then(|finder| <dyn Any>::downcast_ref(finder)) {
            Some(Finder(find)) => find(self),
            None => Ok(Box::new(())),
        }
    }

    fn search_for_losses(&mut self) -> Result<Box<dyn Losses>> {
        let (plan, layout) = (self.plan, &self.plan.layout);
        let mut search = Search::default();
        self.budget.spend_on_copy(self.raw_total)?;
        self.and_rewind(|reader| {
            let has_no_rows = |place| layout.reach(place).is_empty();
            let mut values = Traversal::new(layout, 0, reader.budget.limits, reader.raw_total, has_no_rows);
            values.most_derived = u32::MAX;
            let mut next = 0;
            while let Some(node) = values.next(&mut reader.cursor())? {
                search
                    .visit(reader, take_number(&mut next, &node), &node, &values)
                    .map_err(|error| values.fail(error))?;
            }
            search.follow_pointers(plan)
        })?;
        self.budget.spend_on_nodes::<(Element, Loss)>(search.losses.lost.len())?;
        self.budget.spend_on::<[u64; 4]>(search.losses.free.len() + search.losses.removable.len())?;
        let mut counts: BTreeMap<PlaceId, u64> = BTreeMap::new();
        for (variant, count) in search.counts {
            *counts.entry(plan.bindings[variant as usize].place).or_default() += count;
        }
        let counts = counts.into_iter().take(LoadReport::MOST_PATHS);
        let dropped = counts.map(|(place, count)| Occurrences { path: layout.path(place), count });
        self.context.report.dropped_variants.extend(dropped);
        search.losses.free.sort_by_key(|&(arena, _)| arena);
        Ok(if search.losses.lost.is_empty() { Box::new(()) } else { Box::new(search.losses) })
    }
}

impl Search {
    fn visit(&mut self, reader: &mut Reader<'_>, number: u64, node: &Node, values: &Traversal<'_>) -> Result<()> {
        let (plan, budget) = (reader.plan, &mut reader.budget);
        self.stack.truncate(values.level() - 1);
        let mut found = Found { number, binding: Some(0), holder: None, is_reordered: false };
        if let Some(&parent) = self.stack.last() {
            found = Found { number, binding: plan.child(parent.binding, values.position()), ..parent };
            let is_reusable = matches!(node.role, Role::Slot(generation) if generation != u32::MAX);
            let own = Some(Holder { element: (parent.number, node.index), is_reusable });
            if let Some((outer, inner)) = parent.binding.zip(found.binding) {
                let handle = plan.bindings[inner as usize].handle;
                if plan.bindings[outer as usize].loses_elements || matches!(node.role, Role::Object { .. }) {
                    found.holder = own;
                } else if plan.drops.is_removable(outer, handle) {
                    // Its values are told apart by their order.
                    found.holder = own.filter(|_| !parent.is_reordered);
                    budget.grow(&mut self.losses.removable, 1)?;
                    self.losses.removable.push((number, handle));
                }
            }
            if let Role::Vacant(1..) = node.role {
                budget.grow(&mut self.losses.free, 1)?;
                self.losses.free.push((parent.number, node.rows[0] as u32));
            }
        }
        found.binding = found.binding.filter(|_| !node.is_vacant()).map(|binding| plan.reader_of(binding));
        match plan.layout.shape(node.place).kind {
            Kind::Enum => found.binding = plan.child(found.binding, node.rows[0] as u32),
            Kind::Strong(_) if found.binding.is_some() => {
                budget.grow(&mut self.pointers, 1)?;
                self.pointers.push((node.rows[0] as u32, found.holder, node.place));
            }
            _ => {}
        }
        if let Some(binding) = found.binding {
            let bound = &plan.bindings[binding as usize];
            found.is_reordered |= plan.layout.place(bound.place).group.is_some() && !bound.reads.is_sorted();
            if plan.drops.variant(binding).is_some() {
                budget.spend_on_nodes::<(Element, Loss)>(1)?;
                *self.counts.entry(binding).or_default() += 1;
                self.lose(plan, found.holder, binding)?;
            }
        }
        budget.grow(&mut self.stack, 1)?;
        self.stack.push(found);
        Ok(())
    }

    /// Returns the element that goes for this variant, unless it was going already.
    fn lose(&mut self, plan: &LoadPlan, holder: Option<Holder>, variant: u32) -> Result<Option<Element>> {
        let dropped = plan.drops.variant(variant).expect("only a dropped variant is lost");
        let Holder { element, is_reusable } =
            holder.ok_or_else(|| Error::new(ErrorKind::Mismatch, dropped.unheld()))?;
        let (loss, before) = (Loss { version: dropped.version, variant, is_reusable }, self.losses.lost.len());
        let earliest = self.losses.lost.entry(element).or_insert(loss);
        if loss.version < earliest.version {
            *earliest = loss;
        }
        Ok((self.losses.lost.len() > before).then_some(element))
    }

    /// A shared object that goes takes the holder of each strong pointer to it.
    fn follow_pointers(&mut self, plan: &LoadPlan) -> Result<()> {
        let mut pointers = std::mem::take(&mut self.pointers);
        pointers.sort_by_key(|&(object, ..)| object);
        let objects = self.losses.lost.range((ROOT, 0)..=(ROOT, u32::MAX)).filter(|_| !pointers.is_empty());
        let mut waiting: Vec<Element> = objects.map(|(&element, _)| element).collect();
        while let Some(object @ (_, id)) = waiting.pop() {
            let (variant, first) = (self.losses.lost[&object].variant, pointers.partition_point(|it| it.0 < id));
            for &(_, holder, place) in pointers[first..].iter().take_while(|pointer| pointer.0 == id) {
                let lost = self.lose(plan, holder, variant).map_err(|error| error.under(plan.layout.path(place)))?;
                waiting.extend(lost.filter(|&(container, _)| container == ROOT));
            }
        }
        Ok(())
    }
}

impl Losses for FoundLosses {
    fn survivors(&self) -> Box<dyn Survivors + '_> {
        Box::new(Filter { losses: self, met: Vec::new(), next_number: 0, open: Vec::new() })
    }
}

impl Survivors for Filter<'_> {
    fn announce(&self, context: &mut LoadContext<'_>) {
        for &(at, is_lost) in &self.met {
            context.history.removable.entry(at).or_default().0.push(is_lost);
        }
    }

    fn step(&mut self, layout: &Layout, values: &mut Traversal<'_>, rows: &mut Cursor<'_>) -> Result<Option<Node>> {
        while let Some(mut node) = values.step(rows)? {
            let number = take_number(&mut self.next_number, &node);
            let is_lost =
                self.open.last().is_some_and(|&(parent, _)| self.losses.lost.contains_key(&(parent, node.index)));
            if let Ok(index) = self.losses.removable.binary_search_by_key(&number, |&(number, _)| number) {
                self.met.push((self.losses.removable[index].1, is_lost));
            }
            if is_lost {
                let level = values.level();
                while values.level() > level || values.has_children_left() {
                    self.next_number += u64::from(values.step(rows)?.is_some());
                }
                let Role::Slot(generation) = node.role else {
                    values.step(rows)?;
                    continue;
                };
                node.role = Role::Vacant(generation.wrapping_add(1));
            }
            if let Role::Vacant(1..) = node.role
                && let Some(free) = self.open.last_mut().and_then(|(_, free)| free.pop_front())
            {
                node.rows[0] = free.into();
            }
            let free = self.shorten(layout, number, &mut node);
            self.open.push((number, free));
            return Ok(Some(node));
        }
        self.open.pop();
        Ok(None)
    }
}

impl Filter<'_> {
    /// Takes the lost elements off a container's length. For an arena, it returns the new free list instead.
    fn shorten(&self, layout: &Layout, number: u64, node: &mut Node) -> VecDeque<u32> {
        let mut lost = self.losses.lost.range((number, 0)..=(number, u32::MAX)).peekable();
        match layout.shape(node.place).kind {
            _ if node.is_vacant() || lost.peek().is_none() => {}
            Kind::Option | Kind::Seq | Kind::Map | Kind::Graph => {
                node.rows[0] = node.rows[0].saturating_sub(lost.count() as u64)
            }
            Kind::Arena => {
                // As if each release had removed its own, in the order of their slots.
                let mut freed: Vec<_> = lost.filter(|(_, loss)| loss.is_reusable).collect();
                freed.sort_by_key(|(_, loss)| loss.version);
                let stored = &self.losses.free[self.losses.free.partition_point(|&(arena, _)| arena < number)..];
                let stored = stored.iter().take_while(|&&(arena, _)| arena == number).map(|&(_, slot)| slot);
                return stored.chain(freed.into_iter().map(|(&(_, slot), _)| slot)).collect();
            }
            _ => {}
        }
        VecDeque::new()
    }
}
