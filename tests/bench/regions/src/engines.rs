//! The stores that are compared. Each has synced a transaction when `write` returns.
//!
//! The peers look records up by id alone, and keep no index by place.

use std::path::Path;

use redb::{ReadableDatabase, ReadableTable};
use savegame::regions::{Store, Xy};

use crate::data::Record;

pub trait Engine {
    fn write(&mut self, records: &[&Record]);
    /// Shows each record's stored bytes to `check`, without copying them if the store allows that.
    fn read(&mut self, records: &[&Record], check: fn(&Record, &[u8]));
    fn maintain(&mut self) {}
}

pub type Open = fn(&Path) -> Box<dyn Engine>;

pub const ENGINES: [Open; 3] = [savegame, sqlite, redb];

pub fn savegame(folder: &Path) -> Box<dyn Engine> {
    Box::new(Store::open(folder, Xy::new()).unwrap())
}

impl Engine for Store<Xy> {
    fn write(&mut self, records: &[&Record]) {
        self.transaction(|tx| records.iter().try_for_each(|it| tx.save_bytes(it.key, it.id, &it.bytes))).unwrap();
    }

    fn read(&mut self, records: &[&Record], check: fn(&Record, &[u8])) {
        records.iter().for_each(|record| check(record, &self.load_bytes(record.key, record.id).unwrap().unwrap()));
    }

    fn maintain(&mut self) {
        Store::maintain(self).unwrap();
    }
}

fn sqlite(folder: &Path) -> Box<dyn Engine> {
    let connection = rusqlite::Connection::open(folder.join("world.sqlite")).unwrap();
    let setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
                 CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, bytes BLOB)";
    connection.execute_batch(setup).unwrap();
    Box::new(connection)
}

impl Engine for rusqlite::Connection {
    fn write(&mut self, records: &[&Record]) {
        let tx = self.transaction().unwrap();
        let mut insert = tx.prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?)").unwrap();
        for record in records {
            insert.execute((record.id as i64, &record.bytes)).unwrap();
        }
        drop(insert);
        tx.commit().unwrap();
    }

    fn read(&mut self, records: &[&Record], check: fn(&Record, &[u8])) {
        let tx = self.transaction().unwrap();
        let mut select = tx.prepare_cached("SELECT bytes FROM records WHERE id = ?").unwrap();
        for record in records {
            let mut rows = select.query([record.id as i64]).unwrap();
            check(record, rows.next().unwrap().unwrap().get_ref_unwrap(0).as_blob().unwrap());
        }
    }
}

const TABLE: redb::TableDefinition<'_, u64, &[u8]> = redb::TableDefinition::new("records");

fn redb(folder: &Path) -> Box<dyn Engine> {
    Box::new(redb::Database::create(folder.join("world.redb")).unwrap())
}

impl Engine for redb::Database {
    fn write(&mut self, records: &[&Record]) {
        let tx = self.begin_write().unwrap();
        let mut table = tx.open_table(TABLE).unwrap();
        for record in records {
            table.insert(record.id, &record.bytes[..]).unwrap();
        }
        drop(table);
        tx.commit().unwrap();
    }

    fn read(&mut self, records: &[&Record], check: fn(&Record, &[u8])) {
        let table = self.begin_read().unwrap().open_table(TABLE).unwrap();
        records.iter().for_each(|record| check(record, table.get(record.id).unwrap().unwrap().value()));
    }
}
