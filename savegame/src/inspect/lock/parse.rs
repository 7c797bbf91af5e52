//! Reading a lock file, which people merge and editors re-save.

use std::str::FromStr;

use super::model::{Body, Constructor, Definition, FIRST_LINE, Label, Lock, Record, Type, word_of};
use super::print::is_bare;
use crate::schema::Limit;

/// That of a file with no limits or bridged types.
const FORMAT_1: &str = "savegame lock file, format 1";

const DEEPEST: usize = 200;

type Parsed<T> = Result<T, String>;

pub(super) fn lock(bytes: &[u8]) -> Parsed<Lock> {
    let text = str::from_utf8(bytes).map_err(|_| "the file is not UTF-8; save it as that, or restore it from git")?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(str::trim).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let mut reader = Reader::default();
    match lines.next().map(|(line, _)| line.split_whitespace().collect::<Vec<_>>().join(" ")).as_deref() {
        Some(FIRST_LINE) => reader.lock.has_limits = true,
        Some(FORMAT_1) => {}
        Some(line) if line.starts_with(FORMAT_1.trim_end_matches('1')) => {
            return Err("a later release of savegame wrote this lock file; update the dependency".to_owned());
        }
        _ => return Err(format!("this is not a lock file, which starts `{FIRST_LINE}`; restore it from git")),
    }
    for (line, number) in lines {
        reader.line(&mut Line(line)).map_err(|problem| format!("line {number}: {problem}"))?;
    }
    reader.close();
    if let Some(name) = reader.mentioned.iter().find(|name| !reader.lock.types.contains_key(*name)) {
        return Err(format!("`{name}` is used, and has no definition; restore the file from git"));
    }
    match reader.lock.roots.is_empty() && reader.lock.old_sections.is_empty() {
        true => Err("the file has no `root` or `section` line; restore it from git".to_owned()),
        false => Ok(reader.lock),
    }
}

#[derive(Default)]
struct Reader {
    lock: Lock,
    open: Option<(String, Definition)>,
    variant: Option<String>,
    mentioned: Vec<String>,
}

impl Reader {
    fn close(&mut self) {
        self.variant = None;
        self.open.take().into_iter().for_each(|(name, definition)| _ = self.lock.define(&name, definition));
    }

    fn record(&mut self) -> Parsed<&mut Record> {
        match (self.open.as_mut().map(|(_, definition)| &mut definition.body), &self.variant) {
            (Some(Body::Struct(record)), _) => Ok(record),
            (Some(Body::Enum(variants)), Some(name)) => Ok(variants.entry(name.clone()).or_default()),
            _ => Err("this belongs under a `struct` or a `variant` line".to_owned()),
        }
    }

    /// Indentation means nothing: a keyword is a field's name only if a colon follows it.
    fn line(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        if ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marker| line.0.starts_with(marker)) {
            return Err(
                "this is a merge conflict; keep the definitions of both sides, and delete the markers".to_owned()
            );
        }
        let name = line.name()?;
        match (&*name, line.eat(":")) {
            ("root", true) if self.open.is_none() => {
                _ = self.lock.roots.insert((None, line.shape(0, &mut self.mentioned)?))
            }
            (_, true) => {
                let shape = line.shape(0, &mut self.mentioned)?;
                if self.record()?.fields.insert(name.clone(), shape).is_some() {
                    return Err(format!("`{name}` is listed twice; give each side of a merge its own definition"));
                }
            }
            ("section", _) => {
                let section = line.name()?;
                line.expect(":")?;
                self.lock.roots.insert((Some(section), line.shape(0, &mut self.mentioned)?));
            }
            ("renamed" | "retired", _) => {
                let old = line.expect("section").and_then(|()| line.name())?;
                let new = (name == "renamed").then(|| line.expect(":").and_then(|()| line.name())).transpose()?;
                self.lock.old_sections.insert((old, new));
            }
            ("struct" | "enum", _) => {
                self.close();
                let body =
                    if name == "enum" { Body::Enum(Default::default()) } else { Body::Struct(Record::default()) };
                let name = line.name()?;
                line.expect(",").and_then(|()| line.expect("version"))?;
                self.open = Some((name, Definition { version: line.version()?, body }));
            }
            ("variant", _) if matches!(self.open, Some((_, Definition { body: Body::Enum(_), .. }))) => {
                self.variant = Some(line.name()?);
                self.record()?;
            }
            ("migrate", _) => {
                let steps = &mut self.record()?.steps;
                steps.push(line.version()?);
                steps.sort();
            }
            _ => return Err(format!("expected `:` after `{name}`")),
        }
        if line.0.is_empty() { Ok(()) } else { Err(line.unexpected("the end of the line")) }
    }
}

