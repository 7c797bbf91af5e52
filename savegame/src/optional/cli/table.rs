//! Aligned text, with whatever came from a save made safe to print.

use std::io::{self, Write};

use crate::inspect::node::Printable;

/// A longer cell pushes the rest of its row aside, and leaves the other rows alone.
const WIDEST_COLUMN: usize = 60;

/// A heading that starts with `>` is that of a column of numbers, which is aligned to the right.
pub(super) fn write_table(
    out: &mut dyn Write,
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let titles: Vec<String> = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect();
    let titles = titles.iter().any(|title| !title.is_empty()).then_some(titles);
    let escaped = |row: Vec<String>| row.iter().map(|cell| Printable(cell).to_string()).collect();
    let rows: Vec<Vec<String>> = titles.into_iter().chain(rows.into_iter().map(escaped)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count().min(WIDEST_COLUMN)).max();
    let widths: Vec<usize> = (0..headings.len()).map(|column| width(column).unwrap_or(0)).collect();
    for row in &rows {
        let cells =
            row.iter().zip(headings).zip(&widths).map(|((cell, heading), &width)| match heading.starts_with('>') {
                true => format!("{cell:>width$}"),
                false => format!("{cell:width$}"),
            });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// A number with its thousands set apart.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
