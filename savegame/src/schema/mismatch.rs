//! Saying how a stored type differs from today's, and which attribute to write.

use std::fmt::{self, Display};

use super::expect::{Absence, Expected, ExpectedBody, ExpectedField, ExpectedRecord, ExpectedType};
use super::layout::{Layout, PlaceId};
use super::shape::{Kind, Shape, abridge};
use crate::error::{Error, ErrorKind, Result};

/// The nearest field above a place, which is where an attribute can go.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub(super) derived: &'static ExpectedType,
    pub(super) variant: Option<&'static str>,
    /// The type's version in the file.
    pub(super) version: u32,
    pub(super) field: &'static str,
    pub(super) place: PlaceId,
}

impl Owner {
    /// The number to suggest: today's version, unless a file already has it.
    fn next(&self) -> u32 {
        self.derived.version.max(self.version.saturating_add(1))
    }
}

impl Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.variant {
            Some(variant) => write!(f, "{}::{variant}", self.derived.name),
            None => f.write_str(self.derived.name),
        }
    }
}

fn mismatch(message: impl Display) -> Error {
    Error::new(ErrorKind::Mismatch, message)
}

pub(super) fn holds_only_itself() -> Error {
    mismatch("a transparent type holds only itself")
}

pub(super) fn check_version(derived: &ExpectedType, stored: u32) -> Result<()> {
    let ExpectedType { name, version, oldest, .. } = *derived;
    if stored > version {
        let message = format_args!(
            "`{name}` is stored at version {stored}, but this build knows only version {version}; update the game"
        );
        return Err(Error::new(ErrorKind::TooNew, message));
    }
    if stored < oldest {
        let message = format_args!(
            "`{name}` is stored at version {stored}, but the oldest that this build loads is {oldest}; \
             load and save it with an earlier release first"
        );
        return Err(Error::new(ErrorKind::TooOld, message));
    }
    Ok(())
}

fn outline(expected: &Expected) -> String {
    match expected {
        Expected::Leaf(leaf) => format!("`{}`", leaf.name()),
        Expected::Option(_) => "an `Option`".to_owned(),
        Expected::Seq(_) => "a sequence".to_owned(),
        Expected::Map(..) => "a map".to_owned(),
        Expected::Array(len, _) => format!("an array of {len}"),
        Expected::Tuple(elements) => format!("a tuple of {}", elements.len()),
        Expected::Arena(_) => "an `Arena`".to_owned(),
        Expected::Derived(_, derived) => format!("`{}`", derived.name),
        Expected::Alias(_, inner) | Expected::Named(_, inner) | Expected::Rebuilt { inner, .. } => outline(&inner()),
        Expected::Id(kind) => format!("an `Id` of kind `{kind}`"),
        Expected::Strong(..) => "an `Rc` or an `Arc`".to_owned(),
        Expected::Sections => "`Sections`".to_owned(),
        Expected::Weak(..) => "a `Weak`".to_owned(),
    }
}

fn retyped_as(layout: &Layout, place: PlaceId, today: &str, owner: Option<Owner>) -> String {
    let spell = |place| layout.schema.spell(layout.place(place).shape);
    let found = format!("the file has `{}` where this build has {today}", spell(place));
    match owner {
        Some(owner) if is_helper(owner.field) => format!(
            "`{}` of `{owner}` changed type: {found}; keep helpers in their order, and write `#[until(N, ty = {})]` on \
             a helper that replaces another",
            owner.field,
            spell(owner.place),
        ),
        Some(owner) => format!(
            "field `{0}` of `{owner}` changed type: {found}; write `#[until({1}, ty = {2})]` on the field, or \
             `#[until({1}, ty = {2}, convert = |old| ...)]` if there is no `TryFrom`",
            owner.field,
            owner.next(),
            spell(owner.place),
        ),
        None if place != layout.value() && layout.shape(layout.value()).name == "Sections" => format!(
            "{found}; a section keeps its type, so make that a struct with `#[until(2, ty = Old)]`, or use a new name"
        ),
        None => format!("{found}; load it as the type that was saved, `{}`", spell(0)),
    }
}

pub(super) fn retyped(layout: &Layout, place: PlaceId, expected: &Expected, owner: Option<Owner>) -> Error {
    mismatch(retyped_as(layout, place, &outline(expected), owner))
}

pub(super) const INNER_SECTIONS: &str =
    "`Sections` has to be the root of a save; put the values around it in sections of their own";

pub(super) fn split_table(layout: &Layout, table: PlaceId) -> Error {
    let object = layout.schema.spell(layout.place(table).shape);
    mismatch(format_args!(
        "the shared `{object}` objects were saved through one type of pointer, and this build loads them through \
         two; point at them with one type everywhere, or write `#[until(N, ty = OldPointer, convert = ...)]` on each \
         field that is to have objects of its own"
    ))
}

