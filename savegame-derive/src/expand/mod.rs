//! From a checked model to an impl. The output only calls the runtime, which it knows as `__savegame`.

mod bounds;
mod describe;
mod expression;
mod helpers;
mod load;
mod marks;
mod replay;
mod save;
mod stored;
mod walk;
pub mod warnings;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Type;

use crate::model::{Body, Container, Field, Record};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Save,
    Load,
}

impl Direction {
    fn trait_path(self) -> TokenStream {
        match self {
            Self::Save => quote!(__savegame::Save),
            Self::Load => quote!(__savegame::Load),
        }
    }
}

/// The items of a type's impls.
struct Items {
    /// Those of `Save` or `Load`.
    own: TokenStream,
    /// Those of `DerivedSave` or `DerivedLoad`, unless the type is all out of line.
    batched: Option<TokenStream>,
}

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
    Items { own, batched }: &Items,
    beside: &TokenStream,
) -> TokenStream {
    let (ident, runtime, trait_path) = (&model.ident, &model.runtime, direction.trait_path());
    let mut generics = generics.clone();
    if direction == Direction::Load && !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(syn::parse_quote!(Self: 'static));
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

            #beside
        };
    }
}

/// For code that reads or writes a batch's rows. Outside its loop, its offsets would not be constants, and its
/// value would pass through the stack.
fn inlining() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// Whether a type's fields are worth inlining where it has no batch: it names itself, so it never has
/// one, or it is a few numbers, as is common inside such a type.
fn inlines_fields(model: &Container) -> bool {
    let records = model.records();
    let types = || records.iter().flat_map(|record| &record.fields).flat_map(|field| &field.ty);
    let is_own = |ident: &Ident| *ident == model.ident || ident == "Self";
    types().any(|ty| bounds::mentions(quote!(#ty), &is_own)) || types().count() <= 4 && types().all(is_number)
}

/// Whether a type is written as a plain number or a `bool`.
fn is_number(ty: &Type) -> bool {
    const NUMBERS: [&str; 12] = ["bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "f32", "f64"];
    matches!(ty, Type::Path(ty) if NUMBERS.iter().any(|name| ty.path.is_ident(name)))
}

/// `expression?`, in a form that is quicker to compile.
fn attempt(expression: &TokenStream) -> TokenStream {
    quote!(match #expression {
        __savegame::Ok(__value) => __value,
        __savegame::Err(__error) => return __savegame::Err(__error),
    })
}

/// The `BatchLayout` of an enum, from the parts of each variant.
fn enum_layout(variants: &[Vec<TokenStream>]) -> TokenStream {
    let (count, is_bare) = (variants.len(), variants.iter().all(Vec::is_empty));
    let listed =
        variants.iter().filter(|_| !is_bare).map(|parts| quote!(__savegame::BatchLayout::of_variant(&[#(#parts),*])));
    quote!(__savegame::BatchLayout::of_enum(#count, &[#(#listed),*]))
}

/// The variable that holds a field's value, `age` changes of type before its last.
fn variable(index: usize, age: usize) -> Ident {
    format_ident!("__field{index}_{age}", span = Span::call_site())
}

/// The path and the record of the struct, or of each live variant.
fn constructors(model: &Container) -> Vec<(TokenStream, &Record)> {
    match &model.body {
        Body::Struct(record) => vec![(quote!(Self), record)],
        Body::Enum(variants) => {
            let live = variants.iter().filter(|variant| variant.removal.is_none());
            live.map(|variant| (variant_path(&variant.ident), &variant.record)).collect()
        }
    }
}

fn variant_path(ident: &Ident) -> TokenStream {
    quote!(Self::#ident)
}

/// A pattern that binds each of these fields to its `variable`, in the given mode.
fn pattern<'a>(
    path: &TokenStream,
    mode: &TokenStream,
    fields: impl Iterator<Item = (usize, &'a Field)>,
) -> TokenStream {
    let bindings = fields.map(|(index, field)| {
        let (member, variable) = (&field.member, variable(index, 0));
        quote!(#member: #mode #variable,)
    });
    quote!(#path { #(#bindings)* .. })
}
