//! A type and its history, as its attributes tell it.

use std::ops::Range;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{Expr, Generics, Ident, Member, Path, Type, WherePredicate};

/// The end of a range of versions that lasts until today.
pub const FOREVER: u32 = u32::MAX;

/// A version number in an attribute.
#[derive(Clone, Copy)]
pub struct Step {
    pub number: u32,
    pub span: Span,
}

/// A name as it is stored.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Container {
    pub ident: Ident,
    pub generics: Generics,
    pub runtime: Path,
    pub save_bound: Option<Vec<WherePredicate>>,
    pub load_bound: Option<Vec<WherePredicate>>,
    pub packed: bool,
    pub transparent: Option<Span>,
    pub serde_element: Option<SerdeElement>,
    pub adapter: Option<Type>,
    /// The other crate's type that this one spells out, and is the adapter of.
    pub remote: Option<Path>,
    /// In the order in which they are stored and run.
    pub helpers: Vec<Helper>,
    pub on_load: Option<Expr>,
    pub oldest: Option<Step>,
    /// What the whole value used to be stored as, ascending. Each has a `ty`.
    pub replaced: Vec<Until>,
    pub body: Body,
}

pub struct SerdeElement {
    pub span: Span,
    /// Has the `serialize` and `deserialize` that are used outside a `SerdeAround`.
    pub with: Option<Path>,
}

pub struct Helper {
    /// `None` for a removed helper that is skipped.
    pub ty: Option<Type>,
    pub span: Span,
    pub since: Option<Step>,
    pub until: Option<Step>,
}

pub enum Body {
    Struct(Record),
    /// The live variants, then the removed ones.
    Enum(Vec<Variant>),
}

/// A struct or a variant.
#[derive(Default)]
pub struct Record {
    /// The live fields, then the removed ones.
    pub fields: Vec<Field>,
    /// In the order in which they run.
    pub migrations: Vec<(Step, Expr)>,
    /// Whether an attribute could not be read, so that rules about the history would misfire.
    pub incomplete: bool,
}

pub struct Variant {
    pub ident: Ident,
    pub name: Name,
    pub renames: Vec<(Step, Name)>,
    pub record: Record,
    pub removal: Option<Removal>,
}

/// What a removed variant becomes.
pub struct Removal {
    pub step: Step,
    /// Whether stored fields that are not listed are dropped.
    pub open: bool,
    /// `None` if a stored value is dropped.
    pub target: Option<Name>,
    pub values: Vec<(Name, Expr)>,
}

pub struct Field {
    /// `None` for a removed field.
    pub member: Option<Member>,
    pub name: Name,
    /// The position of a removed variant's tuple field that was given a name.
    pub position: Option<String>,
    /// For a field that moved here from a child, the names that lead to it. It is stored there.
    pub moved_from: Vec<Name>,
    /// `None` for a removed field that is skipped.
    pub ty: Option<Type>,
    pub adapter: Option<Type>,
    pub target: Option<Span>,
    pub skip: Option<(Span, Option<Expr>)>,
    pub optional: Option<Span>,
    pub merge: Option<Expr>,
    pub since: Option<(Step, Option<Expr>)>,
    /// Ascending.
    pub untils: Vec<Until>,
    pub removed: Option<Step>,
}

pub struct Until {
    pub step: Step,
    pub name: Option<Name>,
    pub ty: Option<Type>,
    pub adapter: Option<Type>,
    pub convert: Option<Expr>,
}

/// A stretch of a field's life in which it is stored in one way.
pub struct Period<'a> {
    pub versions: Range<u32>,
    pub name: &'a Name,
    pub ty: Option<&'a Type>,
    pub adapter: Option<&'a Type>,
    /// How many changes of type lie between this period and the field's last one.
    pub age: usize,
}

impl Helper {
    pub fn versions(&self) -> Range<u32> {
        self.since.map_or(1, |step| step.number)..self.until.map_or(FOREVER, |step| step.number)
    }
}

impl Field {
    pub fn is_stored(&self) -> bool {
        self.skip.is_none()
    }

    pub fn is_live(&self) -> bool {
        self.member.is_some()
    }

    pub fn has_moved(&self) -> bool {
        !self.moved_from.is_empty()
    }

    pub fn has_history(&self) -> bool {
        self.since.is_some() || !self.untils.is_empty() || self.removed.is_some()
    }

    pub fn first_version(&self) -> u32 {
        self.since.as_ref().map_or(1, |(step, _)| step.number)
    }

