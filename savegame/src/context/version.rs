//! A game's version.

use std::fmt;

/// A game's version, as in `1.4.2`. A bare number converts to a major version.
///
/// ```
/// use savegame::Version;
///
/// assert!(Version::from((1, 10, 0)) > Version::from((1, 9, 3)));
/// assert_eq!(Version::from(7).to_string(), "7.0.0");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The first number.
    pub major: u32,
    /// The second number.
    pub minor: u32,
    /// The third number.
    pub patch: u32,
}

impl From<(u32, u32, u32)> for Version {
    fn from((major, minor, patch): (u32, u32, u32)) -> Self {
        Self { major, minor, patch }
    }
}

impl From<u32> for Version {
    fn from(major: u32) -> Self {
        Self::from((major, 0, 0))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
