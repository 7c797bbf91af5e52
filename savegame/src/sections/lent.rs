//! Saving sections, some of whose values may be borrowed from elsewhere.

use std::any::TypeId;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::codec::Erased;
use super::unclaimed::Unclaimed;
use super::{Entry, Sections, Storing, borrowed};
use crate::Limits;
use crate::content::Carried;
use crate::engine::{Refs, RuntimeRoot, Save, Unbatched, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Claims, Handle, Layout, LoadPlan, Saved, Schema, SectionShape};
use crate::wire::put_sized;

type SaveFn<'a> = Box<dyn Fn(&mut Writer<'_>, Handle) -> Result<()> + 'a>;

struct Loan<'a> {
    name: &'a str,
    identity: TypeId,
    saved: fn() -> Saved,
    save: SaveFn<'a>,
    /// It is part of a world, which no other value may replace.
    is_sealed: bool,
}

/// [`Sections`] and further values that are only to be saved, such as views of an ECS's storage.
///
/// ```
/// use savegame::{Loader, Sections};
///
/// let mut sections = Sections::new();
/// sections.register::<Vec<String>>("names")?;
/// let name = "Rex".to_owned();
/// let bytes = savegame::to_bytes(&sections.lend().with("names", vec![&name]))?;
///
/// let (loaded, _) = Loader::new().sections(&sections).from_bytes::<Sections>(&bytes)?;
/// assert_eq!(loaded.get::<Vec<String>>("names").unwrap(), &[name]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct LentSections<'a, V: ?Sized> {
    sections: &'a Sections<V>,
    /// By name.
    loans: Vec<Loan<'a>>,
    /// What will load a world's snapshot.
    registered: Option<&'a Sections<V>>,
    /// The name of a sealed loan that was lent again.
    clash: Option<&'a str>,
    /// The entities of the unclaimed sections are another world's.
    is_other_world: bool,
}

impl<V: Erased + ?Sized> Sections<V> {
    /// Starts adding borrowed values for one save.
    pub fn lend(&self) -> LentSections<'_, V> {
        LentSections { sections: self, loans: Vec::new(), registered: None, clash: None, is_other_world: false }
    }
}

enum Part<'p, V: ?Sized> {
    Lent(&'p Loan<'p>),
    Owned(&'p Entry<V>, &'p V),
    Unclaimed(&'p Unclaimed, usize),
}

impl<'a, V: Erased + ?Sized> LentSections<'a, V> {
    /// Saves `value` under this name, in place of any other.
    ///
    /// Saving a world's snapshot fails if the world already fills that name, or if the type that is
    /// registered for it could not load the value.
    #[must_use]
    pub fn with<T: Save + 'a>(mut self, name: &'a str, value: T) -> Self {
        let save: SaveFn<'a> = Box::new(move |writer, at| value.__save(writer, at));
        let loan = Loan { name, identity: typeid::of::<T>(), saved: T::__saved, save, is_sealed: false };
        match self.loans.binary_search_by(|loan| loan.name.cmp(name)) {
            Ok(index) if self.loans[index].is_sealed => self.clash = Some(name),
            Ok(index) => self.loans[index] = loan,
            Err(index) => self.loans.insert(index, loan),
        }
        self
    }

    /// Does [`with`](Self::with) for a value that is stored through an [`adapter!`](crate::adapter).
    #[must_use]
    pub fn with_through<T, S: Storing<T>>(self, name: &'a str, value: &'a T, _adapter: S) -> Self {
        self.with(name, borrowed::<T, S>(value))
    }

    /// Has `scope` run the saving of a value that has been lent.
    pub(crate) fn saving_inside(
        mut self,
        name: &str,
        scope: impl Fn(&mut dyn FnMut() -> Result<()>) -> Result<()> + 'a,
    ) -> Self {
        if let Ok(index) = self.loans.binary_search_by(|loan| loan.name.cmp(name)) {
            let loan = self.loans.remove(index);
            let save: SaveFn<'a> = Box::new(move |writer, at| scope(&mut || (loan.save)(writer, at)));
            self.loans.insert(index, Loan { save, ..loan });
        }
        self
    }

    /// Ends a world's own sections. Further values have to suit `registered`.
    pub(crate) fn seal(mut self, registered: &'a Sections<V>) -> Self {
        self.loans.iter_mut().for_each(|loan| loan.is_sealed = true);
        Self { registered: Some(registered), ..self }
    }

    /// Says whether the unclaimed sections were loaded into another world than this one.
    pub(crate) fn of_other_world(self, is_other_world: bool) -> Self {
        Self { is_other_world, ..self }
    }

    /// Refuses a snapshot that its own registry could not load.
    fn check_loans(&self, limits: &Limits) -> Result<()> {
        // The next load would drop such a value, or take it for an old one.
        let known = self.registered.unwrap_or(self.sections);
        self.loans.iter().try_for_each(|loan| known.check_not_given_up(loan.name))?;
        let Some(registered) = self.registered else { return Ok(()) };
        if let Some(name) = self.clash {
            let problem = format!("the world already saves `{name}`; give the value in `with` another name");
            return Err(Error::new(ErrorKind::Unsavable, problem));
        }
        for loan in self.loans.iter().filter(|loan| !loan.is_sealed) {
            let codec = registered.find(loan.name).ok().map(|index| &registered.entries[index].codec);
            let Some(codec) = codec.filter(|codec| codec.identity != loan.identity) else { continue };
            let layout = Layout::for_saving(Schema::of(loan.saved)?, limits)?;
            if LoadPlan::new(layout, codec.expected, &Claims::default(), false).is_err() {
                let problem = format!("it is registered as a `{}`; give `with` one of those", codec.type_name);
                return Err(Error::new(ErrorKind::Unsavable, problem).in_field(loan.name));
            }
        }
        Ok(())
    }

    fn has_value(&self, name: &str) -> bool {
        self.loans.binary_search_by(|loan| loan.name.cmp(name)).is_ok() || self.sections.has_value(name)
    }

    /// Merges the three sorted lists without allocating. Of equal names, the first list's wins.
    fn parts(&self) -> impl Iterator<Item = (&str, Part<'_, V>)> {
        let Sections { entries, unclaimed, kept, .. } = self.sections;
        let mut lent = self.loans.iter().map(|loan| (loan.name, Part::Lent(loan))).peekable();
        let owned =
            entries.iter().filter_map(|entry| Some((&*entry.name, Part::Owned(entry, entry.value.as_deref()?))));
        let kept = unclaimed.iter().flat_map(|all| kept.iter().map(move |&at| (all, at)));
        // Without its successor, a superseded section would come back in that one's place.
        let kept = kept.filter(|(all, at)| all.successor(*at).is_none_or(|name| self.has_value(name)));
        let kept = kept.map(|(all, at)| (all.name(at), Part::Unclaimed(all, at)));
        let (mut owned, mut kept) = (owned.peekable(), kept.peekable());
        std::iter::from_fn(move || {
            let first = [lent.peek(), owned.peek(), kept.peek()].into_iter().flatten().map(|part| part.0).min()?;
            let is_first = |part: &(&str, _)| part.0 == first;
            lent.next_if(is_first).or(owned.next_if(is_first)).or(kept.next_if(is_first))
        })
    }
}

