//! The rules that a model must keep. Each points at the offending tokens and states the fix.

use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use crate::errors::Errors;
use crate::model::{Body, Container, Field, Helper, Name, Record, Removal, Until, Variant};
use crate::names::{Moment, Variables, replaces};

pub fn container(model: &Container, errors: &Errors) {
    element_is_a_value(model, errors);
    if model.is_alias() {
        return alias_has_no_history(model, errors);
    }
    model.replaced.iter().for_each(|until| conversion_has_a_source(until, errors));
    model.helpers.iter().for_each(|helper| helper_has_a_life(helper, errors));
    for record in model.records() {
        let before = errors.count();
        for field in &record.fields {
            skipped_field_is_not_stored(field, errors);
            steps_are_in_order(field, errors);
            merge_takes_two_values(field, errors);
            moved_field_has_a_holder(record, field, errors);
            moved_field_follows_its_holder(record, field, errors);
            field.untils.iter().for_each(|until| conversion_has_a_source(until, errors));
        }
        // The remaining rules would only repeat, in other words, what is already reported.
        if errors.count() == before && !record.incomplete {
            field_names_are_unique(record, errors);
            expressions_are_well_formed(record, errors);
            steps_survive_a_rewrite(model, record, errors);
        }
    }
    variant_names_are_unique(model, errors);
    for variant in model.variants() {
        if let Some(removal) = &variant.removal {
            history_ends_at_removal(variant, removal, errors);
            replacement_is_complete(model, variant, removal, errors);
        }
    }
}

/// A `remote` type is only an adapter, so no container holds one.
fn element_is_a_value(model: &Container, errors: &Errors) {
    if let Some(element) = model.serde_element.as_ref().filter(|_| model.remote.is_some()) {
        errors.at(element.span, "a `remote` type cannot be a `serde_element`; wrap the other crate's type in a struct of your own, and put `serde_element` on that");
    }
}

/// A transparent or adapted type leaves no trace in the schema, so no version can be stored for it.
fn alias_has_no_history(model: &Container, errors: &Errors) {
    let option = if model.transparent.is_some() { "transparent" } else { "with" };
    for step in model.steps() {
        errors.at(step.span, format_args!(
            "a type with `#[save({option})]` has no history of its own; put this change on the type that it is stored as, or on the fields that hold it"
        ));
    }
    for helper in model.helpers.iter().filter(|helper| helper.since.or(helper.until).is_none()) {
        errors.at(helper.span, format_args!(
            "a type with `#[save({option})]` has no fields of its own to store a helper among; remove `{option}` or the helper"
        ));
    }
    let fields = || model.records().into_iter().flat_map(|record| &record.fields);
    for span in fields().filter_map(|field| field.optional) {
        errors.at(
            span,
            format_args!("a type with `#[save({option})]` stores no fields that could be absent; remove `optional`"),
        );
    }
    match (model.transparent, &model.adapter, &model.body) {
        (Some(span), Some(_), _) => {
            errors.at(span, "`transparent` and `with` each say how the type is stored; keep one")
        }
        (Some(span), None, Body::Enum(_)) => {
            errors.at(span, "only a struct can be `transparent`; for an enum, use `#[save(with = As<Proxy>)]`")
        }
        (Some(span), None, Body::Struct(record)) if record.saved().count() != 1 => {
            errors.at(span, "a `transparent` struct stores exactly one field; mark any others `#[save(skip)]`");
        }
        (Some(_), None, Body::Struct(record)) => {
            record.fields.iter().for_each(|field| merge_takes_two_values(field, errors));
            expressions_are_well_formed(record, errors);
        }
        (None, _, _) => {
            for span in fields().flat_map(|field| field.skip.iter().map(|skip| skip.0).chain(storage_options(field))) {
                errors.at(span, "the type's adapter stores the whole value, so this has no effect; remove it");
            }
        }
    }
}

/// A helper is added, then removed, and needs its type for as long as it is saved.
fn helper_has_a_life(helper: &Helper, errors: &Errors) {
    match (helper.since, helper.until) {
        (_, None) if helper.ty.is_none() => errors.at(
            helper.span,
            "`_` stands for a helper that was removed; say in which version: `helper(_, until = 2)`",
        ),
        (Some(since), Some(until)) if until.number <= since.number => errors.at(
            until.span,
            format_args!(
                "this helper was added in version {0}, so it can only have been removed later; write a number above {0}",
                since.number
            ),
        ),
        _ => {}
    }
}

