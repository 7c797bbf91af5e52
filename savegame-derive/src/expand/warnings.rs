//! What compiles, and is probably a mistake. A derive can warn only by using a deprecated item.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::model::{Container, Record, Until};
use crate::names::Moment;

pub fn warnings(model: &Container) -> TokenStream {
    let mut warnings = TokenStream::new();
    for record in model.records() {
        for (index, field) in record.stored() {
            let retypes = field.untils.iter().filter(|until| retypes_through_adapter(record, index, until));
            for until in retypes.filter(|until| is_touched_before(model, record, index, until.step.number)) {
                let (name, number) = (&field.name.text, until.step.number);
                let note = format!(
                    "steps before {number} see `{name}` with its later type, so an old save can load differently than it \
                     did release by release; write `#[until({number}, ty = OldType)]`, as in `ty = Vec<u8>` for \
                     `with = Vec<As<u8>>`, or if only the adapter changed, add `ty` with the field's own type"
                );
                let used = quote_spanned!(until.adapter.span()=> RetypeWithAs);
                warnings
                    .extend(quote!(const _: () = { #[deprecated(note = #note)] struct RetypeWithAs; let _ = #used; };));
            }
        }
    }
    warnings
}

/// Whether the `until` has an `As` that the field then loses, and no `ty`.
fn retypes_through_adapter(record: &Record, index: usize, until: &Until) -> bool {
    let later = record.fields[index].period_at(until.step.number).and_then(|period| period.adapter);
    until.ty.is_none() && count_proxies(until.adapter.as_ref()) > count_proxies(later)
}

fn count_proxies(adapter: Option<&Type>) -> usize {
    struct Counter(usize);

    impl Visit<'_> for Counter {
        fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
            self.0 += usize::from(segment.ident == "As" && !segment.arguments.to_token_stream().is_empty());
            visit::visit_path_segment(self, segment);
        }
    }

    let mut counter = Counter(0);
    adapter.into_iter().for_each(|adapter| counter.visit_type(adapter));
    counter.0
}

/// Whether any step reads or makes the field's value as it was before version `number`.
fn is_touched_before(model: &Container, record: &Record, index: usize, number: u32) -> bool {
    let field = &record.fields[index];
    let is_read = record.step_expressions().into_iter().any(|(moment, expr)| {
        let is_earlier = moment.step() < number || moment == Moment::Before(number);
        is_earlier && record.uses(expr, moment).iter().any(|used| used.index == index)
    });
    let is_converted = field.untils.iter().any(|until| until.step.number < number && until.ty.is_some());
    let is_given = model.variants().iter().filter_map(|variant| variant.removal.as_ref()).any(|removal| {
        removal.step.number < number
            && field.period_at(removal.step.number).is_some()
            && model.target_of(removal).is_some_and(|target| std::ptr::eq(&target.record, record))
    });
    is_read || is_converted || is_given || matches!(field.since, Some((_, Some(_))))
}
