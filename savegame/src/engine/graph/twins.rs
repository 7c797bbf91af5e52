//! Ordering the entries of a hash map that differ only in the address of one object each.
//!
//! Such objects are *twins*. Their entries have the same rows whichever twin gets which id, so that is left
//! open: the twin that is next met takes the lowest of the ids.

use std::collections::VecDeque;

use super::object::Address;
use super::saving::{Edge, FoundObjects, Numbered};

impl FoundObjects {
    pub(in crate::engine) fn pointers_met(&self) -> usize {
        self.edges.len()
    }

    /// Takes equal entries that have just been saved, each with the pointers between two `bounds`.
    /// They were compared when `sorted_at` pointers had been met.
    pub(in crate::engine) fn note_twins(&mut self, sorted_at: usize, bounds: &[usize]) {
        // The comparison has proved the entries equal but for the objects that had no id, so each may have only one.
        let only_new_object = |bounds: &[usize]| {
            let targets = self.edges[bounds[0]..bounds[1]].iter().map(Edge::to);
            let mut new = targets.filter(|&index| self.nodes[index].numbered.at >= sorted_at);
            new.next().filter(|&first| self.nodes[first].numbered.at >= bounds[0] && new.all(|other| other == first))
        };
        let Some(twins) = bounds.windows(2).map(only_new_object).collect::<Option<VecDeque<_>>>() else { return };
        let origin = |&index: &usize| self.nodes[index].numbered.from_group;
        if twins.iter().all(|twin| origin(twin) == origin(&twins[0])) {
            for &index in &twins {
                self.nodes[index].group = Some(self.twins.len() as u32);
                self.trial.forget(self.nodes[index].address);
            }
            self.twins.push(twins);
        }
    }

    /// The index of an object that has an id. All the twins of a group give the same.
    pub(super) fn index_on_trial(&self, object: Address) -> Option<usize> {
        let index = *self.indices.get(object.0 as usize)?.get(&object.1)?;
        self.nodes[index].group.map_or(Some(index), |group| self.twins[group as usize].back().copied())
    }

    /// Leaves the object at `index` where it is, since it is about to be saved.
    pub(super) fn fix(&mut self, index: usize) {
        while let Some(group) = self.nodes[index].group {
            self.settle(self.twins[group as usize][0]);
        }
    }

    /// Gives the object at `index` its final index, and returns that.
    pub(super) fn settle(&mut self, index: usize) -> usize {
        let Some(group) = self.nodes[index].group else { return index };
        let lowest = self.twins[group as usize].pop_front().expect("the object is in its group");
        if let Ok([a, b]) = self.nodes.get_disjoint_mut([index, lowest]) {
            std::mem::swap(&mut a.pointer, &mut b.pointer);
            std::mem::swap(&mut a.address, &mut b.address);
            for ((table, address), index) in [(a.address, index), (b.address, lowest)] {
                self.indices[table as usize].insert(address, index);
            }
        }
        let node = &mut self.nodes[lowest];
        (node.group, node.numbered) = (None, Numbered { at: self.edges.len(), from_group: Some(group) });
        self.trial.forget(node.address);
        lowest
    }
}
