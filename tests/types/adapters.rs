//! Adapters nest inside every container.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::{Bound, Range, RangeInclusive};

use arrayvec::ArrayVec;
use indexmap::{IndexMap, IndexSet};
use savegame::{As, Load, Save, Serde};
use savegame_test_support::{assert_round_trip, reload};
use smallvec::SmallVec;

use crate::digest;

/// Has neither `Save` nor `Load`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
struct Foreign(u8);

impl From<Foreign> for u8 {
    fn from(foreign: Foreign) -> Self {
        foreign.0
    }
}

impl From<u8> for Foreign {
    fn from(number: u8) -> Self {
        Self(number)
    }
}

#[test]
fn a_container_of_adapters_is_stored_as_the_container_of_their_proxies() {
    macro_rules! check {
        ($type:ty as $adapter:ty, |$item:ident| $make:expr) => {{
            #[derive(Save, Load)]
            #[save(transparent)]
            struct Adapted(#[save(with = $adapter)] $type);

            let (plain, adapted) = (
                {
                    let $item = u8::from;
                    $make
                },
                {
                    let $item = Foreign;
                    Adapted($make)
                },
            );
            assert_eq!(digest(&adapted), digest(&plain));
            assert_eq!(format!("{:?}", reload::<Adapted>(&plain).0), format!("{:?}", adapted.0));
        }};
    }
    type Byte = As<u8>;
    check!([Result<Foreign, char>; 2] as [Result<Byte, _>; 2], |item| [Ok(item(1u8)), Err('e')]);
    check!([Result<char, Foreign>; 2] as [Result<_, Byte>; 2], |item| [Ok('o'), Err(item(1u8))]);
    check!(Bound<Foreign> as Bound<Byte>, |item| Bound::Excluded(item(1u8)));
    check!(Range<Foreign> as Range<Byte>, |item| item(1u8)..item(2));
    check!(RangeInclusive<Foreign> as RangeInclusive<Byte>, |item| item(1u8)..=item(2));
    check!(BinaryHeap<Reverse<Foreign>> as BinaryHeap<Reverse<Byte>>, |item| BinaryHeap::from([3u8, 1, 2].map(item).map(Reverse)));
    check!(IndexMap<Foreign, char> as IndexMap<Byte, _>, |item| IndexMap::from([(item(2u8), 'b'), (item(1), 'a')]));
    check!(IndexSet<Foreign> as IndexSet<Byte>, |item| IndexSet::from([2u8, 1].map(item)));
    check!(SmallVec<[Foreign; 2]> as SmallVec<[Byte; 2]>, |item| SmallVec::from([2u8, 1].map(item)));
    check!(ArrayVec<Foreign, 2> as ArrayVec<Byte, 2>, |item| ArrayVec::from([2u8, 1].map(item)));
}

#[test]
fn the_bridge_nests() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Controls {
        #[save(with = Vec<(Serde, _)>)]
        bindings: Vec<(Foreign, String)>,
        #[save(with = HashMap<Serde, Option<Result<_, Serde>>>)]
        by_key: HashMap<Foreign, Option<Result<u8, Foreign>>>,
    }
    assert_round_trip(&Controls {
        bindings: vec![(Foreign(4), "jump".into()), (Foreign(2), "duck".into())],
        by_key: (0..50).map(|n| (Foreign(n), [None, Some(Ok(n)), Some(Err(Foreign(n)))][n as usize % 3])).collect(),
    });
}
