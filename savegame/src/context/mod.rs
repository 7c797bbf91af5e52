//! What hooks and adapters see during a save or a load.

mod report;
mod version;

use std::any::{Any, type_name};

pub use report::{LoadReport, Migrated};
pub use version::Version;

use crate::error::{Error, Result};

/// The values that a game hands to a `Saver` or a `Loader`, one of each type.
#[derive(Default)]
pub(crate) struct UserValues(Vec<Box<dyn Any + Send>>);

impl UserValues {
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
}

impl SaveContext<'_> {
    /// The value of this type that was given to [`Saver::context`](crate::Saver::context).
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
    pub(crate) report: LoadReport,
}

impl LoadContext<'_> {
    /// The value of this type that was given to [`Loader::context`](crate::Loader::context).
    pub fn get<T: Any>(&mut self) -> Result<&mut T> {
        self.user.require("Loader")
    }

    /// The version of the game that wrote the save, if it recorded one.
    pub fn game_version(&self) -> Option<Version> {
        self.report.game_version
    }

    /// Whether the game differs from the one that wrote the save.
    ///
    /// Repairs that would break determinism belong behind this check.
    pub fn content_changed(&self) -> bool {
        self.report.content_changed
    }
}
