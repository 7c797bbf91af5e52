//! Loading a value's rest into it, once it has been built from its lanes.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

use super::expression::takes_context;
use super::stored::Stored;
use super::{Direction, attempt, is_number, pattern, variable, variant_path};
use crate::model::{Body, Container, Field, Record};

/// Whether the type has to be loaded whole before it is built. Which of its fields have a rest is
/// not known here: those that an expression looks at are marked one by one.
pub(super) fn is_eager(model: &Container) -> bool {
    let needs_context = |record: &&Record| {
        let skips = record.live().filter_map(|(_, field)| field.skip.as_ref()?.1.as_ref());
        let mut values = record.step_expressions().into_iter().map(|(_, expr)| expr).chain(skips);
        let mut conversions = record.fields.iter().flat_map(|field| &field.untils).flat_map(|until| &until.convert);
        values.any(|expr: &Expr| takes_context(expr, 0)) || conversions.any(|expr| takes_context(expr, 1))
    };
    model.packed
        || !model.helpers.is_empty()
        || model.variants().iter().any(|variant| variant.removal.is_some())
        || model.records().iter().any(needs_context)
}

/// Statements that load the rest of each field of `self` from `__row`.
pub(super) fn fields(model: &Container) -> TokenStream {
    let own = quote!(<Self as __savegame::Load>::__STAGING);
    let loaded = match &model.body {
        Body::Struct(record) if model.transparent.is_some() => {
            let (_, field) = record.saved().next().expect("a transparent struct has one stored field");
            let (member, load) = (&field.member, Stored::today(field).loading("rest"));
            quote!(#load(&mut self.#member, __reader, __row.inside(0)))
        }
        Body::Struct(record) => {
            let (pattern, loads) = record_rest(&quote!(Self), record);
            return quote!(let #pattern = *self; let __fields = &mut __row.checked(#own.size()).inside(0); #loads);
        }
        Body::Enum(variants) => {
            let with_fields = variants.iter().enumerate().filter(|(_, variant)| with_rest(&variant.record).count() > 0);
            let arms = with_fields.map(|(number, variant)| {
                let ((pattern, loads), name) =
                    (record_rest(&variant_path(&variant.ident), &variant.record), &variant.name.text);
                quote!(#pattern => __savegame::in_variant(#name, || {
                    let __fields = &mut __row.checked(#own.size()).skip(const { #own.variant_start(#number) });
                    #loads
                    __savegame::Ok(())
                }),)
            });
            quote!(match *self { #(#arms)* _ => __savegame::Ok(()) })
        }
    };
    let done = attempt(&quote!(__loaded));
    quote!(let __loaded: __savegame::Result<()> = #loaded; #done;)
}

/// The fields that may have a rest, as far as their types' names tell.
fn with_rest(record: &Record) -> impl Iterator<Item = (usize, &Field)> {
    record.saved().filter(|(_, field)| !field.ty.as_ref().is_some_and(is_number))
}

/// A pattern that binds the record's fields, and statements that load their rests from `__fields`.
fn record_rest(path: &TokenStream, record: &Record) -> (TokenStream, TokenStream) {
    let mut loads = TokenStream::new();
    for (index, field) in record.stored() {
        for stage in field.stages() {
            let stored = Stored::in_stage(field, &stage).filter(|stored| stored.adapter.is_none());
            let staging =
                stored.as_ref().map_or(quote!(__savegame::Staging::WHOLE), |stored| stored.staging(Direction::Load));
            let Some(stored) = stored.filter(|stored| field.is_live() && stage.age == 0 && !is_number(stored.ty))
            else {
                loads.extend(quote!(*__fields = __fields.skip(#staging.size());));
                continue;
            };
            let (load, value, name) = (stored.loading("field_rest"), variable(index, 0), &field.name.text);
            let may_be_absent = field.has_history() || field.optional.is_some();
            loads.extend([attempt(&quote!(#load(#value, __reader, __fields, #may_be_absent, #name))), quote!(;)]);
        }
    }
    (pattern(path, &quote!(ref mut), with_rest(record)), loads)
}
