//! A whole document: the header, the value, the shared objects and the schema.

use std::collections::BTreeMap;
use std::io::Write;

use super::dump::Dumper;
use super::pack::Packer;
use super::scalars::{read_reference, write_text};
use super::schema::{read_schema, schema};
use super::source::{Json, Object};
use super::{separate, write_key, write_tree};
use crate::cli::check::check;
use crate::cli::progress::Bar;
use crate::context::Version;
use crate::engine::{Node, Role};
use crate::error::{Error, ErrorKind, Result};
use crate::file::encode::Encoder;
use crate::file::header::{CONTENT, GAME, HeaderView, METADATA};
use crate::file::{Header, Outline};
use crate::inspect::{Item, SaveFile};
use crate::limits::Limits;
use crate::schema::Awaited;
use crate::slots::label::{Label, SLOT};
use crate::slots::sealed::Sealed;
use crate::wire::Input;

/// The version of this form.
const FORM: u32 = 1;

/// The header's sections that are saves themselves.
const NESTED: [(u64, &str); 2] = [(CONTENT, "content"), (METADATA, "metadata")];

/// Starts a member of an object that is indented by `indent`.
fn member(out: &mut dyn Write, is_first: &mut bool, indent: usize, name: &str) -> Result<()> {
    separate(out, std::mem::take(is_first), Some(indent + 1))?;
    Ok(write_key(out, name)?)
}

fn end_object(out: &mut dyn Write, is_empty: bool, indent: usize) -> Result<()> {
    separate(out, true, Some(indent).filter(|_| !is_empty))?;
    Ok(out.write_all(b"}")?)
}

pub(in crate::optional::cli) fn write_document(save: &SaveFile, out: &mut dyn Write, bar: &mut Bar) -> Result<()> {
    write!(out, "{{\n  \"savegame\": {FORM},")?;
    write_body(save, out, 0, bar)?;
    member(out, &mut false, 0, "header")?;
    write_header(save, out)?;
    end_object(out, false, 0)
}

fn write_body(save: &SaveFile, out: &mut dyn Write, indent: usize, bar: &mut Bar) -> Result<()> {
    let mut walk = save.walk();
    walk.root()?;
    let is_graph = walk.item() == Item::Graph;
    if is_graph {
        walk.child(1)?;
    }
    member(out, &mut true, indent, "value")?;
    let mut dumper = Dumper::new(&mut walk, out, bar);
    dumper.value(indent + 1)?;
    if is_graph {
        member(dumper.out, &mut false, indent, "objects")?;
        write_objects(&mut dumper, indent + 1)?;
    }
    walk.finish()?;
    member(out, &mut false, indent, "schema")?;
    Ok(write_tree(out, &schema(&save.0.outline.layout().schema), indent + 1)?)
}

