//! Holding today's types to every shipped shape. The rules are the load's own, in `schema::matching`.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::labels::Labels;
use super::model::{Body, Constructor, Definition, Label, Lock, Record, Roots, Type};
use super::names::{UniqueNames, is_built_in, is_same, short, written};
use super::print::spell;
use super::spelling::old_form;
use crate::schema::{
    Absence, Advisor, DroppedVariant, Expected, ExpectedRecord, ExpectedType, FieldMatch, Kind, Limit, Match, Mismatch,
    Shape, is_removable, is_trait_object, loses_elements, match_record, match_shape,
};

#[derive(Default)]
pub(super) struct Verdict {
    /// What would stop a load.
    pub(super) breaks: Vec<String>,
    /// What would stop a load or make it wrong, unless the game knows better.
    pub(super) doubts: Vec<String>,
    /// What would load, but is called something else, and so may mean something else.
    pub(super) renames: Vec<String>,
    /// The name and the version of each definition that `oldest` has retired.
    pub(super) retired: BTreeSet<(String, u32)>,
    /// The shapes that are not retired, under the names of the types that load them today.
    pub(super) renamed: Lock,
}

/// A position in one version of a type, or in a root.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    /// Such as "field `hp` of `Player`".
    place: String,
    version: u32,
    /// Which part of each container around it.
    parts: Vec<usize>,
}

/// The nearest field above a type, which is where an attribute can go.
#[derive(Clone)]
struct Site<'a> {
    at: Position,
    /// How to announce a change of type.
    fix: String,
    /// Whether an attribute names this old type, so that the game may call it what it likes.
    is_announced: bool,
    /// Whether something around it can go, if it holds a dropped variant.
    is_held: bool,
    /// Today's transparent types around it.
    aliases: Vec<TypeId>,
    /// The shipped transparent type around it, which a `_` stands for.
    enclosing: Option<&'a Type>,
}

/// A recorded version of a type, as today's type sees it.
#[derive(Clone, Copy)]
struct Shipped {
    advisor: Advisor,
    /// The highest version that has shipped.
    latest: u32,
    /// The next version that shipped, if this is not the latest.
    successor: Option<u32>,
    is_announced: bool,
}

/// A recorded type whose definitions are yet to be checked.
struct Waiting<'a> {
    name: &'a str,
    id: TypeId,
    today: &'static ExpectedType,
    is_announced: bool,
    outer_fix: Option<String>,
    /// The place that leads to it, if nothing there can go with a dropped variant.
    unheld_at: Option<String>,
}

