//! The one way to test a piece of advice. `coverage.rs` looks for its calls.

use std::fmt::Display;

/// Checks that `broken` fails with this advice, and that `fixed`, which has followed it, works.
#[track_caller]
pub fn follow<T>(advice: &str, broken: Result<impl Sized, impl Display>, fixed: Result<T, impl Display>) -> T {
    let message = broken.err().expect("this should fail until the advice is followed").to_string();
    assert!(message.contains(advice), "\"{advice}\" is not in: {message}");
    fixed.unwrap_or_else(|error| panic!("the advice \"{advice}\" leads to: {error}"))
}
