//! How a type describes what it saves, and the schema built from that.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::BTreeMap;

use super::expect::Expected;
use super::graft::Graft;
use super::shape::{FIRST_COMPOSITE, Kind, Leaf, Schema, Shape, ShapeId};
use crate::error::{Error, ErrorKind, Result};

/// One level of a type. Children are functions, so that recursive types can be described.
/// `D` is what a derive says about its type, which differs between saving and loading.
#[allow(missing_docs)]
pub enum Description<D: 'static> {
    Leaf(Leaf),
    Option(fn() -> Self),
    Seq(fn() -> Self),
    Map(fn() -> Self, fn() -> Self),
    Array(usize, fn() -> Self),
    Tuple(&'static [fn() -> Self]),
    Arena(fn() -> Self),
    Derived(TypeId, &'static D),
    /// A derived type that is stored as another. It may contain itself, hence the identity.
    Alias(TypeId, fn() -> Self),
    /// A shape under a name that only the lock file records.
    Named(Name, fn() -> Self),
    /// A derived type that skips a field, or that `has_hooks`: code of the game's that runs on what was loaded.
    /// Only saving says this.
    Rebuilt {
        has_hooks: bool,
        inner: fn() -> Self,
    },
    /// A content id, with the name of its kind.
    Id(&'static str),
    Strong(Table, fn() -> Self),
    Weak(Table, fn() -> Self),
    /// A root whose fields are known only at run time.
    Sections,
}

/// What the lock file records about a shape, and a save does not.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Name {
    Type(fn() -> &'static str),
    Adapter(fn() -> &'static str),
    Limit(Limit),
    /// What each type that a field stores through serde would load by itself, if it is `Load`.
    Bridged(&'static [Option<fn() -> Expected>]),
}

/// Which values of its shape a type can load.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    /// Up to this many elements, or bytes of text.
    Capacity(usize),
    /// No element twice.
    Distinct,
    /// No zero.
    NonZero,
}

/// The shared objects of one type.
#[derive(Clone, Copy)]
pub struct Table {
    pub(crate) identity: TypeId,
    /// How the layers above build an object. It is only passed on.
    pub(crate) loader: &'static (dyn Any + Sync),
}

pub(crate) type Children<D> = Vec<fn() -> Description<D>>;

impl<D> Description<D> {
    /// The kind and the children of a leaf or a container.
    pub(crate) fn structure(&self) -> Option<(Kind, Children<D>)> {
        Some(match *self {
            Self::Leaf(leaf) => (Kind::Leaf(leaf), Vec::new()),
            Self::Option(value) => (Kind::Option, vec![value]),
            Self::Seq(element) => (Kind::Seq, vec![element]),
            Self::Map(key, value) => (Kind::Map, vec![key, value]),
            // Saving such an array fails on its length.
            Self::Array(len, element) => (Kind::Array(len.try_into().unwrap_or(u32::MAX)), vec![element]),
            Self::Tuple(elements) => (Kind::Tuple, elements.to_vec()),
            Self::Arena(element) => (Kind::Arena, vec![element]),
            Self::Derived(..) | Self::Alias(..) | Self::Id(_) | Self::Strong(..) | Self::Weak(..) => return None,
            Self::Named(..) | Self::Rebuilt { .. } | Self::Sections => return None,
        })
    }
}

/// What a type saves.
pub type Saved = Description<SavedType>;

/// What a derived type saves.
#[allow(missing_docs)]
pub struct SavedType {
    pub name: &'static str,
    /// With its module and its parameters, for the lock file.
    pub rust_name: fn() -> &'static str,
    pub version: u32,
    pub body: SavedBody,
}

#[allow(missing_docs)]
pub enum SavedBody {
    Struct(SavedRecord),
    Enum(&'static [(&'static str, SavedRecord)]),
}

type SavedField = (&'static str, fn() -> Saved);

/// The fields of a struct or a variant, and the version of each of its `migrate` steps.
#[allow(missing_docs)]
pub struct SavedRecord {
    pub fields: &'static [SavedField],
    pub steps: &'static [u32],
}

impl Schema {
    pub(crate) fn of(root: fn() -> Saved) -> Result<Self> {
        let mut builder = Builder::default();
        builder.schema.root = builder.add(root());
        builder.finish()
    }

    /// The schema of a struct whose fields are known only at run time.
    pub(crate) fn of_fields<'a>(
        fields: impl Iterator<Item = (&'a str, SectionShape)>,
        source: Option<Graft<'_>>,
    ) -> Result<Self> {
        let (names, fields): (Vec<_>, Vec<_>) =
            fields.map(|(name, field)| (Cow::Owned(name.to_owned()), field)).unzip();
        let mut builder = Builder::default();
        let root = Shape { name: Cow::Borrowed("Sections"), fields: names, ..Shape::new(Kind::Struct) };
        let mut copies = Vec::new();
        if let Some(source) = source {
            let stored = fields
                .iter()
                .filter_map(|field| if let SectionShape::Stored(shape) = *field { Some(shape) } else { None });
            let tables = source.tables.iter().map(|&table| source.schema.tables()[table as usize]);
            builder.copied_tables = builder.schema.graft(source, &tables.chain(stored).collect::<Vec<_>>());
            copies = builder.copied_tables.split_off(source.tables.len());
        }
        let mut copies = copies.into_iter();
        builder.schema.root = builder.add_parent(root, fields, |this, field| match field {
            SectionShape::Typed(saved) => this.add(saved()),
            SectionShape::Stored(_) => copies.next().expect("a stored field has a source"),
        });
        builder.finish()
    }
}

/// Where a run-time field's shape comes from.
pub(crate) enum SectionShape {
    Typed(fn() -> Saved),
    Stored(ShapeId),
}

#[derive(Default)]
struct Builder {
    schema: Schema,
    known: BTreeMap<TypeId, ShapeId>,
    /// The shapes of the tables that were copied from a stored schema, which come first.
    copied_tables: Vec<ShapeId>,
    tables: Vec<(TypeId, fn() -> Saved)>,
    has_inner_sections: bool,
}

impl Builder {
    fn finish(mut self) -> Result<Schema> {
        self.add_tables();
        if self.has_inner_sections {
            return Err(Error::new(ErrorKind::Unsavable, super::mismatch::INNER_SECTIONS));
        }
        // Only a transparent type that is nothing but a pointer to itself fails this.
        self.schema.validate().map_err(|_| Error::new(ErrorKind::Unsavable, "a transparent type holds only itself"))?;
        Ok(self.schema)
    }

    fn add(&mut self, saved: Saved) -> ShapeId {
        match saved {
            Saved::Leaf(leaf) => leaf as ShapeId,
            Saved::Derived(id, _) | Saved::Alias(id, _) if self.known.contains_key(&id) => self.known[&id],
            Saved::Derived(id, derived) => {
                self.known.insert(id, self.next_id());
                self.add_derived(derived)
            }
            Saved::Alias(id, inner) => {
                // If the type contains itself, the next shape to be added is its own.
                self.known.insert(id, self.next_id());
                let shape = self.add(inner());
                self.known.insert(id, shape);
                shape
            }
            Saved::Named(_, inner) | Saved::Rebuilt { inner, .. } => self.add(inner()),
            Saved::Id(kind) => self.push(Shape { name: Cow::Borrowed(kind), ..Shape::new(Kind::Id) }),
            Saved::Strong(table, object) => self.add_pointer(Kind::Strong, table, object),
            Saved::Weak(table, object) => self.add_pointer(Kind::Weak, table, object),
            Saved::Sections => {
                self.has_inner_sections = true;
                self.push(Shape::new(Kind::Tuple))
            }
            container => {
                let (kind, children) = container.structure().expect("the rest are containers");
                self.add_parent(Shape::new(kind), children, |this, child| this.add(child()))
            }
        }
    }

    fn add_pointer(&mut self, kind: fn(u32) -> Kind, table: Table, object: fn() -> Saved) -> ShapeId {
        let number = self.tables.iter().position(|(known, _)| *known == table.identity).unwrap_or_else(|| {
            self.tables.push((table.identity, object));
            self.tables.len() - 1
        });
        self.push(Shape::new(kind((self.copied_tables.len() + number) as u32)))
    }

    /// Describing one table's objects can bring up more tables.
    fn add_tables(&mut self) {
        let mut children = [&[self.schema.root], &self.copied_tables[..]].concat();
        let first = children.len();
        while let Some(&(_, object)) = self.tables.get(children.len() - first) {
            children.push(self.add(object()));
        }
        if children.len() > 1 {
            self.schema.root = self.push(Shape { children, ..Shape::new(Kind::Graph) });
        }
    }

    fn add_derived(&mut self, derived: &SavedType) -> ShapeId {
        let named = |kind| Shape { name: Cow::Borrowed(derived.name), version: derived.version, ..Shape::new(kind) };
        match &derived.body {
            SavedBody::Struct(record) => self.add_record(named(Kind::Struct), record),
            SavedBody::Enum(variants) => self.add_parent(named(Kind::Enum), *variants, |this, (name, record)| {
                let variant = Shape { name: Cow::Borrowed(name), ..Shape::new(Kind::Variant) };
                this.add_record(variant, record)
            }),
        }
    }

    fn add_record(&mut self, mut shape: Shape, record: &SavedRecord) -> ShapeId {
        shape.fields = record.fields.iter().map(|&(name, _)| Cow::Borrowed(name)).collect();
        shape.steps = record.steps.to_vec();
        self.add_parent(shape, record.fields, |this, (_, field)| this.add(field()))
    }

    /// A parent is numbered before its children, so that they can refer back to it.
    fn add_parent<C>(
        &mut self,
        shape: Shape,
        children: impl IntoIterator<Item = C>,
        mut add_child: impl FnMut(&mut Self, C) -> ShapeId,
    ) -> ShapeId {
        let (index, id) = (self.schema.composites.len(), self.push(shape));
        let children = children.into_iter().map(|child| add_child(self, child)).collect();
        self.schema.composites[index].children = children;
        id
    }

    fn push(&mut self, shape: Shape) -> ShapeId {
        self.schema.composites.push(shape);
        self.next_id() - 1
    }

    fn next_id(&self) -> ShapeId {
        FIRST_COMPOSITE + self.schema.composites.len() as ShapeId
    }
}
