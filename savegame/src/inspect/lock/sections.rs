//! Following each shipped section to the name that it has today.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Body, Definition, Lock, Roots, Type};
use crate::schema::OldSections;

/// Puts the shipped shapes under today's names, drops the retired ones, and adds the old names to the lock.
/// Returns the changes that would leave an old save's section unloaded, or load it as another.
pub(super) fn follow(lock: &mut Lock, roots: &Roots<'_>, old: &OldSections) -> Vec<String> {
    if roots.iter().any(|root| root.section.is_none()) {
        return Vec::new();
    }
    split_root(lock);
    let is_registered = |name: &str| roots.iter().any(|root| root.section == Some(name));
    let mut problems = BTreeSet::new();

    for (name, then) in &lock.old_sections {
        let expected = then.as_deref().and_then(|then| old.today(then));
        if old.today(name).is_some_and(|today| Some(today) != expected) {
            let call = then.as_ref().map_or(format!("retire({name:?})"), |new| format!("renamed({name:?}, {new:?})"));
            problems.insert(format!(
                "`{call}` has shipped, and old saves still have the section `{name}`; put that call back"
            ));
        }
    }

    // The shipped section that each of today's comes from.
    let mut sources = BTreeMap::new();
    for (section, shape) in std::mem::take(&mut lock.roots) {
        let Some(name) = section else {
            lock.roots.insert((None, shape));
            continue;
        };
        let Some(today) = old.today(&name) else { continue };
        if !is_registered(today) {
            problems.insert(match today == name {
                true => format!(
                    "the section `{name}` has shipped, and is not registered under that name; call `renamed({name:?}, \
                     \"new\")`, or `retire({name:?})` to drop it from old saves, or register what reads it, such as a \
                     migration"
                ),
                false => format!("the section `{name}` is renamed to `{today}`, which is not registered; register it"),
            });
            continue;
        }
        // A merge of two lock files can list a section under both of its names.
        if lock.old_sections.iter().all(|(known, _)| *known != name) {
            let other = sources.entry(today.to_owned()).or_insert_with(|| name.clone());
            if *other != name {
                problems.insert(format!(
                    "the sections `{other}` and `{name}` have shipped side by side, and only one can load as `{today}`; \
                     give the renamed one a name of its own"
                ));
            }
        }
        lock.roots.insert((Some(today.to_owned()), shape));
    }

    let declared = old.0.keys().map(|name| (&**name, old.today(name)));
    let declared = declared.filter(|(_, today)| today.is_none_or(is_registered));
    lock.old_sections = declared.map(|(name, today)| (name.to_owned(), today.map(str::to_owned))).collect();
    problems.into_iter().collect()
}

/// A root struct of version 1 loads as sections, one for each field.
fn split_root(lock: &mut Lock) {
    let fields = |definition: &Definition| match &definition.body {
        Body::Struct(record) if definition.version == 1 => Some(record.fields.clone()),
        _ => None,
    };
    for root in lock.roots.clone() {
        if let (None, Type::Derived(name)) = &root
            && let Some(fields) = lock.types[name].iter().map(fields).collect::<Option<Vec<_>>>()
        {
            lock.roots.remove(&root);
            lock.roots.extend(fields.into_iter().flatten().map(|(name, shape)| (Some(name), shape)));
        }
    }
}
