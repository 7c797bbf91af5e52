//! Copying a store as it was at one moment, while it goes on being written.

use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::archive::Archive;
use super::catalog::Table;
use super::dictionary::{Extent, Tree};
use super::folder::Folder;
use super::frame::Frame;
use super::index::Index;
use super::options::Caps;
use super::shared::{Shared, lock};
use super::writer::Writer;
use super::writer::Written;
use super::{Dictionary, Store};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Open;

/// A store's records as they were at one moment, for a quicksave or a backup. [`Store::snapshot`] takes one.
///
/// Saves and maintenance go on meanwhile, and do not change it. It keeps the files that maintenance
/// replaces on the disk, so drop it once it is copied.
///
/// ```
/// use savegame::regions::{Store, Xy};
///
/// # let temporary = tempfile::tempdir()?;
/// # let (world, backup) = (temporary.path().join("world"), temporary.path().join("backup"));
/// let store = Store::open(&world, Xy::new())?;
/// store.save((0, 0), 1, "a castle")?;
///
/// let snapshot = store.snapshot()?;
/// std::thread::scope(|scope| {
///     let copying = scope.spawn(|| snapshot.copy_to(&backup));
///     store.save((0, 0), 1, "a ruin")?;
///     copying.join().unwrap()
/// })?;
/// assert_eq!(Store::open(&backup, Xy::new())?.load::<String>((0, 0), 1)?.unwrap(), "a castle");
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Snapshot {
    /// The table as it was. Archives only grow, so their files still hold what it describes.
    frozen: Shared,
    live: Arc<Shared>,
    root: Extent,
    /// Held while an archive is copied, so that a second copy does not close its file.
    copying: Mutex<()>,
}

impl<D: Dictionary> Store<D> {
    /// Notes what the store holds now, to [copy](Snapshot::copy_to) it later or on another thread. It
    /// reads no record, and does not wait for a transaction that is under way.
    ///
    /// # Errors
    ///
    /// [`Damaged`](ErrorKind::Damaged) if the catalog is older than an archive.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let live = Arc::clone(&self.shared);
        live.examine_all()?;
        live.check_not_stale()?;
        let table = self.shared.table();
        let freeze = |archive: &Archive| Archive {
            section: archive.section,
            unwritten: archive.unwritten.clone(),
            is_growing: AtomicBool::new(true),
            ..Archive::new(archive.name.clone(), archive.region, archive.stamp, archive.summary)
        };
        let (folder, identity, archives) = (live.folder.clone(), live.identity.clone(), table.0.iter().map(freeze));
        let frozen =
            Shared::new(folder, identity, live.commit(), Table(archives.collect()), Open::Read, Caps::ONE_ARCHIVE);
        for (archive, index) in lock(&live.indexes).changed() {
            lock(&frozen.indexes).insert_changed(archive, Arc::clone(index));
        }
        for archive in &table.0 {
            *lock(&live.in_snapshots).entry(archive.stamp).or_default() += 1;
        }
        Ok(Snapshot { frozen, live, root: self.dictionary.root(), copying: Mutex::default() })
    }
}

impl Snapshot {
    /// Makes `folder` a store that holds just these records. It is on the same storage, and is created
    /// if need be. **Whatever a store in that folder held is replaced.**
    ///
    /// Unless that store is just an earlier copy of this one, it is first kept in the subfolder
    /// `replaced.kept`, in place of the last one kept. A store whose catalog is lost or out of date goes
    /// to a subfolder of its own, `damaged.STAMP.kept`.
    ///
    /// That is atomic and durable, as a transaction is. A first copy that is interrupted does not open.
    /// Every record's checksum is checked on the way, and replaced records are left out.
    ///
    /// # Errors
    ///
    /// - [`NotFound`](ErrorKind::NotFound) if nothing was ever saved in this store, as when a
    ///   quickload comes before any quicksave.
    /// - [`Locked`](ErrorKind::Locked) if the store in `folder` is open.
    /// - [`Mismatch`](ErrorKind::Mismatch) if it has another dictionary.
    /// - [`Damaged`](ErrorKind::Damaged) if a record cannot be read. See [`Store::mend_archive`].
    pub fn copy_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        if self.frozen.commit() == 0 {
            let message = "nothing was ever saved in this store, so there is nothing to copy";
            return Err(Error::new(ErrorKind::NotFound, message).in_file(&self.frozen.folder.path));
        }
        let folder = Folder::new(Arc::clone(&self.frozen.folder.storage), folder.as_ref());
        let mut writer = Writer::for_copy(folder, (&self.frozen.identity.dictionary, self.root), || self.check())?;
        writer.write(|writer, target| {
            // An index without a catalog keeps the folder from being taken for an empty store.
            writer.index_file()?;
            let table = self.frozen.table();
            let archives = table.0.iter().filter(|archive| archive.summary.records > 0);
            let written = archives.map(|archive| self.copy_archive(archive, writer)).collect::<Result<Vec<_>>>()?;
            writer.keep_replaced(&self.frozen, &written)?;
            writer.checkpoint(target, written, &[self.root])
        })?;
        // The copy stands whether or not this works.
        let _ = writer.close();
        Ok(())
    }

    /// Fails if a record cannot be read.
    fn check(&self) -> Result<()> {
        let table = self.frozen.table();
        table.0.iter().filter(|archive| archive.summary.records > 0).try_for_each(|archive| {
            self.read(archive, |index| index.records().try_for_each(|it| self.frozen.payload(archive, it).map(drop)))
        })
    }

    fn copy_archive(&self, archive: &Archive, writer: &mut Writer) -> Result<Written> {
        let (source, commit) = (&self.frozen, writer.shared.commit() + 1);
        self.read(archive, |index| {
            let records = index.records().map(|frame| {
                Ok((Frame { commit, ..*frame }, index.schema_of(frame).cloned(), source.payload(archive, frame)?))
            });
            writer.create_archive(archive.name.clone(), archive.region, records)
        })
    }

    fn read<T>(&self, archive: &Archive, read: impl FnOnce(&Index) -> Result<T>) -> Result<T> {
        let source = &self.frozen;
        let _one_copy_at_a_time = lock(&self.copying);
        {
            let _no_renaming = lock(&self.live.handles);
            source.handle(archive)?;
        }
        // The store may have reused this index's place in the file. It is then rebuilt from the archive.
        let result = source.index(archive).and_then(|index| read(&index));
        source.close(archive);
        result
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        lock(&self.frozen.handles).close_all();
        let mut needed = lock(&self.live.in_snapshots);
        for archive in &self.frozen.table().0 {
            needed.entry(archive.stamp).and_modify(|snapshots| *snapshots -= 1);
        }
        needed.retain(|_, snapshots| *snapshots > 0);
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("folder", &self.frozen.folder.path).finish_non_exhaustive()
    }
}
