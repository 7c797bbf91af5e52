//! `salvage`: copying what is left of a damaged store into a new one.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::json::write_line;
use super::keys::Keys;
use super::table::{counted, grouped};
use crate::error::{Error, Result};
use crate::regions::rescue::Layout;
use crate::regions::{Dictionary, Salvaged, Store};

pub(super) fn run(damaged: &Path, to: &Path, as_json: bool, out: &mut dyn Write, found: &mut bool) -> Result<()> {
    if !damaged.is_dir() {
        return Err(Error::invalid("this is not a folder; give that of a region store").in_file(damaged));
    }
    let layout = Layout::of(damaged)?;
    let is_new = !to.exists();
    if to == "-" || !is_new && !to.read_dir().is_ok_and(|mut names| names.next().is_none()) {
        return Err(Error::invalid("this is not an empty folder; give `-o` a new one").in_file(to));
    }
    let keys = Keys::named(&layout.dictionary);
    let report = match keys {
        Keys::Xy(xy) => salvage(xy, damaged, to),
        Keys::Planets(planets, _) => salvage(planets, damaged, to),
        Keys::Other => layout.salvage(damaged, to),
    };
    // A store that has only some of the records must not pass for the result.
    let Salvaged { intact, outdated, unconfirmed, lost, lost_unnamed } = report.inspect_err(|_| discard(to, is_new))?;

    let lists = [("lost", lost), ("outdated", outdated), ("unconfirmed", unconfirmed)];
    *found = lost_unnamed > 0 || lists.iter().any(|(_, records)| !records.is_empty());
    if as_json {
        let mut report = json!({ "intact": intact });
        if lost_unnamed > 0 {
            report["lost_unnamed"] = lost_unnamed.into();
        }
        for (name, records) in &lists {
            let row = |&(position, id): &(u128, u64)| json!({ "id": id.to_string(), "key": keys.spell(position) });
            report[name] = records.iter().map(row).collect::<Value>();
        }
        return Ok(write_line(out, &report)?);
    }
    for (name, records) in &lists {
        records
            .iter()
            .try_for_each(|&(position, id)| writeln!(out, "{name}: record {id} at {}", keys.spell(position)))?;
    }
    let [lost, outdated, unconfirmed] = lists.map(|(_, records)| records.len() as u64);
    let [lost, outdated, unconfirmed] = [lost.saturating_add(lost_unnamed), outdated, unconfirmed].map(grouped);
    Ok(writeln!(
        out,
        "{} intact, {outdated} outdated, {unconfirmed} unconfirmed, {lost} lost",
        counted(intact, "record")
    )?)
}

fn salvage<D: Dictionary + Copy>(dictionary: D, damaged: &Path, to: &Path) -> Result<Salvaged<u128>> {
    let store = Store::open(to, dictionary)?;
    let Salvaged { intact, outdated, unconfirmed, lost, lost_unnamed } = store.salvage(damaged)?;
    store.close()?;
    let by_position = |records: Vec<(D::Key, u64)>| -> Result<Vec<(u128, u64)>> {
        records.into_iter().map(|(key, id)| Ok((dictionary.position(&key)?, id))).collect()
    };
    Ok(Salvaged {
        intact,
        lost_unnamed,
        outdated: by_position(outdated)?,
        unconfirmed: by_position(unconfirmed)?,
        lost: by_position(lost)?,
    })
}

/// Removes the files that this run has put in a folder that was empty.
fn discard(folder: &Path, is_new: bool) {
    folder.read_dir().into_iter().flatten().flatten().for_each(|file| _ = std::fs::remove_file(file.path()));
    if is_new {
        let _ = std::fs::remove_dir(folder);
    }
}
