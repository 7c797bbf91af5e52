//! Long collections go through windows, and nothing that a game can observe shows it.

mod arrays;
mod copies;
mod depth;
mod events;
mod loads;
mod parallel;
mod saves;
