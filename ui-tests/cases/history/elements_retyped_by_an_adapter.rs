#![deny(deprecated)]

use savegame::{As, Load, Save};

#[derive(Save, Load)]
#[migrate(2, levels.reverse())]
struct Skills {
    #[until(3, with = Vec<As<u8>>)]
    levels: Vec<u32>,
    #[until(3, with = Vec<As<u8>>)]
    untouched: Vec<u32>,
    #[since(3, default = read_by_a_default.is_some())]
    has_any: bool,
    #[until(3, with = Option<As<u8>>)]
    read_by_a_default: Option<u32>,
    #[since(2, default = vec![300])]
    #[until(3, with = Vec<As<u8>>)]
    made_by_a_default: Vec<u32>,
    #[since(2, default = vec!['a'])]
    #[until(3, ty = Vec<char>, with = Vec<As<u32>>)]
    only_the_adapter_changed: Vec<char>,
}

fn main() {}
