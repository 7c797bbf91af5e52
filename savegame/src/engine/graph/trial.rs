//! What a pointer stands for while a key is tried.
//!
//! Numbering its object then would make the id depend on the hash map's order. So an object that has
//! no id yet is tried too, and its rows are appended to the sort key.

use std::collections::BTreeMap;
use std::mem::replace;

use super::object::{Access, Address, SavedObject};
use crate::engine::keys::{Rope, Ropes};
use crate::engine::{OnStack, Writer};
use crate::error::Result;

/// How many pointers are followed in a row.
const DEEPEST_KEY: u8 = 8;

/// The id of an object that has none yet.
const UNNUMBERED: u32 = u32::MAX;

type AtEachDepth = [Option<Rope>; DEEPEST_KEY as usize];

/// When two pointers make two keys the same.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sameness {
    Address,
    /// Also when their objects are, unless a type of the game's is around them, which may compare addresses.
    Value,
}

#[derive(Default)]
pub(in crate::engine) struct Trial {
    /// While a key is being tried, how many pointers have been followed from it.
    pub(in crate::engine) depth: Option<u8>,
    /// The sort keys of the objects that the keys being tried lead to.
    pub(in crate::engine) objects: Vec<Rope>,
    pub(in crate::engine) ropes: Ropes,
    /// While keys are compared and not ordered: how, and the depth budget outside any key.
    comparison: Option<(Sameness, u32)>,
    /// How many dead `Weak`s have been compared.
    dead: u64,
    /// The objects that are being tried, outermost first.
    open: Vec<Address>,
    /// Each tried object's sort key at each depth. Its pointer keeps another object from taking the address.
    known: BTreeMap<Address, (AtEachDepth, Box<dyn SavedObject>)>,
    /// For each object, those whose sort keys hold only until it gets its id.
    holders: BTreeMap<Address, Vec<Address>>,
}

impl Trial {
    /// Takes the objects from this one on, as one string.
    #[inline]
    pub(in crate::engine) fn join_from(&mut self, first: usize) -> Option<Rope> {
        let joined = (first < self.objects.len()).then(|| self.ropes.join(&self.objects[first..]));
        self.objects.truncate(first);
        joined
    }

    fn append(&mut self, bytes: &[u8]) {
        self.objects.push(self.ropes.of_bytes(bytes));
    }

    /// Forgets the sort keys that mention this object, whose id has changed.
    pub(super) fn forget(&mut self, object: Address) {
        if self.holders.is_empty() {
            return;
        }
        let mut stale = self.holders.remove(&object).unwrap_or_default();
        while let Some(holder) = stale.pop() {
            self.known.entry(holder).and_modify(|(keys, _)| keys.fill(None));
            stale.extend(self.holders.remove(&holder).unwrap_or_default());
        }
    }

    /// A load drops an entry whose key has a dead `Weak` before it would call it a duplicate.
    pub(super) fn note_dead(&mut self) {
        if self.comparison.is_some() {
            self.dead += 1;
            self.append(&self.dead.to_be_bytes());
        }
    }
}

impl Writer<'_> {
    /// Orders the keys of a hash map that would otherwise be saved alike.
    pub(crate) fn tell_key_apart(&mut self, bits: u64) {
        if self.objects.trial.depth.is_some() {
            self.objects.trial.append(&bits.to_be_bytes());
        }
    }

    /// Runs `trial`, whose sort keys are then equal for keys that would load as one.
    pub(in crate::engine) fn comparing<T>(&mut self, sameness: Sameness, trial: impl FnOnce(&mut Self) -> T) -> T {
        self.objects.trial.comparison = Some((sameness, self.budget.depth));
        let result = trial(self);
        self.objects.trial.comparison = None;
        result
    }

    /// Returns the row of a pointer that is `depth` pointers away from the key.
    pub(super) fn try_pointer(
        &mut self,
        object: Address,
        is_strong: bool,
        depth: u8,
        pin: &dyn Fn() -> Box<dyn SavedObject>,
    ) -> Result<u32> {
        if let Some(comparison) = self.objects.trial.comparison {
            let is_bare =
                comparison == (Sameness::Value, self.budget.depth) && self.objects.access != Access::BehindProxy;
            let tried = match is_bare && is_strong && depth == 0 {
                true => self.try_object(object, depth, &*pin())?,
                false => self.objects.trial.ropes.of_bytes(&object.1.to_be_bytes()),
            };
            self.objects.trial.objects.push(tried);
            return Ok(UNNUMBERED);
        }
        if let Some(&holder) = self.objects.trial.open.last() {
            self.objects.trial.holders.entry(object).or_default().push(holder);
        }
        if let Some(index) = self.objects.index_on_trial(object) {
            return self.objects.id(index);
        }
        if depth < DEEPEST_KEY && (is_strong || depth == 0) {
            let tried = match self.objects.trial.known.get(&object).and_then(|(keys, _)| keys[usize::from(depth)]) {
                Some(known) => known,
                None => {
                    let pointer = pin();
                    let tried = self.try_object(object, depth, &*pointer)?;
                    let (keys, _) = self.objects.trial.known.entry(object).or_insert((Default::default(), pointer));
                    *keys[usize::from(depth)].insert(tried)
                }
            };
            self.objects.trial.objects.push(tried);
        }
        Ok(UNNUMBERED)
    }

    /// The sort keys of the objects that this one leads to, and then its rows.
    fn try_object(&mut self, object: Address, depth: u8, pointer: &dyn SavedObject) -> Result<Rope> {
        let (marks, trial) = (self.marks(self.table_columns(object.0)), &mut self.objects.trial);
        let (first, outer, is_cycle) =
            (trial.objects.len(), trial.depth.replace(depth + 1), trial.open.contains(&object));
        trial.open.push(object);
        // An object is stored by itself, so the key's depth does not count towards its own.
        let depth_left = replace(&mut self.budget.depth, self.budget.limits.depth);
        let saved = self.with_stack_for::<(), _>(|writer| pointer.save(writer, writer.plan.tables[object.0 as usize]));
        self.budget.depth = depth_left;
        let mut rows = Vec::new();
        self.take_back(&marks, &mut rows);
        let trial = &mut self.objects.trial;
        trial.depth = outer;
        trial.open.pop();
        // On a cycle, a trial comes to a lock that it holds itself. Any other fault will fail the save.
        if !is_cycle {
            saved?;
        }
        trial.append(&rows);
        Ok(trial.join_from(first).expect("it has its own rows"))
    }
}
