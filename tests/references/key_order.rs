//! The order of hash keys that point at shared objects, and what finding it costs.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};

use fastrand::Rng;
use savegame::{Adapter, LoadContext, Result, Save, SaveContext, Saver};

/// Counts how often it is saved.
struct Counted;

impl Adapter<u32> for Counted {
    type Saved<'a> = u32;
    type Loaded = u32;

    fn save(number: &u32, cx: &mut SaveContext) -> Result<u32> {
        cx.get::<usize>().map(|visits| *visits += 1).map(|()| *number)
    }

    fn load(number: u32, _: &mut LoadContext) -> Result<u32> {
        Ok(number)
    }
}

#[derive(Save)]
struct Recipe {
    #[target]
    inputs: Vec<Rc<Recipe>>,
    #[target]
    unlocks: HashSet<Rc<Recipe>>,
    #[target]
    replaces: Weak<Recipe>,
    #[save(with = Counted)]
    number: u32,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Recipe {}

impl Hash for Recipe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

fn some<C: FromIterator<Rc<Recipe>>>(random: &mut Rng, recipes: &[Rc<Recipe>], most: usize) -> C {
    (0..random.usize(..=most)).filter_map(|_| random.choice(recipes).cloned()).collect()
}

/// Each leads to some of the `reach` before it.
fn recipes(random: &mut Rng, count: u32, reach: usize, [inputs, unlocks]: [usize; 2]) -> Vec<Rc<Recipe>> {
    let mut all: Vec<Rc<Recipe>> = Vec::new();
    for number in 0..count {
        let near = &all[all.len().saturating_sub(reach)..];
        let replaces = random.choice(near).map(Rc::downgrade).unwrap_or_default();
        let (inputs, unlocks) = (some(random, near, inputs), some(random, near, unlocks));
        all.push(Rc::new(Recipe { inputs, unlocks, replaces, number: number.reverse_bits() }));
    }
    all
}

fn digest_and_visits(value: &impl Save) -> (u128, usize) {
    let mut saver = Saver::new().context(0usize);
    (saver.digest(value).unwrap(), *saver.context_mut().unwrap())
}

/// The figure is the one that 0.1.0 gives.
#[test]
fn keys_are_in_the_released_order() {
    let digests = (0..150).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        // That release refuses a set of two that is eight pointers away.
        let (count, most) = if seed % 2 == 0 { (7, [2, 3]) } else { (24, [2, 1]) };
        let all = recipes(random, count, 2 + seed as usize % 9, most);
        let book = |_| (some::<Vec<_>>(random, &all, 1), some::<HashSet<_>>(random, &all, 6));
        digest_and_visits(&(0..4).map(book).collect::<Vec<_>>()).0
    });
    assert_eq!(digests.fold(0u128, |all, digest| all.rotate_left(1) ^ digest), 0x109c3351de9e91d21f8171563ed9ff11);
}

#[test]
fn an_object_is_visited_a_few_times_however_many_paths_lead_to_it() {
    let all = recipes(&mut Rng::with_seed(1), 1000, 6, [5, 5]);
    let visits = digest_and_visits(&all.iter().collect::<HashSet<_>>()).1;
    assert!(visits <= 16 * all.len(), "{visits}");
}

#[test]
fn an_object_that_many_maps_lead_to_is_not_visited_for_each() {
    let catalogue = recipes(&mut Rng::with_seed(2), 200, 1, [0, 0]);
    let recipe = |number, inputs| Rc::new(Recipe { inputs, unlocks: HashSet::new(), replaces: Weak::new(), number });
    let shared = recipe(1, catalogue);
    let map = |owner: u32| (0..3).map(|item| (recipe(3 * owner + item, vec![Rc::clone(&shared)]), 0u8)).collect();
    let visits = digest_and_visits(&(0..200).map(map).collect::<Vec<HashMap<_, _>>>()).1;
    assert!(visits <= 3 * 801, "{visits}");
}
