//! The fields and variants that `#[removed]` lists.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, Member, Result, Token, Type, Visibility, braced, parenthesized, token};

use super::attributes::Site;
use super::options::{Parser, nearest, separator};
use crate::model::{Field, Name, Removal, Step, Variant};

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

fn list<T>(input: ParseStream<'_>, mut item: impl FnMut(usize) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() && !input.peek(Token![..]) {
        items.push(item(items.len())?);
        separator(input)?;
    }
    Ok(items)
}

fn field_name(input: ParseStream<'_>) -> Result<Name> {
    // An error message spells the field `r#type` as `type`, and may be copied.
    let member =
        input.call(Ident::parse_any).map(Member::Named).or_else(|_| input.parse()).map_err(|error| {
            Error::new(error.span(), "expected a field: `name` to skip it, or `name: Type` to use it")
        })?;
    let mut name = Name::of_member(&member);
    if let Some(position) = name.text.strip_prefix('_').filter(|digits| digits.parse::<u32>().is_ok()) {
        name.text = position.to_owned();
    }
    Ok(name)
}

/// `name`, `child.name` or `child.old as name`. Returns the name, and the whole path if it leads into a child.
fn field_path(input: ParseStream<'_>) -> Result<(Name, Vec<Name>)> {
    let mut path = vec![field_name(input)?];
    while input.parse::<Option<Token![.]>>()?.is_some() {
        path.push(field_name(input)?);
    }
    match &path[..] {
        [_, .., _] if input.parse::<Option<Token![as]>>()?.is_some() => Ok((field_name(input)?, path)),
        [_, .., last] => Ok((last.clone(), path)),
        _ => Ok((path.remove(0), Vec::new())),
    }
}

impl Parser<'_> {
    /// The compiler never sees these, so it neither applies a `cfg` nor catches a typo.
    fn pasted_attributes(&self, input: ParseStream<'_>) -> Result<Vec<Attribute>> {
        let attributes = input.call(Attribute::parse_outer)?;
        for name in attributes.iter().filter_map(|attribute| attribute.path().get_ident()) {
            match nearest(&name.to_string(), &["since", "until", "save", "removed", "migrate", "target"]) {
                Some(meant) if name != meant => self.errors.on(name, format_args!("there is no `#[{name}]`; did you mean `#[{meant}]`?")),
                None if name == "cfg" || name == "cfg_attr" => self.errors.on(name, format_args!(
                    "`#[{name}]` has no effect inside `#[removed]`; remove it, and write `#[save(optional)]` on a field that some builds lacked"
                )),
                _ => {}
            }
        }
        Ok(attributes)
    }

    pub(super) fn removed_fields(&self, step: Step, input: ParseStream<'_>) -> Result<Vec<Field>> {
        list(input, |_| {
            let attributes = self.pasted_attributes(input)?;
            let _: Visibility = input.parse()?;
            let (name, moved_from) = field_path(input)?;
            if input.peek(Token![=>]) {
                return Err(input.error("only an enum's `#[removed]` names a replacement; for a renamed field, write `#[until(N, name = \"old\")]` on it"));
            }
            let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
            Ok(Field { moved_from, ..self.field(&attributes, name, ty, Some(step)) })
        })
    }

    /// Each is `name: Type`, a type alone, or `_` or a lowercase name for one that is skipped.
    fn tuple_fields(&self, step: Step, input: ParseStream<'_>) -> Result<Vec<Field>> {
        list(input, |index| {
            let attributes = self.pasted_attributes(input)?;
            let position = Name { text: index.to_string(), span: input.span() };
            let ahead = input.fork();
            let word = ahead.parse::<TokenTree>()?.to_string();
            let is_typed_name = input.peek(Ident) && ahead.peek(Token![:]) && !ahead.peek(Token![::]);
            let is_bare_name = (ahead.is_empty() || ahead.peek(Token![,]))
                && input.peek(Ident)
                && !word.starts_with(char::is_uppercase)
                && !PRIMITIVES.contains(&&*word);
            if !is_typed_name && !is_bare_name {
                let ty = Some(input.parse()?).filter(|ty| !matches!(ty, Type::Infer(_)));
                return Ok(self.field(&attributes, position, ty, Some(step)));
            }
            let name = Name::of(&input.parse()?);
            let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
            Ok(Field { position: Some(position.text), ..self.field(&attributes, name, ty, Some(step)) })
        })
    }

    pub(super) fn removed_variants(&self, step: Step, input: ParseStream<'_>) -> Result<Vec<Variant>> {
        list(input, |_| {
            let mut attributes = self.attributes(&self.pasted_attributes(input)?, Site::Variant);
            let ident: Ident = input.parse()?;
            let (before, inside);
            before = self.errors.count();
            let (fields, open) = if input.peek(token::Paren) {
                parenthesized!(inside in input);
                (self.tuple_fields(step, &inside)?, inside.parse::<Option<Token![..]>>()?.is_some())
            } else if input.peek(token::Brace) {
                braced!(inside in input);
                (self.removed_fields(step, &inside)?, inside.parse::<Option<Token![..]>>()?.is_some())
            } else {
                (Vec::new(), true)
            };
            input.parse::<Token![=>]>().map_err(|_| {
                Error::new(
                    ident.span(),
                    format_args!("say which variant a stored `{ident}` becomes: `{ident} => Other`"),
                )
            })?;
            let (target, values) = match input.parse::<Option<Token![_]>>()? {
                Some(_) => (None, Vec::new()),
                None => replacement(input.parse()?).map(|(target, values)| (Some(target), values))?,
            };
            let record = attributes.take_record(fields, self.errors.count() != before);
            Ok(Variant {
                removal: Some(Removal { step, open, target, values }),
                ..attributes.into_variant(&ident, record)
            })
        })
    }
}

/// A variant's name, and a value for each of its fields.
fn replacement(expr: Expr) -> Result<(Name, Vec<(Name, Expr)>)> {
    let last = |path: &syn::Path| path.segments.last().map(|segment| Name::of(&segment.ident));
    let parts = match &expr {
        Expr::Group(group) => return replacement((*group.expr).clone()),
        Expr::Path(unit) => last(&unit.path).map(|name| (name, Vec::new())),
        Expr::Struct(named) if named.dot2_token.is_none() => {
            let values = named.fields.iter().map(|field| (Name::of_member(&field.member), field.expr.clone()));
            last(&named.path).map(|name| (name, values.collect()))
        }
        Expr::Call(tuple) => {
            let positioned =
                |(index, value): (usize, &Expr)| (Name { text: index.to_string(), span: value.span() }, value.clone());
            let values = tuple.args.iter().enumerate().map(positioned).collect();
            Some((replacement((*tuple.func).clone())?.0, values))
        }
        _ => None,
    };
    parts.ok_or_else(|| {
        Error::new_spanned(
            expr,
            "expected a variant with all its fields, such as `Raw`, `Heal(10)` or `Talk { text, ttl: 0 }`",
        )
    })
}
