//! The `Save` and `Load` derives. Use them through the `savegame` crate, which documents them.
//!
//! Both go through the same stages: `parse` builds the `model`, `check` finds its mistakes, and
//! `expand` writes the impl.

mod check;
mod errors;
mod expand;
mod model;
mod names;
mod parse;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use errors::Errors;
use expand::Direction;

/// Derives `Save`. The attributes are listed in the documentation of the `savegame` crate.
#[proc_macro_derive(Save, attributes(save, since, until, removed, migrate, target))]
pub fn derive_save(input: TokenStream) -> TokenStream {
    derive(&parse_macro_input!(input), Direction::Save).into()
}

/// Derives `Load`. The attributes are listed in the documentation of the `savegame` crate.
#[proc_macro_derive(Load, attributes(save, since, until, removed, migrate, target))]
pub fn derive_load(input: TokenStream) -> TokenStream {
    derive(&parse_macro_input!(input), Direction::Load).into()
}

fn derive(input: &DeriveInput, direction: Direction) -> proc_macro2::TokenStream {
    let errors = Errors::default();
    let model = parse::container(input, &errors);
    check::container(&model, &errors);
    match errors.into_tokens() {
        None => expand::implementation(&model, direction),
        Some(errors) => expand::stub(&model, direction, &errors),
    }
}
