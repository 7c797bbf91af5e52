//! The changes that a release makes, each with the attribute that the manual gives for it.

use super::types::has_free_arguments;
use super::{Dialect, Generator, moves, rules};
use crate::model::catalog::{self, CONTAINERS, LEAVES};
use crate::model::{
    Action, Conversion, Def, Field, Kind, Migration, Release, Replacement, Rewrite, Role, Shape, Source, Ty, Until,
    Variant,
};

/// A copy of a release, in which one variant of one type is being changed.
pub(super) struct Edit<'a> {
    pub generator: &'a mut Generator,
    pub release: Release,
    pub def: usize,
    pub variant: usize,
}

/// A change gives `None` if it does not suit the variant that was picked.
pub(super) type Change = (&'static str, fn(&mut Edit<'_>) -> Option<()>);

const CHANGES: &[(u32, Change)] = &[
    (6, ("reorder fields", reorder_fields)),
    (4, ("reorder variants", reorder_variants)),
    (4, ("swap a type for its twin", swap_for_twin)),
    (5, ("add a field", add_field)),
    (1, ("add an optional field", add_optional_field)),
    (4, ("remove a field", remove_field)),
    (1, ("start to skip a field", skip_field)),
    (2, ("merge fields", merge_fields)),
    (3, ("rename a field", rename_field)),
    (1, ("exchange two names", exchange_names)),
    (2, ("widen an integer", widen)),
    (4, ("widen elements", widen_elements)),
    (2, ("wrap a field", wrap_field)),
    (3, ("convert a field", convert_field)),
    (3, ("change an adapter", change_adapter)),
    (3, ("migrate", migrate)),
    (2, ("add a variant", add_variant)),
    (2, ("rename a variant", rename_variant)),
    (4, ("remove a variant", remove_variant)),
    (1, ("add a helper", add_helper)),
    (3, ("remove a helper", remove_helper)),
    (2, ("rewrite a type", rewrite)),
];

impl Generator {
    pub(super) fn next_release(&mut self, before: &Release, is_last: bool) -> Release {
        let mut release = Release { actions: Vec::new(), changes: Vec::new(), ..before.clone() };
        if !self.pointees.is_empty() && self.chance(15) {
            release.is_atomic ^= true;
            release.changes.push("change the kind of pointer");
        }
        if self.chance(10) {
            release = self.attempt(&release, ("retire old versions", retire)).unwrap_or(release);
        }
        // Few families suit these, so each is tried more often than a weight would allow.
        for change in moves::CHANGES {
            if self.dialect == Dialect::Today && self.chance(60) {
                release = self.attempt(&release, change).unwrap_or(release);
            }
        }
        let wanted = release.changes.len() + self.rng.usize(2..=5);
        while release.changes.len() < wanted {
            let change = self.pick_weighted(CHANGES.iter().copied()).expect("there are changes");
            release = self.attempt(&release, change).unwrap_or(release);
        }
        // Nothing follows it, so a number that does not fit cannot be discarded before the load ends.
        if is_last && self.narrows {
            release = self.attempt(&release, ("narrow an integer", narrow)).unwrap_or(release);
        }
        release
    }

    /// Tries a change in several places.
    pub(super) fn attempt(&mut self, before: &Release, (name, change): Change) -> Option<Release> {
        let defs: Vec<_> = before.reachable(&before.root).into_iter().filter(|&def| def < self.keys.len()).collect();
        (0..8).find_map(|_| {
            // A change to any other type than the first means compiling its owners again too.
            let def = self.pick(defs.iter().copied().chain([0]))?;
            let variant = self.pick(before.defs[def].live())?.id;
            let mut edit = Edit { generator: self, release: before.clone(), def, variant };
            change(&mut edit)?;
            edit.release.changes.push(name);
            Some(edit.release).filter(|release| rules::allow(release, self.dialect))
        })
    }
}

