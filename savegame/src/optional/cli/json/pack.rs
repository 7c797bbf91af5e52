//! Writing the values of a JSON document under its schema.

use std::collections::BTreeMap;
use std::iter::once;

use super::scalars::{read_leaf, read_reference, slot_and_generation};
use super::source::Json;
use super::{Fields, Form, forms};
use crate::cli::progress::Bar;
use crate::engine::traversal::most_levels;
use crate::engine::{Node, Role, Writer};
use crate::error::Result;
use crate::file::Outline;
use crate::schema::{Kind, Leaf, PlaceId, abridge};

/// Values that are still to be written, and their JSON. A vacant slot's is its arena's.
type Pending<'a> = Box<dyn Iterator<Item = Result<(Node, Json<'a>)>> + 'a>;

pub(super) struct Packer<'a> {
    outline: &'a Outline,
    forms: Vec<Form>,
    /// The number of each variant, by its enum's place, and of each content name, by its kind.
    variants: BTreeMap<(PlaceId, &'a str), u64>,
    ids: BTreeMap<(&'a str, &'a str), u32>,
    /// The current value, and those that it is inside.
    stack: Vec<(Node, Pending<'a>)>,
}

fn child<'a>(place: PlaceId, index: usize, json: Json<'a>) -> Result<(Node, Json<'a>)> {
    Ok((Node { place, index: index as u32, ..Node::default() }, json))
}

impl<'a> Packer<'a> {
    pub(super) fn new(outline: &'a Outline) -> Self {
        let layout = outline.layout();
        let enums = (0..layout.places.len() as PlaceId).filter(|&place| layout.shape(place).kind == Kind::Enum);
        let variants = enums.flat_map(|place| {
            layout
                .children(place)
                .iter()
                .zip(0..)
                .map(move |(&variant, tag)| ((place, &*layout.shape(variant).name), tag))
        });
        let kinds = outline.content.iter().flat_map(|content| &content.kinds);
        let ids = kinds.flat_map(|(kind, stored)| {
            (0..stored.len()).filter_map(move |id| Some(((&**kind, stored.name(id)?), id as u32)))
        });
        Self { outline, forms: forms(layout), variants: variants.collect(), ids: ids.collect(), stack: Vec::new() }
    }

