//! What generated code calls: conversions between real types and `Value`s, and a game's own code.
//!
//! Generic code here is compiled again for each generated type, so it is kept to plain loops.

mod containers;
mod game;
mod leaves;
#[cfg(feature = "unreleased")]
mod other_crates;
mod pointers;
pub mod prelude;
mod roots;
mod second_format;
#[cfg(feature = "unreleased")]
mod trait_objects;
mod user_types;

pub use game::{Event, Game, Happening};
pub use pointers::{Building, Showing};
pub use roots::{Compiled, Root, Undeclared, World};
pub use user_types::{Entity, Item, Node};

use crate::model::Value;

/// A type that converts from and to a `Value`, without the library's help.
pub trait Mirror: 'static {
    fn build(value: &Value, building: &mut Building<'_>) -> Self
    where
        Self: Sized;

    fn show(&self, showing: &mut Showing) -> Value;
}

/// Implements `Mirror`, given each variant's id, and each field's name, a variable and a position.
#[macro_export]
macro_rules! mirror {
    ($type:ty: $($id:literal => $($path:ident)::+ { $($field:tt: $part:ident $index:literal),* }),*) => {
        impl Mirror for $type {
            #[allow(unused_variables)]
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                match value.variant() {
                    $($id => $($path)::+ { $($field: Mirror::build(value.part($index), building)),* },)*
                    _ => unreachable!(),
                }
            }

            fn show(&self, showing: &mut Showing) -> Value {
                match self {
                    $($($path)::+ { $($field: $part),* } => showing.variant($id, &[$($part),*]),)*
                }
            }
        }
    };
}
