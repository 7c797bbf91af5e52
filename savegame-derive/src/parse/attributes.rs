//! The attributes of one type, variant or field.

use proc_macro2::{Span, TokenStream};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, Ident, LitStr, Meta, Path, Result, Token, Type, WherePredicate, parenthesized,
    parse_quote_spanned,
};

use super::options::{Parser, number, separator, step, unknown, value};
use crate::model::{Field, Helper, Name, Record, SerdeElement, Step, Until, Variant};

/// What an attribute is written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Struct,
    Enum,
    Variant,
    Field,
}

const FIELD_OPTIONS: &[&str] = &["skip", "optional", "with", "serde", "merge"];
const TYPE_OPTIONS: &[&str] =
    &["transparent", "with", "remote", "oldest", "on_load", "helper", "bound", "crate", "serde_element"];

#[derive(Default)]
pub(super) struct Attributes {
    pub(super) since: Option<(Step, Option<Expr>)>,
    pub(super) untils: Vec<Until>,
    pub(super) migrations: Vec<(Step, Expr)>,
    pub(super) removed_fields: Vec<Field>,
    pub(super) removed_variants: Vec<Variant>,
    pub(super) target: Option<Span>,
    pub(super) skip: Option<(Span, Option<Expr>)>,
    pub(super) optional: Option<Span>,
    pub(super) merge: Option<Expr>,
    pub(super) adapter: Option<Type>,
    pub(super) transparent: Option<Span>,
    pub(super) remote: Option<Path>,
    pub(super) serde_element: Option<SerdeElement>,
    pub(super) helpers: Vec<Helper>,
    pub(super) on_load: Option<Expr>,
    pub(super) oldest: Option<Step>,
    pub(super) save_bound: Option<Vec<WherePredicate>>,
    pub(super) load_bound: Option<Vec<WherePredicate>>,
    pub(super) runtime: Option<Path>,
    incomplete: bool,
}

impl Attributes {
    pub(super) fn take_record(&mut self, mut fields: Vec<Field>, incomplete: bool) -> Record {
        fields.append(&mut self.removed_fields);
        Record { fields, migrations: std::mem::take(&mut self.migrations), incomplete: incomplete || self.incomplete }
    }

    pub(super) fn into_variant(self, ident: &Ident, record: Record) -> Variant {
        let renames = self.untils.into_iter().filter_map(|until| Some((until.step, until.name?))).collect();
        Variant { ident: ident.clone(), name: Name::of(ident), renames, record, removal: None }
    }
}

/// Why an attribute cannot go on this site, and what to write instead.
fn misplaced(attribute: &str, site: Site) -> Option<&'static str> {
    Some(match (attribute, site) {
        ("since", Site::Struct | Site::Enum) => {
            "`#[since]` goes on a field or a variant; a new type needs no attribute, only the field that holds it"
        }
        ("removed", Site::Field) => "delete the field, and write `#[removed(N, its_name)]` on its struct or variant",
        ("migrate", Site::Field) => "`#[migrate]` goes on the struct or the variant, where it sees every field",
        ("migrate", Site::Enum) => "`#[migrate]` goes on the variant whose fields it changes",
        ("target", Site::Struct | Site::Enum | Site::Variant) => {
            "`#[target]` goes on the field that holds the references"
        }
        ("save", Site::Variant) => "a variant takes no `#[save]` options; put them on its fields or on the enum",
        _ => return None,
    })
}

