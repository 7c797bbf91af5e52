//! Holding today's types to every shipped shape, by the rules that a load follows.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Root;
use super::model::{BRIDGE, Body, Constructor, Definition, Label, Lock, Record, Type};
use super::names::short;
use super::print::spell;
use super::today::structure;
use crate::schema::{Absence, Expected, ExpectedBody, ExpectedRecord, ExpectedType, too_late};

pub(super) type Roots<'a> = [Root<'a>];

#[derive(Default)]
pub(super) struct Verdict {
    /// What would stop a load.
    pub(super) breaks: Vec<String>,
    /// What would load, but is called something else, and so may mean something else.
    pub(super) renames: Vec<String>,
    /// The shapes that are not retired, under the names of the types that load them today.
    pub(super) renamed: Lock,
}

/// The nearest field above a type, which is where an attribute can go.
#[derive(Clone)]
struct Site {
    /// Such as "field `hp` of `Player`".
    place: String,
    /// How to announce a change of type, if there is a field to do it on.
    fix: Option<String>,
    /// Whether an attribute names this old type, so that the game may call it what it likes.
    is_announced: bool,
}

/// A recorded version of a type, as today's type sees it.
#[derive(Clone, Copy)]
struct Shipped {
    today: &'static ExpectedType,
    version: u32,
    /// The next version that shipped, if this is not the latest.
    successor: Option<u32>,
    /// The lowest number that no release has used.
    next: u32,
    is_announced: bool,
}

