use std::cmp::Ordering;

use savegame::{Load, Save};
use savegame_test_support::{assert_round_trip, reload};

#[test]
fn every_kind_of_variant_round_trips() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[non_exhaustive]
    enum Order {
        Wait,
        Move(i32, i32),
        Say { text: String, loud: bool },
        Empty {},
        Bare(),
        Cached(#[save(skip)] u8),
    }
    let say = Order::Say { text: "hi".into(), loud: true };
    assert_round_trip(&vec![Order::Move(1, -2), Order::Wait, say, Order::Empty {}, Order::Bare(), Order::Cached(0)]);
}

#[test]
fn discriminants_play_no_part() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[repr(i8)]
    enum Old {
        Less = 100,
        Greater = -5,
    }
    #[derive(Load, Debug, PartialEq)]
    enum New {
        Greater = Ordering::Greater as isize,
        Less = Ordering::Less as isize,
    }
    assert_eq!(reload::<[New; 2]>(&[Old::Less, Old::Greater]), [New::Less, New::Greater]);
}

#[test]
fn enums_with_one_variant_or_none_round_trip() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum Never {}
    #[derive(Save, Load, Debug, PartialEq)]
    enum Only {
        One(Option<Never>, Vec<Never>, u8),
    }
    assert_round_trip(&vec![Only::One(None, Vec::new(), 4)]);
}

#[test]
fn variants_may_be_named_like_the_prelude_or_a_keyword() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[allow(non_camel_case_types)]
    enum Odd {
        Ok(u8),
        Err,
        Some { r#in: u8 },
        None,
        r#loop,
    }
    use Odd::*;
    #[derive(Save, Load, Debug, PartialEq)]
    struct Holder(#[since(2)] Vec<Odd>);
    assert_round_trip(&Holder(vec![Ok(1), Err, Some { r#in: 2 }, None, r#loop]));
}

/// Declares an enum of 255 plain variants and some more, with `all` listing the plain ones.
macro_rules! wide {
    ($name:ident { $($more:tt)* }) => {
        wide!($name { $($more)* }
            A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 AA AB AC AD AE AF
            B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 BA BB BC BD BE BF
            C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 CA CB CC CD CE CF
            D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 DA DB DC DD DE DF
            E0 E1 E2 E3 E4 E5 E6 E7 E8 E9 EA EB EC ED EE EF
            F0 F1 F2 F3 F4 F5 F6 F7 F8 F9 FA FB FC FD FE FF
            G0 G1 G2 G3 G4 G5 G6 G7 G8 G9 GA GB GC GD GE GF
            H0 H1 H2 H3 H4 H5 H6 H7 H8 H9 HA HB HC HD HE HF
            I0 I1 I2 I3 I4 I5 I6 I7 I8 I9 IA IB IC ID IE IF
            J0 J1 J2 J3 J4 J5 J6 J7 J8 J9 JA JB JC JD JE JF
            K0 K1 K2 K3 K4 K5 K6 K7 K8 K9 KA KB KC KD KE KF
            L0 L1 L2 L3 L4 L5 L6 L7 L8 L9 LA LB LC LD LE LF
            M0 M1 M2 M3 M4 M5 M6 M7 M8 M9 MA MB MC MD ME MF
            N0 N1 N2 N3 N4 N5 N6 N7 N8 N9 NA NB NC ND NE NF
            O0 O1 O2 O3 O4 O5 O6 O7 O8 O9 OA OB OC OD OE OF
            P0 P1 P2 P3 P4 P5 P6 P7 P8 P9 PA PB PC PD PE
        );
    };
    ($name:ident { $($more:tt)* } $($variant:ident)+) => {
        #[derive(Save, Load, Debug, PartialEq)]
        enum $name { $($variant,)+ $($more)* }

        impl $name {
            fn all() -> Vec<Self> {
                vec![$(Self::$variant),+]
            }
        }
    };
}

#[test]
fn an_enum_grows_past_256_variants() {
    wide!(Full { Last(u16) });
    wide!(Over { Extra, Last(u16) });
    let (mut full, mut over) = (Full::all(), Over::all());
    full.push(Full::Last(300));
    over.push(Over::Last(300));
    assert_eq!(full.len(), 256);
    assert_round_trip(&full);
    assert_eq!(reload::<Vec<Over>>(&full), over);
    assert_eq!(reload::<Vec<Full>>(&over), full);
    over.push(Over::Extra);
    assert_round_trip(&over);
}
