//! `helper = H` and `helper(H, since = N, until = M)`.

use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Error, Ident, Result, Token, Type, parenthesized, token};

use super::options::{Parser, number, separator, unknown, value};
use crate::model::Helper;

impl Parser<'_> {
    pub(super) fn helper(&self, key: &Ident, input: ParseStream<'_>) -> Result<Helper> {
        if !input.peek(token::Paren) {
            return Ok(Helper::of(value(input, key, "helper = HelperType")?));
        }
        let inside;
        parenthesized!(inside in input);
        let ty = inside.parse().ok().filter(|_| !inside.peek(Token![=]));
        let Some(mut helper) = ty.map(Helper::of) else {
            let _: proc_macro2::TokenStream = inside.parse()?;
            return Err(Error::new(key.span(), "name the helper's type first, as in `helper(HelperType, since = 2)`"));
        };
        separator(&inside)?;
        self.options(&inside, |key, input| {
            let slot = match &*key.to_string() {
                "since" => &mut helper.since,
                "until" => &mut helper.until,
                _ => return Err(unknown(key, "`helper`", &["since", "until"])),
            };
            self.once(slot, number(input, key, 2)?, key.span(), &key.to_string());
            Ok(())
        });
        Ok(helper)
    }
}

impl Helper {
    fn of(ty: Type) -> Self {
        Self { span: ty.span(), ty: Some(ty).filter(|ty| !matches!(ty, Type::Infer(_))), since: None, until: None }
    }
}
