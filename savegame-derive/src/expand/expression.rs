//! The game's own expressions, made to run with `?`, the context and their fields in scope.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, ExprGroup, Lifetime, ReturnType, Type, parse_quote};

use super::bounds;
use crate::model::{Container, Until};
use crate::names::{Use, Variables};

/// Where an expression is, for its errors.
pub(super) struct Origin<'a> {
    pub(super) field: &'a str,
    pub(super) attribute: String,
}

impl Origin<'_> {
    /// Runs statements, which end in an `Ok`, where `?` accepts any error.
    pub(super) fn evaluate(&self, body: &TokenStream) -> TokenStream {
        let (field, attribute) = (self.field, &self.attribute);
        quote!(__savegame::evaluate(#field, #attribute, || { #body })?)
    }
}

fn closure(expr: &Expr) -> Option<&ExprClosure> {
    match expr {
        Expr::Closure(closure) => Some(closure),
        Expr::Group(group) => closure(&group.expr),
        _ => None,
    }
}

/// The expression, with a `return` that leaves only itself.
fn contained(expr: &Expr) -> TokenStream {
    // Parentheses make a closure a value, and must not then be called unnecessary.
    let mut body = match expr {
        Expr::Paren(outer) => (*outer.expr).clone(),
        bare => bare.clone(),
    };
    let mut returns = Returns { label: Lifetime::new("'__closure", Span::call_site()), found: false };
    returns.visit_expr_mut(&mut body);
    Groups.visit_expr_mut(&mut body);
    let label = returns.label;
    if returns.found { quote!(#label: { #body }) } else { body.into_token_stream() }
}

/// A closure is not called but unfolded, so that its `?` leaves the enclosing evaluation.
fn unfold(closure: &ExprClosure, arguments: &[TokenStream]) -> TokenStream {
    let body = contained(&closure.body);
    let body = match &closure.output {
        ReturnType::Type(_, ty) => quote!(let __result: #ty = #body; __result),
        ReturnType::Default => body,
    };
    let parameters = closure.inputs.iter();
    quote!({ #(let #parameters = #arguments;)* #body })
}

fn context() -> TokenStream {
    quote!(&mut __reader.context)
}

/// Whether an expression is a closure that takes the context, after this many other arguments.
pub(super) fn takes_context(expr: &Expr, others: usize) -> bool {
    closure(expr).is_some_and(|closure| closure.inputs.len() > others)
}

/// An expression that is written alone or as `|cx| ...`.
pub(super) fn value(expr: &Expr, uses: &[Use<'_>]) -> TokenStream {
    let declared = Variables::of(expr).declared;
    let fields: Vec<&Ident> = uses.iter().map(|used| &used.ident).filter(|ident| !declared.contains(ident)).collect();
    unify(closure(expr).map_or_else(|| contained(expr), |closure| unfold(closure, &[context()])), &fields)
}

/// Makes every mention of a field see its one binding, even if a `macro_rules!` and its caller each
/// wrote some of them.
fn unify(tokens: TokenStream, fields: &[&Ident]) -> TokenStream {
    let unified = tokens.into_iter().map(|mut token| {
        match &mut token {
            TokenTree::Ident(ident) => {
                if let Some(bound) = fields.iter().find(|&&bound| bound == ident) {
                    ident.set_span(ident.span().resolved_at(bound.span()));
                }
            }
            TokenTree::Group(group) => {
                let span = group.span();
                *group = Group::new(group.delimiter(), unify(group.stream(), fields));
                group.set_span(span);
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
        token
    });
    unified.collect()
}

/// Converts `__old` to the type that follows this `until`.
pub(super) fn conversion(model: &Container, until: &Until, new: &Type, field: &str) -> TokenStream {
    let old = until.ty.as_ref().expect("only a change of type converts");
    let attribute = format!("#[until({})]", until.step.number);
    let Some(convert) = &until.convert else {
        let (ways, owner) = (ways(&[old, new]), model.ident.to_string());
        return quote!(<#old as __savegame::Upgrade<#new, _, _>>::upgrade(__old, #ways, __reader, #owner, #field, #attribute)?);
    };
    let converted = match closure(convert) {
        Some(closure) => unfold(closure, &[quote!(__old), context()]),
        None => {
            let argument = quote!(__old);
            quote_spanned!(convert.span()=> (#convert)(#argument))
        }
    };
    Origin { field, attribute }
        .evaluate(&quote!(let __old = __old; let __new: #new = #converted; __savegame::Ok(__new)))
}

/// A closure that runs a field's `merge`. It must yield `()`, or `*total + more` would silently lose a value.
pub(super) fn merge(merge: &Expr) -> TokenStream {
    let arguments = [quote!(__total), quote!(__more)];
    let run = closure(merge).map_or_else(|| quote!((#merge)(#(#arguments),*)), |closure| unfold(closure, &arguments));
    quote!(|__total, __more| __savegame::evaluate("", "#[save(merge)]", || { let __nothing: () = #run; __savegame::Ok(__nothing) }))
}

/// A tree with a literal for each type that any of these spells, by which `Upgrade` prefers `TryFrom`.
pub(super) fn ways(types: &[&Type]) -> TokenStream {
    let spellings: Vec<Vec<&Type>> = types.iter().map(|ty| parameters(ty)).collect();
    let count = spellings.iter().map(Vec::len).max().unwrap_or(0);
    let parts = (0..count).rfold(quote!(()), |rest, position| {
        let first = ways(&spellings.iter().filter_map(|parts| parts.get(position).copied()).collect::<Vec<_>>());
        quote!((#first, #rest))
    });
    quote!((0, #parts))
}

/// The types inside a type. The brackets of `Box<[T]>` and `SmallVec<[T; N]>` are part of the container.
fn parameters(ty: &Type) -> Vec<&Type> {
    let (name, inside) = bounds::parts(ty);
    match inside[..] {
        [Type::Slice(slice)] => vec![&slice.elem],
        [Type::Array(array)] if name == "SmallVec" => vec![&array.elem],
        _ => inside,
    }
}

/// Puts a `macro_rules!` fragment in parentheses, since the compiler forgets its invisible ones on
/// the way through a derive, and would read `$sum * 2` as `a + b * 2`.
struct Groups;

impl VisitMut for Groups {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(ExprGroup { expr: inner, .. }) = expr
            && !matches!(**inner, Expr::Path(_) | Expr::Lit(_))
        {
            *expr = parse_quote!((#inner));
        }
    }
}

/// Turns an expression's `return` into a `break`.
struct Returns {
    label: Lifetime,
    found: bool,
}

impl VisitMut for Returns {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Return(leaving) = expr {
            let (label, value) = (&self.label, &leaving.expr);
            *expr = parse_quote!(break #label #value);
            self.found = true;
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
