//! A stored schema as JSON, in both directions.
//!
//! A type is a leaf's name, or an index into the list of the others.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::source::{Json, Object};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::schema::{FIRST_COMPOSITE, Kind, Schema, Shape, ShapeId, fixed_child_count};

pub(in crate::optional::cli) fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Leaf(leaf) => leaf.name().trim_end_matches("<_>"),
        Kind::Option => "option",
        Kind::Seq => "list",
        Kind::Map => "map",
        Kind::Array(_) => "array",
        Kind::Tuple => "tuple",
        Kind::Arena => "arena",
        Kind::Struct => "struct",
        Kind::Enum => "enum",
        Kind::Variant => "variant",
        Kind::Id => "id",
        Kind::Strong(_) => "strong",
        Kind::Weak(_) => "weak",
        Kind::Graph => "graph",
    }
}

const COMPOSITES: [Kind; 13] = {
    use Kind::*;
    [Option, Seq, Map, Array(0), Tuple, Arena, Struct, Enum, Variant, Id, Strong(0), Weak(0), Graph]
};

pub(in crate::optional::cli) fn schema(schema: &Schema) -> Value {
    let reference =
        |id: ShapeId| id.checked_sub(FIRST_COMPOSITE).map_or_else(|| kind_name(schema[id].kind).into(), Value::from);
    let describe = |shape: &Shape| {
        let mut described = json!({ "kind": kind_name(shape.kind) });
        let children = shape.children.iter().map(|&child| reference(child));
        match shape.kind {
            Kind::Struct | Kind::Variant => {
                described["fields"] =
                    shape.fields.iter().zip(children).map(|(name, child)| json!([name, child])).collect();
            }
            Kind::Strong(table) | Kind::Weak(table) => described["table"] = table.into(),
            Kind::Id => {}
            Kind::Leaf(_)
            | Kind::Option
            | Kind::Seq
            | Kind::Map
            | Kind::Array(_)
            | Kind::Tuple
            | Kind::Arena
            | Kind::Enum
            | Kind::Graph => described["of"] = children.collect(),
        }
        if let Kind::Array(len) = shape.kind {
            described["length"] = len.into();
        }
        if is_named(shape.kind) {
            described["name"] = (*shape.name).into();
        }
        if shape.kind.is_derived() {
            described["version"] = shape.version.into();
        }
        if !shape.steps.is_empty() {
            described["steps"] = shape.steps.clone().into();
        }
        if shape.is_shared {
            described["shared"] = true.into();
        }
        described
    };
    json!({ "root": reference(schema.root), "types": schema.composites.iter().map(describe).collect::<Value>() })
}

fn is_named(kind: Kind) -> bool {
    matches!(kind, Kind::Struct | Kind::Enum | Kind::Variant | Kind::Id)
}

pub(super) fn read_schema(json: Json<'_>, limits: &Limits) -> Result<Schema> {
    let mut object = json.object()?;
    let composites = object.read("types", |types| types.each(|shape| read_shape(shape.object()?)))?;
    let schema = Schema::new(object.read("root", read_reference)?, composites);
    object.finish()?;
    // Decoding holds it to the rules of a stored schema.
    Schema::decode(&schema.encode(), limits).map_err(|error| match error.kind() {
        ErrorKind::Damaged => Error::invalid("these types do not fit together; take the schema from a fresh dump"),
        _ => error,
    })
}

fn read_reference(json: Json<'_>) -> Result<ShapeId> {
    if json.number_text("a type")?.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return Ok(json.integer::<u32>()?.saturating_add(FIRST_COMPOSITE));
    }
    let leaves = Schema::default();
    let is_leaf = |id, name: &str| leaves.get(id).is_some_and(|leaf| kind_name(leaf.kind) == name);
    json.parsed(r#"a type such as "u32", or an index into `types`"#, |name| {
        (0..FIRST_COMPOSITE).find(|&id| is_leaf(id, name))
    })
}

fn read_name(json: Json<'_>) -> Result<Cow<'static, str>> {
    Ok(Cow::Owned(json.string()?.into_owned()))
}

fn read_shape(mut object: Object<'_>) -> Result<Shape> {
    let named = |name: &str| COMPOSITES.into_iter().find(|&kind| kind_name(kind) == name);
    let mut shape = Shape::new(match object.read("kind", |kind| kind.parsed(r#"a kind such as "struct""#, named))? {
        Kind::Array(_) => Kind::Array(object.read("length", Json::integer)?),
        Kind::Strong(_) => Kind::Strong(object.read("table", Json::integer)?),
        Kind::Weak(_) => Kind::Weak(object.read("table", Json::integer)?),
        kind @ (Kind::Leaf(_)
        | Kind::Option
        | Kind::Seq
        | Kind::Map
        | Kind::Tuple
        | Kind::Arena
        | Kind::Struct
        | Kind::Enum
        | Kind::Variant
        | Kind::Id
        | Kind::Graph) => kind,
    });
    shape.is_shared = object.read_any("shared", Json::boolean)?.unwrap_or(false);
    if is_named(shape.kind) {
        shape.name = object.read("name", read_name)?;
    }
    if shape.kind.is_derived() {
        shape.version = object.read("version", Json::integer)?;
    }
    match shape.kind {
        Kind::Struct | Kind::Variant => {
            let field =
                |field: Json<'_>| field.pair().and_then(|[name, child]| Ok((read_name(name)?, read_reference(child)?)));
            (shape.fields, shape.children) = object.read("fields", |fields| fields.each(field))?.into_iter().unzip();
            shape.steps = object.read_any("steps", |steps| steps.each(Json::integer))?.unwrap_or_default();
        }
        Kind::Id | Kind::Strong(_) | Kind::Weak(_) => {}
        Kind::Leaf(_)
        | Kind::Option
        | Kind::Seq
        | Kind::Map
        | Kind::Array(_)
        | Kind::Tuple
        | Kind::Arena
        | Kind::Enum
        | Kind::Graph => {
            shape.children = object.read("of", |children| {
                fixed_child_count(shape.kind).map(|count| children.array_of(count)).transpose()?;
                children.each(read_reference)
            })?;
        }
    }
    object.finish().map(|()| shape)
}
