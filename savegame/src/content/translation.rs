//! From a save's content to today's: renames, missing names and pending migrations.

use std::any::Any;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::kept::Keeping;
use super::migration::Migration;
use super::registry::Policy;
use super::stored::{Carried, KeptName, MigrationName, StoredContent};
use super::{Content, ContentChanges};
use crate::context::{Affected, IdMaps, LoadContext, Outcome, REMOVED, unnamed_id};
use crate::engine::Reader;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Budget;

type Step<'a> = Box<dyn Fn(&mut dyn Any, &mut LoadContext<'_>) -> Result<()> + 'a>;

/// A stored id that is renamed, missing, or was kept.
struct Special {
    stored: usize,
    /// After every pending rename.
    name: String,
}

struct KindMap {
    /// A missing name has `REMOVED` here.
    numbers: Arc<[u32]>,
    special: Vec<Special>,
}

/// All that follows from one stored content section, whatever values come with it.
pub(crate) struct Translation {
    pub(super) content: Content,
    stored: StoredContent,
    kinds: BTreeMap<String, KindMap>,
    /// Indices into the content's migrations.
    pending: Vec<usize>,
    /// The migrations that the save has had, and that this build lacks.
    pub(super) lacked: Carried,
    changes: ContentChanges,
    /// Whether anything at all differs, even only the numbering.
    pub(crate) is_changed: bool,
}

impl Translation {
    /// A save with no content section has no mods, has had no migration, and has today's numbers.
    pub(crate) fn new(content: &Content, stored: Option<StoredContent>) -> Self {
        let (mut stored, today) = (stored.unwrap_or_default(), &*content.0);
        today.old_names.update(&mut stored);
        let is_pending = |&index: &usize| !stored.applied.contains(&today.migrations[index].name);
        let pending: Vec<usize> = (0..today.migrations.len()).filter(is_pending).collect();
        let migrations: Vec<&Migration> = pending.iter().map(|&index| &today.migrations[index]).collect();
        let kinds: BTreeMap<_, _> =
            stored.kinds.keys().map(|kind| (kind.clone(), map_kind(content, &migrations, kind, &stored))).collect();

        let same_mods = stored.mods.iter().map(|(name, version)| (name, (*version).into()));
        let same_mods = same_mods.eq(today.mods.iter().map(|(name, version)| (name, *version)));
        let has_any = |(_, names): &(&str, &Vec<String>)| !names.is_empty();
        let same_names = stored.kinds.iter().map(|(name, kind)| (&**name, &kind.names)).filter(has_any);
        let same_names = same_names.eq(today.kinds.iter().map(|(&name, kind)| (name, &kind.names)).filter(has_any));
        let is_changed = !(same_mods && same_names && migrations.is_empty() && stored.settings == today.settings);
        let changes = ContentChanges::between(&stored, &today.mods, &today.settings);
        let lacked = lacked(content, &stored.applied).into();
        Self { content: content.clone(), stored, kinds, pending, lacked, changes, is_changed }
    }

