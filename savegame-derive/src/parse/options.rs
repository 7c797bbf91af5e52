//! The syntax that attributes share: a version number, and `key = value` options.

use proc_macro2::{Span, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitInt, Result, Token};

use crate::errors::Errors;
use crate::model::{FOREVER, Step};

/// `example` shows the whole attribute. `lowest` is 2 for a change, since 1 is where a type starts.
pub(super) fn step(input: ParseStream<'_>, lowest: u32, example: &str) -> Result<Step> {
    let literal: LitInt = input
        .parse()
        .map_err(|error| Error::new(error.span(), format_args!("expected a version number, as in `{example}`")))?;
    let problem = match literal.base10_parse::<u32>() {
        Ok(number) if (lowest..FOREVER).contains(&number) => return Ok(Step { number, span: literal.span() }),
        Ok(0) if lowest == 1 => "versions start at 1".to_owned(),
        Ok(0 | 1) => format!("a type starts at version 1, so its first change is 2 or higher, as in `{example}`"),
        _ => format!("a version is a number from {lowest} to {}", FOREVER - 1),
    };
    Err(Error::new(literal.span(), problem))
}

/// The `= 2` after a key.
pub(super) fn number(input: ParseStream<'_>, key: &Ident, lowest: u32) -> Result<Step> {
    input.parse::<Token![=]>().map_err(|_| Error::new(key.span(), format_args!("expected `{key} = 2`")))?;
    step(input, lowest, &format!("{key} = 2"))
}

/// The `= value` after a key. `example` shows both.
pub(super) fn value<T: Parse>(input: ParseStream<'_>, key: &Ident, example: &str) -> Result<T> {
    let advice = |span| Error::new(span, format_args!("expected `{example}`"));
    input.parse::<Token![=]>().map_err(|_| advice(key.span()))?;
    let span = if input.is_empty() { key.span() } else { input.span() };
    input.parse().map_err(|_| advice(span))
}

/// Parses the comma that must follow an item, unless it is the last.
pub(super) fn separator(input: ParseStream<'_>) -> Result<()> {
    match input.is_empty() {
        true => Ok(()),
        false => input.parse::<Token![,]>().map(drop),
    }
}

pub(super) struct Parser<'a> {
    pub(super) errors: &'a Errors,
}

impl Parser<'_> {
    /// Stores a value, unless the same thing was already said.
    pub(super) fn once<T>(&self, slot: &mut Option<T>, value: T, span: Span, what: &str) {
        match slot {
            Some(_) => self.errors.at(span, format_args!("`{what}` is given twice; remove one")),
            None => *slot = Some(value),
        }
    }

    /// Calls `option` with each key. After a mistake it goes on at the next thing that looks like one.
    pub(super) fn options(
        &self,
        input: ParseStream<'_>,
        mut option: impl FnMut(&Ident, ParseStream<'_>) -> Result<()>,
    ) {
        while !input.is_empty() {
            let parsed =
                input.call(Ident::parse_any).and_then(|key| option(&key, input)).and_then(|()| separator(input));
            if self.errors.keep(parsed).is_none() {
                skip_to_next_option(input);
            }
        }
    }
}

fn skip_to_next_option(input: ParseStream<'_>) {
    while let Ok(token) = input.parse::<TokenTree>() {
        let ahead = input.fork();
        let key_follows = ahead.call(Ident::parse_any).is_ok()
            && (ahead.is_empty() || ahead.peek(Token![=]) || ahead.peek(Token![,]));
        if matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',') && key_follows {
            return;
        }
    }
}

pub(super) fn unknown(key: &Ident, attribute: &str, known: &[&str]) -> Error {
    let spelt = key.to_string();
    let advice = match nearest(&spelt, known) {
        Some(option) => format!("did you mean `{option}`?"),
        None if known.is_empty() => "it takes none".to_owned(),
        None => format!("it takes `{}`", known.join("`, `")),
    };
    Error::new(key.span(), format_args!("`{spelt}` is not an option of {attribute}; {advice}"))
}

/// The word that `spelt` is, or is a typo of.
pub(super) fn nearest<'a>(spelt: &str, known: &[&'a str]) -> Option<&'a str> {
    known.iter().copied().min_by_key(|word| edit_distance(word, spelt)).filter(|word| edit_distance(word, spelt) <= 2)
}

fn edit_distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for (line, a) in from.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], line + 1);
        for (column, b) in to.bytes().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[column] + 1).min(row[column + 1] + 1);
            diagonal = std::mem::replace(&mut row[column + 1], best);
        }
    }
    row[to.len()]
}
