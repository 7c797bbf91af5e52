//! The data sets.

/// Gives each type every codec's derives.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[cfg_attr(feature = "peers", revision::revisioned(revision = 1))]
        #[derive(Clone, PartialEq, savegame::Save, savegame::Load, bitcode::Encode, bitcode::Decode)]
        #[cfg_attr(feature = "peers", derive(serde::Serialize, serde::Deserialize, savefile_derive::Savefile))]
        #[cfg_attr(feature = "peers", derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize))]
        $item
    )*};
}

#[path = "../../../../../examples/factory/blueprint/mod.rs"]
#[allow(dead_code, reason = "the example uses the rest")]
mod blueprint;
pub mod factory;
pub mod generated;
pub mod import;
pub mod variants;
pub mod voxels;

use std::path::{Path, PathBuf};

/// The files in `folder` with one of these extensions, by name.
pub fn files(folder: &Path, extensions: &[&str]) -> Vec<(String, PathBuf)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let wanted = paths.filter(|path| extensions.iter().any(|extension| path.extension() == Some(extension.as_ref())));
    let mut files: Vec<_> = wanted.map(|path| (path.file_stem().unwrap().display().to_string(), path)).collect();
    files.sort();
    files
}
