//! Refusing an object that is held both as a trait object and as another type, since it would load as two.

use super::saving::{FoundObjects, Node};
use crate::engine::Writer;
use crate::error::{Error, ErrorKind, Result};

impl Writer<'_> {
    /// Each type of pointer has its own table, and every node keeps its object alive. So two nodes with one address
    /// are one object.
    pub(super) fn check_coerced(&self) -> Result<()> {
        let FoundObjects { nodes, is_owned, has_trait_objects, indices, .. } = &self.objects;
        if !has_trait_objects || indices.len() < 2 {
            return Ok(());
        }
        let mut by_address: Vec<_> = nodes.iter().map(|node| node.address.1).zip(0..).collect();
        by_address.sort_unstable();
        let objects = by_address.chunk_by(|a, b| a.0 == b.0).filter(|object| object.len() > 1);
        let pairs = objects.flat_map(|object| object.iter().flat_map(move |a| object.iter().map(|b| (a.1, b.1))));
        let is_trait_object = |index: usize| nodes[index].pointer.as_ref().is_some_and(|it| it.is_trait_object());
        // An object that only `Weak`s lead to is not saved at all.
        match pairs.filter(|&(a, b)| a != b && is_trait_object(b) && (is_owned[a] || is_owned[b])).min() {
            Some((index, other)) => Err(self.in_table(held_twice(&nodes[index], &nodes[other]), index)),
            None => Ok(()),
        }
    }
}

#[cold]
fn held_twice(first: &Node, second: &Node) -> Error {
    let [first, second] = [first, second].map(|node| node.pointer.as_ref().map_or("", |pointer| pointer.rust_name()));
    let message = format_args!(
        "this shared object is held both as `{first}` and as `{second}`, or by `Weak`s of them, and would not load as \
         one; give every saved pointer to it the same type, or skip one and restore it after the load"
    );
    Error::new(ErrorKind::Unsavable, message)
}
