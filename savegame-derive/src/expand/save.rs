//! The items of `Save`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::stored::Stored;
use super::{describe, helpers, pattern, variable, variant_path};
use crate::model::{Body, Container, Field, Record, Variant};

pub(super) fn items(model: &Container) -> TokenStream {
    let alias = |stored: Stored<'_>, value: TokenStream| {
        let (saved, save) = (stored.saving("saved"), stored.saving("save"));
        (describe::alias(&quote!(Saved), &saved), quote!(#save(#value, __writer, __at)?;))
    };
    let (saved, body) = match (&model.adapter, &model.body) {
        (Some(adapter), _) => {
            alias(Stored { ty: &parse_quote!(Self), adapter: Some(adapter), marked: false }, quote!(self))
        }
        (None, Body::Struct(record)) if model.transparent.is_some() => {
            let (_, field) = record.saved().next().expect("a transparent struct has one stored field");
            alias(Stored::today(field), borrow(model, &field.member))
        }
        (None, Body::Struct(record)) => {
            (describe::saved(model), fields(model, record, |index| borrow(model, &record.fields[index].member)))
        }
        (None, Body::Enum(variants)) => (describe::saved(model), variant(model, variants)),
    };
    let batch = batch(model).map(|body| {
        quote! {
            #[inline]
            fn __save_batch<'__owners, __Owner: ?__savegame::Sized>(
                __owners: &[&'__owners __Owner],
                __field: impl __savegame::Field<'__owners, __Owner, Self>,
                __writer: &mut __savegame::Writer<'_>,
                __at: __savegame::Handle,
            ) -> __savegame::Result<()>
            where
                Self: '__owners,
            {
                __writer.enter()?;
                #body
                __writer.leave()
            }
        }
    });
    let inline = super::inline_unless_large(model);
    quote! {
        #batch

        fn __saved() -> __savegame::Saved {
            #saved
        }

        #inline
        fn __save(&self, __writer: &mut __savegame::Writer<'_>, __at: __savegame::Handle) -> __savegame::Result<()> {
            __writer.enter()?;
            #body
            __writer.leave()
        }
    }
}

/// Saves many values a column at a time. Without this, they are saved one by one.
fn batch(model: &Container) -> Option<TokenStream> {
    if model.adapter.is_some() || model.packed || !model.helpers.is_empty() {
        return None;
    }
    let column = |field: &Field, at: TokenStream| {
        let item = if field.adapter.is_some() { "save" } else { "save_batch" };
        let (member, save) = (&field.member, Stored::today(field).saving(item));
        match field.adapter {
            Some(_) => quote!(for &__owner in __owners { #save(&__field(__owner).#member, __writer, #at)?; }),
            None => {
                quote!(#save(__owners, __savegame::within(__owners, move |__owner| &__field(__owner).#member), __writer, #at)?;)
            }
        }
    };
    match &model.body {
        Body::Struct(record) if model.transparent.is_some() => Some(column(record.saved().next()?.1, quote!(__at))),
        Body::Struct(record) => {
            let count = record.saved().count();
            let columns = record.saved().zip(0usize..).map(|((_, field), at)| column(field, quote!(__entry[#at])));
            Some(quote!(let __entry = __writer.entry::<#count>(__at); #(#columns)*))
        }
        Body::Enum(variants) => {
            let live: Vec<&Variant> = variants.iter().filter(|variant| variant.removal.is_none()).collect();
            let is_bare = live.iter().all(|variant| variant.record.saved().next().is_none());
            let (paths, tags) = (live.iter().map(|variant| variant_path(&variant.ident)), 0u32..);
            let arms = paths.zip(tags).map(|(path, tag)| quote!(#path { .. } => #tag,));
            (is_bare && (1..=256).contains(&live.len()))
                .then(|| quote!(__writer.tags(__owners, |__owner| match *__field(__owner) { #(#arms)* }, __at);))
        }
    }
}

/// A packed struct's field may be unaligned, so it is copied.
fn borrow(model: &Container, member: &Option<syn::Member>) -> TokenStream {
    if model.packed { quote!(&{ self.#member }) } else { quote!(&self.#member) }
}

fn fields(model: &Container, record: &Record, value: impl Fn(usize) -> TokenStream) -> TokenStream {
    let own = record
        .saved()
        .map(|(index, field)| (Stored::today(field).saving("save"), value(index), field.name.text.clone()));
    let hidden = helpers::saved(model)
        .into_iter()
        .map(|(name, ty)| (quote!(__savegame::save_helper::<#ty, Self>), quote!(self), name));
    let saves: Vec<_> = (own.chain(hidden).enumerate())
        .map(|(position, (save, value, name))| quote!(__savegame::in_field(#save(#value, __writer, __entry[#position]), #name)?;))
        .collect();
    let count = saves.len();
    quote! {
        let __entry = __writer.entry::<#count>(__at);
        #(#saves)*
    }
}

/// The tag is found in a match of its own, which compiles to reading the discriminant.
fn variant(model: &Container, variants: &[Variant]) -> TokenStream {
    let live: Vec<&Variant> = variants.iter().filter(|variant| variant.removal.is_none()).collect();
    let (count, paths, tags) =
        (live.len(), live.iter().map(|variant| variant_path(&variant.ident)), 0..live.len() as u32);
    let has_helpers = !helpers::saved(model).is_empty();
    let arms = live.iter().filter(|variant| has_helpers || variant.record.saved().next().is_some()).map(|variant| {
        let pattern = pattern(&variant_path(&variant.ident), &quote!(ref), variant.record.saved());
        let (name, fields) = (
            &variant.name.text,
            fields(model, &variant.record, |index| quote::ToTokens::into_token_stream(variable(index, 0))),
        );
        quote!(#pattern => __savegame::in_variant(#name, || { #fields __savegame::Ok(()) }),)
    });
    // An empty match would make the rest warn that it is unreachable.
    let uninhabited = live.is_empty().then(|| quote!(_ => 0));
    quote! {
        let __at = __writer.variant::<#count>(__at, match *self { #(#paths { .. } => #tags,)* #uninhabited });
        let __saved: __savegame::Result<()> = match *self { #(#arms)* _ => __savegame::Ok(()) };
        __saved?;
    }
}
