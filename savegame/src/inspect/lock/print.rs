//! Writing a lock file.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::model::{Body, Constructor, FIRST_LINE, Label, Lock, Record, Type, word_of};
use super::names::short;
use crate::schema::Limit;

const PREAMBLE: &str = "\
# Every shape that this game's saves have shipped with, checked by `savegame::assert_locked`.
# Commit this file. To record a release, run that test with SAVEGAME_LOCK=record.
# In a merge conflict, keep the definitions of both sides.";

pub(super) fn lock(lock: &Lock) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    lock.types.keys().for_each(|name| *counts.entry(short(name)).or_default() += 1);
    // Modules are named only where two types would otherwise share a name.
    let label = |name: &str| if counts.get(&short(name)) > Some(&1) { name.to_owned() } else { short(name) };

    let mut text = format!("{FIRST_LINE}\n{PREAMBLE}\n\n");
    for (section, root) in &lock.roots {
        let place = section.as_ref().map_or("root".to_owned(), |name| format!("section {}", quoted(name)));
        _ = writeln!(text, "{place}: {}", spell(root, &label));
    }
    for (old, new) in &lock.old_sections {
        _ = match new {
            Some(new) => writeln!(text, "renamed section {}: {}", quoted(old), quoted(new)),
            None => writeln!(text, "retired section {}", quoted(old)),
        };
    }
    let types: BTreeMap<_, _> = lock.types.iter().map(|(name, definitions)| (label(name), definitions)).collect();
    for (name, definition) in types.iter().flat_map(|(name, all)| all.iter().map(move |one| (type_name(name), one))) {
        let keyword = if let Body::Struct(_) = definition.body { "struct" } else { "enum" };
        _ = writeln!(text, "\n{keyword} {name}, version {}", definition.version);
        match &definition.body {
            Body::Struct(record) => put_record(&mut text, record, "    ", &label),
            Body::Enum(variants) => variants.iter().for_each(|(name, record)| {
                _ = writeln!(text, "    variant {}", quoted(name));
                put_record(&mut text, record, "        ", &label);
            }),
        }
    }
    text
}

fn put_record(text: &mut String, record: &Record, indent: &str, label: &dyn Fn(&str) -> String) {
    record
        .fields
        .iter()
        .for_each(|(name, field)| _ = writeln!(text, "{indent}{}: {}", quoted(name), spell(field, label)));
    record.steps.iter().for_each(|step| _ = writeln!(text, "{indent}migrate {step}"));
}

pub(super) fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn quoted(name: &str) -> String {
    if !name.is_empty() && name.chars().all(is_bare) { name.to_owned() } else { in_quotes(name) }
}

fn in_quotes(name: &str) -> String {
    let escaped =
        |c: char| if c.is_control() || "\"\\".contains(c) { c.escape_unicode().to_string() } else { c.into() };
    format!("\"{}\"", name.chars().map(escaped).collect::<String>())
}

/// A game's type may be called `Map` or `Entity`.
fn type_name(name: &str) -> String {
    if word_of(name).is_some() || ["Id", "_"].contains(&name) { in_quotes(name) } else { quoted(name) }
}

pub(super) fn spell(shape: &Type, label: &dyn Fn(&str) -> String) -> String {
    match shape {
        Type::Any => "_".to_owned(),
        Type::Derived(name) => type_name(&label(name)),
        Type::Named(inner, outer) => {
            let outer = match outer {
                Label::Type(name) => format!("as {}", quoted(name)),
                Label::Adapter(name) => format!("with {}", quoted(name)),
                Label::Limit(Limit::Capacity(capacity)) => format!("max {capacity}"),
                Label::Limit(Limit::Distinct) => "distinct".to_owned(),
                Label::Limit(Limit::NonZero) => "nonzero".to_owned(),
                Label::Holds(name, version) => format!("holds {} {version}", quoted(name)),
            };
            format!("{} {outer}", spell(inner, label))
        }
        Type::Built(constructor, parts) => built(constructor, parts.iter().map(|part| spell(part, label)).collect()),
    }
}

pub(super) fn built(constructor: &Constructor, parts: Vec<String>) -> String {
    let inside = parts.join(", ");
    match constructor {
        Constructor::Word(word) if parts.is_empty() => (*word).to_owned(),
        Constructor::Word(word) => format!("{word}<{inside}>"),
        Constructor::Id(kind) => format!("Id<{}>", quoted(kind)),
        Constructor::Array(len) => format!("[{inside}; {len}]"),
        Constructor::Tuple => format!("({inside})"),
    }
}
