//! `info`: what a save, a folder of slots or a store says about itself.

use std::collections::BTreeSet;
use std::io::Write;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::json::{write_line, write_value};
use super::keys::Keys;
use super::progress::Bar;
use super::subject::{Subject, SubjectKind, file_name, open_save, without_legacy_advice};
use super::table::{counted, grouped, write_table};
use crate::context::Version;
use crate::error::Result;
use crate::file::{Header, Loader};
use crate::inspect::{SaveFile, select};
use crate::limits::Limits;
use crate::regions::Survey;
use crate::slots::{Label, Slot};

/// How much of the metadata is shown as text. JSON has all of it.
const METADATA_SHOWN: usize = 400;

pub(super) struct Table {
    pub(super) title: &'static str,
    pub(super) headings: &'static [&'static str],
    pub(super) rows: Vec<Vec<String>>,
}

/// The same facts for people and for programs. The first table has pairs of a name and a value.
pub(super) struct Report {
    pub(super) tables: Vec<Table>,
    json: Value,
}

impl Report {
    fn new(kind: &str) -> Self {
        Self {
            tables: vec![Table { title: "Summary", headings: &["", ""], rows: Vec::new() }],
            json: json!({ "kind": kind }),
        }
    }

    fn fact(&mut self, name: &str, text: impl ToString) {
        self.tables[0].rows.push(vec![name.to_owned(), text.to_string()]);
    }

    /// A fact that JSON has under the same name.
    fn shared_fact(&mut self, name: &str, text: impl ToString, json: impl Into<Value>) {
        self.fact(name, text);
        self.json[name.replace(' ', "_")] = json.into();
    }

    fn number(&mut self, name: &str, number: u64) {
        self.shared_fact(name, grouped(number), number);
    }

    fn list(
        &mut self,
        title: &'static str,
        headings: &'static [&'static str],
        rows: impl Iterator<Item = (Vec<String>, Value)>,
    ) {
        let (rows, json): (Vec<_>, Vec<_>) = rows.unzip();
        self.json[title.to_lowercase()] = json.into();
        self.tables.extend((!rows.is_empty()).then_some(Table { title, headings, rows }));
    }

    pub(super) fn print(self, as_json: bool, out: &mut dyn Write) -> Result<()> {
        if as_json {
            return Ok(write_line(out, &self.json)?);
        }
        for (position, Table { headings, rows, .. }) in self.tables.into_iter().enumerate() {
            out.write_all(if position == 0 { b"" } else { b"\n" })?;
            write_table(out, headings, rows)?;
        }
        Ok(())
    }
}

pub(super) fn describe(subject: &Subject, with_records: bool) -> Result<Report> {
    let described = match &subject.kind {
        SubjectKind::Save(bytes) => of_save(bytes, subject.limits),
        SubjectKind::Slots(slots) => Ok(of_slots(slots)),
        SubjectKind::Store(survey) => of_store(survey, with_records),
    };
    described.map_err(|error| error.in_file(&subject.path))
}

/// The header is shown even if the rest is damaged, as that is when it is needed most.
pub(super) fn of_save(bytes: &[u8], limits: Limits) -> Result<Report> {
    let header = Loader::new().limits(limits).header_from_bytes(bytes).map_err(without_legacy_advice)?;
    let mut report = Report::new("save");
    report.shared_fact("game", header.game().unwrap_or("(not recorded)"), header.game());
    if let Some(version) = header.game_version() {
        report.shared_fact("version", version, version.to_string());
    }
    report.number("bytes", bytes.len() as u64);
    if let Some(label) = Label::of(&header)? {
        add_label(&mut report, &label);
    }
    add_content(&mut report, &header)?;
    match open_save(bytes.to_vec(), limits) {
        Ok(save) => add_body(&mut report, &save, limits)?,
        Err(error) => report.shared_fact("problem", &error, error.to_string()),
    }
    Ok(report)
}

