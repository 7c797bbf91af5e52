//! Finding the value at a path.
//!
//! A path is never parsed. Each child's own piece of a path is tried against the front of it, so
//! whatever an error or a diff prints can be given back.

use super::node::Item;
use super::{Value, Walk};
use crate::engine::{Node, Role};
use crate::error::Result;
use crate::file::Outline;
use crate::schema::Kind;

/// What is left of the path, with the dot that its first field is shown without.
struct Rest(String);

impl Rest {
    fn new(path: &str) -> Self {
        Self(if path.is_empty() || path.starts_with(['.', '[', '#', '<']) {
            path.to_owned()
        } else {
            format!(".{path}")
        })
    }

    fn take(&mut self, step: &str) -> bool {
        let is_next = self.0.strip_prefix(step).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        self.0.drain(..if is_next { step.len() } else { 0 });
        is_next
    }

    /// Whether the path ends at this node. It goes on into what only wraps a value.
    fn ends_at(&self, outline: &Outline, node: &Node) -> bool {
        match node.item(outline, "") {
            _ if node.is_wrapper(outline.layout()) => false,
            Item::Some | Item::Graph => false,
            Item::Variant(name) => self.0.is_empty() || self.0.strip_prefix('.') == Some(name),
            _ => self.0.is_empty(),
        }
    }

    fn leads_to(&mut self, outline: &Outline, parent: &Node, child: &Node) -> bool {
        let mut step = String::new();
        parent.push_step(outline.layout(), child, &mut step);
        if let Role::Object { table, .. } = child.role {
            // A load's errors name the object's type too.
            let with_type = || outline.layout().step(0, 1 + table as usize, &format!("[{}]", child.index));
            return self.take(&step) || self.take(&with_type());
        }
        let is_graph = parent.shape(outline.layout()).kind == Kind::Graph;
        if is_graph { !self.0.starts_with(['#', '<']) } else { self.take(&step) }
    }
}

/// Leaves the walk at the value, or else at the last one that the path leads through.
pub(crate) fn in_walk(walk: &mut Walk<'_>, path: &str) -> Result<bool> {
    let (mut rest, mut node) = (Rest::new(path), walk.root()?);
    while !rest.ends_at(walk.outline(), &node) {
        let (level, mut is_keyed) = (walk.level(), false);
        node = loop {
            let Some(child) = walk.child(level)? else { return Ok(false) };
            if is_keyed || rest.leads_to(walk.outline(), &node, &child) {
                break child;
            }
            is_keyed = child.role == Role::Key && rest.take(&walk.hold()?.as_step()?);
        };
    }
    Ok(true)
}

pub(super) fn in_value(value: &Value, path: &str) -> Option<Value> {
    let (mut rest, mut value) = (Rest::new(path), value.clone());
    while !rest.ends_at(value.outline(), &value.node()) {
        let mut is_keyed = false;
        value = value.child_values().find(|child| {
            let is_next = is_keyed || rest.leads_to(value.outline(), &value.node(), &child.node());
            is_keyed = !is_next && child.node().role == Role::Key && child.as_step().is_ok_and(|step| rest.take(&step));
            is_next
        })?;
    }
    Some(value)
}