/// Whether an enum is the one that the serde bridge stores its values as.
fn is_bridge(name: &str, first_variant: Option<&str>) -> bool {
    name == "Serde" && first_variant == Some("Unit")
}

/// The serde bridge stores an enum, which must not be matched with a game's enum variant by variant.
pub(super) fn check_bridge(layout: &Layout, place: PlaceId, expected: &Expected, owner: Option<Owner>) -> Result<()> {
    let (stored, was_bridged) = (layout.shape(place), layout.is_bridge(place));
    let is_bridged = match expected {
        Expected::Derived(_, derived) if derived.replaced.iter().any(|old| stored.version < old.0) => return Ok(()),
        Expected::Derived(_, ExpectedType { name, body: ExpectedBody::Enum(variants, _), .. }) => {
            is_bridge(name, variants.first().map(|variant| variant.name))
        }
        _ => false,
    };
    if was_bridged == is_bridged {
        return Ok(());
    }
    let spelt = layout.schema.spell(layout.place(owner.map_or(place, |owner| owner.place)).shape);
    let (change, option) = match was_bridged {
        true if spelt == "Serde" => ("was stored through serde, and no longer is", "with = Serde".to_owned()),
        true => ("was stored through serde, and no longer is", "with = <its old adapter>".to_owned()),
        false => ("is now stored through serde, and was not", format!("ty = {spelt}")),
    };
    Err(mismatch(match owner {
        Some(owner) => format!(
            "field `{}` of `{owner}` {change}; write `#[until({}, {option})]` on the field",
            owner.field,
            owner.next()
        ),
        None => format!("the value {change}; load it as the type that was saved"),
    }))
}

pub(super) fn became_derived(layout: &Layout, place: PlaceId, derived: &ExpectedType, owner: Option<Owner>) -> Error {
    let name = derived.name;
    if is_of_objects(derived) {
        return mismatch(retyped_as(layout, place, &format!("`{name}`"), owner));
    }
    mismatch(format_args!(
        "{}, or write `#[until({}, ty = {})]` on `{name}`, or `#[save(transparent)]` if it only wraps the old type",
        retyped_as(layout, place, &format!("`{name}`"), owner),
        derived.version.max(2),
        layout.schema.spell(layout.place(place).shape),
    ))
}

pub(super) fn rewritten(stored: &Shape, derived: &ExpectedType) -> Error {
    if is_of_objects(derived) {
        return not_objects(derived, &[]);
    }
    let was = if stored.kind == Kind::Enum { "an enum" } else { "a struct" };
    let is = if matches!(derived.body, ExpectedBody::Enum(..)) { "an enum" } else { "a struct" };
    let (name, next) = (derived.name, derived.version.max(stored.version.saturating_add(1)));
    mismatch(format_args!(
        "`{name}` is {is}, but is stored as {was}; keep the old definition as `Old{name}` and write \
         `#[until({next}, ty = Old{name})]` on `{name}`"
    ))
}

/// Such a type is the library's, so a game cannot write an attribute on it.
fn is_of_objects(derived: &ExpectedType) -> bool {
    (derived.rust_name)().starts_with("savegame::objects::")
}

fn not_objects(derived: &ExpectedType, stored_fields: &[&str]) -> Error {
    let (found, fix) = match stored_fields {
        fields if fields.contains(&"piles") => ("one region of objects", "an `objects::Region`, for `Objects::load`"),
        fields if fields.contains(&"paging") => {
            ("a ledger's page", "an `objects::LedgerPage`, for `Objects::load_pages`")
        }
        fields if fields.contains(&"ledger") => ("a whole `Objects`", "`Objects`"),
        _ => ("another type", "the type that was saved"),
    };
    mismatch(format_args!("the file has {found} where this build has `{}`; load it as {fix}", derived.name))
}

/// The derive stores a helper as a field with a name that no other can have.
fn is_helper(field: &str) -> bool {
    field.starts_with("helper#")
}

/// For a stored field that today's type has too, but only from a later version. `removed` would lose it.
pub(crate) fn too_late(record: &ExpectedRecord, name: &str, version: u32) -> Option<String> {
    let field = record.fields.iter().find(|field| field.names.contains(&name) && field.versions.start > version)?;
    let start = field.versions.start;
    Some(format!(
        "a field `{name}` in version {version}, though its attributes give it that name only from version {start}: if it \
         is the same field, delete its `#[since({start})]` or correct its `#[until({start})]`; if it is another, write \
         `#[removed({start}, {name})]` on the type"
    ))
}

