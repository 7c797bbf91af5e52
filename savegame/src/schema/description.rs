//! How a type describes what it saves, and what it can load: today's shape and its whole history.

use std::any::{Any, TypeId, type_name};
use std::ops::Range;

use super::moved::Routing;
use super::shape::{Kind, Leaf};

pub(super) const INNER_SECTIONS: &str =
    "`Sections` has to be the root of a save; put the values around it in sections of their own";

/// Whether an enum of this name stands for a trait object, with a variant for each implementor.
pub(crate) fn is_trait_object(name: &str) -> bool {
    name.starts_with("dyn ")
}

/// One level of a type. Children are functions, so that recursive types can be described.
/// `D` is what a derive says about its type, which differs between saving and loading.
#[allow(missing_docs)]
pub enum Description<D: 'static> {
    Leaf(Leaf),
    Option(fn() -> Self),
    Seq(fn() -> Self),
    Map(fn() -> Self, fn() -> Self),
    Array(usize, fn() -> Self),
    Tuple(&'static [fn() -> Self]),
    Arena(fn() -> Self),
    Derived(TypeId, &'static D),
    /// A derived type that is stored as another. It may contain itself, hence the identity.
    Alias(TypeId, fn() -> Self),
    /// A shape, with something about it that no save records.
    Named(Name, fn() -> Self),
    /// A derived type that skips a field, or that `has_hooks`: code of the game's that runs on what was loaded.
    /// Only saving says this.
    Rebuilt {
        has_hooks: bool,
        inner: fn() -> Self,
    },
    /// A content id, with the name of its kind, and the names that the kind has had.
    Id(&'static str, &'static [&'static str]),
    Strong(Table, fn() -> Self),
    Weak(Table, fn() -> Self),
    /// A root whose fields are known only at run time.
    Sections,
}

/// What the lock file or an error says about a shape, and a save does not.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Name {
    Type(fn() -> &'static str),
    Adapter(fn() -> &'static str),
    /// The adapter is the serde bridge.
    Bridge,
    /// A map or a set whose entries are sorted when it is saved.
    Hashed,
    Limit(Limit),
    /// What each type that a field stores through serde would load by itself, if it is `Load`.
    Bridged(&'static [Option<fn() -> Expected>]),
    Advice(Advice),
    /// A sequence that may lose elements.
    Pruned,
    /// A field that its struct can do without, though it is not stored as an `Option`.
    Removable,
    /// An `Option` that cannot do without its value.
    Required,
    /// Why the type can be neither saved nor loaded.
    Fault(&'static str),
}

/// What a struct or an enum of the library's says when a file has another type, since a game cannot write an
/// attribute on it. It is given its own name, and those of the stored fields that it lacks.
pub type Advice = fn(&str, &[&str]) -> String;

/// Which values of its shape a type can load.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    /// Up to this many elements, or bytes of text.
    Capacity(usize),
    /// No element twice.
    Distinct,
    /// No zero.
    NonZero,
}

/// The shared objects of one type.
#[derive(Clone, Copy)]
pub struct Table {
    pub(crate) identity: TypeId,
    /// How the layers above build an object. It is only passed on.
    pub(crate) loader: &'static (dyn Any + Sync),
}

pub(crate) type Children<D> = Vec<fn() -> Description<D>>;

impl<D> Description<D> {
    /// The kind and the children of a leaf or a container.
    pub(crate) fn structure(&self) -> Option<(Kind, Children<D>)> {
        Some(match *self {
            Self::Leaf(leaf) => (Kind::Leaf(leaf), Vec::new()),
            Self::Option(value) => (Kind::Option, vec![value]),
            Self::Seq(element) => (Kind::Seq, vec![element]),
            Self::Map(key, value) => (Kind::Map, vec![key, value]),
            // Saving such an array fails on its length.
            Self::Array(len, element) => (Kind::Array(len.try_into().unwrap_or(u32::MAX)), vec![element]),
            Self::Tuple(elements) => (Kind::Tuple, elements.to_vec()),
            Self::Arena(element) => (Kind::Arena, vec![element]),
            Self::Derived(..) | Self::Alias(..) | Self::Id(..) | Self::Strong(..) | Self::Weak(..) => return None,
            Self::Named(..) | Self::Rebuilt { .. } | Self::Sections => return None,
        })
    }
}

/// What a type saves.
pub type Saved = Description<SavedType>;

/// What a derived type saves.
#[allow(missing_docs)]
pub struct SavedType {
    pub name: &'static str,
    /// With its module and its parameters, for the lock file.
    pub rust_name: fn() -> &'static str,
    pub version: u32,
    pub body: SavedBody,
}

#[allow(missing_docs)]
pub enum SavedBody {
    Struct(SavedRecord),
    Enum(&'static [(&'static str, SavedRecord)]),
}

type SavedField = (&'static str, fn() -> Saved);

/// The fields of a struct or a variant, and the version of each of its `migrate` steps.
#[allow(missing_docs)]
pub struct SavedRecord {
    pub fields: &'static [SavedField],
    pub steps: &'static [u32],
}

/// What a type can load.
pub type Expected = Description<ExpectedType>;

type Replaced = (u32, fn() -> Expected);

/// What a derived type can load.
#[allow(missing_docs)]
pub struct ExpectedType {
    pub name: &'static str,
    pub rust_name: fn() -> &'static str,
    pub version: u32,
    pub oldest: u32,
    /// What the whole value was stored as before each version, ascending.
    pub replaced: &'static [Replaced],
    pub body: ExpectedBody,
}

#[allow(missing_docs)]
pub enum ExpectedBody {
    Struct(ExpectedRecord),
    /// Live and removed variants. Of the names, the first that fits wins.
    Enum(&'static [VariantName], &'static [ExpectedRecord]),
}

/// A name that a variant was stored under.
#[allow(missing_docs)]
pub struct VariantName {
    pub name: &'static str,
    pub versions: Range<u32>,
    pub variant: u32,
}

/// The fields that a struct or a variant has ever had, in the order in which they are read.
pub struct ExpectedRecord {
    /// A field has one of these for each name and type that it has had.
    pub fields: &'static [ExpectedField],
    /// The version of each `migrate` step, ascending. `None` accepts any.
    pub steps: Option<&'static [u32]>,
    /// Whether fields that are not listed are dropped, as a removed variant may ask.
    pub open: bool,
    /// The fields that it has taken over from its children.
    pub moved: &'static [MovedField],
    /// The typed fields that a struct has removed.
    pub removed: &'static [RemovedField],
    /// For a variant that was removed with nothing in its place.
    pub dropped_in: Option<DroppedIn>,
}

/// When a variant was dropped.
#[derive(Clone, Copy)]
pub struct DroppedIn {
    pub(crate) version: u32,
    /// How the layers above find its values. It is only passed on.
    pub(crate) finder: &'static (dyn Any + Sync),
}

/// One stretch of a field's life.
#[allow(missing_docs)]
pub struct ExpectedField {
    /// Any of these matches. A removed variant's tuple field goes by position or by name.
    pub names: &'static [&'static str],
    /// What the field is called today, or was when it was removed.
    pub last_name: &'static str,
    pub versions: Range<u32>,
    /// `None` for a removed field that is skipped.
    pub shape: Option<fn() -> Expected>,
    pub absence: Absence,
    /// Whether an attribute gives this stretch a type or an adapter of its own.
    pub is_retyped: bool,
}

/// When a file may lack a field that its version should have.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Absence {
    Never,
    /// The field has a `since`, and so a default.
    WhenLenient,
    Always,
}

impl ExpectedField {
    pub(crate) fn name(&self) -> &'static str {
        self.names.last().copied().unwrap_or_default()
    }
}

type Identify = fn() -> (TypeId, &'static str);

/// A type's identity and its name.
pub fn identify<T>() -> (TypeId, &'static str) {
    (typeid::of::<T>(), type_name::<T>())
}

/// A child's field that its parent takes over.
#[allow(missing_docs)]
pub struct MovedField {
    /// The parent's name and the path, as in `Game.map.generated`.
    pub label: &'static str,
    /// Which of the parent's expected fields the path starts at.
    pub holder: Range<usize>,
    /// The rest of the path.
    pub path: &'static [&'static str],
    pub versions: Range<u32>,
    pub ty: Identify,
    pub absence: Absence,
    pub routing: Routing,
}

/// A field that a struct has removed, and still loads.
#[allow(missing_docs)]
pub struct RemovedField {
    pub name: &'static str,
    pub step: u32,
    pub ty: Identify,
    pub handover: Handover,
}

/// Whether a struct can give a removed field to its parent.
#[derive(Clone, Copy)]
pub enum Handover {
    /// It can.
    Possible,
    /// The step that removes it uses it too, and it cannot be cloned.
    NeedsClone,
    /// An earlier step may have consumed it.
    Consumed,
}
