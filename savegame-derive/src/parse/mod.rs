//! From a type's syntax to its model. A part that cannot be read is reported and left out.

mod attributes;
mod helpers;
mod options;
mod removed;

use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, Generics, Ident, Path, parse_quote};

use crate::errors::Errors;
use crate::model::{Body, Container, Field, Name, Record, Variant};
use attributes::{Attributes, Site};
use options::Parser;

pub fn container(input: &DeriveInput, errors: &Errors) -> Container {
    let parser = Parser { errors };
    let site = if matches!(input.data, Data::Enum(_)) { Site::Enum } else { Site::Struct };
    let mut attributes = parser.attributes(&input.attrs, site);
    let body = match &input.data {
        Data::Struct(data) => Body::Struct(parser.record(&data.fields, &mut attributes)),
        Data::Enum(data) => {
            let mut variants: Vec<_> = data.variants.iter().map(|variant| parser.live_variant(variant)).collect();
            variants.append(&mut attributes.removed_variants);
            Body::Enum(variants)
        }
        Data::Union(data) => {
            errors
                .on(data.union_token, "a union cannot be saved, since nothing says which field it holds; use an enum");
            Body::Struct(Record::default())
        }
    };
    Container {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        runtime: attributes.runtime.unwrap_or_else(|| parse_quote!(::savegame)),
        save_bound: attributes.save_bound,
        load_bound: attributes.load_bound,
        packed: input.attrs.iter().any(is_packed),
        transparent: attributes.transparent,
        serde_element: attributes.serde_element,
        adapter: attributes.adapter,
        remote: attributes.remote.map(|path| with_parameters(path, &input.generics)),
        helpers: attributes.helpers,
        on_load: attributes.on_load,
        oldest: attributes.oldest,
        replaced: attributes.untils,
        body,
    }
}

/// A path that names no parameters has these.
fn with_parameters(path: Path, generics: &Generics) -> Path {
    let (_, parameters, _) = generics.split_for_impl();
    if path.segments.iter().all(|segment| segment.arguments.is_none()) { parse_quote!(#path #parameters) } else { path }
}

fn is_packed(attribute: &Attribute) -> bool {
    let list = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("repr"));
    list.is_some_and(|list| list.tokens.clone().into_iter().any(|token| token.to_string() == "packed"))
}

impl Parser<'_> {
    fn live_variant(&self, variant: &syn::Variant) -> Variant {
        let mut attributes = self.attributes(&variant.attrs, Site::Variant);
        let record = self.record(&variant.fields, &mut attributes);
        attributes.into_variant(&variant.ident, record)
    }

    fn record(&self, fields: &Fields, owner: &mut Attributes) -> Record {
        let before = self.errors.count();
        let live = fields.iter().zip(fields.members()).map(|(field, member)| {
            let name = Name {
                span: field.ident.as_ref().map_or_else(|| field.ty.span(), Ident::span),
                ..Name::of_member(&member)
            };
            Field { member: Some(member), ..self.field(&field.attrs, name, Some(field.ty.clone()), None) }
        });
        let live = live.collect();
        owner.take_record(live, self.errors.count() != before)
    }
}
