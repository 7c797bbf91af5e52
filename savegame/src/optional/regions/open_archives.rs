//! The archives that are open, and what is known to be wrong with them.

use std::collections::HashMap;
use std::sync::Arc;

use super::folder::File;
use super::problem::Problem;

/// Whether archives may end in frames that were never committed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interruption {
    None,
    /// `store.catalog.tmp` is there, so the next transaction was under way.
    Announced,
    /// The catalog's writer did not announce its writes, and left a torn tail until its archive was next used.
    Possible,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// Its start and its size, and more only if those are unusual.
    Ends,
    EveryFrame,
}

/// Why a file is not the archive that the catalog describes.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) problem: Problem,
    /// Whether it has changes that the catalog lacks, so that the index may be what is out of date.
    /// If not, the index's checksums tell which of its records are still current.
    pub(super) is_ahead: bool,
}

/// An open archive file.
pub(super) struct Handle {
    pub(super) file: File,
    /// Why this is not the file that the catalog describes. It is then never written.
    pub(super) fault: Option<Fault>,
    pub(super) size_at_open: u64,
}

/// The open archives, by stamp, with when each was last used.
#[derive(Default)]
pub(super) struct Handles {
    pub(super) open: HashMap<u64, (Arc<Handle>, u64)>,
    pub(super) clock: u64,
}

impl Handles {
    pub(super) fn close(&mut self, stamp: u64) {
        self.open.remove(&stamp);
    }

    pub(super) fn close_all(&mut self) {
        self.open.clear();
    }

    pub(super) fn close_down_to(&mut self, count: usize) {
        while self.open.len() > count
            && let Some((&oldest, _)) = self.open.iter().min_by_key(|(_, (_, used))| *used)
        {
            self.close(oldest);
        }
    }
}
