//! Save slots and autosave.
