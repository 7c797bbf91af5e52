//! The file that says what is committed: a table of archives, twice, and then a journal of the
//! transactions since.

use super::archive::{Archive, Identity, Section, Summary};
use super::dictionary::{Extent, is_archive_name};
use super::frame::{
    self, Fingerprint, Frame, Kind, LARGEST_NUMBER, LARGEST_PAYLOAD, Source, bounded, fixed, put_position,
};
use super::problem::{Problem, ProblemKind, damaged};
use crate::error::{Error, ErrorKind, Result};
use crate::wire::{Input, put_count, put_sized, put_varint};

pub(super) const CATALOG: &str = "store.catalog";

const SIGNATURE: [u8; 8] = *b"\x89SVC\r\n\x1a\n";

/// In the `id` of a table's frame. It says that frames reach an archive before they are committed
/// only while `store.catalog.tmp` exists.
const ANNOUNCES_WRITES: u64 = 1;

/// The archives, in the order of their regions, which do not overlap.
#[derive(Default)]
pub(super) struct Table(pub(super) Vec<Archive>);

impl Table {
    /// Where the archive that holds this position is, or else where it would go.
    pub(super) fn search(&self, position: u128) -> Result<usize, usize> {
        let at = self.0.partition_point(|archive| archive.region.last() < position);
        self.0.get(at).filter(|archive| archive.region.contains(position)).map(|_| at).ok_or(at)
    }

    pub(super) fn at(&self, position: u128) -> Option<&Archive> {
        self.search(position).ok().map(|at| &self.0[at])
    }

    pub(super) fn at_mut(&mut self, position: u128) -> Option<&mut Archive> {
        self.search(position).ok().map(|at| &mut self.0[at])
    }

    pub(super) fn overlapping(&self, region: Extent) -> &[Archive] {
        let from = &self.0[self.0.partition_point(|archive| archive.region.last() < region.start())..];
        &from[..from.partition_point(|archive| archive.region.start() <= region.last())]
    }
}

/// A file that maintenance has replaced, and that may not have been removed yet.
#[derive(Clone)]
pub(super) struct Retired {
    pub(super) name: String,
    pub(super) stamp: u64,
}

/// What one transaction added to one archive.
pub(super) struct Appended<'a> {
    /// The start of the archive's region.
    pub(super) position: u128,
    /// The archive's totals afterwards.
    pub(super) summary: Summary,
    pub(super) bytes: &'a [u8],
}

impl<'a> Appended<'a> {
    pub(super) fn put(&self, out: &mut Vec<u8>) {
        put_position(out, self.position);
        self.summary.put(out);
        put_sized(out, self.bytes);
    }

    pub(super) fn parse(input: &mut Input<'a>) -> Result<Self> {
        let (position, summary) = (frame::position(input)?, Summary::parse(input)?);
        Ok(Self { position, summary, bytes: last_bytes(input, &summary)? })
    }

    pub(super) fn offset(&self) -> u64 {
        self.summary.length - self.bytes.len() as u64
    }
}

fn last_bytes<'a>(input: &mut Input<'a>, of: &Summary) -> Result<&'a [u8]> {
    let bytes = Some(input.sized()?).filter(|bytes| bytes.len() as u64 <= of.length - Summary::EMPTY.length);
    bytes.ok_or_else(|| Error::damaged("the journal holds more than its archive"))
}

