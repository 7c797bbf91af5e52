//! The items of `Save`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse_quote;

use super::direction::Direction;
use super::fragments::{Items, as_batched, attempt, enum_layout, pattern, variable, variant_path};
use super::inlining::{inlines_fields, inlining};
use super::stored::Stored;
use super::{describe, helpers};
use crate::model::{Body, Container, Record, Variant};

/// What a type does with a batch and without.
struct Code {
    layout: TokenStream,
    /// Fills `__row`, and yields whether anything is left.
    put: TokenStream,
    /// Saves the value at `__at`, or if it is `BATCHED` what is left, and leaves it.
    write: TokenStream,
}

pub(super) fn items(model: &Container) -> Items {
    let alias = |stored: &Stored<'_>| describe::alias(model, &quote!(Saved), &stored.saving("saved"));
    let (saved, Code { layout, put, write }) = match (&model.adapter, &model.body) {
        (Some(adapter), _) => {
            let stored = Stored { ty: &parse_quote!(Self), adapter: Some(adapter), marked: false };
            (alias(&stored), transparent(model, &stored, &quote!(self)))
        }
        (None, Body::Struct(record)) if model.transparent.is_some() => {
            let (_, field) = record.saved().next().expect("a transparent struct has one stored field");
            (alias(&Stored::today(field)), transparent(model, &Stored::today(field), &borrow(model, &field.member)))
        }
        (None, Body::Struct(record)) => (describe::saved(model), structure(model, record)),
        (None, Body::Enum(variants)) => (describe::saved(model), enumeration(model, variants)),
    };
    let saved = note_rebuilding(model, saved);
    let (inline, enter) = (inlining(), attempt(&quote!(__writer.enter())));
    let this = as_batched(model, Direction::Save);
    let own = quote! {
        fn __saved() -> __savegame::Saved {
            #saved
        }

        #[inline]
        fn __save(&self, __writer: &mut __savegame::Writer<'_>, __at: __savegame::Handle) -> __savegame::Result<()> {
            #this::__write::<false>(self, __writer, __at)
        }
    };
    let batched = quote! {
        const __LAYOUT: __savegame::BatchLayout = #layout;

        #inline
        fn __put(&self, __row: __savegame::RowMut<'_>) -> __savegame::bool {
            #put
        }

        #[inline]
        fn __write<const __BATCHED: __savegame::bool>(
            &self,
            __writer: &mut __savegame::Writer<'_>,
            __at: __savegame::Handle,
        ) -> __savegame::Result<()> {
            #enter;
            #write
        }
    };
    Items { own, batched: Some(batched) }
}

