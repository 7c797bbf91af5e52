//! A type's helpers, which are hidden fields of its struct or of each of its variants.

use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Type;

use super::stored::{Stored, read_field};
use crate::model::{Container, FOREVER, Helper};

/// A stretch of versions in which a helper is stored under one name.
pub(super) struct Stretch<'a> {
    index: usize,
    pub(super) helper: &'a Helper,
    pub(super) name: String,
    pub(super) versions: Range<u32>,
}

/// A helper is named by its position among those that its version has. That survives renaming its
/// type, adding or removing its neighbours, and deleting the attributes that `oldest` retires.
pub(super) fn stretches(model: &Container) -> Vec<Stretch<'_>> {
    let mut edges: Vec<u32> =
        model.helpers.iter().flat_map(|helper| [helper.versions().start, helper.versions().end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut stretches: Vec<Stretch<'_>> = Vec::new();
    for (index, helper) in model.helpers.iter().enumerate() {
        for edge in edges.windows(2).filter(|edge| helper.versions().contains(&edge[0])) {
            let earlier = model.helpers[..index].iter().filter(|other| other.versions().contains(&edge[0]));
            let name = format!("helper#{}", earlier.count() + 1);
            match stretches.last_mut().filter(|last| last.index == index && last.name == name) {
                Some(last) => last.versions.end = edge[1],
                None => stretches.push(Stretch { index, helper, name, versions: edge[0]..edge[1] }),
            }
        }
    }
    stretches
}

fn variable(index: usize) -> Ident {
    format_ident!("__helper{index}")
}

/// The name and the type of each helper that is saved today.
pub(super) fn saved(model: &Container) -> Vec<(String, &Type)> {
    let live = stretches(model).into_iter().filter(|stretch| stretch.versions.end == FOREVER);
    live.filter_map(|stretch| Some((stretch.name, stretch.helper.ty.as_ref()?))).collect()
}

/// Reads the helpers, which follow the other fields, and adds their layouts to `parts`.
pub(super) fn reads(model: &Container, parts: &mut Vec<TokenStream>) -> TokenStream {
    let reads = stretches(model).into_iter().map(|Stretch { index, helper, name, .. }| {
        let (stored, variable) = (helper.ty.as_ref().map(Stored::plain), variable(index));
        let (layout, value) = read_field(model, stored.as_ref(), &name, true, false);
        parts.push(layout);
        match stored {
            Some(_) => {
                quote!(if let __savegame::Some(__value) = #value { #variable = __savegame::Some((__value, #name)); })
            }
            None => quote!(#value;),
        }
    });
    reads.collect()
}

/// What goes before a value's load, and what runs the helpers on `__value` after it.
pub(super) fn around_load(model: &Container) -> (TokenStream, TokenStream) {
    let typed = model.helpers.iter().enumerate().filter_map(|(index, helper)| Some((index, helper.ty.as_ref()?)));
    let (variables, types): (Vec<_>, Vec<_>) = typed.map(|(index, ty)| (variable(index), ty)).unzip();
    let runs = quote!(#(
        if let __savegame::Some((__helper, __name)) = #variables {
            __savegame::run_helper::<#types, Self>(__helper, &mut __value, __reader, __name)?;
        }
    )*);
    (quote!(#(let mut #variables: __savegame::Option<(#types, _)> = __savegame::None;)*), runs)
}
