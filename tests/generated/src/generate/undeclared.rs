//! Changes that no attribute describes. Some break old saves and some do not: the model does not say
//! which, since the lock file only has to agree with the loader.

use super::Generator;
use super::changes::{self, Change, Edit};
use super::types::{has_free_arguments, named};
use crate::model::{Conversion, Field, Kind, Release, Source, Ty};

const CHANGES: &[(u32, Change)] = &[
    (1, ("reorder fields", changes::reorder_fields)),
    (1, ("reorder variants", changes::reorder_variants)),
    (3, ("swap a type for its twin", changes::swap_for_twin)),
    (2, ("add a variant", changes::add_variant)),
    (1, ("add a field", add_field)),
    (1, ("add a field under a shipped number", add_field_too_early)),
    (1, ("migrate under a shipped number", migrate_too_early)),
    (1, ("remove a field", remove_field)),
    (1, ("rename a field", rename_field)),
    (4, ("retype a field", retype_field)),
    (4, ("retype to a derived type", retype_to_derived)),
    (8, ("shrink a capacity", shrink_capacity)),
    (1, ("change an adapter", change_adapter)),
    (2, ("rename a variant", rename_variant)),
    (3, ("delete a variant", delete_variant)),
    (1, ("add a helper", add_helper)),
    (2, ("delete a helper", delete_helper)),
    (2, ("delete a `since`", delete_since)),
    (2, ("delete an `until`", delete_until)),
    (2, ("delete a `removed`", delete_removed)),
    (2, ("delete a `migrate`", delete_migrate)),
];

impl Generator {
    pub(super) fn undeclared_change(&mut self, last: &Release) -> Option<Release> {
        let change = self.pick_weighted(CHANGES.iter().copied())?;
        self.attempt(&Release { changes: Vec::new(), ..last.clone() }, change)
    }
}

/// A field that no expression or conversion has to give a value of its type.
fn unwritten_field(edit: &mut Edit<'_>) -> Option<Field> {
    let mut written: Vec<_> = edit.variant().migrations.iter().map(|migration| migration.field).collect();
    let replacements = edit.def().variants.iter().filter_map(|variant| variant.replacement.as_ref());
    written.extend(replacements.flat_map(|replacement| &replacement.fields).map(|(field, _)| field));
    edit.pick_field(|field| !written.contains(&field.id) && !matches!(field.since, Some((_, Source::Call(_)))))
}

fn retype(edit: &mut Edit<'_>, change: &mut dyn FnMut(&mut Generator, &Ty) -> Option<Ty>) -> Option<()> {
    let field = unwritten_field(edit).filter(|field| field.types().count() == 1)?;
    // The lock file does not see inside serde's values.
    let enters = |ty: &Ty| has_free_arguments(ty) && ty.builtin().is_some_and(|it| it.adapter != Some("Serde"));
    edit.field(field.id).ty = edit.generator.alter(&field.ty, enters, change).filter(|ty| *ty != field.ty)?;
    Some(())
}

/// The new types refuse no value of their shape, as a `NonZero` or a set would.
fn retype_field(edit: &mut Edit<'_>) -> Option<()> {
    retype(edit, &mut |generator, ty| match generator.chance(70) {
        true => generator.pick(["u8", "u16", "u64", "i32", "bool", "f64", "String", "()"]).map(named),
        false => generator.pick(["Option<$0>", "Vec<$0>", "[$0; 1]", "($0,)"]).map(|outer| ty.clone().inside(outer)),
    })
}

fn retype_to_derived(edit: &mut Edit<'_>) -> Option<()> {
    let (owner, defs) = (edit.def, edit.release.reachable(&edit.release.root));
    let weight = |def: usize| if edit.release.defs[def].oldest.is_some() { 8 } else { 1 };
    let others = defs.into_iter().filter(|&def| def != owner && def < edit.generator.keys.len());
    let def = edit.generator.pick_weighted(others.map(|def| (weight(def), def)).collect::<Vec<_>>())?;
    retype(edit, &mut |_, _| Some(Ty::derived(def)))
}

