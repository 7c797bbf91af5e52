//! The walks that find and remap references.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse_quote;

use super::fragments::{constructors, pattern, variable};
use super::stored::Stored;
use crate::model::{Container, Field};

pub(super) fn items(model: &Container) -> TokenStream {
    let exclusive = body(model, "walk", &quote!(ref mut));
    // A packed struct's fields are only ever copied, and nothing that is `Copy` holds a cell.
    let shared = (!model.packed).then(|| body(model, "walk_shared", &quote!(ref)));
    quote! {
        #[inline]
        fn __walk(&mut self, __walker: &mut __savegame::Walker<'_>) {
            #exclusive
        }

        #[inline]
        fn __walk_shared(&self, __walker: &mut __savegame::Walker<'_>) {
            #shared
        }
    }
}

fn body(model: &Container, item: &str, borrow: &TokenStream) -> TokenStream {
    let is_walked =
        |field: &Field| field.target.is_some() || model.adapter.is_none() && (field.is_stored() || !model.packed);
    let any_field = model.records().iter().any(|record| record.live().any(|(_, field)| is_walked(field)));
    if let Some(adapter) = model.adapter.as_ref().filter(|_| !any_field) {
        let walk = Stored { ty: &parse_quote!(Self), adapter: Some(adapter), marked: false }.loading(item);
        return quote!(#walk(self, __walker););
    }
    let arms = constructors(model).into_iter().map(|(path, record)| {
        let walked = || record.live().filter(|(_, field)| is_walked(field));
        let walks = walked().map(|(index, field)| {
            let (variable, member, ty) = (variable(index, 0), &field.member, &field.ty);
            if !field.is_stored() && field.target.is_none() {
                let item = format_ident!("{item}");
                return quote!({
                    use __savegame::Unwalkable as _;
                    <__savegame::Skipped<#ty>>::#item(#variable, __walker);
                });
            }
            let walk = Stored::today(field).loading(item);
            match model.packed {
                true => quote!(#walk(&mut #variable, __walker); self.#member = #variable;),
                false => quote!(#walk(#variable, __walker);),
            }
        });
        let pattern = pattern(&path, &if model.packed { quote!(mut) } else { borrow.clone() }, walked());
        quote!(#pattern => { #(#walks)* })
    });
    quote!(match *self { #(#arms)* })
}
