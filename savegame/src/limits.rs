//! Bounds on what a save may cost.

use crate::error::{Error, ErrorKind, Result};

const MIB: u64 = 1 << 20;

/// The most that unpacking a block takes, for each byte of its values. A dictionary of empty strings comes closest.
const SCRATCH_PER_BYTE: u64 = 10;

/// The memory that a part of a schema takes once it is expanded.
pub(crate) const BYTES_PER_SCHEMA_PART: u64 = 64;

/// How large and how deep a save may be.
///
/// Limits are checked before allocating, and when saving too: what saves under some limits loads
/// under them.
///
/// ```
/// use savegame::{ErrorKind, Limits, Loader};
///
/// let bytes = savegame::to_bytes(&vec![0u64; 1_000_000])?;
/// let mut loader = Loader::new().limits(Limits::untrusted().max_bytes(1 << 20));
/// let error = loader.from_bytes::<Vec<u64>>(&bytes).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::LimitExceeded);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) bytes: u64,
    pub(crate) memory: u64,
    pub(crate) depth: u32,
    pub(crate) header: u64,
    pub(crate) schema: u64,
}

/// 2 GiB uncompressed and 4 GiB decoded (a quarter of each on 32-bit platforms), 256 nested
/// derived values, and 16 MiB each for the header and the schema.
impl Default for Limits {
    fn default() -> Self {
        let share = if usize::BITS < 64 { 4 } else { 1 };
        Self { bytes: 2048 * MIB / share, memory: 4096 * MIB / share, depth: 256, header: 16 * MIB, schema: 16 * MIB }
    }
}

impl Limits {
    /// Tighter limits for downloaded saves: 128 MiB uncompressed, 256 MiB decoded, 64 nested
    /// derived values, and 2 MiB each for the header and the schema.
    pub fn untrusted() -> Self {
        Self { bytes: 128 * MIB, memory: 256 * MIB, depth: 64, header: 2 * MIB, schema: 2 * MIB }
    }

    /// Limits the size of the values before packing and compression, skipped fields included.
    #[must_use]
    pub fn max_bytes(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    /// Limits the memory that decoding takes: its buffers, on any number of threads, and the loaded
    /// collections and strings. The file's own bytes, and what hooks and adapters allocate, come on top.
    #[must_use]
    pub fn max_memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// Limits how deeply derived values nest. Each level takes stack.
    #[must_use]
    pub fn max_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// Limits the size of the header, which holds the metadata.
    #[must_use]
    pub fn max_header(self, header: u64) -> Self {
        Self { header, ..self }
    }

    /// Limits the size of the schema, as stored and as expanded into columns. Matching it to the
    /// game's types takes at most eight times this much memory.
    #[must_use]
    pub fn max_schema(self, schema: u64) -> Self {
        Self { schema, ..self }
    }

    /// The lower of each limit.
    pub(crate) fn min(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.min(other.bytes),
            memory: self.memory.min(other.memory),
            depth: self.depth.min(other.depth),
            header: self.header.min(other.header),
            schema: self.schema.min(other.schema),
        }
    }

    pub(crate) fn check_bytes(&self, bytes: u64) -> Result<()> {
        check("uncompressed data", bytes, self.bytes, "max_bytes")
    }

    pub(crate) fn check_header(&self, bytes: u64) -> Result<()> {
        check("header", bytes, self.header, "max_header")
    }

    pub(crate) fn check_schema(&self, bytes: u64) -> Result<()> {
        check("schema", bytes, self.schema, "max_schema")
    }

    pub(crate) fn check_schema_parts(&self, parts: usize) -> Result<()> {
        self.check_schema((parts as u64).saturating_mul(BYTES_PER_SCHEMA_PART))
    }

    /// The largest file that can hold a save within these limits.
    pub(crate) fn check_file(&self, bytes: u64) -> Result<()> {
        let framing = self.header.saturating_add(self.schema).saturating_mul(2);
        let limit = self.bytes.saturating_mul(2).saturating_add(framing);
        check("file", bytes, limit.saturating_add(1024), "max_bytes")
    }

    #[cold]
    pub(crate) fn too_deep(&self) -> Error {
        let depth = self.depth;
        Error::new(
            ErrorKind::LimitExceeded,
            format_args!(
                "values nest more than {depth} deep; link long chains with `Targeter`s into an \
                 `Arena`, or raise `Limits::max_depth`"
            ),
        )
    }
}

fn check(what: &str, size: u64, limit: u64, setter: &str) -> Result<()> {
    match size <= limit {
        true => Ok(()),
        false => Err(exceeded(what, limit, setter)),
    }
}

#[cold]
fn exceeded(what: &str, limit: u64, setter: &str) -> Error {
    Error::new(
        ErrorKind::LimitExceeded,
        format_args!(
            "the {what} is over the limit of {limit} bytes; if this save is trusted, raise \
             `Limits::{setter}`"
        ),
    )
}

/// The memory that batches may take while this many bytes of values are saved or loaded.
pub(crate) fn batch_allowance(raw_size: u64) -> usize {
    raw_size.saturating_mul(8).min(2 * MIB) as usize
}

