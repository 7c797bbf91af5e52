//! The walk that finds and remaps references.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::stored::Stored;
use super::{constructors, pattern, variable};
use crate::model::{Container, Field};

pub(super) fn body(model: &Container) -> TokenStream {
    let is_walked = |field: &Field| field.target.is_some() || field.is_stored() && model.adapter.is_none();
    let any_field = model.records().iter().any(|record| record.live().any(|(_, field)| is_walked(field)));
    if let Some(adapter) = model.adapter.as_ref().filter(|_| !any_field) {
        let walk = Stored { ty: &parse_quote!(Self), adapter: Some(adapter), marked: false }.loading("walk");
        return quote!(#walk(self, __walker););
    }
    let arms = constructors(model).into_iter().map(|(path, record)| {
        let walked = || record.live().filter(|(_, field)| is_walked(field));
        let walks = walked().map(|(index, field)| {
            let (walk, variable, member) = (Stored::today(field).loading("walk"), variable(index, 0), &field.member);
            match model.packed {
                true => quote!(#walk(&mut #variable, __walker); self.#member = #variable;),
                false => quote!(#walk(#variable, __walker);),
            }
        });
        let pattern = pattern(&path, &if model.packed { quote!(mut) } else { quote!(ref mut) }, walked());
        quote!(#pattern => { #(#walks)* })
    });
    quote!(match *self { #(#arms)* })
}
