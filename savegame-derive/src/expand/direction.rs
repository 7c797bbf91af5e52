//! Which of the two traits is being derived.

use proc_macro2::TokenStream;
use quote::quote;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Save,
    Load,
}

impl Direction {
    pub(super) fn trait_path(self) -> TokenStream {
        match self {
            Self::Save => quote!(__savegame::Save),
            Self::Load => quote!(__savegame::Load),
        }
    }
}
