//! What can be wrong with a store's files.

use std::fmt::{self, Display};
use std::path::Path;

use crate::error::{Error, ErrorKind};

const FIX: &str = "put the right files back, or copy what is left into a new store with `Store::salvage`";

const FIX_FOR_ARCHIVE: &str = "put the right file back, keep what is left of it with `Store::mend_archive`, or copy \
                               the whole store with `Store::salvage`";

/// What kind of [`Problem`] a file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// Bytes follow what is known to be committed, and the store drops them. After a crash that loses
    /// nothing; damage to the last transaction of a store that was not closed looks the same.
    TornTail,
    /// Something that the store keeps twice is damaged. The store writes it again, and loses nothing.
    Repairable,
    /// An archive file that the store does not use is in its folder. It is kept, and never read.
    Stray,
    /// Committed bytes are not as they were written.
    Damaged,
    /// An archive or the catalog is not the file that the store last wrote: it is an older or newer
    /// copy, is another store's, or was cut short.
    Replaced,
    /// An archive is gone, or the catalog of an open store is.
    Missing,
}

/// Something wrong with one of a store's files. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Problem {
    /// The file's name in the store's folder.
    pub file: String,
    /// What is wrong with it.
    pub kind: ProblemKind,
    /// The id of the current record that cannot be loaded, if the problem is about one.
    pub record: Option<u64>,
    what: String,
}

impl Problem {
    pub(super) fn new(file: &str, kind: ProblemKind, what: impl Display) -> Self {
        Self { file: file.to_owned(), kind, record: None, what: what.to_string() }
    }

    pub(super) fn torn_tail(file: &str, bytes: u64) -> Self {
        Self::new(
            file,
            ProblemKind::TornTail,
            format_args!("{bytes} bytes at its end belong to no known transaction, as after a crash"),
        )
    }

    pub(super) fn stray(file: &str) -> Self {
        Self::new(file, ProblemKind::Stray, "the store does not use this archive; it may be an older copy")
    }

    pub(super) fn about_record(self, id: u64) -> Self {
        Self { record: Some(id), what: format!("record {id} cannot be read: {}", self.what), ..self }
    }

    /// Whether committed bytes are gone, which the store cannot put right by itself.
    pub fn is_damage(&self) -> bool {
        matches!(self.kind, ProblemKind::Damaged | ProblemKind::Replaced | ProblemKind::Missing)
    }

    pub(super) fn to_error(&self, folder: &Path) -> Error {
        damaged(&self.what).in_file(&folder.join(&self.file))
    }

    /// For a problem that mending one archive would solve.
    pub(super) fn to_archive_error(&self, folder: &Path) -> Error {
        Error::new(ErrorKind::Damaged, format_args!("{}; {FIX_FOR_ARCHIVE}", self.what))
            .in_file(&folder.join(&self.file))
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file.escape_debug(), self.what)
    }
}

pub(super) fn damaged(what: impl Display) -> Error {
    Error::new(ErrorKind::Damaged, format_args!("{what}; {FIX}"))
}

/// Sets damage apart from other errors, which may pass, and so must not be taken for it.
pub(super) fn unless_damaged<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.kind() == ErrorKind::Damaged => Ok(None),
        other => other.map(Some),
    }
}
