//! The runtime's layers: each may use only those before it, and the core has no gate for a feature above it.

mod scan;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use scan::{Mention, mentions};

/// Lowest first, with the features that are the layer's own.
const LAYERS: [(&str, &[&str]); 17] = [
    ("error", &[]),
    ("limits", &[]),
    ("hints", &[]),
    ("wire", &[]),
    ("storage", &[]),
    ("schema", &[]),
    ("column", &[]),
    ("context", &[]),
    ("engine", &[]),
    ("impls", &["serde"]),
    ("references", &[]),
    ("content", &["json"]),
    ("file", &["zstd"]),
    ("sections", &[]),
    ("inspect", &[]),
    ("optional", &[]),
    ("guide", &[]),
];

fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../savegame/src")
}

fn rank(layer: &str) -> Option<usize> {
    LAYERS.iter().position(|(name, _)| *name == layer)
}

/// The rank of each name at the crate's root: the layers, and what `lib.rs` takes from them.
fn root_names() -> BTreeMap<String, usize> {
    let mut names = BTreeMap::from([("arena", "references"), ("foreign", "references"), ("__private", "impls")]);
    let lib = fs::read_to_string(sources().join("lib.rs")).unwrap();
    for export in lib.split("\npub use ").skip(1).map(|rest| rest.split_once(';').unwrap().0) {
        let layer = export.split_once("::").unwrap().0;
        let exported = export.split(',').map(|item| item.trim_end_matches(['}', '\r', '\n']));
        let exported = exported.filter_map(|item| item.rsplit([' ', ':', '{']).next());
        names.extend(exported.filter(|_| rank(layer).is_some()).map(|name| (name, layer)));
    }
    names.extend(LAYERS.map(|(layer, _)| (layer, layer)));
    names.into_iter().map(|(name, layer)| (name.to_owned(), rank(layer).unwrap())).collect()
}

/// What a file may not mention. Its `path` is from the runtime's `src`.
fn violations(path: &Path, text: &str, names: &BTreeMap<String, usize>) -> Vec<String> {
    let module = path.with_extension("");
    let layer = module.iter().next().unwrap().to_str().unwrap();
    let own = rank(layer).unwrap_or_else(|| panic!("give `{layer}` its place among the layers"));
    let is_later = |name: &str| names.get(name).is_some_and(|&other| other > own);
    let depth = module.iter().filter(|&part| part != "mod").count();
    let problems = mentions(text, depth).into_iter().filter_map(|mention| match mention {
        Mention::Path(name) => is_later(&name).then(|| format!("uses `crate::{name}`")),
        Mention::Text(name) => (rank(&name) > Some(own)).then(|| format!("spells `savegame::{name}`")),
        Mention::Feature(name) => {
            (layer != "optional" && !LAYERS[own].1.contains(&&*name)).then(|| format!("has a gate for `{name}`"))
        }
    });
    problems.map(|problem| format!("{} {problem}", path.display())).collect()
}

#[test]
fn no_layer_knows_a_later_one() {
    let (names, mut pending, mut found, mut files) = (root_names(), vec![sources()], Vec::new(), 0);
    while let Some(path) = pending.pop() {
        let inner = path.strip_prefix(sources()).unwrap();
        if inner == "lib.rs" || inner == "bin" {
            continue;
        }
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.extend(violations(inner, &fs::read_to_string(&path).unwrap(), &names));
            files += 1;
        }
    }
    assert!(files > LAYERS.len());
    found.sort();
    assert!(found.is_empty(), "move each to the layer that it belongs to:\n{}", found.join("\n"));
}

#[test]
fn each_way_up_is_found() {
    let names = root_names();
    let count = |text| violations(Path::new("engine/batch/mod.rs"), text, &names).len();
    let upward = [
        "use crate::file::Header;",
        "use crate::{Error, Saver};",
        "use crate::{error::Result, slots::{Error, Slots}};",
        "use super::super::content::Id;",
        "mod inner { fn f() { super::super::super::to_bytes(&0); } }",
        "macro_rules! m { () => { $crate::impls::f() } }",
        "fn f(name: &str) -> bool { name.starts_with(\"savegame::optional::\") }",
        "#[cfg(any(unix, feature = \"slots\"))] fn f() {}",
        "const ON: bool = cfg!(feature = \"zstd\");",
    ];
    upward.into_iter().for_each(|text| assert_eq!(count(text), 1, "{text}"));
    let allowed = [
        "use crate::{Load, schema::{file, Kind}};",
        "use super::file;",
        "mod inner { use super::super::file; }",
        "/// See [`crate::Saver`], as in `savegame::file`.\npub(crate) fn f() {}",
        "#[cfg(target_feature = \"sse\")] fn f() {}",
    ];
    allowed.into_iter().for_each(|text| assert_eq!(count(text), 0, "{text}"));
}
