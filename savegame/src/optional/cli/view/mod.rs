//! `view`: one page that holds its own script, style and data.

mod values;

use std::collections::HashMap;

use serde_json::{Value, json};

use self::values::write_values;
use super::json::{kind_name, write_compact};
use super::keys::Keys;
use super::progress::Bar;
use super::subject::{Origin, Part, Subject, SubjectKind, file_name, open_save};
use super::table::grouped;
use super::{info, size};
use crate::error::{Error, Result};
use crate::inspect::SaveFile;
use crate::regions::Survey;
use crate::schema::{Layout, PlaceId};

const SCRIPT: &str = concat!(
    include_str!("model.js"),
    include_str!("references.js"),
    include_str!("tree.js"),
    include_str!("sizes.js"),
    include_str!("regions.js"),
    include_str!("page.js"),
);

/// The saves that go on the page. Those of one schema share a layout, and their sizes are summed.
#[derive(Default)]
struct Gathered {
    /// The JSON of each save, with commas between.
    saves: Vec<u8>,
    layouts: Vec<(Vec<Value>, Vec<u64>)>,
    by_schema: HashMap<Vec<u8>, usize>,
    headers: u64,
    schemas: u64,
    plain: u64,
    size: usize,
}

/// `size` is about how many bytes of values the page takes in full.
pub(super) fn page(subject: &Subject, size: usize) -> Result<Vec<u8>> {
    let (report, mut bar) = (info::describe(subject, false)?, Bar::new("reading"));
    let mut gathered = Gathered { size, ..Gathered::default() };
    let tables = report
        .tables
        .iter()
        .map(|table| json!({ "title": table.title, "headings": table.headings, "rows": table.rows }));
    let title = file_name(&subject.path.canonicalize().unwrap_or_else(|_| subject.path.clone()));
    let summary = report.tables[0].rows.iter().take(4).map(|fact| format!("{}: {}", fact[0], fact[1]));
    let mut data = json!({ "title": title, "subtitle": summary.collect::<Vec<_>>().join(" · "), "tables": tables.collect::<Value>() });
    match &subject.kind {
        SubjectKind::Save(bytes) => {
            let added = open_save(bytes.clone(), subject.limits)
                .and_then(|save| gathered.add(json!({}), &save, true, &mut bar));
            added.map_err(|error| error.in_file(&subject.path))?;
        }
        SubjectKind::Slots(_) => data["noun"] = "slot".into(),
        SubjectKind::Store(survey) => (data["noun"], data["map"]) = ("record".into(), map(survey)?),
    }
    let parts = subject.parts(false)?;
    for (done, part) in (0..).zip(&parts) {
        bar.show((done, parts.len() as u64));
        gathered.add_part(part, subject)?;
    }
    gathered.into_page(data)
}

fn map(survey: &Survey) -> Result<Value> {
    let (keys, mut archives) = (Keys::of(survey), Vec::new());
    for archive in survey.archives() {
        let records =
            survey.records(&archive)?.into_iter().map(|record| json!([keys.point(record.position), record.len]));
        archives.push(json!({
            "name": archive.name, "box": keys.rectangle(archive.region), "live": archive.live_bytes,
            "wasted": archive.wasted_bytes, "records": records.collect::<Value>(),
        }));
    }
    Ok(archives.into())
}

fn places(layout: &Layout) -> Vec<Value> {
    // Of the earlier places that lead to one, it was first met under the last.
    let mut parents = vec![(0, 0); layout.places.len()];
    for place in 0..layout.places.len() as PlaceId {
        for (position, &child) in layout.children(place).iter().enumerate().rev().filter(|&(_, &child)| child > place) {
            parents[child as usize] = (place, position);
        }
    }
    let describe = |place: PlaceId| {
        let (shape, (parent, position)) = (layout.shape(place), parents[place as usize]);
        let name = |name| crate::schema::abridge(name).to_owned();
        json!({
            "kind": kind_name(shape.kind), "type": layout.schema.spell(layout.place(place).shape), "name": name(&shape.name),
            "fields": shape.fields.iter().map(|field| name(field)).collect::<Value>(), "of": layout.children(place),
            "parent": parent, "step": if place == 0 { String::new() } else { layout.step(parent, position, "[]") },
            "own": size::content(shape.kind).trim_start(), "bridge": layout.is_bridge(place),
        })
    };
    (0..layout.places.len() as PlaceId).map(describe).collect()
}