impl Edit<'_> {
    pub fn def(&mut self) -> &mut Def {
        &mut self.release.defs[self.def]
    }

    pub fn variant(&mut self) -> &mut Variant {
        self.parts().1
    }

    pub fn parts(&mut self) -> (&mut Generator, &mut Variant) {
        let variant = self.release.defs[self.def].variants.iter_mut().find(|variant| variant.id == self.variant);
        (self.generator, variant.expect("the variant is there"))
    }

    pub fn field(&mut self, id: usize) -> &mut Field {
        self.variant().fields.iter_mut().find(|field| field.id == id).expect("the field is there")
    }

    /// A copy of one of today's stored fields.
    pub fn pick_field(&mut self, suits: impl Fn(&Field) -> bool) -> Option<Field> {
        let (generator, variant) = self.parts();
        generator.pick(variant.live().into_iter().filter(|field| field.is_stored() && suits(field))).cloned()
    }

    pub fn require(&mut self, holds: impl FnOnce(&Def) -> bool) -> Option<()> {
        holds(self.def()).then_some(())
    }

    pub fn require_history(&mut self) -> Option<()> {
        self.require(|def| matches!(def.kind, Kind::Struct | Kind::Enum))
    }

    /// The number for a change that keeps distinct values distinct. Numbers may skip.
    pub fn next_version(&mut self) -> Option<u32> {
        self.require_history()?;
        self.def().version += 1 + u32::from(self.generator.chance(20));
        Some(self.def().version)
    }

    /// The number for a change that could make two keys equal.
    pub fn next_lossy_version(&mut self) -> Option<u32> {
        self.require(|def| !def.is_key)?;
        self.next_version()
    }

    pub fn set(&mut self, field: usize, source: Source) {
        let shape = self.field(field).ty.shape.clone();
        self.release.actions.push(Action::Set { variant: self.variant, field, source, shape });
    }

    /// Whether to keep a removed field's type. A family that narrows keeps no derived type that way,
    /// since the model does not follow a value once it is dropped.
    fn keeps_type(&mut self, ty: &Ty) -> bool {
        self.generator.chance(50) && (ty.is_plain() || !self.generator.narrows)
    }

    fn is_input(&mut self, field: usize) -> bool {
        self.variant().calls().iter().any(|(_, call)| call.inputs.contains(&field))
    }

    /// The `until` of this version, to which a change may add.
    fn until(&mut self, field: usize, version: u32) -> &mut Until {
        let untils = &mut self.field(field).untils;
        if untils.last().is_none_or(|until| until.version < version) {
            untils.push(Until { version, name: None, stored: None });
        }
        untils.last_mut().expect("there is one now")
    }

    fn rename(&mut self, field: usize, version: u32, name: String) {
        let old = std::mem::replace(&mut self.field(field).name, name);
        self.until(field, version).name.get_or_insert(old);
    }

    fn retype(&mut self, field: usize, version: u32, ty: Ty, conversion: Conversion) {
        let old = std::mem::replace(&mut self.field(field).ty, ty);
        self.until(field, version).stored = Some((old, conversion));
        if !self.variant().is_tuple && self.generator.chance(25) {
            let name = format!("a{}", self.generator.id());
            self.rename(field, version, name);
        }
    }

    pub fn remove(&mut self, field: &Field, version: u32) {
        let is_read = self.is_input(field.id) || self.keeps_type(&field.ty);
        (self.field(field.id).removed, self.field(field.id).is_read) = (Some(version), is_read);
        for other in &mut self.variant().fields {
            if let Role::Skipped(Source::Call(call)) = &mut other.role {
                call.inputs.retain(|&input| input != field.id);
            }
        }
        for (id, position) in misplaced(self.variant()) {
            self.rename(id, version, position);
        }
    }

    /// Sometimes adds a migration under the number of another change, after which it has to run.
    fn maybe_migrate(&mut self, version: u32) -> Option<()> {
        if !self.def().is_key && self.generator.chance(25) {
            self.add_migration(version);
        }
        Some(())
    }

    pub fn add_migration(&mut self, version: u32) -> Option<()> {
        let field = self.pick_field(|field| field.ty.is_plain())?;
        let (generator, variant) = self.parts();
        let others = generator.inputs(variant).into_iter().filter(|&input| input != field.id);
        let call = generator.call(&field.ty, [field.id].into_iter().chain(others).collect());
        variant.migrations.push(Migration { version, field: field.id, call: call.clone() });
        self.set(field.id, Source::Call(call));
        Some(())
    }

    /// Changes one integer to one that `suits` says yes to, given whether it holds every old number.
    fn change_integer(&mut self, is_element: bool, suits: fn(bool) -> bool) -> Option<()> {
        let field = self.pick_field(|field| field.ty.is(catalog::PRIMITIVE) != is_element)?;
        let ty = self.generator.alter(&field.ty, |ty| ty.is(catalog::CONVERTS), &mut |generator, old| {
            let Shape::Integer(before) = old.shape else { return None };
            let integers = LEAVES.iter().filter(|leaf| leaf.is(catalog::PRIMITIVE)).map(|it| Ty::new(it, Vec::new()));
            let fits = |new: &Ty| matches!(new.shape, Shape::Integer(after) if suits(after.holds_all_of(before)));
            generator.pick(integers.filter(|new| old.is(catalog::PRIMITIVE) && new != old && fits(new)))
        })?;
        let version = self.next_version()?;
        self.release.actions.push(Action::Fit { variant: self.variant, field: field.id, shape: ty.shape.clone() });
        self.retype(field.id, version, ty, Conversion::Automatic);
        Some(())
    }
}

