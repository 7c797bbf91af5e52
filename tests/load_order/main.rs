//! Hooks, deferred work and staged removal.

mod costs;
mod failures;
mod helpers;
mod lending;
mod phases;
mod removals;
mod repairs;
mod world;
