//! Objects that several owners share. Each is stored once, after everything that it owns outside a
//! cycle, so that neither saving nor loading recurses along a chain of them.

mod coerced;
mod dead_keys;
mod gathered;
mod loading;
mod object;
mod order;
mod positions;
mod saving;
mod stand_ins;
mod trial;
mod twins;

pub(crate) use loading::{BuiltObjects, LoadedObject, ObjectLoader, Target};
pub(crate) use object::SavedObject;
pub(crate) use saving::FoundObjects;
pub(crate) use trial::Sameness;

/// What a load spends on keeping track of one object.
type Bookkeeping = [u8; 160];

/// The same for one `Weak`.
type WeakBookkeeping = [u8; 48];
