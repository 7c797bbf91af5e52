//! glam's types, in both versions.

use glam_0_33 as old;
use glam_0_34 as new;
use savegame::ErrorKind;
use savegame_test_support::{assert_round_trip, refusal, reload};

use crate::bytes;

/// Distinct NaNs, some of them signalling, after a negative zero and a subnormal.
macro_rules! awkward {
    ($float:ty) => {
        std::array::from_fn(|index| match index {
            0 => -0.0,
            1 => <$float>::from_bits(1),
            _ => <$float>::from_bits((0..index).fold(<$float>::INFINITY.to_bits(), |bits, _| bits + 1)),
        })
    };
}

#[test]
fn float_types_cross_versions_bit_for_bit() {
    macro_rules! check {
        ($float:ty, $from:ident($($borrow:tt)?), $to:ident: $Type:ident $($rest:ident)*) => {
            let parts = awkward!($float);
            let (before, after) = (old::$Type::$from($($borrow)? parts), new::$Type::$from($($borrow)? parts));
            assert_eq!(bytes(&before), bytes(&after));
            assert_eq!(reload::<new::$Type>(&before).$to().map(<$float>::to_bits), parts.map(<$float>::to_bits));
            assert_eq!(reload::<old::$Type>(&after).$to().map(<$float>::to_bits), parts.map(<$float>::to_bits));
            check!($float, $from($($borrow)?), $to: $($rest)*);
        };
        ($($done:tt)*) => {};
    }
    check!(f32, from_array(), to_array: Vec2 Vec3 Vec3A Vec4 Quat);
    check!(f64, from_array(), to_array: DVec2 DVec3 DVec4 DQuat);
    check!(f32, from_cols_array(&), to_cols_array: Mat2 Mat3 Mat3A Mat4 Affine2 Affine3 Affine3A);
    check!(f64, from_cols_array(&), to_cols_array: DMat2 DMat3 DMat4 DAffine2 DAffine3);
}

#[test]
fn integer_vectors_cross_versions() {
    macro_rules! check {
        ($($Type:ident)*) => {$(
            let parts = std::array::from_fn(|index| old::$Type::MAX.x >> index);
            assert_eq!(reload::<new::$Type>(&old::$Type::from_array(parts)).to_array(), parts);
            assert_eq!(reload::<old::$Type>(&new::$Type::from_array(parts)).to_array(), parts);
        )*};
    }
    check!(I8Vec2 I8Vec3 I8Vec4 I16Vec2 I16Vec3 I16Vec4 IVec2 IVec3 IVec4 I64Vec2 I64Vec3 I64Vec4);
    check!(U8Vec2 U8Vec3 U8Vec4 U16Vec2 U16Vec3 U16Vec4 UVec2 UVec3 UVec4 U64Vec2 U64Vec3 U64Vec4);
    check!(ISizeVec2 ISizeVec3 ISizeVec4 USizeVec2 USizeVec3 USizeVec4);
}

#[test]
fn masks_keep_each_lane() {
    macro_rules! check {
        ($($Type:ident)*) => {$(
            for lane in 0..4 {
                let lanes = std::array::from_fn(|index| index == lane);
                assert_round_trip(&new::$Type::from_array(lanes));
                assert_round_trip(&old::$Type::from_array(lanes));
            }
        )*};
    }
    check!(BVec2 BVec3 BVec3A BVec4 BVec4A);
}

#[test]
fn aligned_twins_give_the_same_bytes() {
    let affine = new::Affine3A::from_cols_array(&std::array::from_fn(|index| index as f32));
    assert_eq!(bytes(&affine), bytes(&new::Affine3::from_cols_array(&affine.to_cols_array())));
    assert_eq!(bytes(&affine.matrix3), bytes(&new::Mat3::from(affine.matrix3)));
    // The fourth lane of a `Vec3A` is padding, which must not reach the file.
    assert_eq!(bytes(&new::Vec3A::from_vec4(new::Vec4::new(1.0, 2.0, 3.0, 4.0))), bytes(&old::vec3(1.0, 2.0, 3.0)));
}

#[test]
fn a_vector_does_not_load_with_other_components() {
    assert_eq!(refusal::<new::Vec2>(&new::Vec3::ONE).kind(), ErrorKind::Mismatch);
    assert_eq!(refusal::<new::IVec3>(&new::Vec3::ONE).kind(), ErrorKind::Mismatch);
}