/// Tells a map whether two keys of this type can be saved alike, and whether a load may still tell them apart.
fn note_rebuilding(model: &Container, saved: TokenStream) -> TokenStream {
    let skips: Vec<_> =
        model.records().into_iter().flat_map(Record::live).filter_map(|(_, field)| field.skip.as_ref()).collect();
    let has_hooks =
        model.on_load.is_some() || !helpers::saved(model).is_empty() || skips.iter().any(|(_, expr)| expr.is_some());
    match has_hooks || !skips.is_empty() {
        true => quote!(__savegame::Saved::Rebuilt { has_hooks: #has_hooks, inner: || #saved }),
        false => saved,
    }
}

/// A packed struct's field may be unaligned, so it is copied.
fn borrow(model: &Container, member: &Option<syn::Member>) -> TokenStream {
    if model.packed { quote!(&{ self.#member }) } else { quote!(&self.#member) }
}

fn own_layout(model: &Container) -> TokenStream {
    let this = as_batched(model, Direction::Save);
    quote!(#this::__LAYOUT)
}

fn transparent(model: &Container, stored: &Stored<'_>, value: &TokenStream) -> Code {
    if stored.adapter.is_some() {
        let save = stored.saving("save");
        let write = quote!(#save(#value, __writer, __at)?; __writer.leave());
        return Code { layout: stored.layout(Direction::Save), put: quote!(true), write };
    }
    let (own, layout) = (own_layout(model), stored.layout(Direction::Save));
    let (put, save) = (stored.saving("put"), stored.saving("transparent"));
    Code {
        layout: quote!(__savegame::BatchLayout::transparent(&#layout)),
        put: quote!(#put(#value, &mut __row.fields(#own.size()))),
        write: quote!(#save::<__BATCHED>(#value, __writer, __at)?; __writer.leave()),
    }
}

fn structure(model: &Container, record: &Record) -> Code {
    let (parts, put, write) = fields(model, record, |index| borrow(model, &record.fields[index].member));
    let own = own_layout(model);
    Code {
        layout: quote!(__savegame::BatchLayout::of_struct(&[#(#parts),*])),
        put: quote!(let __fields = &mut __row.fields(#own.size()); #put),
        write: quote!(#write __writer.leave()),
    }
}

/// The layout of each field, an expression that puts them into `__fields`, and statements that write them.
fn fields(
    model: &Container,
    record: &Record,
    value: impl Fn(usize) -> TokenStream,
) -> (Vec<TokenStream>, TokenStream, TokenStream) {
    let (mut parts, mut put, mut write) = (Vec::new(), quote!(false), TokenStream::new());
    let own = record.saved().map(|(index, field)| {
        let stored = Stored::today(field);
        let whole = stored.adapter.map(|_| stored.saving("save"));
        (stored, whole, value(index), field.name.text.clone())
    });
    let hidden = helpers::saved(model).into_iter().map(|(name, ty)| {
        (
            Stored::plain(ty),
            Some(quote!(|__owner, __writer, __at| __savegame::save_helper::<#ty, Self>(__owner, __writer, __at))),
            quote!(self),
            name,
        )
    });
    for ((stored, whole, value, name), position) in own.chain(hidden).zip(0u32..) {
        let position = quote!(__at.field(#position));
        write.extend(if let Some(save) = whole {
            parts.push(quote!(__savegame::BatchLayout::OUT_OF_LINE));
            put.extend(quote!(| __fields.out_of_line()));
            quote!(__writer.field_with(#save, #value, #position, #name);)
        } else {
            let (put_field, save) = (stored.saving("put"), stored.saving("field"));
            parts.push(stored.layout(Direction::Save));
            put.extend(quote!(| #put_field(#value, __fields)));
            let shared = quote!(#save::<__BATCHED>(#value, __writer, #position, #name););
            let own = stored.saving("save");
            match inlines_fields(model) {
                true => quote!(if __BATCHED { #shared } else { __writer.field_with(|__value, __writer, __at| #own(__value, __writer, __at), #value, #position, #name); }),
                false => shared,
            }
        });
    }
    (parts, put, write)
}

/// The tag is found in a match of its own, which compiles to reading the discriminant.
fn enumeration(model: &Container, variants: &[Variant]) -> Code {
    let (own, live) = (own_layout(model), || variants.iter().filter(|variant| variant.removal.is_none()));
    let (mut layouts, mut puts, mut writes) = (Vec::new(), Vec::new(), Vec::new());
    for (number, Variant { ident, name, record, .. }) in live().enumerate() {
        let (pattern, name) = (pattern(&variant_path(ident), &quote!(ref), record.saved()), &name.text);
        let (parts, put, write) = fields(model, record, |index| variable(index, 0).into_token_stream());
        if !parts.is_empty() {
            let unused =
                record.saved().filter(|(_, field)| field.adapter.is_some()).map(|(index, _)| variable(index, 0));
            puts.push(quote!(#pattern => {
                let __fields = &mut __row.skip(const { #own.variant_start(#number) });
                #(let _ = #unused;)*
                #put
            }));
            writes.push(quote!(#pattern => { #write #name }));
        }
        layouts.push(parts);
    }
    let (count, paths, tags) = (layouts.len(), live().map(|variant| variant_path(&variant.ident)), 0u32..);
    let arms = paths.zip(tags).map(|(path, tag)| quote!(#path { .. } => #tag,));
    // An empty match would make the rest warn that it is unreachable.
    let uninhabited = (count == 0).then(|| quote!(_ => 0));
    let tag = quote!(match *self { #(#arms)* #uninhabited });
    Code {
        layout: enum_layout(&layouts),
        put: quote! {
            let __row = __row.tagged(#own.size(), #tag);
            match *self { #(#puts)* _ => false }
        },
        write: quote! {
            let __at = __writer.variant::<#count, __BATCHED>(__at, #tag);
            let __name = match *self { #(#writes)* _ => "" };
            __writer.leave_variant(__name)
        },
    }
}
