//! Types that `macro_rules!` declares, whose names and expressions come from different places.

use savegame::{Load, Loader, Save, Targeter};
use savegame_test_support::{assert_round_trip, reload};

#[derive(Save)]
struct Old {
    hp: u8,
    armor: u8,
}

const OLD: Old = Old { hp: 3, armor: 4 };

#[test]
fn a_macro_may_pass_attributes_and_fields_through() {
    macro_rules! component {
        ($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $field:ident: $ty:ty,)* }) => {
            #[derive(Save, Load, Debug, PartialEq)]
            $(#[$outer])*
            struct $name { $($(#[$inner])* $field: $ty,)* }
        };
    }
    component! {
        #[removed(3, armor: u8)]
        #[migrate(4, health *= 10)]
        Player {
            #[until(2, name = "hp", ty = u8)]
            health: u32,
            #[since(3, default = format!("{armor} of {}", health))]
            note: String,
            #[target]
            #[since(2)]
            rival: Option<Targeter<Player>>,
        }
    }
    assert_eq!(reload::<Player>(&OLD), Player { health: 30, note: "4 of 3".into(), rival: None });
}

#[test]
fn a_callers_expression_sees_fields_that_the_macro_declares() {
    macro_rules! player {
        ($step:expr, $version:literal, $default:expr, $old:ty, $name:literal, $convert:expr) => {
            #[derive(Load, Debug, PartialEq)]
            #[migrate($version, $step)]
            struct Player {
                #[until($version, name = $name, ty = $old, convert = $convert)]
                health: u32,
                armor: u8,
                #[since($version, default = $default)]
                mana: u8,
            }
        };
    }
    player!(health += u32::from(mana), 2, |cx| hp + armor + *cx.get::<u8>()?, u8, "hp", |old| u32::from(old) * 100);
    let (player, _) = Loader::new().context(10u8).from_bytes::<Player>(&savegame::to_bytes(&OLD).unwrap()).unwrap();
    assert_eq!(player, Player { health: 317, armor: 4, mana: 17 });
}

#[test]
fn a_macros_expression_sees_fields_that_its_caller_declares() {
    macro_rules! doubled {
        ($first:ident, $second:ident) => {
            #[derive(Load, Debug, PartialEq)]
            #[migrate(2, { let factor = 2; hp *= factor; $second += hp })]
            struct Player {
                $first: u8,
                $second: u8,
            }
        };
    }
    doubled!(hp, armor);
    assert_eq!(reload::<Player>(&OLD), Player { hp: 6, armor: 10 });
}

#[test]
fn an_expression_may_mix_the_macros_and_the_callers_spelling_of_one_field() {
    macro_rules! mixed {
        ($amount:expr) => {
            #[derive(Load, Debug, PartialEq)]
            #[migrate(2, hp += $amount)]
            struct Player {
                hp: u8,
                armor: u8,
            }
        };
    }
    mixed!(hp * armor);
    assert_eq!(reload::<Player>(&OLD), Player { hp: 15, armor: 4 });
}

#[test]
fn a_callers_expression_keeps_its_precedence() {
    macro_rules! scaled {
        ($amount:expr) => {
            #[derive(Load, Debug, PartialEq)]
            #[migrate(2, hp = $amount * 2)]
            struct Player {
                hp: u8,
                armor: u8,
            }
        };
    }
    scaled!(armor + 1);
    assert_eq!(reload::<Player>(&OLD), Player { hp: 10, armor: 4 });
}

#[test]
fn generics_variants_and_field_types_may_come_from_macros() {
    macro_rules! choice {
        ($parameter:ident, $ty:ty, $old:ident => $new:expr) => {
            #[derive(Save, Load, Debug, PartialEq)]
            #[removed(2, $old => $new)]
            enum Choice<$parameter> {
                Some($ty),
                Both((u8, u8)),
            }
        };
    }
    choice!(T, Vec<T>, Neither => Both((1, 2)));
    #[derive(Save)]
    enum Before {
        Neither,
    }
    assert_round_trip(&[Choice::Some(vec!['a']), Choice::Both((3, 4))]);
    assert_eq!(reload::<Choice<char>>(&Before::Neither), Choice::Both((1, 2)));
}
