//! Changes that are committed together.

use std::fmt;

use super::commit::{Change, Changes};
use super::frame::LARGEST_PAYLOAD;
use super::index::Schema;
use super::shared::Record;
use super::{Dictionary, Store};
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Saver, split_preamble};

/// The loads, saves and deletes of one [`Store::transaction`].
///
/// Its loads see its own changes, which are held in memory until the commit. A call that fails
/// changes nothing.
pub struct Transaction<'a, D: Dictionary> {
    store: &'a Store<D>,
    saver: &'a mut Saver,
    pub(super) changes: Changes,
    /// Those of the typed records so far, so that each is held once.
    schemas: Vec<Schema>,
}

impl<'a, D: Dictionary> Transaction<'a, D> {
    pub(super) fn new(store: &'a Store<D>, saver: &'a mut Saver) -> Self {
        Self { store, saver, changes: Changes::new(), schemas: Vec::new() }
    }

    /// Saves a value as a record, in place of any with this key and id.
    ///
    /// Ids are unique across the world, so this fails with [`ErrorKind::InvalidValue`] if another
    /// key has the id. To move a record, first [`move_to`](Self::move_to) or [`delete`](Self::delete) it.
    ///
    /// It fails with [`ErrorKind::Unsavable`] if the store's loader would refuse the saver's game or version.
    pub fn save<T: Save + ?Sized>(&mut self, key: D::Key, id: u64, value: &T) -> Result<()> {
        let save = self.saver.to_bytes(value).map_err(self.store.in_record(&key, id))?;
        let (preamble, blocks) = split_preamble(&save)?;
        let known = self.schemas.iter().rev().find(|schema| *schema.bytes == *preamble).cloned();
        if known.is_none() {
            let checked = self.store.with_loader(|loader| loader.check_new_save(&loader.header_from_bytes(&save)?));
            checked.map_err(self.store.in_record(&key, id))?;
        }
        let schema = known.unwrap_or_else(|| self.schemas.push_mut(Schema::new(preamble)).clone());
        self.put(&key, id, Some(schema), blocks)
    }

    /// Saves bytes as a record, as [`save`](Self::save) does a value. They may be empty, and at most 1 GiB.
    pub fn save_bytes(&mut self, key: D::Key, id: u64, bytes: &[u8]) -> Result<()> {
        self.put(&key, id, None, bytes)
    }

    /// Loads a record, as [`Store::load`] does.
    pub fn load<T: Load>(&self, key: D::Key, id: u64) -> Result<Option<T>> {
        let Some(record) = self.record(self.store.position(&key)?, id)? else { return Ok(None) };
        let loaded = self.store.with_loader(|loader| record.load(loader));
        loaded.map(|(value, _)| Some(value)).map_err(self.store.in_record(&key, id))
    }

    /// Loads a record's bytes, as [`Store::load_bytes`] does.
    pub fn load_bytes(&self, key: D::Key, id: u64) -> Result<Option<Vec<u8>>> {
        Ok(self.record(self.store.position(&key)?, id)?.map(Record::into_bytes))
    }

    /// Deletes a record, and returns whether this key had it.
    pub fn delete(&mut self, key: D::Key, id: u64) -> Result<bool> {
        let position = self.store.position(&key)?;
        self.check_readable(position)?;
        let found = self.position_of(id, Some(position))?.filter(|&found| found == position);
        if found.is_some() {
            self.set(id, found, None);
        }
        Ok(found.is_some())
    }

    /// Moves the record with this id to `key` from wherever it is, and returns whether there is one.
    pub fn move_to(&mut self, key: D::Key, id: u64) -> Result<bool> {
        let to = self.store.position(&key)?;
        let Some(from) = self.position_of(id, Some(to))? else { return Ok(false) };
        if from != to {
            let record = self.record(from, id)?;
            self.set(id, Some(from), record.map(|record| (to, record)));
        }
        Ok(true)
    }

    /// The saver of typed records, to change its context or metadata.
    pub fn saver_mut(&mut self) -> &mut Saver {
        self.saver
    }

    fn put(&mut self, key: &D::Key, id: u64, schema: Option<Schema>, payload: &[u8]) -> Result<()> {
        let position = self.store.position(key)?;
        if payload.len().max(schema.as_ref().map_or(0, |schema| schema.bytes.len())) > LARGEST_PAYLOAD {
            let error = Error::new(ErrorKind::LimitExceeded, "a record holds at most 1 GiB; divide it into several");
            return Err(self.store.in_record(key, id)(error));
        }
        let found = self.position_of(id, Some(position))?;
        if let Some(other) = found.filter(|&found| found != position) {
            let other = self.store.dictionary.key(other);
            return Err(self.store.in_record(key, id)(Error::invalid(format_args!(
                "the record at {other:?} has this id, and ids are unique across the world; use another id, or \
                 first move that record here with `move_to`"
            ))));
        }
        self.set(id, found, Some((position, Record { schema, payload: payload.to_vec() })));
        Ok(())
    }

    /// `found` is where the record is now.
    fn set(&mut self, id: u64, found: Option<u128>, to: Option<(u128, Record)>) {
        self.changes.entry(id).or_insert(Change { from: found, to: None }).to = to;
    }

    /// An archive whose records are unknown must not seem to lack one.
    fn check_readable(&self, position: u128) -> Result<()> {
        let shared = &self.store.shared;
        shared.table().at(position).map_or(Ok(()), |archive| shared.index(archive).map(drop))
    }

    fn position_of(&self, id: u64, likely: Option<u128>) -> Result<Option<u128>> {
        match self.changes.get(&id) {
            Some(change) => Ok(change.to.as_ref().map(|&(position, _)| position)),
            None => self.store.shared.position_of(id, likely),
        }
    }

    fn record(&self, position: u128, id: u64) -> Result<Option<Record>> {
        match self.changes.get(&id) {
            Some(change) => Ok(change.to.as_ref().filter(|(at, _)| *at == position).map(|(_, record)| record.clone())),
            None => self.store.shared.load(position, id),
        }
    }
}

impl<D: Dictionary> fmt::Debug for Transaction<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}
