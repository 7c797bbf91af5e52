//! The lock file of a game whose root is `Sections`.

use std::path::Path;

use super::lock::{Root, assert_roots};
use crate::sections::{Erased, Sections};

impl<V: Erased + ?Sized> Sections<V> {
    /// Does what [`assert_locked`](crate::assert_locked) does, for every registered section.
    #[track_caller]
    pub fn assert_locked(&self, path: impl AsRef<Path>) {
        let roots = self.shapes().map(|(name, (saved, expected))| Root { section: Some(name), saved, expected });
        assert_roots(path.as_ref(), &roots.collect::<Vec<_>>(), self.old_names());
    }
}
