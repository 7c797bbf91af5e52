//! Part of a save, held in memory as a flat list, so that nothing done to it recurses.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use super::memory::Charge;
use super::node::{Item, Printable};
use crate::engine::{Node, Role};
use crate::error::Result;
use crate::file::Outline;
use crate::schema::{Layout, abridge};

struct Entry {
    node: Node,
    /// The index after its last descendant.
    end: usize,
    /// Where its string ends, and the next entry's starts.
    text_end: usize,
}

/// A value and its descendants, each before its children.
pub(super) struct Recording {
    outline: Arc<Outline>,
    entries: Vec<Entry>,
    text: Vec<u8>,
    /// The innermost entry that is not closed. Until one is, its `end` is the next such entry.
    open: usize,
    charge: Charge,
}

impl Recording {
    pub(super) fn new(outline: Arc<Outline>, charge: Charge) -> Self {
        Self { outline, entries: Vec::new(), text: Vec::new(), open: 0, charge }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn open(&mut self, node: Node, text: &str) -> Result<()> {
        if self.entries.is_empty() {
            self.charge.add(size_of::<Self>())?;
        }
        self.charge.reserve(&mut self.entries, 1)?;
        self.charge.reserve(&mut self.text, text.len())?;
        self.text.extend_from_slice(text.as_bytes());
        let parent = std::mem::replace(&mut self.open, self.entries.len());
        self.entries.push(Entry { node, end: parent, text_end: self.text.len() });
        Ok(())
    }

    pub(super) fn close(&mut self) {
        let end = self.entries.len();
        self.open = std::mem::replace(&mut self.entries[self.open].end, end);
    }

    pub(super) fn finish(self) -> Value {
        Value { recording: Arc::new(self), index: 0 }
    }

    fn text(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before].text_end);
        str::from_utf8(&self.text[start..self.entries[index].text_end]).expect("it was recorded from a string")
    }
}

/// A value of a save and everything inside it, from [`SaveFile::get`](super::SaveFile::get).
///
/// Cloning it is cheap. It displays on one line, much as `Debug` would show the game's own value.
///
/// ```
/// use savegame::Limits;
/// use savegame::inspect::{Item, SaveFile};
///
/// let bytes = savegame::to_bytes(&("chest", vec![3u8, 5]))?;
/// let chest = SaveFile::from_bytes(bytes, Limits::default())?.get("")?.unwrap();
/// assert_eq!(chest.to_string(), r#"("chest", [3, 5])"#);
/// assert_eq!(chest.get("1[0]").unwrap().item(), Item::Unsigned(3));
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone)]
pub struct Value {
    recording: Arc<Recording>,
    index: usize,
}

/// A value's children.
pub(super) struct Children {
    next: Value,
    end: usize,
}

impl Iterator for Children {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let child = (self.next.index < self.end).then(|| self.next.clone())?;
        self.next.index = child.entry().end;
        Some(child)
    }
}

