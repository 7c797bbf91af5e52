//! Matching a stored schema to today's types, once per load.

use std::any::TypeId;
use std::collections::VecDeque;

use super::advice::Advisor;
use super::binding::{Binding, Records};
use super::claims::{Claims, SectionMatch};
use super::description::{Advice, Children, Expected, ExpectedBody, ExpectedRecord, ExpectedType, Name, Table};
use super::dropped::{Drops, loses_elements};
use super::entries::{EntryTable, EnumEntry, Handle, RecordEntry, ReplacedEntry, VariantEntry};
use super::layout::{Layout, PlaceId};
use super::matching::{FieldMatch, Match, Mismatch, Variants, match_record, match_shape};
use super::mismatch::{self, Owner};
use super::moved::{self, Wanted};
use super::shape::Kind;
use crate::error::Result;

/// How a place in the file differs from today's type.
#[derive(Clone, Copy)]
pub(crate) enum Difference {
    Migrated { name: &'static str, from: u32, to: u32 },
    Dropped,
    Defaulted { field: &'static str },
}

/// A stored schema, and an entry for each binding.
pub(crate) struct LoadPlan {
    pub(crate) layout: Layout,
    pub(crate) table: EntryTable,
    pub(crate) root: Handle,
    /// For each table of shared objects that anything points into, its type and its handle.
    pub(crate) tables: Vec<Option<(Table, Handle)>>,
    /// For each column, whether anything reads it.
    pub(crate) wanted: Vec<bool>,
    pub(crate) sections: SectionMatch,
    /// If any section is unclaimed: for each column, whether keeping those sections needs it.
    pub(crate) unclaimed: Option<Vec<bool>>,
    pub(crate) bindings: Vec<Binding>,
    /// Whether today's types read interleaved rows in another order than they are stored in.
    pub(crate) out_of_order: bool,
    pub(crate) differences: Vec<(PlaceId, Difference)>,
    pub(crate) drops: Drops,
    pub(crate) handovers: Wanted,
}

impl LoadPlan {
    pub(crate) fn new(layout: Layout, root: fn() -> Expected, claims: &Claims, lenient: bool) -> Result<Self> {
        let mut binder = Binder {
            layout: &layout,
            lenient,
            table: EntryTable::new(layout.columns.len()),
            tables: vec![None; layout.tables().len()],
            bindings: Vec::new(),
            known: layout.places.iter().map(|_| Vec::new()).collect(),
            pending: VecDeque::new(),
            differences: Vec::new(),
            records: Vec::new(),
        };
        let sections = match root() {
            Expected::Sections => claims.match_sections(&layout.shape(layout.value()).fields)?,
            _ => SectionMatch::default(),
        };
        let value = binder.request_value(root(), claims, &sections)?;
        // A queue, since recursion would put a stored schema in charge of the stack.
        while let Some((binding, expected, owner, advice)) = binder.pending.pop_front() {
            let place = binder.bindings[binding].place;
            binder.bind(binding, expected, owner, advice).map_err(|error| error.under(layout.path(place)))?;
        }
        let Binder { mut table, tables, bindings, differences, records, .. } = binder;
        let drops = Drops::of(&records, &bindings, &table);
        let handovers = moved::route(&layout, &records, &bindings, &mut table, lenient)?;
        let out_of_order = drops.finder.is_some()
            || shares_a_place(&layout, &bindings)
            || bindings.iter().any(|binding| is_out_of_order(&layout, binding));
        // Rearranging walks the dropped fields too.
        let mut wanted = vec![out_of_order; layout.columns.len()];
        for column in bindings.iter().flat_map(|binding| layout.own_columns(binding.place)) {
            wanted[column as usize] = true;
        }
        let unclaimed = unclaimed_columns(&layout, &sections.unclaimed);
        Ok(Self {
            root: bindings[value].handle,
            layout,
            table,
            tables,
            wanted,
            sections,
            unclaimed,
            bindings,
            out_of_order,
            differences,
            drops,
            handovers,
        })
    }

    /// The binding that reads the stored child at `position`.
    pub(crate) fn child(&self, parent: Option<u32>, position: u32) -> Option<u32> {
        self.bindings[parent? as usize].reads.iter().find(|read| read.0 == position).map(|read| read.1)
    }

    /// The binding that does this one's reading: itself, unless the value is stored as an older type.
    pub(crate) fn reader_of(&self, mut binding: u32) -> u32 {
        while let Some(older) = self.bindings[binding as usize].forward {
            binding = older;
        }
        binding
    }
}

/// Unclaimed sections need their own columns. If they hold pointers, it takes all to tell who owns each object.
fn unclaimed_columns(layout: &Layout, positions: &[usize]) -> Option<Vec<bool>> {
    if positions.is_empty() {
        return None;
    }
    let places: Vec<_> = positions.iter().map(|&position| layout.children(layout.value())[position]).collect();
    let has_pointers = !layout.schema.tables_under(places.iter().map(|&place| layout.place(place).shape)).is_empty();
    let mut columns = vec![has_pointers; layout.columns.len()];
    places.iter().flat_map(|&place| layout.reach(place)).for_each(|column| columns[column as usize] = true);
    Some(columns)
}

/// Columns are independent unless a type contains itself or is shared. Then the rows of several paths
/// are interleaved, and make sense only if the same fields are visited in the same order.
fn is_out_of_order(layout: &Layout, binding: &Binding) -> bool {
    let group = layout.place(binding.place).group;
    if group.is_none() || binding.forward.is_some() || !layout.shape(binding.place).kind.has_fields() {
        return false;
    }
    let is_grouped = |child: PlaceId| layout.place(child).group == group;
    let children = layout.children(binding.place);
    let stored = children.iter().filter(|&&child| is_grouped(child)).count();
    let read = binding.reads.iter().filter(|read| is_grouped(children[read.0 as usize])).count();
    read != stored || !binding.reads.is_sorted()
}

/// Two types that take turns with one place's rows may each skip different fields.
fn shares_a_place(layout: &Layout, bindings: &[Binding]) -> bool {
    let mut taken = vec![false; layout.places.len()];
    let mut readers = bindings.iter().filter(|binding| binding.forward.is_none());
    readers.any(|binding| std::mem::replace(&mut taken[binding.place as usize], true))
}

/// Takes the names off a type, and keeps any `advice` among them.
fn unnamed(mut expected: Expected, advice: &mut Option<Advice>) -> Result<Expected> {
    while let Expected::Named(name, inner) = expected {
        match name {
            Name::Advice(own) => *advice = Some(own),
            Name::Fault(fault) => return Err(mismatch::mismatch(fault)),
            _ => {}
        }
        expected = inner();
    }
    Ok(expected)
}

struct Binder<'a> {
    layout: &'a Layout,
    lenient: bool,
    table: EntryTable,
    tables: Vec<Option<(Table, Handle)>>,
    bindings: Vec<Binding>,
    /// For each place, the types that read it, and their bindings.
    known: Vec<Vec<(TypeId, usize)>>,
    pending: VecDeque<(usize, Expected, Owner, Option<Advice>)>,
    differences: Vec<(PlaceId, Difference)>,
    records: Records,
}

impl Binder<'_> {
    /// Binding 0 is always that of place 0.
    fn request_value(&mut self, expected: Expected, claims: &Claims, sections: &SectionMatch) -> Result<usize> {
        let graph = (!self.tables.is_empty()).then(|| self.add_binding(0, 0));
        let value = match expected {
            Expected::Sections => self.request_sections(claims, sections)?,
            _ => self.request(self.layout.value(), expected, Owner::Root)?,
        };
        graph.into_iter().for_each(|graph| self.bindings[graph].reads.push((0, value as u32)));
        Ok(value)
    }

