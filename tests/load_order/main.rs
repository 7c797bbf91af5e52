//! Hooks, deferred work and staged removal.

mod costs;
mod failures;
mod helpers;
mod phases;
mod removals;
mod repairs;
mod world;
