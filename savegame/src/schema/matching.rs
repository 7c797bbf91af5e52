//! The rules by which a stored shape matches one of today's types, one level at a time.
//!
//! A load applies them to a file's schema, and the lock file to every shape that has shipped.

use super::description::{
    Absence, Children, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType, Table, VariantName,
};
use super::shape::{Kind, Shape, is_bridge};

/// How today's type reads a stored shape.
pub(crate) enum Match {
    /// A leaf, an id or a container, with what reads each child.
    Parts(Children<ExpectedType>),
    Pointer(Table, fn() -> Expected),
    /// The whole value is stored as this older type.
    Replaced(fn() -> Expected),
    Struct(&'static ExpectedType, &'static ExpectedRecord),
    Enum(&'static ExpectedType, Variants),
}

/// Why it cannot.
pub(crate) enum Mismatch {
    Retyped,
    /// Only one of the two goes through the serde bridge.
    Bridge,
    InnerSections,
    BecameDerived(&'static ExpectedType),
    /// A struct became an enum, or the reverse.
    Rewritten(&'static ExpectedType),
    TooNew(&'static ExpectedType),
    TooOld(&'static ExpectedType),
}

/// `expected` has no alias or name around it. `was_bridged` says whether `stored` is the bridge's enum,
/// which must not be matched with a game's enum variant by variant.
pub(crate) fn match_shape(stored: &Shape, was_bridged: bool, expected: &Expected) -> Result<Match, Mismatch> {
    match *expected {
        Expected::Derived(_, derived) => return match_derived(stored, was_bridged, derived),
        _ if was_bridged => return Err(Mismatch::Bridge),
        Expected::Sections => return Err(Mismatch::InnerSections),
        _ => {}
    }
    let found = match stored.kind {
        Kind::Id
            if let Expected::Id(kind, old_names) = *expected
                && (stored.name == kind || old_names.contains(&&*stored.name)) =>
        {
            Some(Match::Parts(Vec::new()))
        }
        Kind::Strong(_) if let Expected::Strong(table, object) = *expected => Some(Match::Pointer(table, object)),
        Kind::Weak(_) if let Expected::Weak(table, object) = *expected => Some(Match::Pointer(table, object)),
        Kind::Leaf(_) | Kind::Option | Kind::Seq | Kind::Map | Kind::Array(_) | Kind::Tuple | Kind::Arena => {
            let same = expected
                .structure()
                .filter(|(kind, parts)| *kind == stored.kind && parts.len() == stored.children.len());
            same.map(|(_, parts)| Match::Parts(parts))
        }
        Kind::Id | Kind::Strong(_) | Kind::Weak(_) | Kind::Struct | Kind::Enum | Kind::Variant | Kind::Graph => None,
    };
    found.ok_or(Mismatch::Retyped)
}

fn match_derived(stored: &Shape, was_bridged: bool, derived: &'static ExpectedType) -> Result<Match, Mismatch> {
    let replaced = derived.replaced.iter().find(|(until, _)| stored.version < *until);
    let is_bridged = match derived.body {
        ExpectedBody::Enum(names, _) => is_bridge(derived.name, names.first().map(|variant| variant.name)),
        ExpectedBody::Struct(_) => false,
    };
    match (replaced, &derived.body) {
        (None, _) if was_bridged != is_bridged => Err(Mismatch::Bridge),
        (None, _) if !stored.kind.is_derived() => Err(Mismatch::BecameDerived(derived)),
        _ if stored.version > derived.version => Err(Mismatch::TooNew(derived)),
        _ if stored.version < derived.oldest => Err(Mismatch::TooOld(derived)),
        (Some(&(_, old)), _) => Ok(Match::Replaced(old)),
        (None, ExpectedBody::Struct(record)) if stored.kind == Kind::Struct => Ok(Match::Struct(derived, record)),
        (None, &ExpectedBody::Enum(names, records)) if stored.kind == Kind::Enum => {
            Ok(Match::Enum(derived, Variants(names, records)))
        }
        (None, _) => Err(Mismatch::Rewritten(derived)),
    }
}

/// An enum's live and removed variants.
#[derive(Clone, Copy)]
pub(crate) struct Variants(&'static [VariantName], &'static [ExpectedRecord]);

impl Variants {
    /// The one that reads what was stored under this name in this version.
    pub(crate) fn find(self, name: &str, version: u32) -> Option<(&'static VariantName, &'static ExpectedRecord)> {
        let claim = self.0.iter().find(|claim| claim.name == name && claim.versions.contains(&version))?;
        Some((claim, &self.1[claim.variant as usize]))
    }
}

/// What happens to one field. A `position` is among the stored fields, and an `index` among the expected ones.
pub(crate) enum FieldMatch {
    Read { position: usize, index: usize, shape: fn() -> Expected },
    Dropped { position: usize },
    Defaulted { index: usize },
}

/// A number of `migrate` steps that differs from when the version shipped. A new one would never run.
#[derive(Clone, Copy)]
pub(crate) struct ChangedSteps {
    pub(crate) number: u32,
    pub(crate) now: usize,
    pub(crate) then: usize,
}

/// How a stored struct or variant matches today's. It loads if only `fields` has anything.
#[derive(Default)]
pub(crate) struct RecordMatch {
    /// In the order of reading.
    pub(crate) fields: Vec<FieldMatch>,
    /// What today's type needs, and is not stored.
    pub(crate) missing: Vec<&'static ExpectedField>,
    /// The positions of what is stored, and nothing claims.
    pub(crate) unknown: Vec<usize>,
    pub(crate) changed_steps: Option<ChangedSteps>,
}

/// `stored` is a struct, or a variant of an enum, of this `version`.
pub(crate) fn match_record(
    stored: &Shape,
    version: u32,
    derived: &ExpectedType,
    record: &'static ExpectedRecord,
    lenient: bool,
) -> RecordMatch {
    let (mut found, mut claimed) = (RecordMatch::default(), vec![false; stored.fields.len()]);
    for (index, field) in record.fields.iter().enumerate().filter(|(_, field)| field.versions.contains(&version)) {
        let position = stored.fields.iter().position(|name| field.names.contains(&&**name));
        position.into_iter().for_each(|position| claimed[position] = true);
        let may_be_absent = field.absence == Absence::Always || lenient && field.absence == Absence::WhenLenient;
        match (position, field.shape) {
            (Some(position), Some(shape)) => found.fields.push(FieldMatch::Read { position, index, shape }),
            (Some(position), None) => found.fields.push(FieldMatch::Dropped { position }),
            (None, Some(_)) if may_be_absent => found.fields.push(FieldMatch::Defaulted { index }),
            (None, Some(_)) => found.missing.push(field),
            (None, None) => {}
        }
    }
    found.unknown = (0..claimed.len()).filter(|&position| !claimed[position]).collect();
    // Beside a missing field, an unknown one may be its old name.
    if found.missing.is_empty() && (lenient || record.open) {
        found.fields.extend(found.unknown.drain(..).map(|position| FieldMatch::Dropped { position }));
    }
    found.changed_steps = record.steps.and_then(|steps| changed_steps(steps, &stored.steps, derived.oldest, version));
    found
}

fn changed_steps(today: &[u32], stored: &[u32], oldest: u32, version: u32) -> Option<ChangedSteps> {
    // Searched, not scanned: a crafted shape has a great many steps, and stands in a great many places.
    let up_to = |steps: &[u32], last: u32| steps.partition_point(|&step| step <= last);
    let count = |steps: &[u32], number: u32| up_to(steps, number) - up_to(steps, number - 1);
    let shipped = [today, stored].map(|steps| steps.get(up_to(steps, oldest)..up_to(steps, version)));
    let numbers = shipped.into_iter().flatten().flatten();
    let mut counts =
        numbers.map(|&number| ChangedSteps { number, now: count(today, number), then: count(stored, number) });
    counts.find(|steps| steps.now != steps.then)
}
