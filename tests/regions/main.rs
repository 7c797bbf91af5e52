//! Region archives.
