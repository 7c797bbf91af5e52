//! Fields that move from a child to its parent. The child hands the value over as it removes the field, if the
//! plan says that a parent wants it.

use proc_macro2::TokenStream;
use quote::quote;

use super::fragments::variable;
use super::inlining::has_only_numbers;
use crate::model::{Container, Field, Record};
use crate::names::only_borrows;

/// How a struct can part with a removed field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Handover {
    /// Its own steps leave the value in place.
    Whole,
    /// The step that removes it uses it too.
    Cloned,
    /// An earlier step may have consumed it.
    Impossible,
}

pub(super) fn handover(record: &Record, index: usize) -> Option<Handover> {
    let field = &record.fields[index];
    let (removed, _) = field.removed.zip(field.ty.as_ref())?;
    let last_use = record.step_expressions().into_iter().rev().find_map(|(moment, expr)| {
        Some((moment.step(), expr, record.uses(expr, moment).into_iter().find(|used| used.index == index)?))
    });
    Some(match last_use {
        None => Handover::Whole,
        Some((step, ..)) if step >= removed.number => Handover::Cloned,
        Some((_, expr, used)) if used.period.ty.is_some_and(has_only_numbers) || only_borrows(expr, &used.ident) => {
            Handover::Whole
        }
        Some(_) => Handover::Impossible,
    })
}

/// The removed fields that have a type, by their position in the description.
fn removed(record: &Record) -> impl Iterator<Item = (usize, (usize, &Field, Handover))> {
    record.stored().filter_map(|(index, field)| Some((index, field, handover(record, index)?))).enumerate()
}

/// Hands over the fields that step `number` removes. `take` yields a field's value.
pub(super) fn hand_over(record: &Record, number: u32, take: impl Fn(usize) -> TokenStream) -> TokenStream {
    let due = removed(record).filter(|(_, (_, field, _))| field.removed.is_some_and(|step| step.number == number));
    let handovers = due.filter_map(|(position, (index, Field { ty, .. }, how))| {
        let (value, variable) = (take(index), variable(index, 0));
        let give = match how {
            Handover::Whole => quote!(__reader.hand_over(__wanted, __value);),
            Handover::Cloned => quote! {
                use __savegame::NotClone as _;
                if let __savegame::Some(__clone) = <__savegame::MaybeClone<#ty>>::CLONE {
                    __reader.hand_over(__wanted, __clone(&__value));
                }
                #variable = __savegame::Some(__value);
            },
            Handover::Impossible => return None,
        };
        Some(quote! {
            if let __savegame::Some(__wanted) = __savegame::ReadFrom::wanted(__at, __reader, #position) {
                let __value = #value;
                #give
            }
        })
    });
    handovers.collect()
}

/// What a load knows a moved field by, and calls it in errors.
fn label(model: &Container, field: &Field) -> String {
    field.moved_from.iter().fold(model.ident.to_string(), |label, name| format!("{label}.{}", name.text))
}

/// Collects what the children hand over while `reads` runs.
pub(super) fn around(model: &Container, record: &Record, reads: TokenStream) -> TokenStream {
    let moved = record.stored().filter(|(_, field)| field.has_moved());
    let (variables, labels): (Vec<_>, Vec<_>) =
        moved.map(|(index, field)| (variable(index, 0), label(model, field))).unzip();
    if variables.is_empty() {
        return reads;
    }
    quote! {
        let __earlier = __reader.handed_over();
        #reads
        #(if let __savegame::Some(__value) = __reader.receive(__earlier, #labels) { #variables = __savegame::Some(__value); })*
    }
}

/// A `MovedField` for each field that comes from a child.
pub(super) fn describe_moved(model: &Container, record: &Record, absence: fn(&Field) -> TokenStream) -> TokenStream {
    let periods_before = |end: usize| -> usize {
        let own = record.stored().filter(|&(index, field)| index < end && !field.has_moved());
        own.map(|(_, field)| field.periods().len()).sum()
    };
    let moved = record.stored().filter_map(|(_, field)| {
        let (holder, start, end) = (record.holder_of(field)?, field.first_version(), field.removed?.number);
        let (first, past, label) = (periods_before(holder), periods_before(holder + 1), label(model, field));
        let (path, ty, absence) = (field.moved_from[1..].iter().map(|name| &name.text), &field.ty, absence(field));
        Some(quote!(__savegame::MovedField {
            label: #label, holder: #first..#past, path: &[#(#path),*], versions: #start..#end,
            ty: __savegame::identify::<#ty>, absence: __savegame::Absence::#absence, routing: __savegame::Routing::NEW,
        }))
    });
    quote!(&[#(#moved),*])
}

/// A `RemovedField` for each field that a parent could ask a struct for.
pub(super) fn describe_removed(record: &Record) -> TokenStream {
    let fields = removed(record).map(|(_, (_, field, how))| {
        let (name, ty, step) = (&field.name.text, &field.ty, field.removed.map(|step| step.number));
        let handover = match how {
            Handover::Whole => quote!(__savegame::Handover::Possible),
            Handover::Cloned => quote!({
                use __savegame::NotClone as _;
                if <__savegame::MaybeClone<#ty>>::CLONE.is_some() { __savegame::Handover::Possible } else { __savegame::Handover::NeedsClone }
            }),
            Handover::Impossible => quote!(__savegame::Handover::Consumed),
        };
        quote!(__savegame::RemovedField { name: #name, step: #step, ty: __savegame::identify::<#ty>, handover: #handover })
    });
    quote!(&[#(#fields),*])
}
