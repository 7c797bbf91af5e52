//! How many of a run's families used each type, attribute and change.

use std::collections::{BTreeMap, BTreeSet};

use savegame_generated::generate::source;
use savegame_generated::model::catalog::{self, Builtin};
use savegame_generated::model::{Family, Release, Ty};

/// Each is looked for in a family's source.
const ATTRIBUTES: &[&str] = &[
    "#[since(",
    "default = ",
    "#[until(",
    "name = ",
    "ty = ",
    ", with = ",
    "with = _",
    "convert = into_vec",
    "convert = |old|",
    "convert = |old, _cx|",
    "ty = Old",
    "#[removed(",
    "#[migrate(",
    "|_cx|",
    "#[target]",
    "#[save(skip)]",
    "#[save(skip = ",
    "#[save(optional)]",
    "#[save(with = ",
    "#[save(serde)]",
    "#[save(transparent)]",
    "#[save(with = As<(",
    "#[save(remote",
    "#[save(merge",
    "#[save(on_load",
    "#[save(helper = ",
    ", since = ",
    ", until = ",
    "helper(_",
    "#[save(oldest",
    "note_drops!",
    "rc::Weak",
    "sync::Weak",
    "pub struct f32",
    "pub struct String",
];

type Counts = BTreeMap<String, usize>;

pub fn print(families: impl Iterator<Item = Family>) {
    let unused = |builtins: &[&[Builtin]]| builtins.iter().copied().flatten().map(|it| (it.label(), 0)).collect();
    let (mut leaves, mut containers): (Counts, Counts) =
        (unused(&[catalog::LEAVES]), unused(&[catalog::CONTAINERS, catalog::SPECIAL]));
    let mut attributes: Counts = ATTRIBUTES.iter().map(|&attribute| (attribute.to_owned(), 0)).collect();
    let (mut recursion, mut declared, mut undeclared) = Default::default();
    for family in families {
        let (releases, source) = (&family.releases, source(&family));
        let builtins = releases.iter().flat_map(|release| release.terms(&release.root)).filter_map(Ty::builtin);
        let (plain, generic): (Vec<_>, Vec<_>) = builtins.partition(|builtin| builtin.needs.is_empty());
        count(&mut leaves, plain.into_iter().map(Builtin::label));
        count(&mut containers, generic.into_iter().map(Builtin::label));
        count(&mut attributes, ATTRIBUTES.iter().copied().filter(|attribute| source.contains(attribute)));
        count(&mut recursion, releases.iter().flat_map(recursions));
        count(&mut declared, releases.iter().flat_map(|release| release.changes.iter().copied()));
        count(&mut undeclared, family.undeclared.changes.iter().copied());
    }
    let sections = [
        ("Leaves", leaves),
        ("Containers, pointers and adapters", containers),
        ("Attributes and other source", attributes),
        ("Recursion", recursion),
        ("Declared changes", declared),
        ("Undeclared changes", undeclared),
    ];
    for (title, counts) in sections {
        println!("\n{title}, by the number of families:");
        let cells: Vec<_> = counts.iter().map(|(name, count)| format!("{count:5} {name:34}")).collect();
        cells.chunks(3).for_each(|row| println!("{}", row.concat().trim_end()));
    }
}

fn count(counts: &mut Counts, used: impl Iterator<Item = impl Into<String>>) {
    for name in BTreeSet::from_iter(used.map(Into::into)) {
        *counts.entry(name).or_default() += 1;
    }
}

/// What each cycle of types passes through.
fn recursions(release: &Release) -> Vec<String> {
    let mut found = Vec::new();
    for def in release.reachable(&release.root) {
        let terms = release.defs[def].types().into_iter().flat_map(Ty::terms);
        for term in terms.filter(|term| release.reachable(term).contains(&def)) {
            found.extend(match term.builtin() {
                Some(builtin) => builtin.is(catalog::HEAP).then(|| format!("through {}", builtin.label())),
                None => Some(if term.def() == Some(def) { "direct" } else { "mutual" }.to_owned()),
            });
        }
    }
    found
}
