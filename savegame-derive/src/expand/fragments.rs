//! Pieces of code that both directions write.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::direction::Direction;
use crate::model::{Body, Container, Field, Record};

/// The items of a type's impls.
pub(super) struct Items {
    /// Those of `Save` or `Load`.
    pub(super) own: TokenStream,
    /// Those of `DerivedSave` or `DerivedLoad`, unless the type is all out of line.
    pub(super) batched: Option<TokenStream>,
}

/// The type that has the derive. In an impl for a `remote` type, that is not `Self`.
pub(super) fn own_type(model: &Container) -> TokenStream {
    let (ident, (_, parameters, _)) = (&model.ident, model.generics.split_for_impl());
    if model.remote.is_some() { quote!(#ident #parameters) } else { quote!(Self) }
}

/// The trait that has the `batched` items.
pub(super) fn batched_trait(model: &Container, direction: Direction) -> TokenStream {
    let adapter = model.remote.as_ref().map(|_| own_type(model)).into_iter();
    match direction {
        Direction::Save => quote!(__savegame::DerivedSave #(<#adapter>)*),
        Direction::Load => quote!(__savegame::DerivedLoad #(<#adapter>)*),
    }
}

/// The type as that trait, to name one of those items by.
pub(super) fn as_batched(model: &Container, direction: Direction) -> TokenStream {
    let batched_trait = batched_trait(model, direction);
    quote!(<Self as #batched_trait>)
}

/// `expression?`, in a form that is quicker to compile.
pub(super) fn attempt(expression: &TokenStream) -> TokenStream {
    quote!(match #expression {
        __savegame::Ok(__value) => __value,
        __savegame::Err(__error) => return __savegame::Err(__error),
    })
}

/// The `BatchLayout` of an enum, from the parts of each variant.
pub(super) fn enum_layout(variants: &[Vec<TokenStream>]) -> TokenStream {
    let (count, is_bare) = (variants.len(), variants.iter().all(Vec::is_empty));
    let listed =
        variants.iter().filter(|_| !is_bare).map(|parts| quote!(__savegame::BatchLayout::of_variant(&[#(#parts),*])));
    quote!(__savegame::BatchLayout::of_enum(#count, &[#(#listed),*]))
}

/// The variable that holds a field's value, `age` changes of type before its last.
pub(super) fn variable(index: usize, age: usize) -> Ident {
    format_ident!("__field{index}_{age}", span = Span::call_site())
}

/// The path and the record of the struct, or of each live variant.
pub(super) fn constructors(model: &Container) -> Vec<(TokenStream, &Record)> {
    match &model.body {
        Body::Struct(record) => vec![(quote!(Self), record)],
        Body::Enum(variants) => {
            let live = variants.iter().filter(|variant| variant.removal.is_none());
            live.map(|variant| (variant_path(&variant.ident), &variant.record)).collect()
        }
    }
}

pub(super) fn variant_path(ident: &Ident) -> TokenStream {
    quote!(Self::#ident)
}

/// A pattern that binds each of these fields to its `variable`, in the given mode.
pub(super) fn pattern<'a>(
    path: &TokenStream,
    mode: &TokenStream,
    fields: impl Iterator<Item = (usize, &'a Field)>,
) -> TokenStream {
    let bindings = fields.map(|(index, field)| {
        let (member, variable) = (&field.member, variable(index, 0));
        quote!(#member: #mode #variable,)
    });
    quote!(#path { #(#bindings)* .. })
}
