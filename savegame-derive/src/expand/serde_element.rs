//! The serde impls of a type with `#[save(serde_element)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Generics, Type, WherePredicate, parse_quote};

use super::direction::Direction;
use crate::model::{Container, SerdeElement};

/// They go through a macro of the runtime, which alone knows whether its feature is on.
pub(super) fn items(model: &Container, direction: Direction, generics: &Generics) -> Option<TokenStream> {
    let (SerdeElement { span, with }, ident, mut generics) =
        (model.serde_element.as_ref()?, &model.ident, generics.clone());
    let own =
        |function| with.as_ref().map_or(quote!(__savegame::None), |with| quote!(__savegame::Some(#with::#function)));
    let (serialize, deserialize) = (own(quote!(serialize)), own(quote!(deserialize)));
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ty = quote!(#ident #type_generics #where_clause);
    let impls = match direction {
        Direction::Save => quote! {
            #[automatically_derived]
            impl #impl_generics __savegame::SavedElement for #ty {}

            #[automatically_derived]
            impl #impl_generics __savegame::serde::Serialize for #ty {
                fn serialize<__S: __savegame::serde::Serializer>(&self, __serializer: __S) -> __savegame::Result<__S::Ok, __S::Error> {
                    __savegame::serialize_element(self, __serializer, #serialize)
                }
            }
        },
        Direction::Load => {
            let mut with_input = generics.clone();
            with_input.params.insert(0, parse_quote!('__de));
            let (with_input, ..) = with_input.split_for_impl();
            quote! {
                #[automatically_derived]
                impl #impl_generics __savegame::LoadedElement for #ty {}

                #[automatically_derived]
                impl #with_input __savegame::serde::Deserialize<'__de> for #ty {
                    fn deserialize<__D: __savegame::serde::Deserializer<'__de>>(__deserializer: __D) -> __savegame::Result<Self, __D::Error> {
                        __savegame::deserialize_element(__deserializer, #deserialize)
                    }
                }
            }
        }
    };
    let runtime = quote!(__savegame);
    Some(quote_spanned!(*span=> #runtime::serde_element! { #impls }))
}

/// Adds to a field's `mark` the literals by which a `SerdeAround` in its adapter finds a way to the elements.
pub(super) fn reaching(adapter: Option<&Type>, mark: TokenStream) -> TokenStream {
    match super::bounds::mentions(quote!(#adapter), &|ident| ident == "SerdeAround") {
        true => quote!(__savegame::Reaching(#mark, 0, 0)),
        false => mark,
    }
}

/// What a generic `container` under `SerdeAround<kinds>` needs. Walking it may take its `Serialize`.
pub(super) fn predicates(container: &Type, kinds: &Type, direction: Direction) -> [WherePredicate; 2] {
    match direction {
        Direction::Save => {
            [parse_quote!(#container: __savegame::Serialize), parse_quote!(#kinds: __savegame::SavedKinds)]
        }
        Direction::Load => [
            parse_quote!(#container: __savegame::Serialize + __savegame::DeserializeOwned),
            parse_quote!(#kinds: __savegame::LoadedKinds),
        ],
    }
}
