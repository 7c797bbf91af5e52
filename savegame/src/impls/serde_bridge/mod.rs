//! Storing a value through its serde implementations.
//!
//! The value passes through a tree, which is a few buffers however many nodes it has. A save needs one because a hash
//! map's entries have to be sorted, and because a list's length is not known before its end. A load needs one because a
//! `Deserialize` may skip a node, or be run twice.

mod around;
mod de;
mod failure;
pub(crate) mod hand_over;
mod kinds;
mod node;
mod reach;
mod read;
mod receiver;
mod ser;
mod shape;
mod source;
mod tables;
mod tree;
mod write;

pub use serde::Serialize;
pub use serde::de::DeserializeOwned;

pub use self::around::SerdeAround;
pub use self::kinds::{LoadedElement, LoadedKinds, SavedElement, SavedKinds};
pub use self::reach::Reaching;
use self::receiver::Elements;
use self::ser::Builder;
use super::store_as::{Adapted, LoadAs, SaveAs};
use crate::engine::{OnStack, Reader, Refs, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Name, Saved};

/// The adapter that stores a value through its `Serialize` and `Deserialize`, by field and variant name.
///
/// `#[save(serde)]` is short for `#[save(with = Serde)]`. What is inside the value has no history,
/// ids or targets: it changes by serde's own rules, such as `#[serde(default)]`. For a container of your own
/// types, use [`SerdeAround`].
///
/// A shared `Rc` or `Arc` inside the value loads as a copy for each pointer. An entity id keeps its old number, and is
/// not mapped to the loaded entity.
///
/// ```
/// use savegame::{Load, Save, Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
/// enum KeyCode { Space, Letter(char) }
///
/// #[derive(Save, Load, Debug, PartialEq)]
/// enum Action { Jump, Crouch }
///
/// #[derive(Save, Load, Debug, PartialEq)]
/// struct Controls {
///     #[save(serde)]
///     pause: KeyCode,
///     #[save(with = Vec<(Serde, _)>)]
///     bindings: Vec<(KeyCode, Action)>,
/// }
///
/// let controls = Controls { pause: KeyCode::Letter('p'), bindings: vec![(KeyCode::Space, Action::Jump)] };
/// assert_eq!(savegame::from_bytes::<Controls>(&savegame::to_bytes(&controls)?)?, controls);
/// # Ok::<(), savegame::Error>(())
/// ```
#[non_exhaustive]
pub struct Serde;

/// [`Serde`], except that hash maps and sets are stored in the order in which they iterate, and are not sorted.
///
/// This is for a game whose hasher is fixed, and which relies on a loaded map being filled in the order that it had, as it
/// is by bincode. Equal maps can then give different bytes and digests. The shape is the same, so changing between the two
/// adapters needs no new version.
#[non_exhaustive]
pub struct SerdeInOrder;

/// `Serde` or `SerdeInOrder`.
pub trait Bridge {
    /// Whether hash tables are left unsorted.
    const KEEPS_ORDER: bool;
}

fn saved() -> Saved {
    Saved::Named(Name::Bridge, shape::saved)
}

fn expected() -> Expected {
    Expected::Named(Name::Bridge, shape::expected)
}

macro_rules! bridges {
    ($($Adapter:ident keeps_order: $keeps_order:literal),*) => {$(
        impl Bridge for $Adapter {
            const KEEPS_ORDER: bool = $keeps_order;
        }

        impl<T: Serialize, By> SaveAs<T, Serde, By> for $Adapter {
            const REFS: Refs = Refs::None;
            type Batching = Adapted<Self, Serde, By>;

            fn saved() -> Saved {
                saved()
            }

            fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                // Saving the tree charges it. The copy of the budget only stops it from growing too far first.
                let mut builder = Builder::new(writer.budget.clone(), $keeps_order, Elements::Refused);
                builder.node(value)?;
                write::write(&builder.tree, writer, at).map(|()| builder.tree.recycle())
            }
        }

        impl<T: DeserializeOwned, Mark> LoadAs<T, Serde, Mark> for $Adapter {
            const REFS: Refs = Refs::None;
            type Batching = Adapted<Self, Serde, Mark>;

            fn expected() -> Expected {
                expected()
            }

            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
                let tree = read::read(reader, at)?;
                let value = de::from_tree(&tree, *reader.stack(), &mut reader.budget);
                tree.recycle();
                Ok(value?)
            }

            fn walk(_value: &mut T, _walker: &mut Walker<'_>) {}
        }
    )*};
}

bridges!(Serde keeps_order: false, SerdeInOrder keeps_order: true);

/// Lets through what the derive writes for `#[save(serde_element)]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_element {
    ($($impls:item)*) => { $($impls)* };
}
