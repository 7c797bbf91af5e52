//! The subsystems behind features. The core knows none of them.

#[cfg(feature = "bevy-0_20")]
pub mod bevy;
#[cfg(all(feature = "browser", target_family = "wasm", target_os = "unknown"))]
pub mod browser;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "dynamic")]
pub mod dynamic;
#[cfg(any(feature = "bevy-0_20", feature = "hecs-0_11"))]
mod ecs;
#[cfg(feature = "hecs-0_11")]
pub mod hecs;
#[cfg(feature = "objects")]
pub mod objects;
#[cfg(feature = "parallel")]
pub(crate) mod parallel;
#[cfg(feature = "regions")]
pub mod regions;
#[cfg(feature = "serde")]
pub(crate) mod serde_element;
#[cfg(feature = "session")]
pub mod session;
#[cfg(feature = "slots")]
pub mod slots;
pub(crate) mod types;
