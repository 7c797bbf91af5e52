//! Naming the functions that store a type, directly or through an adapter.
//!
//! Every mention has the form `<Type as Trait>::item`. If the impl is missing, the errors are then
//! identical, and the compiler shows only one.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Type, parse_quote_spanned};

use crate::model::{Field, Stage};

pub(super) struct Stored<'a> {
    pub(super) ty: &'a Type,
    pub(super) adapter: Option<&'a Type>,
    pub(super) marked: bool,
}

impl<'a> Stored<'a> {
    pub(super) fn today(field: &'a Field) -> Self {
        let ty = field.ty.as_ref().expect("a live field has a type");
        Self { ty, adapter: field.adapter.as_ref(), marked: field.target.is_some() && field.is_live() }
    }

    pub(super) fn in_stage(field: &'a Field, stage: &Stage<'a>) -> Option<Self> {
        match stage.versions.end == crate::model::FOREVER {
            true => Some(Self::today(field)),
            false => Some(Self { ty: stage.ty?, adapter: stage.adapter, marked: false }),
        }
    }

    pub(super) fn plain(ty: &'a Type) -> Self {
        Self { ty, adapter: None, marked: false }
    }

    /// `item` is `saved` or `save`, or with an adapter also `refs`.
    pub(super) fn saving(&self, item: &str) -> TokenStream {
        self.item(item, &quote!(Save), &quote!(SaveAs), &quote!(0))
    }

    /// `item` is `expected`, `load`, `walk` or `walk_shared`, or with an adapter also `refs`.
    pub(super) fn loading(&self, item: &str) -> TokenStream {
        let mark = if self.marked { quote!(__savegame::Marked(0)) } else { quote!(__savegame::Unmarked) };
        self.item(item, &quote!(Load), &quote!(LoadAs), &mark)
    }

    fn item(&self, item: &str, plain: &TokenStream, adapted: &TokenStream, choice: &TokenStream) -> TokenStream {
        let ty = self.ty;
        let Some(adapter) = self.adapter else {
            let item = quote::format_ident!("__{item}");
            return quote!(<#ty as __savegame::#plain>::#item);
        };
        let (mut adapter, item) = (adapter.clone(), quote::format_ident!("{item}"));
        FillBlanks.visit_type_mut(&mut adapter);
        quote!((<#adapter as __savegame::#adapted<#ty, _, _>>::ITEMS.by(#choice).#item))
    }
}

/// Replaces each `_` in an adapter.
struct FillBlanks;

impl VisitMut for FillBlanks {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Infer(blank) => *ty = parse_quote_spanned!(blank.span()=> __savegame::Same),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
