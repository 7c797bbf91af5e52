//! The items of `Load`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Type, parse_quote};

use super::replay::{self, Replay};
use super::stored::Stored;
use super::{constructors, describe, expression, helpers, pattern, variable, walk};
use crate::model::{Body, Container, Variant};

pub(super) fn items(model: &Container) -> TokenStream {
    let own: Type = parse_quote!(Self);
    let alias = |stored: &Stored<'_>| {
        let (expected, load, ty) = (stored.loading("expected"), stored.loading("load"), stored.ty);
        let version = if stored.adapter.is_some() { quote!(1) } else { quote!(<#ty as __savegame::Load>::__VERSION) };
        (version, describe::alias(&quote!(Expected), &expected), quote!(#load(__reader, __at)?))
    };
    let derived = |value| {
        let version = model.version();
        (quote!(#version), describe::expected(model), or_replaced(model, &own, value))
    };
    let (version, expected, value) = match (&model.adapter, &model.body) {
        (Some(adapter), _) => alias(&Stored { ty: &own, adapter: Some(adapter), marked: false }),
        (None, Body::Struct(record)) if model.transparent.is_some() => {
            let (index, field) = record.saved().next().expect("a transparent struct has one stored field");
            let (version, expected, inner) = alias(&Stored::today(field));
            let (variable, built) = (variable(index, 0), replay::construction(&quote!(Self), record));
            (version, expected, quote!({ let #variable = #inner; #built }))
        }
        (None, Body::Struct(record)) => derived(Replay::new(model, record, None).load_stored()),
        (None, Body::Enum(variants)) => derived(variant(model, variants, quote!(variant), quote!(__at))),
    };
    let on_load = model.on_load.as_ref().map(|hook| {
        // A written type makes a wrong signature a plain mismatch, which shows the right one.
        quote! {
            let __hook: fn(&mut Self, &mut __savegame::LoadContext<'_>) -> __savegame::Result<()> = #hook;
            __savegame::on_load(&mut __value, &mut __reader.context, __hook)?;
        }
    });
    let (walks, (declare_helpers, run_helpers)) = (walk::items(model), helpers::around_load(model));
    let inline =
        if is_tiny(model) { quote!(#[cfg_attr(not(debug_assertions), inline(always))]) } else { quote!(#[inline]) };
    let inline_alone = if is_tiny(model) { inline.clone() } else { super::inline_unless_large(model) };
    let body = |value: TokenStream| {
        quote! {
            __reader.enter()?;
            #declare_helpers
            let mut __value: Self = #value;
            #run_helpers
            #on_load
            __reader.leave();
            __savegame::Ok(__value)
        }
    };
    let stage = staged(model).map(|(stages, value)| {
        let body = body(value);
        let parameters = model.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
            GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
            GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
        });
        quote! {
            #[inline]
            fn __stage(
                __stage: &mut __savegame::Stage<'_, '_>,
                __at: __savegame::Handle,
            ) -> impl __savegame::Staged<Self> + use<#(#parameters),*> {
                use __savegame::Unstageable as _;
                #stages
                __savegame::staged(#inline move |__reader, __row| { #body })
            }
        }
    });
    let body = body(value);
    quote! {
        #stage

        const __VERSION: __savegame::u32 = #version;

        fn __expected() -> __savegame::Expected {
            #expected
        }

        #inline_alone
        fn __load(__reader: &mut __savegame::Reader<'_>, __at: __savegame::Handle) -> __savegame::Result<Self> {
            #body
        }

        #walks
    }
}

/// Statements that stage the type's columns, and the value in `__row`. Without these, values are
/// loaded one by one.
fn staged(model: &Container) -> Option<(TokenStream, TokenStream)> {
    if model.adapter.is_some() || !model.replaced.is_empty() {
        return None;
    }
    match &model.body {
        Body::Struct(record) if model.transparent.is_some() => {
            let (index, field) = record.saved().next().filter(|(_, field)| field.adapter.is_none())?;
            let (stage, variable) = (Stored::today(field).staging(), variable(index, 0));
            let built = replay::construction(&quote!(Self), record);
            Some((
                quote!(let __build = #stage(__stage, __at);),
                quote!({ let #variable = __build(__reader, __row)?; #built }),
            ))
        }
        Body::Struct(record) => Some(Replay::new(model, record, None).load_staged()),
        Body::Enum(variants) => is_tiny(model).then(|| {
            (
                quote!(let __tags = __stage.tags(__at);),
                variant(model, variants, quote!(tagged), quote!(__at, __tags(__row))),
            )
        }),
    }
}

/// A few numbers, with or without a tag. Returning one through memory takes longer than loading it.
fn is_tiny(model: &Container) -> bool {
    const NUMBERS: [&str; 12] = ["bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "f32", "f64"];
    let is_number = |ty: &Type| matches!(ty, Type::Path(ty) if NUMBERS.iter().any(|name| ty.path.is_ident(name)));
    match &model.body {
        Body::Struct(record) => {
            record.fields.len() <= 4 && record.fields.iter().flat_map(|field| &field.ty).all(is_number)
        }
        Body::Enum(variants) => {
            let fields = || variants.iter().flat_map(|variant| &variant.record.fields);
            fields().count() <= 4 && fields().flat_map(|field| &field.ty).all(is_number)
        }
    }
}

/// `find` is the reader's method that finds the variant, with its first `arguments`.
fn variant(model: &Container, variants: &[Variant], find: TokenStream, arguments: TokenStream) -> TokenStream {
    let (name, version) = (model.ident.unraw().to_string(), model.version());
    let is_bare = |variant: &Variant| {
        let Variant { record, removal, .. } = variant;
        record.fields.is_empty() && record.migrations.is_empty() && removal.is_none() && model.helpers.is_empty()
    };
    let found = quote!(let (__variant, __at) = __reader.#find(#arguments, #name, #version)?;);
    if !variants.is_empty() && variants.iter().all(is_bare) {
        // With no `Result` in it, and a last arm that never returns, the match compiles to nothing.
        let (idents, numbers) = (variants.iter().map(|variant| &variant.ident), 0..variants.len() as u32);
        return quote!({ #found match __variant { #(#numbers => Self::#idents {},)* _ => __savegame::never() } });
    }
    let inline = is_tiny(model).then(|| quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
    let arms = variants.iter().zip(0u32..).map(|(variant, number)| {
        let (ident, name) = (&variant.ident, &variant.name.text);
        if is_bare(variant) {
            return quote!(#number => __savegame::Ok(Self::#ident {}),);
        }
        let value = Replay::new(model, &variant.record, Some(variant)).load_stored();
        quote!(#number => __savegame::in_variant(#name, #inline || __savegame::Ok(#value)),)
    });
    quote!({
        #found
        let __loaded: __savegame::Result<Self> = match __variant { #(#arms)* _ => __savegame::unreachable() };
        __loaded?
    })
}

/// Loads the type that the whole value was stored as, if the file is that old, or else `current`.
fn or_replaced(model: &Container, own: &Type, current: TokenStream) -> TokenStream {
    let Some(last) = model.replaced.last().map(|until| until.step.number) else { return current };
    let types: Vec<&Type> = model.replaced.iter().filter_map(|until| until.ty.as_ref()).chain([own]).collect();
    let load = |ty| {
        let load = Stored::plain(ty).loading("load");
        quote!(__reader.older(|__reader, __at| #load(__reader, __at), __at)?)
    };
    let mut converted = TokenStream::new();
    for (index, until) in model.replaced.iter().enumerate() {
        let (loaded, conversion) = (load(types[index]), expression::conversion(until, types[index + 1], ""));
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
        let &[__version] = __reader.entry::<1>(__at);
        if __version < #last {
            let __converted: Self = #converted;
            match __converted { #(#later_steps)* __unchanged => __unchanged }
        } else {
            #current
        }
    })
}
