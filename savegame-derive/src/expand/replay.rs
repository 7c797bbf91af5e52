//! Replaying the history of a struct or a variant, step by step.
//!
//! A field with history lives in one `Option` for each type that it has had, and moves from each to
//! the next. Any other field is a plain variable, and costs nothing.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, Type};

use super::expression::{self, Origin};
use super::fragments::{variable, variant_path};
use super::helpers;
use super::merging::Merging;
use super::moving::{self, Handover};
use super::stored::{Stored, read_field, read_out_of_line};
use crate::model::{Container, Field, Record, Removal, Step, Variant};
use crate::names::{Moment, Use};

pub(super) struct Replay<'a> {
    model: &'a Container,
    record: &'a Record,
    variant: Option<&'a Variant>,
    /// Each expression that uses fields, in the order of running, and the fields that it uses.
    uses: Vec<(&'a Expr, Vec<Use<'a>>)>,
}

/// Gives each field its first value: the period that it is in, and the value.
type Start<'f> = &'f dyn Fn(usize, &Field) -> Option<(usize, TokenStream)>;

impl<'a> Replay<'a> {
    pub(super) fn new(model: &'a Container, record: &'a Record, variant: Option<&'a Variant>) -> Self {
        let mut expressions = record.step_expressions();
        if let Some(removal) = variant.and_then(|variant| variant.removal.as_ref()) {
            expressions.extend(removal.values.iter().map(|(_, value)| (Moment::Before(removal.step.number), value)));
        }
        let uses = expressions.into_iter().map(|(moment, expr)| (expr, record.uses(expr, moment))).collect();
        Self { model, record, variant, uses }
    }

