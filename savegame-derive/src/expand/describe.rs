//! The constant descriptions from which the runtime builds schemas and plans.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;
use syn::ext::IdentExt;

use super::bounds;
use super::fragments::own_type;
use super::helpers::{self, Stretch};
use super::moving;
use super::stored::Stored;
use crate::model::{Body, Container, Field, Record, Until};

fn steps(record: &Record) -> TokenStream {
    let numbers = record.migrations.iter().map(|(step, _)| step.number);
    quote!(&[#(#numbers),*])
}

fn derived(model: &Container, kind: &TokenStream, description: &TokenStream) -> TokenStream {
    let own = own_type(model);
    quote!(__savegame::#kind::Derived(__savegame::type_id::<#own>(), const { &#description }))
}

/// A type that is stored as `inner`.
pub(super) fn alias(model: &Container, kind: &TokenStream, inner: &TokenStream) -> TokenStream {
    let own = own_type(model);
    let named = quote!(__savegame::#kind::Named(__savegame::Name::Type(__savegame::type_name::<#own>), #inner));
    quote!(__savegame::#kind::Alias(__savegame::type_id::<#own>(), || #named))
}

pub(super) fn saved(model: &Container) -> TokenStream {
    let (name, own, version) = (model.ident.unraw().to_string(), own_type(model), model.version());
    let body = match &model.body {
        Body::Struct(record) => {
            let record = saved_record(model, record);
            quote!(Struct(#record))
        }
        Body::Enum(variants) => {
            let live = variants.iter().filter(|variant| variant.removal.is_none());
            let (names, records): (Vec<_>, Vec<_>) =
                live.map(|variant| (&variant.name.text, saved_record(model, &variant.record))).unzip();
            quote!(Enum(&[#((#names, #records)),*]))
        }
    };
    derived(
        model,
        &quote!(Saved),
        &quote!(__savegame::SavedType { name: #name, rust_name: __savegame::type_name::<#own>, version: #version, body: __savegame::SavedBody::#body }),
    )
}

fn saved_record(model: &Container, record: &Record) -> TokenStream {
    let own = record.saved().map(|(_, field)| (field.name.text.clone(), Stored::today(field)));
    let hidden = helpers::saved(model).into_iter().map(|(name, ty)| (name, Stored::plain(ty)));
    let fields = own.chain(hidden).map(|(name, stored)| {
        let saved = stored.saving("saved");
        quote!((#name, #saved))
    });
    let steps = steps(record);
    quote!(__savegame::SavedRecord { fields: &[#(#fields),*], steps: #steps })
}

pub(super) fn expected(model: &Container) -> TokenStream {
    let (name, own, version) = (model.ident.unraw().to_string(), own_type(model), model.version());
    let oldest = model.oldest.map_or(1, |step| step.number);
    let replaced = model.replaced.iter().filter_map(|until| {
        let (number, expected) = (until.step.number, Stored::plain(until.ty.as_ref()?).loading("expected"));
        Some(quote!((#number, #expected)))
    });
    let body = match &model.body {
        Body::Struct(record) => {
            let record = expected_record(model, record, None);
            quote!(Struct(#record))
        }
        Body::Enum(variants) => {
            let names = model.variant_names().into_iter().map(|(index, name, versions)| {
                let (index, name, start, end) = (index as u32, &name.text, versions.start, versions.end);
                quote!(__savegame::VariantName { name: #name, versions: #start..#end, variant: #index })
            });
            let records = variants.iter().map(|variant| match model.dropped_in(variant) {
                Some(step) => quote!(__savegame::dropped_variant(#step)),
                None => expected_record(model, &variant.record, variant.removal.as_ref().map(|removal| removal.open)),
            });
            quote!(Enum(&[#(#names),*], &[#(#records),*]))
        }
    };
    let description = quote! {
        __savegame::ExpectedType { name: #name, rust_name: __savegame::type_name::<#own>, version: #version, oldest: #oldest, replaced: &[#(#replaced),*], body: __savegame::ExpectedBody::#body }
    };
    derived(model, &quote!(Expected), &description)
}

fn absence(field: &Field) -> TokenStream {
    match (field.optional, &field.since) {
        (Some(_), _) => quote!(Always),
        (None, Some(_)) => quote!(WhenLenient),
        (None, None) => quote!(Never),
    }
}

/// `open` is given for a removed variant, whose old steps need not be repeated unless it has any.
fn expected_record(model: &Container, record: &Record, open: Option<bool>) -> TokenStream {
    let fields = record.stored().filter(|(_, field)| !field.has_moved()).flat_map(|(_, field)| {
        let absence = absence(field);
        field.periods().into_iter().map(move |period| {
            let position = field.position.iter().filter(|_| period.name.text == field.name.text);
            let is_until = |until: &Until| {
                until.step.number >= period.versions.end && (until.ty.is_some() || until.adapter.is_some())
            };
            let is_retyped = field.removed.is_some() || field.untils.iter().any(is_until);
            let names: Vec<_> = position.chain([&period.name.text]).collect();
            expected_field(
                &names,
                &field.name.text,
                &period.versions,
                Stored::in_period(field, &period),
                &absence,
                is_retyped,
            )
        })
    });
    let fields = fields.chain(expected_helpers(model));
    let steps = steps(record);
    let steps = if open.is_some() && record.migrations.is_empty() { quote!(None) } else { quote!(Some(#steps)) };
    let open = open.unwrap_or(false);
    let moved = moving::describe_moved(model, record, absence);
    let removed = if matches!(model.body, Body::Struct(_)) { moving::describe_removed(record) } else { quote!(&[]) };
    quote!(__savegame::ExpectedRecord { fields: &[#(#fields),*], steps: __savegame::#steps, open: #open, moved: #moved, removed: #removed, dropped_in: __savegame::None })
}

/// The function that describes what is stored. Where that goes through serde, it also tells the lock file of
/// the types that do, among `held`.
pub(super) fn shape(stored: &Stored<'_>, held: &[&Type]) -> TokenStream {
    let (expected, mut types) = (stored.loading("expected"), Vec::new());
    held.iter().for_each(|ty| stored.adapter.into_iter().for_each(|adapter| bridged(ty, adapter, &mut types)));
    if types.is_empty() {
        return expected;
    }
    quote!(|| {
        use __savegame::NotLoaded as _;
        __savegame::Expected::Named(__savegame::Name::Bridged(const { &[#(<__savegame::OwnHistory<#types>>::EXPECTED),*] }), #expected)
    })
}

/// Adds each type that is spelt at a `Serde` in the adapter, or inside such a type.
fn bridged<'a>(ty: &'a Type, adapter: &Type, found: &mut Vec<&'a Type>) {
    let ((name, adapters), (container, types)) = (bounds::parts(adapter), bounds::parts(ty));
    if name == container && !adapters.is_empty() {
        types.into_iter().zip(adapters).for_each(|(ty, adapter)| bridged(ty, adapter, found));
    } else if bounds::mentions(quote!(#adapter), &|ident| ident == "Serde" || ident == "SerdeInOrder")
        && name != "SerdeAround"
    {
        spelt(ty, found);
    }
}

fn spelt<'a>(ty: &'a Type, found: &mut Vec<&'a Type>) {
    found.push(ty);
    // A constant parses as a type, and only its capitals give it away.
    let is_constant = |ty: &Type| {
        let (name, parts) = bounds::parts(ty);
        parts.is_empty() && !name.contains(char::is_lowercase)
    };
    bounds::parts(ty).1.into_iter().filter(|part| !is_constant(part)).for_each(|part| spelt(part, found));
}

fn expected_field(
    names: &[&String],
    last_name: &str,
    versions: &Range<u32>,
    stored: Option<Stored<'_>>,
    absence: &TokenStream,
    is_retyped: bool,
) -> TokenStream {
    let Range { start, end } = versions;
    let shape = stored.map(|stored| shape(&stored, &[stored.ty]));
    let shape = shape.map_or_else(|| quote!(None), |shape| quote!(Some(#shape)));
    quote! {
        __savegame::ExpectedField { names: &[#(#names),*], last_name: #last_name, versions: #start..#end, shape: __savegame::#shape, absence: __savegame::Absence::#absence, is_retyped: #is_retyped }
    }
}

/// An `ExpectedField` for each stretch of each helper.
fn expected_helpers(model: &Container) -> Vec<TokenStream> {
    let field = |Stretch { helper, name, versions, .. }: Stretch<'_>| {
        let absence = if helper.since.is_some() { quote!(WhenLenient) } else { quote!(Never) };
        let stored = helper.ty.as_ref().map(Stored::plain);
        expected_field(&[&name], &name, &versions, stored, &absence, helper.until.is_some())
    };
    helpers::stretches(model).into_iter().map(field).collect()
}