/// `convert` turns the old type into the next, so there has to be an old type.
fn conversion_has_a_source(until: &Until, errors: &Errors) {
    match (&until.convert, &until.ty) {
        (Some(convert), None) => {
            errors.on(convert, "`convert` needs the old type: add `ty = Old`; to change only a value, use `#[migrate]`")
        }
        (Some(Expr::Closure(closure)), _) if !matches!(closure.inputs.len(), 1 | 2) => {
            errors.on(closure, "a `convert` closure is `|old| ...` or `|old, cx| ...`");
        }
        (Some(literal @ Expr::Lit(_)), _) => {
            errors.on(literal, "`convert` takes a function's path, without quotes, or a closure")
        }
        _ => {}
    }
}

/// Attributes about how a field is stored would be silently ignored on one that is not.
fn skipped_field_is_not_stored(field: &Field, errors: &Errors) {
    let Some((skip, _)) = &field.skip else { return };
    if let Some(removed) = field.removed {
        return errors.at(
            *skip,
            format_args!(
                "a skipped field was never stored, so it needs no `#[removed({}, ...)]`; leave it out",
                removed.number
            ),
        );
    }
    let name = &field.name.text;
    for step in field.since.iter().map(|(step, _)| step).chain(field.untils.iter().map(|until| &until.step)) {
        errors.at(step.span, format_args!("a skipped field has no history; if it was once stored, write `#[removed(N, {name})]` on its type instead"));
    }
    for span in field.optional.into_iter().chain(storage_options(field)) {
        errors.at(span, "this says how the field is stored, and `skip` says that it is not; keep one");
    }
}

fn storage_options(field: &Field) -> impl Iterator<Item = Span> {
    field.adapter.iter().map(Spanned::span).chain(field.merge.as_ref().map(Spanned::span))
}

fn merge_takes_two_values(field: &Field, errors: &Errors) {
    if let Some(Expr::Closure(closure)) = &field.merge
        && closure.inputs.len() != 2
    {
        errors.on(closure, "a `merge` closure is `|total, more| ...`, and changes `total` in place");
    }
}

/// The field is taken from the stored child, so a step that replaces the child has to see to the field too.
fn moved_field_follows_its_holder(record: &Record, field: &Field, errors: &Errors) {
    let (Some(holder), Some(removed)) = (record.holder_of(field), field.removed) else { return };
    for (moment, expr) in record.step_expressions().into_iter().filter(|(moment, _)| moment.step() < removed.number) {
        let uses = record.uses(expr, moment);
        let replaced = uses.iter().find(|used| used.index == holder && replaces(expr, &used.ident));
        if let Some(child) =
            replaced.filter(|_| !uses.iter().any(|used| std::ptr::eq(&record.fields[used.index], field)))
        {
            let (child, name) = (&child.ident, &field.name.text);
            errors.at(child.span(), format_args!(
                "this step replaces `{child}`, whose `{name}` has since moved to this type; set `{name}` in this step too"
            ));
        }
    }
}

/// A child's field is stored by the child, which this type has to load.
fn moved_field_has_a_holder(record: &Record, field: &Field, errors: &Errors) {
    let (Some(holder), Some(step)) = (field.moved_from.first(), field.removed) else { return };
    let (name, before) = (&holder.text, step.number - 1);
    if field.ty.is_none() {
        errors.at(field.name.span, "say which type the child's field has, as in `map.generated: bool`");
    }
    for span in field.untils.iter().map(|until| until.step.span).chain(storage_options(field)).chain(field.target) {
        errors.at(span, "the child stores this field; write this in the child's own `#[removed]`");
    }
    let problem = match record.holder_of(field).map(|index| &record.fields[index]) {
        None => format!("there is no stored field `{name}` in version {before}; start with the name that it had then"),
        Some(found) if found.ty.is_none() => {
            format!("`{name}` is removed without a type, so it is never read; write `{name}: Type` in `#[removed]`")
        }
        Some(_) => String::new(),
    };
    if !problem.is_empty() {
        errors.at(holder.span, problem);
    }
    let is_rival = |other: &Field| {
        !std::ptr::eq(other, field)
            && other.is_stored()
            && other.periods().iter().any(|period| {
                period.name.text == field.name.text
                    && overlap(&period.versions, &(field.first_version()..step.number)).is_some()
            })
    };
    if record.fields.iter().any(is_rival) {
        let (own, path) =
            (&field.name.text, field.moved_from.iter().map(|name| &*name.text).collect::<Vec<_>>().join("."));
        errors.at(field.name.span, format_args!(
            "another field is named `{own}` before version {0}; if it is new, write `#[since({0})]` on it, or else write `{path} as old_{own}`",
            step.number
        ));
    }
}

