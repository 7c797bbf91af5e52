//! `Save` and `Load` for other crates' types, each behind a feature.

#[cfg(feature = "arrayvec-0_7")]
mod arrayvec;
#[cfg(feature = "bevy-0_20")]
pub mod bevy;
#[cfg(any(feature = "bevy-0_20", feature = "hecs-0_11"))]
mod ecs;
#[cfg(any(feature = "glam-0_33", feature = "glam-0_34"))]
mod glam;
#[cfg(feature = "hecs-0_11")]
pub mod hecs;
#[cfg(feature = "indexmap")]
mod indexmap;
#[cfg(any(feature = "arrayvec-0_7", feature = "smallvec"))]
mod inline_vec;
#[cfg(feature = "smallvec")]
mod smallvec;
#[cfg(feature = "uuid")]
mod uuid;
