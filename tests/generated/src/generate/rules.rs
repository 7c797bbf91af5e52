//! What the compiler and the derive ask of a release.

use std::collections::BTreeSet;

use super::Dialect;
use crate::model::catalog::{self, Need};
use crate::model::{Def, Kind, Release, Role, Shape, Source, Ty, Variant};

pub fn allow(release: &Release, dialect: Dialect) -> bool {
    let keys: Vec<_> = release.defs.iter().map(|def| def.is_key).collect();
    let allows_term = |ty: &Ty| {
        is_well_formed(ty, &keys)
            && !(matches!(ty.shape, Shape::Tagged(_) | Shape::Around(_))
                && release.terms(ty).iter().any(|term| term.is_pointer()))
            && (dialect == Dialect::Today || !ty.is(catalog::UNRELEASED))
            && !(dialect == Dialect::Stored && was_written_wrongly(ty, release))
    };
    let allows_def = |index: usize| {
        let def = &release.defs[index];
        !holds_itself_inline(release, index)
            && names_are_unique(def)
            && (!def.is_key || can_be_key(def, &keys))
            && copies_are_exact(def, &keys)
            && survives_its_rewrite(def, release)
            && def.variants.iter().all(|variant| defaults_exist(variant) && inputs_exist(variant))
            && def.variants.iter().all(|variant| replacement_is_complete(def, variant))
    };
    release.terms(&release.root).into_iter().all(allows_term)
        && release.reachable(&release.root).into_iter().all(allows_def)
        && super::moves::allow(release)
}

/// Whether the outermost type accepts its arguments.
pub fn is_well_formed(ty: &Ty, keys: &[bool]) -> bool {
    let needs = ty.builtin().map_or(&[][..], |builtin| builtin.needs);
    let accepts = |(&need, arg): (&Need, &Ty)| meets(arg, need, keys) && (ty.is(catalog::NESTS) || !arg.has_adapter());
    needs.iter().zip(&ty.args).all(accepts)
}

pub fn meets(ty: &Ty, need: Need, keys: &[bool]) -> bool {
    let all = |holds: &dyn Fn(&Ty) -> bool| ty.terms().into_iter().all(holds);
    let sign = if let Shape::Integer(integer) = ty.shape { Some(integer.is_signed) } else { None };
    match need {
        Need::Any => true,
        Need::Key => all(&|term| term.def().map_or(term.is(catalog::KEY), |def| keys[def])),
        Need::StableKey => all(&|term| term.is(catalog::KEY) && term.shape != Shape::Id),
        Need::Copy => all(&|term| term.is(catalog::COPY)),
        Need::Scalar => {
            let is_number = matches!(ty.shape.bare(), Shape::Bool | Shape::F32 | Shape::F64 | Shape::Char | Shape::Id);
            is_number || sign.is_some() || matches!(ty.shape, Shape::Text { .. } | Shape::Target | Shape::Entity)
        }
        Need::Unsigned => ty.is(catalog::PRIMITIVE) && sign == Some(false),
        Need::Signed => ty.is(catalog::PRIMITIVE) && sign == Some(true),
        Need::Serde => ty.is(catalog::SERDE),
        Need::Unshared => all(&|term| !term.is_pointer()),
    }
}

/// 0.1.0 scrambles short arrays of four types, and cannot save every map whose keys are addresses.
fn was_written_wrongly(ty: &Ty, release: &Release) -> bool {
    fn is_affected(element: &Ty, release: &Release) -> bool {
        match (element.def().map(|def| &release.defs[def]), element.builtin()) {
            (Some(def), _) => def.kind == Kind::Transparent && is_affected(&def.base().fields[0].ty, release),
            (_, Some(leaf)) if element.args.is_empty() => {
                matches!(element.shape, Shape::Id | Shape::Char) || leaf.spelling.contains("size")
            }
            _ => element.shape.bare() == element.args[0].shape.bare() && is_affected(&element.args[0], release),
        }
    }
    let is_short_array = matches!(ty.shape, Shape::Array(_, 1..=16)) && !ty.args.is_empty();
    is_short_array && is_affected(&ty.args[0], release)
        || ty.builtin().is_some_and(|builtin| builtin.spelling.contains("ByAddress"))
}