struct Checker<'a> {
    lock: &'a Lock,
    verdict: Verdict,
    names: UniqueNames,
    seen: BTreeSet<(&'a str, TypeId, bool, bool)>,
    waiting: VecDeque<Waiting<'a>>,
    /// Inside a type that takes no attributes, such as `Range`, what to write on the game's field that holds it.
    outer_fix: Option<String>,
    /// That of the current definition.
    unheld_at: Option<String>,
    /// Each table of shared objects, by its pointer's name and its objects' shape, and the type that loads it.
    tables: BTreeMap<(Option<Label>, &'a [Type]), TypeId>,
    /// Where each of today's types has shipped as itself.
    shipped_at: BTreeSet<(Position, TypeId)>,
    /// Where another type has shipped, which its `oldest` retires only if that was its own earlier form.
    maybe_retired: Vec<((Position, TypeId), String)>,
}

pub(super) fn against(lock: &Lock, roots: &Roots<'_>) -> Verdict {
    let mut checker = Checker {
        lock,
        verdict: Verdict::default(),
        names: UniqueNames::default(),
        seen: BTreeSet::new(),
        waiting: VecDeque::new(),
        outer_fix: None,
        unheld_at: None,
        tables: BTreeMap::new(),
        shipped_at: BTreeSet::new(),
        maybe_retired: Vec::new(),
    };
    for (section, shape) in &lock.roots {
        let place = section.as_ref().map_or("the root".to_owned(), |name| format!("the section `{name}`"));
        let Some(root) = roots.iter().find(|root| root.section == section.as_deref()) else {
            checker.verdict.doubts.push(format!("{place} has shipped, and today's root is another kind of value"));
            continue;
        };
        let fix = match section {
            Some(_) => "change it back, or make it a struct with `#[until(2, ty = Old)]`",
            None => "change it back",
        };
        let shape = checker.shape(shape, (root.expected)(), &Site::new(place, 1, fix.to_owned(), false));
        checker.verdict.renamed.roots.insert((section.clone(), shape));
    }
    while let Some(Waiting { name, id, today, is_announced, outer_fix, unheld_at }) = checker.waiting.pop_front() {
        (checker.outer_fix, checker.unheld_at) = (outer_fix, unheld_at);
        let renamed = checker.names.of(id, (today.rust_name)());
        for definition in &lock.types[name] {
            if let Some(body) = checker.definition(name, definition, Expected::Derived(id, today), is_announced) {
                checker.verdict.renamed.define(&renamed, Definition { version: definition.version, body });
            }
        }
    }
    let Checker { mut verdict, shipped_at, maybe_retired, .. } = checker;
    verdict.doubts.extend(maybe_retired.into_iter().filter(|(at, _)| !shipped_at.contains(at)).map(|(_, doubt)| doubt));
    for problems in [&mut verdict.breaks, &mut verdict.doubts, &mut verdict.renames] {
        let mut said = BTreeSet::new();
        problems.retain(|problem| said.insert(problem.clone()));
    }
    verdict
}

/// Matches a struct or an enum with the type that reads it, past any `until` on the types. Says if there was one.
pub(super) fn match_definition(stored: &Shape, mut expected: Expected) -> (Result<Match, Mismatch>, bool) {
    let mut is_replaced = false;
    loop {
        match match_shape(stored, false, &expected) {
            Ok(Match::Replaced(old)) => (expected, is_replaced) = (Labels::of_expected(old()).2, true),
            outcome => return (outcome, is_replaced),
        }
    }
}

impl<'a> Checker<'a> {
    /// Returns the shape with today's names.
    fn shape(&mut self, shipped: &'a Type, expected: Expected, site: &Site<'a>) -> Type {
        let (is_held, loses_elements) = (site.is_held || is_removable(&expected), loses_elements(&expected));
        let ((old, bare), (mut new, aliases, expected)) = (Labels::of_shipped(shipped), Labels::of_expected(expected));
        let is_inside_itself = aliases.iter().any(|alias| site.aliases.contains(alias));
        let mut site = Site { aliases: [&site.aliases[..], &aliases].concat(), is_held, ..site.clone() };
        let renamed = match (bare, site.enclosing) {
            (Type::Derived(name), _) => self.derived(shipped, name, &expected, &site),
            (Type::Built(constructor, parts), _) => {
                match match_shape(&constructor.shape(parts.len()), constructor.is_bridge(), &expected) {
                    Ok(Match::Replaced(old)) => {
                        return self.shape(shipped, old(), &Site { is_announced: true, ..site });
                    }
                    Ok(Match::Struct(..) | Match::Enum(..)) => bare.clone(),
                    Ok(Match::Pointer(table, object)) => {
                        if *self.tables.entry((old.names.last().cloned(), parts)).or_insert(table.identity)
                            != table.identity
                        {
                            self.split_table(shipped, &site);
                        }
                        site.is_held |= matches!(expected, Expected::Weak(..));
                        Type::Built(constructor.clone(), self.parts(parts, &[object], &site))
                    }
                    Ok(Match::Parts(expected)) => {
                        site.is_held |= loses_elements;
                        site.enclosing = (!old.names.is_empty()).then_some(bare).or(site.enclosing);
                        Type::Built(constructor.clone(), self.parts(parts, &expected, &site))
                    }
                    Err(_) => self.retyped(shipped, &expected, &site),
                }
            }
            (_, Some(enclosing)) if !is_inside_itself && has_oldest(&expected).is_none() => {
                self.shape(enclosing, expected, &Site { is_announced: true, ..site });
                return Type::Any;
            }
            _ => Type::Any,
        };
        if renamed == Type::Any {
            return renamed;
        }
        self.compare_labels(&old, &new, &renamed, &site);
        if self.lock.has_limits {
            new.limits = old.limits;
        }
        new.around(renamed)
    }

    fn parts(&mut self, shipped: &'a [Type], expected: &[fn() -> Expected], site: &Site<'a>) -> Vec<Type> {
        let parts = shipped.iter().zip(expected).enumerate().map(|(position, (shipped, expected))| {
            let mut site = site.clone();
            site.at.parts.push(position);
            self.shape(shipped, expected(), &site)
        });
        parts.collect()
    }

    /// The advice for a problem in the current definition, which is `own` if that can take an attribute.
    fn fix(&self, own: String) -> String {
        self.outer_fix.clone().unwrap_or(own)
    }

    fn split_table(&mut self, shipped: &Type, site: &Site<'_>) {
        self.verdict.breaks.push(format!(
            "{} shipped as `{}`, whose objects are shared with fields that now have another type of pointer; {}",
            site.at.place,
            spell(shipped, &written),
            Advisor::SPLIT_TABLE
        ));
    }

    fn retyped(&mut self, shipped: &Type, expected: &Expected, Site { at, fix, .. }: &Site<'_>) -> Type {
        let was = spell(shipped, &written);
        let mut problem = format!("{} changed type, and no longer loads the `{was}` that shipped; {fix}", at.place);
        if let (Type::Built(Constructor::Id(kind), _), Expected::Id(..)) = (Labels::of_shipped(shipped).1, expected) {
            problem = format!("{problem}; {}", Advisor::renamed_kind(kind));
        }
        match has_oldest(expected) {
            Some(id) => self.maybe_retired.push(((at.clone(), id), problem)),
            None => self.verdict.breaks.push(problem),
        }
        Type::Any
    }

    fn compare_labels(&mut self, old: &Labels, new: &Labels, shape: &Type, site: &Site<'_>) {
        let Site { at: Position { place, .. }, fix, .. } = site;
        if !new.has_names_of(old) {
            let named =
                |labels: &Labels| Labels { names: labels.names.clone(), ..Labels::default() }.around(shape.clone());
            self.renamed(site, &spell(&named(old), &written), &spell(&named(new), &written));
        }
        if !self.lock.has_limits {
            return;
        }
        if let Some(limit) = new.stricter_than(old) {
            let refused = match limit {
                Limit::Capacity(capacity) => format!("a length over {capacity}"),
                Limit::Distinct => "an element twice".to_owned(),
                Limit::NonZero => "a zero".to_owned(),
            };
            self.verdict
                .breaks
                .push(format!("{place} may have {refused} in a save, which today's type refuses; {fix}"));
        }
        if let Some((name, version)) = new.newer_than(old) {
            self.verdict.doubts.push(format!(
                "{place} stores `{name}` through serde, which passes over its attributes up to version {version}; take \
                 the field off the bridge with `#[until(N, ty = Old, with = Serde)]`, where `Old` is a copy of the type \
                 that shipped"
            ));
        }
    }

    fn renamed(&mut self, Site { at, fix, is_announced, .. }: &Site<'_>, old: &str, new: &str) {
        let problem = format!("{} was `{old}`, and is `{new}`; if that means something else, {fix}", at.place);
        self.verdict.renames.extend((!is_announced).then_some(problem));
    }

    fn derived(&mut self, shipped: &Type, name: &'a str, expected: &Expected, site: &Site<'_>) -> Type {
        let &Expected::Derived(id, today) = expected else { return self.retyped(shipped, expected, site) };
        let (mut is_retired, mut is_replaced) = (true, true);
        for definition in &self.lock.types[name] {
            let outcome = match_definition(&definition.shape(), Expected::Derived(id, today));
            if let (Err(Mismatch::Bridge), false) = outcome {
                return self.retyped(shipped, expected, site);
            }
            is_retired &= matches!(outcome.0, Err(Mismatch::TooOld(_)));
            is_replaced &= outcome.1;
        }
        let is_renamed = !is_replaced && !is_same(name, (today.rust_name)());
        // A type that has shipped beside this one is not this one under a new name.
        let is_another = || self.lock.types.keys().any(|known| is_same(known, (today.rust_name)()));
        if is_retired && is_renamed && is_another() {
            return self.retyped(shipped, expected, site);
        }
        if is_renamed {
            self.renamed(site, &written(name), &written((today.rust_name)()));
        }
        self.shipped_at.insert((site.at.clone(), id));
        if self.seen.insert((name, id, site.is_announced, site.is_held)) {
            let outer_fix =
                is_built_in((today.rust_name)()).then(|| self.fix(format!("for {}, {}", site.at.place, site.fix)));
            let unheld_at = (!site.is_held).then(|| site.at.place.clone());
            self.waiting.push_back(Waiting { name, id, today, is_announced: site.is_announced, outer_fix, unheld_at });
        }
        if is_retired { Type::Any } else { Type::Derived(self.names.of(id, (today.rust_name)())) }
    }

    /// Returns the definition with today's names, unless it is retired or broken.
    fn definition(
        &mut self,
        name: &str,
        definition: &'a Definition,
        today: Expected,
        is_announced: bool,
    ) -> Option<Body> {
        let (version, versions) = (definition.version, self.lock.types[name].iter().map(|other| other.version));
        let (latest, successor) =
            (versions.clone().max().unwrap_or(1), versions.clone().find(|&later| later > version));
        let (outcome, is_replaced) = match_definition(&definition.shape(), today);
        let (name, is_announced) = (short(name), is_announced || is_replaced);
        let shipped =
            |derived| Shipped { advisor: Advisor::new(derived, version, latest), latest, successor, is_announced };
        let problem = match (outcome, &definition.body) {
            (Ok(Match::Struct(derived, expected)), Body::Struct(record)) => {
                return Some(Body::Struct(self.record(record, expected, shipped(derived))));
            }
            (Ok(Match::Enum(derived, expected)), Body::Enum(variants)) => {
                let variants = variants.iter().filter_map(|(variant, record)| {
                    let mut shipped = shipped(derived);
                    let Some((claim, expected)) = expected.find(variant, version) else {
                        if is_trait_object(derived.name) {
                            // No attribute removes an implementor, so only the game can say that its saves are retired.
                            let (name, fix) = (derived.name, Advisor::unknown_implementor(variant));
                            let doubt =
                                format!("the implementor `{variant}` of `{name}` has shipped, and is gone; {fix}");
                            self.verdict.doubts.push(doubt);
                            return None;
                        }
                        let (fix, retire) =
                            (self.fix(Advisor::unknown_variant(variant, shipped.advisor.next)), shipped.or_retire());
                        self.verdict
                            .breaks
                            .push(format!("`{}::{variant}` has shipped, and is gone; {fix}{retire}", derived.name));
                        return None;
                    };
                    shipped.advisor.variant = Some(claim.name);
                    if let Some((place, dropped)) = self.unheld_at.as_ref().zip(expected.dropped_in) {
                        let problem = DroppedVariant { variant: shipped.advisor, version: dropped.version }.unheld();
                        self.verdict.breaks.push(format!("in {place}, {problem}"));
                    }
                    Some((variant.clone(), self.record(record, expected, shipped)))
                });
                return Some(Body::Enum(variants.collect()));
            }
            (Err(Mismatch::TooOld(_)), _) => {
                self.verdict.retired.insert((name, version));
                return None;
            }
            (Err(Mismatch::TooNew(derived)), _) => format!(
                "version {version} of `{}` has shipped, but its highest number is now {}; restore the deleted \
                 attributes, or retire the versions before it with `#[save(oldest = {version})]`",
                derived.name, derived.version
            ),
            (Err(Mismatch::Rewritten(derived)), _) => {
                format!(
                    "`{}` changed between a struct and an enum; {}",
                    derived.name,
                    self.fix(shipped(derived).advisor.rewritten())
                )
            }
            _ => format!(
                "version {version} of `{name}` is not the type that its `#[until]` names; name the old definition there"
            ),
        };
        self.verdict.breaks.push(problem);
        None
    }

    fn record(&mut self, record: &'a Record, expected: &'static ExpectedRecord, shipped: Shipped) -> Record {
        let (owner, retire) = (shipped.advisor, shipped.or_retire());
        let (version, stored) = (owner.version, Vec::from_iter(&record.fields));
        let shape = Shape {
            fields: record.fields.keys().map(|name| name.clone().into()).collect(),
            steps: record.steps.clone(),
            ..Shape::new(Kind::Struct)
        };
        let found = match_record(&shape, version, owner.derived, expected, false);
        let mut renamed = Record { steps: record.steps.clone(), ..Record::default() };
        for field in &found.fields {
            renamed.fields.extend(match *field {
                FieldMatch::Read { position, index, shape } => {
                    let ((name, old), field) = (stored[position], &expected.fields[index]);
                    let fix = self.fix(owner.retyped_field(field.name(), &old_form(old)) + &retire);
                    let place = format!("field `{}` of `{owner}`", field.name());
                    let site = Site::new(place, version, fix, shipped.is_announced || field.is_retyped);
                    Some((name.clone(), self.shape(old, shape(), &Site { is_held: self.unheld_at.is_none(), ..site })))
                }
                FieldMatch::Dropped { position } => {
                    Some((stored[position].0.clone(), stored[position].1.without_names()))
                }
                FieldMatch::Defaulted { .. } => None,
            });
        }
        let missing = found.missing.iter().map(|field| {
            let (name, fix) = (field.name(), self.fix(owner.missing_field(field, !found.unknown.is_empty())));
            match field.absence {
                Absence::WhenLenient => format!("field `{name}` of `{owner}` is not in version {version}; {fix}"),
                _ => format!("version {version} of `{owner}` lacks field `{name}`; {fix}{retire}"),
            }
        });
        let unknown = found.unknown.iter().map(|&position| {
            let (name, fix) =
                (stored[position].0, self.fix(owner.unknown_field(stored[position].0, expected, &found.missing)));
            format!("version {version} of `{owner}` has a field `{name}` that nothing loads; {fix}{retire}")
        });
        let steps = found.changed_steps.map(|steps| owner.changed_steps(steps));
        let breaks: Vec<_> = missing.chain(unknown).chain(steps).collect();
        self.verdict.breaks.extend(breaks);
        self.verdict.breaks.extend(super::moved::breaks(self.lock, record, expected, owner, shipped.latest));
        renamed
    }
}

/// The identity of a type that has retired some of its past.
fn has_oldest(expected: &Expected) -> Option<TypeId> {
    match *expected {
        Expected::Derived(id, today) if today.oldest > 1 => Some(id),
        _ => None,
    }
}

impl Site<'_> {
    fn new(place: String, version: u32, fix: String, is_announced: bool) -> Self {
        Self {
            at: Position { place, version, parts: Vec::new() },
            fix,
            is_announced,
            is_held: false,
            aliases: Vec::new(),
            enclosing: None,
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
