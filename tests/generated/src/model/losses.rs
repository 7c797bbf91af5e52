//! What a collection loses when variants are dropped, or keys become equal.

use std::collections::BTreeMap;

use super::{Collection, Shape, Unique, Value};

fn is_gone(value: &Value) -> bool {
    *value == Value::Gone || value.parts().iter().any(is_gone)
}

/// The parts of `value` have been through a release. `rules` lets only a holder that can lose them be the nearest.
pub(super) fn settle(shape: &Shape, value: &mut Value, may_merge: bool) {
    let (Shape::Option(_) | Shape::Collection(_), Value::List(parts) | Value::Set(parts)) = (shape, value) else {
        return;
    };
    parts.retain(|part| !is_gone(part));
    let Shape::Collection(Collection { unique: unique @ (Unique::Element | Unique::Key), element, .. }) = shape else {
        return;
    };
    if !may_merge || matches!(element.parts()[..], [Shape::Address(_), _]) {
        return;
    }
    let mut positions = BTreeMap::new();
    for part in std::mem::take(parts) {
        let key = if *unique == Unique::Key { part.part(0) } else { &part };
        let position = *positions.entry(key.fingerprint()).or_insert(parts.len());
        match parts.get_mut(position) {
            None => parts.push(part),
            Some(first) if *unique == Unique::Key => merge(&mut first.parts_mut()[1], part.part(1)),
            Some(_) => {}
        }
    }
}

/// Exclusive or shows every value, whatever their order and their width.
fn merge(total: &mut Value, more: &Value) {
    match total {
        Value::Signed(total) => *total ^= more.signed(),
        _ => *total = Value::Unsigned(total.unsigned() ^ more.unsigned()),
    }
}