/// A catalog with an empty journal, and its fingerprint.
pub(super) fn encode(
    identity: &Identity,
    commit: u64,
    archives: &[(&Archive, Section)],
    retired: &[Retired],
) -> Result<(Vec<u8>, Fingerprint)> {
    let mut table = Vec::new();
    identity.put(&mut table);
    put_count(&mut table, archives.len());
    for (archive, section) in archives {
        put_sized(&mut table, archive.name.as_bytes());
        table.extend(archive.stamp.to_le_bytes());
        put_position(&mut table, archive.region.start());
        table.push(archive.region.bits() as u8);
        archive.summary.put(&mut table);
        put_varint(&mut table, section.offset);
        put_varint(&mut table, section.len);
        table.extend(section.hash.to_le_bytes());
        put_sized(&mut table, &archive.unwritten);
    }
    for Retired { name, stamp } in retired {
        put_sized(&mut table, name.as_bytes());
        table.extend(stamp.to_le_bytes());
    }
    if table.len() > LARGEST_PAYLOAD / 4 {
        let message = "the store has too many archives; raise `Maintenance::split_above` and `merge_below`";
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    let frame = Frame { commit, id: ANNOUNCES_WRITES, ..Frame::holding(Kind::Table, &table) };
    let mut file = SIGNATURE.to_vec();
    frame.put(0, &table, &mut file);
    let recent = Some(frame.put(0, &table, &mut file));
    let len = file.len() as u64;
    Ok((file, Fingerprint { len, recent }))
}

pub(super) struct Catalog {
    pub(super) identity: Identity,
    /// The number of the last transaction.
    pub(super) commit: u64,
    pub(super) table: Table,
    pub(super) retired: Vec<Retired>,
    /// Whether the file is just as a checkpoint leaves it.
    pub(super) is_clean: bool,
    /// See [`ANNOUNCES_WRITES`].
    pub(super) announces_writes: bool,
    pub(super) fingerprint: Fingerprint,
    pub(super) problems: Vec<Problem>,
}

impl Catalog {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let source = Source::memory(0, bytes);
        let mut frames = source.frames(SIGNATURE.len() as u64);
        let (first, payload) = loop {
            let frame = frames.next()?.ok_or_else(|| damaged("the catalog has no readable table"))?;
            if let (Kind::Table, Some(payload)) = (frame.kind, source.payload(&frame)?) {
                break (frame, payload);
            }
        };
        let mut catalog = Self::parse_table(first, Input(&payload), source.end()).map_err(malformed)?;

        let tables_end = SIGNATURE.len() as u64 + 2 * first.size();
        let twin = Frame::parse(&bytes[first.end() as usize..], first.end()).filter(|twin| twin.end() == tables_end);
        let has_twin = twin.is_some_and(|twin| {
            bytes.get(twin.payload_offset() as usize..tables_end as usize).is_some_and(|copy| *copy == *payload)
        });
        if !has_twin || !bytes.starts_with(&SIGNATURE) {
            let what = "its signature or one copy of its table is damaged; the other copy is sound";
            catalog.problems.push(Problem::new(CATALOG, ProblemKind::Repairable, what));
        }
        catalog.replay_journal(source, tables_end)?;
        catalog.is_clean = catalog.problems.is_empty() && source.end() == tables_end;
        Ok(catalog)
    }

    fn parse_table(frame: Frame, mut input: Input<'_>, file_len: u64) -> Result<Self> {
        let commit = frame.commit;
        let (identity, count) = (Identity::parse(&mut input)?, input.number::<usize>()?);
        if commit > LARGEST_NUMBER / 2 {
            return Err(Error::damaged("no transaction numbers are left"));
        }
        let mut archives = Vec::<Archive>::with_capacity(count.min(input.0.len() / 40));
        for _ in 0..count {
            let (name, stamp) = (archive_name(&mut input)?, fixed(&mut input)?);
            let (start, bits) = (frame::position(&mut input)?, input.byte()?.into());
            let region = Extent::around(start, bits);
            let follows = archives.last().is_none_or(|before| before.region.last() < start);
            if (region.start(), region.bits()) != (start, bits) || !follows {
                return Err(Error::damaged("regions overlap"));
            }
            let mut archive = Archive::new(name, region, stamp, Summary::parse(&mut input)?);
            archive.section =
                Section { offset: bounded(&mut input)?, len: bounded(&mut input)?, hash: fixed(&mut input)? };
            archive.unwritten = last_bytes(&mut input, &archive.summary)?.to_vec();
            archives.push(archive);
        }
        let mut retired = Vec::new();
        while !input.is_empty() {
            retired.push(Retired { name: archive_name(&mut input)?, stamp: fixed(&mut input)? });
        }
        Ok(Self {
            identity,
            commit,
            table: Table(archives),
            retired,
            is_clean: false,
            announces_writes: frame.id & ANNOUNCES_WRITES != 0,
            fingerprint: Fingerprint { len: file_len, recent: Some(frame) },
            problems: Vec::new(),
        })
    }

    /// Each transaction is synced before the next is written, so only the last can be torn.
    fn replay_journal(&mut self, source: Source<'_>, mut end: u64) -> Result<()> {
        let mut frames = source.frames(end);
        while let Some(frame) = frames.next()? {
            let is_next = frame.kind == Kind::Transaction && (frame.offset, frame.commit) == (end, self.commit + 1);
            if let Some(payload) = source.payload(&frame)?.filter(|_| is_next) {
                self.apply(Input(&payload)).map_err(malformed)?;
                (self.commit, self.fingerprint.recent, end) = (frame.commit, Some(frame), frame.end());
            } else if frame.commit > self.commit + 1 {
                return Err(damaged(format_args!("transaction {} in the journal is unreadable", self.commit + 1)));
            }
        }
        if end < source.end() {
            self.problems.push(Problem::torn_tail(CATALOG, source.end() - end));
        }
        Ok(())
    }

    fn apply(&mut self, mut transaction: Input<'_>) -> Result<()> {
        while !transaction.is_empty() {
            let appended = Appended::parse(&mut transaction)?;
            let archive = self.table.at_mut(appended.position).filter(|it| it.summary.length == appended.offset());
            let archive = archive.ok_or_else(|| Error::damaged("the journal does not continue its archive"))?;
            archive.summary = appended.summary;
            archive.unwritten.extend_from_slice(appended.bytes);
        }
        Ok(())
    }
}

fn archive_name(input: &mut Input<'_>) -> Result<String> {
    let name = Some(input.text()?).filter(|name| is_archive_name(name));
    name.map(str::to_owned).ok_or_else(|| Error::damaged("an archive's name is not allowed"))
}

fn malformed(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Damaged => damaged("the catalog is malformed"),
        _ => error,
    }
}
