//! Objects, their locations, and references that survive unloading.

mod bookkeeping;
mod game;
mod golden;
mod locations;
mod malformed;
mod model;
mod references;
mod restored;
mod saving;
mod stacks;