    /// Newest first. What an `until` does not mention is as it is afterwards, except that another
    /// type does not keep the adapter.
    pub fn periods(&self) -> Vec<Period<'_>> {
        let end = self.removed.map_or(FOREVER, |step| step.number);
        let (ty, adapter) = (self.ty.as_ref(), self.adapter.as_ref());
        let mut periods = vec![Period { versions: self.first_version()..end, name: &self.name, ty, adapter, age: 0 }];
        for until in self.untils.iter().rev() {
            let later = periods.last_mut().expect("there is always today's period");
            later.versions.start = until.step.number;
            let earlier = Period {
                versions: self.first_version()..until.step.number,
                name: until.name.as_ref().unwrap_or(later.name),
                ty: later.ty.map(|ty| until.ty.as_ref().unwrap_or(ty)),
                adapter: until.adapter.as_ref().or(later.adapter.filter(|_| until.ty.is_none())),
                age: later.age + usize::from(until.ty.is_some()),
            };
            periods.push(earlier);
        }
        periods
    }

    pub fn period_at(&self, version: u32) -> Option<Period<'_>> {
        self.periods().into_iter().find(|period| self.is_stored() && period.versions.contains(&version))
    }

    fn steps(&self) -> impl Iterator<Item = Step> {
        let since = self.since.as_ref().map(|(step, _)| *step);
        since.into_iter().chain(self.untils.iter().map(|until| until.step)).chain(self.removed)
    }
}

impl Record {
    pub fn stored(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.fields.iter().enumerate().filter(|(_, field)| field.is_stored())
    }

    pub fn live(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.fields.iter().enumerate().filter(|(_, field)| field.is_live())
    }

    pub fn saved(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.live().filter(|(_, field)| field.is_stored())
    }

    /// The index of the field that is stored under this name in this version.
    pub fn field_named(&self, name: &Name, version: u32) -> Option<usize> {
        self.fields.iter().position(|field| {
            field
                .period_at(version)
                .is_some_and(|period| period.name.text == name.text || field.position.as_ref() == Some(&name.text))
        })
    }

    /// The index of the field that a moved one comes out of.
    pub fn holder_of(&self, moved: &Field) -> Option<usize> {
        let holder = self.field_named(moved.moved_from.first()?, moved.removed?.number - 1);
        holder.filter(|&index| !self.fields[index].has_moved())
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.fields.iter().flat_map(Field::steps).chain(self.migrations.iter().map(|(step, _)| *step))
    }
}

impl Variant {
    /// Each name and the versions that it was stored in, oldest first.
    pub fn names(&self) -> Vec<(&Name, Range<u32>)> {
        let end = self.removal.as_ref().map_or(FOREVER, |removal| removal.step.number);
        let ends = self.renames.iter().map(|(step, name)| (name, step.number)).chain([(&self.name, end)]);
        ends.scan(1, |start, (name, end)| Some((name, std::mem::replace(start, end)..end))).collect()
    }
}

impl Container {
    pub fn records(&self) -> Vec<&Record> {
        match &self.body {
            Body::Struct(record) => vec![record],
            Body::Enum(variants) => variants.iter().map(|variant| &variant.record).collect(),
        }
    }

    pub fn variants(&self) -> &[Variant] {
        match &self.body {
            Body::Struct(_) => &[],
            Body::Enum(variants) => variants,
        }
    }

    /// Every number in the attributes. A variant's own `since` is not one.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = self.records().into_iter().flat_map(Record::steps).collect();
        steps.extend(self.replaced.iter().map(|until| until.step).chain(self.oldest));
        steps.extend(self.helpers.iter().flat_map(|helper| [helper.since, helper.until]).flatten());
        for variant in self.variants() {
            steps.extend(variant.renames.iter().map(|(step, _)| *step));
            steps.extend(variant.removal.as_ref().map(|removal| removal.step));
        }
        steps
    }

    pub fn version(&self) -> u32 {
        self.steps().iter().map(|step| step.number).max().unwrap_or(1)
    }

    /// Whether the type is stored as another, and so has no history.
    pub fn is_alias(&self) -> bool {
        self.transparent.is_some() || self.adapter.is_some()
    }

    /// Every variant's names, in order of precedence: one that was given up wins over one that
    /// was taken up later, since adding a variant needs no attribute.
    pub fn variant_names(&self) -> Vec<(usize, &Name, Range<u32>)> {
        let mut names = Vec::new();
        for (index, variant) in self.variants().iter().enumerate() {
            names.extend(variant.names().into_iter().map(|(name, versions)| (index, name, versions)));
        }
        names.sort_by_key(|(_, _, versions)| versions.end);
        names
    }

    /// The variant that a removed one becomes: by its name at that step, or else by today's.
    pub fn target_of(&self, removal: &Removal) -> Option<&Variant> {
        let (names, target) = (self.variant_names(), removal.target.as_ref()?);
        let later = || {
            names.iter().filter(|(_, name, versions)| name.text == target.text && versions.end > removal.step.number)
        };
        let found = later().find(|(_, _, versions)| versions.contains(&removal.step.number)).or_else(|| later().next());
        found.map(|&(index, _, _)| &self.variants()[index])
    }

    /// The version in which this variant, or the one that it became, was removed with nothing in its place.
    pub fn dropped_in(&self, variant: &Variant) -> Option<u32> {
        let removal = variant.removal.as_ref()?;
        if removal.target.is_none() { Some(removal.step.number) } else { self.dropped_in(self.target_of(removal)?) }
    }
}

impl Name {
    pub fn of(ident: &Ident) -> Self {
        Self { text: ident.unraw().to_string(), span: ident.span() }
    }

    pub fn of_member(member: &Member) -> Self {
        match member {
            Member::Named(ident) => Self::of(ident),
            Member::Unnamed(index) => Self { text: index.index.to_string(), span: index.span },
        }
    }
}
