//! Variants that were removed with nothing in their place, and what can go with their values.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::Advisor;
use super::binding::{Binding, Records};
use super::description::{Expected, Limit, Name};
use super::entries::{EntryTable, Handle};

/// Whether a container can do without any of its elements.
pub(crate) fn loses_elements(expected: &Expected) -> bool {
    let (mut aliases, mut inner) = (Vec::new(), None);
    loop {
        inner = Some(match *inner.as_ref().unwrap_or(expected) {
            Expected::Option(_) | Expected::Map(..) | Expected::Arena(_) => return true,
            Expected::Named(Name::Pruned | Name::Limit(Limit::Distinct), _) => return true,
            Expected::Named(Name::Required, _) => return false,
            Expected::Named(_, inner) => inner(),
            Expected::Alias(id, inner) if !aliases.contains(&id) => {
                aliases.push(id);
                inner()
            }
            _ => return false,
        });
    }
}

/// Whether a struct can do without a field of this type.
pub(crate) fn is_removable(expected: &Expected) -> bool {
    matches!(expected, Expected::Named(Name::Removable, _))
}

/// A variant whose values go.
#[derive(Clone, Copy)]
pub(crate) struct DroppedVariant {
    pub(crate) variant: Advisor,
    pub(crate) version: u32,
}

impl DroppedVariant {
    /// Why a value cannot go. A failed load and the lock file say the same.
    pub(crate) fn unheld(&self) -> String {
        format!(
            "`{}` is to be dropped, but no `Option`, map, set or `Arena` holds it; write `#[save(with = Prune)]` on a \
             `Vec` that may lose elements, or name another variant in place of the `_` in `#[removed({}, ...)]`",
            self.variant, self.version
        )
    }
}

/// What a load needs to know in order to drop values.
#[derive(Default)]
pub(crate) struct Drops {
    /// By their bindings.
    pub(crate) variants: BTreeMap<u32, DroppedVariant>,
    /// Each struct's binding, and the handle of a field that it can do without.
    pub(crate) removable: BTreeSet<(u32, Handle)>,
}

impl Drops {
    pub(super) fn of(records: &Records, bindings: &[Binding], table: &EntryTable) -> Self {
        let mut drops = Self::default();
        drops.variants.extend(records.iter().filter_map(|&(binding, record, variant)| {
            Some((binding as u32, DroppedVariant { variant, version: record.dropped_in? }))
        }));
        for &(binding, record, _) in records.iter().filter(|_| !drops.variants.is_empty()) {
            let fields =
                (0..).zip(record.fields).filter(|(_, field)| field.shape.is_some_and(|it| is_removable(&it())));
            let handles = fields.map(|(index, _)| table.entries().handle(bindings[binding].handle.field(index)));
            drops.removable.extend(handles.map(|handle| (binding as u32, handle)));
        }
        drops
    }
}
