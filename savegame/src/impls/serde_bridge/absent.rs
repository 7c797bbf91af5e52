//! What `#[save(serde)]` names when the feature is off, so that the error says how to turn it on.

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "`#[save(serde)]` needs savegame's `serde` feature",
    label = "the feature is off",
    note = "in Cargo.toml, add `features = [\"serde\"]` to the `savegame` dependency"
)]
pub trait SerdeFeature {
    /// The adapter that the feature would bring.
    type Adapter;
}

/// An alias is checked where it is used, which is at the attribute.
pub type Serde = <() as SerdeFeature>::Adapter;

/// Stands in for serde's trait in the bounds of a generic type.
pub trait Serialize {}

impl<T: ?Sized> Serialize for T {}

pub use Serialize as DeserializeOwned;

/// Takes the place of what the derive writes for `#[save(serde_element)]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_element {
    ($($impls:item)*) => {
        ::core::compile_error!(
            "`#[save(serde_element)]` needs savegame's `serde` feature; in Cargo.toml, add `features = [\"serde\"]` to the `savegame` dependency"
        );
    };
}
