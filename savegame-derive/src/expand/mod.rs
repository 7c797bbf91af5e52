//! From a checked model to an impl. The output only calls the runtime, which it knows as `__savegame`.

mod bounds;
mod describe;
mod direction;
mod expression;
mod fragments;
mod helpers;
mod inlining;
mod load;
mod marks;
mod merging;
mod moving;
mod remote;
mod replay;
mod save;
mod serde_element;
mod stored;
mod walk;
pub mod warnings;

pub use direction::Direction;
use fragments::Items;
use proc_macro2::TokenStream;
use quote::quote;

use crate::model::Container;

pub fn implementation(model: &Container, direction: Direction) -> TokenStream {
    let items = match direction {
        Direction::Save => save::items(model),
        Direction::Load => load::items(model),
    };
    wrap(model, direction, &bounds::generics(model, direction), &items, &marks::checks(model, direction))
}

/// An impl beside the errors, so that one mistake is not followed by one for each user of the type.
pub fn stub(model: &Container, direction: Direction, errors: &TokenStream) -> TokenStream {
    let own = match direction {
        Direction::Save => quote! {
            fn __saved() -> __savegame::Saved { __savegame::unreachable() }
            fn __save(&self, _: &mut __savegame::Writer<'_>, _: __savegame::Handle) -> __savegame::Result<()> { __savegame::unreachable() }
        },
        Direction::Load => quote! {
            fn __expected() -> __savegame::Expected { __savegame::unreachable() }
            fn __load(_: &mut __savegame::Reader<'_>, _: __savegame::Handle) -> __savegame::Result<Self> { __savegame::unreachable() }
        },
    };
    wrap(model, direction, &model.generics, &Items { own, batched: None }, errors)
}

fn wrap(
    model: &Container,
    direction: Direction,
    generics: &syn::Generics,
    items @ Items { own, batched }: &Items,
    beside: &TokenStream,
) -> TokenStream {
    let serde_element = serde_element::items(model, direction, generics);
    let (ident, runtime, trait_path) = (&model.ident, &model.runtime, direction.trait_path());
    let mut generics = generics.clone();
    if direction == Direction::Load && !generics.params.is_empty() {
        let own = fragments::own_type(model);
        generics.make_where_clause().predicates.push(syn::parse_quote!(#own: 'static));
    }
    if let Some(remote) = &model.remote {
        let impls = remote::implementation(model, remote, direction, &generics, items);
        return quote!(#[allow(deprecated)] const _: () = { use #runtime::__private as __savegame; #impls #beside };);
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (batching, batched_trait) = match (batched, direction) {
        (None, _) => (quote!(Unbatched), None),
        (Some(_), Direction::Save) => (quote!(Derived), Some(quote!(DerivedSave))),
        (Some(_), Direction::Load) => (quote!(Derived), Some(quote!(DerivedLoad))),
    };
    let batched = batched_trait.map(|batched_trait| {
        quote! {
            #[automatically_derived]
            impl #impl_generics __savegame::#batched_trait for #ident #type_generics #where_clause { #batched }
        }
    });
    let pointee = (direction == Direction::Load).then(|| {
        let (impl_generics, _, where_clause) = model.generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #impl_generics __savegame::Pointee for #ident #type_generics #where_clause {
                type __Loader = __savegame::ByValue;
            }
        }
    });
    quote! {
        #[allow(deprecated)]
        const _: () = {
            use #runtime::__private as __savegame;

            #[automatically_derived]
            impl #impl_generics #trait_path for #ident #type_generics #where_clause {
                const __REFS: __savegame::Refs = __savegame::Refs::Derived;
                type __Batching = __savegame::#batching;
                #own
            }

            #batched

            #pointee

            #serde_element

            #beside
        };
    }
}
