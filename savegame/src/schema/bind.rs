//! Matching a stored schema to today's types, once per load.

use std::any::TypeId;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Handle;
use super::describe::Table;
use super::expect::{Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, VariantName};
use super::layout::{Layout, PlaceId};
use super::mismatch::{self, Owner};
use super::shape::Kind;
use crate::error::{Error, ErrorKind, Result};

/// The handle of a field that the file lacks, and the number of a variant that the game lacks.
pub const ABSENT: Handle = u32::MAX;

/// The sections that a game has registered, and what each can load.
pub(crate) type Claims = BTreeMap<Arc<str>, fn() -> Expected>;

/// How a place in the file differs from today's type.
#[derive(Clone, Copy)]
pub(crate) enum Difference {
    Migrated { name: &'static str, from: u32, to: u32 },
    Dropped,
    Defaulted { field: &'static str },
}

/// A stored place, as one of today's types reads it.
pub(crate) struct Route {
    pub(crate) place: PlaceId,
    /// The position and the route of each stored child that is read, in the order of reading.
    pub(crate) reads: Vec<(u32, u32)>,
    /// The route that does the reading, when the whole value is stored as an older type.
    pub(crate) forward: Option<u32>,
    handle: Handle,
}

/// A leaf's handle is its column. Past those numbers, the table holds an entry for each other route:
///
/// | Shape | Entry |
/// |---|---|
/// | option, sequence, map, arena | first own column, the children's handles |
/// | array, tuple | the children's handles |
/// | struct, variant | stored version, a handle for each expected field |
/// | enum | version, tag column, variant count, place; today's number and a handle for each variant |
/// | sections | a handle for each stored one |
/// | shared pointer | column, table |
/// | a type stored as an older one | stored version, the older type's handle, whether that is derived |
pub(crate) struct LoadPlan {
    pub(crate) layout: Layout,
    pub(crate) table: Vec<u32>,
    /// For each handle, whether its shape contains itself.
    pub(crate) is_recursive: Vec<bool>,
    pub(crate) root: Handle,
    /// For each table of shared objects that anything points into, its type and its handle.
    pub(crate) tables: Vec<Option<(Table, Handle)>>,
    /// For each column, whether anything reads it.
    pub(crate) wanted: Vec<bool>,
    pub(crate) routes: Vec<Route>,
    /// Whether today's types read a recursive type's rows in another order than they are stored in.
    pub(crate) out_of_order: bool,
    pub(crate) differences: Vec<(PlaceId, Difference)>,
}

impl LoadPlan {
    pub(crate) fn new(layout: Layout, root: fn() -> Expected, claims: &Claims, lenient: bool) -> Result<Self> {
        let mut binder = Binder {
            layout: &layout,
            lenient,
            table: vec![ABSENT; layout.columns.len()],
            tables: vec![None; layout.tables().len()],
            routes: Vec::new(),
            known: BTreeMap::new(),
            pending: VecDeque::new(),
            differences: Vec::new(),
        };
        let value = binder.request_value(root(), claims)?;
        // A queue, since recursion would put a stored schema in charge of the stack.
        while let Some((route, expected, owner)) = binder.pending.pop_front() {
            let place = binder.routes[route].place;
            binder.bind(route, expected, owner).map_err(|error| error.under(layout.path(place)))?;
        }
        let Binder { table, tables, routes, differences, .. } = binder;
        let out_of_order =
            shares_a_place(&layout, &routes) || routes.iter().any(|route| is_out_of_order(&layout, route));
        // Rearranging walks the dropped fields too.
        let mut wanted = vec![out_of_order; layout.columns.len()];
        for column in routes.iter().flat_map(|route| layout.own_columns(route.place)) {
            wanted[column as usize] = true;
        }
        let is_recursive =
            layout.recursive_handles(table.len(), routes.iter().map(|route| (route.place, route.handle)));
        Ok(Self {
            root: routes[value].handle,
            layout,
            table,
            is_recursive,
            tables,
            wanted,
            routes,
            out_of_order,
            differences,
        })
    }
}

/// Columns are independent unless a type contains itself. Then its rows are interleaved with its
/// descendants', and make sense only if the same fields are visited in the same order.
fn is_out_of_order(layout: &Layout, route: &Route) -> bool {
    let cycle = layout.place(route.place).cycle;
    if cycle.is_none() || route.forward.is_some() || !layout.shape(route.place).kind.has_fields() {
        return false;
    }
    let is_recursive = |child: PlaceId| layout.place(child).cycle == cycle;
    let children = layout.children(route.place);
    let stored = children.iter().filter(|&&child| is_recursive(child)).count();
    let read = route.reads.iter().filter(|read| is_recursive(children[read.0 as usize])).count();
    read != stored || !route.reads.is_sorted()
}

/// Two types that take turns with one recursive shape's rows may each skip different fields.
fn shares_a_place(layout: &Layout, routes: &[Route]) -> bool {
    let mut taken = vec![false; layout.places.len()];
    let mut readers = routes.iter().filter(|route| route.forward.is_none());
    readers.any(|route| std::mem::replace(&mut taken[route.place as usize], true))
}

fn unnamed(mut expected: Expected) -> Expected {
    while let Expected::Named(_, inner) = expected {
        expected = inner();
    }
    expected
}

struct Binder<'a> {
    layout: &'a Layout,
    lenient: bool,
    table: Vec<u32>,
    tables: Vec<Option<(Table, Handle)>>,
    routes: Vec<Route>,
    known: BTreeMap<(PlaceId, TypeId), usize>,
    pending: VecDeque<(usize, Expected, Option<Owner>)>,
    differences: Vec<(PlaceId, Difference)>,
}

impl Binder<'_> {
    /// Route 0 is always that of place 0.
    fn request_value(&mut self, expected: Expected, claims: &Claims) -> Result<usize> {
        let graph = (!self.tables.is_empty()).then(|| self.add_route(0, 0));
        let value = match expected {
            Expected::Sections => self.request_sections(claims)?,
            _ => self.request(self.layout.value(), expected, None)?,
        };
        graph.into_iter().for_each(|graph| self.routes[graph].reads.push((0, value as u32)));
        Ok(value)
    }

