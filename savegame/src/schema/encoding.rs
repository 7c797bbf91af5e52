//! The stored form of a schema.

use std::borrow::Cow;

use super::shape::{Kind, Name, Schema, Shape};
use super::sorted;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::wire::{Input, put_count, put_sized, put_varint};

const OPTION: u8 = 0;
const SEQ: u8 = 1;
const MAP: u8 = 2;
const ARRAY: u8 = 3;
const TUPLE: u8 = 4;
const ARENA: u8 = 5;
const STRUCT: u8 = 6;
const ENUM: u8 = 7;
const VARIANT: u8 = 8;
const ID: u8 = 9;
const STRONG: u8 = 10;
const WEAK: u8 = 11;
const GRAPH: u8 = 12;

/// Added to the kind of a shape that is shared.
const SHARED: u8 = 64;

impl Shape {
    /// Everything but the children's numbers and the name of a struct or an enum, which is all
    /// that a digest covers of a shape.
    pub(crate) fn put_structure(&self, out: &mut Vec<u8>) {
        out.push(match self.kind {
            Kind::Leaf(leaf) => return out.push(0x80 | leaf as u8),
            Kind::Option => OPTION,
            Kind::Seq => SEQ,
            Kind::Map => MAP,
            Kind::Array(_) => ARRAY,
            Kind::Tuple => TUPLE,
            Kind::Arena => ARENA,
            Kind::Struct => STRUCT,
            Kind::Enum => ENUM,
            Kind::Variant => VARIANT,
            Kind::Id => ID,
            Kind::Strong(_) => STRONG,
            Kind::Weak(_) => WEAK,
            Kind::Graph => GRAPH,
        });
        match self.kind {
            Kind::Array(number) | Kind::Strong(number) | Kind::Weak(number) => put_varint(out, number.into()),
            Kind::Struct | Kind::Enum => put_varint(out, self.version.into()),
            Kind::Variant | Kind::Id => put_sized(out, self.name.as_bytes()),
            Kind::Leaf(_) | Kind::Option | Kind::Seq | Kind::Map | Kind::Tuple | Kind::Arena | Kind::Graph => {}
        }
        if fixed_child_count(self.kind).is_none() {
            put_count(out, self.children.len());
        }
        if self.kind.has_fields() {
            self.fields.iter().for_each(|name| put_sized(out, name.as_bytes()));
            put_count(out, self.steps.len());
            self.steps.iter().for_each(|&step| put_varint(out, step.into()));
        }
    }
}

pub(crate) fn fixed_child_count(kind: Kind) -> Option<usize> {
    match kind {
        Kind::Leaf(_) | Kind::Id | Kind::Strong(_) | Kind::Weak(_) => Some(0),
        Kind::Option | Kind::Seq | Kind::Array(_) | Kind::Arena => Some(1),
        Kind::Map => Some(2),
        Kind::Tuple | Kind::Struct | Kind::Enum | Kind::Variant | Kind::Graph => None,
    }
}

