//! Which values a family is tried with.

use fastrand::Rng;

use crate::model::{Family, Plan, State, sample};

/// A window opens at a place's 16th value, and holds 256. It may open at once, or after 15 have gone by.
const AROUND_OPENING: &[usize] = &[14, 15, 16, 17, 18, 33];
const AROUND_FULL: &[usize] = &[255, 256, 257, 270, 271, 272, 273];
const AROUND_SECOND_FULL: &[usize] = &[511, 512, 513, 527, 528, 529];

/// The writer looks at a block's size after about this many elements.
const AROUND_LOOK: &[usize] = &[1023, 1024, 1025, 1100];

/// A value for one release to save.
pub struct Case {
    pub release: usize,
    pub plan: Plan,
    /// It decides the value, and each choice that a check makes about it.
    pub seed: u64,
}

impl Case {
    pub fn state(&self, family: &Family) -> State {
        let release = &family.releases[self.release];
        sample(&release.defs, &release.root.shape, &self.plan, self.seed)
    }

    pub fn describe(&self, loaded_by: usize) -> String {
        format!("saved by release {}, loaded by release {loaded_by}, with {:?}", self.release, self.plan)
    }
}

/// Short values in every release, and each kind of long one in a single release, since those take time.
pub fn for_loading(family: &Family) -> Vec<Case> {
    let mut rng = Rng::with_seed(family.seed);
    let (mut plans, releases) = (Vec::new(), family.releases.len());
    let mut pick = |lengths: &[usize]| lengths[rng.usize(..lengths.len())];
    let small = Plan::small();
    for release in 0..releases {
        plans.push((release, Plan { outer: pick(&[0, 1, 2, 3]), fuel: 12, ..small }));
        plans.push((release, Plan { outer: pick(AROUND_OPENING), fuel: 8, ..small }));
    }
    let earlier = Vec::from_iter(0..releases - 1);
    let long = [AROUND_FULL, AROUND_FULL, AROUND_FULL, AROUND_SECOND_FULL][pick(&[0, 1, 2, 3])];
    plans.push((pick(&earlier), Plan { outer: pick(long), fuel: 3, ..small }));
    let inner = Some(pick(&[AROUND_OPENING, AROUND_FULL].concat()));
    plans.push((pick(&earlier), Plan { outer: pick(&[4, 20]), inner, ..small }));
    let deep = Plan { outer: pick(&[3, 18]), fuel: 24, emptiness: 0.15, width: 1, ..small };
    plans.push((pick(&earlier), deep));
    if family.releases[0].root.builtin().is_some_and(|root| root.spelling.starts_with("Padded")) {
        let outer = pick(&[AROUND_FULL, AROUND_LOOK].concat());
        plans.push((releases - 2, Plan { outer, fuel: 2, is_padded: true, ..small }));
    }

    let case = |(release, plan): (usize, Plan)| {
        // A few large numbers make a load that narrows fail somewhere in the middle.
        let rarely = 1.0 / (4 * plan.outer + 1) as f64;
        let large_numbers = if family.narrows { [0.0, rarely, rarely * 4.0][rng.usize(..3)] } else { 1.0 };
        Case { release, plan: Plan { large_numbers, ..plan }, seed: rng.u64(..) }
    };
    plans.into_iter().map(case).collect()
}

/// A value whose keys may differ only in a skipped field, if the family has such keys. A key with a hook
/// is never refused, since the hook may tell it from the others.
pub fn with_lookalike_keys(family: &Family) -> Option<Case> {
    let keys = || family.releases[0].defs.iter().filter(|def| def.is_key);
    let has_skipped = keys().flat_map(|def| &def.base().fields).any(|field| !field.is_stored());
    let plan = Plan { outer: 20, fuel: 8, has_lookalike_keys: true, ..Plan::small() };
    (has_skipped && keys().all(|def| !def.has_hook)).then_some(Case { release: 0, plan, seed: family.seed })
}

/// A value that uses many variants and fills its capacities, and whose numbers fit every later type.
pub fn for_locking(release: usize, seed: u64) -> Case {
    Case { release, plan: Plan { outer: 8, fuel: 16, emptiness: 0.2, large_numbers: 0.0, ..Plan::small() }, seed }
}