    fn request_sections(&mut self, claims: &Claims) -> Result<usize> {
        let (layout, place) = (self.layout, self.layout.value());
        let stored = layout.shape(place);
        if stored.kind != Kind::Struct || stored.version != 1 || layout.place(place).cycle.is_some() {
            return Err(mismatch::retyped(layout, place, &Expected::Sections, None));
        }
        let route = self.add_route(place, stored.fields.len());
        for (position, (name, &child)) in stored.fields.iter().zip(layout.children(place)).enumerate() {
            if let Some(expected) = claims.get(&**name) {
                let child = self.request(child, expected(), None)?;
                self.link(route, position, position, child);
            }
        }
        Ok(route)
    }

    /// Gives a place its route and its entry, and leaves filling them for later.
    fn request(&mut self, place: PlaceId, mut expected: Expected, owner: Option<Owner>) -> Result<usize> {
        let route = self.routes.len();
        let mut identities = Vec::new();
        expected = unnamed(expected);
        while let Expected::Alias(id, _) | Expected::Derived(id, _) = expected {
            if let Some(&known) = self.known.get(&(place, id)) {
                return Ok(known);
            }
            if identities.contains(&id) {
                return Err(mismatch::holds_only_itself());
            }
            identities.push(id);
            let Expected::Alias(_, inner) = expected else { break };
            expected = unnamed(inner());
        }
        self.known.extend(identities.into_iter().map(|id| ((place, id), route)));

        let stored_children = self.layout.children(place).len();
        let entry_size = match &expected {
            Expected::Leaf(_) | Expected::Id(_) => 0,
            Expected::Strong(..) | Expected::Weak(..) => 2,
            Expected::Derived(_, derived) => match &derived.body {
                ExpectedBody::Struct(record) => 1 + record.fields.len().max(2),
                ExpectedBody::Enum(..) => 4 + 2 * stored_children,
            },
            _ => 1 + stored_children,
        };
        self.add_route(place, entry_size);
        if let Expected::Leaf(_) | Expected::Id(_) = expected {
            self.routes[route].handle = self.layout.own_columns(place).start;
        }
        self.pending.push_back((route, expected, owner));
        Ok(route)
    }

