//! A window's rows are used at many depths.

use savegame::__private::without_batching;
use savegame::{Limits, Load, Loader, Save, Saver};

#[derive(Default, Save, Load)]
struct Cave {
    veins: Vec<Vein>,
    below: Vec<Cave>,
}

#[derive(Clone, Save, Load)]
struct Vein {
    ore: Option<Ore>,
    forks: Vec<Fork>,
}

#[derive(Clone, Save, Load)]
struct Ore(u8, Purity);

#[derive(Clone, Save, Load)]
struct Purity(u8);

#[derive(Clone, Save, Load)]
struct Fork(Vec<Fork>);

fn cave(depth: u32, veins: Vec<Vein>) -> Cave {
    (1..depth).fold(Cave { veins, below: Vec::new() }, |cave, _| Cave { below: vec![cave], ..Cave::default() })
}

#[test]
fn each_row_is_held_to_its_own_depth() {
    let bare = Vein { ore: None, forks: Vec::new() };
    let rich = Vein { ore: Some(Ore(1, Purity(2))), ..bare.clone() };
    let forked = Vein { forks: vec![(1..9).fold(Fork(Vec::new()), |fork, _| Fork(vec![fork]))], ..bare.clone() };
    for (last, nests) in [(&bare, 1), (&rich, 3), (&forked, 10)] {
        for (first_depth, last_depth) in [(1, 20), (20, 1), (20, 20)] {
            let caves = vec![cave(first_depth, vec![bare.clone(); 300]), cave(last_depth, vec![last.clone()])];
            let (bytes, deepest) = (savegame::to_bytes(&caves).unwrap(), u32::max(first_depth + 1, last_depth + nests));
            for limit in deepest - 2..deepest + 2 {
                let limits = Limits::default().max_depth(limit);
                let outcomes = || {
                    let saved = Saver::new().limits(limits).digest(&caves).map(drop);
                    let loaded = Loader::new().limits(limits).from_bytes::<Vec<Cave>>(&bytes).map(drop);
                    [saved, loaded].map(|outcome| outcome.map_err(|error| error.to_string()))
                };
                assert_eq!(outcomes().map(|outcome| outcome.is_ok()), [limit >= deepest; 2]);
                assert_eq!(outcomes(), without_batching(outcomes));
            }
        }
    }
}
