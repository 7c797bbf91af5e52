//! What a load changed on the way in.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::Version;
use crate::schema::{Difference, LoadPlan, sorted};

/// What a load migrated, dropped, filled in or left dangling. It displays as one line for each entry.
///
/// Paths are those of the stored schema, such as `players[].armor`. They are listed even if the
/// save holds no value there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadReport {
    /// The version of the game that wrote the save, if it recorded one.
    pub game_version: Option<Version>,
    /// Whether the game's version, mods, start-up settings or content differ from the save's.
    pub content_changed: bool,
    /// Whether the file was read by a [`legacy`](crate::Loader::legacy) parser.
    pub legacy: bool,
    /// The types that were stored at an older version.
    pub migrated: Vec<Migrated>,
    /// Stored fields that were skipped: untyped `removed` ones, and unknown ones in a lenient load.
    pub dropped: Vec<String>,
    /// Fields that the file's version should have and lacks: `optional` ones, and `since` ones in
    /// a lenient load. Also the resources of an ECS that the save predates, and that got their default.
    pub defaulted: Vec<String>,
    /// The resources of an ECS that the save predates and that have no default. They keep the running game's values.
    pub inherited: Vec<String>,
    /// The stored [`Sections`](crate::Sections) that nothing claimed, which are kept as they are.
    pub unclaimed: Vec<String>,
    /// References that were cleared, because what they pointed at was not saved or has no owner left.
    pub dangling: Vec<Dangling>,
    /// The values of variants that `#[removed(N, Ghost => _)]` dropped, as in `pets[].Ghost`.
    pub dropped_variants: Vec<Occurrences>,
    /// The keys of each map or set that had become equal to another, and were merged into it. Where an `until`
    /// converted them, the path is the type and its field, as in `Player.stock`.
    pub merged: Vec<Occurrences>,
    /// The mod and the name of each content migration that ran, in order.
    pub content_migrations: Vec<(String, String)>,
    /// The content in the save that was renamed or is missing.
    pub content: Vec<Affected>,
    /// The migrations that the save has had and this build lacks, for [`Saver::continuing`](crate::Saver::continuing).
    pub(crate) lacked_migrations: Option<Arc<BTreeSet<(String, String)>>>,
}

/// References that a load cleared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dangling {
    /// Where they are, as in `players[].rival`.
    pub path: String,
    /// How many there are.
    pub count: u64,
}

/// How often a load changed something in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrences {
    /// Where, as in `players[].stock`.
    pub path: String,
    /// How often.
    pub count: u64,
}

/// Content in a save that was renamed or is missing. It displays as a line for the player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Affected {
    /// The kind of content, such as `item`.
    pub kind: String,
    /// Its name in the save.
    pub name: String,
    /// What became of it.
    pub outcome: Outcome,
    /// How many ids in the save were of it.
    pub count: u64,
}

/// What became of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// A migration gave it this name.
    Renamed(String),
    /// It is missing, and the content of this name took its place.
    Replaced(String),
    /// It is missing, and waits for its mod.
    Kept,
    /// It is missing, and was removed.
    Removed,
}

impl fmt::Display for Affected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name, count) = (self.kind.escape_debug(), self.name.escape_debug(), self.count);
        match &self.outcome {
            Outcome::Renamed(new) => write!(f, "renamed {kind} {name} to {new}"),
            Outcome::Replaced(new) => write!(f, "replaced missing {kind} {name} with {new}"),
            Outcome::Kept => write!(f, "kept missing {kind} {name}"),
            Outcome::Removed => write!(f, "removed missing {kind} {name}"),
        }?;
        write!(f, " ({count})")
    }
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
    pub(crate) const MOST_PATHS: usize = 1000;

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
        report.migrated = sorted(report.migrated);
        report.migrated.dedup();
        report
    }

    /// Whether the save loaded exactly as it was stored.
    pub fn is_empty(&self) -> bool {
        let fields = self.migrated.len() + self.dropped.len() + self.defaulted.len() + self.unclaimed.len();
        let values = self.inherited.len() + self.dangling.len() + self.dropped_variants.len() + self.merged.len();
        !self.legacy && fields + values + self.content_migrations.len() + self.content.len() == 0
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
        for path in &self.defaulted {
            writeln!(f, "defaulted {}", path.escape_debug())?;
        }
        for name in &self.inherited {
            writeln!(f, "kept the running game's {}", name.escape_debug())?;
        }
        for name in &self.unclaimed {
            writeln!(f, "kept unclaimed section {}", name.escape_debug())?;
        }
        for Dangling { path, count } in &self.dangling {
            writeln!(f, "cleared dangling {} ({count})", path.escape_debug())?;
        }
        for Occurrences { path, count } in &self.dropped_variants {
            writeln!(f, "dropped variant {} ({count})", path.escape_debug())?;
        }
        for Occurrences { path, count } in &self.merged {
            writeln!(f, "merged keys of {} ({count})", path.escape_debug())?;
        }
        for (mod_name, name) in &self.content_migrations {
            writeln!(f, "ran migration {name} of {mod_name}")?;
        }
        self.content.iter().try_for_each(|affected| writeln!(f, "{affected}"))
    }
}
