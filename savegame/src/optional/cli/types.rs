//! `schema`: the stored types, written much as Rust would declare them.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write};

use crate::inspect::node::Printable;
use crate::schema::{Kind, Schema, Shape};

pub(super) fn write_types(out: &mut dyn Write, schema: &Schema) -> io::Result<()> {
    writeln!(out, "root: {}", Printable(&schema.spell(schema.root)))?;
    for (table, &shape) in schema.tables().iter().enumerate() {
        writeln!(out, "shared objects, table {table}: {}", Printable(&schema.spell(shape)))?;
    }
    // Two uses of a generic type can be two shapes that read the same.
    let mut written = BTreeSet::new();
    for shape in schema.composites.iter().filter(|shape| shape.kind.is_derived()) {
        let declaration = declare(schema, shape).expect("a string takes any text");
        if !written.contains(&declaration) {
            write!(out, "\n{declaration}")?;
            written.insert(declaration);
        }
    }
    Ok(())
}

fn declare(schema: &Schema, shape: &Shape) -> Result<String, std::fmt::Error> {
    let keyword = if shape.kind == Kind::Enum { "enum" } else { "struct" };
    let mut text = format!("{keyword} {} {{  // version {}", Printable(&shape.name), shape.version);
    writeln!(text, "{}", steps(", ", shape))?;
    if shape.kind == Kind::Struct {
        fields(schema, shape).try_for_each(|field| writeln!(text, "    {field},"))?;
    } else {
        for variant in shape.children.iter().map(|&variant| &schema[variant]) {
            let fields = fields(schema, variant).collect::<Vec<_>>().join(", ");
            let body = if fields.is_empty() { fields } else { format!(" {{ {fields} }}") };
            writeln!(text, "    {}{body},{}", Printable(&variant.name), steps("  // ", variant))?;
        }
    }
    Ok(text + "}\n")
}

fn fields(schema: &Schema, shape: &Shape) -> impl Iterator<Item = String> {
    let pairs = shape.fields.iter().zip(&shape.children);
    pairs.map(|(name, &child)| format!("{}: {}", Printable(name), Printable(&schema.spell(child))))
}

fn steps(lead: &str, shape: &Shape) -> String {
    let steps: Vec<String> = shape.steps.iter().map(u32::to_string).collect();
    if steps.is_empty() { String::new() } else { format!("{lead}migrates at {}", steps.join(", ")) }
}