/// The fields of a tuple that are not named after their position, and the names that they need.
pub(super) fn misplaced(variant: &Variant) -> Vec<(usize, String)> {
    let live = variant.fields.iter().filter(|field| variant.is_tuple && field.removed.is_none());
    let positioned = live.enumerate().map(|(position, field)| (field, position.to_string()));
    positioned.filter(|(field, position)| field.name != *position).map(|(field, name)| (field.id, name)).collect()
}

pub(super) fn reorder_fields(edit: &mut Edit<'_>) -> Option<()> {
    let (generator, variant) = edit.parts();
    (!variant.is_tuple && variant.live().len() > 1).then(|| generator.rng.shuffle(&mut variant.fields))
}

pub(super) fn reorder_variants(edit: &mut Edit<'_>) -> Option<()> {
    edit.require(|def| def.live().count() > 1)?;
    edit.generator.rng.shuffle(&mut edit.release.defs[edit.def].variants);
    Some(())
}

pub(super) fn swap_for_twin(edit: &mut Edit<'_>) -> Option<()> {
    // Other conversions and adapters were written for the type as it is.
    let is_free = |until: &Until| matches!(until.stored, None | Some((_, Conversion::Call(_))));
    let field = edit.pick_field(|field| field.untils.iter().all(is_free))?;
    edit.field(field.id).ty = edit.generator.alter(&field.ty, has_free_arguments, &mut Generator::twin)?;
    Some(())
}

fn add_field(edit: &mut Edit<'_>) -> Option<()> {
    let (version, ty) = (edit.next_version()?, edit.generator.field_type(edit.def));
    let (generator, variant) = edit.parts();
    let source = generator.source(variant, &ty)?;
    let old_names = variant.fields.iter().filter(|_| !variant.is_tuple).map(|field| field.name_at(1).to_owned());
    let old_name = generator.pick(old_names).filter(|_| generator.chance(40));
    let field = generator.add_field(variant, ty);
    field.since = Some((version, source.clone()));
    field.name = old_name.unwrap_or(field.name.clone());
    let id = field.id;
    edit.set(id, source);
    edit.maybe_migrate(version)
}

fn add_optional_field(edit: &mut Edit<'_>) -> Option<()> {
    edit.require_history()?;
    let ty = edit.generator.field_type(edit.def);
    let (generator, variant) = edit.parts();
    let field = generator.add_field(variant, ty);
    field.is_optional = true;
    let id = field.id;
    edit.set(id, Source::Default);
    Some(())
}

fn remove_field(edit: &mut Edit<'_>) -> Option<()> {
    let (field, version) = (edit.pick_field(|_| true)?, edit.next_lossy_version()?);
    edit.remove(&field, version);
    edit.maybe_migrate(version)
}

fn skip_field(edit: &mut Edit<'_>) -> Option<()> {
    let (field, version) = (edit.pick_field(|_| true)?, edit.next_lossy_version()?);
    edit.remove(&field, version);
    let (generator, variant) = edit.parts();
    generator.add_skipped(variant)?.name = field.name;
    Some(())
}

fn merge_fields(edit: &mut Edit<'_>) -> Option<()> {
    let version = edit.next_lossy_version()?;
    let mut merged: Vec<_> = (0..2).filter_map(|_| edit.pick_field(|field| field.ty.is_plain())).collect();
    merged.dedup_by_key(|field| field.id);
    merged.first()?;
    for field in &merged {
        edit.field(field.id).removed = Some(version);
    }
    let (generator, variant) = edit.parts();
    let ty = generator.plain();
    let source = Source::Call(generator.call(&ty, merged.iter().map(|field| field.id).collect()));
    let field = generator.add_field(variant, ty);
    field.since = Some((version, source.clone()));
    let id = field.id;
    merged.iter().for_each(|field| edit.remove(field, version));
    edit.set(id, source);
    edit.maybe_migrate(version)
}

