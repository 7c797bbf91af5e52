//! Writing a walk's values as JSON, as they are read.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::scalars::{write_scalar, write_text};
use super::{Fields, Form, forms, separate, write_key};
use crate::cli::progress::Bar;
use crate::engine::{Node, Role};
use crate::error::Result;
use crate::inspect::{Item, Walk};
use crate::schema::{Kind, Leaf};

/// A value with no more scalars than this goes on one line.
const SCALARS_PER_LINE: u8 = 6;

/// A list of scalars goes on lines of this many.
const ELEMENTS_PER_LINE: u32 = 16;
const STRINGS_PER_LINE: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Its one child stands for it.
    Bare,
    Array {
        per_line: u32,
    },
    Object,
    Map,
    Arena,
}

/// A value whose children are being written.
struct Open {
    node: Node,
    style: Style,
    /// Whether the value is inside `{"Variant": ...}`.
    is_tagged: bool,
    is_inline: bool,
    indent: usize,
    written: u32,
    /// An arena's free list, and the generation of each slot on it.
    free: Vec<u32>,
    generations: BTreeMap<u32, u32>,
}

pub(super) struct Dumper<'w, 'a> {
    pub(super) walk: &'w mut Walk<'a>,
    pub(super) out: &'w mut dyn Write,
    forms: Vec<Form>,
    bar: &'w mut Bar,
}

/// Writes the value that the walk has just reached.
pub(in crate::optional::cli) fn write_value(walk: &mut Walk<'_>, out: &mut dyn Write, bar: &mut Bar) -> Result<()> {
    Dumper::new(walk, out, bar).value(0)
}

impl<'w, 'a> Dumper<'w, 'a> {
    pub(super) fn new(walk: &'w mut Walk<'a>, out: &'w mut dyn Write, bar: &'w mut Bar) -> Self {
        Self { forms: forms(walk.layout()), walk, out, bar }
    }

    pub(super) fn value(&mut self, indent: usize) -> Result<()> {
        let base = self.walk.level();
        let mut stack = Vec::from_iter(self.open(indent)?);
        while let (level, Some(parent)) = (base + stack.len().saturating_sub(1), stack.last_mut()) {
            self.bar.follow(self.walk);
            match self.walk.child(level)? {
                Some(Node { role: Role::Vacant(0), .. }) => {}
                Some(Node { role: Role::Vacant(generation), index, rows, .. }) => {
                    parent.free.push(rows[0] as u32);
                    parent.generations.insert(index, generation);
                }
                Some(child) => {
                    self.introduce(parent, &child)?;
                    let indent = parent.indent + usize::from(!parent.is_inline);
                    stack.extend(self.open(indent)?);
                }
                None => self.close(stack.pop().expect("it was just looked at"))?,
            }
        }
        Ok(())
    }

    /// Writes a scalar, or the start of anything else.
    fn open(&mut self, indent: usize) -> io::Result<Option<Open>> {
        let (node, item, outline) = (self.walk.node(), self.walk.item(), self.walk.outline());
        if write_scalar(self.out, item)? {
            return Ok(None);
        }
        let body = node.body(outline.layout());
        let (form, children) = (self.forms[body as usize], outline.layout().children(body));
        let first = children.first().map(|&child| self.forms[child as usize]);
        let mut is_inline = form.breadth <= SCALARS_PER_LINE;
        let style = match item {
            Item::None | Item::Vacant => return self.out.write_all(b"null").map(|()| None),
            Item::Variant(name) if children.is_empty() => return write_text(self.out, name).map(|()| None),
            Item::Some if first.is_some_and(|inner| !inner.is_nullable) => Style::Bare,
            Item::Struct(_) | Item::Variant(_) if form.fields == Fields::Newtype => Style::Bare,
            Item::Struct(_) | Item::Variant(_) if form.fields == Fields::Named => Style::Object,
            Item::Map(_) => Style::Map,
            Item::Arena(_) => Style::Arena,
            Item::List(len) if outline.layout().children(children[0]).is_empty() => {
                let is_text = matches!(outline.layout().shape(children[0]).kind, Kind::Leaf(Leaf::Text) | Kind::Id);
                let per_line = if is_text { STRINGS_PER_LINE } else { ELEMENTS_PER_LINE };
                is_inline = len <= per_line;
                Style::Array { per_line }
            }
            _ => Style::Array { per_line: 1 },
        };
        if let Item::Variant(name) = item {
            self.out.write_all(b"{")?;
            write_key(self.out, name)?;
        }
        self.out.write_all(match style {
            Style::Bare => b"",
            Style::Array { .. } | Style::Map => b"[",
            Style::Object | Style::Arena => b"{",
        })?;
        let (is_tagged, is_inline) = (matches!(item, Item::Variant(_)), is_inline || style == Style::Bare);
        Ok(Some(Open {
            node,
            style,
            is_tagged,
            is_inline,
            indent,
            written: 0,
            free: Vec::new(),
            generations: BTreeMap::new(),
        }))
    }

    /// Writes what comes before a child.
    fn introduce(&mut self, parent: &mut Open, child: &Node) -> io::Result<()> {
        let (is_first, indent) = (parent.written == 0, (!parent.is_inline).then_some(parent.indent + 1));
        match (parent.style, child.role) {
            (Style::Bare, _) => {}
            (Style::Array { per_line }, _) => {
                separate(self.out, is_first, indent.filter(|_| parent.written.is_multiple_of(per_line)))?
            }
            (Style::Map, Role::Key) => {
                self.out.write_all(if is_first { b"" } else { b"]" })?;
                separate(self.out, is_first, indent)?;
                self.out.write_all(b"[")?;
            }
            (Style::Map, _) => return separate(self.out, false, None),
            (_, Role::Slot(generation)) => {
                separate(self.out, is_first, indent)?;
                write!(self.out, "\"{}v{generation}\": ", child.index)?;
            }
            _ => {
                separate(self.out, is_first, indent)?;
                write_key(self.out, &parent.node.shape(self.walk.layout()).fields[child.index as usize])?;
            }
        }
        parent.written += 1;
        Ok(())
    }

    fn close(&mut self, open: Open) -> io::Result<()> {
        match open.style {
            Style::Map if open.written > 0 => self.out.write_all(b"]")?,
            Style::Arena => self.write_vacancies(&open)?,
            _ => {}
        }
        if !open.is_inline && (open.written > 0 || open.style == Style::Arena) {
            separate(self.out, true, Some(open.indent))?;
        }
        self.out.write_all(match open.style {
            Style::Bare => b"",
            Style::Array { .. } | Style::Map => b"]",
            Style::Object | Style::Arena => b"}",
        })?;
        self.out.write_all(if open.is_tagged { b"}" } else { b"" })
    }

    fn write_vacancies(&mut self, arena: &Open) -> io::Result<()> {
        separate(self.out, arena.written == 0, Some(arena.indent + 1))?;
        self.out.write_all(b"\"free\": [")?;
        for (position, slot) in arena.free.iter().enumerate() {
            // A slot that is not vacant fails the walk as soon as it leaves the arena.
            let generation = arena.generations.get(slot).unwrap_or(&0);
            separate(self.out, position == 0, None)?;
            write!(self.out, "\"{slot}v{generation}\"")?;
        }
        self.out.write_all(b"]")?;
        separate(self.out, false, Some(arena.indent + 1))?;
        write!(self.out, "\"slots\": {}", arena.node.rows[0])
    }
}