fn add_label(report: &mut Report, label: &Label) {
    for (name, text) in [("slot", &label.name), ("description", &label.description), ("area", &label.area)] {
        if !text.is_empty() {
            report.shared_fact(name, text, &**text);
        }
    }
    report.number("counter", label.counter);
    if let Some(time) = label.time {
        report.shared_fact("saved", utc(time), utc(time));
    }
    report.shared_fact("played", clock(label.play_time), label.play_time.as_secs());
}

fn add_content(report: &mut Report, header: &Header) -> Result<()> {
    let content = header.stored_content()?.unwrap_or_default();
    let pair = |names: [&str; 2], [one, other]: [&str; 2]| {
        (vec![one.to_owned(), other.to_owned()], json!({ names[0]: one, names[1]: other }))
    };
    let mods = content
        .mods
        .iter()
        .map(|(name, version)| pair(["name", "version"], [name, &Version::from(*version).to_string()]));
    report.list("Mods", &["mod", "version"], mods);
    report.list(
        "Settings",
        &["setting", "value"],
        content.settings.iter().map(|(name, value)| pair(["name", "value"], [name, value])),
    );
    report.list(
        "Migrations",
        &["applied migration", "of mod"],
        content.applied.iter().map(|(owner, name)| pair(["name", "mod"], [name, owner])),
    );
    let kinds = content.kinds.iter().map(|(kind, stored)| {
        let (names, kept) = (stored.names.len() as u64, stored.kept.len() as u64);
        (vec![kind.clone(), grouped(names), grouped(kept)], json!({ "kind": kind, "names": names, "kept": kept }))
    });
    report.list("Content", &["content", ">names", ">kept for absent mods"], kinds);
    Ok(())
}

fn add_body(report: &mut Report, save: &SaveFile, limits: Limits) -> Result<()> {
    let schema = &save.0.outline.layout().schema;
    report.number("unpacked bytes", save.walk().progress().1);
    report.shared_fact("root", schema.spell(schema.root), schema.spell(schema.root));
    if let Some(metadata) = save.0.header.metadata.as_deref() {
        let (metadata, mut text) = (open_save(metadata.to_vec(), limits)?, Vec::new());
        let mut walk = metadata.walk();
        select::in_walk(&mut walk, "")?;
        report.fact("metadata", walk.preview(METADATA_SHOWN)?);
        walk = metadata.walk();
        select::in_walk(&mut walk, "")?;
        write_value(&mut walk, &mut text, &mut Bar::hidden())?;
        // Only metadata that nests deeper than the JSON parser allows is left out.
        report.json["metadata"] = serde_json::from_slice(&text).unwrap_or(Value::Null);
    }
    let derived = schema.composites.iter().filter(|shape| shape.kind.is_derived());
    let versions: BTreeSet<_> = derived.map(|shape| (&*shape.name, shape.version)).collect();
    let row = |(name, version): (&str, u32)| {
        (vec![name.to_owned(), version.to_string()], json!({ "name": name, "version": version }))
    };
    report.list("Types", &["type", ">version"], versions.into_iter().map(row));
    Ok(())
}

fn of_slots(slots: &[Vec<Slot>]) -> Report {
    let mut report = Report::new("slots");
    report.fact("slots", grouped(slots.len() as u64));
    report.number("bytes", slots.iter().flatten().map(Slot::size).sum());
    let rows = slots.iter().map(|saves| {
        let (slot, backups) = (&saves[0], saves[1..].iter().map(|backup| file_name(backup.path())).collect::<Vec<_>>());
        let (version, saved) = (slot.game_version().map(|version| version.to_string()), slot.time().map(utc));
        let text = vec![
            slot.name().to_owned(),
            slot.status().to_string(),
            saved.clone().unwrap_or_default(),
            clock(slot.play_time()),
            slot.game().zip(version.as_ref()).map(|(game, version)| format!("{game} {version}")).unwrap_or_default(),
            grouped(slot.size()),
            backups.len().to_string(),
            file_name(slot.path()),
        ];
        let json = json!({
            "name": slot.name(), "status": slot.status().to_string(), "saved": saved, "played": slot.play_time().as_secs(),
            "game": slot.game(), "version": version, "bytes": slot.size(), "backups": backups, "file": file_name(slot.path()),
            "counter": slot.counter(), "autosave": slot.is_autosave(), "description": slot.description(), "area": slot.area(),
        });
        (text, json)
    });
    report.list("Slots", &["slot", "status", "saved", ">played", "game", ">bytes", ">backups", "file"], rows);
    report
}

