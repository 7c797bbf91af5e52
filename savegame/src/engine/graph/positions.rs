//! Finding a loaded object by its id.

use std::collections::BTreeMap;

/// The position in the directory of each id that is there.
#[derive(Default)]
pub(super) struct Positions {
    /// By id, with `NONE` for a gap. Ids are handed out in order, so there are few gaps.
    low: Vec<u32>,
    /// The ids that are too high for that list to be worth its memory.
    high: BTreeMap<u32, u32>,
}

/// The count of objects is a `u32`, so no position is this high.
const NONE: u32 = u32::MAX;

impl Positions {
    pub(super) fn with_room(objects: usize) -> Self {
        Self { low: vec![NONE; 2 * objects], high: BTreeMap::new() }
    }

    /// Returns `false` if the id was already there.
    pub(super) fn insert(&mut self, id: u32, position: u32) -> bool {
        match self.low.get_mut(id as usize) {
            Some(known) => std::mem::replace(known, position) == NONE,
            None => self.high.insert(id, position).is_none(),
        }
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> Option<usize> {
        let position = self.low.get(id as usize).or_else(|| self.high.get(&id));
        position.filter(|&&position| position != NONE).map(|&position| position as usize)
    }
}

#[test]
fn it_answers_as_a_map_does() {
    let (mut random, mut positions, mut map) = (fastrand::Rng::with_seed(1), Positions::with_room(20), BTreeMap::new());
    for position in 0..200 {
        let [id, asked] = [(); 2].map(|()| random.u32(..100).wrapping_sub(20));
        assert_eq!(positions.insert(id, position), map.insert(id, position as usize).is_none());
        assert_eq!(positions.get(asked), map.get(&asked).copied());
    }
}
