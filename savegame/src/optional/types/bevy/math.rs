//! What bevy_math adds to glam.

use bevy_math::{Dir2, Dir3, Dir3A, Dir4, FloatOrd, IVec2, Quat, UVec2, Vec2, Vec3, Vec3A, Vec4};

use crate::error::{Error, ErrorKind, Result};
use crate::impls::proxies::stored_as;

super::stored_as_declared! {
    bevy_math:
    struct Rot2 { cos: f32, sin: f32 }
    struct Rect { min: Vec2, max: Vec2 }
    struct IRect { min: IVec2, max: IVec2 }
    struct URect { min: UVec2, max: UVec2 }
    struct Isometry2d { rotation: bevy_math::Rot2, translation: Vec2 }
    struct Isometry3d { rotation: Quat, translation: Vec3A }
    enum CompassQuadrant { North, East, South, West }
    enum CompassOctant { North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest }
}

stored_as!(FloatOrd as f32, |number| number.0, |number| Self(number));

/// These are not named as vectors are, so that the lock test sees a vector become a direction.
mod stored {
    crate::impls::proxies::stand_ins! {
        pub struct Dir2 { pub x: f32, pub y: f32 }
        pub struct Dir3 { pub x: f32, pub y: f32, pub z: f32 }
        pub struct Dir4 { pub x: f32, pub y: f32, pub z: f32, pub w: f32 }
    }
}

/// How far a direction's squared length may be from 1. Past this, `new_unchecked` panics in a debug build, and every
/// other constructor changes the vector.
const MOST_DRIFT: f32 = 2e-2;

#[inline]
fn check_length(squared: f32, kind: ErrorKind, fix: &str) -> Result<()> {
    match (squared - 1.0).abs() <= MOST_DRIFT {
        true => Ok(()),
        false => Err(Error::new(kind, format_args!("this direction has the length {}, not 1{fix}", squared.sqrt()))),
    }
}

macro_rules! directions {
    ($($Direction:ident($Vector:ident) as $Stored:ident { $($axis:ident),* })*) => {$(
        stored_as!(
            $Direction as stored::$Stored,
            |direction| {
                let fix = "; call `fast_renormalize` on a direction that you rotate again and again";
                check_length(direction.length_squared(), ErrorKind::Unsavable, fix)?;
                stored::$Stored { $($axis: direction.$axis),* }
            },
            |stored| {
                let vector = $Vector::new($(stored.$axis),*);
                check_length(vector.length_squared(), ErrorKind::InvalidValue, "")?;
                Self::new_unchecked(vector)
            },
        );
    )*};
}

directions! {
    Dir2(Vec2) as Dir2 { x, y }
    Dir3(Vec3) as Dir3 { x, y, z }
    Dir3A(Vec3A) as Dir3 { x, y, z }
    Dir4(Vec4) as Dir4 { x, y, z, w }
}
