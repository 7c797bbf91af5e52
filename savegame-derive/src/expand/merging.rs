//! A map with `merge`, through its history.
//!
//! `merge` takes the values of the field's last type. So the entries of an older map wait in a list, in their
//! stored order and with their equal keys, until they have been converted to that.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Type;

use super::stored::filled;
use super::{bounds, expression};
use crate::model::{Container, FOREVER, Field, Period};

pub(super) struct Merging<'a> {
    pub(super) model: &'a Container,
    pub(super) index: usize,
    pub(super) field: &'a Field,
    /// The ages at which a step uses the field, and so needs a real map.
    pub(super) used_at: Vec<usize>,
}

fn is_spelt_as_map(ty: &Type) -> bool {
    let (name, parts) = bounds::parts(ty);
    name.ends_with("Map") && parts.len() >= 2
}

impl Merging<'_> {
    fn list(&self, age: usize) -> Ident {
        format_ident!("__entries{}_{age}", self.index)
    }

    /// Whether the type of this age converts entry by entry, to one whose keys may be equal.
    fn converts_entries(&self, age: usize) -> bool {
        let retypes = self.field.untils.iter().rev().filter(|until| until.ty.is_some());
        let Some(until) = age.checked_sub(1).and_then(|younger| retypes.into_iter().nth(younger)) else { return false };
        self.field.merge.is_some()
            && until.convert.is_none()
            && until.ty.as_ref().is_some_and(is_spelt_as_map)
            && (age == 1 || self.is_listed(age - 1))
    }

    fn is_listed(&self, age: usize) -> bool {
        self.converts_entries(age) && !self.used_at.contains(&age)
    }

    pub(super) fn declare(&self, age: usize, ty: &Type) -> Option<TokenStream> {
        let list = self.list(age);
        self.is_listed(age).then(|| quote!(let mut #list: __savegame::EntryList<#ty> = __savegame::Default::default();))
    }

    /// A call that loads the map at `__at`, unless this period has nothing to do with merging.
    pub(super) fn load(&self, period: &Period<'_>) -> Option<TokenStream> {
        let (merge, ty) = self.field.merge.as_ref().zip(period.ty)?;
        let hides_entries = |adapter: &Type| !is_spelt_as_map(adapter) && !matches!(adapter, Type::Infer(_));
        if period.versions.end != FOREVER && period.adapter.is_some_and(hides_entries) {
            return None;
        }
        let adapter = period.adapter.map_or_else(|| syn::parse_quote!(__savegame::Same), filled);
        let (merge, list) = (expression::merge(merge), self.list(period.age));
        match period.age {
            0 => Some(quote!(__savegame::load_merging::<#ty, #adapter, _>(__reader, __at, #merge))),
            age => self
                .is_listed(age)
                .then(|| quote!(__savegame::load_entries::<#ty, #adapter, _>(__reader, __at, &mut #list))),
        }
    }

    /// Converts `__old`, which has this age, and the entries that wait with it.
    pub(super) fn conversion(&self, age: usize, (old, new): (&Type, &Type), number: u32) -> Option<TokenStream> {
        let merge = expression::merge(self.field.merge.as_ref().filter(|_| self.converts_entries(age))?);
        let (list, next) = (self.list(age), self.list(age - 1));
        let waiting = if self.is_listed(age) { quote!(#list) } else { quote!(__savegame::Default::default()) };
        let (owner, name, origin) =
            (self.model.ident.to_string(), &self.field.name.text, format!("#[until({number})]"));
        let ways = expression::ways(&[old, new]);
        let entries = quote!(__savegame::convert_entries::<#old, #new, _, _, _>(__old, &mut #waiting, #ways, __reader, #name, #origin)?);
        Some(match age {
            1 => {
                quote!({ let __entries = #entries; __savegame::merge_entries::<#new>(__entries, __reader, #owner, #name, #merge)? })
            }
            _ => quote!({ #next = #entries; <#new as __savegame::Default>::default() }),
        })
    }
}
