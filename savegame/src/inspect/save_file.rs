//! A save that has been opened without its types.

use std::fmt;
use std::path::Path;

use super::{Value, Walk, select};
use crate::error::Result;
use crate::file::digest::Digester;
use crate::file::{Header, Loader, Untyped};
use crate::limits::Limits;

/// Any game's save, read by the schema that it carries.
///
/// Opening it checks every checksum, and keeps the file in memory as it is stored. Its values are
/// unpacked, and checked, each time that they are read.
///
/// ```
/// use savegame::inspect::{Item, SaveFile};
/// use savegame::{Limits, Save};
///
/// #[derive(Save)]
/// struct World { gold: Vec<u32> }
///
/// let world = World { gold: vec![10, 250] };
/// let save = SaveFile::from_bytes(savegame::to_bytes(&world)?, Limits::untrusted())?;
/// assert_eq!(save.get("gold[1]")?.unwrap().item(), Item::Unsigned(250));
/// assert_eq!(save.digest()?, savegame::digest(&world)?);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct SaveFile(pub(crate) Untyped);

impl SaveFile {
    /// Opens a file on the disk.
    ///
    /// # Errors
    ///
    /// [`NotFound`](crate::ErrorKind::NotFound) if there is no such file, and [`Io`](crate::ErrorKind::Io) if it cannot
    /// be read. Otherwise as for [`from_bytes`](Self::from_bytes).
    pub fn open(path: impl AsRef<Path>, limits: Limits) -> Result<Self> {
        let path = path.as_ref();
        let bytes = Loader::new().limits(limits).read_file(path);
        bytes.and_then(|bytes| Self::from_bytes(bytes, limits)).map_err(|error| error.in_file(path))
    }

    /// Opens a save that is in memory.
    ///
    /// # Errors
    ///
    /// [`NotASave`](crate::ErrorKind::NotASave), [`Damaged`](crate::ErrorKind::Damaged),
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded), or [`TooNew`](crate::ErrorKind::TooNew) if a later release
    /// of this library wrote a format that this one cannot read.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>, limits: Limits) -> Result<Self> {
        Untyped::open(bytes.into(), limits).map(Self)
    }

    /// What the save says about itself.
    pub fn header(&self) -> &Header {
        &self.0.header
    }

    /// Starts a walk over all of its values.
    pub fn walk(&self) -> Walk<'_> {
        Walk::new(&self.0)
    }

    /// Reads the value at a path, and holds no other in memory. The empty path gives the root.
    ///
    /// A path is written as errors and diffs print it: `players[12].state.Walking.speed`. A map's
    /// entry is reached by its position (`stock[0]`, `stock[0].key`) or by its key
    /// (`stock["iron"]`, `chunks[(1, -2)]`, `names[key=7]`), and a shared object by its number
    /// (`#3.name`). A path that ends at a `Some` gives what that holds.
    ///
    /// # Errors
    ///
    /// [`Damaged`](crate::ErrorKind::Damaged) if the values are malformed, and
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if they are over the limits. A path that leads nowhere gives
    /// `Ok(None)`.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        let mut walk = self.walk();
        select::in_walk(&mut walk, path)?.then(|| walk.hold()).transpose()
    }

    /// The [`digest`](crate::digest) of the value that was saved. It reads, and so checks, all of it.
    ///
    /// # Errors
    ///
    /// [`Damaged`](crate::ErrorKind::Damaged) if the values are malformed, and
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if they are over the limits.
    pub fn digest(&self) -> Result<u128> {
        self.digest_with(|_| {})
    }

    pub(crate) fn digest_with(&self, mut follow: impl FnMut(&Walk<'_>)) -> Result<u128> {
        let (outline, mut walk) = (&self.0.outline, self.walk());
        Digester::of(&outline.plan, *outline.limits(), &mut |sink| {
            outline.gather(sink, |writer| {
                while let Some(node) = walk.next_node()? {
                    writer.put_node(walk.parent(), &node, walk.text())?;
                    follow(&walk);
                }
                Ok(())
            })
        })
    }
}

impl Limits {
    /// For a save that is known to be sound. Nothing here recurses, so even its depth is free.
    pub(crate) fn lifted() -> Self {
        Self::default()
            .max_bytes(u64::MAX)
            .max_memory(u64::MAX)
            .max_depth(u32::MAX)
            .max_header(u64::MAX)
            .max_schema(u64::MAX)
    }
}

impl fmt::Debug for SaveFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SaveFile").field("header", self.header()).finish_non_exhaustive()
    }
}
