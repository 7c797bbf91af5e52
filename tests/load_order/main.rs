//! Hooks, deferred work and staged removal.
