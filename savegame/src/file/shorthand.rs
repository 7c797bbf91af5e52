//! The one-line calls, which use a fresh `Saver` or `Loader`.

use std::path::Path;

use super::{Loader, Saver};
use crate::engine::{Load, Save};
use crate::error::Result;

/// Saves a value to a file: checksummed, compressed, and durable when this returns.
///
/// A crash or a failure leaves the file wholly old or wholly new. The folder must exist.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scores.sav");
/// savegame::save(&path, &vec![300u32, 250, 40])?;
/// let scores: Vec<u32> = savegame::load(&path)?;
/// assert_eq!(scores, [300, 250, 40]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub fn save<T: Save + ?Sized>(path: impl AsRef<Path>, value: &T) -> Result<()> {
    Saver::new().save(path, value)
}

/// Loads a file that [`save`] wrote, from this or any earlier version of the types.
///
/// ```
/// let missing = savegame::load::<u32>("no-such-file.sav").unwrap_err();
/// assert_eq!(missing.kind(), savegame::ErrorKind::NotFound);
/// ```
pub fn load<T: Load>(path: impl AsRef<Path>) -> Result<T> {
    Loader::new().load(path).map(|(value, _)| value)
}

/// The bytes that [`save`] would write. Equal states give equal bytes.
///
/// ```
/// let bytes = savegame::to_bytes("Hello")?;
/// assert_eq!(savegame::from_bytes::<String>(&bytes)?, "Hello");
/// # Ok::<(), savegame::Error>(())
/// ```
pub fn to_bytes<T: Save + ?Sized>(value: &T) -> Result<Vec<u8>> {
    Saver::new().to_bytes(value)
}

/// Loads what [`to_bytes`] or [`save`] wrote.
///
/// ```
/// let error = savegame::from_bytes::<u32>(b"{\"score\": 3}").unwrap_err();
/// assert_eq!(error.kind(), savegame::ErrorKind::NotASave);
/// ```
pub fn from_bytes<T: Load>(bytes: &[u8]) -> Result<T> {
    Loader::new().from_bytes(bytes).map(|(value, _)| value)
}

/// A hash of the state alone: the values, and the schema without its type names.
///
/// It is the same on every platform and in every release of this library. It detects accidents,
/// such as a desync, and is no defence against tampering.
///
/// ```
/// use std::collections::HashSet;
///
/// let (up, down): (HashSet<u8>, HashSet<u8>) = ((0..99).collect(), (0..99).rev().collect());
/// assert_eq!(savegame::digest(&up)?, savegame::digest(&down)?);
/// # Ok::<(), savegame::Error>(())
/// ```
pub fn digest<T: Save + ?Sized>(value: &T) -> Result<u128> {
    Saver::new().digest(value)
}
