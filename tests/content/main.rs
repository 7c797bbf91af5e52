//! Content ids, mods and their migrations.
