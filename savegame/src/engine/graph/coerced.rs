//! Refusing an object that is held both as a trait object and as another type, since it would load as two.

use std::collections::BTreeMap;

use super::saving::Node;
use crate::engine::Writer;
use crate::error::{Error, ErrorKind, Result};

impl Writer<'_> {
    /// Each type of pointer has its own table, and every node keeps its object alive. So two nodes with one address
    /// are one object.
    pub(super) fn check_coerced(&self) -> Result<()> {
        if self.plan.tables.len() < 2 {
            return Ok(());
        }
        let nodes = &self.objects.nodes;
        let is_trait_object = |node: &&Node| node.pointer.as_ref().is_some_and(|pointer| pointer.is_trait_object());
        let mut trait_objects = BTreeMap::<usize, Vec<&Node>>::new();
        for node in nodes.iter().filter(is_trait_object) {
            trait_objects.entry(node.address.1).or_default().push(node);
        }
        for (index, node) in nodes.iter().enumerate() {
            let mut others = trait_objects.get(&node.address.1).into_iter().flatten();
            // An object that only `Weak`s lead to is not saved at all.
            if let Some(other) = others.find(|other| other.address != node.address && (other.is_owned || node.is_owned))
            {
                return Err(self.in_table(held_twice(node, other), index));
            }
        }
        Ok(())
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
