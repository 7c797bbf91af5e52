//! Objects, their locations, and references that survive unloading.

mod bookkeeping;
mod content;
mod game;
mod golden;
mod locations;
mod lost_ledger;
mod malformed;
mod model;
mod pages;
mod quickloads;
mod references;
mod restored;
mod saving;
mod stacks;
mod unloading;
