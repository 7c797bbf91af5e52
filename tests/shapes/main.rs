//! Every shape of type that the derives accept, in every kind of scope.

mod enums;
mod generics;
mod macros;
mod recursion;
mod scopes;
mod structs;
mod targets;
