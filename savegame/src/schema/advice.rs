//! Which attribute to write for each kind of mismatch. A failed load and the lock file give the same advice.

use std::fmt::{self, Display};

use super::description::{Absence, Advice, ExpectedField, ExpectedRecord, ExpectedType};
use super::matching::ChangedSteps;

/// A struct or a variant of today's, and the stored version that it does not match.
#[derive(Clone, Copy)]
pub(crate) struct Advisor {
    pub(crate) derived: &'static ExpectedType,
    pub(crate) variant: Option<&'static str>,
    pub(crate) version: u32,
    /// The number to suggest.
    pub(crate) next: u32,
    /// What the type says in place of attributes.
    pub(super) own: Option<Advice>,
}

/// The derive stores a helper as a field with a name that no other can have.
pub(super) fn is_helper(field: &str) -> bool {
    field.starts_with("helper#")
}

impl Advisor {
    /// Suggests today's version, unless a save already has it. `latest` is the highest that one is known to have.
    pub(crate) fn new(derived: &'static ExpectedType, version: u32, latest: u32) -> Self {
        Self { derived, variant: None, version, next: derived.version.max(latest.saturating_add(1)), own: None }
    }

    /// `old` is an option of `until`, such as `ty = u8`.
    pub(crate) fn retyped_field(&self, field: &str, old: &str) -> String {
        let next = self.next;
        match old.starts_with("ty") {
            _ if is_helper(field) => {
                format!("keep helpers in their order, and write `#[until(N, {old})]` on a helper that replaces another")
            }
            true => format!(
                "write `#[until({next}, {old})]` on the field, or `#[until({next}, {old}, convert = |old| ...)]` if there is no `TryFrom`"
            ),
            false => format!("write `#[until({next}, {old})]` on the field"),
        }
    }

    /// `has_unknown` says whether some stored field is unclaimed too.
    pub(crate) fn missing_field(&self, field: &ExpectedField, has_unknown: bool) -> String {
        // A field that has since been changed or removed was added before that.
        let next = self.next.min(field.versions.end - 1).max(self.version.saturating_add(1));
        match field.absence {
            _ if is_helper(field.name()) => {
                format!("write `#[save(helper(HelperType, since = {next}))]` for the helper that is new")
            }
            Absence::WhenLenient => {
                format!("write `#[since({next})]` on it, as its number has shipped")
            }
            _ if field.versions.end != u32::MAX && has_unknown => {
                "check that its `#[until]` or `#[removed]` spells the name that was stored".to_owned()
            }
            _ => format!("if it is new, write `#[since({next})]` on it"),
        }
    }

    /// `missing` has the fields that it may have become.
    pub(crate) fn unknown_field(&self, name: &str, record: &ExpectedRecord, missing: &[&ExpectedField]) -> String {
        let next = self.next;
        if is_helper(name) {
            return format!("write `#[save(helper(_, until = {next}))]` in the place of the helper that was removed");
        }
        // `removed` would lose a field that today's type has too, but only from a later version.
        let is_later = |field: &&ExpectedField| field.names.contains(&name) && field.versions.start > self.version;
        if let Some(start) = record.fields.iter().find(is_later).map(|field| field.versions.start) {
            return format!(
                "its attributes give a field that name only from version {start}; if it is the same field, delete its \
                 `#[since({start})]` or correct its `#[until({start})]`; if it is another, write \
                 `#[removed({start}, {name})]` on the type"
            );
        }
        let (condition, place) = match missing {
            [field] => (format!("is now `{}`", field.name()), "that"),
            _ => ("was renamed".to_owned(), "the field that replaces it"),
        };
        format!(
            "write `#[removed({next}, {name})]` on `{self}`; if it {condition}, write `#[until({next}, name = \"{name}\")]` on {place}"
        )
    }

    pub(crate) fn unknown_variant(name: &str, next: u32) -> String {
        format!(
            "if it was removed, write `#[removed({next}, {name} => ...)]` on the enum; if it was renamed, write \
             `#[until({next}, name = \"{name}\")]` on the variant that replaces it"
        )
    }

    pub(crate) fn unknown_implementor(name: &str) -> String {
        format!(
            "if it was renamed, write `was = \"{name}\"` in the `#[savegame::dynamic]` of the `impl` that replaces it; if \
             it is in a crate that nothing else uses, write `use that_crate as _;`"
        )
    }

    pub(crate) fn changed_steps(&self, ChangedSteps { number, now, then }: ChangedSteps) -> String {
        let fix = match now > then {
            true => format!("give the new step a new number, as in `#[migrate({}, ...)]`", self.next),
            false => format!("restore the step, or retire it with `#[save(oldest = {number})]`"),
        };
        format!("`{self}` has {now} `#[migrate({number}, ...)]`, but had {then} when it was saved; {fix}")
    }

    pub(crate) fn rewritten(&self) -> String {
        let (name, next) = (self.derived.name, self.next);
        format!("keep the old definition as `Old{name}`, and write `#[until({next}, ty = Old{name})]` on `{name}`")
    }

    pub(crate) const SPLIT_TABLE: &str = "point at them with one type everywhere, or write \
        `#[until(N, ty = OldPointer, convert = ...)]` on each field that is to have objects of its own";

    pub(crate) fn renamed_kind(old: &str) -> String {
        format!("if the kind was only renamed, add {old:?} to its `ContentKind::OLD_NAMES`")
    }
}

impl Display for Advisor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.variant {
            Some(variant) => write!(f, "{}::{variant}", self.derived.name),
            None => f.write_str(self.derived.name),
        }
    }
}