/// What is left of a line. It never starts with a space.
struct Line<'a>(&'a str);

impl Line<'_> {
    fn unexpected(&self, wanted: &str) -> String {
        if self.0.is_empty() {
            format!("expected {wanted}")
        } else {
            format!("expected {wanted}, and found `{:.40}`", self.0)
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn name(&mut self) -> Parsed<String> {
        let (name, rest) = match self.0.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').and_then(|(name, rest)| Some((unescaped(name)?, rest))),
            None => Some(self.0.split_at(self.0.find(|c| !is_bare(c)).unwrap_or(self.0.len())))
                .filter(|(name, _)| !name.is_empty())
                .map(|(name, rest)| (name.to_owned(), rest)),
        }
        .ok_or_else(|| self.unexpected("a name"))?;
        self.0 = rest.trim_start();
        Ok(name)
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let problem = self.unexpected("a number");
        self.name().ok().and_then(|digits| digits.parse().ok()).ok_or(problem)
    }

    fn version(&mut self) -> Parsed<u32> {
        self.number().map(std::num::NonZeroU32::get)
    }

    fn shape(&mut self, mut depth: usize, mentioned: &mut Vec<String>) -> Parsed<Type> {
        let within_depth =
            |depth| if depth < DEEPEST { Ok(depth + 1) } else { Err("types nest too deeply".to_owned()) };
        let mut shape = self.unnamed_shape(within_depth(depth)?, mentioned)?;
        while let Some(label) = self.label()? {
            (shape, depth) = (Type::Named(shape.into(), label), within_depth(depth)?);
        }
        Ok(shape)
    }

    fn label(&mut self) -> Parsed<Option<Label>> {
        Ok(Some(match () {
            () if self.eat("as") => Label::Type(self.name()?),
            () if self.eat("with") => Label::Adapter(self.name()?),
            () if self.eat("max") => Label::Limit(Limit::Capacity(self.number()?)),
            () if self.eat("distinct") => Label::Limit(Limit::Distinct),
            () if self.eat("nonzero") => Label::Limit(Limit::NonZero),
            () if self.eat("holds") => Label::Holds(self.name()?, self.version()?),
            () => return Ok(None),
        }))
    }

    fn unnamed_shape(&mut self, depth: usize, mentioned: &mut Vec<String>) -> Parsed<Type> {
        let mut list = |line: &mut Self, end: &str| {
            let mut children = Vec::new();
            while !line.eat(end) {
                children.first().map_or(Ok(()), |_| line.expect(","))?;
                children.push(line.shape(depth, mentioned)?);
            }
            Ok::<_, String>(children)
        };
        if self.eat("(") {
            return Ok(Type::Built(Constructor::Tuple, list(self, ")")?));
        }
        if self.eat("[") {
            let array = (list(self, ";")?, Constructor::Array(self.number()?));
            return self.expect("]").map(|()| Type::Built(array.1, array.0));
        }
        let (is_quoted, name) = (self.0.starts_with('"'), self.name()?);
        match (is_quoted, &*name, word_of(&name)) {
            (false, "_", _) => Ok(Type::Any),
            (false, "Id", _) => {
                let kind = self.expect("<").and_then(|()| self.name())?;
                self.expect(">").map(|()| Type::Built(Constructor::Id(kind), Vec::new()))
            }
            (false, _, Some((word, count))) => {
                let children = if self.eat("<") { list(self, ">")? } else { Vec::new() };
                let is_whole = children.len() == count;
                is_whole
                    .then_some(Type::Built(Constructor::Word(word), children))
                    .ok_or(format!("`{word}` takes {count} types"))
            }
            _ => {
                mentioned.push(name.clone());
                Ok(Type::Derived(name))
            }
        }
    }
}

fn unescaped(text: &str) -> Option<String> {
    let mut pieces = text.split("\\u{");
    let mut name = pieces.next()?.to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_once('}')?;
        name.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        name.push_str(rest);
    }
    Some(name)
}
