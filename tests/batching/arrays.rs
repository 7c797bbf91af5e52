//! Short arrays of numbers that are checked or translated, inside values that arrive a few at a time.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::num::NonZero;

use savegame::__private::without_batching;
use savegame::content::{Content, ContentKind, Id};
use savegame::{Arena, Load, Loader, Save, Saver};

struct Spell;

impl ContentKind for Spell {
    const NAME: &str = "spell";
}

#[derive(Clone, Debug, PartialEq, Save, Load)]
struct Belt<T> {
    width: u8,
    slots: [T; 5],
}

fn assert_keeps_its_rows<T: Save + Load + Copy + PartialEq + Debug>(content: &Content, element: impl Fn(usize) -> T) {
    fn check<T: Save + Load + PartialEq + Debug>(content: &Content, value: T) {
        let bytes = Saver::new().content(content).to_bytes(&value).unwrap();
        assert_eq!(Loader::new().content(content).from_bytes::<T>(&bytes).unwrap().0, value);
        let digest = || Saver::new().content(content).digest(&value).unwrap();
        assert_eq!(digest(), without_batching(digest));
    }
    for len in [3, 16, 17, 271, 272, 600] {
        let belts = || (0..len).map(|row| Belt { width: 1, slots: std::array::from_fn(|slot| element(row + slot)) });
        check(content, belts().enumerate().collect::<BTreeMap<_, _>>());
        check(content, belts().enumerate().collect::<HashMap<_, _>>());
        check(content, belts().map(|belt| vec![belt.slots]).collect::<Vec<_>>());
        check(content, belts().map(|belt| Box::new((belt.slots, Some(belt)))).collect::<Vec<_>>());
        check(content, belts().map(|belt| Arena::from_iter([belt])).collect::<Vec<_>>());
    }
}

#[test]
fn each_value_gets_its_own_elements() {
    let mut builder = Content::builder();
    let spells: Vec<Id<Spell>> = (0..610).map(|number| builder.register(&number.to_string())).collect();
    let content = builder.build().unwrap();
    assert_keeps_its_rows(&content, |number| spells[number]);
    assert_keeps_its_rows(&content, |number| number);
    assert_keeps_its_rows(&content, |number| -(number as isize));
    assert_keeps_its_rows(&content, |number| char::from_u32(number as u32).unwrap());
    assert_keeps_its_rows(&content, |number| NonZero::<usize>::MIN.saturating_add(number));
}
