//! `Arena::append` and remapping.