fn rename_field(edit: &mut Edit<'_>) -> Option<()> {
    let (field, version) = (edit.pick_field(|_| true)?, edit.next_version()?);
    let name = Some(format!("a{}", edit.generator.id())).filter(|_| !edit.variant().is_tuple)?;
    edit.rename(field.id, version, name);
    edit.maybe_migrate(version)
}

fn exchange_names(edit: &mut Edit<'_>) -> Option<()> {
    let first = edit.pick_field(|_| true).filter(|_| !edit.variant().is_tuple)?;
    let (second, version) = (edit.pick_field(|field| field.id != first.id)?, edit.next_version()?);
    edit.rename(first.id, version, second.name);
    edit.rename(second.id, version, first.name);
    edit.maybe_migrate(version)
}

fn widen(edit: &mut Edit<'_>) -> Option<()> {
    edit.change_integer(false, |holds_all| holds_all)?;
    let version = edit.def().version;
    edit.maybe_migrate(version)
}

fn widen_elements(edit: &mut Edit<'_>) -> Option<()> {
    (edit.generator.dialect == Dialect::Today).then_some(())?;
    edit.change_integer(true, |holds_all| holds_all)
}

fn narrow(edit: &mut Edit<'_>) -> Option<()> {
    let is_element = edit.generator.dialect == Dialect::Today && edit.generator.chance(40);
    edit.change_integer(is_element, |holds_all| !holds_all)
}

fn wrap_field(edit: &mut Edit<'_>) -> Option<()> {
    let (field, version) = (edit.pick_field(|_| true)?, edit.next_version()?);
    let wrappers = [("Option<$0>", Conversion::Automatic), ("Vec<$0>", Conversion::IntoVec)];
    let (wrapper, conversion) = edit.generator.pick(wrappers)?;
    edit.retype(field.id, version, field.ty.inside(wrapper), conversion);
    edit.release.actions.push(Action::Wrap { variant: edit.variant, field: field.id });
    edit.maybe_migrate(version)
}

fn convert_field(edit: &mut Edit<'_>) -> Option<()> {
    let (field, version) = (edit.pick_field(|field| field.ty.is_plain())?, edit.next_lossy_version()?);
    let ty = edit.generator.plain();
    let mut call = edit.generator.call(&ty, vec![field.id]);
    // An absent field whose default does not convert takes the new type's, so that error would not fail the load.
    call.can_fail &= !field.is_optional;
    edit.retype(field.id, version, ty, Conversion::Call(call.clone()));
    edit.set(field.id, Source::Call(call));
    edit.maybe_migrate(version)
}

/// The same type in memory, with one adapter more or less.
pub(super) fn toggle_adapter(generator: &mut Generator, ty: &Ty) -> Option<Ty> {
    let adapters = CONTAINERS.iter().filter(|container| container.spelling == "$0");
    let adapted = adapters.map(|adapter| Ty::new(adapter, vec![ty.clone()]));
    let adapted: Vec<_> = adapted.filter(|adapted| rules::is_well_formed(adapted, &generator.keys)).collect();
    if ty.builtin().is_some_and(|it| it.spelling == "$0") { ty.args.first().cloned() } else { generator.pick(adapted) }
}

fn change_adapter(edit: &mut Edit<'_>) -> Option<()> {
    let (field, version) = (edit.pick_field(|_| true)?, edit.next_version()?);
    let ty = edit.generator.alter(&field.ty, |ty| ty.is(catalog::NESTS), &mut toggle_adapter)?;
    edit.retype(field.id, version, ty, Conversion::Adapter);
    Some(())
}

fn migrate(edit: &mut Edit<'_>) -> Option<()> {
    let version = edit.next_lossy_version()?;
    edit.add_migration(version)?;
    edit.maybe_migrate(version)
}

pub(super) fn add_variant(edit: &mut Edit<'_>) -> Option<()> {
    edit.require(|def| def.kind == Kind::Enum)?;
    let mut variant = edit.generator.variant(edit.def, 0..=2);
    let (generator, def) = (&mut *edit.generator, &mut edit.release.defs[edit.def]);
    variant.since = generator.chance(50).then_some(def.version + 1);
    if generator.chance(40) {
        variant.name = generator.pick(&def.variants)?.name_at(1).to_owned();
    }
    def.variants.insert(generator.rng.usize(..=def.variants.len()), variant);
    Some(())
}

