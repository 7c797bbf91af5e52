//! The types that a Bevy game keeps in its components. Each of Bevy's crates has a feature of its own.

#[cfg(feature = "bevy_asset-0_20")]
mod asset;
#[cfg(feature = "bevy_color-0_20")]
mod color;
#[cfg(feature = "bevy_curve-0_20")]
mod curve;
#[cfg(feature = "bevy_math-0_20")]
mod math;
#[cfg(feature = "bevy_shape-0_20")]
mod shape;
#[cfg(feature = "bevy_time-0_20")]
mod time;

/// Stores structs with public fields, and enums, as a copy of their definition would be stored.
///
/// The names and their order are part of the format.
#[allow(unused_macros, reason = "which features are on decides")]
macro_rules! stored_as_declared {
    ($krate:ident: $($keyword:ident $Name:ident $body:tt)*) => {$(
        const _: () = {
            use $crate::impls::proxies::{stand_ins, stored_as};

            super::stored_as_declared!(@$keyword $krate::$Name $body);
        };
    )*};
    (@struct $krate:ident::$Name:ident { $($field:ident: $type:ty),* }) => {
        stand_ins! { struct $Name { $($field: $type),* } }
        stored_as!(
            $krate::$Name as $Name,
            |$krate::$Name { $($field),* }| $Name { $($field: Clone::clone($field)),* },
            |$Name { $($field),* }| Self { $($field),* },
        );
    };
    (@enum $krate:ident::$Name:ident { $($Variant:ident $(($($field:ident: $type:ty),*))?),* $(,)? }) => {
        stand_ins! { enum $Name { $($Variant $(($($type),*))?),* } }
        stored_as!(
            $krate::$Name as $Name,
            |value| match *value {
                $($krate::$Name::$Variant $(($($field),*))? => $Name::$Variant $(($($field),*))?,)*
                #[allow(unreachable_patterns, reason = "only some of the enums are `non_exhaustive`")]
                newer => {
                    let message = format!("`{newer:?}` is newer than this release of savegame; use an adapter for it");
                    return Err($crate::Error::new($crate::ErrorKind::Unsavable, message));
                }
            },
            |stored| match stored {
                $($Name::$Variant $(($($field),*))? => Self::$Variant $(($($field),*))?,)*
            },
        );
    };
}

#[allow(unused_imports, reason = "which features are on decides")]
use stored_as_declared;