fn example(attribute: &str, site: Site) -> Option<&'static str> {
    Some(match (attribute, site) {
        ("since", _) => "#[since(2)]",
        ("until", Site::Struct | Site::Enum) => "#[until(2, ty = Old)]",
        ("until", _) => "#[until(2, name = \"old\")]",
        ("removed", Site::Enum) => "#[removed(2, Old => New)]",
        ("removed", _) => "#[removed(2, old_field)]",
        ("migrate", _) => "#[migrate(2, health *= 10)]",
        ("target", _) => "#[target]",
        ("save", Site::Field) => "#[save(skip)]",
        ("save", _) => "#[save(transparent)]",
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn field(&self, attributes: &[Attribute], name: Name, ty: Option<Type>, removed: Option<Step>) -> Field {
        let Attributes { adapter, target, skip, optional, merge, since, untils, .. } =
            self.attributes(attributes, Site::Field);
        let (member, position, moved_from) = (None, None, Vec::new());
        Field { member, name, position, moved_from, ty, adapter, target, skip, optional, merge, since, untils, removed }
    }

    pub(super) fn attributes(&self, all: &[Attribute], site: Site) -> Attributes {
        let (mut found, before) = (Attributes::default(), self.errors.count());
        for attribute in all {
            let name = attribute.path().get_ident().map(Ident::to_string).unwrap_or_default();
            let Some(example) = example(&name, site) else { continue };
            if let Some(advice) = misplaced(&name, site) {
                self.errors.on(attribute.path(), advice);
                continue;
            }
            match (&attribute.meta, name == "target") {
                (Meta::Path(path), true) => self.once(&mut found.target, path.span(), path.span(), "#[target]"),
                (Meta::List(list), false) => drop(self.errors.keep(list.parse_args_with(|input: ParseStream<'_>| {
                    self.errors.keep(self.arguments(&name, example, site, input, &mut found));
                    input.parse::<TokenStream>()
                }))),
                (meta, _) => self.errors.on(meta, format_args!("expected `{example}`")),
            }
        }
        found.untils.sort_by_key(|until| until.step.number);
        found.migrations.sort_by_key(|(step, _)| step.number);
        found.incomplete = self.errors.count() != before;
        found
    }

    fn arguments(
        &self,
        name: &str,
        example: &str,
        site: Site,
        input: ParseStream<'_>,
        found: &mut Attributes,
    ) -> Result<()> {
        if name == "save" {
            self.options(input, |key, input| self.save_option(key, input, site, found));
            return Ok(());
        }
        let step = step(input, if (name, site) == ("since", Site::Variant) { 1 } else { 2 }, example)?;
        separator(input)?;
        if input.is_empty() && name != "since" {
            return Err(Error::new(step.span, format_args!("say what changed in this version, as in `{example}`")));
        }
        match name {
            "since" => self.since(step, site, input, found),
            "until" => self.until(step, site, input, found),
            "migrate" => {
                found.migrations.push((step, input.parse()?));
                let _: Option<Token![,]> = input.parse()?;
                if !input.is_empty() {
                    return Err(input.error("`#[migrate]` takes one expression; put several in a block: `{ a; b; }`"));
                }
            }
            _ if site == Site::Enum => found.removed_variants.extend(self.removed_variants(step, input)?),
            _ => found.removed_fields.extend(self.removed_fields(step, input)?),
        }
        Ok(())
    }

    fn since(&self, step: Step, site: Site, input: ParseStream<'_>, found: &mut Attributes) {
        let mut default = None;
        self.options(input, |key, input| match site {
            Site::Field if key == "default" => {
                self.once(&mut default, value(input, key, "default = expression")?, key.span(), "default");
                Ok(())
            }
            Site::Field => Err(unknown(key, "`#[since]`", &["default"])),
            _ => Err(unknown(key, "`#[since]` on a variant", &[])),
        });
        self.once(&mut found.since, (step, default), step.span, "#[since]");
    }

    /// Two `until`s with one number describe one step, so they are merged.
    fn until(&self, step: Step, site: Site, input: ParseStream<'_>, found: &mut Attributes) {
        let (place, known): (_, &[_]) = match site {
            Site::Field => ("`#[until]`", &["name", "ty", "with", "convert"]),
            Site::Variant => ("`#[until]` on a variant", &["name"]),
            Site::Struct | Site::Enum => ("`#[until]` on a type", &["ty", "convert"]),
        };
        let same_step = found.untils.iter().position(|until| until.step.number == step.number);
        let blank = Until { step, name: None, ty: None, adapter: None, convert: None };
        let mut until = same_step.map_or(blank, |index| found.untils.remove(index));
        let before = self.errors.count();
        self.options(input, |key, input| {
            let (spelt, span) = (key.to_string(), key.span());
            match &*spelt {
                "name" if !known.contains(&"name") => {
                    return Err(Error::new(span, "renaming a type is free; remove `name`"));
                }
                _ if !known.contains(&&*spelt) => return Err(unknown(key, place, known)),
                "name" => {
                    let name: LitStr = value(input, key, "name = \"old\"")?;
                    let text = name.value().trim_start_matches("r#").to_owned();
                    self.once(&mut until.name, Name { text, span: name.span() }, span, "name");
                }
                "ty" => self.once(&mut until.ty, value(input, key, "ty = OldType")?, span, "ty"),
                "with" => self.once(&mut until.adapter, value(input, key, "with = Adapter")?, span, "with"),
                _ => self.once(&mut until.convert, value(input, key, "convert = |old| ...")?, span, "convert"),
            }
            Ok(())
        });
        if self.errors.count() == before {
            found.untils.push(until);
        }
    }

    fn save_option(&self, key: &Ident, input: ParseStream<'_>, site: Site, found: &mut Attributes) -> Result<()> {
        let (spelt, span) = (key.to_string(), key.span());
        let (known, others) =
            if site == Site::Field { (FIELD_OPTIONS, TYPE_OPTIONS) } else { (TYPE_OPTIONS, FIELD_OPTIONS) };
        if !known.contains(&&*spelt) {
            let advice = match &*spelt {
                "default" => "for a new field write `#[since(N)]` or `#[since(N, default = ...)]`; for one that any file may lack, `#[save(optional)]`".to_owned(),
                "rename" | "alias" => "a field is stored under its own name; after renaming it, write `#[until(N, name = \"old\")]`".to_owned(),
                "serde" => "to store a whole type through serde, write `#[save(with = savegame::Serde)]`".to_owned(),
                "version" => "a type's version is the highest number in its attributes; remove `version`".to_owned(),
                "since" | "until" | "removed" | "migrate" | "target" => format!("`{spelt}` is an attribute of its own: write `{}`", example(&spelt, site).unwrap_or_default()),
                _ if others.contains(&&*spelt) => format!("`{spelt}` goes on {}", if site == Site::Field { "the type" } else { "a field" }),
                _ => return Err(unknown(key, "`#[save]`", known)),
            };
            return Err(Error::new(span, advice));
        }
        match &*spelt {
            "optional" | "serde" | "transparent" if !input.is_empty() && !input.peek(Token![,]) => {
                return Err(input.error(format_args!("`{spelt}` takes no value; write `#[save({spelt})]`")));
            }
            "skip" => {
                let expr = input.peek(Token![=]).then(|| value(input, key, "skip = expression")).transpose()?;
                self.once(&mut found.skip, (span, expr), span, "skip");
            }
            "optional" => self.once(&mut found.optional, span, span, "optional"),
            "merge" => {
                let merge = function(value(input, key, "merge = |total, more| *total += more")?)?;
                self.once(&mut found.merge, merge, span, "merge");
            }
            "transparent" => self.once(&mut found.transparent, span, span, "transparent"),
            "serde_element" => {
                self.once(&mut found.serde_element, self.serde_element(key, input)?, span, "serde_element")
            }
            "serde" | "with" if found.adapter.is_some() => {
                return Err(Error::new(span, "there is already an adapter here; keep one `with` or `serde`"));
            }
            "serde" => found.adapter = Some(parse_quote_spanned!(span=> __savegame::Serde)),
            "with" => found.adapter = Some(value(input, key, "with = Adapter")?),
            "on_load" => self.once(
                &mut found.on_load,
                function(value(input, key, "on_load = Self::function")?)?,
                span,
                "on_load",
            ),
            "crate" => self.once(&mut found.runtime, path(value(input, key, "crate = path")?)?, span, "crate"),
            "remote" => self.once(&mut found.remote, remote(input, key)?, span, "remote"),
            "oldest" => self.once(&mut found.oldest, number(input, key, 1)?, span, "oldest"),
            "helper" => found.helpers.push(self.helper(key, input)?),
            _ => self.bound(key, input, found)?,
        }
        Ok(())
    }

    /// `serde_element`, or `serde_element(with = path)`.
    fn serde_element(&self, key: &Ident, input: ParseStream<'_>) -> Result<SerdeElement> {
        let mut with = None;
        if input.peek(syn::token::Paren) {
            let inside;
            parenthesized!(inside in input);
            self.options(&inside, |key, input| match key == "with" {
                true => value(input, key, "with = Self").map(|path| self.once(&mut with, path, key.span(), "with")),
                false => Err(unknown(key, "`serde_element`", &["with"])),
            });
        } else if input.peek(Token![=]) {
            return Err(input.error("write `#[save(serde_element)]` or `#[save(serde_element(with = Self))]`"));
        }
        Ok(SerdeElement { span: key.span(), with })
    }

    /// `bound = "..."` for both derives, or `bound(save = "...", load = "...")`.
    fn bound(&self, key: &Ident, input: ParseStream<'_>, found: &mut Attributes) -> Result<()> {
        let predicates = |input: ParseStream<'_>, key: &Ident| -> Result<Vec<WherePredicate>> {
            let text: LitStr = value(input, key, &format!("{key} = \"T: Trait\""))?;
            Ok(text.parse_with(Punctuated::<_, Token![,]>::parse_terminated)?.into_iter().collect())
        };
        if !input.peek(syn::token::Paren) {
            let both = predicates(input, key)?;
            self.once(&mut found.save_bound, both.clone(), key.span(), "bound");
            found.load_bound = Some(both);
            return Ok(());
        }
        let inside;
        parenthesized!(inside in input);
        self.options(&inside, |key, input| {
            let slot = match &*key.to_string() {
                "save" => &mut found.save_bound,
                "load" => &mut found.load_bound,
                _ => return Err(unknown(key, "`bound`", &["save", "load"])),
            };
            self.once(slot, predicates(input, key)?, key.span(), "bound");
            Ok(())
        });
        Ok(())
    }
}

fn function(expr: Expr) -> Result<Expr> {
    match expr {
        Expr::Lit(literal) => Err(Error::new_spanned(literal, "write the function's path without quotes")),
        _ => Ok(expr),
    }
}

/// serde quotes its `crate`, so both spellings work.
fn path(expr: Expr) -> Result<Path> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => text.parse(),
        Expr::Group(group) => path(*group.expr),
        Expr::Path(path) => Ok(path.path),
        other => Err(Error::new_spanned(other, "expected `crate = path`")),
    }
}

/// serde quotes this too.
fn remote(input: ParseStream<'_>, key: &Ident) -> Result<Path> {
    const EXAMPLE: &str = "remote = other::Type";
    if input.peek2(LitStr) { value::<LitStr>(input, key, EXAMPLE)?.parse() } else { value(input, key, EXAMPLE) }
}
