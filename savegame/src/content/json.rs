//! Rename files, as modders write them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::ContentBuilder;
use super::migration::Renames;

pub(super) struct RenameFile {
    mod_name: String,
    name: String,
    path: String,
    json: Vec<u8>,
}

impl ContentBuilder {
    /// Adds a migration from the contents of a file such as `{"item": [["old", "new"]]}`.
    ///
    /// The migration is named after `path`, less its folders and `.json`. A mistake is reported by
    /// [`build`](Self::build), with that path and its line.
    pub fn add_rename_file(&mut self, mod_name: &str, path: impl AsRef<Path>, json: impl Into<Vec<u8>>) -> &mut Self {
        let path = path.as_ref();
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let name = if is_json { path.file_stem() } else { path.file_name() }.unwrap_or_default().to_string_lossy();
        let (mod_name, name, path) = (mod_name.to_owned(), name.into_owned(), path.display().to_string());
        if let Some(twin) = self.files.iter().find(|file| file.mod_name == mod_name && file.name == name) {
            self.mistakes.push(format!("{path}: `{mod_name}` already has a migration `{name}`, in {}", twin.path));
        }
        self.files.push(RenameFile { mod_name, name, path, json: json.into() });
        self
    }

    pub(super) fn with_files_parsed(mut self) -> Self {
        let kinds: Vec<_> = self.registry.kinds.keys().chain(self.registry.old_names.kinds.keys()).copied().collect();
        for file in std::mem::take(&mut self.files) {
            let renames = file.parse(&kinds).map_err(|mistake| self.mistakes.push(mistake)).unwrap_or_default();
            self.migration(&file.mod_name, &file.name);
            for (kind, pairs) in &renames {
                let kind = self.registry.old_names.kind_today(kind);
                pairs.iter().for_each(|(old, new)| self.add_rename(&file.mod_name, &file.name, kind, old, new));
            }
        }
        self
    }
}

impl RenameFile {
    fn parse(&self, kinds: &[&str]) -> Result<Renames, String> {
        if self.json.starts_with(b"\xff\xfe") || self.json.starts_with(b"\xfe\xff") {
            return Err(format!("{}: the file is UTF-16, at line 1; save it as UTF-8", self.path));
        }
        let json = self.json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.json);
        // A lone CR ends a line too, and the parser counts only LF.
        let is_lone = |index: usize| json[index] == b'\r' && json.get(index + 1) != Some(&b'\n');
        let json: Vec<u8> = (0..json.len()).map(|index| if is_lone(index) { b'\n' } else { json[index] }).collect();
        let mut parser = serde_json::Deserializer::from_slice(&json);
        let renames = parser.deserialize_map(File(kinds)).and_then(|renames| parser.end().map(|()| renames));
        renames.map_err(|error| format!("{}: {error}{}", self.path, advice(&json, &error)))
    }
}

/// The cause of a mistake for which the parser says only what it expected.
fn advice(json: &[u8], error: &serde_json::Error) -> &'static str {
    let line = json.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    match line.get(error.column().saturating_sub(1)..).unwrap_or_default() {
        _ if json.trim_ascii().is_empty() => "; the file is empty, so write `{}` or delete it",
        _ if !error.is_syntax() => "",
        [b'/' | b'#', ..] => "; JSON has no comments, so take this one out",
        [b'`', ..] => "; take out the Markdown fence",
        [b'\'', ..] | [0xe2, 0x80, 0x98..=0x9f, ..] => "; names go in straight double quotes",
        _ => "",
    }
}

// Each level is checked while it is read, which is when the parser knows the line.

struct File<'a>(&'a [&'a str]);

impl<'de> Visitor<'de> for File<'_> {
    type Value = Renames;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"item": [["old", "new"]]}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Renames, A::Error> {
        let mut renames = Renames::new();
        while let Some(kind) = map.next_key::<String>()? {
            if !self.0.contains(&&*kind) {
                let known = self.0.join("`, `");
                return Err(de::Error::custom(format_args!("`{kind}` is not a kind of content (they are `{known}`)")));
            }
            map.next_value_seed(List(Pairs(renames.entry(kind).or_default())))?;
        }
        Ok(renames)
    }
}

/// Reads a JSON list with the visitor that it holds.
struct List<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for List<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_seq(self.0)
    }
}

struct Pairs<'a>(&'a mut BTreeMap<String, String>);

impl<'de> Visitor<'de> for Pairs<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a list of pairs, such as [["old", "new"]]"#)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        while pairs.next_element_seed(List(Pair(self.0)))?.is_some() {}
        Ok(())
    }
}

struct Pair<'a>(&'a mut BTreeMap<String, String>);

impl<'de> Visitor<'de> for Pair<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a pair in brackets of its own, such as ["old", "new"]"#)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<(), A::Error> {
        let (old, new) = (pair.next_element::<String>()?, pair.next_element::<String>()?);
        let (Some(old), Some(new), None) = (old, new, pair.next_element::<IgnoredAny>()?) else {
            return Err(de::Error::custom(r#"a rename has exactly two names, as in ["old", "new"],"#));
        };
        match self.0.insert(old.clone(), new.clone()).filter(|first| *first != new) {
            Some(first) => {
                Err(de::Error::custom(format_args!("`{old}` is renamed a second time, to `{new}` after `{first}`,")))
            }
            None => Ok(()),
        }
    }
}
