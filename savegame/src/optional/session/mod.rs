//! Game sessions that can be reset, saved and rolled back.
//!
//! A [`Game`] runs named [`Session`]s. Each has a [`World`] that holds all of its state, and systems
//! that hold none. [`Snapshots`] keeps the last few frames of a world, or of any other value.
//!
//! ```
//! use savegame::session::{Phase, SessionBuilder};
//!
//! let mut session = SessionBuilder::new("match")
//!     .resource("distance", 0i32)
//!     .system(Phase::Update, |world, cx| *world.resource_mut::<i32>() += cx.input::<i32>())
//!     .build()?;
//! let mut ring = session.snapshots(8);
//!
//! ring.save(0, session.world())?;
//! session.advance(&5)?; // a guess at the other player's input
//!
//! *session.world_mut() = ring.restore(0)?;
//! session.advance(&-2)?; // what it really was
//! assert_eq!(*session.world().resource::<i32>(), -2);
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! Set up a world in startup systems. A system can call `Context::reset` to start the session again, as for a
//! new round, and that can be rolled back too. The frame's input, shared resources and other sessions are not
//! rolled back.
//!
//! To save a session, save its [`World`] as the root value. Load it with `Loader::new().session(&session)`, and
//! assign it to `session.world_mut()`. With the feature `ggrs-0_13`, the module `ggrs_0_13` answers ggrs's
//! requests.

mod builder;
mod codec;
mod context;
mod game;
#[cfg(feature = "ggrs-0_13")]
pub mod ggrs_0_13;
mod mirror;
mod registry;
mod schedule;
mod snapshots;
mod store;
mod world;

pub use builder::SessionBuilder;
pub use context::{Context, Reset};
pub use game::{Game, GameBuilder};
pub use schedule::{Phase, Session};
pub use snapshots::Snapshots;
pub use world::{Entity, World};
