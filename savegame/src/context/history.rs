//! What the types' histories carry from one value to another during a load, and what they have to report.

use std::any::Any;
use std::collections::BTreeMap;

use super::{LoadReport, Occurrences};
use crate::schema::{Handle, Layout, PlaceId};

/// Where keys became equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MergeSite {
    Stored(PlaceId),
    /// In a conversion of this type's field.
    Converted(&'static str, &'static str),
}

#[derive(Default)]
pub(crate) struct History {
    /// How many keys have been merged into others.
    pub(crate) merged: BTreeMap<MergeSite, u64>,
    /// The same, in the conversion that is under way.
    pub(crate) merged_in_conversion: u64,
    /// The fields that children have handed over, and parents have yet to take, by their labels.
    pub(crate) handed_over: Vec<(&'static str, Box<dyn Any>)>,
    /// For each removable field, whether each of its values was dropped, and how many have been asked about.
    pub(crate) removable: BTreeMap<Handle, (Vec<bool>, usize)>,
}

impl History {
    /// Forgets all that building values has left here.
    pub(super) fn start_over(&mut self) {
        (self.merged, self.merged_in_conversion, self.handed_over) = Default::default();
        self.removable.values_mut().for_each(|(_, asked)| *asked = 0);
    }

    #[cold]
    pub(crate) fn note_merged(&mut self, site: MergeSite, count: u64) {
        *self.merged.entry(site).or_default() += count;
    }

    /// Whether the next value of a removable field has been taken out of the rows.
    #[allow(dead_code, reason = "a feature uses it")]
    #[inline]
    pub(crate) fn is_next_dropped(&mut self, at: Handle) -> bool {
        self.removable.get_mut(&at).is_some_and(|(dropped, asked)| {
            *asked += 1;
            dropped.get(*asked - 1) == Some(&true)
        })
    }

    pub(crate) fn report(&self, report: &mut LoadReport, layout: &Layout) {
        report.merged.extend(self.merged.iter().take(LoadReport::MOST_PATHS).map(|(site, &count)| {
            let path = match *site {
                MergeSite::Stored(place) => layout.path(place),
                MergeSite::Converted(owner, "") => owner.to_owned(),
                MergeSite::Converted(owner, field) => format!("{owner}.{field}"),
            };
            Occurrences { path, count }
        }));
    }
}
