//! A save's values as the page's script reads them: nested arrays, which its layout gives meaning.
//!
//! A container is an array of its children, after its length, flag or variant's number if it has
//! one. An arena's children each follow their generation, and a graph's objects their number and table.

use std::io::Write;

use crate::cli::json::write_scalar;
use crate::cli::progress::Bar;
use crate::engine::Role;
use crate::error::Result;
use crate::inspect::{Item, Walk};

/// What each collection keeps once the page is over its size, until it is half as large again.
const FEW: u32 = 16;

/// `size` is how large `out` may grow before collections are cut short.
pub(super) fn write_values(walk: &mut Walk<'_>, out: &mut Vec<u8>, size: usize, bar: &mut Bar) -> Result<()> {
    // For each open container, whether it is a collection, and how many children have been written.
    let mut open: Vec<(bool, u32)> = Vec::new();
    let mut next = Some(walk.root()?);
    loop {
        if let Some(node) = next {
            match node.role {
                Role::Slot(generation) | Role::Vacant(generation) => write!(out, "{generation},")?,
                Role::Object { table, .. } => write!(out, "{},{table},", node.index)?,
                Role::Value | Role::Key => {}
            }
            match walk.item() {
                Item::Vacant => out.extend(b"null"),
                item if write_scalar(out, item)? => {}
                item => {
                    out.push(b'[');
                    match item {
                        Item::Struct(_) | Item::Tuple => {}
                        Item::List(len) => write!(out, "{len}")?,
                        _ => write!(out, "{}", node.rows[0])?,
                    }
                    open.push((matches!(item, Item::List(_) | Item::Map(_) | Item::Arena(_) | Item::Graph), 0));
                }
            }
        }
        let level = open.len();
        let Some((is_collection, written)) = open.last_mut() else { return walk.finish() };
        // Stopping after an even number leaves a map's last key its value.
        let is_full =
            out.len() > size && *written % 2 == 0 && *written >= if out.len() - size > size / 2 { 2 } else { FEW };
        if *is_collection && is_full {
            while walk.child(level)?.is_some() {
                bar.follow(walk);
            }
        }
        bar.follow(walk);
        next = walk.child(level)?;
        *written = written.wrapping_add(1);
        match next {
            Some(_) if out.last() == Some(&b'[') => {}
            Some(_) => out.push(b','),
            None => {
                out.push(b']');
                open.pop();
            }
        }
    }
}