fn shrink_capacity(edit: &mut Edit<'_>) -> Option<()> {
    retype(edit, &mut |_, ty| match ty.builtin()?.spelling {
        "ArrayVec<$0, 4>" => Some(ty.args[0].clone().inside("ArrayVec<$0, 2>")),
        "ArrayString<12>" => Some(named("ArrayString<5>")),
        _ => None,
    })
}

fn change_adapter(edit: &mut Edit<'_>) -> Option<()> {
    retype(edit, &mut changes::toggle_adapter)
}

fn add_field(edit: &mut Edit<'_>) -> Option<()> {
    edit.require_history()?;
    let (generator, variant) = edit.parts();
    let ty = generator.leaf();
    generator.add_field(variant, ty);
    Some(())
}

fn add_field_too_early(edit: &mut Edit<'_>) -> Option<()> {
    let version = Some(edit.def().version).filter(|&version| version > 1)?;
    let (generator, variant) = edit.parts();
    generator.add_field(variant, named("u8")).since = Some((version, Source::Default));
    Some(())
}

fn migrate_too_early(edit: &mut Edit<'_>) -> Option<()> {
    let version = Some(edit.def().version).filter(|&version| version > 1)?;
    edit.add_migration(version)
}

fn remove_field(edit: &mut Edit<'_>) -> Option<()> {
    edit.require_history()?;
    let removed = edit.pick_field(|_| true)?;
    edit.variant().fields.retain(|field| field.id != removed.id);
    for (field, position) in changes::misplaced(edit.variant()) {
        edit.field(field).name = position;
    }
    Some(())
}

fn rename_field(edit: &mut Edit<'_>) -> Option<()> {
    let field = edit.pick_field(|_| true).filter(|_| !edit.variant().is_tuple)?;
    edit.field(field.id).name = "renamed".to_owned();
    Some(())
}

fn rename_variant(edit: &mut Edit<'_>) -> Option<()> {
    edit.require(|def| def.kind == Kind::Enum)?;
    edit.variant().name = "Renamed".to_owned();
    Some(())
}

/// One of today's, or one that `#[removed]` lists.
fn delete_variant(edit: &mut Edit<'_>) -> Option<()> {
    let (generator, def) = (&mut *edit.generator, &mut edit.release.defs[edit.def]);
    let deleted = generator.pick(def.variants.iter().map(|variant| variant.id).filter(|&id| id != def.base().id))?;
    def.variants.retain(|variant| variant.id != deleted);
    Some(())
}

fn add_helper(edit: &mut Edit<'_>) -> Option<()> {
    edit.require_history()?;
    edit.generator.add_helper(&mut edit.release.defs[edit.def]);
    Some(())
}

fn delete_helper(edit: &mut Edit<'_>) -> Option<()> {
    edit.def().helpers.pop().map(drop)
}

fn delete_since(edit: &mut Edit<'_>) -> Option<()> {
    let field = edit.pick_field(|field| field.since.is_some())?;
    edit.field(field.id).since = None;
    Some(())
}

fn delete_until(edit: &mut Edit<'_>) -> Option<()> {
    // A conversion may lead to a type of the same shape that refuses some values.
    let field = unwritten_field(edit).filter(|field| match &field.untils[..] {
        [until] => !matches!(until.stored, Some((_, Conversion::Call(_)))),
        _ => false,
    })?;
    edit.field(field.id).untils.clear();
    Some(())
}

fn delete_removed(edit: &mut Edit<'_>) -> Option<()> {
    let position = edit.variant().fields.iter().position(|field| field.removed.is_some())?;
    edit.variant().fields.remove(position);
    Some(())
}

fn delete_migrate(edit: &mut Edit<'_>) -> Option<()> {
    edit.variant().migrations.pop().map(drop)
}
