//! The stored shapes of std's types are frozen. A digest covers names, order and values, so each is
//! compared with a type that spells its shape out.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::ops::{Bound, ControlFlow};
use std::time::{Duration, UNIX_EPOCH};

use savegame::Save;

use crate::digest;

/// Checks that a value is stored as a struct with these fields.
macro_rules! assert_fields {
    ($value:expr, $($field:ident: $type:ty = $stored:expr),*) => {{
        #[derive(Save)]
        struct Spelt { $($field: $type),* }
        assert_eq!(digest(&$value), digest(&Spelt { $($field: $stored),* }), stringify!($value));
    }};
}

#[test]
fn ranges_and_times_are_these_structs() {
    assert_fields!(1u8..2, start: u8 = 1, end: u8 = 2);
    assert_fields!(1u8..=2, start: u8 = 1, last: u8 = 2, exhausted: bool = false);
    assert_fields!(1u8.., start: u8 = 1);
    assert_fields!(..2u8, end: u8 = 2);
    assert_fields!(..=2u8, last: u8 = 2);
    assert_fields!(Duration::new(3, 4), secs: u64 = 3, nanos: u32 = 4);
    assert_fields!(UNIX_EPOCH - Duration::from_millis(250), unix_secs: i64 = -1, nanos: u32 = 750_000_000);
    assert_eq!(digest(&(.., PhantomData::<u8>)), digest(&((), ())));
}

#[test]
fn enums_have_these_variants() {
    #[derive(Save)]
    enum Outcome {
        Ok(u8),
        Err(char),
    }
    #[derive(Save)]
    enum Flow {
        Continue(u8),
        Break(char),
    }
    #[derive(Save)]
    enum End {
        Included(u8),
        Excluded(u8),
        Unbounded,
    }
    #[derive(Save)]
    enum Order {
        Less,
        Equal,
        Greater,
    }
    assert_eq!(digest(&[Ok(1u8), Err('e')]), digest(&[Outcome::Ok(1), Outcome::Err('e')]));
    assert_eq!(
        digest(&[ControlFlow::Continue(1u8), ControlFlow::Break('e')]),
        digest(&[Flow::Continue(1), Flow::Break('e')])
    );
    assert_eq!(
        digest(&[Bound::Included(1u8), Bound::Excluded(2), Bound::Unbounded]),
        digest(&[End::Included(1), End::Excluded(2), End::Unbounded])
    );
    assert_eq!(
        digest(&[Ordering::Less, Ordering::Equal, Ordering::Greater]),
        digest(&[Order::Less, Order::Equal, Order::Greater])
    );
}

#[test]
fn addresses_are_octets_and_ports() {
    let (SocketAddr::V4(four), SocketAddr::V6(six)) = ("192.0.2.7:80".parse().unwrap(), "[::%3]:81".parse().unwrap())
    else {
        panic!("the addresses have the wrong versions");
    };
    assert_fields!(four, ip: [u8; 4] = [192, 0, 2, 7], port: u16 = 80);
    assert_fields!(six, ip: [u8; 16] = [0; 16], port: u16 = 81, flowinfo: u32 = 0, scope_id: u32 = 3);
}

#[test]
fn glam_types_have_glams_field_names() {
    use glam_0_34::{Affine2, IVec3, Mat2, Quat, Vec2};
    let (x, y) = (Vec2::new(1.0, 2.0), Vec2::new(3.0, 4.0));
    let matrix = Mat2::from_cols(x, y);
    assert_fields!(IVec3::new(1, 2, 3), x: i32 = 1, y: i32 = 2, z: i32 = 3);
    assert_fields!(Quat::from_xyzw(1.0, 2.0, 3.0, 4.0), x: f32 = 1.0, y: f32 = 2.0, z: f32 = 3.0, w: f32 = 4.0);
    assert_fields!(matrix, x_axis: Vec2 = x, y_axis: Vec2 = y);
    assert_fields!(Affine2::from_mat2_translation(matrix, y), matrix2: Mat2 = matrix, translation: Vec2 = y);
}
