//! glam's types, as structs with glam's own field names, so that each component has its own column.
//!
//! Every version of glam, and each aligned twin such as `Vec3A`, shares one set of stand-ins.

use crate::impls::proxies::stored_as;

mod stored {
    use crate::impls::proxies::stand_ins;

    macro_rules! records {
        ($($fields:tt: $($Name:ident)*;)*) => { $($(records!($Name $fields);)*)* };
        ($Name:ident [$($field:ident)*]) => { stand_ins! { pub struct $Name<T> { $(pub $field: T),* } } };
    }

    records! {
        [x y]: Vec2 DVec2 BVec2 I8Vec2 I16Vec2 IVec2 I64Vec2 ISizeVec2 U8Vec2 U16Vec2 UVec2 U64Vec2 USizeVec2;
        [x y z]: Vec3 DVec3 BVec3 I8Vec3 I16Vec3 IVec3 I64Vec3 ISizeVec3 U8Vec3 U16Vec3 UVec3 U64Vec3 USizeVec3;
        [x y z w]: Vec4 DVec4 BVec4 I8Vec4 I16Vec4 IVec4 I64Vec4 ISizeVec4 U8Vec4 U16Vec4 UVec4 U64Vec4 USizeVec4;
        [x y z w]: Quat DQuat;
        [x_axis y_axis]: Mat2 DMat2;
        [x_axis y_axis z_axis]: Mat3 DMat3;
        [x_axis y_axis z_axis w_axis]: Mat4 DMat4;
    }

    stand_ins! {
        pub struct Affine2<M, V> { pub matrix2: M, pub translation: V }
        pub struct DAffine2<M, V> { pub matrix2: M, pub translation: V }
        pub struct Affine3<M, V> { pub matrix3: M, pub translation: V }
        pub struct DAffine3<M, V> { pub matrix3: M, pub translation: V }
    }
}

macro_rules! vector {
    ($type:ty as $Stored:ident<$scalar:ty>, $new:ident($($field:ident),*)) => {
        stored_as!(
            $type as stored::$Stored<$scalar>,
            |vector| {
                let [$($field),*] = <[$scalar; _]>::from(*vector);
                stored::$Stored { $($field),* }
            },
            |vector| Self::$new($(vector.$field),*),
        );
    };
}

macro_rules! vectors {
    ($($scalar:ty: $Two:ident $Three:ident $Four:ident;)*) => {$(
        vector!(glam::$Two as $Two<$scalar>, new(x, y));
        vector!(glam::$Three as $Three<$scalar>, new(x, y, z));
        vector!(glam::$Four as $Four<$scalar>, new(x, y, z, w));
    )*};
}

macro_rules! matrices {
    ($($Matrix:ident as $Stored:ident<$Column:ident>($($axis:ident),*);)*) => {$(
        stored_as!(
            glam::$Matrix as stored::$Stored<glam::$Column>,
            |matrix| stored::$Stored { $($axis: matrix.$axis),* },
            |matrix| Self::from_cols($(matrix.$axis),*),
        );
    )*};
}

macro_rules! affines {
    ($($Affine:ident as $Stored:ident<$Matrix:ident, $Vector:ident>($matrix:ident);)*) => {$(
        stored_as!(
            glam::$Affine as stored::$Stored<glam::$Matrix, glam::$Vector>,
            |affine| stored::$Stored { $matrix: affine.$matrix, translation: affine.translation },
            |affine| Self { $matrix: affine.$matrix, translation: affine.translation },
        );
    )*};
}

macro_rules! version {
    ($glam:ident) => {
        const _: () = {
            use $glam as glam;

            vectors! {
                f32: Vec2 Vec3 Vec4;
                f64: DVec2 DVec3 DVec4;
                bool: BVec2 BVec3 BVec4;
                i8: I8Vec2 I8Vec3 I8Vec4;
                i16: I16Vec2 I16Vec3 I16Vec4;
                i32: IVec2 IVec3 IVec4;
                i64: I64Vec2 I64Vec3 I64Vec4;
                isize: ISizeVec2 ISizeVec3 ISizeVec4;
                u8: U8Vec2 U8Vec3 U8Vec4;
                u16: U16Vec2 U16Vec3 U16Vec4;
                u32: UVec2 UVec3 UVec4;
                u64: U64Vec2 U64Vec3 U64Vec4;
                usize: USizeVec2 USizeVec3 USizeVec4;
            }
            vector!(glam::Vec3A as Vec3<f32>, new(x, y, z));
            vector!(glam::BVec3A as BVec3<bool>, new(x, y, z));
            vector!(glam::BVec4A as BVec4<bool>, new(x, y, z, w));
            vector!(glam::Quat as Quat<f32>, from_xyzw(x, y, z, w));
            vector!(glam::DQuat as DQuat<f64>, from_xyzw(x, y, z, w));

            matrices! {
                Mat2 as Mat2<Vec2>(x_axis, y_axis);
                Mat3 as Mat3<Vec3>(x_axis, y_axis, z_axis);
                Mat3A as Mat3<Vec3A>(x_axis, y_axis, z_axis);
                Mat4 as Mat4<Vec4>(x_axis, y_axis, z_axis, w_axis);
                DMat2 as DMat2<DVec2>(x_axis, y_axis);
                DMat3 as DMat3<DVec3>(x_axis, y_axis, z_axis);
                DMat4 as DMat4<DVec4>(x_axis, y_axis, z_axis, w_axis);
            }

            affines! {
                Affine2 as Affine2<Mat2, Vec2>(matrix2);
                Affine3 as Affine3<Mat3, Vec3>(matrix3);
                Affine3A as Affine3<Mat3A, Vec3A>(matrix3);
                DAffine2 as DAffine2<DMat2, DVec2>(matrix2);
                DAffine3 as DAffine3<DMat3, DVec3>(matrix3);
            }
        };
    };
}

#[cfg(feature = "glam-0_33")]
version!(glam_0_33);
#[cfg(feature = "glam-0_34")]
version!(glam_0_34);
