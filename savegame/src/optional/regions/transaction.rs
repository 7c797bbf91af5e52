//! Changes that are committed together.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::fmt;

use super::commit::{Change, Changes};
use super::frame::{LARGEST_PAYLOAD, hash};
use super::index::Schema;
use super::shared::{Record, lock};
use super::{Dictionary, Store};
use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Lending, Saver};

/// The loads, saves and deletes of one [`Store::transaction`].
///
/// Its loads see its own changes, which are held in memory until the commit. A call that fails
/// changes nothing.
pub struct Transaction<'a, D: Dictionary> {
    store: &'a Store<D>,
    saver: &'a mut Saver,
    pub(super) changes: Changes,
    /// Those of the typed records so far, by hash, so that each is held once.
    schemas: HashMap<u64, Schema>,
    /// The hashes of schemas whose records may be replaced.
    replaceable: HashSet<u64>,
}

impl<'a, D: Dictionary> Transaction<'a, D> {
    pub(super) fn new(store: &'a Store<D>, saver: &'a mut Saver) -> Self {
        Self { store, saver, changes: Changes::new(), schemas: HashMap::new(), replaceable: HashSet::new() }
    }

    /// Saves a value as a record, in place of any with this key and id.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::InvalidValue`] if another key has the id, since ids are unique across the world. To move
    ///   a record, first [`move_to`](Self::move_to) or [`delete`](Self::delete) it.
    /// - [`ErrorKind::Unsavable`] if the store's loader would refuse the saver's game or version.
    /// - [`ErrorKind::LimitExceeded`] if the value is over the limits of that loader, or of the saver.
    /// - [`ErrorKind::TooNew`] or [`ErrorKind::WrongGame`] if the record that it would replace is from a later
    ///   version or another game, or has just failed to load as such. To replace it anyway, first
    ///   [`delete`](Self::delete) it.
    pub fn save<T: Save + ?Sized>(&mut self, key: D::Key, id: u64, value: &T) -> Result<()> {
        self.saver.stay_within(self.store.with_loader(|loader| loader.current_limits()));
        let save = self.saver.to_bytes(value).map_err(self.store.in_record(&key, id))?;
        let (preamble, blocks) = save.split_at(self.saver.preamble_len());
        let known = self.schemas.get(&hash(preamble)).cloned();
        if known.is_none() {
            let checked = self.store.with_loader(|loader| loader.check_new_save(&loader.header_from_bytes(&save)?));
            checked.map_err(self.store.in_record(&key, id))?;
        }
        let schema = known.unwrap_or_else(|| Schema::new(preamble));
        self.schemas.entry(schema.hash).or_insert_with(|| schema.clone());
        self.put(&key, id, Some(schema), blocks)
    }

    /// Saves bytes as a record, as [`save`](Self::save) does a value. They may be empty, and at most 1 GiB.
    pub fn save_bytes(&mut self, key: D::Key, id: u64, bytes: &[u8]) -> Result<()> {
        self.put(&key, id, None, bytes)
    }

    /// Loads a record, as [`Store::load`] does.
    pub fn load<T: Load>(&self, key: D::Key, id: u64) -> Result<Option<T>> {
        Lending::to(self).load(key, id)
    }

    /// Lends a value for one load, as [`Store::lend`] does.
    pub fn lend<'c, C: Any>(&self, value: &'c C) -> Lending<'c, &Self> {
        Lending::to(self).lend(value)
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
        if found.is_some() {
            self.check_replaceable(position, id).map_err(self.store.in_record(key, id))?;
        }
        self.set(id, found, Some((position, Record { schema, payload: payload.to_vec() })));
        Ok(())
    }

    /// An older build must not save fresh land over what a newer one has built.
    fn check_replaceable(&mut self, position: u128, id: u64) -> Result<()> {
        const FIX: &str = "the record is kept; to replace it anyway, `delete` it first";

        let Some((schema, checksum)) = self.describe(position, id)? else { return Ok(()) };
        let is_known = |hash: &u64| self.schemas.contains_key(hash) || self.replaceable.contains(hash);
        if let Some(schema) = schema.filter(|schema| !is_known(&schema.hash)) {
            let checked = self.store.with_loader(|loader| {
                let header = loader.header_from_bytes(&schema.bytes)?;
                loader.check_game(header.game().zip(header.game_version()))
            });
            match checked {
                Err(error) if matches!(error.kind(), ErrorKind::TooNew | ErrorKind::WrongGame) => {
                    return Err(error.followed_by(FIX));
                }
                _ => _ = self.replaceable.insert(schema.hash),
            }
        }
        match lock(&self.store.refused).get(&id) {
            Some(&(refused, kind)) if refused == checksum => {
                Err(Error::new(kind, "a later version or another game saved this, and it did not load")
                    .followed_by(FIX))
            }
            _ => Ok(()),
        }
    }

    /// A record's schema and its payload's checksum, without reading it.
    fn describe(&self, position: u128, id: u64) -> Result<Option<(Option<Schema>, u64)>> {
        if let Some(change) = self.changes.get(&id) {
            return Ok(change.to.as_ref().map(|(_, record)| (record.schema.clone(), hash(&record.payload))));
        }
        let shared = &self.store.shared;
        let Some((_, index)) = shared.current_at(&shared.table(), position)? else { return Ok(None) };
        Ok(index.record(id).map(|frame| (index.schema_of(frame).cloned(), frame.hash)))
    }

    /// `found` is where the record is now.
    fn set(&mut self, id: u64, found: Option<u128>, to: Option<(u128, Record)>) {
        self.changes.entry(id).or_insert(Change { from: found, to: None }).to = to;
    }

    /// An archive whose records are unknown must not seem to lack one.
    fn check_readable(&self, position: u128) -> Result<()> {
        let shared = &self.store.shared;
        shared.current_at(&shared.table(), position).map(drop)
    }

    fn position_of(&self, id: u64, likely: Option<u128>) -> Result<Option<u128>> {
        match self.changes.get(&id) {
            Some(change) => Ok(change.to.as_ref().map(|&(position, _)| position)),
            None => self.store.find(id, likely),
        }
    }

    fn record(&self, position: u128, id: u64) -> Result<Option<Record>> {
        match self.changes.get(&id) {
            Some(change) => Ok(change.to.as_ref().filter(|(at, _)| *at == position).map(|(_, record)| record.clone())),
            None => self.store.shared.load(position, id),
        }
    }
}

impl<D: Dictionary> Lending<'_, &Transaction<'_, D>> {
    /// Does [`Transaction::load`].
    pub fn load<T: Load>(&self, key: D::Key, id: u64) -> Result<Option<T>> {
        let store = self.to.store;
        let Some(record) = self.to.record(store.position(&key)?, id)? else { return Ok(None) };
        store.decode(&record, id, &self.loans).map(Some).map_err(store.in_record(&key, id))
    }
}

impl<D: Dictionary> fmt::Debug for Transaction<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}
