//! Hooks, deferred work and staged removal.

mod failures;
mod phases;
mod world;
