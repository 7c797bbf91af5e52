//! A B-tree is built at once from the rows that are in order, and has to load as if each were inserted.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use indexmap::IndexMap;
use savegame::{ErrorKind, Load, Loader, Save};
use savegame_test_support::reload;

use crate::{Holder, bytes};

thread_local! {
    static COMPARISONS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Save, Clone, Copy, PartialEq, Eq, Hash)]
struct Stored(u32, u32, u32, u32);

/// `cmp`, `<` and `==` each go by another field, and the last field is in none of them.
#[derive(Load, Debug)]
struct Key(u32, u32, u32, u32);

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.0.cmp(&other.0)
    }
}

#[allow(clippy::non_canonical_partial_ord_impl)]
impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.1.cmp(&other.1))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.2 == other.2
    }
}

impl Eq for Key {}

/// Keys that ascend, but for a few fields.
fn stored_keys(random: &mut Rng) -> Vec<Stored> {
    let len = [2, 31, 32, 33, 300][random.usize(..5)];
    let mut keys: Vec<_> = (0..len).map(|row| Stored(2 * row, 2 * row, 2 * row, row)).collect();
    for _ in 0..random.u8(..3) {
        let row = [0, len - 1, random.u32(..len)][random.usize(..3)];
        let Stored(by_cmp, by_less, by_equal, _) = &mut keys[row as usize];
        *[by_cmp, by_less, by_equal][random.usize(..3)] =
            if random.bool() { 2 * row.saturating_sub(1) } else { random.u32(..2 * len) };
    }
    keys
}

#[derive(Load)]
struct Merged {
    #[save(merge = |total, more| total.extend(more))]
    held: BTreeMap<Key, Vec<u32>>,
}

#[test]
fn any_rows_load_as_they_would_be_inserted() {
    let mut refused = 0;
    for seed in 0..400 {
        let keys = stored_keys(&mut Rng::with_seed(seed));
        let (mut inserted, mut repeats) = (BTreeMap::new(), Vec::new());
        for &Stored(by_cmp, .., row) in &keys {
            match inserted.entry(by_cmp) {
                Entry::Vacant(entry) => _ = entry.insert(vec![row]),
                Entry::Occupied(entry) => [entry.into_mut(), &mut repeats].into_iter().for_each(|rows| rows.push(row)),
            }
        }
        let firsts: Vec<_> = inserted.values().map(|rows| rows[0]).collect();
        let expected = match repeats.first() {
            None => Ok(firsts.clone()),
            Some(row) => Err((ErrorKind::InvalidValue, format!("held[{row}]"))),
        };
        refused += usize::from(expected.is_err());
        let fault = |error: savegame::Error| (error.kind(), error.path().to_owned());

        let set = savegame::from_bytes::<Holder<BTreeSet<Key>>>(&bytes(&Holder { held: &keys }));
        assert_eq!(set.map(|set| set.held.iter().map(|key| key.3).collect()).map_err(fault), expected, "{seed}");

        let file = bytes(&Holder { held: keys.iter().map(|key| (key, vec![key.3])).collect::<IndexMap<_, _>>() });
        let map = savegame::from_bytes::<Holder<BTreeMap<Key, Vec<u32>>>>(&file);
        assert_eq!(map.map(|map| map.held.into_values().flatten().collect()).map_err(fault), expected, "{seed}");

        let (Merged { held }, report) = Loader::new().from_bytes(&file).unwrap();
        assert!(held.values().eq(inserted.values()) && held.keys().map(|key| key.3).eq(firsts), "{seed}");
        assert_eq!(report.merged.iter().map(|merged| merged.count as usize).sum::<usize>(), repeats.len(), "{seed}");
    }
    assert!((40..360).contains(&refused), "{refused}");
}

#[test]
fn rows_in_order_are_compared_only_with_their_neighbours() {
    let keys: Vec<_> = (0..1000).map(|row| Stored(row, row, row, row)).collect();
    COMPARISONS.set(0);
    assert_eq!(reload::<BTreeSet<Key>>(&keys).len(), 1000);
    assert_eq!(reload::<BTreeMap<Key, u8>>(&keys.iter().map(|key| (key, 0u8)).collect::<IndexMap<_, _>>()).len(), 1000);
    assert!(COMPARISONS.get() < 4000, "{}", COMPARISONS.get());
}
