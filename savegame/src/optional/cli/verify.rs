//! `verify`: every checksum and every value, and what is wrong with them.

use std::io::Write;

use serde_json::{Value, json};

use super::check::check;
use super::frames::damaged_parts;
use super::json::write_line;
use super::progress::Bar;
use super::subject::{Origin, Subject, SubjectKind, file_name, open_save};
use super::table::counted;
use crate::error::{Error, ErrorKind, Result};
use crate::inspect::node::Printable;
use crate::limits::Limits;
use crate::regions::ProblemKind;

struct Finding {
    place: String,
    problem: String,
    /// A store goes on working with some faults.
    is_damage: bool,
    /// Whether the store has a sound copy. Dropped or unused bytes may have been the only one.
    has_copy: bool,
}

impl Finding {
    fn damage(place: &str, problem: impl ToString) -> Self {
        Self { place: place.to_owned(), problem: problem.to_string(), is_damage: true, has_copy: false }
    }
}

#[derive(Default)]
struct Verdict {
    findings: Vec<Finding>,
    checked: u64,
    /// Of a single save that is sound.
    digest: Option<u128>,
}

pub(super) fn run(subject: Result<Subject>, as_json: bool, out: &mut dyn Write, found: &mut bool) -> Result<()> {
    let mut verdict = Verdict::default();
    let noun = match subject {
        Ok(subject) => verdict.examine(&subject)?,
        // A store whose catalog is lost does not open at all.
        Err(error) => verdict.record("", error).map(|()| "record")?,
    };
    let Verdict { findings, checked, digest } = verdict;
    let (faults, digest) =
        (findings.iter().filter(|finding| finding.is_damage).count(), digest.map(|digest| format!("{digest:032x}")));
    *found = faults > 0;
    if as_json {
        let row =
            |finding: &Finding| json!({ "in": finding.place, "problem": finding.problem, "damage": finding.is_damage });
        let problems: Value = findings.iter().map(row).collect();
        return Ok(write_line(
            out,
            &json!({ "ok": faults == 0, "checked": checked, "digest": digest, "problems": problems }),
        )?);
    }
    for Finding { place, problem, has_copy, .. } in &findings {
        let (colon, harmless) =
            (if place.is_empty() { "" } else { ": " }, if *has_copy { " (nothing is lost)" } else { "" });
        writeln!(out, "{}{colon}{}{harmless}", Printable(place), Printable(problem))?;
    }
    match (faults, digest) {
        (0, Some(digest)) => writeln!(out, "ok: digest {digest}"),
        (0, None) => writeln!(out, "ok: {} checked", counted(checked, noun)),
        _ => writeln!(out, "damaged: {}, {} checked", counted(faults as u64, "problem"), counted(checked, noun)),
    }?;
    Ok(())
}

impl Verdict {
    /// Returns what the things that were checked are called.
    fn examine(&mut self, subject: &Subject) -> Result<&'static str> {
        let (limits, mut bar, mut unreadable) = (subject.limits, Bar::new("verifying"), Vec::new());
        let noun = match &subject.kind {
            SubjectKind::Save(bytes) => {
                self.checked = 1;
                let examined = self.examine_save(&subject.path.to_string_lossy(), bytes, limits, Some(&mut bar));
                return examined.map(|()| "save").map_err(|error| error.in_file(&subject.path));
            }
            SubjectKind::Slots(_) => "save",
            SubjectKind::Store(survey) => {
                for problem in survey.verify()? {
                    unreadable.extend(problem.record);
                    let (text, is_damage) = (problem.to_string(), problem.is_damage());
                    let what =
                        text.strip_prefix(&format!("{}: ", problem.file.escape_debug())).unwrap_or(&text).to_owned();
                    let has_copy = problem.kind == ProblemKind::Repairable;
                    self.findings.push(Finding { place: problem.file, problem: what, is_damage, has_copy });
                }
                unreadable.sort_unstable();
                "record"
            }
        };
        let parts = subject.parts(true).or_else(|error| self.record("", error).map(|()| Vec::new()))?;
        for part in &parts {
            bar.show((self.checked, parts.len() as u64));
            self.checked += 1;
            let place = match part.origin {
                Origin::Slot(slot) => {
                    let place = file_name(slot.path());
                    self.findings.extend(slot.check_present().err().map(|missing| Finding::damage(&place, missing)));
                    place
                }
                Origin::Record(_, record) if !record.typed || unreadable.binary_search(&record.id).is_ok() => continue,
                Origin::Record(..) => part.label.clone(),
            };
            let examined = part.read(limits).and_then(|bytes| self.examine_save(&place, &bytes, limits, None));
            examined
                .or_else(|error| self.record(&place, error))
                .map_err(|error| error.while_doing(&place).in_file(&subject.path))?;
        }
        Ok(noun)
    }

    /// With a `bar`, this is the only save, and its digest is worth showing.
    fn examine_save(&mut self, place: &str, bytes: &[u8], limits: Limits, bar: Option<&mut Bar>) -> Result<()> {
        let damage = damaged_parts(bytes, &limits);
        if !damage.is_empty() {
            self.findings.extend(damage.into_iter().map(|problem| Finding::damage(place, problem)));
            return Ok(());
        }
        let checked = open_save(bytes.to_vec(), limits).and_then(|save| {
            if let Some(metadata) = save.0.header.metadata.as_deref() {
                let checked =
                    open_save(metadata.to_vec(), limits).and_then(|metadata| check(&metadata, &mut Bar::hidden()));
                checked.map_err(|error| error.while_doing("in the metadata"))?;
            }
            crate::slots::Label::of(save.header())?;
            let Some(bar) = bar else { return check(&save, &mut Bar::hidden()) };
            check(&save, bar)?;
            bar.label("hashing");
            save.digest_with(|walk| bar.follow(walk)).map(|digest| self.digest = Some(digest))
        });
        checked.or_else(|error| self.record(place, error))
    }

    /// Keeps an error that is the save's own fault, and passes on any other.
    fn record(&mut self, place: &str, error: Error) -> Result<()> {
        if !matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotASave | ErrorKind::InvalidValue) {
            return Err(error);
        }
        self.findings.push(Finding::damage(place, error));
        Ok(())
    }
}
