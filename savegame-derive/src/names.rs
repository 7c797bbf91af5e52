//! Which fields an expression uses, and what those names mean at its step.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprCall, ExprPath, Lit, Macro, PatIdent};

use crate::model::{Field, Period, Record};

/// The variables of an expression, with the tokens that it spells them with. Binding those very
/// tokens is what makes a `macro_rules!` caller's hygiene work.
#[derive(Default)]
pub struct Variables {
    /// Certainly used as values.
    pub read: Vec<Ident>,
    /// Found in a macro's input, where they may be anything.
    pub mentioned: Vec<Ident>,
    /// Declared by the expression itself.
    pub declared: Vec<Ident>,
}

impl Variables {
    pub fn of(expr: &Expr) -> Self {
        let mut variables = Self::default();
        variables.visit_expr(expr);
        variables
    }

    fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let punct = |index: Option<usize>| match index.and_then(|index| tokens.get(index)) {
            Some(TokenTree::Punct(punct)) => Some((punct.as_char(), punct.spacing())),
            _ => None,
        };
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Ident(ident) => {
                    let is_member = matches!(punct(index.checked_sub(1)), Some(('.', _)))
                        && punct(index.checked_sub(2)) != Some(('.', Spacing::Joint));
                    let is_called = matches!(tokens.get(index + 1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
                    // Keywords are identifiers too, and a field can be named `r#if`.
                    if !is_member && !is_called && syn::parse2::<Ident>(token.clone().into()).is_ok() {
                        self.mentioned.push(ident.clone());
                    }
                }
                TokenTree::Literal(literal) => {
                    if let Lit::Str(text) = Lit::new(literal.clone()) {
                        self.scan_format(&text.value(), text.span());
                    }
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    /// Finds `name` in `format!("{name:>width$}")`, and `width` too.
    fn scan_format(&mut self, format: &str, span: Span) {
        let placeholders = format.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        for word in placeholders.flat_map(|inside| inside.split(|c: char| !c.is_alphanumeric() && c != '_')) {
            if let Ok(mut ident) = syn::parse_str::<Ident>(word) {
                ident.set_span(span);
                self.mentioned.push(ident);
            }
        }
    }
}

impl Visit<'_> for Variables {
    fn visit_expr_path(&mut self, path: &ExprPath) {
        self.read.extend(path.path.get_ident().filter(|_| path.qself.is_none()).cloned());
    }

    // A function may share its name with a field, which must then not shadow it.
    fn visit_expr_call(&mut self, call: &ExprCall) {
        if !matches!(*call.func, Expr::Path(_)) {
            self.visit_expr(&call.func);
        }
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        self.declared.push(pattern.ident.clone());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.scan(call.tokens.clone());
    }
}

/// Whether an expression puts another value in a variable, by `=` or by `swap`, `replace` or `take`.
pub fn replaces(expr: &Expr, variable: &Ident) -> bool {
    let mut replaces = Replaces { variable, is_found: false };
    replaces.visit_expr(expr);
    replaces.is_found
}

struct Replaces<'a> {
    variable: &'a Ident,
    is_found: bool,
}

impl Visit<'_> for Replaces<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let is_variable = |place: &Expr| matches!(place, Expr::Path(place) if place.path.is_ident(self.variable));
        self.is_found |= match expr {
            Expr::Assign(assign) => is_variable(&assign.left),
            Expr::Call(ExprCall { func, args, .. }) if let Expr::Path(function) = &**func => {
                let is_named = |name| function.path.segments.last().is_some_and(|last| last.ident == name);
                ["swap", "replace", "take"].into_iter().any(is_named)
                    && args.iter().any(|arg| matches!(arg, Expr::Reference(borrow) if is_variable(&borrow.expr)))
            }
            _ => false,
        };
        visit::visit_expr(self, expr);
    }
}

/// Whether an expression certainly leaves a variable in place, as far as its spelling tells.
pub fn only_borrows(expr: &Expr, variable: &Ident) -> bool {
    let mut moves = Moves { variable, is_possible: Variables::of(expr).mentioned.contains(variable) };
    moves.visit_expr(expr);
    !moves.is_possible
}

struct Moves<'a> {
    variable: &'a Ident,
    is_possible: bool,
}

impl Moves<'_> {
    /// Visits what is borrowed or assigned to.
    fn visit_place(&mut self, place: &Expr) {
        match place {
            Expr::Path(_) => {}
            Expr::Field(field) => self.visit_place(&field.base),
            Expr::Paren(inner) => self.visit_place(&inner.expr),
            other => self.visit_expr(other),
        }
    }
}