/// The sizes of a save's blocks, from which the writer and the reader work out the same cost.
#[derive(Clone, Copy, Default)]
struct Blocks {
    total: u64,
    largest: u64,
}

impl Blocks {
    /// Every value may be held at once, and twice over: in its column, and as a loaded string.
    fn cost(self, limits: &Limits) -> u64 {
        let scratch = self.largest.saturating_mul(SCRATCH_PER_BYTE).saturating_add(batch_allowance(self.total) as u64);
        self.total.saturating_mul(2).saturating_add(scratch).saturating_add(self.read_ahead(limits))
    }

    /// What is set aside for other threads, whether or not they run, so that they never change the outcome.
    fn read_ahead(self, limits: &Limits) -> u64 {
        (self.total - self.largest).saturating_mul(SCRATCH_PER_BYTE).min(limits.memory / 8)
    }
}

/// What remains of the memory and depth limits during one save or load.
#[derive(Clone)]
pub(crate) struct Budget {
    pub(crate) limits: Limits,
    pub(crate) memory: u64,
    pub(crate) depth: u32,
    blocks: Blocks,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, memory: limits.memory, depth: limits.depth, blocks: Blocks::default() }
    }

    #[inline]
    pub(crate) fn spend(&mut self, bytes: u64) -> Result<()> {
        match self.memory.checked_sub(bytes) {
            Some(left) => {
                self.memory = left;
                Ok(())
            }
            None => Err(exceeded("decoded data", self.limits.memory, "max_memory")),
        }
    }

    /// Elements without size are charged too, since looping over them takes time.
    #[inline]
    pub(crate) fn spend_on<T>(&mut self, count: usize) -> Result<()> {
        let each = if size_of::<T>() == 0 { 64 } else { size_of::<T>() };
        self.spend((count as u64).saturating_mul(each as u64))
    }

    /// For a buffer that the writer could not have foreseen, and so is checked but not charged.
    pub(crate) fn check_room(&self, bytes: u64) -> Result<()> {
        self.clone().spend(bytes)
    }

    /// Charges the most that a hash table, a B-tree or a linked list takes besides its elements.
    /// A B-tree of one element already has room for eleven.
    #[inline]
    pub(crate) fn spend_on_nodes<T>(&mut self, len: usize) -> Result<()> {
        let spare = if len == 0 { 0 } else { len as u64 * 3 / 2 + 11 };
        self.spend(spare.saturating_mul(size_of::<T>() as u64 + 24))
    }

    /// Makes room for `more` elements in a buffer that lasts as long as the load.
    #[inline]
    pub(crate) fn grow<T>(&mut self, buffer: &mut Vec<T>, more: usize) -> Result<()> {
        if buffer.capacity() - buffer.len() < more {
            let added = more.max(buffer.capacity() / 2).max(8);
            self.spend_on::<T>(added)?;
            buffer.reserve_exact(buffer.capacity() - buffer.len() + added);
        }
        Ok(())
    }

    /// Charges blocks of this size in all, of which this is the largest.
    pub(crate) fn spend_on_blocks(&mut self, total: u64, largest: u64) -> Result<()> {
        let before = self.blocks;
        self.blocks = Blocks { total: before.total.saturating_add(total), largest: before.largest.max(largest) };
        self.spend(self.blocks.cost(&self.limits) - before.cost(&self.limits))
    }

    /// Charges what another budget has spent between `start` and `end`.
    pub(crate) fn spend_as(&mut self, start: &Self, end: &Self) -> Result<()> {
        // What blocks cost depends on the others, so it is worked out again.
        let on_blocks = end.blocks.cost(&self.limits) - start.blocks.cost(&self.limits);
        self.spend(start.memory - end.memory - on_blocks)?;
        self.spend_on_blocks(end.blocks.total - start.blocks.total, end.blocks.largest)
    }

    /// Charges a copy of this many bytes of values. A string's row doubles when it is loaded.
    pub(crate) fn spend_on_copy(&mut self, bytes: u64) -> Result<()> {
        self.spend(bytes.saturating_mul(2))
    }

    /// Charges the queues of chunks that arrive before they are read.
    pub(crate) fn spend_on_waiting(&mut self, chunks: usize) -> Result<()> {
        self.spend_on::<[u8; 256]>(chunks)
    }

    /// How many blocks may be unpacked at once, besides the one that is being read.
    pub(crate) fn blocks_ahead(&self) -> usize {
        let each = self.blocks.largest.saturating_mul(SCRATCH_PER_BYTE);
        match self.blocks.read_ahead(&self.limits) {
            room if room < self.limits.memory / 8 => usize::MAX,
            room => (room / each.max(1)).try_into().unwrap_or(usize::MAX),
        }
    }

    #[inline]
    pub(crate) fn enter(&mut self) -> Result<()> {
        match self.depth.checked_sub(1) {
            Some(left) => {
                self.depth = left;
                Ok(())
            }
            None => Err(self.limits.too_deep()),
        }
    }

    #[inline]
    pub(crate) fn leave(&mut self) {
        self.depth += 1;
    }
}