    fn request_sections(&mut self, claims: &Claims, sections: &SectionMatch) -> Result<usize> {
        let (layout, place) = (self.layout, self.layout.value());
        let stored = layout.shape(place);
        if stored.kind != Kind::Struct || stored.version != 1 || layout.place(place).group.is_some() {
            return Err(mismatch::explain(Mismatch::Retyped, layout, place, &Expected::Sections, Owner::Root, None));
        }
        let binding = self.add_binding(place, stored.fields.len());
        let children = layout.children(place);
        for &(ref name, position) in &sections.claimed {
            let child = self.request(children[position], claims.registered[name](), Owner::Section)?;
            self.link_field(binding, position, position, child);
        }
        self.differences.extend(sections.retired.iter().map(|&position| (children[position], Difference::Dropped)));
        Ok(binding)
    }

    /// Gives a place its binding and its entry, and leaves filling them for later.
    fn request(&mut self, place: PlaceId, mut expected: Expected, owner: Owner) -> Result<usize> {
        let (binding, loses_elements) = (self.bindings.len(), loses_elements(&expected));
        let (mut identities, mut advice) = (Vec::new(), None);
        expected = unnamed(expected, &mut advice)?;
        while let Expected::Alias(id, _) | Expected::Derived(id, _) = expected {
            if let Some(&(_, known)) = self.known[place as usize].iter().find(|known| known.0 == id) {
                return Ok(known);
            }
            if identities.contains(&id) {
                return Err(mismatch::holds_only_itself());
            }
            identities.push(id);
            let Expected::Alias(_, inner) = expected else { break };
            expected = unnamed(inner(), &mut advice)?;
        }
        self.known[place as usize].reserve_exact(identities.len());
        self.known[place as usize].extend(identities.into_iter().map(|id| (id, binding)));

        let stored = self.layout.shape(place);
        let handle = match &expected {
            Expected::Derived(_, derived) if derived.replaced.iter().any(|(until, _)| stored.version < *until) => {
                self.table.reserve_replaced(self.layout, place)
            }
            Expected::Derived(_, ExpectedType { body: ExpectedBody::Struct(record), .. }) => {
                self.table.reserve(self.layout, place, record.fields.len())
            }
            _ => self.table.reserve(self.layout, place, stored.children.len()),
        };
        self.bindings.push(Binding { place, reads: Vec::new(), forward: None, handle, loses_elements });
        self.pending.push_back((binding, expected, owner, advice));
        Ok(binding)
    }

