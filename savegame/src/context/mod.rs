//! What hooks and adapters see during a save or a load.

mod arenas;
mod deferred;
mod foreign;
mod history;
mod ids;
mod lent;
mod report;
mod version;

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;

pub(crate) use arenas::OpenArena;
pub use deferred::Stage;
pub(crate) use deferred::as_world;
pub(crate) use foreign::{NO_ENTITY, NewIds, Numbering, UNSAVED, entity_columns};
pub(crate) use history::MergeSite;
pub(crate) use ids::{IdMaps, REMOVED, unnamed_id};
pub use lent::Loan;
pub(crate) use lent::LocalLoans;
pub use report::{Affected, Dangling, LoadReport, Migrated, Occurrences, Outcome};
pub use version::Version;

use crate::error::{Error, Result};
use crate::schema::{Layout, PlaceId};

/// The values that a game hands to a `Saver` or a `Loader`, one of each type.
#[derive(Default)]
pub(crate) struct UserValues(Vec<Box<dyn Any + Send>>);

impl UserValues {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn insert<T: Any + Send>(&mut self, value: T) {
        self.take::<T>();
        self.0.push(Box::new(value));
    }

    pub(crate) fn take<T: Any>(&mut self) -> Option<T> {
        let index = self.0.iter().position(|value| value.is::<T>())?;
        self.0.swap_remove(index).downcast().ok().map(|value| *value)
    }

    pub(crate) fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find_map(|value| value.downcast_mut())
    }

    fn require<T: Any>(&mut self, giver: &str) -> Result<&mut T> {
        self.get_mut().ok_or_else(|| {
            Error::custom(format!("the context has no `{}`; pass one to `{giver}::context`", type_name::<T>()))
        })
    }
}

/// What an [`Adapter`](crate::Adapter) can reach while saving.
pub struct SaveContext<'a> {
    pub(crate) user: &'a mut UserValues,
    pub(crate) loans: LocalLoans<'a>,
}

impl SaveContext<'_> {
    /// The value of this type that was given to [`Saver::context`](crate::Saver::context).
    ///
    /// # Errors
    ///
    /// If the saver has no value of this type.
    pub fn get<T: Any>(&mut self) -> Result<&mut T> {
        self.user.require("Saver")
    }
}

/// What `on_load`, adapters and `|cx|` expressions can reach while loading.
///
/// ```
/// use savegame::{Load, Loader, Save};
///
/// struct Difficulty(u32);
///
/// #[derive(Save, Load)]
/// struct Troll {
///     #[save(skip = |cx| 10 * cx.get::<Difficulty>()?.0)]
///     damage: u32,
/// }
///
/// let bytes = savegame::to_bytes(&Troll { damage: 0 })?;
/// let (troll, _) = Loader::new().context(Difficulty(3)).from_bytes::<Troll>(&bytes)?;
/// assert_eq!(troll.damage, 30);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct LoadContext<'a> {
    pub(crate) user: &'a mut UserValues,
    pub(crate) loans: &'a [Loan<'a>],
    pub(crate) report: LoadReport,
    /// The type of the value being loaded, and its name.
    root: (TypeId, &'static str),
    /// Whether the values come from a capture, and so have never left the process.
    pub(crate) is_capture: bool,
    /// Whether the save lists the names that its ids stand for.
    pub(crate) has_names: bool,
    /// How the save's content translates to the loader's, which a later layer defines.
    pub(crate) content: Option<&'a dyn Any>,
    pub(crate) ids: IdMaps,
    /// How many ids of removed content have been read that nothing has yet been removed for.
    pub(crate) removed_ids: u32,
    /// The column and the stored number of the latest.
    pub(crate) last_removed_id: (u32, u32),
    pub(crate) new_ids: Option<NewIds>,
    /// How many references to unsaved entities have been read.
    pub(crate) cleared_entities: u64,
    pub(crate) runs_hooks: bool,
    pub(crate) deferred: deferred::Queue,
    pub(crate) arenas: arenas::Arenas,
    pub(crate) history: history::History,
    dangling: BTreeMap<PlaceId, u64>,
}

impl<'a> LoadContext<'a> {
    pub(crate) fn new(user: &'a mut UserValues, report: LoadReport, root: (TypeId, &'static str)) -> Self {
        Self {
            user,
            loans: &[],
            report,
            root,
            is_capture: false,
            has_names: false,
            content: None,
            ids: IdMaps::default(),
            removed_ids: 0,
            last_removed_id: (0, 0),
            new_ids: None,
            cleared_entities: 0,
            runs_hooks: true,
            deferred: Default::default(),
            arenas: Default::default(),
            history: Default::default(),
            dangling: BTreeMap::new(),
        }
    }

    /// Forgets all that building values has left here.
    pub(crate) fn start_over(&mut self) {
        (self.removed_ids, self.runs_hooks) = (0, true);
        (self.deferred, self.arenas, self.dangling) = Default::default();
        self.history.start_over();
    }

    /// Counts a reference in this place that was cleared.
    #[cold]
    pub(crate) fn note_dangling(&mut self, place: PlaceId) {
        *self.dangling.entry(place).or_default() += 1;
    }

    pub(crate) fn report_dangling(&mut self, layout: &Layout) {
        let places = self.dangling.iter().take(LoadReport::MOST_PATHS);
        self.report.dangling.extend(places.map(|(&place, &count)| Dangling { path: layout.path(place), count }));
    }

    /// The value of this type that was given to [`Loader::context`](crate::Loader::context).
    ///
    /// # Errors
    ///
    /// If the loader has no value of this type.
    pub fn get<T: Any>(&mut self) -> Result<&mut T> {
        self.user.require("Loader")
    }

    /// The version of the game that wrote the save, if it recorded one.
    pub fn game_version(&self) -> Option<Version> {
        self.report.game_version
    }

    /// Whether the game's version, mods, start-up settings or content differ from the save's.
    ///
    /// Repairs that would break determinism belong behind this check.
    pub fn content_changed(&self) -> bool {
        self.report.content_changed
    }
}