pub(super) fn changed_fields(
    owner: Owner,
    missing: &[&ExpectedField],
    unknown: &[&str],
    record: &ExpectedRecord,
) -> Error {
    const SHOWN: usize = 8;
    if is_of_objects(owner.derived) {
        return not_objects(owner.derived, unknown);
    }
    let next = owner.next();
    let mut problems = Vec::new();
    for field in missing.iter().take(SHOWN) {
        let name = field.name();
        // A field that has since been changed or removed was added before that.
        let next = next.min(field.versions.end - 1).max(owner.version.saturating_add(1));
        problems.push(match field.absence {
            _ if is_helper(name) => format!(
                "the file lacks `{name}`: write `#[save(helper(HelperType, since = {next}))]` for the helper that is new"
            ),
            Absence::WhenLenient => format!(
                "the file lacks field `{name}`, whose `since` has a number that was already in use: \
                 write `#[since({next})]` on it, or load saves made between releases with `Loader::lenient`"
            ),
            _ if field.versions.end != u32::MAX && !unknown.is_empty() => format!(
                "the file lacks field `{name}`: check that its `#[until]` or `#[removed]` spells the name that was stored"
            ),
            _ => format!("the file lacks field `{name}`: if it is new, write `#[since({next})]` on it"),
        });
    }
    for name in unknown.iter().take(SHOWN).map(|name| abridge(name)) {
        if is_helper(name) {
            problems.push(format!(
                "the file has a `{name}` that this build lacks: write `#[save(helper(_, until = {next}))]` in the place \
                 of the helper that was removed"
            ));
            continue;
        }
        if let Some(problem) = too_late(record, name, owner.version) {
            problems.push(format!("the file has {problem}"));
            continue;
        }
        let renamed = match missing {
            [] => String::new(),
            [field] => {
                format!(", or if it is now `{}`, write `#[until({next}, name = \"{name}\")]` on that", field.name())
            }
            _ => format!(
                ", or if it was renamed, write `#[until({next}, name = \"{name}\")]` on the field that replaces it"
            ),
        };
        problems.push(format!(
            "the file has a field `{name}` that this build lacks: write `#[removed({next}, {name})]` on `{owner}`{renamed}"
        ));
    }
    let version = owner.version;
    mismatch(format_args!("`{owner}` differs from its stored version {version}: {}", problems.join("; ")))
}

/// A step under a number that the file already has would never run on it.
pub(super) fn check_steps(owner: Owner, today: &[u32], stored: &[u32]) -> Result<()> {
    let count = |steps: &[u32], version: u32| {
        steps.partition_point(|&step| step <= version) - steps.partition_point(|&step| step < version)
    };
    // Searched, not scanned: a crafted shape has a great many steps, and stands in a great many places.
    let shipped = |steps: &[u32]| {
        steps.partition_point(|&step| step <= owner.derived.oldest)
            ..steps.partition_point(|&step| step <= owner.version)
    };
    let mut versions = [today, stored].into_iter().flat_map(|steps| steps.get(shipped(steps)).unwrap_or_default());
    let Some(&step) = versions.find(|&&step| count(today, step) != count(stored, step)) else {
        return Ok(());
    };
    let (now, then) = (count(today, step), count(stored, step));
    let fix = match now > then {
        true => format!("give the new step a new number: `#[migrate({}, ...)]`", owner.next()),
        false => format!("restore the step, or retire it with `#[save(oldest = {step})]`"),
    };
    Err(mismatch(format_args!(
        "`{owner}` has {now} `#[migrate({step}, ...)]`, but had {then} when the file was saved; {fix}"
    )))
}

impl Layout {
    /// Whether a place holds a value of the serde bridge.
    pub(crate) fn is_bridge(&self, place: PlaceId) -> bool {
        let (shape, first) = (self.shape(place), self.children(place).first());
        shape.kind == Kind::Enum && is_bridge(&shape.name, first.map(|&first| &*self.shape(first).name))
    }

    /// The error for a stored value whose variant today's enum lacks.
    #[cold]
    pub(crate) fn unknown_variant(&self, place: PlaceId, tag: usize, today: &str, version: u32) -> Error {
        let Some(&variant) = self.children(place).get(tag) else {
            return Error::damaged("a variant's number is out of range");
        };
        let name = abridge(&self.shape(variant).name);
        let next = version.max(self.shape(place).version.saturating_add(1));
        mismatch(format_args!(
            "`{today}` has no variant `{name}`; if it was removed, write `#[removed({next}, {name} => ...)]` \
             on the enum; if it was renamed, write `#[until({next}, name = \"{name}\")]` on it; if a later \
             release added it, update the game"
        ))
    }
}
