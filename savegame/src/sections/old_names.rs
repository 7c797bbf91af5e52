//! Renaming and retiring sections.
//!
//! A section has no version, so only its name tells what it is. A name that is given up is therefore never used again.

use super::{Erased, Sections};
use crate::error::{Error, Result};
use crate::schema::OldSections;

impl<V: Erased + ?Sized> Sections<V> {
    /// Loads an old save's section `old` as the section `new`. Renames can form a chain, in any order.
    ///
    /// If a save has both, `new` is loaded, and `old` is kept [unclaimed](Self::unclaimed).
    ///
    /// # Errors
    ///
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue) if `old` is registered, retired or has another new name, or if
    /// the renames would lead back to it. So two sections cannot swap names.
    pub fn renamed(&mut self, old: &str, new: &str) -> Result<()> {
        if self.old.chain(new).any(|later| later == old) {
            return Err(Error::invalid(format_args!(
                "renaming `{old}` to `{new}` leads back to `{old}`, so saves from before and after would look alike; \
                 choose a name that no section has had"
            )));
        }
        self.give_up(old, Some(new))
    }

    /// Drops an old save's section of this name, and lists it in [`LoadReport::dropped`](crate::LoadReport::dropped).
    ///
    /// # Errors
    ///
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue) if the name is registered or renamed.
    pub fn retire(&mut self, name: &str) -> Result<()> {
        self.give_up(name, None)
    }

    fn give_up(&mut self, name: &str, next: Option<&str>) -> Result<()> {
        if self.find(name).is_ok() {
            return Err(reused(name, next));
        }
        match self.old.0.entry(name.into()).or_insert_with(|| next.map(Into::into)).as_deref() {
            earlier if earlier == next => {
                self.discard_unclaimed_as(None);
                Ok(())
            }
            earlier => Err(Error::invalid(format_args!(
                "the section `{name}` is both {} and {}; keep one of the two",
                fate(earlier),
                fate(next)
            ))),
        }
    }

    pub(super) fn check_not_given_up(&self, name: &str) -> Result<()> {
        self.old.0.get(name).map_or(Ok(()), |next| Err(reused(name, next.as_deref())))
    }

    /// Stops writing back the unclaimed sections that have this name today. `None` is for the retired ones.
    pub(super) fn discard_unclaimed_as(&mut self, today: Option<&str>) {
        let names = self.unclaimed().filter(|name| self.old.today(name) == today);
        names.map(str::to_owned).collect::<Vec<_>>().iter().for_each(|name| self.discard_unclaimed(name));
    }

    pub(crate) fn old_names(&self) -> &OldSections {
        &self.old
    }
}

fn fate(next: Option<&str>) -> String {
    next.map_or("retired".to_owned(), |next| format!("renamed to `{next}`"))
}

fn reused(name: &str, next: Option<&str>) -> Error {
    Error::invalid(format_args!(
        "the section `{name}` is both registered and {}, so its old saves and its new ones would look alike; choose a \
         name that no section has had",
        fate(next)
    ))
}
