//! Variants that were removed with nothing in their place, and what can go with their values.

use std::any::Any;

use super::advice::Advisor;
use super::binding::{Binding, Records};
use super::description::{Expected, Limit, Name};
use super::entries::{EntryTable, Handle};
use super::sorted;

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
    /// After their bindings, ascending.
    variants: Vec<(u32, DroppedVariant)>,
    /// Each struct's binding, and the handle of a field that it can do without, ascending.
    removable: Vec<(u32, Handle)>,
    /// That of any of the variants, if there is one.
    pub(crate) finder: Option<&'static (dyn Any + Sync)>,
}

impl Drops {
    pub(super) fn of(records: &Records, bindings: &[Binding], table: &EntryTable) -> Self {
        let (mut variants, mut removable, mut finder) = (Vec::new(), Vec::new(), None);
        // A variant is bound as soon as it has its binding, so these are in order.
        for &(binding, record, variant) in records {
            let Some(dropped) = record.dropped_in else { continue };
            variants.push((binding as u32, DroppedVariant { variant, version: dropped.version }));
            finder = Some(dropped.finder);
        }
        for &(binding, record, _) in records.iter().filter(|_| finder.is_some()) {
            for (index, _) in (0..).zip(record.fields).filter(|(_, it)| it.shape.is_some_and(|it| is_removable(&it())))
            {
                removable.push((binding as u32, table.entries().handle(bindings[binding].handle.field(index))));
            }
        }
        Self { variants, removable: sorted(removable), finder }
    }

    /// The variant that a binding reads, if it is dropped.
    pub(crate) fn variant(&self, binding: u32) -> Option<&DroppedVariant> {
        let index = self.variants.binary_search_by_key(&binding, |&(binding, _)| binding).ok()?;
        Some(&self.variants[index].1)
    }

    pub(crate) fn is_removable(&self, parent: u32, field: Handle) -> bool {
        self.removable.binary_search(&(parent, field)).is_ok()
    }
}
