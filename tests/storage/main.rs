//! The storages themselves: a file's identity, the real disk, and the simulated disk's Windows rules.

mod disk;
mod identity;
mod windows;