fn holds_itself_inline(release: &Release, def: usize) -> bool {
    let fields = |def: usize| release.defs[def].live().flat_map(Variant::live).map(|field| &field.ty);
    let (mut seen, mut waiting) = (BTreeSet::new(), Vec::from_iter(fields(def)));
    while let Some(ty) = waiting.pop() {
        match ty.def() {
            Some(inner) if seen.insert(inner) => waiting.extend(fields(inner)),
            None if !ty.is(catalog::HEAP) => waiting.extend(&ty.args),
            _ => {}
        }
    }
    seen.contains(&def)
}

fn names_are_unique(def: &Def) -> bool {
    fn are_unique<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
        let mut seen = BTreeSet::new();
        names.all(|name| seen.insert(name))
    }
    let fields_are_unique = |variant: &Variant| {
        are_unique(variant.live().into_iter().map(|field| &*field.name))
            && (1..=def.version).all(|at| are_unique(variant.stored_at(at).map(|field| field.name_at(at))))
    };
    are_unique(def.live().map(|variant| &*variant.name)) && def.variants.iter().all(fields_are_unique)
}

fn can_be_key(def: &Def, keys: &[bool]) -> bool {
    def.live().flat_map(Variant::live).all(|field| meets(&field.ty, Need::Key, keys))
}

/// Helpers and proxies are copies made through a `Value`, which keeps neither pointers nor a free list.
fn copies_are_exact(def: &Def, keys: &[bool]) -> bool {
    let proxied = def.base().fields.iter().filter(|_| def.kind == Kind::Proxied).map(|field| &field.ty);
    let is_copied = |term: &Ty| {
        term.def().is_none_or(|def| keys[def]) && !term.is_pointer() && !matches!(term.shape, Shape::Arena(_))
    };
    let mut copied = def.helpers.iter().map(|helper| &helper.ty).chain(proxied);
    copied.all(|ty| !ty.has_adapter() && ty.terms().into_iter().all(is_copied))
}

/// The conversion builds today's type, so each field comes from the old type or has a default.
fn survives_its_rewrite(def: &Def, release: &Release) -> bool {
    let Some(rewrite) = &def.rewrite else { return true };
    let old = release.defs[rewrite.old].base();
    let mut fields = def.variants.iter().flat_map(|variant| &variant.fields);
    def.helpers.is_empty()
        && def.live().count() == def.variants.len()
        && fields.all(|field| field.is_stored() && field.removed.is_none() && field.types().count() == 1)
        && def.base().id == old.id
        && def.base().fields.iter().all(|field| match old.field(field.id) {
            Some(old) => old.ty == field.ty,
            None => field.since.is_some() || field.is_optional,
        })
}

fn defaults_exist(variant: &Variant) -> bool {
    variant.fields.iter().filter(|field| field.is_read).all(|field| match (&field.role, &field.since) {
        (Role::Skipped(Source::Default) | Role::Helped, _) => field.ty.has_default(),
        (_, Some((version, Source::Default))) => field.ty_at(*version).has_default(),
        _ => !field.is_optional || field.types().all(Ty::has_default),
    })
}

fn inputs_exist(variant: &Variant) -> bool {
    let skipped =
        variant.fields.iter().filter(|_| variant.replacement.is_none()).filter_map(|field| match &field.role {
            Role::Skipped(Source::Call(call)) => Some((u32::MAX - 1, call)),
            _ => None,
        });
    variant.calls().into_iter().chain(skipped).all(|(version, call)| {
        let is_readable = |id: &usize| {
            let field = variant.field(*id).filter(|field| field.is_read && field.is_stored_at(version));
            field.is_some_and(|field| field.ty_at(version).is_plain())
        };
        call.inputs.iter().all(is_readable)
    })
}

fn replacement_is_complete(def: &Def, variant: &Variant) -> bool {
    let Some(replacement) = &variant.replacement else { return true };
    let Some(target) = replacement.variant else { return true };
    let Some(target) = def.variant(target) else { return false };
    let is_given = |field: &crate::model::Field| {
        let source = replacement.fields.iter().find(|(id, _)| *id == field.id);
        source.is_some_and(|(_, source)| source.call().is_some() || field.ty_at(replacement.version).has_default())
    };
    target.stored_at(replacement.version).all(is_given)
        && target.stored_at(replacement.version).count() == replacement.fields.len()
}
