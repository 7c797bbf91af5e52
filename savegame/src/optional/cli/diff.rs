//! `diff`: the paths at which two saves, or the saves of two folders, differ.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::json;

use super::args::Choice;
use super::json::write_compact;
use super::note;
use super::progress::Bar;
use super::subject::{Part, Subject, SubjectKind, open_save};
use super::table::counted;
use crate::error::{Error, Result};
use crate::inspect::node::Printable;
use crate::inspect::{Difference, SaveFile};
use crate::limits::Limits;

/// `--slot` and `--record` choose from whichever is a folder, so that its save can be compared with a file.
pub(super) fn open(paths: [&Path; 2], choice: &Choice, limits: Limits) -> Result<[Subject; 2]> {
    if paths[0].is_dir() && paths[0].canonicalize().ok() == paths[1].canonicalize().ok() {
        return Err(Error::invalid("both paths are this folder; to compare two of its slots, give their files")
            .in_file(paths[0]));
    }
    let whole = Choice { slot: None, record: None };
    let is_any_folder = paths.iter().any(|path| path.is_dir());
    let open = |path: &Path| Subject::open(path, if path.is_dir() || !is_any_folder { choice } else { &whole }, limits);
    Ok([open(paths[0])?, open(paths[1])?])
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    as_json: bool,
    left: u64,
    found: &'a mut bool,
}

pub(super) fn run(
    subjects: &[Subject; 2],
    most: u64,
    as_json: bool,
    out: &mut dyn Write,
    found: &mut bool,
) -> Result<()> {
    let mut printer = Printer { out, as_json, left: most, found };
    match subjects.each_ref().map(|subject| &subject.kind) {
        [SubjectKind::Save(left), SubjectKind::Save(right)] => {
            let open = |bytes: &[u8], subject: &Subject| {
                open_save(bytes.to_vec(), subject.limits).map_err(|error| error.in_file(&subject.path))
            };
            let saves = [open(left, &subjects[0])?, open(right, &subjects[1])?];
            printer.compare(None, &saves, subjects, &mut Bar::beside_output("comparing"))?;
            if !*printer.found {
                note_other_differences(&saves);
            }
        }
        [SubjectKind::Slots(_), SubjectKind::Slots(_)] | [SubjectKind::Store(_), SubjectKind::Store(_)] => {
            printer.compare_folders(subjects)?;
        }
        _ => {
            return Err(Error::invalid(
                "these are not two of a kind; choose a folder's save with `--slot` or `--record`",
            ));
        }
    }
    if as_json {
        printer.out.write_all(if *printer.found { b"\n]\n" } else { b"[]\n" })?;
    }
    Ok(())
}

fn note_other_differences(saves: &[SaveFile; 2]) {
    let [left, right] = saves.each_ref().map(|save| &save.0);
    if left.outline.layout().schema.encode() != right.outline.layout().schema.encode() {
        note("the values are equal, though their types differ; `savegame schema` shows those");
    }
    if left.bytes[..left.header.size as usize] != right.bytes[..right.header.size as usize] {
        note("the values are equal, though the headers differ; `savegame info` shows those");
    }
}

impl Printer<'_> {
    fn print(&mut self, part: Option<&str>, difference: &Difference) -> io::Result<()> {
        let is_first = !std::mem::replace(self.found, true);
        self.left -= 1;
        if !self.as_json {
            return writeln!(
                self.out,
                "{}{difference}",
                Printable(&part.map(|part| format!("{part}: ")).unwrap_or_default())
            );
        }
        let mut row = json!({ "path": difference.path, "a": difference.left, "b": difference.right });
        part.into_iter().for_each(|part| row["in"] = part.into());
        self.out.write_all(if is_first { b"[\n  " } else { b",\n  " })?;
        write_compact(self.out, &row)
    }

    fn compare(
        &mut self,
        part: Option<&str>,
        saves: &[SaveFile; 2],
        subjects: &[Subject; 2],
        bar: &mut Bar,
    ) -> Result<()> {
        let visit = |difference| match self.print(part, &difference) {
            Ok(()) if self.left > 0 => ControlFlow::Continue(()),
            printed => ControlFlow::Break(printed),
        };
        let ended = saves[0].diff_each(&saves[1], visit, |walk| bar.follow(walk)).map_err(|error| {
            let side = usize::from(saves[0].walk().finish().is_ok());
            within(error, part).in_file(&subjects[side].path)
        })?;
        Ok(ended.break_value().unwrap_or(Ok(()))?)
    }

    fn compare_folders(&mut self, subjects: &[Subject; 2]) -> Result<()> {
        let [left, right] = [subjects[0].parts(false)?, subjects[1].parts(false)?];
        let mut unmatched: BTreeMap<&str, &Part<'_>> = right.iter().map(|part| (&*part.label, part)).collect();
        let mut pairs: Vec<_> =
            left.iter().map(|part| (&*part.label, [Some(part), unmatched.remove(&*part.label)])).collect();
        pairs.extend(unmatched.into_iter().map(|(label, part)| (label, [None, Some(part)])));
        let (mut bar, total) = (Bar::beside_output("comparing"), pairs.len() as u64);
        for (done, (label, pair)) in (0..).zip(pairs) {
            bar.show((done, total));
            let blame = |side: usize| move |error| within(error, Some(label)).in_file(&subjects[side].path);
            let read =
                |side: usize| pair[side].map(|part| part.read(subjects[side].limits)).transpose().map_err(blame(side));
            match [read(0)?, read(1)?] {
                _ if self.left == 0 => break,
                [left, right] if left == right => {}
                [Some(left), Some(right)] if pair.iter().flatten().all(|part| part.is_save()) => {
                    let open = |bytes, side: usize| open_save(bytes, subjects[side].limits).map_err(blame(side));
                    self.compare(Some(label), &[open(left, 0)?, open(right, 1)?], subjects, &mut Bar::hidden())?;
                }
                [left, right] => self.print(Some(label), &of_bytes(left.as_deref(), right.as_deref()))?,
            }
        }
        Ok(())
    }
}

fn within(error: Error, part: Option<&str>) -> Error {
    part.into_iter().fold(error, |error, part| error.while_doing(format_args!("in {part}")))
}

/// The first byte that differs, or else the lengths.
fn of_bytes(left: Option<&[u8]>, right: Option<&[u8]>) -> Difference {
    let at = left.zip(right).and_then(|(left, right)| left.iter().zip(right).position(|(left, right)| left != right));
    let spell = |bytes: &[u8]| at.map_or_else(|| counted(bytes.len() as u64, "byte"), |at| bytes[at].to_string());
    Difference {
        path: at.map(|at| format!("[{at}]")).unwrap_or_default(),
        left: left.map(spell),
        right: right.map(spell),
    }
}
