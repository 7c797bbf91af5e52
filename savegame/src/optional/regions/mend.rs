//! Mending or giving up one archive, and leaving the rest of the store as it is.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::archive::Archive;
use super::folder::{Folder, kept_name};
use super::forgiving::Forgiving;
use super::frame::Frame;
use super::problem::unless_damaged;
use super::shared::{Shared, lock};
use super::wreck::Wreck;
use super::writer::Writer;
use super::writer::Written;
use super::{Dictionary, Salvaged, Store};
use crate::error::{Error, ErrorKind, Result};

impl<D: Dictionary> Store<D> {
    /// Writes one archive afresh from all that can be read of it, so that its region can be saved again.
    /// `name` is the [`file`](super::Problem::file) of its problem.
    ///
    /// As [`salvage`](Self::salvage) does, it falls back to a record's earlier version, and drops a record
    /// that has none. The old file stays in the folder, under a name that ends in `.kept`.
    ///
    /// An archive that is newer than the catalog is taken for another device's. Its newer changes stay in
    /// that kept file alone.
    ///
    /// ```
    /// use savegame::regions::{Store, Xy};
    ///
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let store = Store::open(folder, Xy::new())?;
    /// store.save((0, 0), 1, "a castle")?;
    /// let name = store.archives().remove(0).name;
    /// drop(store);
    /// std::fs::remove_file(folder.join(name))?;
    ///
    /// let store = Store::open(folder, Xy::new())?;
    /// assert!(store.save((0, 0), 2, "a hut").is_err());
    /// let report = store.mend_archive(&store.take_problems()[0].file)?;
    /// assert_eq!(report.lost, [((0, 0), 1)]);
    /// store.save((0, 0), 2, "a hut")?;
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`NotFound`](ErrorKind::NotFound) if the store has no such archive.
    /// - [`Damaged`](ErrorKind::Damaged) if another archive or `store.lock` shows that the catalog is an older
    ///   copy. Only `salvage` mends that.
    pub fn mend_archive(&self, name: &str) -> Result<Salvaged<D::Key>> {
        self.replace_archive(name, |writer, shared, archive| {
            let forgiving = Folder::new(Arc::new(Forgiving(Arc::clone(&shared.folder.storage))), &shared.folder.path);
            let (mut wreck, wanted) = Wreck::of_archive(forgiving, shared, archive)?;
            let (mut report, commit) = (wreck.report(), shared.commit() + 1);
            let found =
                wanted.into_iter().filter_map(|wanted| {
                    let (id, position) = (wanted.last.id, wanted.last.position);
                    let record = wreck.recover(wanted, self.dictionary.key(position), &mut report).transpose()?;
                    Some(record.map(|record| {
                        (Frame { commit, id, position, ..record.frame() }, record.schema, record.payload)
                    }))
                });
            let mut found = found.peekable();
            let written = found.peek().is_some().then(|| writer.create_archive(name.to_owned(), archive.region, found));
            Ok((written.transpose()?, report))
        })
    }

    /// Drops one archive and all of its records, so that the game can generate that land again. It returns
    /// their keys and ids, if they are still known. `name` is the [`file`](super::Problem::file) of its problem.
    ///
    /// The old file stays in the folder, under a name that ends in `.kept`.
    ///
    /// # Errors
    ///
    /// As [`mend_archive`](Self::mend_archive).
    pub fn give_up_archive(&self, name: &str) -> Result<Vec<(D::Key, u64)>> {
        self.replace_archive(name, |_, shared, archive| {
            let index = unless_damaged(shared.index(archive))?.unwrap_or_default();
            Ok((None, index.records().map(|frame| (self.dictionary.key(frame.position), frame.id)).collect()))
        })
    }

    fn replace_archive<R>(
        &self,
        name: &str,
        rewrite: impl FnOnce(&mut Writer, &Shared, &Archive) -> Result<(Option<Written>, R)>,
    ) -> Result<R> {
        let replace = |writer: &mut Writer, shared: &Shared| {
            writer.check_catalog()?;
            // This takes back from the journal what the archive has lost.
            writer.sync_journalled(shared, |archive| archive.name != name)?;
            let table = shared.table();
            let Some(archive) = table.0.iter().find(|archive| archive.name == name) else {
                let message = format_args!("the store has no archive `{name:.200}`; `Store::archives` lists them");
                return Err(Error::new(ErrorKind::NotFound, message).in_file(&shared.folder.path));
            };
            let (region, (written, result)) = (archive.region, rewrite(writer, shared, archive)?);
            if archive.is_foreign.load(Relaxed) && shared.folder.size_of(name)?.is_some() {
                // If a crash left it beside the new catalog, it would make that look old.
                shared.close(archive);
                shared.folder.rename(name, &kept_name(name, writer.fresh_stamp()))?;
                writer.has_unsynced_names = true;
            }
            drop(table);
            writer.to_keep = Some(name.to_owned());
            let committed = writer.checkpoint(shared, written.into_iter().collect(), &[region]);
            committed.inspect_err(|_| writer.to_keep = None)?;
            lock(&shared.problems).retain(|problem| problem.file != name);
            Ok(result)
        };
        self.with_writer(|writer, _| self.shared.take_for_foreign(name).and_then(|()| writer.write(replace)))
    }
}
