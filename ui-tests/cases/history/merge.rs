use std::collections::{BTreeMap, BTreeSet};

use savegame::{Load, Save};

#[derive(Save, Load)]
struct Malformed {
    #[save(merge = |more| more)]
    one_value: BTreeMap<u8, u32>,
    #[save(skip, merge = |total, more| *total += more)]
    skipped: BTreeMap<u8, u32>,
}

#[derive(Save, Load)]
struct LosesTheSum {
    #[save(merge = |total, more| *total + more)]
    stock: BTreeMap<u8, u32>,
}

#[derive(Save, Load)]
struct NotAMap {
    #[save(merge = |_, _| ())]
    seen: BTreeSet<u8>,
}

fn main() {}