fn write_objects(dumper: &mut Dumper<'_, '_>, indent: usize) -> Result<()> {
    let mut is_first = true;
    dumper.out.write_all(b"[")?;
    while let Some(Node { index, role: Role::Object { table, awaited }, .. }) = dumper.walk.child(1)? {
        separate(dumper.out, std::mem::take(&mut is_first), Some(indent + 1))?;
        let awaited = match awaited {
            Awaited::No => "",
            Awaited::Weakly => r#" "awaited": true,"#,
            Awaited::Strongly => r#" "cycle": true,"#,
        };
        write!(dumper.out, r##"{{"id": "#{index}", "table": {table},{awaited} "value": "##)?;
        dumper.value(indent + 1)?;
        dumper.out.write_all(b"}")?;
    }
    separate(dumper.out, true, Some(indent).filter(|_| !is_first))?;
    Ok(dumper.out.write_all(b"]")?)
}

fn write_header(save: &SaveFile, out: &mut dyn Write) -> Result<()> {
    let mut is_first = true;
    out.write_all(b"{")?;
    if let Some((game, version)) = save.header().game().zip(save.header().game_version()) {
        for (name, text) in [("game", game), ("version", &version.to_string())] {
            member(out, &mut is_first, 1, name)?;
            write_text(out, text)?;
        }
    }
    let mut others = serde_json::Map::new();
    let header = HeaderView::parse(&mut Input(&save.0.bytes), save.0.outline.limits())?;
    for (tag, section) in BTreeMap::from_iter(header.sections()).into_iter().filter(|&(tag, _)| tag != GAME) {
        let Some((_, name)) = NESTED.into_iter().find(|&(nested, _)| nested == tag) else {
            others.insert(tag.to_string(), section.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into());
            continue;
        };
        member(out, &mut is_first, 1, name)?;
        out.write_all(b"{")?;
        let nested = SaveFile::from_bytes(section, *save.0.outline.limits());
        nested
            .and_then(|nested| write_body(&nested, out, 2, &mut Bar::hidden()))
            .map_err(|error| error.in_field(name).in_field("header"))?;
        end_object(out, false, 2)?;
    }
    if !others.is_empty() {
        member(out, &mut is_first, 1, "sections")?;
        write_tree(out, &others.into(), 2)?;
    }
    end_object(out, is_first, 1)
}

/// Builds the save, and checks it as `verify` would.
pub(in crate::optional::cli) fn read_document(text: &str, limits: Limits) -> Result<SaveFile> {
    let not_a_dump =
        || Error::invalid("this is not a whole dump; `pack` takes what `savegame dump` prints without `--path`");
    let whole = Json::parse(text)?;
    let mut document = if whole.is_object() { whole.object()? } else { return Err(not_a_dump()) };
    if document.read_any("savegame", Json::integer::<u32>)?.ok_or_else(not_a_dump)? != FORM {
        return Err(Error::new(
            ErrorKind::TooNew,
            "another version of the command wrote this dump; pack it with that one",
        ));
    }
    let (header, sections) =
        document.read_any("header", |header| read_header(header.object()?, limits))?.unwrap_or_default();
    let save = read_body(document, header, limits, &mut Bar::new("packing"))?;
    if sections.is_empty() { Ok(save) } else { add_sections(save, sections, limits) }
}

/// A slot's label records the size of what follows the header, which an edit changes.
fn add_sections(save: SaveFile, mut sections: BTreeMap<u64, Vec<u8>>, limits: Limits) -> Result<SaveFile> {
    let mut sealed = Sealed::check(save.0.bytes, limits)?;
    if let Some(label) = sections.get_mut(&SLOT) {
        let decoded = Label::decode(Input(label))
            .map_err(|_| Error::invalid("the slot's label is malformed").under("header.sections"))?;
        *label = Label { body_size: sealed.body_size(), ..decoded }.encode();
    }
    sealed.replace_sections(sections.iter().map(|(&tag, section)| (tag, &section[..])))?;
    SaveFile::from_bytes(sealed.bytes(), limits)
}

fn read_body(mut document: Object<'_>, header: Header, limits: Limits, bar: &mut Bar) -> Result<SaveFile> {
    let outline = Outline::new(
        document.read("schema", |schema| read_schema(schema, &limits))?,
        header.stored_content()?,
        limits,
    )?;
    let value = document.take("value").ok_or_else(|| document.missing("value"))?;
    let objects =
        document.read_any("objects", |objects| objects.each(|object| read_object(object.object()?, &outline)))?;
    document.finish()?;
    let (mut encoder, mut bytes) = (Encoder::default(), Vec::new());
    encoder.header = header;
    outline.gather(&mut encoder.begin(&outline.plan, &limits, None, &mut bytes)?, |writer| {
        Packer::new(&outline).pack(value, objects.unwrap_or_default(), writer, bar)
    })?;
    let save = SaveFile::from_bytes(bytes, limits)?;
    bar.label("checking");
    check(&save, bar).map(|()| save)
}

fn read_object<'a>(mut object: Object<'a>, outline: &Outline) -> Result<(Node, Json<'a>)> {
    let index = object.read("id", |id| read_reference(id, "#", false))?;
    let (table, place) = object.read("table", |json| {
        let table: u32 = json.integer()?;
        let place = outline.layout().tables().get(table as usize);
        Ok((table, *place.ok_or_else(|| json.error(format_args!("the schema has no table {table}")))?))
    })?;
    let awaited = match (object.read_any("awaited", Json::boolean)?, object.read_any("cycle", Json::boolean)?) {
        (_, Some(true)) => Awaited::Strongly,
        (Some(true), _) => Awaited::Weakly,
        _ => Awaited::No,
    };
    let role = Role::Object { table, awaited };
    let value = object.read("value", Ok)?;
    object.finish().map(|()| (Node { place, index, role, rows: [0; 2] }, value))
}

fn read_header(mut object: Object<'_>, limits: Limits) -> Result<(Header, BTreeMap<u64, Vec<u8>>)> {
    let game = object.read_any("game", |game| Ok(game.string()?.into_owned()))?;
    let version = |json: Json<'_>| json.parsed(r#"a version such as "1.4.0""#, parse_version);
    let game = game.map(|game| object.read("version", version).map(|version| (game, version))).transpose()?;
    let [content, metadata] = NESTED.map(|(_, name)| {
        object.read_any(name, |nested| {
            Ok(read_body(nested.object()?, Header::default(), limits, &mut Bar::hidden())?.0.bytes)
        })
    });
    let sections = object.read_any("sections", |sections| sections.object()?.rest().map(read_section).collect())?;
    object.finish()?;
    let mut header = Header::default();
    (header.game, header.content, header.metadata) = (game, content?.map(Into::into), metadata?);
    Ok((header, sections.unwrap_or_default()))
}

fn parse_version(text: &str) -> Option<Version> {
    let numbers: Vec<u32> = text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    <[u32; 3]>::try_from(numbers).ok().map(|numbers| <(u32, u32, u32)>::from(numbers).into())
}

fn read_section((tag, json): (&str, Json<'_>)) -> Result<(u64, Vec<u8>)> {
    let is_other = |tag: &u64| tag.is_multiple_of(2) && ![GAME, METADATA].contains(tag);
    let number =
        tag.parse().ok().filter(is_other).ok_or_else(|| json.error("this is not the number of an optional section"));
    let from_hex =
        |text: &str| (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect();
    number
        .and_then(|number| Ok((number, json.parsed("hexadecimal digits", from_hex)?)))
        .map_err(|error| error.in_field(tag))
}
