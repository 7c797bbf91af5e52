//! Naming the functions that store a type, directly or through an adapter.
//!
//! Every mention starts with `<Type as Trait>`, at the type's own span. If the impl is missing, the
//! errors are then identical, and the compiler shows only one.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Type, parse_quote_spanned};

use super::direction::Direction;
use super::fragments::attempt;
use super::inlining::{has_only_numbers, inlines_fields};
use crate::model::{Container, Field, Period};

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

    pub(super) fn in_period(field: &'a Field, period: &Period<'a>) -> Option<Self> {
        match period.versions.end == crate::model::FOREVER {
            true => Some(Self::today(field)),
            false => Some(Self { ty: period.ty?, adapter: period.adapter, marked: false }),
        }
    }

    pub(super) fn plain(ty: &'a Type) -> Self {
        Self { ty, adapter: None, marked: false }
    }

    /// `item` is one of `Savable`'s, or with an adapter one of `Saving`'s fields.
    pub(super) fn saving(&self, item: &str) -> TokenStream {
        self.item(item, &quote!(Savable), &quote!(SavingAdapter), &quote!(0))
    }

    /// `item` is one of `Loadable`'s, or with an adapter one of `Loading`'s fields.
    pub(super) fn loading(&self, item: &str) -> TokenStream {
        let mark = if self.marked { quote!(__savegame::Marked(0)) } else { quote!(__savegame::Unmarked) };
        self.item(item, &quote!(Loadable), &quote!(LoadingAdapter), &super::serde_element::reaching(self.adapter, mark))
    }

    /// How it lies in a batch. What goes through an adapter is all out of line.
    pub(super) fn layout(&self, direction: Direction) -> TokenStream {
        match (self.adapter, direction) {
            (Some(_), _) => quote!(__savegame::BatchLayout::OUT_OF_LINE),
            (None, Direction::Save) => self.saving("LAYOUT"),
            (None, Direction::Load) => self.loading("LAYOUT"),
        }
    }

    fn item(&self, item: &str, plain: &TokenStream, adapted: &TokenStream, choice: &TokenStream) -> TokenStream {
        let ty = self.ty;
        let Some(adapter) = self.adapter else {
            return trait_item(ty, &quote!(__savegame::#plain), item);
        };
        let adapter = filled(adapter);
        let (items, item) =
            (trait_item(&adapter, &quote!(__savegame::#adapted<#ty, _, _>), "ITEMS"), format_ident!("{item}"));
        quote!((#items.by(#choice).#item))
    }
}

/// `<Type as Trait>::item`, starting and ending where the type does.
fn trait_item(ty: &Type, trait_path: &TokenStream, item: &str) -> TokenStream {
    let mut spans = ty.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let (open, item) = (quote_spanned!(first=> <), Ident::new(item, spans.last().unwrap_or(first)));
    quote!(#open #ty as #trait_path>::#item)
}

/// An adapter with each `_` replaced.
pub(super) fn filled(adapter: &Type) -> Type {
    let mut adapter = adapter.clone();
    FillBlanks.visit_type_mut(&mut adapter);
    adapter
}

struct FillBlanks;

impl VisitMut for FillBlanks {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Infer(blank) => *ty = parse_quote_spanned!(blank.span()=> __savegame::Same),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}

/// The next field's batch layout, and code that reads it, as an `Option` if it `may_be_absent`.
/// One that is not `stored` as any type is passed over.
pub(super) fn read_field(
    model: &Container,
    stored: Option<&Stored<'_>>,
    name: &str,
    may_be_absent: bool,
    is_part_of_value: bool,
) -> (TokenStream, TokenStream) {
    let Some(stored) = stored else { return (quote!(__savegame::BatchLayout::SKIPPED), next_handle()) };
    // A helper or an old type may hold today's type, and the two layouts cannot each be part of the other.
    if stored.adapter.is_none() && (is_part_of_value || has_only_numbers(stored.ty)) {
        let read = stored.loading(if may_be_absent { "optional" } else { "field" });
        let inline = (!may_be_absent).then(|| inlines_fields(model)).map(|inline| quote!(::<#inline>));
        return (stored.layout(Direction::Load), attempt(&quote!(#read #inline(__reader, &mut __fields, #name))));
    }
    let load = stored.loading("load");
    read_out_of_line(&quote!(#load(__reader, __at)), name, may_be_absent)
}

fn next_handle() -> TokenStream {
    quote!(__savegame::NextField::handle(&mut __fields, __reader))
}

/// The same for a field that `load` reads from `__at`.
pub(super) fn read_out_of_line(load: &TokenStream, name: &str, may_be_absent: bool) -> (TokenStream, TokenStream) {
    let (handle, value) = (next_handle(), quote!(__savegame::in_field(#load, #name)?));
    let value = match may_be_absent {
        true => quote!(match #handle { __savegame::ABSENT => __savegame::None, __at => __savegame::Some(#value) }),
        false => quote!({ let __at = #handle; #value }),
    };
    (quote!(__savegame::BatchLayout::OUT_OF_LINE), value)
}