    /// Sets up the reader's ids, and reports what happens to each name that the save uses.
    pub(crate) fn prepare(&self, reader: &mut Reader<'_>) -> Result<Prepared<'_>> {
        let plan = reader.plan;
        let mut columns: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        // A legacy parser makes today's ids. In any other file, an id without a name is damage.
        let is_by_name = !reader.context.report.legacy;
        for (column, kind) in plan.layout.id_columns().filter(|&(column, _)| is_by_name && plan.wanted[column as usize])
        {
            columns.entry(kind).or_default().push(column);
        }
        let (mut keeping, mut missing, mut pending) = (self.content.0.kept.begin(), Vec::new(), self.pending.clone());
        let mut maps = IdMaps(vec![None; if columns.is_empty() { 0 } else { plan.wanted.len() }]);
        for (kind, columns) in columns {
            let numbers = match self.kinds.get(kind) {
                Some(map) if map.special.is_empty() => Arc::clone(&map.numbers),
                Some(map) => {
                    let uses = reader.count_ahead(&columns, map.numbers.len())?;
                    // A mod that returns to content that this save kept is not new. The table may
                    // also list names that other saves kept, hence the count.
                    let stored = &self.stored.kinds[kind];
                    for (kept, _) in stored.kept.iter().zip(&uses[stored.names.len()..]).filter(|(_, uses)| **uses > 0)
                    {
                        pending.retain(|&index| !kept.applied.contains(&self.content.0.migrations[index].name));
                    }
                    let affected = &mut reader.context.report.content;
                    self.settle(kind, &uses, &mut keeping, affected, &mut missing, &mut reader.budget)?
                }
                None => Arc::default(),
            };
            columns.into_iter().for_each(|column| maps.0[column as usize] = Some(Arc::clone(&numbers)));
        }
        if !missing.is_empty() {
            let fix = "restore its mod, rename it in a migration, or choose a policy with `ContentBuilder::on_missing`";
            let message = format_args!("the save uses content that no longer exists: {}; {fix}", missing.join(", "));
            return Err(Error::new(ErrorKind::MissingContent, message));
        }
        reader.context.ids = maps;
        reader.context.report.lacked_migrations = (!self.lacked.is_empty()).then(|| Arc::clone(&self.lacked));
        Ok(Prepared { translation: self, keeping, pending })
    }

    /// Applies the game's policies to one kind.
    fn settle(
        &self,
        kind: &str,
        uses: &[u64],
        keeping: &mut Keeping<'_>,
        affected: &mut Vec<Affected>,
        missing: &mut Vec<String>,
        budget: &mut Budget,
    ) -> Result<Arc<[u32]>> {
        let (map, stored) = (&self.kinds[kind], &self.stored.kinds[kind]);
        let kind = self.content.0.old_names.kind_today(kind);
        let today = self.content.0.kinds.get_key_value(kind);
        let mut numbers = map.numbers.to_vec();
        for Special { stored: id, name } in &map.special {
            let (count, was_kept) = (uses[*id], stored.kept(*id));
            let policy = today.map_or(Policy::Fail, |(_, today)| *today.policies.get(name).unwrap_or(&today.policy));
            let outcome = match (policy, today) {
                _ if numbers[*id] != REMOVED && stored.name(*id) == Some(name) => continue,
                _ if numbers[*id] != REMOVED => Outcome::Renamed(name.clone()),
                // Keeping the unused ones too gives every player who loads this save the same numbers.
                (Policy::Keep, Some((kind, today))) if count > 0 || was_kept.is_some() => {
                    let kept = self.kept_name(name, was_kept, budget)?;
                    numbers[*id] = (today.names.len() + keeping.keep(kind, kept)) as u32;
                    Outcome::Kept
                }
                _ if count == 0 => continue,
                (Policy::Replace(number), Some((_, today))) => {
                    numbers[*id] = number;
                    Outcome::Replaced(today.names[number as usize].clone())
                }
                (Policy::Remove, _) => Outcome::Removed,
                _ => {
                    let old = stored
                        .name(*id)
                        .filter(|old| old != name)
                        .map(|old| format!(", which a migration renames `{old}` to"));
                    let uses = if count == 1 { "use" } else { "uses" };
                    missing.push(format!("{kind} `{name}`{} ({count} {uses})", old.unwrap_or_default()));
                    continue;
                }
            };
            let name = stored.name(*id).unwrap_or_default().to_owned();
            affected.extend((count > 0).then(|| Affected { kind: kind.to_owned(), name, outcome, count }));
        }
        Ok(numbers.into())
    }

    fn kept_name(&self, name: &str, was_kept: Option<&KeptName>, budget: &mut Budget) -> Result<KeptName> {
        // Each name has a copy of the list, and a file chooses how many there are of both.
        let applied = &self.stored.applied;
        budget.spend_on_nodes::<[MigrationName; 2]>(applied.len())?;
        budget.spend(applied.iter().map(|name| 2 * (name.0.len() + name.1.len()) as u64).sum())?;
        let earlier = was_kept.map(|kept| lacked(&self.content, &kept.applied)).unwrap_or_default();
        Ok(KeptName { name: name.to_owned(), applied: &*self.lacked | &earlier })
    }

    /// Today's number for a stored id, keeping its name if need be.
    pub(super) fn today_or_kept(&self, kind: &str, id: usize, budget: &mut Budget) -> Result<u32> {
        let map = self.kinds.get(kind).filter(|map| id < map.numbers.len()).ok_or_else(unnamed_id)?;
        if map.numbers[id] != REMOVED {
            return Ok(map.numbers[id]);
        }
        let name = &map.special[map.special.partition_point(|special| special.stored < id)].name;
        let mut keeping = self.content.0.kept.begin();
        let kept = self.kept_name(name, self.stored.kinds[kind].kept(id), budget)?;
        let kind = self.content.0.old_names.kind_today(kind);
        let index = keeping.keep(kind, kept);
        keeping.commit();
        Ok((self.content.registered(kind) + index) as u32)
    }

    /// Keeps what the save had kept, so that every player who loads it has the same numbers.
    pub(super) fn keep_again(&self, kind: &str, budget: &mut Budget) -> Result<()> {
        let mut ids = self.stored.kinds.get(kind).map_or(0..0, |stored| stored.names.len()..stored.len());
        ids.try_for_each(|id| self.today_or_kept(kind, id, budget).map(drop))
    }

    /// The error for a removed id that nothing could be removed with.
    pub(crate) fn unremovable(&self, reader: &Reader<'_>) -> Error {
        let (layout, (column, id)) = (&reader.plan.layout, reader.context.last_removed_id);
        let kind = &*layout.shape(layout.owner(column)).name;
        let name = self.stored.kinds.get(kind).and_then(|kind| kind.name(id as usize)).unwrap_or_default();
        let message = format_args!(
            "the {kind} `{name}` is to be removed, but no `Option`, map, set or `Arena` holds it; write \
             `#[save(with = Prune)]` on a `Vec` that may lose elements, or choose `Missing::Replace`"
        );
        Error::new(ErrorKind::MissingContent, message).under(layout.path(layout.owner(column)))
    }
}

/// One load's part in that.
pub(crate) struct Prepared<'a> {
    translation: &'a Translation,
    keeping: Keeping<'a>,
    pending: Vec<usize>,
}

