//! Hooks, deferred work and staged removal.

mod costs;
mod failures;
mod helpers;
mod phases;
mod repairs;
mod world;