    /// `objects` are the shared objects, each with its number and its place.
    pub(super) fn pack(
        mut self,
        value: Json<'a>,
        objects: Vec<(Node, Json<'a>)>,
        writer: &mut Writer<'_>,
        bar: &mut Bar,
    ) -> Result<()> {
        let layout = self.outline.layout();
        let mut root = Node::default();
        let first = if layout.shape(0).kind == Kind::Graph {
            root.rows[0] = objects.len() as u64;
            self.stack.push((root, Box::new(once(child(layout.value(), 0, value)).chain(objects.into_iter().map(Ok)))));
            writer.put_node(0, &root, "")
        } else {
            self.enter(root, value, writer)
        };
        first.and_then(|()| self.write_pending(writer, bar)).map_err(|error| {
            let mut path = String::new();
            self.stack.windows(2).for_each(|pair| pair[0].0.push_step(layout, &pair[1].0, &mut path));
            error.under(path)
        })
    }

    fn write_pending(&mut self, writer: &mut Writer<'_>, bar: &mut Bar) -> Result<()> {
        while let Some((_, pending)) = self.stack.last_mut() {
            match pending.next().transpose()? {
                Some((node, json)) => {
                    bar.tick(|| json.progress());
                    self.enter(node, json, writer)?;
                }
                None => drop(self.stack.pop()),
            }
        }
        Ok(())
    }

    /// The node is on the stack before it is read, so that an error has its path.
    fn enter(&mut self, mut node: Node, json: Json<'a>, writer: &mut Writer<'_>) -> Result<()> {
        let (layout, limits) = (self.outline.layout(), self.outline.limits());
        let parent = self.stack.last().map_or(0, |(parent, _)| parent.place);
        self.stack.push((node, Box::new(std::iter::empty())));
        if self.stack.len() > most_levels(limits) {
            return Err(limits.too_deep());
        }
        match layout.shape(node.place).kind {
            _ if node.is_vacant() => {}
            Kind::Leaf(Leaf::Text) => return writer.put_node(parent, &node, &json.string()?),
            Kind::Leaf(leaf) => node.rows = read_leaf(json, leaf)?,
            Kind::Id => node.rows[0] = self.read_id(node.place, json)?.into(),
            Kind::Strong(_) => node.rows[0] = read_reference(json, "#", false)?.into(),
            Kind::Weak(_) => node.rows[0] = read_reference(json, "#", true)?.into(),
            Kind::Option
            | Kind::Seq
            | Kind::Map
            | Kind::Array(_)
            | Kind::Tuple
            | Kind::Arena
            | Kind::Struct
            | Kind::Enum
            | Kind::Variant
            | Kind::Graph => {
                let (row, pending) = self.read_container(node.place, json)?;
                node.rows[0] = row;
                *self.stack.last_mut().expect("it was just pushed") = (node, pending);
            }
        }
        writer.put_node(parent, &node, "")
    }

    fn read_id(&self, place: PlaceId, json: Json<'a>) -> Result<u32> {
        if !json.is_string() {
            return json.integer();
        }
        let (kind, name) = (&*self.outline.layout().shape(place).name, json.string()?);
        self.ids.get(&(kind, &*name)).copied().ok_or_else(|| {
            let (kind, name) = (abridge(kind), json.excerpt());
            json.error(format_args!(
                "the save knows no `{kind}` named {name}; to use a new one, add it to the `names` in `header.content`"
            ))
        })
    }

    /// A container's own row, and its children.
    fn read_container(&self, place: PlaceId, json: Json<'a>) -> Result<(u64, Pending<'a>)> {
        let places = self.outline.layout().children(place);
        let element = move |(index, json)| child(places[0], index, json);
        Ok(match self.outline.layout().shape(place).kind {
            Kind::Option if json.is_null() => (0, Box::new(std::iter::empty())),
            Kind::Option if self.forms[places[0] as usize].is_nullable => {
                (1, Box::new(json.array_of(1)?.enumerate().map(element)))
            }
            Kind::Option => (1, Box::new(once(element((0, json))))),
            Kind::Seq => {
                let elements = json.array()?;
                (length(elements.len(), json)?, Box::new(elements.enumerate().map(element)))
            }
            Kind::Array(len) => (0, Box::new(json.array_of(len as usize)?.enumerate().map(element))),
            Kind::Map => {
                let entries = json.array().map_err(|_| json.unexpected("an array of [key, value] pairs"))?;
                let len = length(entries.len(), json)?;
                let halves = entries.enumerate().flat_map(move |(index, entry)| match entry.pair() {
                    Ok([key, value]) => {
                        let key = (Node { place: places[0], index: index as u32, role: Role::Key, rows: [0; 2] }, key);
                        [Some(Ok(key)), Some(child(places[1], index, value))]
                    }
                    Err(error) => [Some(Err(error.in_element(index))), None],
                });
                (len, Box::new(halves.flatten()))
            }
            Kind::Arena => self.read_arena(places[0], json)?,
            Kind::Enum => self.read_enum(place, json)?,
            Kind::Tuple | Kind::Struct | Kind::Variant | Kind::Graph => (0, self.read_fields(place, json)?),
            Kind::Leaf(_) | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => unreachable!("it is no container"),
        })
    }

    fn read_fields(&self, place: PlaceId, json: Json<'a>) -> Result<Pending<'a>> {
        let (shape, places) = (self.outline.layout().shape(place), self.outline.layout().children(place));
        let fields: Vec<Json<'a>> = match self.forms[place as usize].fields {
            Fields::Named if shape.kind != Kind::Tuple => {
                let mut object = json.object()?;
                let fields: Vec<_> = shape.fields.iter().map(|name| object.take(name).ok_or(name)).collect();
                if let Some((name, member)) = object.rest().next() {
                    let (owner, known) = (abridge(&shape.name), listed(shape.fields.iter().map(|name| &**name)));
                    return Err(member
                        .error(format_args!("`{owner}` has no field `{}`; its fields are {known}", abridge(name))));
                }
                fields.into_iter().collect::<Result<_, _>>().map_err(|name| object.missing(name))?
            }
            Fields::Newtype => vec![json],
            _ => json.array_of(places.len())?.collect(),
        };
        Ok(Box::new(fields.into_iter().enumerate().map(|(index, json)| child(places[index], index, json))))
    }

    fn read_enum(&self, place: PlaceId, json: Json<'a>) -> Result<(u64, Pending<'a>)> {
        let layout = self.outline.layout();
        let malformed = || json.unexpected(r#"a variant: "Name", or {"Name": its fields}"#);
        let (name, fields) = if json.is_string() {
            (json.string()?.into_owned(), None)
        } else {
            let object = json.object().map_err(|_| malformed())?;
            let [(name, fields)] = object.rest().collect::<Vec<_>>()[..] else { return Err(malformed()) };
            (name.to_owned(), Some(fields))
        };
        let Some(&tag) = self.variants.get(&(place, &*name)) else {
            let known = listed(layout.children(place).iter().map(|&variant| &*layout.shape(variant).name));
            let (owner, name) = (abridge(&layout.shape(place).name), abridge(&name));
            return Err(json.error(format_args!("`{owner}` has no variant `{name}`; its variants are {known}")));
        };
        let (variant, name) = (layout.children(place)[tag as usize], abridge(&name));
        match fields {
            Some(fields) => Ok((tag, self.read_fields(variant, fields).map_err(|error| error.in_field(name))?)),
            None if layout.children(variant).is_empty() => Ok((tag, Box::new(std::iter::empty()))),
            None => Err(json.error(format_args!(r#"`{name}` has fields; write {{"{name}": its fields}}"#))),
        }
    }

    /// A slot that is neither occupied nor free is retired, so deleting an element is enough to remove it.
    fn read_arena(&self, place: PlaceId, json: Json<'a>) -> Result<(u64, Pending<'a>)> {
        let mut object = json.object()?;
        let vacant =
            |text: &str| slot_and_generation(text).filter(|&(_, generation)| generation % 2 == 0 && generation > 0);
        let free =
            |slot: Json<'a>| Ok((slot.parsed(r#"a slot and an even generation, such as "12v2""#, vacant)?, slot));
        let free = object.read_any("free", |list| list.each(free))?.unwrap_or_default();
        let stated: u32 = object.read_any("slots", Json::integer)?.unwrap_or(0);
        let occupied = object.rest().map(|(key, element)| {
            let handle = slot_and_generation(key).filter(|&(_, generation)| generation % 2 == 1);
            let problem = || format!(r#"`{}` is not a slot and an odd generation, such as "12v1""#, abridge(key));
            Ok((handle.ok_or_else(|| element.error(problem()))?, element))
        });
        let mut slots = occupied.chain(free.iter().copied().map(Ok)).collect::<Result<Vec<_>>>()?;
        slots.sort_by_key(|&((slot, _), _)| slot);
        if let Some([_, ((slot, _), repeat)]) = slots.windows(2).find(|pair| pair[0].0.0 == pair[1].0.0) {
            return Err(repeat.error(format_args!("slot {slot} is listed twice, as an element or in `free`")));
        }
        let len = slots.last().map_or(0, |&((slot, _), _)| slot + 1).max(stated);
        self.outline.limits().check_bytes(u64::from(len) * 4)?;
        let (mut slots, mut free) = (slots.into_iter().peekable(), free.into_iter());
        let each = (0..len).map(move |index| {
            let ((_, generation), json) = slots.next_if(|&((slot, _), _)| slot == index).unwrap_or(((index, 0), json));
            let role = if generation % 2 == 1 { Role::Slot(generation) } else { Role::Vacant(generation) };
            let listed = if let Role::Vacant(1..) = role { free.next().map_or(0, |((slot, _), _)| slot) } else { 0 };
            Ok((Node { place, index, role, rows: [listed.into(), 0] }, json))
        });
        Ok((len.into(), Box::new(each)))
    }
}

fn length(len: usize, json: Json<'_>) -> Result<u64> {
    u32::try_from(len).map(u64::from).map_err(|_| json.error("a collection is longer than 2^32 - 1"))
}

fn listed<'n>(names: impl ExactSizeIterator<Item = &'n str>) -> String {
    const MOST: usize = 24;
    let more = if names.len() > MOST { ", ..." } else { "" };
    let names: Vec<_> = names.take(MOST).map(|name| format!("`{}`", abridge(name))).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") + more }
}
