//! Damaged, hostile and foreign files.
