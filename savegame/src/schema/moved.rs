//! Fields that have moved from a child to its parent: following their paths, and telling each child what is wanted.
//!
//! A child knows only its handle, which other values of its type may share. So each struct on a path gets an entry
//! of its own.

use std::collections::BTreeMap;

use super::advice::Advisor;
use super::binding::{Binding, Records};
use super::description::{Absence, ExpectedBody, ExpectedRecord, Handover, MovedField};
use super::entries::{ABSENT, Entry, EntryTable, Handle, RecordEntry, ReplacedEntry};
use super::layout::Layout;
use crate::error::{Error, ErrorKind, Result};

/// Where a path goes from one struct.
pub(crate) enum PathStep {
    /// Into the expected field with this index.
    Into(usize),
    /// To the removed field with this index.
    End(usize),
}

/// Why it goes nowhere.
pub(crate) enum Obstacle {
    /// The types are right, but this version does not have the value.
    NotStored,
    Mistake(String),
}

impl Obstacle {
    pub(crate) fn leaves_structs() -> Self {
        Self::Mistake(
            "the path does not lead through structs; spell it with the names that their fields have today".into(),
        )
    }
}

impl MovedField {
    /// One step, from a struct of this stored version that is `depth` fields below the parent.
    pub(crate) fn follow(&self, depth: usize, record: &ExpectedRecord, owner: Advisor) -> Result<PathStep, Obstacle> {
        let named = |index: &usize| match depth {
            0 => self.holder.contains(index),
            _ => record.fields[*index].last_name == self.path[depth - 1],
        };
        let mut periods = (0..record.fields.len()).filter(named).peekable();
        if depth > 0 && matches!(owner.derived.body, ExpectedBody::Enum(..)) {
            Err(Obstacle::leaves_structs())
        } else if depth == self.path.len() {
            self.end(record, owner).map(PathStep::End)
        } else if periods.peek().is_none() {
            Err(Obstacle::leaves_structs())
        } else {
            let stored = periods.find(|&index| record.fields[index].versions.contains(&owner.version));
            stored.map(PathStep::Into).ok_or(Obstacle::NotStored)
        }
    }

    fn end(&self, record: &ExpectedRecord, child: Advisor) -> Result<usize, Obstacle> {
        let (name, (wanted, ty)) = (self.path[self.path.len() - 1], (self.ty)());
        let mut namesakes = record.removed.iter().enumerate().filter(|(_, field)| field.name == name);
        let problem = match (namesakes.next(), namesakes.next()) {
            (None, _) => {
                format!("`{child}` does not remove that field with its type; write `#[removed(N, {name}: {ty})]` on it")
            }
            (Some(_), Some(_)) => format!("`{child}` removes two fields of that name; leave out the type of the other"),
            (Some((index, field)), None) => match ((field.ty)(), field.handover) {
                ((id, own), _) if id != wanted => {
                    format!("its type in `{child}` is `{own}`; write that type after the path")
                }
                (_, Handover::NeedsClone) => format!("`{child}` uses it too; implement `Clone` for `{ty}`"),
                (_, Handover::Consumed) => format!(
                    "an earlier step of `{child}` may consume it; spell it `(&{name})` or `(&mut {name})` in the last such step"
                ),
                (_, Handover::Possible) => {
                    return if child.version < field.step { Ok(index) } else { Err(Obstacle::NotStored) };
                }
            },
        };
        Err(Obstacle::Mistake(problem))
    }

    /// What to say of an obstacle, unless the field then takes its default.
    pub(crate) fn explain(&self, obstacle: Obstacle, lenient: bool) -> Option<String> {
        let may_be_absent = self.absence == Absence::Always || lenient && self.absence == Absence::WhenLenient;
        let problem = match obstacle {
            Obstacle::NotStored if may_be_absent => return None,
            Obstacle::NotStored => "the save is from before the child had it, or after the child removed it; write \
                                    `#[save(optional)]` before the path, to take a default then"
                .to_owned(),
            Obstacle::Mistake(problem) => problem,
        };
        Some(format!("`{}` cannot move to the parent: {problem}", self.label))
    }
}

