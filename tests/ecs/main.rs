//! Foreign ids, with a toy ECS and with hecs.

mod changes;
mod exact;
mod game;
mod malformed;
mod references;
mod toy;
mod unclaimed;
mod worlds;
