//! Loading old saves through a type's history.

mod helpers;
