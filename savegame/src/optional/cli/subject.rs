//! What a path on the command line turns out to be, and the saves in it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::Choice;
use super::keys::Keys;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Loader;
use crate::inspect::SaveFile;
use crate::limits::Limits;
use crate::regions::{RecordInfo, Survey};
use crate::slots::{Slot, Slots};
use crate::storage::Disk;

pub(super) struct Subject {
    /// What messages call it.
    pub(super) path: PathBuf,
    pub(super) limits: Limits,
    pub(super) kind: SubjectKind,
}

pub(super) enum SubjectKind {
    /// A file, or one save of a folder. It may be damaged.
    Save(Vec<u8>),
    /// Each slot, followed by its backups.
    Slots(Vec<Vec<Slot>>),
    Store(Box<Survey>),
}

/// One of the saves in a folder.
pub(super) struct Part<'a> {
    /// Unique in its folder.
    pub(super) label: String,
    pub(super) origin: Origin<'a>,
}

pub(super) enum Origin<'a> {
    Slot(&'a Slot),
    Record(&'a Survey, RecordInfo),
}

impl Part<'_> {
    /// A store can also hold plain bytes.
    pub(super) fn is_save(&self) -> bool {
        !matches!(self.origin, Origin::Record(_, RecordInfo { typed: false, .. }))
    }

    pub(super) fn read(&self, limits: Limits) -> Result<Vec<u8>> {
        match &self.origin {
            Origin::Slot(slot) => Loader::new().limits(limits).read_file(slot.path()),
            Origin::Record(survey, record) => survey.read(record),
        }
    }

    pub(super) fn open(&self, limits: Limits) -> Result<SaveFile> {
        open_save(self.read(limits)?, limits)
    }
}

impl Subject {
    pub(super) fn open(path: &Path, choice: &Choice, limits: Limits) -> Result<Self> {
        let kind = Self::identify(path, limits).map_err(|error| error.in_file(shown(path)))?;
        Self { path: shown(path).to_owned(), limits, kind }.choose(choice).map_err(|error| error.in_file(shown(path)))
    }

