//! Objects and safe references.