impl Value {
    /// What kind of value this is, and all of it if it is a scalar.
    pub fn item(&self) -> Item<'_> {
        self.item_at(self.index)
    }

    /// Its children, each with the path from this value to it, such as `count` or `[3]`.
    pub fn children(&self) -> impl Iterator<Item = (String, Value)> + use<> {
        let parent = self.clone();
        self.child_values().map(move |child| {
            let mut step = String::new();
            parent.node().push_step(parent.layout(), &child.node(), &mut step);
            (super::node::shown(&step).to_owned(), child)
        })
    }

    /// The value at a path from this one, written as for [`SaveFile::get`](super::SaveFile::get).
    pub fn get(&self, path: &str) -> Option<Value> {
        super::select::in_value(self, path)
    }

    fn entry(&self) -> &Entry {
        &self.recording.entries[self.index]
    }

    fn item_at(&self, index: usize) -> Item<'_> {
        self.recording.entries[index].node.item(self.outline(), self.recording.text(index))
    }

    fn layout(&self) -> &Layout {
        self.outline().layout()
    }

    pub(super) fn outline(&self) -> &Outline {
        &self.recording.outline
    }

    pub(super) fn node(&self) -> Node {
        self.entry().node
    }

    /// This value and all inside it.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.recording.entries[self.index..self.entry().end].iter().map(|entry| entry.node)
    }

    pub(super) fn child_values(&self) -> Children {
        Children { next: Self { recording: Arc::clone(&self.recording), index: self.index + 1 }, end: self.entry().end }
    }

    /// The value's text, cut to about `len` bytes.
    pub(super) fn spell(&self, len: usize) -> String {
        let mut out = Bounded { text: String::new(), room: len, charge: None };
        if self.write(&mut out, true).is_err() {
            out.text.push_str("...");
        }
        out.text
    }

    /// The piece of a path that leads to the entry with this key. It leaves out the names of
    /// structs, which can change freely, and cannot be taken for an entry's position.
    pub(crate) fn as_step(&self) -> Result<String> {
        let mut out = Bounded { text: String::new(), room: usize::MAX, charge: Some(self.recording.charge.another()) };
        if self.write(&mut out, false).is_err() {
            out.charge.map_or(Ok(()), |mut charge| charge.add(0))?;
        }
        let is_number = out.text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        Ok(format!("[{}{}]", if is_number { "key=" } else { "" }, out.text))
    }

    fn write(&self, out: &mut dyn Write, with_type_names: bool) -> fmt::Result {
        let entries = &self.recording.entries;
        let mut open: Vec<(usize, &str)> = Vec::new();
        for index in self.index..self.entry().end {
            let node = entries[index].node;
            if let Some(&(parent, _)) = open.last() {
                self.write_label(out, parent, index)?;
            }
            let (item, shape) = (self.item_at(index), node.shape(self.layout()));
            let (start, close) = match item {
                _ if node.is_wrapper(self.layout()) => ("", ""),
                Item::Struct(name) | Item::Variant(name) => {
                    let is_named = with_type_names || matches!(item, Item::Variant(_));
                    write!(out, "{}", Printable(if is_named { name } else { "" }))?;
                    match shape.fields.is_empty() {
                        true => ("", ""),
                        false if is_positional(&shape.fields) => ("(", ")"),
                        false => (if is_named { " { " } else { "{ " }, " }"),
                    }
                }
                Item::Some => ("Some(", ")"),
                Item::Tuple | Item::Graph => ("(", ")"),
                Item::List(_) => ("[", "]"),
                Item::Map(_) | Item::Arena(_) => ("{", "}"),
                scalar => write!(out, "{scalar}").map(|()| ("", ""))?,
            };
            out.write_str(start)?;
            open.push((index, close));
            while let Some((_, close)) = open.pop_if(|&mut (open, _)| entries[open].end == index + 1) {
                out.write_str(close)?;
            }
        }
        Ok(())
    }

    /// What stands between a child and the one before it.
    fn write_label(&self, out: &mut dyn Write, parent: usize, child: usize) -> fmt::Result {
        let (entries, is_first) = (&self.recording.entries, child == parent + 1);
        let (Node { index, role, .. }, fields) =
            (entries[child].node, &entries[parent].node.shape(self.layout()).fields);
        if matches!(self.item_at(parent), Item::Map(_)) && role != Role::Key {
            return out.write_str(": ");
        }
        out.write_str(if is_first { "" } else { ", " })?;
        match role {
            Role::Slot(generation) | Role::Vacant(generation) => write!(out, "{index}v{generation}: "),
            Role::Object { .. } => write!(out, "#{index}: "),
            _ if is_positional(fields) => Ok(()),
            _ => write!(out, "{}: ", Printable(abridge(&fields[index as usize]))),
        }
    }
}

/// Whether these are the fields of a tuple struct, as far as the first and the last show.
fn is_positional(fields: &[impl AsRef<str>]) -> bool {
    let is_at = |position: usize| abridge(fields[position].as_ref()).parse() == Ok(position);
    fields.is_empty() || is_at(0) && is_at(fields.len() - 1)
}

/// Text that fails once it is out of room, or over the memory limit.
struct Bounded {
    text: String,
    room: usize,
    charge: Option<Charge>,
}

impl Write for Bounded {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let fits = &piece[..piece.floor_char_boundary(self.room)];
        self.charge.iter_mut().try_for_each(|charge| charge.add(2 * fits.len())).map_err(|_| fmt::Error)?;
        self.text.push_str(fits);
        self.room -= fits.len();
        if fits.len() == piece.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, true)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, true)
    }
}
