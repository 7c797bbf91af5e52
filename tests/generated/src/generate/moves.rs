//! The changes that reach past one type: a field that moves to its parent, a dropped variant, and keys that merge.

use super::changes::{Change, Edit, replace_variant};
use super::types::named;
use super::{Dialect, Generator};
use crate::model::catalog::{self, Need};
use crate::model::{Action, Field, Kind, Moved, Release, Replacement, Shape, Source, Ty, Variant};

pub(super) const CHANGES: [Change; 3] =
    [("move a field to its parent", move_to_parent), ("drop a variant", drop_variant), ("merge two keys", merge_keys)];

impl Generator {
    /// Sometimes, a container in which an enum's variants can be dropped or merged.
    pub(super) fn forgiving_holder(&mut self, def: usize) -> Option<Ty> {
        (self.dialect == Dialect::Today && self.chance(50)).then_some(())?;
        let is_map = |it: &&catalog::Builtin| it.needs == [Need::Key, Need::Any];
        let map = self.pick(catalog::CONTAINERS.iter().filter(is_map))?;
        let (own, number) = (Ty::derived(def), self.pick(["u8", "i16", "u32"]).map(named)?);
        let pruned = self.pick(catalog::CONTAINERS.iter().filter(|it| it.adapter == Some("Prune")))?;
        match self.keys[def] {
            true => Some(Ty::new(map, vec![own, number])),
            false => self.pick([
                Ty::new(map, vec![number, own.clone()]),
                Ty::new(pruned, vec![own.clone()]),
                own.inside("Option<$0>"),
            ]),
        }
    }
}

/// It has to be a release's first change, since the model takes the child's value as it was saved.
fn move_to_parent(edit: &mut Edit<'_>) -> Option<()> {
    let has_always_been = |field: &Field| field.since.is_none() && !field.is_optional && field.types().count() == 1;
    let holder = edit.pick_field(|field| field.ty.def().is_some() && has_always_been(field))?;
    let (parent, def) = ((edit.def, edit.variant), holder.ty.def()?);
    (edit.def, edit.variant) = (def, edit.release.defs[def].base().id);
    edit.require(|def| def.kind == Kind::Struct)?;
    let (field, version) = (edit.pick_field(|field| field.ty.is_plain())?, edit.next_lossy_version()?);
    let part = edit.variant().live().iter().position(|live| live.id == field.id)?;
    edit.remove(&field, version);
    edit.field(field.id).is_read = true;

    (edit.def, edit.variant) = parent;
    let version = edit.next_lossy_version()?;
    let (generator, variant) = edit.parts();
    let moved = generator.add_field(variant, field.ty.clone());
    (moved.name, moved.removed) = (format!("a{}", moved.id), Some(version));
    moved.moved = Some(Moved { holder: holder.id, field: field.id, name: field.name });
    let (moved, ty) = (moved.id, generator.plain());
    let source = Source::Call(generator.call(&ty, vec![moved]));
    let new = generator.add_field(variant, ty);
    new.since = Some((version, source.clone()));
    let new = new.id;
    edit.release.actions.push(Action::Lift { variant: parent.1, holder: holder.id, part, field: moved });
    edit.set(new, source);
    Some(())
}

fn drop_variant(edit: &mut Edit<'_>) -> Option<()> {
    let (variant, version) = (edit.variant, edit.next_lossy_version()?);
    edit.require(|def| def.base().id != variant)?;
    edit.variant().replacement = Some(Replacement { version, variant: None, fields: Vec::new() });
    edit.variant().fields.retain(Field::is_stored);
    edit.release.actions.push(Action::Drop { variant });
    Some(())
}

fn merge_keys(edit: &mut Edit<'_>) -> Option<()> {
    (!edit.generator.narrows).then_some(())?;
    edit.require(|def| def.is_key)?;
    let version = edit.next_version()?;
    replace_variant(edit, version)
}

/// Whether the attributes of these changes still have what they need.
pub(super) fn allow(release: &Release) -> bool {
    let defs = || release.reachable(&release.root).into_iter().map(|def| &release.defs[def]);
    let is_mergeable = |ty: &Ty| release.needs_merge(ty) && ty.args[1].is(catalog::PRIMITIVE);
    let has_no_merge = |ty: &Ty| ty.terms().into_iter().all(|term| !release.needs_merge(term));
    let merges = |field: &Field| !field.is_read || field.types().all(has_no_merge) || field.types().all(is_mergeable);
    let variants = || defs().flat_map(|def| &def.variants);
    defs().flat_map(|def| def.types()).chain([&release.root]).all(|ty| holds_what_drops(ty, false, release))
        && has_no_merge(&release.root)
        && variants().flat_map(|variant| &variant.fields).all(merges)
        && variants().all(|variant| variant.fields.iter().all(|field| has_source(variant, field, release)))
}

/// Whether each dropped variant's holder is in the same field, so that no other change can come between them.
fn holds_what_drops(ty: &Ty, is_held: bool, release: &Release) -> bool {
    let Some(builtin) = ty.builtin() else {
        return is_held || ty.def().is_none_or(|def| !release.defs[def].has_dropped_variant());
    };
    let is_held = match ty.shape {
        _ if ty.args.first().is_some_and(|arg| arg.shape == ty.shape) => is_held,
        Shape::Option(_) => true,
        Shape::Collection(_) => builtin.adapter == Some("Prune") || builtin.needs[..] == [Need::Key, Need::Any],
        Shape::Arena(_) | Shape::Strong(_) | Shape::Weak(_) => false,
        _ => is_held,
    };
    ty.args.iter().all(|arg| holds_what_drops(arg, is_held, release))
}

/// The holder of a moved field is still loaded, and its child has removed no other field of that name.
fn has_source(variant: &Variant, field: &Field, release: &Release) -> bool {
    let Some((moved, version)) = field.moved.as_ref().zip(field.removed) else { return true };
    let has_field = |child: &&Variant| child.field(moved.field).is_some();
    let is_namesake = |other: &Field| other.id != moved.field && other.removed.is_some() && other.name == moved.name;
    let mut children = release.defs.iter().flat_map(|def| &def.variants).filter(has_field);
    variant.field(moved.holder).is_some_and(|holder| holder.is_read && holder.is_stored_at(version - 1))
        && children.all(|child| !child.fields.iter().any(is_namesake))
}