fn of_store(survey: &Survey, with_records: bool) -> Result<Report> {
    let (mut report, archives) = (Report::new("store"), survey.archives());
    let total = |part: fn(&crate::regions::ArchiveInfo) -> u64| archives.iter().map(part).fold(0, u64::saturating_add);
    report.shared_fact("dictionary", survey.dictionary(), survey.dictionary());
    let records = total(|archive| archive.records);
    report.fact("holds", format!("{} in {}", counted(records, "record"), counted(archives.len() as u64, "archive")));
    report.json["record_count"] = records.into();
    report.number("live bytes", total(|archive| archive.live_bytes));
    report.number("wasted bytes", total(|archive| archive.wasted_bytes));
    let rows = archives.iter().map(|archive| {
        let (records, live, wasted) = (archive.records, archive.live_bytes, archive.wasted_bytes);
        let json = json!({ "name": archive.name, "records": records, "live_bytes": live, "wasted_bytes": wasted });
        (vec![archive.name.clone(), grouped(records), grouped(live), grouped(wasted)], json)
    });
    report.list("Archives", &["archive", ">records", ">live bytes", ">wasted bytes"], rows);
    let problems = survey.unusable_archives()?.into_iter().map(|problem| problem.to_string());
    report.list(
        "Problems",
        &["problem (`savegame verify` lists what is lost)"],
        problems.map(|text| (vec![text.clone()], text.into())),
    );
    if with_records {
        let (keys, mut rows) = (Keys::of(survey), Vec::new());
        for archive in &archives {
            rows.extend(survey.records(archive)?.into_iter().map(|record| {
                let (id, key, holds) =
                    (record.id.to_string(), keys.spell(record.position), if record.typed { "value" } else { "bytes" });
                let json =
                    json!({ "id": id, "key": key, "bytes": record.len, "holds": holds, "archive": archive.name });
                (vec![id, key, grouped(record.len), holds.to_owned(), archive.name.clone()], json)
            }));
        }
        report.list("Records", &[">record", "key", ">bytes", "holds", "archive"], rows.into_iter());
    }
    Ok(report)
}

fn clock(duration: Duration) -> String {
    let seconds = duration.as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// As RFC 3339 has it.
fn utc(time: SystemTime) -> String {
    const DAYS_IN_400_YEARS: u64 = 146_097;
    let seconds = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    let (mut year, mut day) = (1970 + seconds / 86_400 / DAYS_IN_400_YEARS * 400, seconds / 86_400 % DAYS_IN_400_YEARS);
    let mut month = 0;
    loop {
        let leap_day = u64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        let Some(later) = day.checked_sub([31, 28 + leap_day, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month]) else {
            return format!(
                "{year}-{:02}-{:02}T{:0>8}Z",
                month + 1,
                day + 1,
                clock(Duration::from_secs(seconds % 86_400))
            );
        };
        (year, month, day) = (year + (month as u64 + 1) / 12, (month + 1) % 12, later);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_shown_in_utc() {
        let at = |seconds| utc(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
        assert_eq!(at(0), "1970-01-01T00:00:00Z");
        assert_eq!(at(951_868_799), "2000-02-29T23:59:59Z");
        assert_eq!(at(4_107_546_061), "2100-03-01T01:01:01Z");
    }
}