impl<V: Erased + ?Sized> RuntimeRoot for LentSections<'_, V> {
    fn put_key(&self, key: &mut Vec<u8>) {
        let hash = |identity: TypeId| BuildHasherDefault::<DefaultHasher>::new().hash_one(identity);
        key.extend(self.sections.unclaimed.as_ref().map_or(0, |unclaimed| unclaimed.serial).to_le_bytes());
        for (name, part) in self.parts() {
            put_sized(key, name.as_bytes());
            key.extend(u64::to_le_bytes(match part {
                Part::Lent(loan) => hash(loan.identity),
                Part::Owned(entry, _) => hash(entry.codec.identity),
                Part::Unclaimed(..) => 0,
            }));
        }
    }

    fn carried_migrations(&self) -> Option<Carried> {
        self.sections.unclaimed.as_ref().map(|unclaimed| unclaimed.applied.clone())
    }

    fn schema(&self) -> Result<Schema> {
        let fields = self.parts().map(|(name, part)| match part {
            Part::Lent(loan) => (name, SectionShape::Typed(loan.saved)),
            Part::Owned(entry, _) => (name, SectionShape::Typed(entry.codec.saved)),
            Part::Unclaimed(unclaimed, index) => (name, SectionShape::Stored(unclaimed.shape(index))),
        });
        Schema::of_fields(fields, self.sections.unclaimed.as_deref().map(Unclaimed::source))
    }
}

impl<V: Erased + ?Sized> Save for LentSections<'_, V> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Sections
    }

    fn __runtime(&self, visit: &mut dyn FnMut(&dyn RuntimeRoot)) {
        visit(self);
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.check_loans(&writer.budget.limits)?;
        writer.enter()?;
        self.sections.unclaimed.iter().for_each(|unclaimed| unclaimed.reserve_objects(writer));
        for (position, (name, part)) in self.parts().enumerate() {
            let handle = writer.entries.handle(at.field(position as u32));
            let saved = match part {
                Part::Lent(loan) => (loan.save)(writer, handle),
                Part::Owned(entry, value) => (entry.codec.save)(value.as_any(), writer, handle),
                Part::Unclaimed(unclaimed, index) => unclaimed.write(index, writer, position, self.is_other_world),
            };
            saved.map_err(|error| error.in_field(name))?;
        }
        // These may hold entities, so they follow the roster.
        self.sections
            .unclaimed
            .iter()
            .try_for_each(|unclaimed| unclaimed.write_objects(writer, self.is_other_world))?;
        writer.leave()
    }
}

impl<V: Erased + ?Sized> Save for Sections<V> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Sections
    }

    fn __runtime(&self, visit: &mut dyn FnMut(&dyn RuntimeRoot)) {
        visit(&self.lend());
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.lend().__save(writer, at)
    }
}

impl<V: Erased + ?Sized> fmt::Debug for LentSections<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.parts().map(|(name, _)| name)).finish()
    }
}