    fn add_binding(&mut self, place: PlaceId, fields: usize) -> usize {
        let handle = self.table.reserve(self.layout, place, fields);
        self.bindings.push(Binding { place, reads: Vec::new(), forward: None, handle, loses_elements: false });
        self.bindings.len() - 1
    }

    /// Reads the stored child at `position` by the binding `child`, and returns that binding's handle.
    fn link(&mut self, binding: usize, position: usize, child: usize) -> Handle {
        self.bindings[binding].reads.push((position as u32, child as u32));
        self.bindings[child].handle
    }

    /// The same, as today's field with this index.
    fn link_field(&mut self, binding: usize, index: usize, position: usize, child: usize) {
        let child = self.link(binding, position, child);
        self.table.set_field(self.bindings[binding].handle.field(index as u32), child);
    }

    fn bind(&mut self, binding: usize, expected: Expected, owner: Owner, advice: Option<Advice>) -> Result<()> {
        let (layout, place) = (self.layout, self.bindings[binding].place);
        let stored = layout.shape(place);
        let found = match_shape(stored, layout.is_bridge(place), &expected)
            .map_err(|why| mismatch::explain(why, layout, place, &expected, owner, advice))?;
        if let Expected::Derived(_, &ExpectedType { name, version, .. }) = expected
            && stored.version < version
        {
            self.differences.push((place, Difference::Migrated { name, from: stored.version, to: version }));
        }
        let advisor = |derived| Advisor { own: advice, ..Advisor::new(derived, stored.version, stored.version) };
        match found {
            Match::Parts(children) => self.bind_parts(binding, children, owner),
            Match::Pointer(table, object) => self.bind_pointer(binding, table, object, owner),
            Match::Replaced(old) => self.bind_replaced(binding, old, owner),
            Match::Struct(derived, record) => self.bind_record(binding, record, advisor(derived)),
            Match::Enum(derived, variants) => self.bind_enum(binding, variants, advisor(derived)),
        }
    }