impl Visit<'_> for Moves<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        const BORROWING: [&str; 5] = ["clone", "is_empty", "iter", "iter_mut", "len"];
        let assigns = |op: &BinOp| {
            let op = quote::quote!(#op).to_string();
            op.len() > 1 && op.ends_with('=')
        };
        let (place, others): (&Expr, Vec<&Expr>) = match expr {
            Expr::Reference(borrow) => (&borrow.expr, Vec::new()),
            Expr::Assign(assign) => (&assign.left, vec![&assign.right]),
            // A comparison borrows too.
            Expr::Binary(binary) if assigns(&binary.op) => (&binary.left, vec![&binary.right]),
            Expr::Index(index) => (&index.expr, vec![&index.index]),
            Expr::MethodCall(call) if BORROWING.iter().any(|name| call.method == name) => {
                (&call.receiver, call.args.iter().collect())
            }
            Expr::Path(path) => return self.is_possible |= path.path.is_ident(self.variable),
            Expr::Closure(closure) if closure.capture.is_some() => {
                return self.is_possible |= Variables::of(expr).read.contains(self.variable);
            }
            _ => return visit::visit_expr(self, expr),
        };
        self.visit_place(place);
        others.into_iter().for_each(|other| self.visit_expr(other));
    }
}

/// When an expression runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// A `default`, or a removed variant's replacement: it sees the fields as they were before this step.
    Before(u32),
    /// A `migrate`: it sees the fields of this version, and those removed in it.
    After(u32),
    /// The `skip` of the field with this index: it sees today's stored fields, and earlier skipped ones.
    Skip(usize),
}

/// A field that an expression uses.
pub struct Use<'a> {
    pub ident: Ident,
    pub index: usize,
    pub period: Period<'a>,
}

impl Field {
    /// Whether the field goes by `ident` in this period. Tuple fields are `_0`, `_1`.
    pub fn answers_to(&self, period: &Period<'_>, ident: &Ident) -> bool {
        let spelt = ident.unraw().to_string();
        let position = spelt.strip_prefix('_').filter(|digits| digits.parse::<u32>().is_ok());
        [Some(&period.name.text), self.position.as_ref()]
            .into_iter()
            .flatten()
            .any(|name| *name == spelt || Some(&**name) == position)
    }
}

impl Record {
    pub fn resolve(&self, ident: &Ident, moment: Moment) -> Option<Use<'_>> {
        let find = |period_of: &dyn for<'f> Fn(usize, &'f Field) -> Option<Period<'f>>| {
            self.fields.iter().enumerate().find_map(|(index, field)| {
                let period = period_of(index, field).filter(|period| field.answers_to(period, ident))?;
                Some(Use { ident: ident.clone(), index, period })
            })
        };
        match moment {
            Moment::Before(step) => find(&|_, field| field.period_at(step - 1)),
            Moment::After(step) => find(&|_, field| field.period_at(step)).or_else(|| {
                find(&|_, field| {
                    field.period_at(step - 1).filter(|_| field.removed.is_some_and(|removed| removed.number == step))
                })
            }),
            Moment::Skip(own) => find(&|index, field| {
                field.periods().into_iter().next().filter(|_| field.is_live() && (field.is_stored() || index < own))
            }),
        }
    }

    /// The typed fields that an expression uses, each once.
    pub fn uses(&self, expr: &Expr, moment: Moment) -> Vec<Use<'_>> {
        let variables = Variables::of(expr);
        let mut uses: Vec<Use<'_>> = Vec::new();
        for ident in variables.read.iter().chain(&variables.mentioned) {
            let new =
                |found: &Use<'_>| found.period.ty.is_some() && uses.iter().all(|known| known.index != found.index);
            uses.extend(self.resolve(ident, moment).filter(new));
        }
        uses
    }

    /// The `default` and `migrate` expressions that are compiled, in the order in which they run.
    pub fn step_expressions(&self) -> Vec<(Moment, &Expr)> {
        let defaults = self.fields.iter().filter(|field| field.ty.is_some()).filter_map(|field| {
            let (step, default) = field.since.as_ref()?;
            Some((Moment::Before(step.number), default.as_ref()?))
        });
        let migrations = self.migrations.iter().map(|(step, expr)| (Moment::After(step.number), expr));
        let mut all: Vec<_> = defaults.chain(migrations).collect();
        all.sort_by_key(|(moment, _)| moment.step());
        all
    }
}

impl Moment {
    pub fn step(self) -> u32 {
        match self {
            Self::Before(step) | Self::After(step) => step,
            Self::Skip(_) => crate::model::FOREVER,
        }
    }
}