/// For a struct's handle and the index of its removed field, the label of the `MovedField` that takes the value.
#[derive(Default)]
pub(crate) struct Wanted(Vec<((Handle, usize), &'static str)>);

impl Wanted {
    #[inline]
    pub(crate) fn get(&self, at: Handle, removed: usize) -> Option<&'static str> {
        self.0.binary_search_by_key(&(at, removed), |&(field, _)| field).ok().map(|index| self.0[index].1)
    }
}

/// Follows the paths of a load's moved fields. Each of them holds this, so a game with none does not link that code.
pub struct Routing(Route);

type Route = fn(&Layout, &Records, &[Binding], &mut EntryTable, bool) -> Result<Wanted>;

impl Routing {
    /// The only value.
    pub const NEW: Self = Self(follow_paths);
}

/// A path, and how many fields down it is.
type Request = (&'static MovedField, usize);

struct Router<'a> {
    table: &'a mut EntryTable,
    lenient: bool,
    /// What reads each handle of a struct or a variant. It has `None` for one that is stored as an older type.
    readers: BTreeMap<Handle, Option<(&'static ExpectedRecord, Advisor)>>,
    wanted: BTreeMap<(Handle, usize), &'static str>,
}

pub(super) fn route(
    layout: &Layout,
    records: &Records,
    bindings: &[Binding],
    table: &mut EntryTable,
    lenient: bool,
) -> Result<Wanted> {
    match records.iter().find_map(|(_, record, _)| record.moved.first()) {
        Some(field) => (field.routing.0)(layout, records, bindings, table, lenient),
        None => Ok(Wanted::default()),
    }
}

fn follow_paths(
    layout: &Layout,
    records: &Records,
    bindings: &[Binding],
    table: &mut EntryTable,
    lenient: bool,
) -> Result<Wanted> {
    let replaced = bindings.iter().filter(|binding| binding.forward.is_some()).map(|binding| (binding.handle, None));
    let own = records.iter().map(|&(binding, record, owner)| (bindings[binding].handle, Some((record, owner))));
    let mut router = Router { table, lenient, readers: BTreeMap::new(), wanted: BTreeMap::new() };
    router.readers.extend(replaced.chain(own));
    for &(binding, record, owner) in records.iter().filter(|(_, record, _)| !record.moved.is_empty()) {
        let Binding { handle, place, .. } = bindings[binding];
        router.record(handle, record, owner, Vec::new()).map_err(|error| error.under(layout.path(place)))?;
    }
    Ok(Wanted(router.wanted.into_iter().collect()))
}

impl Router<'_> {
    /// Sends the `requests` from above, and the record's own, on their way.
    fn record(
        &mut self,
        at: Handle,
        record: &'static ExpectedRecord,
        owner: Advisor,
        mut requests: Vec<Request>,
    ) -> Result<()> {
        requests.extend(record.moved.iter().filter(|field| field.versions.contains(&owner.version)).map(|it| (it, 0)));
        let mut by_field: BTreeMap<usize, Vec<Request>> = BTreeMap::new();
        for (field, depth) in requests {
            match field.follow(depth, record, owner) {
                Ok(PathStep::Into(index)) => by_field.entry(index).or_default().push((field, depth + 1)),
                Ok(PathStep::End(index)) => {
                    if let Some(other) = self.wanted.insert((at, index), field.label) {
                        let problem =
                            format!("`{other}` takes it too; end the longer path at the nearer parent's field");
                        self.refuse(field, Obstacle::Mistake(problem))?;
                    }
                }
                Err(obstacle) => self.refuse(field, obstacle)?,
            }
        }
        for (index, requests) in by_field {
            let field = at.field(index as u32);
            let child = self.child(self.table.entries().handle(field), requests)?;
            self.table.set_field(field, child);
        }
        Ok(())
    }

    /// Returns the handle that the value has on these paths.
    fn child(&mut self, at: Handle, requests: Vec<Request>) -> Result<Handle> {
        let Some(&reader) = self.readers.get(&at) else {
            let obstacle = || if at == ABSENT { Obstacle::NotStored } else { Obstacle::leaves_structs() };
            return requests.iter().try_for_each(|(field, _)| self.refuse(field, obstacle())).map(|()| at);
        };
        let len = reader.map_or(ReplacedEntry::LEN, |(record, _)| RecordEntry::LEN + record.fields.len());
        let copy = self.table.duplicate(at, len);
        self.readers.insert(copy, reader);
        if let Some((record, owner)) = reader {
            self.record(copy, record, owner, requests)?;
        } else {
            let entry: ReplacedEntry = self.table.entries().get(at);
            let older = self.child(entry.older, requests)?;
            self.table.set(copy, ReplacedEntry { older, ..entry });
        }
        Ok(copy)
    }

    fn refuse(&self, field: &MovedField, obstacle: Obstacle) -> Result<()> {
        field.explain(obstacle, self.lenient).map_or(Ok(()), |problem| Err(Error::new(ErrorKind::Mismatch, problem)))
    }
}