impl Schema {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.composites.len() * 32);
        put_varint(&mut out, self.root.into());
        for shape in &self.composites {
            let kind = out.len();
            shape.put_structure(&mut out);
            out[kind] |= if shape.is_shared { SHARED } else { 0 };
            shape.children.iter().for_each(|&child| put_varint(&mut out, child.into()));
            if shape.kind.is_derived() {
                put_sized(&mut out, shape.name.as_bytes());
            }
        }
        out
    }

    pub(crate) fn decode(bytes: &[u8], limits: &Limits) -> Result<Self> {
        let mut decoder = Decoder { input: Input(bytes), limits, parts: 0 };
        let mut schema = Self::new(decoder.input.number()?, Vec::new());
        while !decoder.input.is_empty() {
            schema.composites.push(decoder.shape()?);
        }
        schema.validate()?;
        Ok(schema)
    }

    /// What `decode` counts against the limit.
    pub(crate) fn parts(&self) -> usize {
        let each = self.composites.iter();
        each.map(|shape| SHAPE_PARTS + shape.children.len() + shape.steps.len()).sum()
    }

    /// Everything after this may index the schema freely, and match by name without ambiguity.
    pub(super) fn validate(&self) -> Result<()> {
        let is_variant = |id| match self.get(id) {
            Some(shape) => Ok(shape.kind == Kind::Variant),
            None => Err(Error::damaged("the schema refers to a shape that it lacks")),
        };
        let misplaced = || Error::damaged("the schema has a variant outside an enum");
        if is_variant(self.root)? {
            return Err(misplaced());
        }
        let mut claimed = vec![false; self.composites.len() + super::shape::FIRST_COMPOSITE as usize];
        for shape in &self.composites {
            for &child in &shape.children {
                let variant = is_variant(child)?;
                let shared = variant && std::mem::replace(&mut claimed[child as usize], true);
                if shared || variant != (shape.kind == Kind::Enum) {
                    return Err(misplaced());
                }
            }
            let names: Vec<&str> = match shape.kind {
                Kind::Enum => shape.children.iter().map(|&child| &*self[child].name).collect(),
                Kind::Leaf(_)
                | Kind::Option
                | Kind::Seq
                | Kind::Map
                | Kind::Array(_)
                | Kind::Tuple
                | Kind::Arena
                | Kind::Struct
                | Kind::Variant
                | Kind::Id
                | Kind::Strong(_)
                | Kind::Weak(_)
                | Kind::Graph => shape.fields.iter().map(|name| &**name).collect(),
            };
            if sorted(names).windows(2).any(|pair| pair[0] == pair[1]) {
                return Err(Error::damaged("the schema repeats a name"));
            }
            self.validate_sharing(shape)?;
            if shape.version == 0 || !shape.steps.is_sorted() {
                return Err(Error::damaged("the schema has an impossible version"));
            }
        }
        Ok(())
    }

    fn validate_sharing(&self, shape: &Shape) -> Result<()> {
        let is_sound = match shape.kind {
            Kind::Strong(table) | Kind::Weak(table) => (table as usize) < self.tables().len(),
            Kind::Graph => shape.children.len() >= 2 && !shape.is_shared,
            Kind::Leaf(_)
            | Kind::Option
            | Kind::Seq
            | Kind::Map
            | Kind::Array(_)
            | Kind::Tuple
            | Kind::Arena
            | Kind::Struct
            | Kind::Enum
            | Kind::Variant
            | Kind::Id => true,
        };
        match is_sound && shape.children.iter().all(|&child| self[child].kind != Kind::Graph) {
            true => Ok(()),
            false => Err(Error::damaged("the schema's tables of shared objects are misplaced")),
        }
    }
}

/// A shape takes about as much memory as this many children.
const SHAPE_PARTS: usize = 2;

struct Decoder<'a> {
    input: Input<'a>,
    limits: &'a Limits,
    parts: usize,
}

impl Decoder<'_> {
    fn shape(&mut self) -> Result<Shape> {
        self.admit(SHAPE_PARTS)?;
        let tag = self.input.byte()?;
        let mut shape = Shape { is_shared: tag & SHARED != 0, ..Shape::new(self.kind(tag)?) };
        match shape.kind {
            Kind::Struct | Kind::Enum => shape.version = self.input.number()?,
            Kind::Variant | Kind::Id => shape.name = self.name()?,
            Kind::Leaf(_)
            | Kind::Option
            | Kind::Seq
            | Kind::Map
            | Kind::Array(_)
            | Kind::Tuple
            | Kind::Arena
            | Kind::Strong(_)
            | Kind::Weak(_)
            | Kind::Graph => {}
        }
        let count = fixed_child_count(shape.kind).map_or_else(|| self.input.number(), Ok)?;
        self.admit(count)?;
        if shape.kind.has_fields() {
            shape.fields = (0..count).map(|_| self.name()).collect::<Result<_>>()?;
            let steps = self.input.number()?;
            self.admit(steps)?;
            shape.steps = self.numbers(steps)?;
        }
        shape.children = self.numbers(count)?;
        if shape.kind.is_derived() {
            shape.name = self.name()?;
        }
        Ok(shape)
    }

    fn kind(&mut self, tag: u8) -> Result<Kind> {
        Ok(match tag & !SHARED {
            OPTION => Kind::Option,
            SEQ => Kind::Seq,
            MAP => Kind::Map,
            ARRAY => Kind::Array(self.input.number()?),
            TUPLE => Kind::Tuple,
            ARENA => Kind::Arena,
            STRUCT => Kind::Struct,
            ENUM => Kind::Enum,
            VARIANT => Kind::Variant,
            ID => Kind::Id,
            STRONG => Kind::Strong(self.input.number()?),
            WEAK => Kind::Weak(self.input.number()?),
            GRAPH => Kind::Graph,
            _ => {
                let message = format_args!(
                    "the schema has a kind of shape ({tag}) that this build does not know; update the game"
                );
                return Err(Error::new(ErrorKind::TooNew, message));
            }
        })
    }

    fn admit(&mut self, parts: usize) -> Result<()> {
        self.parts = self.parts.saturating_add(parts);
        self.limits.check_schema_parts(self.parts)
    }

    fn name(&mut self) -> Result<Name> {
        Ok(Cow::Owned(self.input.text()?.to_owned()))
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<u32>> {
        (0..count).map(|_| self.input.number()).collect()
    }
}
