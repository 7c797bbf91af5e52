//! The units of a strategy game, each with an enum whose variants hold numbers, vectors and strings.

use bitcode::{Decode, Encode};
use fastrand::Rng;
use savegame::{Load, Save};
use serde::{Deserialize, Serialize};

use crate::COUNT;

#[derive(PartialEq, Save, Load, Encode, Decode, Serialize, Deserialize)]
pub struct Unit {
    position: [f32; 2],
    health: u16,
    owner: u8,
    is_veteran: bool,
    squad: Option<u32>,
    order: Order,
}

#[derive(PartialEq, Save, Load, Encode, Decode, Serialize, Deserialize)]
enum Order {
    Idle,
    Move { to: [f32; 2], speed: f32 },
    Attack { target: u64, cooldown: u8 },
    Patrol(Vec<(i16, i16)>),
    Gather { resource: String, carried: u32 },
    Say(String),
}

const WORDS: [&str; 24] = [
    "iron", "copper", "wood", "stone", "wheat", "fish", "gold", "coal", "north", "river", "tower", "bridge", "harbour",
    "mine", "forest", "camp", "wolf", "bandit", "merchant", "king", "old", "burning", "hidden", "lost",
];

pub fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

pub fn position(rng: &mut Rng) -> [f32; 2] {
    [rng.f32() * 4096.0, rng.f32() * 4096.0]
}

fn unit(rng: &mut Rng) -> Unit {
    let position = position(rng);
    let order = match rng.u8(..20) {
        0..5 => Order::Idle,
        5..10 => {
            Order::Move { to: position.map(|at| at + rng.f32() * 80.0 - 40.0), speed: f32::from(rng.u8(2..7)) / 2.0 }
        }
        10..13 => Order::Attack { target: rng.u64(..4 * COUNT as u64), cooldown: rng.u8(..30) },
        13..16 => {
            let [x, y] = position.map(|at| at as i16);
            Order::Patrol((0..rng.u8(2..9)).map(|_| (x + rng.i16(-50..50), y + rng.i16(-50..50))).collect())
        }
        16..19 => Order::Gather { resource: WORDS[rng.usize(..8)].into(), carried: rng.u32(..200) },
        _ => Order::Say((0..rng.u8(2..7)).map(|_| word(rng)).collect::<Vec<_>>().join(" ")),
    };
    Unit {
        position,
        health: if rng.bool() { 500 } else { rng.u16(1..500) },
        owner: rng.u8(..8),
        is_veteran: rng.u8(..10) == 0,
        squad: (rng.u8(..3) == 0).then(|| rng.u32(..2000)),
        order,
    }
}

pub fn units() -> Vec<Unit> {
    let rng = &mut Rng::with_seed(1);
    (0..COUNT).map(|_| unit(rng)).collect()
}