    fn identify(path: &Path, limits: Limits) -> Result<SubjectKind> {
        if !path.is_dir() {
            let bytes = read_stream(path, |size| limits.check_file(size))?;
            let is_foreign = Loader::new().header_from_bytes(&bytes).is_err();
            if is_foreign && path.with_file_name("store.catalog").exists() {
                return Err(Error::invalid("this file is part of a region store; give the store's folder"));
            }
            return Ok(SubjectKind::Save(bytes));
        }
        match Survey::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            survey => return survey.map(Box::new).map(SubjectKind::Store),
        }
        let slots = Slots::open_read_only(Arc::new(Disk), path)?.loader(Loader::new().limits(limits));
        let with_backups = |slot: Slot| Ok([vec![slot.clone()], slots.backups(slot.name())?].concat());
        match slots.list()?.into_iter().map(with_backups).collect::<Result<Vec<_>>>()? {
            none if none.is_empty() => {
                Err(Error::new(ErrorKind::NotFound, "this folder has no `.sav` file and no store"))
            }
            slots => Ok(SubjectKind::Slots(slots)),
        }
    }

    fn choose(self, choice: &Choice) -> Result<Self> {
        let absent = |what| Error::new(ErrorKind::NotFound, format_args!("there is no {what}"));
        let (path, bytes) = match (&self.kind, &choice.slot, choice.record) {
            (_, None, None) => return Ok(self),
            (SubjectKind::Slots(slots), Some(name), _) => {
                let slot = slots.iter().map(|saves| &saves[0]).find(|slot| slot.name() == name);
                let slot = slot.ok_or_else(|| absent(format!("slot named `{name}`; `savegame info` lists them")))?;
                (slot.path().to_owned(), Loader::new().limits(self.limits).read_file(slot.path())?)
            }
            (SubjectKind::Store(_), _, Some(id)) => {
                let is_chosen = |part: &Part<'_>| matches!(part.origin, Origin::Record(_, record) if record.id == id);
                let part = self.parts(false)?.into_iter().find(is_chosen);
                let part = part.ok_or_else(|| absent(format!("record {id}; `savegame info --records` lists them")))?;
                if !part.is_save() {
                    return Err(Error::invalid(format_args!(
                        "record {id} was stored as plain bytes, which only its game can read"
                    )));
                }
                (format!("{}, record {id}", self.path.display()).into(), part.read(self.limits)?)
            }
            (_, Some(_), _) => return Err(Error::invalid("`--slot` is for a folder of slots, and this is not one")),
            _ => return Err(Error::invalid("`--record` is for a region store, and this is not one")),
        };
        Ok(Self { path, kind: SubjectKind::Save(bytes), ..self })
    }

    /// Runs `work` on the one save that this has to be.
    pub(super) fn with_save<T>(self, work: impl FnOnce(&SaveFile) -> Result<T>) -> Result<T> {
        let save = match self.kind {
            SubjectKind::Save(bytes) => open_save(bytes, self.limits),
            SubjectKind::Slots(_) => Err(Error::invalid("this is a folder of slots; choose one with `--slot NAME`")),
            SubjectKind::Store(_) => Err(Error::invalid("this is a region store; choose a record with `--record ID`")),
        };
        // An error of the disk is about the output here, as the save has been read.
        let blame = |error: Error| if error.kind() == ErrorKind::Io { error } else { error.in_file(&self.path) };
        save.and_then(|save| work(&save)).map_err(blame)
    }

    /// A folder's slots, or a store's records.
    pub(super) fn parts(&self, with_backups: bool) -> Result<Vec<Part<'_>>> {
        let mut parts = Vec::new();
        match &self.kind {
            SubjectKind::Save(_) => {}
            SubjectKind::Slots(slots) => {
                for saves in slots {
                    parts.push(Part { label: format!("slot {:?}", saves[0].name()), origin: Origin::Slot(&saves[0]) });
                    let backups = saves[1..].iter().filter(|_| with_backups);
                    parts.extend(
                        backups.map(|backup| Part { label: file_name(backup.path()), origin: Origin::Slot(backup) }),
                    );
                }
            }
            SubjectKind::Store(survey) => {
                let keys = Keys::of(survey);
                for archive in survey.archives() {
                    parts.extend(survey.records(&archive)?.into_iter().map(|record| Part {
                        label: format!("record {} at {}", record.id, keys.spell(record.position)),
                        origin: Origin::Record(survey, record),
                    }));
                }
            }
        }
        Ok(parts)
    }
}

pub(super) fn open_save(bytes: Vec<u8>, limits: Limits) -> Result<SaveFile> {
    SaveFile::from_bytes(bytes, limits).map_err(without_legacy_advice)
}

/// The library's advice is for a game's programmer, who can give a parser for other formats.
pub(super) fn without_legacy_advice(error: Error) -> Error {
    match error.kind() {
        ErrorKind::NotASave => Error::new(ErrorKind::NotASave, "this is not a save that `savegame` wrote"),
        _ => error,
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub(super) fn shown(path: &Path) -> &Path {
    if path == "-" { Path::new("standard input") } else { path }
}

/// Reads a file, a pipe, or standard input for `-`. `check` sees the size before it is allocated.
pub(super) fn read_stream(path: &Path, check: impl Fn(u64) -> Result<()>) -> Result<Vec<u8>> {
    const PIECE: u64 = 1 << 24;
    let failed = |error| Error::io("read the file", error);
    let (mut stream, size): (Box<dyn Read>, u64) = match path == "-" {
        true => (Box::new(io::stdin()), 0),
        false => File::open(path)
            .and_then(|file| Ok((file.metadata()?.len(), file)))
            .map(|(size, file)| (Box::new(file) as _, size))
            .map_err(failed)?,
    };
    check(size)?;
    let mut bytes = Vec::with_capacity(size.try_into().unwrap_or(0));
    while stream.by_ref().take(PIECE).read_to_end(&mut bytes).map_err(failed)? > 0 {
        check(bytes.len() as u64)?;
    }
    Ok(bytes)
}
