//! What is worth inlining.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

use super::bounds;
use crate::model::Container;

const NUMBERS: [&str; 12] = ["bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "f32", "f64"];

/// For code that reads or writes a batch's rows. Outside its loop, its offsets would not be constants, and its
/// value would pass through the stack.
pub(super) fn inlining() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// Whether a type's fields are worth inlining where it has no batch: it names itself, so it never has
/// one, or it is a few numbers, as is common inside such a type.
pub(super) fn inlines_fields(model: &Container) -> bool {
    let records = model.records();
    let types = || records.iter().flat_map(|record| &record.fields).flat_map(|field| &field.ty);
    let is_own = |ident: &Ident| *ident == model.ident || ident == "Self";
    types().any(|ty| bounds::mentions(quote!(#ty), &is_own)) || types().count() <= 4 && types().all(is_number)
}

/// Whether a type is written as a plain number or a `bool`.
pub(super) fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Path(ty) if NUMBERS.iter().any(|name| ty.path.is_ident(name)))
}

/// Whether a type is written with no name but those of numbers and `Option`.
pub(super) fn has_only_numbers(ty: &Type) -> bool {
    !bounds::mentions(quote!(#ty), &|ident| ident != "Option" && NUMBERS.iter().all(|name| ident != name))
}
