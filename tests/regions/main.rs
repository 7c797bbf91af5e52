//! Region archives.

mod common;
mod damage;
mod dictionaries;
mod faults;
mod golden;
mod maintenance;
mod malformed;
mod model;
mod processes;
mod records;
mod salvage;
mod typed;