struct Checker<'a> {
    lock: &'a Lock,
    verdict: Verdict,
    seen: BTreeSet<(&'a str, TypeId, bool)>,
    /// Each table of shared objects, by its pointer's name and its objects' shape, and the type that loads it.
    tables: BTreeMap<(Option<Label>, &'a [Type]), TypeId>,
    waiting: VecDeque<(&'a str, &'static ExpectedType, bool)>,
}

pub(super) fn against(lock: &Lock, roots: &Roots<'_>) -> Verdict {
    let mut checker = Checker {
        lock,
        verdict: Verdict::default(),
        seen: BTreeSet::new(),
        tables: BTreeMap::new(),
        waiting: VecDeque::new(),
    };
    for (section, shape) in &lock.roots {
        let place = section.as_ref().map_or("the root".to_owned(), |name| format!("the section `{name}`"));
        let Some(root) = roots.iter().find(|root| root.section == section.as_deref()) else {
            checker.verdict.renames.push(format!("{place} has shipped, and is not registered under that name"));
            continue;
        };
        let shape = checker.shape(shape, (root.expected)(), &Site { place, fix: None, is_announced: false });
        checker.verdict.renamed.roots.insert((section.clone(), shape));
    }
    while let Some((name, today, is_announced)) = checker.waiting.pop_front() {
        let versions = || lock.types[name].iter().map(|definition| definition.version);
        let next = today.version.max(versions().max().unwrap_or(1).saturating_add(1));
        for Definition { version, body } in &lock.types[name] {
            let successor = versions().find(|later| later > version);
            if let Some(body) =
                checker.definition(body, Shipped { today, version: *version, successor, next, is_announced })
            {
                checker.verdict.renamed.define((today.rust_name)(), Definition { version: *version, body });
            }
        }
    }
    for problems in [&mut checker.verdict.breaks, &mut checker.verdict.renames] {
        let mut said = BTreeSet::new();
        problems.retain(|problem| said.insert(problem.clone()));
    }
    checker.verdict
}

/// Takes off the transparent types and the adapters, and returns their names, outermost first.
fn unwrap(mut expected: Expected) -> (Vec<Label>, Expected) {
    let (mut names, mut aliases) = (Vec::new(), Vec::new());
    loop {
        expected = match expected {
            Expected::Named(name, inner) if structure(&expected).is_none() => {
                names.push(Label::of(name));
                inner()
            }
            Expected::Alias(id, inner) if !aliases.contains(&id) => {
                aliases.push(id);
                inner()
            }
            bare => return (names, bare),
        };
    }
}

fn replacement(today: &ExpectedType, version: u32) -> Option<Expected> {
    today.replaced.iter().find(|(until, _)| version < *until).map(|(_, old)| old())
}

impl<'a> Checker<'a> {
    /// Returns the shape with today's names.
    fn shape(&mut self, shipped: &'a Type, expected: Expected, site: &Site) -> Type {
        let (mut bare, mut old_names) = (shipped, Vec::new());
        while let Type::Named(inner, name) = bare {
            old_names.push(name.clone());
            bare = inner;
        }
        let (names, expected) = unwrap(expected);
        if let (Type::Built(_, object), Expected::Strong(table, _) | Expected::Weak(table, _)) = (bare, &expected)
            && *self.tables.entry((old_names.last().cloned(), object)).or_insert(table.identity) != table.identity
        {
            self.verdict.breaks.push(format!(
                "{} shipped as `{}`, whose objects are shared with fields that now have another type of pointer; change \
                 them all alike, or give each field that changes `#[until]` with the old `ty` and a `convert`",
                site.place,
                spell(shipped, &short)
            ));
        }
        let renamed = match (bare, &expected) {
            (Type::Any, _) => return Type::Any,
            (Type::Derived(name), &Expected::Derived(id, today)) => self.derived(name, id, today, site),
            (Type::Built(..), Expected::Derived(_, today)) if today.oldest > 1 => return Type::Any,
            (Type::Built(..), Expected::Derived(_, today)) if !today.replaced.is_empty() => {
                return self.shape(shipped, today.replaced[0].1(), &Site { is_announced: true, ..site.clone() });
            }
            _ => match (bare, structure(&expected)) {
                (Type::Built(was, shapes), Some((is, children))) if *was == is && shapes.len() == children.len() => {
                    Type::Built(
                        is,
                        shapes.iter().zip(children).map(|(shape, child)| self.shape(shape, child(), site)).collect(),
                    )
                }
                _ => {
                    let fix = site.fix.as_deref().unwrap_or("change it back");
                    let was = spell(shipped, &short);
                    self.verdict.breaks.push(format!(
                        "{} changed type, and no longer loads the `{was}` that shipped; {fix}",
                        site.place
                    ));
                    return Type::Any;
                }
            },
        };
        if old_names != names {
            let list = |names: &[Label]| {
                let labelled =
                    names.iter().cloned().rfold(renamed.clone(), |inner, name| Type::Named(inner.into(), name));
                format!("`{}`", spell(&labelled, &short))
            };
            self.renamed(site, &list(&old_names), &list(&names));
        }
        names.into_iter().rfold(renamed, |inner, name| Type::Named(inner.into(), name))
    }

    fn renamed(&mut self, Site { place, fix, is_announced }: &Site, old: &str, new: &str) {
        let fix = fix.as_ref().map(|it| format!("; if that means something else, {it}"));
        self.verdict
            .renames
            .extend((!is_announced).then(|| format!("{place} was {old}, and is {new}{}", fix.unwrap_or_default())));
    }

    fn derived(&mut self, name: &'a str, id: TypeId, today: &'static ExpectedType, site: &Site) -> Type {
        let versions = || self.lock.types[name].iter().map(|definition| definition.version);
        if versions().all(|version| version < today.oldest) {
            return Type::Any;
        }
        let (old, new) = (short(name), short((today.rust_name)()));
        if old != new && versions().any(|version| replacement(today, version).is_none()) {
            self.renamed(site, &format!("`{old}`"), &format!("`{new}`"));
        }
        self.waiting.extend(self.seen.insert((name, id, site.is_announced)).then_some((
            name,
            today,
            site.is_announced,
        )));
        Type::Derived((today.rust_name)().to_owned())
    }

    /// Returns the definition with today's names, unless it is retired or broken.
    fn definition(&mut self, body: &'a Body, shipped: Shipped) -> Option<Body> {
        let Shipped { today, version, next, .. } = shipped;
        let name = today.name;
        let problem = match (body, &today.body, replacement(today, version).map(|old| unwrap(old).1)) {
            _ if version < today.oldest => return None,
            (_, _, Some(Expected::Derived(_, old))) => {
                return self.definition(body, Shipped { today: old, is_announced: true, ..shipped });
            }
            (_, _, Some(_)) => format!(
                "version {version} of `{name}` is not the type that its `#[until]` names; name the old definition there"
            ),
            _ if version > today.version => format!(
                "version {version} of `{name}` has shipped, but its highest number is now {}; restore the deleted \
                 attributes, or retire the versions before it with `#[save(oldest = {version})]`",
                today.version
            ),
            (Body::Struct(record), ExpectedBody::Struct(expected), _) => {
                return Some(Body::Struct(self.record(record, expected, name, shipped)));
            }
            (Body::Enum(variants), ExpectedBody::Enum(names, records), _) => {
                let variants = variants.iter().filter_map(|(variant, record)| {
                    let owner = format!("{name}::{variant}");
                    let Some(claim) = names.iter().find(|claim| claim.name == variant && claim.versions.contains(&version)) else {
                        self.verdict.breaks.push(format!(
                            "`{owner}` has shipped, and is gone; write `#[removed({next}, {variant} => ...)]` on the enum, \
                             or if it was renamed, `#[until({next}, name = \"{variant}\")]` on the variant that replaces it{}",
                            shipped.or_retire()
                        ));
                        return None;
                    };
                    Some((variant.clone(), self.record(record, &records[claim.variant as usize], &owner, shipped)))
                });
                return Some(Body::Enum(variants.collect()));
            }
            _ => format!(
                "`{name}` changed between a struct and an enum; keep the old definition as `Old{name}`, and write \
                 `#[until({next}, ty = Old{name})]` on `{name}`"
            ),
        };
        self.verdict.breaks.push(problem);
        None
    }

    fn record(&mut self, record: &'a Record, expected: &ExpectedRecord, owner: &str, shipped: Shipped) -> Record {
        let Shipped { version, next, .. } = shipped;
        let retire = shipped.or_retire();
        let mut renamed = Record { steps: record.steps.clone(), ..Record::default() };
        for field in expected.fields.iter().filter(|field| field.versions.contains(&version)) {
            let (stored, name) = (field.names.iter().find_map(|&name| record.fields.get_key_value(name)), field.name());
            let shape = match (stored, field.shape) {
                (Some((_, shape)), Some(expected)) => {
                    let fix = Some(format!("write `#[until({next}, {})]` on it{retire}", old_form(shape)));
                    let is_announced = shipped.is_announced || field.is_retyped;
                    self.shape(
                        shape,
                        expected(),
                        &Site { place: format!("field `{name}` of `{owner}`"), fix, is_announced },
                    )
                }
                (Some((_, shape)), None) if !shape.has_names() => shape.clone(),
                (None, Some(_)) if field.absence != Absence::Always => {
                    self.verdict.breaks.push(match field.absence {
                        Absence::WhenLenient => format!(
                            "field `{name}` of `{owner}` was changed under a number that has shipped, and version {version} \
                             lacks it; use a new number, as in `#[since({next})]`"
                        ),
                        _ => format!("version {version} of `{owner}` lacks field `{name}`; if it is new and not renamed, write `#[since({next})]` on it{retire}"),
                    });
                    continue;
                }
                _ => Type::Any,
            };
            renamed.fields.extend(stored.map(|(name, _)| (name.clone(), shape)));
        }
        for name in record.fields.keys().filter(|name| !expected.open && !renamed.fields.contains_key(*name)) {
            if let Some(problem) = too_late(expected, name, version) {
                self.verdict.breaks.push(format!("`{owner}` shipped with {problem}"));
                continue;
            }
            self.verdict.breaks.push(format!(
                "version {version} of `{owner}` has a field `{name}` that nothing loads; write `#[removed({next}, {name})]` \
                 on `{owner}`, or if it was renamed, `#[until({next}, name = \"{name}\")]` on the field that replaces it{retire}"
            ));
        }
        self.steps(expected.steps.unwrap_or(&record.steps), &record.steps, owner, shipped);
        renamed
    }

    fn steps(&mut self, today: &[u32], stored: &[u32], owner: &str, shipped: Shipped) {
        let count = |steps: &[u32], number: u32| steps.iter().filter(|&&step| step == number).count();
        for &step in today.iter().chain(stored).filter(|&&step| step > shipped.today.oldest && step <= shipped.version)
        {
            let (now, then) = (count(today, step), count(stored, step));
            let fix = match now > then {
                true => format!("give the new step a new number: `#[migrate({}, ...)]`", shipped.next),
                false => format!("restore the step, or retire it with `#[save(oldest = {step})]`"),
            };
            let problem = format!("`{owner}` has {now} `#[migrate({step}, ...)]`, and shipped with {then}; {fix}");
            self.verdict.breaks.extend((now != then).then_some(problem));
        }
    }
}

impl Shipped {
    /// A version before the latest stops loading when an old attribute is deleted.
    fn or_retire(&self) -> String {
        let advice =
            |oldest| format!("; if an old attribute was deleted, restore it, or write `#[save(oldest = {oldest})]`");
        self.successor.map(advice).unwrap_or_default()
    }
}

/// The option of an `until` that stands for this shape.
fn old_form(shape: &Type) -> String {
    match shape {
        Type::Named(_, Label::Adapter(name)) => format!("with = {name}"),
        Type::Named(inner, _) if matches!(**inner, Type::Built(Constructor::Word("Weak"), _)) => old_form(inner),
        Type::Named(_, Label::Type(name)) => format!("ty = {name}"),
        Type::Built(Constructor::Word(BRIDGE), _) => format!("with = {BRIDGE}"),
        _ => {
            format!("ty = {}", spell(shape, &short).replace('"', "").replace("Map<", "BTreeMap<"))
        }
    }
}
