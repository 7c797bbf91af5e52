//! The checks behind the fuzz targets. The `files` test suite runs them too.

pub mod archive;
pub mod header;
pub mod schema;
pub mod typed;
pub mod untyped;

mod frames;
mod specimens;

use std::fmt::Debug;

use savegame::{Limits, Load, Loader, Result, Save};
use savegame_test_support::counting::measure;

pub struct Target {
    pub name: &'static str,
    /// Panics if the library is at fault. Returns whether the input was accepted.
    pub check: fn(&[u8]) -> bool,
    /// Inputs to start from, each of which is accepted.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    Target { name: "archive", check: archive::check, seeds: archive::seeds },
    Target { name: "header", check: header::check, seeds: header::seeds },
    Target { name: "schema", check: schema::check, seeds: schema::seeds },
    Target { name: "typed", check: typed::check, seeds: typed::seeds },
    Target { name: "untyped", check: untyped::check, seeds: untyped::seeds },
];

const MEMORY: u64 = 1 << 20;
const SCHEMA: u64 = 64 << 10;

/// Small, so that the fuzzer reaches them, and so that what they allow is quick.
fn limits() -> Limits {
    Limits::untrusted().max_bytes(MEMORY).max_memory(MEMORY).max_schema(SCHEMA).max_header(SCHEMA)
}

fn loader() -> Loader {
    Loader::new().limits(limits()).threads(1)
}

/// Runs `read` under the memory that the limits promise. An error has to be printable.
fn within_limits<T>(read: impl FnOnce() -> Result<T>) -> Option<T> {
    let (result, usage) = measure(read);
    assert!(usage.peak <= MEMORY + 8 * SCHEMA, "reading took {} bytes", usage.peak);
    result.inspect_err(|error| assert!(!error.to_string().contains(char::is_control), "{error:?}")).ok()
}

/// What loads must save, load again as the same value, and then save to the same bytes.
fn load_and_check<T: Save + Load + PartialEq + Debug>(mut loader: Loader, file: &[u8]) -> bool {
    let Some((value, _)) = within_limits(|| loader.from_bytes::<T>(file)) else { return false };
    savegame_test_support::assert_round_trip(&value);
    true
}