    /// The layout of each field that the record has ever stored, and statements that read those from
    /// `__fields` and yield today's value.
    pub(super) fn read(&self) -> (Vec<TokenStream>, TokenStream) {
        let (mut parts, mut reads) = (Vec::new(), TokenStream::new());
        for (index, field) in self.record.stored() {
            reads.extend(self.declare(index, field));
            for period in field.periods().into_iter().filter(|_| !field.has_moved()) {
                let stored = Stored::in_period(field, &period);
                let (name, variable) = (&field.name.text, variable(index, period.age));
                let is_kept = field.is_live() && self.variant.is_none_or(|variant| variant.removal.is_none());
                let (layout, value) = match self.merging(index).load(&period) {
                    Some(load) => read_out_of_line(&load, name, self.moves(index)),
                    None => {
                        read_field(self.model, stored.as_ref(), name, self.moves(index), is_kept && period.age == 0)
                    }
                };
                parts.push(layout);
                reads.extend(match (stored, self.moves(index)) {
                    (None, _) => quote!(#value;),
                    (_, true) => {
                        quote!(if let __savegame::Some(__value) = #value { #variable = __savegame::Some(__value); })
                    }
                    (_, false) => quote!(let #variable = #value;),
                });
            }
        }
        let mut reads = moving::around(self.model, self.record, reads);
        reads.extend(helpers::reads(self.model, &mut parts));
        reads.extend(self.steps_after(0));
        (parts, reads)
    }

    /// A block that starts from values as they were in `version`, and yields today's value.
    fn resume(&self, version: u32, start: Start<'_>) -> TokenStream {
        let starts = self.record.stored().map(|(index, field)| match (start(index, field), self.moves(index)) {
            (Some((age, value)), true) => {
                let (declared, variable) = (self.declare(index, field), variable(index, age));
                quote!(let __start = #value; #declared #variable = __savegame::Some(__start);)
            }
            (Some((_, value)), false) => {
                let variable = variable(index, 0);
                quote!(let #variable = #value;)
            }
            (None, _) => self.declare(index, field),
        });
        let (starts, rest): (TokenStream, _) = (starts.collect(), self.steps_after(version));
        quote!({ let __version = #version; #starts #rest })
    }

    /// For a value that the type's own `until` made, a block that runs the steps after it on the
    /// fields that a pattern has bound. `None` if there are no such steps.
    pub(super) fn after_rewrite(&self, version: u32) -> Option<TokenStream> {
        let is_new = |field: &Field| field.first_version() > version;
        let has_steps = self.record.migrations.iter().any(|(step, _)| step.number > version)
            || self.record.saved().any(|(_, field)| is_new(field));
        has_steps.then(|| {
            self.resume(version, &|index, field| {
                (field.is_live() && !is_new(field)).then(|| (0, quote::ToTokens::into_token_stream(variable(index, 0))))
            })
        })
    }

    fn moves(&self, index: usize) -> bool {
        let field = &self.record.fields[index];
        field.has_history() || field.optional.is_some() || self.is_used(index)
    }

    fn is_used(&self, index: usize) -> bool {
        self.uses.iter().flat_map(|(_, uses)| uses).any(|used| used.index == index)
    }

    fn merging(&self, index: usize) -> Merging<'a> {
        let uses = self.uses.iter().flat_map(|(_, uses)| uses).filter(|used| used.index == index);
        let used_at = uses.map(|used| used.period.age).collect();
        Merging { model: self.model, index, field: &self.record.fields[index], used_at }
    }

    /// The field's types, newest first.
    fn types(field: &Field) -> Vec<&Type> {
        let mut periods = field.periods();
        periods.dedup_by_key(|period| period.age);
        periods.iter().filter_map(|period| period.ty).collect()
    }

    fn declare(&self, index: usize, field: &Field) -> TokenStream {
        let types = Self::types(field).into_iter().enumerate().filter(|_| self.moves(index));
        let (variables, types): (Vec<_>, Vec<_>) = types.map(|(age, ty)| (variable(index, age), ty)).unzip();
        let lists = types.iter().enumerate().filter_map(|(age, ty)| self.merging(index).declare(age, ty));
        quote!(#(let mut #variables: __savegame::Option<#types> = __savegame::None;)* #(#lists)*)
    }

    fn take(&self, index: usize, age: usize) -> TokenStream {
        let (field, variable) = (&self.record.fields[index], variable(index, age));
        let (name, ty) = (&field.name.text, Self::types(field)[age]);
        match falls_back(field) {
            true => quote!(#variable.take().unwrap_or_else(|| <#ty as __savegame::Fallback>::fallback())),
            false => quote!(__savegame::need(&mut #variable, #name)?),
        }
    }

    /// Evaluates `expr` with its fields bound. A removed field's last user may consume it.
    fn evaluate(&self, expr: &Expr, ty: Option<&Type>, origin: &Origin<'_>) -> TokenStream {
        let order =
            self.uses.iter().position(|(known, _)| std::ptr::eq(*known, expr)).expect("every expression is listed");
        let (mut takes, mut returns) = (TokenStream::new(), TokenStream::new());
        for Use { ident, index, period } in &self.uses[order].1 {
            let (value, variable) = (self.take(*index, period.age), variable(*index, period.age));
            // The borrow keeps lints quiet, whatever the expression does with the variable.
            takes.extend(quote!(let mut #ident = #value; let _ = &mut #ident;));
            let is_used_later =
                self.uses[order + 1..].iter().flat_map(|(_, uses)| uses).any(|later| later.index == *index);
            let is_kept_for_parent =
                self.variant.is_none() && moving::handover(self.record, *index) == Some(Handover::Whole);
            if self.record.fields[*index].is_live() || is_used_later || is_kept_for_parent {
                returns.extend(quote!(#variable = __savegame::Some(#ident);));
            }
        }
        let value = expression::value(expr, &self.uses[order].1);
        origin.evaluate(&match ty {
            Some(ty) => quote!(#takes let __value: #ty = #value; #returns __savegame::Ok(__value)),
            // A dropped `Result`, or `health * 10` for `health *= 10`, would silently lose the step.
            None => quote!(#takes #[deny(unused_must_use)] { #value; } #returns __savegame::Ok(())),
        })
    }

    fn steps_after(&self, version: u32) -> TokenStream {
        let numbers: BTreeSet<u32> =
            self.record.steps().map(|step| step.number).filter(|&number| number > version).collect();
        let mut code: TokenStream =
            self.record.stored().filter_map(|(index, field)| Self::note_absence(index, field, version)).collect();
        for number in numbers {
            if self.variant.is_none() && version == 0 {
                code.extend(moving::hand_over(self.record, number, |index| self.take(index, 0)));
            }
            code.extend(self.record.stored().filter_map(|(index, field)| self.default(index, field, number)));
            code.extend(self.record.stored().filter_map(|(index, field)| self.conversion(index, field, number)));
            for (_, expr) in self.record.migrations.iter().filter(|(step, _)| step.number == number) {
                let run = self.evaluate(expr, None, &Origin { field: "", attribute: format!("#[migrate({number})]") });
                code.extend(quote!(if __version < #number { #run; }));
            }
        }
        code.extend(match self.variant.and_then(|variant| variant.removal.as_ref()) {
            Some(removal) => self.replacement(removal),
            None => self.construction(),
        });
        code
    }

    /// It asks whether the field is missing, not whether the file is older, which serves lenient loads too.
    fn default(&self, index: usize, field: &Field, number: u32) -> Option<TokenStream> {
        let (_, expr) = field.since.as_ref().filter(|(step, _)| step.number == number)?;
        let types = Self::types(field);
        let (ty, first) = (*types.last()?, variable(index, types.len() - 1));
        let value = match expr {
            Some(expr) => self.evaluate(
                expr,
                Some(ty),
                &Origin { field: &field.name.text, attribute: format!("#[since({number})]") },
            ),
            None => quote!(<#ty as __savegame::Fallback>::fallback()),
        };
        let variables = (0..types.len()).map(|age| variable(index, age));
        let is_wanted = field.removed.map(|Step { number, .. }| quote!(__version < #number &&));
        Some(quote!(if #is_wanted #(#variables.is_none())&&* { #first = __savegame::Some(#value); }))
    }

    /// Notes whether the file lacks an optional field that a step after `version` converts.
    fn note_absence(index: usize, field: &Field, version: u32) -> Option<TokenStream> {
        let types = Self::types(field);
        let is_converted = field.untils.iter().any(|until| until.step.number > version && until.ty.is_some());
        let (is_absent, variables) = (absence(index), (0..types.len()).map(|age| variable(index, age)));
        (falls_back(field) && is_converted && !types.is_empty())
            .then(|| quote!(let #is_absent = #(#variables.is_none())&&*;))
    }

    fn conversion(&self, index: usize, field: &Field, number: u32) -> Option<TokenStream> {
        let until = field.untils.iter().find(|until| until.step.number == number && until.ty.is_some())?;
        let next = field.period_at(number)?;
        let (old, new) = (variable(index, next.age + 1), variable(index, next.age));
        let (old_type, new_type) = until.ty.as_ref().zip(next.ty)?;
        let merged = self.merging(index).conversion(next.age + 1, (old_type, new_type), number);
        let converted = merged.unwrap_or_else(|| expression::conversion(self.model, until, new_type, &field.name.text));
        let convert = quote!(if let __savegame::Some(__old) = #old.take() { #new = __savegame::Some(#converted); });
        if !falls_back(field) {
            return Some(convert);
        }
        // A default that does not convert leaves the field absent, unless a step may have changed it.
        let (is_absent, ty, is_used) = (absence(index), &until.ty, self.is_used(index));
        Some(quote! {
            if #is_absent && __version < #number && #old.is_none() {
                #old = __savegame::MaybeDefault::<#ty>::NEW.value();
            }
            __savegame::convert_optional(#is_absent && !#is_used, || { #convert __savegame::Ok(()) })?;
        })
    }

    /// Builds the variant that a removed one becomes, and goes on with that one's history.
    fn replacement(&self, removal: &Removal) -> TokenStream {
        let (target, number) = (self.model.target_of(removal).expect("the target was checked"), removal.step.number);
        let given = |index: usize| format_ident!("__given{index}");
        let mut code = TokenStream::new();
        let mut ages = vec![None; target.record.fields.len()];
        for (name, expr) in &removal.values {
            let index = target.record.field_named(name, number).expect("the fields were checked");
            let period = target.record.fields[index].period_at(number).expect("the fields were checked");
            let Some(ty) = period.ty else { continue };
            let value = self.evaluate(
                expr,
                Some(ty),
                &Origin { field: &name.text, attribute: format!("#[removed({number})]") },
            );
            let given = given(index);
            code.extend(quote!(let #given = #value;));
            ages[index] = Some(period.age);
        }
        let start = |index: usize, _: &Field| Some((ages[index]?, quote::ToTokens::into_token_stream(given(index))));
        code.extend(Replay::new(self.model, &target.record, Some(target)).resume(number, &start));
        code
    }

    fn construction(&self) -> TokenStream {
        let moved = self.record.saved().filter(|&(index, _)| self.moves(index));
        let (variables, values): (Vec<_>, Vec<_>) =
            moved.map(|(index, _)| (variable(index, 0), self.take(index, 0))).unzip();
        let path = self.variant.map_or_else(|| quote!(Self), |variant| variant_path(&variant.ident));
        let built = construction(&path, self.record);
        quote!(#(let #variables = #values;)* #built)
    }
}

/// Whether the field takes its type's `Default` when a file lacks it.
fn falls_back(field: &Field) -> bool {
    field.optional.is_some() && field.since.is_none()
}

fn absence(index: usize) -> Ident {
    format_ident!("__is_absent{index}")
}

/// Fills the skipped fields, and builds the value from the fields' variables.
pub(super) fn construction(path: &TokenStream, record: &Record) -> TokenStream {
    let skipped = record.live().filter_map(|(index, field)| {
        let (ty, own) = (field.ty.as_ref()?, variable(index, 0));
        let Some(expr) = &field.skip.as_ref()?.1 else {
            return Some(quote!(let #own = <#ty as __savegame::Fallback>::fallback();));
        };
        let uses = record.uses(expr, Moment::Skip(index));
        let (idents, variables): (Vec<_>, Vec<_>) =
            uses.iter().map(|used| (&used.ident, variable(used.index, 0))).unzip();
        let (origin, value) =
            (Origin { field: &field.name.text, attribute: "#[save(skip)]".to_owned() }, expression::value(expr, &uses));
        let evaluated = origin.evaluate(&quote! {
            #(let #idents = #variables;)*
            let __value: #ty = #value;
            __savegame::Ok((__value, #(#idents,)*))
        });
        Some(quote!(let (#own, #(#variables,)*) = #evaluated;))
    });
    let (members, variables): (Vec<_>, Vec<_>) =
        record.live().map(|(index, field)| (&field.member, variable(index, 0))).unzip();
    quote!(#(#skipped)* #path { #(#members: #variables),* })
}
