//! The schema as a graph of shapes.

use std::borrow::Cow;
use std::cell::Cell;

/// A shape without children. The discriminants are its number in a stored schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Leaf {
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Char,
    Text,
    Target,
    /// An id of an ECS, numbered when saving.
    Entity,
}

impl Leaf {
    pub(crate) const ALL: [(Self, &'static str); 17] = [
        (Self::Bool, "bool"),
        (Self::U8, "u8"),
        (Self::U16, "u16"),
        (Self::U32, "u32"),
        (Self::U64, "u64"),
        (Self::U128, "u128"),
        (Self::I8, "i8"),
        (Self::I16, "i16"),
        (Self::I32, "i32"),
        (Self::I64, "i64"),
        (Self::I128, "i128"),
        (Self::F32, "f32"),
        (Self::F64, "f64"),
        (Self::Char, "char"),
        (Self::Text, "String"),
        (Self::Target, "Targeter<_>"),
        (Self::Entity, "Entity"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// Leaves have the numbers below `FIRST_COMPOSITE`; the rest index the schema's list from there.
pub(crate) type ShapeId = u32;

pub(crate) const FIRST_COMPOSITE: ShapeId = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Leaf(Leaf),
    Option,
    Seq,
    Map,
    Array(u32),
    Tuple,
    Arena,
    Struct,
    Enum,
    /// A child of an enum, with fields as a struct has them.
    Variant,
    /// A content id. The shape's name is the kind of content.
    Id,
    /// The id of a shared object in this table.
    Strong(u32),
    /// The same, or 0 for a `Weak` that is dead.
    Weak(u32),
    /// The root of a save with shared objects: the value, then the shape of each table's objects.
    Graph,
}

impl Kind {
    pub(crate) fn is_derived(self) -> bool {
        matches!(self, Self::Struct | Self::Enum)
    }

    pub(crate) fn has_fields(self) -> bool {
        matches!(self, Self::Struct | Self::Variant)
    }
}

pub(crate) type Name = Cow<'static, str>;

#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) kind: Kind,
    pub(crate) children: Vec<ShapeId>,
    /// Of a struct, an enum, a variant or a kind of content.
    pub(crate) name: Name,
    /// Of a struct or an enum. Everything else has version 1.
    pub(crate) version: u32,
    /// The children's names, for a struct or a variant.
    pub(crate) fields: Vec<Name>,
    /// The version of each `migrate` step of a struct or a variant, ascending.
    pub(crate) steps: Vec<u32>,
    /// Whether the paths that reach it through other shared shapes all use one place.
    pub(crate) is_shared: bool,
}

impl Shape {
    pub(crate) const fn new(kind: Kind) -> Self {
        Self {
            kind,
            children: Vec::new(),
            name: Cow::Borrowed(""),
            version: 1,
            fields: Vec::new(),
            steps: Vec::new(),
            is_shared: false,
        }
    }
}

static LEAVES: [Shape; Leaf::ALL.len()] = {
    let mut shapes = [const { Shape::new(Kind::Tuple) }; Leaf::ALL.len()];
    let mut index = 0;
    while index < shapes.len() {
        shapes[index].kind = Kind::Leaf(Leaf::ALL[index].0);
        index += 1;
    }
    shapes
};

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub(crate) root: ShapeId,
    pub(crate) composites: Vec<Shape>,
    /// While saving, how many of those come from a stored schema, and so have to keep their columns.
    pub(super) copied: usize,
    /// While saving, the maps and sets that are sorted by their keys' rows.
    pub(super) hashed: Vec<ShapeId>,
}

impl Schema {
    pub(crate) fn new(root: ShapeId, composites: Vec<Shape>) -> Self {
        Self { root, composites, ..Self::default() }
    }

    pub(crate) fn get(&self, id: ShapeId) -> Option<&Shape> {
        match id.checked_sub(FIRST_COMPOSITE) {
            Some(index) => self.composites.get(index as usize),
            None => LEAVES.get(id as usize),
        }
    }

    /// The shape of each table's shared objects.
    pub(crate) fn tables(&self) -> &[ShapeId] {
        let graph = self.get(self.root).filter(|root| root.kind == Kind::Graph);
        graph.and_then(|graph| graph.children.get(1..)).unwrap_or_default()
    }

    /// The shape as Rust would spell it, with the insides of deep containers left out.
    pub(crate) fn spell(&self, id: ShapeId) -> String {
        self.spell_within(id, 4, &Cell::new(40))
    }

    /// `parts_left` keeps a wide, cyclic stored schema from spelling out to megabytes.
    fn spell_within(&self, id: ShapeId, depth: u32, parts_left: &Cell<u32>) -> String {
        let shape = &self[id];
        let spell = |ids: &[ShapeId]| {
            let mut parts = Vec::new();
            for &id in ids {
                let (Some(depth), Some(left)) = (depth.checked_sub(1), parts_left.get().checked_sub(1)) else {
                    parts.push("..".to_owned());
                    break;
                };
                parts_left.set(left);
                parts.push(self.spell_within(id, depth, parts_left));
            }
            parts.join(", ")
        };
        let inside = || spell(&shape.children);
        let object = |table: u32| spell(&[self.tables()[table as usize]]);
        match shape.kind {
            Kind::Leaf(leaf) => leaf.name().to_owned(),
            Kind::Option => format!("Option<{}>", inside()),
            Kind::Seq => format!("Vec<{}>", inside()),
            Kind::Map => format!("BTreeMap<{}>", inside()),
            Kind::Array(len) => format!("[{}; {len}]", inside()),
            Kind::Tuple if shape.children.len() == 1 => format!("({},)", inside()),
            Kind::Tuple => format!("({})", inside()),
            Kind::Arena => format!("Arena<{}>", inside()),
            Kind::Struct | Kind::Enum | Kind::Variant => abridge(&shape.name).to_owned(),
            Kind::Id => format!("Id<{}>", abridge(&shape.name)),
            Kind::Strong(table) => format!("Rc<{}>", object(table)),
            Kind::Weak(table) => format!("Weak<{}>", object(table)),
            Kind::Graph => self.spell_within(shape.children[0], depth, parts_left),
        }
    }
}

/// Whether an enum is the one that the serde bridge stores its values as.
///
/// The format reserves these names, since a build without the bridge has to know its values too.
pub(super) fn is_bridge(name: &str, first_variant: Option<&str>) -> bool {
    name == "Serde" && first_variant == Some("Unit")
}

/// A stored name can be megabytes long, and messages repeat names.
pub(crate) fn abridge(name: &str) -> &str {
    &name[..name.floor_char_boundary(128)]
}

impl std::ops::Index<ShapeId> for Schema {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        self.get(id).expect("a validated schema refers only to its own shapes")
    }
}
