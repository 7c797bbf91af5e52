//! The effects on units, as trait objects and as an enum.

use fastrand::Rng;
use savegame::{Load, Save};

use crate::COUNT;
use crate::row::{Row, Side};
use crate::units::{position, word};

#[savegame::dynamic]
trait Effect {
    fn to_enum(&self) -> AnyEffect;
}

impl PartialEq for dyn Effect {
    fn eq(&self, other: &Self) -> bool {
        self.to_enum() == other.to_enum()
    }
}

macro_rules! effects {
    ($($name:literal: $Effect:ident { $($field:ident: $Field:ty),* })*) => {
        $(
            #[derive(Clone, PartialEq, Save, Load)]
            struct $Effect { $($field: $Field),* }

            #[savegame::dynamic($name)]
            impl Effect for $Effect {
                fn to_enum(&self) -> AnyEffect {
                    AnyEffect::$Effect(self.clone())
                }
            }
        )*

        #[derive(PartialEq, Save, Load)]
        enum AnyEffect {
            $($Effect($Effect)),*
        }

        impl AnyEffect {
            fn boxed(self) -> Box<dyn Effect> {
                match self {
                    $(Self::$Effect(effect) => Box::new(effect)),*
                }
            }
        }
    };
}

effects! {
    "burn": Burn { heat: u32, seconds_left: f32 }
    "slow": Slow { factor: f32, ticks_left: u16 }
    "shield": Shield { points: u16, reflects: bool }
    "fear": Fear { from: [f32; 2] }
    "curse": Curse { name: String, caster: u64 }
    "stun": Stun { ticks_left: u16 }
}

fn effect(rng: &mut Rng) -> AnyEffect {
    match rng.u8(..6) {
        0 => AnyEffect::Burn(Burn { heat: rng.u32(1..40), seconds_left: rng.f32() * 10.0 }),
        1 => AnyEffect::Slow(Slow { factor: f32::from(rng.u8(1..4)) / 4.0, ticks_left: rng.u16(..600) }),
        2 => AnyEffect::Shield(Shield { points: rng.u16(..300), reflects: rng.bool() }),
        3 => AnyEffect::Fear(Fear { from: position(rng) }),
        4 => AnyEffect::Curse(Curse { name: word(rng).into(), caster: rng.u64(..COUNT as u64) }),
        _ => AnyEffect::Stun(Stun { ticks_left: rng.u16(..120) }),
    }
}

/// A list for each unit, with two effects on average.
fn lists<T>(hold: fn(AnyEffect) -> T) -> Vec<Vec<T>> {
    let rng = &mut Rng::with_seed(6);
    (0..COUNT / 2).map(|_| (0..rng.u8(..5)).map(|_| hold(effect(rng))).collect()).collect()
}

pub fn row() -> Row {
    Row::new(lists(AnyEffect::boxed), Side::savegame(lists(|effect| effect)))
}
