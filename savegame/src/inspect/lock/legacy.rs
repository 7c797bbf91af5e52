//! Holding the types that a legacy parser returns to what they were. Old files never change, so neither may they.

use std::collections::BTreeSet;

use super::labels::Labels;
use super::model::{Body, Lock, Record, Type};
use super::names::short;
use super::print::spell;

struct Comparison<'a> {
    locks: [&'a Lock; 2],
    seen: BTreeSet<[&'a str; 2]>,
    changes: Vec<String>,
}

/// How today's legacy types differ from the recorded ones, names aside.
pub(super) fn changes(recorded: &Lock, today: &Lock) -> Vec<String> {
    let mut comparison = Comparison { locks: [recorded, today], seen: BTreeSet::new(), changes: Vec::new() };
    for ((_, old), (_, new)) in recorded.roots.iter().flat_map(|old| today.roots.iter().map(move |new| (old, new))) {
        comparison.shape("the root", old, new);
    }
    comparison.changes
}

impl<'a> Comparison<'a> {
    fn shape(&mut self, place: &str, old: &'a Type, new: &'a Type) {
        match (Labels::of_shipped(old).1, Labels::of_shipped(new).1) {
            (Type::Built(was, old), Type::Built(is, new)) if was == is && old.len() == new.len() => {
                old.iter().zip(new).for_each(|(old, new)| self.shape(place, old, new));
            }
            (Type::Derived(old), Type::Derived(new)) => self.derived([old, new]),
            (Type::Any, Type::Any) => {}
            _ => self.changes.push(format!("{place} was `{}`, and is `{}`", spell(old, &short), spell(new, &short))),
        }
    }

    fn derived(&mut self, names: [&'a str; 2]) {
        let [Some(old), Some(new)] = [0, 1].map(|side| self.locks[side].types[names[side]].last()) else { return };
        let (name, is_new) = (short(names[1]), self.seen.insert(names));
        match (&old.body, &new.body) {
            _ if !is_new => {}
            _ if old.version != new.version => self.changes.push(format!(
                "`{name}` was at version {}, and is at {}, so old files would skip the steps between",
                old.version, new.version
            )),
            (Body::Struct(old), Body::Struct(new)) => self.record(&name, old, new),
            (Body::Enum(old), Body::Enum(new)) => {
                for (variant, old) in old {
                    match new.get(variant) {
                        Some(new) => self.record(&format!("{name}::{variant}"), old, new),
                        None => self.changes.push(format!("`{name}::{variant}` is gone")),
                    }
                }
            }
            _ => self.changes.push(format!("`{name}` changed between a struct and an enum")),
        }
    }

    fn record(&mut self, owner: &str, old: &'a Record, new: &'a Record) {
        for name in old.fields.keys().chain(new.fields.keys()).collect::<BTreeSet<_>>() {
            let place = format!("field `{name}` of `{owner}`");
            match (old.fields.get(name), new.fields.get(name)) {
                (Some(old), Some(new)) => self.shape(&place, old, new),
                (Some(_), None) => self.changes.push(format!("{place} is gone")),
                (None, _) => self.changes.push(format!("{place} is new")),
            }
        }
        if old.steps != new.steps {
            self.changes.push(format!("`{owner}` has other `migrate` steps, which old files would skip"));
        }
    }
}