impl Gathered {
    /// A save that cannot be read is listed with the reason, so that the rest of the folder can be seen.
    fn add_part(&mut self, part: &Part<'_>, subject: &Subject) -> Result<()> {
        let (mut about, start) = (json!({ "label": part.label }), self.saves.len());
        let added = match part.origin {
            Origin::Record(_, record) if !record.typed => {
                self.plain += record.len;
                Err(Error::invalid(format_args!("{} plain bytes", grouped(record.len))))
            }
            _ => part.open(subject.limits).and_then(|save| {
                if let Origin::Slot(_) = part.origin {
                    about["facts"] = json!(info::of_save(&save.0.bytes, subject.limits)?.tables[0].rows);
                }
                self.add(about.clone(), &save, matches!(part.origin, Origin::Slot(_)), &mut Bar::hidden())
            }),
        };
        if let Err(error) = added {
            self.saves.truncate(start);
            about["note"] = error.to_string().into();
            self.begin(&about)?;
        }
        Ok(())
    }

    fn begin(&mut self, about: &Value) -> Result<()> {
        self.saves.extend((!self.saves.is_empty()).then_some(b','));
        Ok(write_compact(&mut self.saves, about)?)
    }

    /// A record is not whole: its archive keeps one header and one schema for many.
    fn add(&mut self, mut about: Value, save: &SaveFile, is_whole: bool, bar: &mut Bar) -> Result<()> {
        let (layout, sizes) = (save.0.outline.layout(), size::by_place(save, bar)?);
        let index = *self.by_schema.entry(layout.schema.encode()).or_insert_with(|| {
            self.layouts.push((places(layout), vec![0; sizes.len()]));
            self.layouts.len() - 1
        });
        about["layout"] = index.into();
        let is_full = self.saves.len() / 2 > self.size;
        about["note"] = if is_full { "did not fit on this page; `savegame dump` has it" } else { "" }.into();
        self.begin(&about)?;
        if !is_full {
            // The values go inside the object that was just closed.
            self.saves.pop();
            self.saves.extend(br#","value":"#);
            write_values(&mut save.walk(), &mut self.saves, self.size, bar)?;
            self.saves.push(b'}');
        }
        self.layouts[index].1.iter_mut().zip(&sizes).for_each(|(sum, size)| *sum += size.stored);
        let (header, schema) = if is_whole { size::overhead(save, &sizes) } else { (0, 0) };
        (self.headers, self.schemas) = (self.headers + header, self.schemas + schema);
        Ok(())
    }

    fn into_page(self, mut data: Value) -> Result<Vec<u8>> {
        let with_sizes = |(mut places, sizes): (Vec<Value>, Vec<u64>)| {
            places.iter_mut().zip(sizes).for_each(|(place, size)| place["size"] = size.into());
            places
        };
        data["layouts"] = self.layouts.into_iter().map(with_sizes).collect();
        data["overhead"] = json!([["header", self.headers], ["schema", self.schemas], ["plain bytes", self.plain]]);
        let mut json = Vec::new();
        write_compact(&mut json, &data)?;
        json.pop();
        let frame =
            include_str!("page.html").replace("{{style}}", include_str!("page.css")).replace("{{script}}", SCRIPT);
        let (before, after) = frame.split_once("{{data}}").expect("the page has a place for its data");
        let mut page = before.as_bytes().to_vec();
        for &byte in [&json[..], br#","saves":["#, &self.saves, b"]}"].into_iter().flatten() {
            // Without this character, no text from a save can end the element that holds it.
            if byte == b'<' { page.extend(br"\u003c") } else { page.push(byte) }
        }
        page.extend(after.as_bytes());
        Ok(page)
    }
}
