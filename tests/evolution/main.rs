//! Loading older versions of a type.
