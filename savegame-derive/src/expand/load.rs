//! The items of `Load`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Type, parse_quote};

use super::direction::Direction;
use super::fragments::{Items, as_batched, attempt, constructors, enum_layout, pattern, variable};
use super::inlining::inlining;
use super::merging::Merging;
use super::replay::{self, Replay};
use super::stored::Stored;
use super::{describe, expression, helpers, walk};
use crate::model::{Body, Container, Record, Variant};

/// How a type is stored.
struct Reading {
    version: TokenStream,
    expected: TokenStream,
    /// `None` if it is all out of line.
    layout: Option<TokenStream>,
    /// An expression that reads the value from `__at`.
    value: TokenStream,
}

pub(super) fn items(model: &Container) -> Items {
    let Reading { version, expected, layout, value } = stored(model);
    let (walks, (declare_helpers, run_helpers)) = (walk::items(model), helpers::around_load(model));
    let this = as_batched(model, Direction::Load);
    let size = if layout.is_some() { quote!(#this::__LAYOUT.size()) } else { quote!(0) };
    let enter = attempt(&quote!(__savegame::ReadFrom::enter(__at, __reader, #size)));
    let hook = on_load(model);
    let read = quote! {
        let __at = #enter;
        #declare_helpers
        let mut __value: Self = #value;
        #run_helpers
        #hook
        __savegame::ReadFrom::leave(__at, __reader);
        __savegame::Ok(__value)
    };
    let read = with_room_for_history(model, read);
    let (batched, load) = match layout {
        Some(layout) => (Some(batched_items(model, &layout, &read)), quote!(#this::__read(__reader, __at))),
        None => (None, read),
    };
    let own = quote! {
        const __VERSION: __savegame::u32 = #version;

        fn __expected() -> __savegame::Expected {
            #expected
        }

        #[inline]
        fn __load(__reader: &mut __savegame::Reader<'_>, __at: __savegame::Handle) -> __savegame::Result<Self> {
            #load
        }

        #walks
    };
    Items { own, batched }
}

/// Helpers and older types can be far larger than today's type, which is all that its container makes room for.
fn with_room_for_history(model: &Container, read: TokenStream) -> TokenStream {
    let records = model.records();
    let untils = records.iter().flat_map(|record| &record.fields).flat_map(|field| &field.untils);
    let gone = |record: &'_ Record, is_removed: bool| -> Vec<Type> {
        let fields = record.fields.iter().filter(|field| is_removed || field.member.is_none());
        fields.filter_map(|field| field.ty.clone()).collect()
    };
    let removed_variants = model.variants().iter().filter(|variant| variant.removal.is_some());
    let parts: Vec<Type> = (untils.chain(&model.replaced).filter_map(|until| until.ty.clone()))
        .chain(model.helpers.iter().filter_map(|helper| helper.ty.clone()))
        .chain(records.iter().flat_map(|record| gone(record, false)))
        .chain(removed_variants.flat_map(|variant| gone(&variant.record, true)))
        .collect();
    let inline = inlining();
    if parts.is_empty() { read } else { quote!(__reader.holding::<(#(#parts,)*), Self>(#inline |__reader| { #read })) }
}

/// The items of a type that can be built from a batch. `read` serves with one and without.
fn batched_items(model: &Container, layout: &TokenStream, read: &TokenStream) -> TokenStream {
    let (inline, always_out_of_line) = (inlining(), takes_context(model).then(|| quote!(.always_out_of_line())));
    quote! {
        const __LAYOUT: __savegame::BatchLayout = #layout #always_out_of_line;

        #inline
        fn __read<__From: __savegame::ReadFrom>(
            __reader: &mut __savegame::Reader<'_>,
            __at: __From,
        ) -> __savegame::Result<Self> {
            #read
        }
    }
}

/// Whether loading the type hands the context to the game's code.
fn takes_context(model: &Container) -> bool {
    let in_record = |record: &Record| {
        let skips = record.live().filter_map(|(_, field)| field.skip.as_ref()?.1.as_ref());
        let mut values = record.step_expressions().into_iter().map(|(_, expr)| expr).chain(skips);
        let mut conversions = record.fields.iter().flat_map(|field| &field.untils).flat_map(|until| &until.convert);
        values.any(|expr| expression::takes_context(expr, 0))
            || conversions.any(|expr| expression::takes_context(expr, 1))
    };
    let mut replacements =
        model.variants().iter().flat_map(|variant| &variant.removal).flat_map(|removal| &removal.values);
    model.on_load.is_some()
        || !model.helpers.is_empty()
        || model.records().into_iter().any(in_record)
        || replacements.any(|(_, expr)| expression::takes_context(expr, 0))
}

fn on_load(model: &Container) -> Option<TokenStream> {
    let hook = model.on_load.as_ref()?;
    // A written type makes a wrong signature a plain mismatch, which shows the right one.
    Some(quote! {
        let __hook: fn(&mut Self, &mut __savegame::LoadContext<'_>) -> __savegame::Result<()> = #hook;
        __savegame::on_load(&mut __value, &mut __reader.context, __hook)?;
    })
}

fn stored(model: &Container) -> Reading {
    let own: Type = parse_quote!(Self);
    let alias = |stored: &Stored<'_>| {
        let fields = model.records().into_iter().flat_map(|record| record.saved());
        let held: Vec<_> = fields.filter_map(|(_, field)| field.ty.as_ref()).collect();
        let (expected, ty) = (describe::shape(stored, &held), stored.ty);
        let version = if stored.adapter.is_some() { quote!(1) } else { quote!(<#ty as __savegame::Load>::__VERSION) };
        (version, describe::alias(model, &quote!(Expected), &expected), transparent(stored))
    };
    let derived = |(layout, value)| {
        let version = model.version();
        let read = if model.replaced.is_empty() { (Some(layout), value) } else { (None, replaced(model, &own, value)) };
        (quote!(#version), describe::expected(model), read)
    };
    let (version, expected, (layout, value)) = match (&model.adapter, &model.body) {
        (Some(adapter), _) => alias(&Stored { ty: &own, adapter: Some(adapter), marked: false }),
        (None, Body::Struct(record)) if model.transparent.is_some() => {
            let (index, field) = record.saved().next().expect("a transparent struct has one stored field");
            let (version, expected, (layout, inner)) = alias(&Stored::today(field));
            let merged = Merging { model, index, field, used_at: Vec::new() }.load(&field.periods()[0]);
            let (layout, inner) = merged.map_or((layout, inner), |load| (None, quote!(#load?)));
            let (variable, built) = (variable(index, 0), replay::construction(&quote!(Self), record));
            (version, expected, (layout, quote!({ let #variable = #inner; #built })))
        }
        (None, Body::Struct(record)) => {
            let (parts, value) = Replay::new(model, record, None).read();
            derived((
                quote!(__savegame::BatchLayout::of_struct(&[#(#parts),*])),
                quote!({ let (__version, mut __fields) = __savegame::ReadFrom::fields(__at, __reader); #value }),
            ))
        }
        (None, Body::Enum(variants)) => derived(enumeration(model, variants)),
    };
    Reading { version, expected, layout, value }
}

/// The layout of a type that is stored as `stored`, unless it is all out of line, and the stored value.
fn transparent(stored: &Stored<'_>) -> (Option<TokenStream>, TokenStream) {
    let (layout, is_plain) = (stored.layout(Direction::Load), stored.adapter.is_none());
    let load = stored.loading(if is_plain { "transparent" } else { "load" });
    (is_plain.then(|| quote!(__savegame::BatchLayout::transparent(&#layout))), quote!(#load(__reader, __at)?))
}

/// An enum's layout, and the value at `__at`.
fn enumeration(model: &Container, variants: &[Variant]) -> (TokenStream, TokenStream) {
    let (name, version) = (model.ident.unraw().to_string(), model.version());
    let is_bare = |variant: &Variant| {
        let Variant { record, removal, .. } = variant;
        record.fields.is_empty() && record.migrations.is_empty() && removal.is_none() && model.helpers.is_empty()
    };
    let found = attempt(&quote!(__savegame::ReadFrom::variant(__at, __reader, #name, #version)));
    let found = quote!(let (__version, __variant, __at) = #found;);
    let read = |variant: &Variant| match model.dropped_in(variant) {
        Some(_) => Default::default(),
        None => Replay::new(model, &variant.record, Some(variant)).read(),
    };
    let (layouts, values): (Vec<_>, Vec<_>) = variants.iter().map(read).unzip();
    if let Some((last, others)) = variants.split_last().filter(|_| variants.iter().all(is_bare)) {
        // With no `Result` in it and no way to fail, the match compiles to nothing.
        let (last, idents, numbers) =
            (&last.ident, others.iter().map(|variant| &variant.ident), 0..others.len() as u32);
        let value = quote!({ #found match __variant { #(#numbers => Self::#idents {},)* _ => Self::#last {} } });
        let layout = enum_layout(&layouts);
        return (quote!(#layout.infallible()), value);
    }
    let (inline, this) = (inlining(), as_batched(model, Direction::Load));
    let arms = variants.iter().zip(values).zip(&layouts).zip(0u32..).map(|(((variant, value), parts), number)| {
        let (ident, name, position) = (&variant.ident, &variant.name.text, number as usize);
        // Its values are taken out of the file's rows before any type reads those.
        if model.dropped_in(variant).is_some() {
            return TokenStream::new();
        }
        if is_bare(variant) {
            return quote!(#number => __savegame::Ok(Self::#ident {}),);
        }
        let start = match model.replaced.is_empty() {
            true => quote!(const { #this::__LAYOUT.variant_start(#position) }),
            false => quote!(0),
        };
        let fields =
            (!parts.is_empty()).then(|| quote!(let mut __fields = __savegame::ReadFrom::variant_fields(__at, #start);));
        quote!(#number => __savegame::in_variant(#name, #inline || { #fields __savegame::Ok({ #value }) }),)
    });
    let loaded = attempt(&quote!(__loaded));
    let value = quote!({
        #found
        let __loaded: __savegame::Result<Self> = match __variant { #(#arms)* _ => __savegame::unreachable() };
        #loaded
    });
    (enum_layout(&layouts), value)
}

/// Loads the type that the whole value was stored as, if the file is that old, or else `current`.
fn replaced(model: &Container, own: &Type, current: TokenStream) -> TokenStream {
    let last = model.replaced.last().expect("the type has been replaced").step.number;
    let types: Vec<&Type> = model.replaced.iter().filter_map(|until| until.ty.as_ref()).chain([own]).collect();
    let load = |ty| {
        let load = Stored::plain(ty).loading("load");
        quote!(__reader.older(|__reader, __at| #load(__reader, __at), __at)?)
    };
    let mut converted = TokenStream::new();
    for (index, until) in model.replaced.iter().enumerate() {
        let (loaded, conversion) = (load(types[index]), expression::conversion(model, until, types[index + 1], ""));
        let old = match index.checked_sub(1).map(|earlier| model.replaced[earlier].step.number) {
            Some(earlier) => quote!(if __version < #earlier { #converted } else { #loaded }),
            None => loaded,
        };
        converted = quote!({ let __old = #old; #conversion });
    }
    let variants = model.variants().iter().map(Some).chain([None]);
    let later_steps = constructors(model).into_iter().zip(variants).filter_map(|((path, record), variant)| {
        let steps = Replay::new(model, record, variant).after_rewrite(last)?;
        let pattern = pattern(&path, &TokenStream::new(), record.saved());
        Some(quote!(#pattern => #steps,))
    });
    quote!({
        let __version = __reader.stored_version(__at);
        if __version < #last {
            let __converted: Self = #converted;
            match __converted { #(#later_steps)* __unchanged => __unchanged }
        } else {
            #current
        }
    })
}
