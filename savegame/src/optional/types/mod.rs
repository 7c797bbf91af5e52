//! `Save` and `Load` for other crates' types, each behind a feature.

#[cfg(feature = "arrayvec-0_7")]
mod arrayvec;
mod bevy;
#[cfg(feature = "bitflags")]
pub(crate) mod bitflags;
#[cfg(feature = "enum-map")]
mod enum_map;
#[cfg(any(feature = "glam-0_33", feature = "glam-0_34"))]
mod glam;
#[cfg(feature = "indexmap")]
mod indexmap;
#[cfg(any(feature = "arrayvec-0_7", feature = "smallvec"))]
mod inline_vec;
#[cfg(feature = "smallvec")]
mod smallvec;
#[cfg(feature = "uuid")]
mod uuid;