    fn add_route(&mut self, place: PlaceId, entry_size: usize) -> usize {
        let handle = self.table.len() as Handle;
        self.table.resize(self.table.len() + entry_size.max(1), ABSENT);
        self.routes.push(Route { place, reads: Vec::new(), forward: None, handle });
        self.routes.len() - 1
    }

    fn set(&mut self, route: usize, offset: usize, value: u32) {
        self.table[self.routes[route].handle as usize + offset] = value;
    }

    fn link(&mut self, route: usize, offset: usize, position: usize, child: usize) {
        self.set(route, offset, self.routes[child].handle);
        self.routes[route].reads.push((position as u32, child as u32));
    }

    fn bind(&mut self, route: usize, expected: Expected, owner: Option<Owner>) -> Result<()> {
        let (layout, place) = (self.layout, self.routes[route].place);
        let stored = layout.shape(place);
        mismatch::check_bridge(layout, place, &expected, owner)?;
        match (&expected, stored.kind) {
            (&Expected::Derived(_, derived), _) => return self.bind_derived(route, derived, owner),
            (Expected::Sections, _) => return Err(Error::new(ErrorKind::Mismatch, mismatch::INNER_SECTIONS)),
            (&Expected::Id(kind), Kind::Id) if stored.name == kind => return Ok(()),
            (&Expected::Strong(table, object), Kind::Strong(number))
            | (&Expected::Weak(table, object), Kind::Weak(number)) => {
                return self.bind_pointer(route, number, table, object, owner);
            }
            _ => {}
        }
        let fits = |(kind, children): &(Kind, Vec<_>)| *kind == stored.kind && children.len() == stored.children.len();
        let Some((_, children)) = expected.structure().filter(fits) else {
            return Err(mismatch::retyped(layout, place, &expected, owner));
        };
        let own = layout.own_columns(place);
        let first_child = usize::from(!own.is_empty());
        if !own.is_empty() && !children.is_empty() {
            self.set(route, 0, own.start);
        }
        for (position, (&stored, child)) in layout.children(place).iter().zip(children).enumerate() {
            let child = self.request(stored, child(), owner)?;
            self.link(route, first_child + position, position, child);
        }
        Ok(())
    }

    fn bind_pointer(
        &mut self,
        route: usize,
        number: u32,
        table: Table,
        object: fn() -> Expected,
        owner: Option<Owner>,
    ) -> Result<()> {
        self.set(route, 0, self.layout.own_columns(self.routes[route].place).start);
        self.set(route, 1, number);
        let place = self.layout.tables()[number as usize];
        match self.tables[number as usize] {
            Some((known, _)) if known.identity == table.identity => {}
            Some(_) => return Err(mismatch::split_table(self.layout, place)),
            None => {
                let object = self.request(place, object(), owner)?;
                self.tables[number as usize] = Some((table, self.routes[object].handle));
                self.routes[0].reads.push((1 + number, object as u32));
            }
        }
        Ok(())
    }

