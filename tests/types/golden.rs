//! A committed save with every node of the serde bridge, and std's stand-ins. It must load for ever.

use std::collections::{HashMap, HashSet};
use std::ffi::CString;
use std::ops::{Bound, RangeInclusive};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use savegame::{Load, Save};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, Hash)]
enum Order {
    Wait,
    Say(Option<String>),
    Move { by: (i8, i8) },
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Foreign {
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    others: ((), bool, f32, f64, char, CString),
    orders: HashSet<Order>,
    stock: HashMap<String, u8>,
}

#[derive(Save, Load, Debug, PartialEq)]
struct Everything {
    #[save(serde)]
    foreign: Foreign,
    outcome: Result<Duration, Bound<u8>>,
    founded: SystemTime,
    waves: RangeInclusive<u8>,
    placed: glam_0_34::Affine3A,
}

fn everything() -> Everything {
    let foreign = Foreign {
        unsigned: (1, 2, 3, 4, u128::MAX),
        signed: (-1, -2, -3, -4, i128::MIN),
        others: ((), true, 0.1, -0.2, 'é', c"\xff".into()),
        orders: [Order::Wait, Order::Say(None), Order::Say(Some("hi".into())), Order::Move { by: (1, -1) }].into(),
        stock: [("ore".into(), 7), ("coal".into(), 9), ("wood".into(), 0)].into(),
    };
    Everything {
        foreign,
        outcome: Ok(Duration::from_millis(1500)),
        founded: UNIX_EPOCH - Duration::from_millis(250),
        waves: 1..=9,
        placed: glam_0_34::Affine3A::from_cols_array(&std::array::from_fn(|index| index as f32)),
    }
}

#[test]
fn the_committed_save_loads_and_its_digest_holds() {
    assert_eq!(savegame::from_bytes::<Everything>(include_bytes!("everything.sav")).unwrap(), everything());
    assert_eq!(crate::digest(&everything()), 0x3ae6de7155f94af84719f7a7dcea5dcd);
}
