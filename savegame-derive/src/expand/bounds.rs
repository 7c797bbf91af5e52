//! The impl's where clause.
//!
//! Only the type parameters that stored fields use get bounds. Bounding whole field types would
//! make a recursive generic type's impl depend on itself.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Generics, Ident, Type, TypePath, WherePredicate, parse_quote};

use super::Direction;
use crate::model::{Container, Field};

pub(super) fn generics(model: &Container, direction: Direction) -> Generics {
    let written = match direction {
        Direction::Save => &model.save_bound,
        Direction::Load => &model.load_bound,
    };
    let mut generics = model.generics.clone();
    let predicates = written.clone().unwrap_or_else(|| inferred(model, direction));
    generics.make_where_clause().predicates.extend(predicates);
    generics
}

fn inferred(model: &Container, direction: Direction) -> Vec<WherePredicate> {
    let mut finder = Finder { generics: &model.generics, found: Vec::new(), shared: Vec::new() };
    let mut predicates: Vec<WherePredicate> = Vec::new();
    let loading = direction == Direction::Load;
    let fields = model.records().into_iter().flat_map(|record| &record.fields);
    for field in fields.filter(|field| loading || field.is_live()) {
        if loading && field.target.is_some() {
            field.ty.iter().filter(|_| field.adapter.is_none()).for_each(|ty| finder.visit_type(ty));
        }
        if model.adapter.is_some() {
            continue;
        }
        let stages = field.stages();
        for stage in stages.iter().take(if loading { usize::MAX } else { 1 }).filter(|_| field.is_stored()) {
            let Some(ty) = stage.ty else { continue };
            match stage.adapter {
                Some(adapter) if is_serde(adapter) && is_generic(ty, &model.generics) => {
                    predicates.push(match direction {
                        Direction::Save => parse_quote!(#ty: __savegame::Serialize),
                        Direction::Load => parse_quote!(#ty: __savegame::DeserializeOwned),
                    })
                }
                Some(adapter) if !mentions(adapter.to_token_stream(), &|ident| ident == "_") => {}
                _ => finder.visit_type(ty),
            }
        }
        if let Some(ty) = defaulted(field).filter(|ty| loading && is_generic(ty, &model.generics)) {
            predicates.push(parse_quote!(#ty: __savegame::Default));
        }
    }
    model
        .replaced
        .iter()
        .filter(|_| loading)
        .filter_map(|until| until.ty.as_ref())
        .for_each(|ty| finder.visit_type(ty));
    for helper in model.helpers.iter().filter(|_| !model.generics.params.is_empty()) {
        match &helper.ty {
            Some(ty) if loading => predicates.push(parse_quote!(#ty: __savegame::LoadHelper<Self>)),
            Some(ty) if helper.until.is_none() => predicates.push(parse_quote!(#ty: __savegame::SaveHelper<Self>)),
            _ => {}
        }
    }
    predicates.extend(finder.shared.iter().map(|ty| -> WherePredicate { parse_quote!(#ty: 'static) }));
    let trait_path = direction.trait_path();
    predicates.extend(finder.found.iter().map(|ty| -> WherePredicate { parse_quote!(#ty: #trait_path) }));
    predicates
}

fn is_serde(adapter: &Type) -> bool {
    matches!(adapter, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Serde"))
}

/// The type whose `Default` the field may need.
fn defaulted(field: &Field) -> Option<&Type> {
    match (&field.skip, &field.since) {
        (_, Some((_, None))) => field.stages().last()?.ty,
        (Some((_, None)), _) => field.ty.as_ref(),
        (None, None) if field.optional.is_some() => field.ty.as_ref(),
        _ => None,
    }
}

fn mentions(tokens: TokenStream, wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => wanted(&ident),
        TokenTree::Group(group) => mentions(group.stream(), wanted),
        _ => false,
    })
}

/// Whether a type depends on a type or const parameter.
pub(super) fn is_generic(ty: &Type, generics: &Generics) -> bool {
    let parameters: Vec<&Ident> =
        generics.type_params().map(|p| &p.ident).chain(generics.const_params().map(|p| &p.ident)).collect();
    !parameters.is_empty() && mentions(ty.to_token_stream(), &|ident| ident == "Self" || parameters.contains(&ident))
}

/// Finds type parameters, and their associated types.
struct Finder<'a> {
    generics: &'a Generics,
    found: Vec<TypePath>,
    /// Shared objects are told apart by their type's identity, which needs `'static`.
    shared: Vec<TypePath>,
}

impl Visit<'_> for Finder<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let segments = &ty.path.segments;
        let is_parameter = match &ty.qself {
            Some(qself) => is_generic(&qself.ty, self.generics),
            None => {
                ty.path.leading_colon.is_none()
                    && self.generics.type_params().any(|parameter| segments[0].ident == parameter.ident)
            }
        };
        let is_shared = segments.last().is_some_and(|last| SHARED.iter().any(|name| last.ident == name));
        if is_shared && is_generic(&Type::Path(ty.clone()), self.generics) {
            self.shared.push(ty.clone());
        }
        if is_parameter {
            self.found.push(ty.clone());
        } else if segments.last().is_none_or(|last| !NAME_ONLY.iter().any(|name| last.ident == name)) {
            // A map's hasher is not stored.
            let kept = segments.last().and_then(|last| stored_arguments(&last.ident));
            match (kept, segments.last().map(|last| &last.arguments)) {
                (Some(kept), Some(syn::PathArguments::AngleBracketed(list))) => {
                    list.args.iter().take(kept).for_each(|argument| self.visit_generic_argument(argument));
                }
                _ => visit::visit_type_path(self, ty),
            }
        }
    }
}

/// Types that store nothing of their parameter.
const NAME_ONLY: &[&str] = &["PhantomData", "Targeter", "Id", "SafeRef", "CacheRef"];

const SHARED: &[&str] = &["Rc", "Arc", "Weak"];

fn stored_arguments(container: &Ident) -> Option<usize> {
    match &*container.to_string() {
        "HashMap" | "IndexMap" => Some(2),
        "HashSet" | "IndexSet" => Some(1),
        _ => None,
    }
}