fn rename_variant(edit: &mut Edit<'_>) -> Option<()> {
    edit.require(|def| def.kind == Kind::Enum)?;
    let (version, name) = (edit.next_version()?, format!("V{}", edit.generator.id()));
    let old = std::mem::replace(&mut edit.variant().name, name);
    edit.variant().renames.push((version, old));
    Some(())
}

fn remove_variant(edit: &mut Edit<'_>) -> Option<()> {
    let version = edit.next_lossy_version()?;
    replace_variant(edit, version)
}

pub(super) fn replace_variant(edit: &mut Edit<'_>, version: u32) -> Option<()> {
    let removed = edit.variant().clone();
    edit.require(|def| def.base().id != removed.id)?;
    let others = edit.release.defs[edit.def].live().filter(|variant| variant.id != removed.id);
    let by = edit.generator.pick(others)?.clone();
    let mut fields = Vec::new();
    for field in by.stored_at(version) {
        fields.push((field.id, edit.generator.source(&removed, &field.ty)?, field.ty.shape.clone()));
    }
    let sources = fields.iter().map(|(field, source, _)| (*field, source.clone())).collect();
    edit.variant().replacement = Some(Replacement { version, variant: Some(by.id), fields: sources });
    edit.variant().fields.retain(Field::is_stored);
    for field in removed.stored_at(version) {
        edit.field(field.id).is_read = edit.is_input(field.id) || edit.keeps_type(&field.ty);
    }
    edit.release.actions.push(Action::Replace { variant: removed.id, by: by.id, fields });
    Some(())
}

fn add_helper(edit: &mut Edit<'_>) -> Option<()> {
    let version = edit.next_lossy_version()?;
    let helper = edit.generator.add_helper(&mut edit.release.defs[edit.def]);
    helper.since = Some(version);
    if let Some(field) = helper.field {
        edit.set(field, Source::Default);
    }
    Some(())
}

fn remove_helper(edit: &mut Edit<'_>) -> Option<()> {
    let version = edit.next_version()?;
    let helpers = edit.release.defs[edit.def].helpers.iter().enumerate();
    let (index, helper) = edit.generator.pick(helpers.filter(|(_, helper)| helper.until.is_none()))?;
    let helper = helper.clone();
    edit.variant().fields.retain(|field| Some(field.id) != helper.field);
    let is_read = edit.keeps_type(&helper.ty);
    edit.def().helpers[index] = crate::model::Helper { field: None, until: Some(version), is_read, ..helper };
    Some(())
}

/// Keeps a struct under another name, and moves its fields to a new struct or enum.
fn rewrite(edit: &mut Edit<'_>) -> Option<()> {
    edit.require(|def| def.kind == Kind::Struct && !def.has_drop && def.rewrite.is_none() && def.oldest.is_none())?;
    let old = Def {
        name: format!("Old{}", edit.def),
        has_hook: false,
        is_key: false,
        is_remote: false,
        ..edit.def().clone()
    };
    let rewrite = Rewrite { version: edit.next_version()?, old: edit.release.defs.len() };
    edit.release.defs.push(old);
    edit.def().rewrite = Some(rewrite);
    edit.def().kind = edit.generator.pick([Kind::Struct, Kind::Enum])?;
    let (generator, variant) = edit.parts();
    forget_history(variant);
    variant.is_tuple = false;
    for field in &mut variant.fields {
        (field.name, field.is_optional) = (format!("a{}", generator.id()), false);
    }
    Some(())
}

fn retire(edit: &mut Edit<'_>) -> Option<()> {
    edit.require(|def| def.version > def.oldest.unwrap_or(1))?;
    let def = edit.def();
    (def.oldest, def.rewrite) = (Some(def.version), None);
    def.variants.retain(|variant| variant.replacement.is_none());
    def.variants.iter_mut().for_each(forget_history);
    def.helpers.retain(|helper| helper.until.is_none());
    def.helpers.iter_mut().for_each(|helper| helper.since = None);
    Some(())
}

fn forget_history(variant: &mut Variant) {
    (variant.migrations, variant.renames, variant.since) = Default::default();
    variant.fields.retain(|field| field.removed.is_none());
    variant.fields.iter_mut().for_each(|field| (field.since, field.untils) = Default::default());
}
