//! The impl's where clause.
//!
//! Only the type parameters that stored fields use get bounds. Bounding whole field types would
//! make a recursive generic type's impl depend on itself.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, Ident, PathArguments, Type, TypePath, WherePredicate, parse_quote};

use super::direction::Direction;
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
    let mut finder = Finder {
        ident: &model.ident,
        is_remote: model.remote.is_some(),
        generics: &model.generics,
        direction,
        predicates: Vec::new(),
    };
    let loading = direction == Direction::Load;
    let fields = model.records().into_iter().flat_map(|record| &record.fields);
    for field in fields.filter(|field| loading || field.is_live()) {
        if loading && field.target.is_some() {
            field.ty.iter().for_each(|ty| finder.stored(ty, field.adapter.as_ref()));
        }
        if model.adapter.is_some() {
            continue;
        }
        for period in field.periods().iter().take(if loading { usize::MAX } else { 1 }).filter(|_| field.is_stored()) {
            period.ty.into_iter().for_each(|ty| finder.stored(ty, period.adapter));
        }
        if let Some(ty) = defaulted(field).filter(|_| loading) {
            finder.require(ty, &quote!(__savegame::Default));
        }
    }
    // These bounds also go on the adapter's own impl, where `Self` is another type.
    let own: Type = model.remote.as_ref().map_or_else(|| parse_quote!(Self), |remote| parse_quote!(#remote));
    if let Some(adapter) = &model.adapter {
        finder.stored(&own, Some(adapter));
    }
    for ty in model.replaced.iter().filter(|_| loading).filter_map(|until| until.ty.as_ref()) {
        finder.visit_type(ty);
    }
    for helper in model.helpers.iter().filter(|_| !model.generics.params.is_empty()) {
        finder.predicates.extend(match &helper.ty {
            Some(ty) if loading => Some(parse_quote!(#ty: __savegame::LoadHelper<#own>)),
            Some(ty) if helper.until.is_none() => Some(parse_quote!(#ty: __savegame::SaveHelper<#own>)),
            _ => None::<WherePredicate>,
        });
    }
    finder.predicates
}

/// The type whose `Default` the field may need.
fn defaulted(field: &Field) -> Option<&Type> {
    match (&field.skip, &field.since) {
        (_, Some((_, None))) => field.periods().last()?.ty,
        (Some((_, None)), _) => field.ty.as_ref(),
        (None, None) if field.optional.is_some() => field.ty.as_ref(),
        _ => None,
    }
}

pub(super) fn mentions(tokens: TokenStream, wanted: &dyn Fn(&Ident) -> bool) -> bool {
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

/// A type's name, or else its brackets, and the types inside it.
pub(super) fn parts(ty: &Type) -> (String, Vec<&Type>) {
    match ty {
        Type::Group(inner) => parts(&inner.elem),
        Type::Paren(inner) => parts(&inner.elem),
        Type::Infer(_) => ("_".to_owned(), Vec::new()),
        Type::Tuple(tuple) => ("()".to_owned(), tuple.elems.iter().collect()),
        Type::Array(array) => ("[]".to_owned(), vec![&array.elem]),
        Type::Slice(slice) => ("[]".to_owned(), vec![&slice.elem]),
        Type::Path(path) => path_parts(path),
        _ => Default::default(),
    }
}

fn path_parts(ty: &TypePath) -> (String, Vec<&Type>) {
    let Some(last) = ty.path.segments.last() else { return Default::default() };
    let PathArguments::AngleBracketed(list) = &last.arguments else { return (last.ident.to_string(), Vec::new()) };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    (last.ident.to_string(), types.collect())
}

/// Finds type parameters and their associated types, and what storing them needs.
struct Finder<'a> {
    ident: &'a Ident,
    is_remote: bool,
    generics: &'a Generics,
    direction: Direction,
    predicates: Vec<WherePredicate>,
}

impl Finder<'_> {
    fn require(&mut self, ty: &Type, bound: &TokenStream) {
        if is_generic(ty, self.generics) {
            self.predicates.push(parse_quote!(#ty: #bound));
        }
    }

    /// Follows an adapter's shape down the type's.
    fn stored(&mut self, ty: &Type, adapter: Option<&Type>) {
        let Some(adapter) = adapter else { return self.visit_type(ty) };
        let ((name, adapters), (container, types)) = (parts(adapter), parts(ty));
        match (&*name, self.direction) {
            _ if self.generics.const_params().any(|parameter| parameter.ident == name) => {}
            ("_", _) => self.visit_type(ty),
            // A parameter of a `remote` type that has the same name as its adapter.
            _ if quote!(#ty).to_string() == quote!(#adapter).to_string() => self.visit_type(ty),
            // A `remote` type that holds itself.
            _ if self.is_remote && *self.ident == name => {}
            ("Prune", _) if container.starts_with("Vec") => self.visit_type(ty),
            ("As", _) => adapters.into_iter().for_each(|proxy| self.visit_type(proxy)),
            ("Serde" | "SerdeInOrder", Direction::Save) => self.require(ty, &quote!(__savegame::Serialize)),
            ("Serde" | "SerdeInOrder", Direction::Load) => self.require(ty, &quote!(__savegame::DeserializeOwned)),
            ("SerdeAround", _) if adapters.is_empty() => {}
            // The type holds itself, so its impl cannot depend on its container's.
            ("SerdeAround", _) if mentions(quote!(#adapter), &|ident| ident == self.ident || ident == "Self") => {
                self.require(adapters[0], &quote!('static));
            }
            ("SerdeAround", _) if is_generic(ty, self.generics) => {
                self.predicates.extend(super::serde_element::predicates(ty, adapters[0], self.direction));
            }
            _ if name == container && !adapters.is_empty() => {
                self.collection(&container, &types);
                types.into_iter().zip(adapters).for_each(|(ty, adapter)| self.stored(ty, Some(adapter)));
            }
            _ if mentions(adapter.to_token_stream(), &|ident| ident == "_") => self.visit_type(ty),
            _ if !is_generic(ty, self.generics) => {}
            (_, Direction::Save) => self.predicates.push(parse_quote!(#adapter: __savegame::SaveThrough<#ty>)),
            (_, Direction::Load) => self.predicates.push(parse_quote!(#adapter: __savegame::LoadThrough<#ty>)),
        }
    }

    /// Adds what building a known collection needs, and returns how many of its arguments it stores.
    fn collection(&mut self, name: &str, arguments: &[&Type]) -> Option<usize> {
        let (ordered, hashed) = (quote!(__savegame::Ord), quote!(__savegame::Eq + __savegame::Hash));
        let (stored, key) = match name {
            "PhantomData" | "Targeter" | "Id" | "SafeRef" | "CacheRef" => return Some(0),
            "BTreeSet" | "BinaryHeap" => (1, ordered),
            "BTreeMap" => (2, ordered),
            "HashSet" | "IndexSet" => (1, hashed),
            "HashMap" | "IndexMap" => (2, hashed),
            _ => return None,
        };
        if self.direction == Direction::Load {
            arguments.first().into_iter().for_each(|ty| self.require(ty, &key));
            let hasher = quote!(__savegame::BuildHasher + __savegame::Default);
            arguments.get(stored).into_iter().for_each(|ty| self.require(ty, &hasher));
        }
        Some(stored)
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let is_parameter = match &ty.qself {
            Some(qself) => is_generic(&qself.ty, self.generics),
            None => {
                ty.path.leading_colon.is_none()
                    && self.generics.type_params().any(|parameter| ty.path.segments[0].ident == parameter.ident)
            }
        };
        if is_parameter {
            let trait_path = self.direction.trait_path();
            return self.predicates.push(parse_quote!(#ty: #trait_path));
        }
        let (name, arguments) = path_parts(ty);
        // Shared objects are told apart by their type's identity.
        if matches!(&*name, "Rc" | "Arc" | "Weak") {
            arguments.iter().for_each(|shared| self.require(shared, &quote!('static)));
        }
        match self.collection(&name, &arguments) {
            Some(stored) => arguments.into_iter().take(stored).for_each(|argument| self.visit_type(argument)),
            None => visit::visit_type_path(self, ty),
        }
    }
}
