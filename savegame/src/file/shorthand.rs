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
///
/// # Errors
///
/// [`NotFound`](crate::ErrorKind::NotFound) if the folder does not exist, and [`Io`](crate::ErrorKind::Io) if the disk
/// fails, is full or refuses access. Otherwise as for [`to_bytes`].
pub fn save<T: Save + ?Sized>(path: impl AsRef<Path>, value: &T) -> Result<()> {
    Saver::new().save(path, value)
}

/// Loads a file that [`save`] wrote, from this or any earlier version of the types.
///
/// ```
/// let missing = savegame::load::<u32>("no-such-file.sav").unwrap_err();
/// assert_eq!(missing.kind(), savegame::ErrorKind::NotFound);
/// ```
///
/// # Errors
///
/// [`NotFound`](crate::ErrorKind::NotFound) if there is no such file, and [`Io`](crate::ErrorKind::Io) if it cannot be
/// read. Otherwise as for [`from_bytes`]. Start a new game only on `NotFound`, or you may overwrite a save that could
/// be recovered.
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
///
/// # Errors
///
/// - [`Unsavable`](crate::ErrorKind::Unsavable) if a value cannot be saved as it is, such as a held lock or a cycle of
///   `Rc`s.
/// - [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if the save would be over the [`Limits`](crate::Limits).
/// - [`InvalidValue`](crate::ErrorKind::InvalidValue) if an [`As`](crate::As) conversion fails, and
///   [`Custom`](crate::ErrorKind::Custom) if your own adapter or helper does.
pub fn to_bytes<T: Save + ?Sized>(value: &T) -> Result<Vec<u8>> {
    Saver::new().to_bytes(value)
}

/// Loads what [`to_bytes`] or [`save`] wrote.
///
/// ```
/// let error = savegame::from_bytes::<u32>(b"{\"score\": 3}").unwrap_err();
/// assert_eq!(error.kind(), savegame::ErrorKind::NotASave);
/// ```
///
/// # Errors
///
/// - [`NotASave`](crate::ErrorKind::NotASave) if this library did not write the bytes, and
///   [`Damaged`](crate::ErrorKind::Damaged) if they were cut short or altered.
/// - [`TooNew`](crate::ErrorKind::TooNew) or [`TooOld`](crate::ErrorKind::TooOld) if a stored type's version is one
///   that this build does not load.
/// - [`Mismatch`](crate::ErrorKind::Mismatch) if a type has changed, and no attribute says how.
/// - [`InvalidValue`](crate::ErrorKind::InvalidValue) if a stored value does not fit its type.
/// - [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if the save is over the [`Limits`](crate::Limits).
/// - [`Custom`](crate::ErrorKind::Custom) if your own hook, expression or adapter fails.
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
///
/// # Errors
///
/// As for [`to_bytes`].
pub fn digest<T: Save + ?Sized>(value: &T) -> Result<u128> {
    Saver::new().digest(value)
}
