//! What a load changed on the way in.

use std::fmt;

use super::Version;
use crate::schema::{Difference, LoadPlan};

/// What a load migrated, dropped or filled in. It displays as one line for each entry.
///
/// Paths are those of the stored schema, such as `players[].armor`. They are listed even if the
/// save holds no value there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadReport {
    /// The version of the game that wrote the save, if it recorded one.
    pub game_version: Option<Version>,
    /// Whether the game differs from the one that wrote the save.
    pub content_changed: bool,
    /// Whether the file was read by a [`legacy`](crate::Loader::legacy) parser.
    pub legacy: bool,
    /// The types that were stored at an older version.
    pub migrated: Vec<Migrated>,
    /// Stored fields that were skipped: untyped `removed` ones, and unknown ones in a lenient load.
    pub dropped: Vec<String>,
    /// Fields that the file's version should have and lacks: `optional` ones, and `since` ones in
    /// a lenient load.
    pub defaulted: Vec<String>,
}

/// A type whose history was replayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Migrated {
    /// Today's name of the type.
    pub name: &'static str,
    /// Its version in the file.
    pub from: u32,
    /// Its version in this build.
    pub to: u32,
}

impl LoadReport {
    /// A crafted schema could otherwise make the report far larger than itself.
    const MOST_PATHS: usize = 1000;

    pub(crate) fn of(plan: &LoadPlan) -> Self {
        let mut report = Self::default();
        for &(place, difference) in &plan.differences {
            let has_room = report.dropped.len() + report.defaulted.len() < Self::MOST_PATHS;
            match difference {
                Difference::Migrated { name, from, to } => report.migrated.push(Migrated { name, from, to }),
                Difference::Dropped if has_room => report.dropped.push(plan.layout.path(place)),
                Difference::Defaulted { field } if has_room => {
                    let path = format!("{}.{field}", plan.layout.path(place));
                    report.defaulted.push(path.trim_start_matches('.').to_owned());
                }
                Difference::Dropped | Difference::Defaulted { .. } => {}
            }
        }
        report.migrated.sort_unstable();
        report.migrated.dedup();
        report
    }

    /// Whether the save loaded exactly as it was stored.
    pub fn is_empty(&self) -> bool {
        !self.legacy && self.migrated.is_empty() && self.dropped.is_empty() && self.defaulted.is_empty()
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.legacy {
            writeln!(f, "read from the game's earlier format")?;
        }
        for Migrated { name, from, to } in &self.migrated {
            writeln!(f, "migrated {name} from version {from} to {to}")?;
        }
        for path in &self.dropped {
            writeln!(f, "dropped {}", path.escape_debug())?;
        }
        self.defaulted.iter().try_for_each(|path| writeln!(f, "defaulted {}", path.escape_debug()))
    }
}
