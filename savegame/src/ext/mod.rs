//! `Save` and `Load` for other crates' types.
