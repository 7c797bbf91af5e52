//! The archives that are open.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::archive::{Archive, temporary_name};
use super::frame::Fingerprint;
use super::open_archives::Depth;
use super::open_archives::{Handle, Handles};
use super::problem::{Problem, ProblemKind};
use super::shared::{Shared, lock};
use crate::error::Result;
use crate::storage::Open;

impl Shared {
    pub(super) fn handle(&self, archive: &Archive) -> Result<Arc<Handle>> {
        let handles = &mut *lock(&self.handles);
        handles.clock += 1;
        if let Some((handle, used)) = handles.open.get_mut(&archive.stamp)
            && !(handle.fault.is_some() && self.may_be_put_right(archive, handle))
        {
            *used = handles.clock;
            return Ok(Arc::clone(handle));
        }
        self.open(handles, archive, Depth::Ends)
    }

    /// Fails unless the file is the one that the catalog describes, as it must be to be changed.
    pub(super) fn sound_handle(&self, archive: &Archive) -> Result<Arc<Handle>> {
        self.unless_faulty(self.handle(archive)?)
    }

    /// As [`sound_handle`](Self::sound_handle), if the file also has all that was committed to it.
    pub(super) fn handle_for_appending(&self, archive: &Archive) -> Result<Arc<Handle>> {
        let handle = self.sound_handle(archive)?;
        let what =
            "the archive was put back while the store was open, and lacks its last changes until it is opened again";
        match archive.unwritten.is_empty() {
            true => Ok(handle),
            false => self.fail(Problem::new(&archive.name, ProblemKind::Replaced, what)),
        }
    }

    /// As [`sound_handle`](Self::sound_handle), but it looks closely at a file that is not as `expected`,
    /// since another program may have written into it.
    pub(super) fn checked_handle(&self, archive: &Archive, expected: Fingerprint) -> Result<Arc<Handle>> {
        let handle = self.sound_handle(archive)?;
        if expected.matches(&*handle.file).map_err(self.folder.failed("read the archive", &archive.name))? {
            return Ok(handle);
        }
        self.scanned_handle(archive)
    }

    /// As [`sound_handle`](Self::sound_handle), for a file that is opened afresh and checked frame by frame.
    pub(super) fn scanned_handle(&self, archive: &Archive) -> Result<Arc<Handle>> {
        let reopened = self.open(&mut lock(&self.handles), archive, Depth::EveryFrame)?;
        self.unless_faulty(reopened)
    }

    /// Makes the next use open the file that has the archive's name by then.
    pub(super) fn close(&self, archive: &Archive) {
        lock(&self.handles).close(archive.stamp);
    }

    fn unless_faulty(&self, handle: Arc<Handle>) -> Result<Arc<Handle>> {
        self.check_not_stale()?;
        match &handle.fault {
            Some(fault) => self.fail(fault.problem.clone()),
            None => Ok(handle),
        }
    }

    fn may_be_put_right(&self, archive: &Archive, handle: &Handle) -> bool {
        let is_same = || {
            handle.file.is_at(&self.folder.path.join(&archive.name)).unwrap_or(true)
                && handle.file.size().is_ok_and(|size| size == handle.size_at_open)
        };
        self.access == Open::Write && !is_same()
    }

    fn open(&self, handles: &mut Handles, archive: &Archive, depth: Depth) -> Result<Arc<Handle>> {
        handles.close(archive.stamp);
        handles.close_down_to(self.most_handles - 1);
        // A crash can come between committing a new file and giving it its name.
        let file = match self.folder.open(&temporary_name(archive.stamp), self.access)? {
            None => self.folder.open(&archive.name, self.access)?,
            temporary => temporary,
        };
        let Some(file) = file else {
            return self.fail(Problem::new(&archive.name, ProblemKind::Missing, "the archive is missing"));
        };
        let size = self.folder.size(&*file, &archive.name)?;
        let fault = self.examine(archive, &*file, size, depth);
        let fault = fault.map_err(|error| error.in_file(&self.folder.path.join(&archive.name)))?;
        fault.iter().for_each(|fault| self.report(fault.problem.clone()));
        archive.is_examined.store(fault.as_ref().is_none_or(|fault| !fault.is_ahead), Relaxed);
        let handle = Arc::new(Handle { file, fault, size_at_open: size });
        handles.open.insert(archive.stamp, (Arc::clone(&handle), handles.clock));
        Ok(handle)
    }
}
