//! The types of std, serde and other crates.
