//! A jump across versions gives what loading and saving in every release between would give.

use fastrand::Rng;
use savegame::{Load, Save};
use savegame_test_support::reload;

#[derive(Save, Load, Debug, PartialEq)]
struct V1 {
    a: u8,
    b: u8,
    name: String,
    orders: Vec<Order1>,
    pets: Vec<Self>,
}

#[derive(Save, Load, Debug, PartialEq)]
#[migrate(2, a = a.wrapping_mul(3) ^ dirt)]
struct V2 {
    #[until(2, name = "b")]
    a: u8,
    #[until(2, name = "a")]
    b: u8,
    name: String,
    #[since(2, default = a / 2)]
    dirt: u8,
    orders: Vec<Order2>,
    pets: Vec<Self>,
}

#[derive(Save, Load, Debug, PartialEq)]
#[migrate(2, a = a.wrapping_mul(3) ^ dirt)]
#[removed(3, name: String)]
#[migrate(3, health += name.len() as u32 + u32::from(dirt))]
struct V3 {
    pets: Vec<Self>,
    #[until(2, name = "b")]
    #[until(3, name = "a", ty = u8)]
    health: u32,
    #[until(2, name = "a")]
    b: u8,
    #[since(2, default = a / 2)]
    dirt: u8,
    #[since(3, default = format!("{name}/{a}"))]
    title: String,
    orders: Vec<Order3>,
}

#[derive(Save, Load, Debug, PartialEq)]
#[migrate(2, a = a.wrapping_mul(3) ^ dirt)]
#[removed(3, name: String)]
#[migrate(3, health += name.len() as u32 + u32::from(dirt))]
#[removed(7, #[since(2, default = a / 2)] dirt: u8, #[until(2, name = "a")] b: u8)]
#[migrate(7, health -= i64::from(b))]
struct V7 {
    orders: Vec<Order7>,
    #[until(2, name = "b")]
    #[until(3, name = "a", ty = u8)]
    #[until(7, ty = u32, convert = |old| -i64::from(old))]
    health: i64,
    #[since(3, default = format!("{name}/{a}"))]
    title: String,
    #[since(7, default = (dirt, health))]
    name: (u8, u32),
    pets: Vec<Self>,
}

#[derive(Save, Load, Debug, PartialEq)]
enum Order1 {
    Wait,
    Say(String),
    Walk(u8),
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(2, Wait => Walk(0, 9))]
enum Order2 {
    Say(String),
    #[migrate(2, _0 /= 2)]
    Walk(u8, #[since(2, default = _0)] u8),
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(2, Wait => Walk(0, 9))]
#[removed(3, Say(text: String) => Talk { text, ttl: 5 })]
enum Order3 {
    Talk {
        text: String,
        ttl: u8,
    },
    #[until(3, name = "Walk")]
    #[migrate(2, _0 /= 2)]
    #[migrate(3, _1 = _1.wrapping_add(_0))]
    Run(u8, #[since(2, default = _0)] u8),
}

#[derive(Save, Load, Debug, PartialEq)]
#[removed(2, Wait => Walk(0, 9))]
#[removed(3, Say(text: String) => Talk { text, ttl: 5 })]
#[removed(7,
    #[until(3, name = "Walk")]
    #[migrate(2, _0 /= 2)]
    #[migrate(3, _1 = _1.wrapping_add(_0))]
    Run(u8, #[since(2, default = _0)] u8) => Talk { text: _0.to_string(), ttl: _1.into() }
)]
enum Order7 {
    #[migrate(7, ttl *= 60)]
    Talk {
        text: String,
        #[until(7, ty = u8)]
        ttl: u32,
    },
    Wait,
}

fn random(rng: &mut Rng, depth: u32) -> V1 {
    let text = |rng: &mut Rng| (0..rng.u8(..9)).map(|_| rng.alphabetic()).collect();
    let order = |rng: &mut Rng| match rng.u8(..3) {
        0 => Order1::Wait,
        1 => Order1::Say(text(rng)),
        _ => Order1::Walk(rng.u8(..)),
    };
    V1 {
        a: rng.u8(..),
        b: rng.u8(..),
        name: text(rng),
        orders: (0..rng.u8(..5)).map(|_| order(rng)).collect(),
        pets: (0..rng.u32(0..=depth)).map(|_| random(rng, depth - 1)).collect(),
    }
}

#[test]
fn every_jump_equals_stepping() {
    for seed in 0..100 {
        let v1 = random(&mut Rng::with_seed(seed), 3);
        let v2: V2 = reload(&v1);
        let v3: V3 = reload(&v2);
        let v7: V7 = reload(&v3);
        assert_eq!(reload::<V3>(&v1), v3, "1 to 3, seed {seed}");
        assert_eq!(reload::<V7>(&v1), v7, "1 to 7, seed {seed}");
        assert_eq!(reload::<V7>(&v2), v7, "2 to 7, seed {seed}");
        assert_eq!(reload::<V7>(&v7), v7, "7 to 7, seed {seed}");
    }
}

#[test]
fn the_longest_jump_gives_the_values_that_the_steps_spell_out() {
    let old = V1 { a: 10, b: 20, name: "Io".into(), orders: vec![Order1::Wait, Order1::Walk(8)], pets: vec![] };
    let talk = |text: &str, ttl| Order7::Talk { text: text.into(), ttl };
    // Step 2: dirt = 5, a = 60 ^ 5 = 57, b = 10. Step 3: health = 57 + 2 + 5. Step 7: -64 - 10.
    let orders = vec![talk("0", 9), talk("4", 12)];
    assert_eq!(reload::<V7>(&old), V7 { orders, health: -74, title: "Io/57".into(), name: (5, 64), pets: vec![] });
}
