//! What is written between the attribute's parentheses.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Path, Token, parse_quote};

use crate::errors::Errors;

const EXPECTED: &str = "expected one name in quotes, `was = \"old name\"` or `crate = path`";

pub struct Arguments {
    pub name: Option<LitStr>,
    pub old_names: Vec<LitStr>,
    pub runtime: Path,
}

impl Arguments {
    pub fn parse(tokens: TokenStream, errors: &Errors) -> Self {
        let mut arguments = Self { name: None, old_names: Vec::new(), runtime: parse_quote!(::savegame) };
        let list = |input: ParseStream<'_>| {
            while !input.is_empty() {
                arguments.add(input)?;
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(())
        };
        errors.keep(list.parse2(tokens));
        arguments
    }

    fn add(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        if input.peek(LitStr) && self.name.is_none() {
            self.name = Some(input.parse()?);
            return Ok(());
        }
        let unexpected = input.error(EXPECTED);
        match (Ident::parse_any(input), input.parse::<Token![=]>()) {
            (Ok(key), Ok(_)) if key == "was" => self.old_names.push(input.parse()?),
            (Ok(key), Ok(_)) if key == "crate" => self.runtime = input.parse()?,
            _ => return Err(unexpected),
        }
        Ok(())
    }
}