    fn bind_parts(&mut self, binding: usize, children: Children<ExpectedType>, owner: Owner) -> Result<()> {
        let (layout, place) = (self.layout, self.bindings[binding].place);
        let mut handles = Vec::new();
        for (position, (&stored, child)) in layout.children(place).iter().zip(children).enumerate() {
            let child = self.request(stored, child(), owner)?;
            handles.push(self.link(binding, position, child));
        }
        self.table.fill(self.bindings[binding].handle, layout, place, &handles);
        Ok(())
    }

    fn bind_pointer(&mut self, binding: usize, table: Table, object: fn() -> Expected, owner: Owner) -> Result<()> {
        let (Kind::Strong(number) | Kind::Weak(number)) = self.layout.shape(self.bindings[binding].place).kind else {
            unreachable!("only a pointer matches a pointer")
        };
        self.table.fill(self.bindings[binding].handle, self.layout, self.bindings[binding].place, &[]);
        let place = self.layout.tables()[number as usize];
        match self.tables[number as usize] {
            Some((known, _)) if known.identity == table.identity => {}
            Some(_) => return Err(mismatch::split_table(self.layout, place)),
            None => {
                let object = self.request(place, object(), owner)?;
                self.tables[number as usize] = Some((table, self.bindings[object].handle));
                self.bindings[0].reads.push((1 + number, object as u32));
            }
        }
        Ok(())
    }

    fn bind_replaced(&mut self, binding: usize, old: fn() -> Expected, owner: Owner) -> Result<()> {
        let place = self.bindings[binding].place;
        let (stored, old) = (self.layout.shape(place), self.request(place, old(), owner)?);
        let (version, older, is_older_derived) = (stored.version, self.bindings[old].handle, stored.kind.is_derived());
        self.table.set(self.bindings[binding].handle, ReplacedEntry { version, older, is_older_derived });
        self.bindings[binding].forward = Some(old as u32);
        Ok(())
    }

    fn bind_enum(&mut self, binding: usize, expected: Variants, advisor: Advisor) -> Result<()> {
        let (layout, place) = (self.layout, self.bindings[binding].place);
        let variants = layout.children(place);
        let (at, tags) = (self.bindings[binding].handle, layout.own_columns(place).start);
        self.table.set(at, EnumEntry { version: advisor.version, tags, count: variants.len() as u32, place });
        for (position, &stored) in variants.iter().enumerate() {
            let name = &layout.shape(stored).name;
            let Some((claim, record)) = expected.find(name, advisor.version) else { continue };
            let variant = self.add_binding(stored, record.fields.len());
            self.bind_record(variant, record, Advisor { variant: Some(claim.name), ..advisor })
                .map_err(|error| error.in_field(name))?;
            let record = self.link(binding, position, variant);
            self.table.set(at.variant(position as u32), VariantEntry { number: claim.variant, record });
        }
        Ok(())
    }

    fn bind_record(&mut self, binding: usize, record: &'static ExpectedRecord, advisor: Advisor) -> Result<()> {
        let (layout, place) = (self.layout, self.bindings[binding].place);
        let (stored, children) = (layout.shape(place), layout.children(place));
        let found = match_record(stored, advisor.version, advisor.derived, record, self.lenient);
        mismatch::check_record(&found, stored, record, advisor)?;
        for field in found.fields {
            match field {
                FieldMatch::Read { position, index, shape } => {
                    let owner = Owner::Field { advisor, field: record.fields[index].name(), place: children[position] };
                    let child = self.request(children[position], shape(), owner)?;
                    self.link_field(binding, index, position, child);
                }
                FieldMatch::Dropped { position } => self.differences.push((children[position], Difference::Dropped)),
                FieldMatch::Defaulted { index } => {
                    self.differences.push((place, Difference::Defaulted { field: record.fields[index].name() }));
                }
            }
        }
        self.table.set(self.bindings[binding].handle, RecordEntry { version: advisor.version });
        self.records.push((binding, record, advisor));
        Ok(())
    }
}
