//! `Save` and `Load`, by way of the stored types.

use super::convert::{
    Lent, LentObjects, LentPage, LentRegion, Owned, OwnedObjects, OwnedPage, OwnedRegion, check_region,
};
use super::key::Key;
use super::tree::Holder;
use super::{ChangedPage, LedgerPage, Objects, Place, Region, Remaining, SafeRef, Unloading, stored};
use crate::engine::{Load, Reader, Refs, Save, Unbatched, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Expected, Handle, Name, Saved};

/// The usual mistake is to load one of this module's files as another, which the fields left over tell apart.
fn another_type(today: &str, unknown_fields: &[&str]) -> String {
    let (found, fix) = match unknown_fields {
        fields if fields.contains(&"piles") => ("one region of objects", "an `objects::Region`, for `Objects::load`"),
        fields if fields.contains(&"paging") => {
            ("a ledger's page", "an `objects::LedgerPage`, for `Objects::load_pages`")
        }
        fields if fields.contains(&"ledger") => ("a whole `Objects`", "`Objects`"),
        _ => ("another type", "the type that was saved"),
    };
    format!("the file has {found} where this build has `{today}`; load it as {fix}")
}

impl<T> Save for SafeRef<T> {
    const __REFS: Refs = Refs::Direct;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        stored::SafeRef::__saved()
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        stored::SafeRef { id: self.id }.__save(writer, at)
    }
}

crate::engine::by_value!([T] SafeRef<T>);

impl<T: 'static> Load for SafeRef<T> {
    const __REFS: Refs = Refs::Direct;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Advice(another_type), stored::SafeRef::__expected)
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        stored::SafeRef::__load(reader, at).map(|stored| Self::new(stored.id))
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        if !self.is_null() {
            *self = walker.visit(typeid::of::<Self>(), self.id).map_or(Self::NULL, Self::new);
        }
    }
}

impl<T: Save> Save for Lent<'_, T> {
    const __REFS: Refs = T::__REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        T::__saved()
    }

    // Charged at its own size, not a pointer's, so that what saves also loads.
    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.budget.spend(size_of::<Owned<T>>() as u64)?;
        self.0.__save(writer, at)
    }
}

impl<T: Save> Save for Owned<T> {
    const __REFS: Refs = T::__REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        T::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let problem = "this object's content was removed; load its region into `Objects`, and unload it to save it";
        self.0.as_ref().ok_or_else(|| Error::new(ErrorKind::Unsavable, problem))?.__save(writer, at)
    }
}

crate::engine::by_value!([T] Owned<T>);

impl<T: Load> Load for Owned<T> {
    const __REFS: Refs = T::__REFS;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Removable, T::__expected)
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        if reader.context.history.is_next_dropped(at) {
            return Ok(Self(None));
        }
        let before = reader.context.removed_ids;
        let value = T::__load(reader, at)?;
        Ok(Self((!reader.context.drops_value(before)).then_some(value)))
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        self.0.__walk(walker);
    }
}

impl<T: Save, P: Place<Region: Save> + Save> Save for Unloading<'_, T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        LentRegion::<T, P>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.departure.region(self.leaving, self.departure.stamp(writer)?).__save(writer, at)
    }
}

impl<T: Save, P: Place<Region: Save> + Save> Save for Remaining<'_, T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        LentObjects::<T, P>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.0.remaining(self.0.stamp(writer)?)?.__save(writer, at)
    }
}

impl<T: Save, P: Place<Region: Save> + Save> Save for Region<T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        OwnedRegion::<T, P>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.0.__save(writer, at)
    }
}

crate::engine::by_value!([T, P: Place] Region<T, P>);

impl<T: Load, P: Place<Region: Load> + Load> Load for Region<T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Advice(another_type), OwnedRegion::<T, P>::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let region = OwnedRegion::<T, P>::__load(reader, at)?;
        check_region(&region).map(|()| Self(region))
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        walk_piles(&mut self.0.piles, walker);
    }
}

impl<T: Save, P: Place<Region: Save> + Save> Save for ChangedPage<'_, T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        LentPage::<T, P>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.lend(writer)?.__save(writer, at)
    }
}

impl<T: Save, P: Place<Region: Save> + Save> Save for LedgerPage<T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        OwnedPage::<T, P>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.0.__save(writer, at)
    }
}

crate::engine::by_value!([T, P: Place] LedgerPage<T, P>);

impl<T: Load, P: Place<Region: Load> + Load> Load for LedgerPage<T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Advice(another_type), OwnedPage::<T, P>::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        OwnedPage::<T, P>::__load(reader, at).map(Self)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        for loaded in &mut self.0.loaded {
            loaded.changed |= walker.changes(|walker| walk_piles(&mut loaded.region.piles, walker));
        }
        walk_piles(&mut self.0.resident, walker);
        self.0.templates.iter_mut().for_each(|object| object.value.__walk(walker));
    }
}

impl<T: Save, P: Place<Region: Save> + Save> Save for Objects<T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        LentObjects::<T, P>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.lend_where(|_| true)?.__save(writer, at)
    }
}

crate::engine::by_value!([T, P: Place] Objects<T, P>);

impl<T: Load, P: Place<Region: Load> + Load> Load for Objects<T, P> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Advice(another_type), OwnedObjects::<T, P>::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        Self::from_stored(OwnedObjects::<T, P>::__load(reader, at)?)
    }

    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        self.tree.nodes.values().for_each(|node| node.value.__walk_shared(walker));
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        for node in self.tree.nodes.values_mut() {
            node.changed |= walker.changes(|walker| node.value.__walk(walker));
        }
        let piles = self.tree.areas().flat_map(|area| &area.piles);
        let moved =
            piles.filter_map(|(place, pile)| Some((remapped(place, walker)?, pile.values().copied().collect())));
        for (place, keys) in moved.collect::<Vec<(P, Vec<Key>)>>() {
            for key in keys {
                self.tree.unlink(key);
                self.tree.link(key, Holder::Place(place.clone()));
            }
        }
    }
}

fn walk_piles<T: Load, P: Place + Load>(piles: &mut [stored::Pile<T, P>], walker: &mut Walker<'_>) {
    for pile in piles {
        if let Some(place) = remapped(&pile.place, walker) {
            pile.place = place;
        }
        pile.objects.iter_mut().for_each(|object| object.value.__walk(walker));
    }
}

/// What a place becomes once its references are remapped, if that is another place in the same region.
fn remapped<P: Place + Load>(place: &P, walker: &mut Walker<'_>) -> Option<P> {
    let mut new = place.clone();
    (walker.changes(|walker| new.__walk(walker)) && new.region() == place.region()).then_some(new)
}
