//! The errors that say how a file's types differ from today's.

use std::fmt::Display;

use super::advice::{Advisor, is_helper};
use super::description::{
    Absence, Advice, Expected, ExpectedBody, ExpectedRecord, ExpectedType, INNER_SECTIONS, is_trait_object,
};
use super::layout::{Layout, PlaceId};
use super::matching::{Mismatch, RecordMatch};
use super::shape::{Kind, Shape, abridge};
use crate::error::{Error, ErrorKind, Result};

/// What holds a place, and so where a fix can go.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Root,
    Section,
    /// The nearest field above it.
    Field {
        advisor: Advisor,
        field: &'static str,
        place: PlaceId,
    },
}

pub(super) fn mismatch(message: impl Display) -> Error {
    Error::new(ErrorKind::Mismatch, message)
}

pub(super) fn holds_only_itself() -> Error {
    mismatch("a transparent type holds only itself")
}

#[cold]
pub(super) fn explain(
    why: Mismatch,
    layout: &Layout,
    place: PlaceId,
    today: &Expected,
    owner: Owner,
    advice: Option<Advice>,
) -> Error {
    let stored = layout.shape(place);
    match why {
        Mismatch::InnerSections => mismatch(INNER_SECTIONS),
        Mismatch::Bridge => bridge(layout, place, owner),
        Mismatch::BecameDerived(derived) if advice.is_none() => mismatch(format_args!(
            "{0}; if the type itself changed, write `#[until({1}, ty = {2})]` on `{3}`; if it only wraps the old type, \
             write `#[save(transparent)]` on it",
            retyped(layout, place, today, owner),
            derived.version.max(2),
            spell(layout, place),
            derived.name,
        )),
        Mismatch::Retyped if let (Kind::Id, Expected::Id(..)) = (stored.kind, today) => mismatch(format_args!(
            "{}; {}",
            retyped(layout, place, today, owner),
            Advisor::renamed_kind(abridge(&stored.name))
        )),
        Mismatch::Retyped | Mismatch::BecameDerived(_) => mismatch(retyped(layout, place, today, owner)),
        Mismatch::Rewritten(derived) if let Some(advice) = advice => mismatch(advice(derived.name, &[])),
        Mismatch::Rewritten(derived) => rewritten(stored, derived),
        Mismatch::TooNew(ExpectedType { name, version, .. }) => Error::new(
            ErrorKind::TooNew,
            format_args!(
                "`{name}` is stored at version {}, but this build knows only version {version}; update the game",
                stored.version
            ),
        ),
        Mismatch::TooOld(ExpectedType { name, oldest, .. }) => Error::new(
            ErrorKind::TooOld,
            format_args!(
                "`{name}` is stored at version {}, but the oldest that this build loads is {oldest}; \
                 load and save it with an earlier release first",
                stored.version
            ),
        ),
    }
}

fn spell(layout: &Layout, place: PlaceId) -> String {
    layout.schema.spell(layout.place(place).shape)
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
        Expected::Id(kind, _) => format!("an `Id` of kind `{kind}`"),
        Expected::Strong(..) => "an `Rc` or an `Arc`".to_owned(),
        Expected::Sections => "`Sections`".to_owned(),
        Expected::Weak(..) => "a `Weak`".to_owned(),
    }
}

fn retyped(layout: &Layout, place: PlaceId, today: &Expected, owner: Owner) -> String {
    let found = format!("the file has `{}` where this build has {}", spell(layout, place), outline(today));
    match owner {
        Owner::Field { advisor, field, place } => {
            let fix = advisor.retyped_field(field, &format!("ty = {}", spell(layout, place)));
            format!("{}`{field}` of `{advisor}` changed type: {found}; {fix}", noun(field))
        }
        Owner::Section => format!(
            "{found}, and a section keeps its type; make it a struct with `#[until(2, ty = Old)]`, or use a new name"
        ),
        Owner::Root => format!("{found}; load it as the type that was saved, `{}`", spell(layout, 0)),
    }
}

fn noun(field: &str) -> &'static str {
    if is_helper(field) { "" } else { "field " }
}

