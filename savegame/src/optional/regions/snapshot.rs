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
use super::lock::Lock;
use super::options::Caps;
use super::shared::{Shared, lock};
use super::writer::Writer;
use super::writer::Written;
use super::{Dictionary, Store};
use crate::error::Result;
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
    /// [`Damaged`](crate::ErrorKind::Damaged) if the catalog is older than an archive.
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
    /// That is atomic and durable, as a transaction is. A first copy that is interrupted does not open.
    /// Every record's checksum is checked on the way, and replaced records are left out.
    ///
    /// # Errors
    ///
    /// - [`Locked`](crate::ErrorKind::Locked) if the store in `folder` is open.
    /// - [`Mismatch`](crate::ErrorKind::Mismatch) if it has another dictionary.
    /// - [`Damaged`](crate::ErrorKind::Damaged) if a record cannot be read. See [`Store::mend_archive`].
    pub fn copy_to(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = Folder::new(Arc::clone(&self.frozen.folder.storage), folder.as_ref());
        let (held, dictionary) = (Lock::for_writing(&folder)?, &self.frozen.identity.dictionary);
        let mut writer = match folder.catalog()? {
            Some(catalog) => Writer::resume(folder, held, catalog, (dictionary, self.root), Caps::ONE_ARCHIVE)?,
            None => {
                folder.check_has_no_archives()?;
                Writer::without_catalog(folder, held, dictionary.clone(), Caps::ONE_ARCHIVE)?
            }
        };
        writer.write(|writer, target| {
            // An index without a catalog keeps the folder from being taken for an empty store.
            writer.index_file()?;
            let table = self.frozen.table();
            let archives = table.0.iter().filter(|archive| archive.summary.records > 0);
            let written = archives.map(|archive| self.copy_archive(archive, writer)).collect::<Result<_>>()?;
            writer.checkpoint(target, written, &[self.root])
        })?;
        // The copy stands whether or not this works.
        let _ = writer.close();
        Ok(())
    }

    fn copy_archive(&self, archive: &Archive, writer: &mut Writer) -> Result<Written> {
        let source = &self.frozen;
        let _one_copy_at_a_time = lock(&self.copying);
        {
            let _no_renaming = lock(&self.live.handles);
            source.handle(archive)?;
        }
        // The store may have reused this index's place in the file. It is then rebuilt from the archive.
        let (index, commit) = (source.index(archive)?, writer.shared.commit() + 1);
        let records = index.records().map(|frame| {
            Ok((Frame { commit, ..*frame }, index.schema_of(frame).cloned(), source.payload(archive, frame)?))
        });
        let written = writer.create_archive(archive.name.clone(), archive.region, records);
        source.close(archive);
        written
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
