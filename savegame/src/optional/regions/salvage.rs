//! Copying what is left of a damaged store into a new one.

use std::path::Path;
use std::sync::Arc;

use super::commit::{Change, Changes};
use super::dictionary::Tree;
use super::folder::Folder;
use super::forgiving::Forgiving;
use super::lock::Lock;
use super::wreck::Salvaged;
use super::wreck::Wreck;
use super::writer::Writer;
use super::{Dictionary, Maintained, Maintenance, Store};
use crate::error::{Error, Result};

/// How much is held in memory before it is committed to the new store.
const BATCH: usize = 32 << 20;

impl<D: Dictionary> Store<D> {
    /// Fills this store, which must be empty, with all that can be read of the one in `damaged`.
    /// That one is not changed, and needs no catalog. A sector that the disk cannot read counts as damage.
    ///
    /// ```
    /// use savegame::regions::{Store, Xy};
    ///
    /// # let temporary = tempfile::tempdir()?;
    /// # let (old, new) = (temporary.path().join("old"), temporary.path().join("new"));
    /// Store::open(&old, Xy::new())?.save((1, 2), 7, "a chest")?;
    /// std::fs::remove_file(old.join("store.catalog"))?;
    /// assert!(Store::open(&old, Xy::new()).is_err());
    ///
    /// let store = Store::open(&new, Xy::new())?;
    /// assert_eq!(store.salvage(&old)?.unconfirmed, [((1, 2), 7)]);
    /// assert_eq!(store.load::<String>((1, 2), 7)?.unwrap(), "a chest");
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - `InvalidValue` if this store has records. Salvage into a new one.
    /// - `Locked` if the damaged store is open. Close it first.
    pub fn salvage(&self, damaged: impl AsRef<Path>) -> Result<Salvaged<D::Key>> {
        let (tree, rules) = (&self.dictionary, Some(Maintenance::new()));
        self.with_writer(|writer, _| writer.salvage(tree, damaged.as_ref(), rules, |position| tree.key(position)))
    }
}

impl Writer {
    /// With `rules`, it maintains the new store as it fills.
    pub(super) fn salvage<K>(
        &mut self,
        tree: &dyn Tree,
        damaged: &Path,
        rules: Option<Maintenance>,
        key: impl Fn(u128) -> K,
    ) -> Result<Salvaged<K>> {
        if self.shared.table().0.iter().any(|archive| archive.summary.records > 0) {
            let message = "this store has records; salvage into a new one, so that nothing is overwritten";
            return Err(Error::invalid(message).in_file(&self.folder().path));
        }
        let folder = Folder::new(Arc::new(Forgiving(Arc::clone(&self.folder().storage))), damaged);
        let held = Lock::for_reading(&folder)?;
        let (mut wreck, mut wanted) = Wreck::of_store(folder, &held, &self.shared.identity.dictionary)?;
        wanted.retain(|wanted| tree.root().contains(wanted.last.position));

        let (mut report, mut changes, mut size, mut wanted) = (wreck.report(), Changes::new(), 0, wanted.into_iter());
        while let Some(next) = wanted.next() {
            let (id, position) = (next.last.id, next.last.position);
            if let Some(record) = wreck.recover(next, key(position), &mut report)? {
                size += record.payload.len() + size_of::<Change>();
                changes.insert(id, Change { from: None, to: Some((position, record)) });
            }
            if size >= BATCH || wanted.len() == 0 {
                self.commit(tree, &std::mem::take(&mut changes))?;
                let mut done = Maintained::default();
                while let Some(rules) = rules.filter(|_| !done.finished) {
                    self.maintain(tree, &rules, &mut done)?;
                }
                size = 0;
            }
        }
        Ok(report)
    }
}
