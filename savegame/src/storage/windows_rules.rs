//! What Windows refuses, for the simulated disk.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::durable::FileId;
use super::{Memory, Storage};

fn fold_case(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().to_uppercase()
}

/// `path`, with each part that exists in any case spelled as it is stored.
pub(super) fn spelling_in(files: &Memory, path: &Path) -> PathBuf {
    path.iter().fold(PathBuf::new(), |folder, part| {
        let wanted = fold_case(part);
        let stored = files.list(&folder).unwrap_or_default().into_iter().find(|name| fold_case(name) == wanted);
        folder.join(stored.as_deref().unwrap_or(part))
    })
}

pub(super) fn check_name(path: &Path) -> io::Result<()> {
    let name = fold_case(path.file_name().unwrap_or_default());
    let is_device = matches!(
        name.split('.').next().unwrap_or_default().as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    match is_device || name.ends_with(['.', ' ']) || name.contains(|c| c < ' ' || r#"<>:"|?*\"#.contains(c)) {
        true => Err(io::Error::new(ErrorKind::InvalidFilename, "Windows cannot have a file of this name")),
        false => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Handle {
    file: FileId,
    number: u64,
}

/// The files that are open.
#[derive(Default)]
pub(super) struct Handles {
    opened: u64,
    open: BTreeMap<FileId, OpenFile>,
}

#[derive(Default)]
struct OpenFile {
    handles: usize,
    locked_by: Option<Handle>,
    removed_from: Option<PathBuf>,
}

fn deny_if(denied: bool, reason: &'static str) -> io::Result<()> {
    if denied { Err(io::Error::new(ErrorKind::PermissionDenied, reason)) } else { Ok(()) }
}

impl Handles {
    pub(super) fn open(&mut self, file: FileId) -> Handle {
        self.opened += 1;
        self.open.entry(file).or_default().handles += 1;
        Handle { file, number: self.opened }
    }

    pub(super) fn lock(&mut self, handle: Handle) {
        self.open.entry(handle.file).or_default().locked_by = Some(handle);
    }

    pub(super) fn close(&mut self, handle: Handle) {
        let file = self.open.entry(handle.file).or_default();
        file.locked_by.take_if(|holder| *holder == handle);
        file.handles -= 1;
        if file.handles == 0 {
            self.open.remove(&handle.file);
        }
    }

    pub(super) fn keep_name_until_closed(&mut self, file: FileId, path: &Path) {
        self.open.entry(file).and_modify(|file| file.removed_from = Some(path.to_owned()));
    }

    fn being_removed(&self) -> impl Iterator<Item = &Path> {
        self.open.values().filter_map(|file| file.removed_from.as_deref())
    }

    pub(super) fn being_removed_from(&self, folder: &Path) -> impl Iterator<Item = OsString> {
        let inside = self.being_removed().filter(move |path| path.parent() == Some(folder));
        inside.filter_map(Path::file_name).map(OsString::from)
    }

    pub(super) fn check_not_being_removed(&self, path: &Path) -> io::Result<()> {
        let pending = self.being_removed().any(|removed| fold_case(removed) == fold_case(path));
        deny_if(pending, "a removed file keeps its name until it is closed")
    }

    pub(super) fn check_closed(&self, file: FileId) -> io::Result<()> {
        deny_if(self.open.contains_key(&file), "an open file cannot be replaced")
    }

    pub(super) fn check_not_locked_out(&self, handle: Handle) -> io::Result<()> {
        deny_if(self.open[&handle.file].locked_by.is_some_and(|holder| holder != handle), "the file is locked")
    }
}
