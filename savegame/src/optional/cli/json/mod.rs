//! The JSON form of a save, which `dump` writes and `pack` reads.
//!
//! It relies on nothing that a JSON tool may change: the order of an object's keys, the spelling
//! of a number, or more precision than an `f64` has.

mod dump;
mod envelope;
mod pack;
mod scalars;
mod schema;
mod source;

pub(super) use dump::write_value;
pub(super) use envelope::{read_document, write_document};
pub(super) use scalars::write_scalar;
pub(super) use schema::{kind_name, schema};
pub(super) use source::decode_text;

use std::io::{self, Write};

use serde_json::Value;

use self::scalars::write_text;
use crate::schema::{Kind, Layout, PlaceId, Shape};

/// How the children of a struct or a variant are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fields {
    /// As an object.
    Named,
    /// Its only field stands for it.
    Newtype,
    /// As an array.
    Positional,
}

impl Fields {
    fn of(shape: &Shape) -> Self {
        let is_position = |(position, name): (usize, &str)| name.len() < 11 && name == position.to_string();
        match shape.fields.len() {
            1 if shape.fields[0] == "0" => Self::Newtype,
            2.. if shape.fields.iter().map(|name| &**name).enumerate().all(is_position) => Self::Positional,
            _ => Self::Named,
        }
    }
}

/// What the two directions have to agree on, for each place.
#[derive(Clone, Copy)]
struct Form {
    fields: Fields,
    /// Whether a value here can be `null`, so that a `Some` of it has to be written as `[value]`.
    is_nullable: bool,
    /// About how many scalars a value here has at most, or `u8::MAX` if it can be large.
    breadth: u8,
}

fn forms(layout: &Layout) -> Vec<Form> {
    // A child that closes a cycle comes before its parent, and is seen with these cautious values.
    let mut forms = vec![Form { fields: Fields::Named, is_nullable: true, breadth: u8::MAX }; layout.places.len()];
    for place in (0..forms.len()).rev() {
        let (shape, children) = (layout.shape(place as PlaceId), layout.children(place as PlaceId));
        let breadths = || children.iter().map(|&child| forms[child as usize].breadth);
        let breadth = match shape.kind {
            Kind::Seq | Kind::Map | Kind::Arena | Kind::Graph => u8::MAX,
            Kind::Array(len) => breadths().sum::<u8>().saturating_mul(len.try_into().unwrap_or(u8::MAX)),
            Kind::Enum => breadths().max().unwrap_or(0),
            Kind::Leaf(_)
            | Kind::Option
            | Kind::Tuple
            | Kind::Struct
            | Kind::Variant
            | Kind::Id
            | Kind::Strong(_)
            | Kind::Weak(_) => breadths().fold(0, u8::saturating_add).max(1),
        };
        (forms[place].fields, forms[place].breadth) = (Fields::of(shape), breadth);
        forms[place].is_nullable = if shape.kind == Kind::Struct && forms[place].fields == Fields::Newtype {
            let inner = layout.shape(children[0]);
            let may_be =
                inner.kind == Kind::Option || inner.kind == Kind::Struct && Fields::of(inner) == Fields::Newtype;
            may_be && forms[children[0] as usize].is_nullable
        } else {
            shape.kind == Kind::Option
        };
    }
    forms
}

/// Writes a command's whole output.
pub(super) fn write_line(out: &mut dyn Write, tree: &Value) -> io::Result<()> {
    write_tree(out, tree, 0)?;
    writeln!(out)
}

/// Writes a small tree on one line.
pub(super) fn write_compact(out: &mut dyn Write, tree: &Value) -> io::Result<()> {
    write_nested(out, tree, None)
}

/// Writes a small tree, with each part on one line if it fits there.
fn write_tree(out: &mut dyn Write, tree: &Value, indent: usize) -> io::Result<()> {
    const WIDTH: usize = 100;
    let mut line = Vec::new();
    write_compact(&mut line, tree)?;
    if line.len() + 2 * indent <= WIDTH || line.len() == 2 {
        out.write_all(&line)
    } else {
        write_nested(out, tree, Some(indent))
    }
}

fn write_nested(out: &mut dyn Write, tree: &Value, indent: Option<usize>) -> io::Result<()> {
    let (brackets, mut children): (_, Vec<_>) = match tree {
        Value::Array(elements) => (b"[]", elements.iter().map(|element| (None, element)).collect()),
        Value::Object(members) => (b"{}", members.iter().map(|(name, member)| (Some(name), member)).collect()),
        Value::String(text) => return write_text(out, text),
        _ => return write!(out, "{tree}"),
    };
    // What tells a reader which thing this is goes first.
    children
        .sort_by_key(|&(name, _)| (!name.is_some_and(|name| ["id", "kind", "name", "path"].contains(&&**name)), name));
    out.write_all(&brackets[..1])?;
    for (position, (name, child)) in children.into_iter().enumerate() {
        separate(out, position == 0, indent.map(|indent| indent + 1))?;
        name.map_or(Ok(()), |name| write_key(out, name))?;
        match indent {
            Some(indent) => write_tree(out, child, indent + 1)?,
            None => write_nested(out, child, None)?,
        }
    }
    separate(out, true, indent)?;
    out.write_all(&brackets[1..])
}

fn write_key(out: &mut dyn Write, name: &str) -> io::Result<()> {
    write_text(out, name)?;
    out.write_all(b": ")
}

/// Comes before a child: on a new line if there is an `indent`.
fn separate(out: &mut dyn Write, is_first: bool, indent: Option<usize>) -> io::Result<()> {
    // Indentation stops growing, so that the output of a deep save is not quadratic.
    const SPACES: &[u8] = &[b' '; 80];
    match indent {
        Some(indent) => {
            out.write_all(if is_first { b"\n" } else { b",\n" })?;
            out.write_all(&SPACES[..SPACES.len().min(2 * indent)])
        }
        None => out.write_all(if is_first { b"" } else { b", " }),
    }
}