impl Prepared<'_> {
    /// The load has succeeded, so the names that it kept stay.
    pub(crate) fn commit(self) {
        self.keeping.commit();
    }

    /// The pending functions, and then the hooks for changed content.
    pub(crate) fn last_steps(&self) -> impl Iterator<Item = Step<'_>> {
        let Translation { content, changes, .. } = self.translation;
        let migrations = self.pending.iter().map(|&index| -> Step<'_> {
            let Migration { name, function, .. } = &content.0.migrations[index];
            Box::new(move |world, cx| {
                let result = function.as_ref().map_or(Some(Ok(())), |function| function(world, cx));
                cx.report.content_migrations.extend(result.is_some().then(|| name.clone()));
                let activity = format!("in the migration `{}` of `{}`", name.1, name.0);
                result.unwrap_or(Ok(())).map_err(|error| error.while_doing(activity))
            })
        });
        migrations.chain(content.0.change_hooks.iter().map(move |hook| -> Step<'_> {
            Box::new(move |world, cx| match cx.content_changed() {
                true => hook(world, changes, cx).map_err(|error| error.while_doing("in `on_changed`")),
                false => Ok(()),
            })
        }))
    }
}

fn rename<'a>(name: &'a str, pairs: &'a BTreeMap<String, String>) -> &'a str {
    pairs.get(name).map_or(name, String::as_str)
}

fn lacked(content: &Content, applied: &BTreeSet<MigrationName>) -> BTreeSet<MigrationName> {
    let present: BTreeSet<_> = content.0.migrations.iter().map(|migration| &migration.name).collect();
    applied.iter().filter(|name| !present.contains(name)).cloned().collect()
}

fn map_kind(content: &Content, pending: &[&Migration], kind: &str, save: &StoredContent) -> KindMap {
    let (stored, kind) = (&save.kinds[kind], content.0.old_names.kind_today(kind));
    let today = content.0.kinds.get(kind);
    let number_of = |name: &str| today.and_then(|today| today.numbers.get(name).copied());
    let registered = LazyCell::new(|| stored.names.iter().map(String::as_str).collect::<BTreeSet<_>>());
    let renames: Vec<_> = pending.iter().filter_map(|step| Some((&step.name, step.renames.get(kind)?))).collect();
    let mut special = Vec::new();
    let numbers = (0..stored.len()).map(|id| {
        let (old, kept) = (stored.name(id).unwrap_or_default(), stored.kept(id));
        let due = renames.iter().filter(|(migration, _)| kept.is_none_or(|kept| !kept.applied.contains(migration)));
        let mut name = due.map(|(_, pairs)| *pairs).fold(old, rename);
        // A build that lacked a migration, and only remembered it, has gone on using the names from before it.
        if kept.is_none() && number_of(name).is_none() {
            let latest = content.0.migrations.iter().filter_map(|step| step.renames.get(kind)).fold(old, rename);
            if number_of(latest).is_some() && !registered.contains(latest) {
                name = latest;
            }
        }
        let number = number_of(name);
        special.extend(
            (number.is_none() || name != old || kept.is_some()).then(|| Special { stored: id, name: name.to_owned() }),
        );
        number.unwrap_or(REMOVED)
    });
    KindMap { numbers: numbers.collect(), special }
}