/// A field is added, then changed, then removed.
fn steps_are_in_order(field: &Field, errors: &Errors) {
    let (name, first) = (&field.name.text, field.first_version());
    for step in field.untils.iter().map(|until| until.step) {
        if step.number <= first {
            errors.at(step.span, format_args!("`{name}` was added in version {first}, so it can only have changed later; write a number above {first}"));
        } else if let Some(removed) =
            field.removed.map(|removed| removed.number).filter(|&removed| step.number >= removed)
        {
            errors.at(step.span, format_args!("`{name}` was removed in version {removed}, so it can only have changed earlier; write a number below {removed}"));
        }
    }
    if let (Some((since, _)), Some(removed)) = (&field.since, field.removed)
        && since.number >= removed.number
    {
        errors.at(
            since.span,
            format_args!(
                "`{name}` was removed in version {0}, so it must have been added earlier; write a number below {0}",
                removed.number
            ),
        );
    }
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> Option<u32> {
    Some(a.start.max(b.start)).filter(|&first| first < a.end.min(b.end))
}

/// Stored fields are matched by name, so at any version a name means one field.
fn field_names_are_unique(record: &Record, errors: &Errors) {
    let mut claims: Vec<_> = record.stored().flat_map(|(_, field)| field.periods()).collect();
    claims.sort_by_key(|period| std::cmp::Reverse(period.versions.end));
    for (index, period) in claims.iter().enumerate() {
        let mut rivals = claims[..index].iter().filter(|other| other.name.text == period.name.text);
        if let Some(version) = rivals.find_map(|other| overlap(&period.versions, &other.versions)) {
            let (name, end) = (&period.name.text, period.versions.end);
            errors.at(period.name.span, format_args!(
                "two fields are stored as `{name}` in version {version}; if the other took the name later, write `#[since({end})]` or `#[until({end}, name = \"...\")]` on it"
            ));
        }
    }
}

/// A name that a variant gave up beats one taken up later, which leaves only ties ambiguous.
fn variant_names_are_unique(model: &Container, errors: &Errors) {
    let names = model.variant_names();
    for (index, (_, name, versions)) in names.iter().enumerate() {
        if versions.end != crate::model::FOREVER
            && names[..index].iter().any(|(_, other, until)| other.text == name.text && until.end == versions.end)
        {
            errors.at(
                name.span,
                format_args!(
                    "two variants are stored as `{}` before version {}; keep one of the two claims",
                    name.text, versions.end
                ),
            );
        }
    }
}

fn expressions_are_well_formed(record: &Record, errors: &Errors) {
    let skips =
        record.live().filter_map(|(index, field)| Some((Moment::Skip(index), field.skip.as_ref()?.1.as_ref()?)));
    for (moment, expr) in record.step_expressions().into_iter().chain(skips) {
        expression_is_well_formed(record, expr, moment, errors);
    }
}

/// Left to the compiler, a field's name from another version is "not found", with no hint why.
fn expression_is_well_formed(record: &Record, expr: &Expr, moment: Moment, errors: &Errors) {
    if let Expr::Closure(closure) = expr
        && closure.inputs.len() != 1
    {
        return errors
            .on(closure, "write the expression alone, or as `|cx| ...`; it sees the fields as local variables");
    }
    if matches!((moment, expr), (Moment::After(_), Expr::Path(_) | Expr::Lit(_))) {
        return errors.on(expr, "this does nothing; write code that changes the fields, such as `fix(&mut health)`");
    }
    let variables = Variables::of(expr);
    for ident in variables.read.iter().filter(|ident| !variables.declared.contains(ident)) {
        let problem = match record.resolve(ident, moment) {
            _ if ident == "self" => Some(
                "there is no `self` yet; the fields are local variables, so write `health` for `self.health`"
                    .to_owned(),
            ),
            Some(found) if found.period.ty.is_none() => Some(format!(
                "`{ident}` is removed without a type, so it is never read; write `{ident}: Type` in `#[removed]`"
            )),
            Some(_) => None,
            None => record.fields.iter().find_map(|field| why_unseen(field, ident, moment)),
        };
        problem.into_iter().for_each(|problem| errors.on(ident, problem));
    }
}

/// `None` if the field never had this name.
fn why_unseen(field: &Field, ident: &Ident, moment: Moment) -> Option<String> {
    field.periods().iter().find(|period| field.answers_to(period, ident))?;
    let (version, when) = match moment {
        Moment::Before(step) => (step - 1, format!("before step {step}")),
        Moment::After(step) => (step, format!("in step {step}")),
        Moment::Skip(_) => (moment.step() - 1, "today".to_owned()),
    };
    Some(match (field.period_at(version), field.removed) {
        _ if !field.is_stored() => {
            format!("`{ident}` is skipped, and has no value yet; use stored fields here, or do this in `on_load`")
        }
        (Some(period), _) => {
            format!("there is no `{ident}` {when}: the field's name is then `{}`; write that", period.name.text)
        }
        (None, Some(removed)) if removed.number <= version => {
            format!(
                "there is no `{ident}` {when}: it was removed in version {0}; use it in step {0} at the latest",
                removed.number
            )
        }
        (None, _) => format!(
            "there is no `{ident}` {when}: it is added in version {0}; use it in `#[migrate({0}, ...)]` or a later step",
            field.first_version()
        ),
    })
}

/// A type's own `until` yields today's fields, on which later steps run. Those steps cannot have a
/// field that has since been removed or retyped.
fn steps_survive_a_rewrite(model: &Container, record: &Record, errors: &Errors) {
    let Some(rewrite) = model.replaced.last().map(|until| until.step.number) else { return };
    if record.live().next().is_none() && matches!(model.body, Body::Enum(_)) {
        return;
    }
    for (moment, expr) in record.step_expressions().into_iter().filter(|(moment, _)| moment.step() > rewrite) {
        for used in record.uses(expr, moment) {
            let field = &record.fields[used.index];
            if field.first_version() <= rewrite && (used.period.age > 0 || !field.is_live()) {
                errors.on(&used.ident, format_args!(
                    "the type's `#[until({rewrite}, ...)]` converts to today's fields, which lack `{}` as this step sees it; \
                     keep the type as it was before this step under another name, and add `#[until({}, ty = ThatName)]`",
                    used.ident,
                    moment.step(),
                ));
            }
        }
    }
}

fn history_ends_at_removal(variant: &Variant, removal: &Removal, errors: &Errors) {
    let end = removal.step.number;
    let own =
        variant.record.migrations.iter().map(|(step, _)| step).chain(variant.renames.iter().map(|(step, _)| step));
    for step in own.filter(|step| step.number >= end) {
        errors.at(
            step.span,
            format_args!(
                "`{}` was removed in version {end}, so it can only have changed earlier; write a number below {end}",
                variant.ident
            ),
        );
    }
}

/// The replacement is the variant as it was at that step, with every field that it had then.
fn replacement_is_complete(model: &Container, variant: &Variant, removal: &Removal, errors: &Errors) {
    let (Some(Name { text: name, span }), step) = (&removal.target, removal.step.number) else { return };
    let Some(target) = model.target_of(removal) else {
        return errors
            .at(*span, format_args!("there is no variant `{name}` in version {step}; name one that there is"));
    };
    if target.record.incomplete || variant.record.incomplete || model.dropped_in(target).is_some() {
        return;
    }
    let report = |span: Span, problem: String| errors.at(span, problem);
    for (index, (given, value)) in removal.values.iter().enumerate() {
        if removal.values[..index].iter().any(|(earlier, _)| earlier.text == given.text) {
            report(given.span, format!("`{}` is given twice; remove one", given.text));
        } else if target.record.field_named(given, step).is_none() {
            report(
                given.span,
                format!(
                    "`{name}` stores no field `{}` in version {step}; give the fields that it had then, and later steps will apply",
                    given.text
                ),
            );
        }
        expression_is_well_formed(&variant.record, value, Moment::Before(step), errors);
    }
    let needs_value = |field: &Field| field.ty.is_some() && (field.optional.is_none() || field.since.is_some());
    for (index, field) in target.record.stored().filter(|(_, field)| needs_value(field)) {
        let is_given = removal.values.iter().any(|(given, _)| target.record.field_named(given, step) == Some(index));
        if let Some(period) = field.period_at(step).filter(|_| !is_given) {
            report(
                *span,
                format!("`{name}` has a field `{}` in version {step}; give it a value here", period.name.text),
            );
        }
    }
}
