//! Region archives.

mod common;
mod damage;
mod dictionaries;
mod faults;
mod golden;
mod long_play;
mod maintenance;
mod malformed;
mod meddling;
mod mending;
mod model;
mod other_programs;
mod processes;
mod records;
mod salvage;
mod snapshots;
mod typed;
mod wrapped;
