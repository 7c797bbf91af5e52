//! Every name that generated code uses.

pub use std::borrow::Cow;
pub use std::cell::{Cell, OnceCell, RefCell};
pub use std::cmp::{Ordering, Reverse};
pub use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
pub use std::convert::Infallible;
pub use std::ffi::{CStr, CString, OsStr, OsString};
pub use std::marker::PhantomData;
pub use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
pub use std::num::{NonZero, Saturating, Wrapping};
pub use std::ops::{Bound, ControlFlow, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
pub use std::path::{Path, PathBuf};
pub use std::rc::{self, Rc};
pub use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicU32, AtomicUsize};
pub use std::sync::{self, Arc, Mutex, OnceLock, RwLock};
pub use std::time::{Duration, SystemTime};

pub use arrayvec::{ArrayString, ArrayVec};
pub use glam::{Affine2, BVec3, DVec4, IVec2, Mat2, Quat, USizeVec2, Vec2, Vec3, Vec3A};
pub use indexmap::{IndexMap, IndexSet};
pub use savegame::content::{Id, Prune};
pub use savegame::foreign::{Foreign, Roster};
pub use savegame::{Arena, As, Load, LoadContext, LoadHelper, Save, SaveContext, SaveHelper, Serde, Targeter};
pub use smallvec::SmallVec;
pub use uuid::Uuid;

pub use super::game::{attempt, call, copy, hook, into_vec, note, try_call};
#[cfg(feature = "unreleased")]
pub use super::other_crates::{Bits, Doors, Element, EnumMap, SerdeAround, Shelf, Side};
pub use super::second_format::{Crowded, Ring};
#[cfg(feature = "unreleased")]
pub use super::trait_objects::Charm;
pub use super::user_types::*;
pub use super::{Building, Happening, Mirror, Showing};
pub use crate::model::Value;
pub use crate::{helper, mirror, note_drops, proxy};

/// For a family that gives these names to types of its own.
pub mod shadowed {
    pub use std::primitive::f32;
    pub use std::string::String;
}

pub type Padded<T> = (Vec<String>, T, Vec<String>);
pub type Sixteen<A, B> = (A, B, A, B, A, B, A, B, A, B, A, B, A, B, A, B);
