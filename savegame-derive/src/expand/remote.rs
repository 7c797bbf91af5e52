//! A type that spells out another crate's, and so becomes its adapter.
//!
//! The usual items go in an impl for the other crate's type, of a trait that has ours as a parameter. So the
//! orphan rule allows it, and `Self` is the type whose values are saved and loaded.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, Path};

use super::direction::Direction;
use super::fragments::{Items, batched_trait, constructors, own_type, variable};
use crate::model::Container;

pub(super) fn implementation(
    model: &Container,
    remote: &Path,
    direction: Direction,
    generics: &Generics,
    Items { own, batched }: &Items,
) -> TokenStream {
    let ((impl_generics, _, where_clause), adapter) = (generics.split_for_impl(), own_type(model));
    let (own_trait, adapter_trait) = match direction {
        Direction::Save => (quote!(__savegame::RemoteSave<#adapter>), quote!(SaveThrough)),
        Direction::Load => (quote!(__savegame::RemoteLoad<#adapter>), quote!(LoadThrough)),
    };
    let batching =
        if batched.is_some() { quote!(Derived<Self>) } else { quote!(Adapted<Self, __savegame::Custom, ()>) };
    let batched = batched.as_ref().map(|batched| {
        let batched_trait = batched_trait(model, direction);
        quote! {
            #[automatically_derived]
            impl #impl_generics #batched_trait for #remote #where_clause { #batched }
        }
    });
    let (forwarded, uses) = (forward(remote, &own_trait, direction), use_every_field(model));
    quote! {
        #[automatically_derived]
        impl #impl_generics #own_trait for #remote #where_clause { #own }

        #batched

        #[automatically_derived]
        impl #impl_generics __savegame::#adapter_trait<#remote> for #adapter #where_clause {
            const __REFS: __savegame::Refs = __savegame::Refs::Derived;
            type __Batching = __savegame::#batching;
            #forwarded
        }

        #uses
    }
}

fn forward(remote: &Path, own_trait: &TokenStream, direction: Direction) -> TokenStream {
    let own = quote!(<#remote as #own_trait>);
    match direction {
        Direction::Save => quote! {
            fn __saved() -> __savegame::Saved { #own::__saved() }
            #[inline]
            fn __save(__value: &#remote, __writer: &mut __savegame::Writer<'_>, __at: __savegame::Handle) -> __savegame::Result<()> {
                #own::__save(__value, __writer, __at)
            }
        },
        Direction::Load => quote! {
            fn __expected() -> __savegame::Expected { #own::__expected() }
            #[inline]
            fn __load(__reader: &mut __savegame::Reader<'_>, __at: __savegame::Handle) -> __savegame::Result<#remote> {
                #own::__load(__reader, __at)
            }
            fn __walk(__value: &mut #remote, __walker: &mut __savegame::Walker<'_>) { #own::__walk(__value, __walker) }
            fn __walk_shared(__value: &#remote, __walker: &mut __savegame::Walker<'_>) { #own::__walk_shared(__value, __walker) }
        },
    }
}

/// Nothing builds or reads the adapter itself, which the compiler would warn of.
fn use_every_field(model: &Container) -> TokenStream {
    let (ident, (impl_generics, type_generics, where_clause)) = (&model.ident, model.generics.split_for_impl());
    let arms = constructors(model).into_iter().map(|(path, record)| {
        let (members, variables): (Vec<_>, Vec<_>) =
            record.live().map(|(index, field)| (&field.member, variable(index, 0))).unzip();
        let whole = quote!(#path { #(#members: #variables),* });
        quote!(#whole => #whole,)
    });
    quote! {
        #[allow(dead_code)]
        trait __Used { fn __used(self) -> Self; }

        #[automatically_derived]
        impl #impl_generics __Used for #ident #type_generics #where_clause {
            #[allow(dead_code)]
            fn __used(self) -> Self { match self { #(#arms)* } }
        }
    }
}
