//! Building a schema from what a type says that it saves.

use std::any::TypeId;
use std::borrow::Cow;

use super::description::{INNER_SECTIONS, Name, Saved, SavedBody, SavedRecord, SavedType, Table};
use super::graft::Graft;
use super::shape::{FIRST_COMPOSITE, Kind, Schema, Shape, ShapeId};
use crate::error::{Error, ErrorKind, Result};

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
            builder.schema.copied = builder.schema.composites.len();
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
    /// In the order of the types.
    known: Vec<(TypeId, ShapeId)>,
    /// The shapes of the tables that were copied from a stored schema, which come first.
    copied_tables: Vec<ShapeId>,
    tables: Vec<(TypeId, fn() -> Saved)>,
    fault: Option<&'static str>,
}

impl Builder {
    fn finish(mut self) -> Result<Schema> {
        self.add_tables();
        if let Some(fault) = self.fault {
            return Err(Error::new(ErrorKind::Unsavable, fault));
        }
        // Only a transparent type that is nothing but a pointer to itself fails this.
        self.schema.validate().map_err(|_| Error::new(ErrorKind::Unsavable, "a transparent type holds only itself"))?;
        Ok(self.schema)
    }

    fn add(&mut self, saved: Saved) -> ShapeId {
        match saved {
            Saved::Leaf(leaf) => leaf as ShapeId,
            Saved::Derived(id, _) | Saved::Alias(id, _) if let Ok(index) = self.find(id) => self.known[index].1,
            Saved::Derived(id, derived) => {
                self.remember(id, self.next_id());
                self.add_derived(derived)
            }
            Saved::Alias(id, inner) => {
                // If the type contains itself, the next shape to be added is its own.
                self.remember(id, self.next_id());
                let shape = self.add(inner());
                self.remember(id, shape);
                shape
            }
            Saved::Named(Name::Fault(fault), _) => self.refuse(fault),
            Saved::Named(Name::Hashed, inner) => {
                let map = self.add(inner());
                self.schema.hashed.push(map);
                map
            }
            Saved::Named(_, inner) | Saved::Rebuilt { inner, .. } => self.add(inner()),
            Saved::Id(kind, _) => self.push(Shape { name: Cow::Borrowed(kind), ..Shape::new(Kind::Id) }),
            Saved::Strong(table, object) => self.add_pointer(Kind::Strong, table, object),
            Saved::Weak(table, object) => self.add_pointer(Kind::Weak, table, object),
            Saved::Sections => self.refuse(INNER_SECTIONS),
            container => {
                let (kind, children) = container.structure().expect("the rest are containers");
                self.add_parent(Shape::new(kind), children, |this, child| this.add(child()))
            }
        }
    }

    fn find(&self, id: TypeId) -> Result<usize, usize> {
        self.known.binary_search_by_key(&id, |&(known, _)| known)
    }

    fn remember(&mut self, id: TypeId, shape: ShapeId) {
        match self.find(id) {
            Ok(index) => self.known[index].1 = shape,
            Err(index) => self.known.insert(index, (id, shape)),
        }
    }

    fn refuse(&mut self, fault: &'static str) -> ShapeId {
        self.fault = Some(fault);
        self.push(Shape::new(Kind::Tuple))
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
