//! Every shape of type that the derives accept, in every kind of scope.

mod enums;
mod generics;
mod macros;
mod names;
mod recursion;
mod scopes;
mod structs;
mod targets;