pub(super) fn split_table(layout: &Layout, table: PlaceId) -> Error {
    mismatch(format_args!(
        "the shared `{}` objects were saved through one type of pointer, and this build loads them through two; {}",
        spell(layout, table),
        Advisor::SPLIT_TABLE
    ))
}

fn bridge(layout: &Layout, place: PlaceId, owner: Owner) -> Error {
    let whole = if let Owner::Field { place, .. } = owner { place } else { place };
    let (change, old) = match layout.is_bridge(place) {
        true if layout.is_bridge(whole) => ("was stored through serde, and no longer is", "with = Serde".to_owned()),
        true => ("was stored through serde, and no longer is", "with = <its old adapter>".to_owned()),
        false => ("is now stored through serde, and was not", format!("ty = {}", spell(layout, whole))),
    };
    mismatch(match owner {
        Owner::Field { advisor, field, .. } => {
            format!("field `{field}` of `{advisor}` {change}; {}", advisor.retyped_field(field, &old))
        }
        Owner::Root => format!("the value {change}; load it as the type that was saved"),
        Owner::Section => {
            format!("the section {change}; make it a struct with `#[until(2, ty = Old)]`, or use a new name")
        }
    })
}

fn rewritten(stored: &Shape, derived: &'static ExpectedType) -> Error {
    let was = if stored.kind == Kind::Enum { "an enum" } else { "a struct" };
    let is = if matches!(derived.body, ExpectedBody::Enum(..)) { "an enum" } else { "a struct" };
    let fix = Advisor::new(derived, stored.version, stored.version).rewritten();
    mismatch(format_args!("`{}` is {is}, but is stored as {was}; {fix}", derived.name))
}

/// Fails unless a struct or a variant loads.
pub(super) fn check_record(found: &RecordMatch, stored: &Shape, record: &ExpectedRecord, owner: Advisor) -> Result<()> {
    const SHOWN: usize = 8;
    if found.missing.is_empty() && found.unknown.is_empty() {
        return found.changed_steps.map_or(Ok(()), |steps| Err(mismatch(owner.changed_steps(steps))));
    }
    let unknown: Vec<&str> = found.unknown.iter().map(|&position| &*stored.fields[position]).collect();
    if let Some(advice) = owner.own {
        return Err(mismatch(advice(owner.derived.name, &unknown)));
    }
    let missing = found.missing.iter().take(SHOWN).map(|field| {
        let (name, fix) = (field.name(), owner.missing_field(field, !unknown.is_empty()));
        let lenient = match field.absence == Absence::WhenLenient && !is_helper(name) {
            true => "; load saves made between releases with `Loader::lenient`",
            false => "",
        };
        format!("the file lacks {}`{name}`: {fix}{lenient}", noun(name))
    });
    let extra = unknown.iter().take(SHOWN).map(|name| abridge(name)).map(|name| {
        let fix = owner.unknown_field(name, record, &found.missing);
        format!("the file has a {}`{name}` that this build lacks: {fix}", noun(name))
    });
    let problems: Vec<String> = missing.chain(extra).collect();
    Err(mismatch(format_args!("`{owner}` differs from its stored version {}: {}", owner.version, problems.join("; "))))
}

impl Layout {
    /// The error for a stored value whose variant today's enum lacks.
    #[cold]
    pub(crate) fn unknown_variant(&self, place: PlaceId, tag: usize, today: &str, version: u32) -> Error {
        let Some(&variant) = self.children(place).get(tag) else {
            return Error::damaged("a variant's number is out of range");
        };
        let name = abridge(&self.shape(variant).name);
        if is_trait_object(today) {
            let fix = Advisor::unknown_implementor(name);
            return mismatch(format_args!(
                "`{today}` has no implementor `{name}`; {fix}; if a later release added it, update the game"
            ));
        }
        let fix = Advisor::unknown_variant(name, version.max(self.shape(place).version.saturating_add(1)));
        mismatch(format_args!("`{today}` has no variant `{name}`; {fix}; if a later release added it, update the game"))
    }
}