    fn bind_derived(&mut self, route: usize, derived: &'static ExpectedType, owner: Option<Owner>) -> Result<()> {
        let (layout, place) = (self.layout, self.routes[route].place);
        let stored = layout.shape(place);
        let replaced = derived.replaced.iter().find(|(until, _)| stored.version < *until);
        if replaced.is_none() && !stored.kind.is_derived() {
            return Err(mismatch::became_derived(layout, place, derived, owner));
        }
        mismatch::check_version(derived, stored.version)?;
        if stored.version < derived.version {
            let migrated = Difference::Migrated { name: derived.name, from: stored.version, to: derived.version };
            self.differences.push((place, migrated));
        }
        if let Some((_, old)) = replaced {
            let old = self.request(place, old(), owner)?;
            self.set(route, 0, stored.version);
            self.set(route, 1, self.routes[old].handle);
            self.set(route, 2, stored.kind.is_derived().into());
            self.routes[route].forward = Some(old as u32);
            return Ok(());
        }
        match (&derived.body, stored.kind) {
            (ExpectedBody::Struct(record), Kind::Struct) => {
                self.bind_record(route, record, derived, None, stored.version)
            }
            (ExpectedBody::Enum(names, records), Kind::Enum) => self.bind_enum(route, names, records, derived),
            _ => Err(mismatch::rewritten(stored, derived)),
        }
    }

    fn bind_enum(
        &mut self,
        route: usize,
        names: &'static [VariantName],
        records: &'static [ExpectedRecord],
        derived: &'static ExpectedType,
    ) -> Result<()> {
        let (layout, place) = (self.layout, self.routes[route].place);
        let (version, variants) = (layout.shape(place).version, layout.children(place));
        let head = [version, layout.own_columns(place).start, variants.len() as u32, place];
        head.into_iter().enumerate().for_each(|(offset, value)| self.set(route, offset, value));
        for (position, &stored) in variants.iter().enumerate() {
            let name = &layout.shape(stored).name;
            let Some(claim) = names.iter().find(|claim| claim.name == name && claim.versions.contains(&version)) else {
                continue;
            };
            let record = &records[claim.variant as usize];
            let variant = self.add_route(stored, 1 + record.fields.len());
            self.bind_record(variant, record, derived, Some(claim.name), version)
                .map_err(|error| error.in_field(name))?;
            self.set(route, 4 + 2 * position, claim.variant);
            self.link(route, 5 + 2 * position, position, variant);
        }
        Ok(())
    }

    fn bind_record(
        &mut self,
        route: usize,
        record: &'static ExpectedRecord,
        derived: &'static ExpectedType,
        variant: Option<&'static str>,
        version: u32,
    ) -> Result<()> {
        let (layout, place) = (self.layout, self.routes[route].place);
        let (stored, children) = (layout.shape(place), layout.children(place));
        let mut claimed = vec![false; children.len()];
        let mut missing: Vec<&ExpectedField> = Vec::new();
        let owner = Owner { derived, variant, version, field: "", place };

        for (index, field) in record.fields.iter().enumerate().filter(|(_, field)| field.versions.contains(&version)) {
            let position = stored.fields.iter().position(|name| field.names.contains(&&**name));
            match (position, field.shape) {
                (Some(position), Some(shape)) => {
                    claimed[position] = true;
                    let owner = Owner { field: field.name(), place: children[position], ..owner };
                    let child = self.request(children[position], shape(), Some(owner))?;
                    self.link(route, 1 + index, position, child);
                }
                (Some(position), None) => {
                    claimed[position] = true;
                    self.differences.push((children[position], Difference::Dropped));
                }
                (None, None) => {}
                (None, Some(_))
                    if field.absence == Absence::Always || self.lenient && field.absence == Absence::WhenLenient =>
                {
                    self.differences.push((place, Difference::Defaulted { field: field.name() }));
                }
                (None, Some(_)) => missing.push(field),
            }
        }

        let mut unknown: Vec<usize> = (0..children.len()).filter(|&position| !claimed[position]).collect();
        if missing.is_empty() && (self.lenient || record.open) {
            self.differences.extend(unknown.drain(..).map(|position| (children[position], Difference::Dropped)));
        }
        if !missing.is_empty() || !unknown.is_empty() {
            let unknown: Vec<&str> = unknown.iter().map(|&position| &*stored.fields[position]).collect();
            return Err(mismatch::changed_fields(owner, &missing, &unknown, record));
        }
        record.steps.map_or(Ok::<(), Error>(()), |steps| mismatch::check_steps(owner, steps, &stored.steps))?;
        self.set(route, 0, version);
        Ok(())
    }
}
