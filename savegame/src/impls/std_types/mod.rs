//! std's types that have no shape of their own, and are stored as a number, a string, a sequence,
//! a struct or an enum.

mod enums;
mod generic;
mod heap;
mod integers;
mod markers;
mod net;
mod paths;
mod ranges;
mod time;
mod wrappers;
