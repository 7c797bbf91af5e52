//! `size`: which fields take the bytes.

use std::cmp::Reverse;
use std::io::Write;

use serde_json::{Value, json};

use super::frames::ColumnSize;
use super::json::write_line;
use super::progress::Bar;
use super::table::{counted, grouped, write_table};
use crate::error::Result;
use crate::inspect::SaveFile;
use crate::schema::{Kind, PlaceId};

/// What each place's own columns take.
pub(super) fn by_place(save: &SaveFile, bar: &mut Bar) -> Result<Vec<ColumnSize>> {
    let (layout, columns) = (save.0.outline.layout(), save.0.column_sizes(|progress| bar.show(progress))?);
    let of_place = |place| {
        let own = layout.own_columns(place).map(|column| columns[column as usize]);
        own.fold(ColumnSize::default(), |sum, column| ColumnSize {
            rows: sum.rows.max(column.rows),
            raw: sum.raw + column.raw,
            stored: sum.stored + column.stored,
        })
    };
    Ok((0..layout.places.len() as PlaceId).map(of_place).collect())
}

/// The bytes of the header, and of all else that is in no column.
pub(super) fn overhead(save: &SaveFile, sizes: &[ColumnSize]) -> (u64, u64) {
    let (header, columns) = (save.0.header.size, sizes.iter().map(|size| size.stored).sum::<u64>());
    (header, save.0.bytes.len() as u64 - header - columns)
}

/// A container's own columns hold only this about it.
pub(super) fn content(kind: Kind) -> &'static str {
    match kind {
        Kind::Option => " (flags)",
        Kind::Seq | Kind::Map => " (lengths)",
        Kind::Arena => " (slots)",
        Kind::Enum => " (variants)",
        Kind::Graph => " (directory of shared objects)",
        Kind::Leaf(_)
        | Kind::Array(_)
        | Kind::Tuple
        | Kind::Struct
        | Kind::Variant
        | Kind::Id
        | Kind::Strong(_)
        | Kind::Weak(_) => "",
    }
}

pub(super) fn run(save: &SaveFile, most: Option<usize>, as_json: bool, out: &mut dyn Write) -> Result<()> {
    let (layout, sizes) = (save.0.outline.layout(), by_place(save, &mut Bar::new("measuring"))?);
    let ((header, schema), file) = (overhead(save, &sizes), save.0.bytes.len() as u64);
    let mut fields: Vec<(PlaceId, ColumnSize)> = (0..).zip(sizes).filter(|(_, size)| size.rows > 0).collect();
    fields.sort_by_key(|(_, size)| Reverse((size.stored, size.raw)));
    let (shown, rest) = fields.split_at(most.unwrap_or(usize::MAX).min(fields.len()));
    let other = sum(rest);
    let spell = |place| layout.schema.spell(layout.place(place).shape);
    if as_json {
        let field = |&(place, ColumnSize { rows, raw, stored }): &(PlaceId, ColumnSize)| json!({ "path": layout.path(place), "type": spell(place), "values": rows, "unpacked": raw, "bytes": stored });
        let fields: Value = shown.iter().map(field).collect();
        return Ok(write_line(out, &json!({ "bytes": file, "header": header, "schema": schema, "fields": fields }))?);
    }
    let row = |size: ColumnSize, path: String, type_name: String| {
        let unless_zero = |number| if number == 0 { String::new() } else { grouped(number) };
        let share = format!("{:.1}%", 100.0 * size.stored as f64 / file as f64);
        vec![grouped(size.stored), share, unless_zero(size.raw), unless_zero(size.rows), type_name, path]
    };
    let named = shown.iter().map(|&(place, size)| {
        let path = Some(layout.path(place)).filter(|path| !path.is_empty()).unwrap_or_else(|| "root".to_owned());
        row(size, path + content(layout.shape(place).kind), spell(place))
    });
    let only_stored = |stored| ColumnSize { stored, ..ColumnSize::default() };
    let summary = [
        (other, format!("{}; `--all` lists them", counted(rest.len() as u64, "more field"))),
        (only_stored(header), "the header".to_owned()),
        (only_stored(schema), "the schema".to_owned()),
        (ColumnSize { stored: file, ..sum(&fields) }, "in all".to_owned()),
    ];
    let summary =
        summary.into_iter().skip(usize::from(rest.is_empty())).map(|(size, name)| row(size, name, String::new()));
    Ok(write_table(out, &[">bytes", ">share", ">unpacked", ">values", "type", "field"], named.chain(summary))?)
}

fn sum(fields: &[(PlaceId, ColumnSize)]) -> ColumnSize {
    let total = |part: fn(&ColumnSize) -> u64| fields.iter().map(|(_, size)| part(size)).sum();
    ColumnSize { rows: 0, raw: total(|size| size.raw), stored: total(|size| size.stored) }
}
