//! Objects with one location, and references that survive unloading.
