//! The `savegame` command. It is no part of the API.

mod args;
mod check;
mod destination;
mod diff;
mod frames;
mod info;
mod json;
mod keys;
mod progress;
mod salvage;
mod size;
mod subject;
mod table;
mod types;
mod verify;
mod view;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::progress::Bar;
use self::subject::Subject;
use crate::error::{Error, ErrorKind, Result};
use crate::inspect::{SaveFile, select};
use crate::limits::Limits;

const FOUND: u8 = 1;
const FAILED: u8 = 2;

/// How many fields `size` lists unless it is asked for all.
const LARGEST_FIELDS: usize = 20;

/// Runs the command with this process's arguments.
pub fn main() -> ExitCode {
    let Cli { command, limits } = Cli::parse();
    let (mut out, mut found) = (BufWriter::with_capacity(1 << 16, io::stdout().lock()), false);
    let ran = run(command, limits.into(), &mut out, &mut found);
    let flushed = out.flush();
    match ran.and(flushed.map_err(Error::from)) {
        Err(error) if !is_closed_pipe(&error) => {
            let is_limit = error.kind() == ErrorKind::LimitExceeded;
            note(format_args!("{error}{}", if is_limit { " (here: `--limits none`)" } else { "" }));
            ExitCode::from(FAILED)
        }
        _ => ExitCode::from(if found { FOUND } else { 0 }),
    }
}

fn is_closed_pipe(error: &Error) -> bool {
    let cause = error.cause().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Unlike `eprintln!`, this does not panic if nobody is listening.
fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "savegame: {}", crate::inspect::node::Printable(&message.to_string()));
}

/// `found` is set before anything is printed, so that the status is right even if the pipe closes.
fn run(command: Command, limits: Limits, out: &mut dyn Write, found: &mut bool) -> Result<()> {
    let open = |source: &args::SaveArgs| Subject::open(&source.path, &source.choice, limits);
    match command {
        Command::Info { source, records, json } => info::describe(&open(&source)?, records)?.print(json, out),
        Command::Dump { source, part } => open(&source)?.with_save(|save| dump(save, part.as_deref(), out)),
        Command::Pack { json, output } => pack(&json, &output, limits, out),
        Command::Diff { a, b, choice, max, json } => {
            let subjects = diff::open([&a, &b], &choice, limits)?;
            diff::run(&subjects, max.unwrap_or(u64::MAX), json, out, found)
        }
        Command::Verify { source, json } => verify::run(open(&source), json, out, found),
        Command::Salvage { store, output, json } => salvage::run(&store, &output, json, out, found),
        Command::Size { source, all, json } => {
            open(&source)?.with_save(|save| size::run(save, (!all && !json).then_some(LARGEST_FIELDS), json, out))
        }
        Command::Schema { source, json } => open(&source)?.with_save(|save| {
            let schema = &save.0.outline.layout().schema;
            Ok(if json { json::write_line(out, &json::schema(schema)) } else { types::write_types(out, schema) }?)
        }),
        Command::View { source, output, max_size } => {
            destination::check_for_page(&output)?;
            let page = view::page(&open(&source)?, usize::from(max_size).saturating_mul(1_000_000))?;
            destination::write(&output, &page, out)
        }
    }
}

fn dump(save: &SaveFile, part: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let (mut walk, mut bar) = (save.walk(), Bar::beside_output("dumping"));
    match part {
        None => json::write_document(save, out, &mut bar)?,
        Some(path) if select::in_walk(&mut walk, path)? => json::write_value(&mut walk, out, &mut bar)?,
        Some(path) => {
            let reached = Some(walk.path()).filter(|path| !path.is_empty()).unwrap_or_else(|| "the root".to_owned());
            let problem =
                format!("there is no value at `{path}`; the path leads as far as {reached}, which is {}", walk.item());
            let error = Error::new(ErrorKind::NotFound, problem);
            return Err(match arena_slot_in(path) {
                Some(slot) => error.followed_by(&format!("in a path, an arena's slot is its number alone: `[{slot}]`")),
                None => error,
            });
        }
    }
    Ok(writeln!(out)?)
}

/// The slot of a step such as `["3v1"]`, which is how a dump names it.
fn arena_slot_in(path: &str) -> Option<u32> {
    path.split('"').find_map(|key| {
        let (slot, generation) = key.split_once('v')?;
        generation.parse::<u32>().and(slot.parse()).ok()
    })
}

fn pack(json: &Path, output: &Path, limits: Limits, out: &mut dyn Write) -> Result<()> {
    if json.canonicalize().is_ok_and(|json| output.canonicalize().is_ok_and(|output| json == output)) {
        return Err(Error::invalid("this is the JSON itself; give `-o` another name").in_file(output));
    }
    destination::check_for_save(output)?;
    let text = subject::read_stream(json, |_| Ok(())).and_then(json::decode_text);
    let save = text
        .and_then(|text| json::read_document(&text, limits))
        .map_err(|error| error.in_file(subject::shown(json)))?;
    destination::write(output, &save.0.bytes, out)
}
