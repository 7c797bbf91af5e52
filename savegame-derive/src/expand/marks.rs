//! The checks that need types: `#[target]` where it belongs, and the version of a replaced type.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Lifetime, PathArguments, PathSegment, Type, parse_quote};

use super::bounds::is_generic;
use super::direction::Direction;
use super::inlining::is_number;
use super::stored::Stored;
use crate::model::{Container, Field};

pub(super) fn checks(model: &Container, direction: Direction) -> TokenStream {
    let fields = model.records().into_iter().flat_map(|record| record.live()).map(|(_, field)| field);
    let checked = fields.filter(|field| field.target.is_some() || field.is_stored() && model.adapter.is_none());
    let marks = checked.filter_map(|field| mark(model, field, direction));
    let replaced = model.replaced.iter().filter(|_| direction == Direction::Load).filter_map(|until| {
        let (ty, number) = (outside_impl(model, until.ty.as_ref()?)?, until.step.number);
        Some(check("IsOlder", until.step.span, &quote!(<__savegame::LoadFacts<#ty>>::VERSION < #number)))
    });
    let checks: TokenStream = marks.chain(replaced).collect();
    match checks.is_empty() {
        true => checks,
        false => quote! {
            use __savegame::Unknown as _;
            #checks
        },
    }
}

/// These need no mark under any usual meaning, and checking them would only cost build time. A game's own
/// type of such a name is walked all the same, so a mark that is missing there changes nothing.
fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plain),
        Type::Array(array) => is_plain(&array.elem),
        Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            let PathSegment { ident, arguments } = &path.path.segments[0];
            match arguments {
                PathArguments::AngleBracketed(inner) if ident == "Vec" || ident == "Option" => {
                    inner.args.iter().all(|inner| matches!(inner, GenericArgument::Type(inner) if is_plain(inner)))
                }
                _ => is_number(ty) || path.path.is_ident("String"),
            }
        }
        _ => false,
    }
}

fn mark(model: &Container, field: &Field, direction: Direction) -> Option<TokenStream> {
    let stored = Stored::today(field);
    if field.target.is_none() && stored.adapter.is_none() && is_plain(stored.ty) {
        return None;
    }
    let ty = outside_impl(model, stored.ty)?;
    let refs = match (stored.adapter, direction) {
        (None, Direction::Save) => quote!(<__savegame::SaveFacts<#ty>>::REFS),
        (None, Direction::Load) => quote!(<__savegame::LoadFacts<#ty>>::REFS),
        (Some(adapter), Direction::Save) => {
            Stored { ty: &ty, adapter: Some(&outside_impl(model, adapter)?), ..stored }.saving("refs")
        }
        (Some(adapter), Direction::Load) => {
            Stored { ty: &ty, adapter: Some(&outside_impl(model, adapter)?), ..stored }.loading("refs")
        }
    };
    Some(match field.target {
        Some(span) => check("NeedsTarget", span, &quote!(#refs.allows_mark())),
        None if matches!(field.member, Some(syn::Member::Named(_))) => {
            check("NeedsNoTarget", field.name.span, &quote!(#refs.needs_no_mark()))
        }
        None => check("NeedsNoTarget", stored.ty.span(), &quote!(#refs.needs_no_mark())),
    })
}

fn check(rule: &str, span: Span, passes: &TokenStream) -> TokenStream {
    let rule = quote::format_ident!("{rule}");
    let outcome = quote_spanned!(span=> __savegame::Check<{ #passes }>);
    quote!(<#outcome as __savegame::#rule>::HOLDS;)
}

/// The type as it can be written outside the impl, unless it depends on a parameter.
fn outside_impl(model: &Container, ty: &Type) -> Option<Type> {
    let mut ty = Some(ty).filter(|ty| !is_generic(ty, &model.generics))?.clone();
    Concrete(model).visit_type_mut(&mut ty);
    Some(ty)
}

struct Concrete<'a>(&'a Container);

impl VisitMut for Concrete<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.0.generics.lifetimes().any(|parameter| parameter.lifetime == *lifetime) {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    }

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if let Some(remote) = self.0.remote.as_ref().filter(|_| path.is_ident("Self")) {
            *path = remote.clone();
        } else if let Some(first) = path.segments.first_mut().filter(|first| first.ident == "Self") {
            let (ident, lifetimes) = (&self.0.ident, self.0.generics.lifetimes().map(|_| quote!('static)));
            *first = parse_quote!(#ident<#(#lifetimes),*>);
        }
        visit_mut::visit_path_mut(self, path);
    }
}
