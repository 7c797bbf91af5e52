//! Putting objects into the world, and taking them out.

use super::key::Key;
use super::tree::Holder;
use super::{CacheRef, Detached, Objects, Place, Reason, Reference, Refused};

/// Where an object was or is to go, in terms that can be checked after the game's code has run.
pub(super) struct Position<P> {
    owner: u64,
    holder: Holder<P>,
    /// `None` puts it after the others.
    arrival: Option<u64>,
}

impl<T, P: Place> Objects<T, P> {
    /// Puts an object at a place, after those that are there.
    ///
    /// # Errors
    ///
    /// `Reason::RegionUnloaded` if the place's region is not loaded. The refusal holds the object. Take it back
    /// with `Refused::into_object`, since `?` would destroy it.
    pub fn place(&mut self, object: Detached<T>, place: P) -> Result<CacheRef<T>, Refused<T>> {
        self.put(object, Position { owner: self.owner, holder: Holder::Place(place), arrival: None })
    }

    /// Puts an object inside another, after its other contents.
    ///
    /// # Errors
    ///
    /// `Reason::Gone` if the container is destroyed or unloaded, and `Reason::InsideItself` if it is the object
    /// or is inside it. The refusal holds the object. Take it back with `Refused::into_object`, since `?` would
    /// destroy it.
    pub fn place_inside(
        &mut self,
        object: Detached<T>,
        container: impl Reference<T>,
    ) -> Result<CacheRef<T>, Refused<T>> {
        let holder = Holder::Inside(self.find(container).unwrap_or(Key::NULL));
        self.put(object, Position { owner: self.owner, holder, arrival: None })
    }

    /// Takes an object, with its contents, out of its place or its container.
    ///
    /// # Errors
    ///
    /// `Reason::Gone` if the object is destroyed or unloaded, `Reason::AlreadyDetached`, or
    /// `Reason::NotPlaceable` for a template or a temporary.
    pub fn detach(&mut self, object: impl Reference<T>) -> Result<Detached<T>, Refused<T>> {
        Ok(self.take(object)?.0)
    }

    /// Detaches an object and gives it to `attempt`. Whatever that hands back, be it another object,
    /// takes the very position that the first had.
    ///
    /// ```
    /// # use savegame::objects::{Objects, Place};
    /// # #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    /// # enum Spot { Hand, Far }
    /// # impl Place for Spot {
    /// #     type Region = ();
    /// #     fn region(&self) -> Option<()> { (*self == Spot::Far).then_some(()) }
    /// # }
    /// let mut items = Objects::new();
    /// let spear = items.spawn("spear");
    /// let spear = items.place(spear, Spot::Hand)?;
    ///
    /// // The region of `Far` is not loaded, so the throw fails.
    /// items.attempt_detach(spear, |items, spear| items.place(spear, Spot::Far).err()?.into_object())?;
    /// assert_eq!(items.place_of(spear), Some(&Spot::Hand));
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As `detach`. Also if `attempt` has destroyed or unloaded that position. The refusal then holds what was
    /// handed back, and `?` would destroy it.
    pub fn attempt_detach(
        &mut self,
        object: impl Reference<T>,
        attempt: impl FnOnce(&mut Self, Detached<T>) -> Option<Detached<T>>,
    ) -> Result<(), Refused<T>> {
        let (object, position) = self.take(object)?;
        attempt(self, object).map_or(Ok(()), |back| self.put(back, position).map(drop))
    }

    /// Runs [`attempt_detach`](Self::attempt_detach) on each object at a place: the way to remove
    /// while iterating. Objects that arrive meanwhile, or leave before their turn, are not visited.
    ///
    /// # Errors
    ///
    /// The first refusal of [`attempt_detach`](Self::attempt_detach). The remaining objects are not visited.
    pub fn attempt_each_at(
        &mut self,
        place: &P,
        attempt: impl FnMut(&mut Self, Detached<T>) -> Option<Detached<T>>,
    ) -> Result<(), Refused<T>> {
        let objects = self.at(place).map(|(object, _)| object).collect();
        self.attempt_each(objects, &Holder::Place(place.clone()), attempt)
    }

    /// The same as [`attempt_each_at`](Self::attempt_each_at), for what is directly inside an object.
    pub fn attempt_each_inside(
        &mut self,
        container: impl Reference<T>,
        attempt: impl FnMut(&mut Self, Detached<T>) -> Option<Detached<T>>,
    ) -> Result<(), Refused<T>> {
        let holder = Holder::Inside(self.require(container)?);
        let objects = self.contents(container).map(|(object, _)| object).collect();
        self.attempt_each(objects, &holder, attempt)
    }

    fn attempt_each(
        &mut self,
        objects: Vec<CacheRef<T>>,
        holder: &Holder<P>,
        mut attempt: impl FnMut(&mut Self, Detached<T>) -> Option<Detached<T>>,
    ) -> Result<(), Refused<T>> {
        for object in objects {
            if self.live(object).is_some_and(|key| self.tree[key].holder == *holder) {
                self.attempt_detach(object, &mut attempt)?;
            }
        }
        Ok(())
    }

    /// The node of a live object that is neither a template nor a temporary.
    pub(super) fn require_placeable(&mut self, object: impl Reference<T>) -> Result<Key, Reason> {
        let key = self.require(object)?;
        match self.tree[key].holder {
            Holder::Template | Holder::Temporary => Err(Reason::NotPlaceable),
            _ => Ok(key),
        }
    }

    fn take(&mut self, object: impl Reference<T>) -> Result<(Detached<T>, Position<P>), Reason> {
        let key = self.require_placeable(object)?;
        if self.tree[key].holder == Holder::Detached {
            return Err(Reason::AlreadyDetached);
        }
        let (holder, arrival) = self.tree.unlink(key);
        Ok((self.hand_out(key), Position { owner: self.owner, holder, arrival: Some(arrival) }))
    }

    pub(super) fn beside(&self, key: Key) -> Position<P> {
        Position { owner: self.owner, holder: self.tree[key].holder.clone(), arrival: None }
    }

    pub(super) fn put(&mut self, object: Detached<T>, to: Position<P>) -> Result<CacheRef<T>, Refused<T>> {
        if let Err(reason) = self.check_put(&object, &to) {
            return Err(Refused::holding(reason, object));
        }
        let key = object.release();
        match to.arrival {
            Some(arrival) => self.tree.link_at(key, to.holder, arrival),
            None => self.tree.link(key, to.holder),
        }
        Ok(self.cached(key))
    }

    fn check_put(&mut self, object: &Detached<T>, to: &Position<P>) -> Result<(), Reason> {
        let key = self.require(object)?;
        match &to.holder {
            _ if to.owner != self.owner => Err(Reason::Gone),
            Holder::Place(place) => self.tree.area(place).map(drop).ok_or(Reason::RegionUnloaded),
            &Holder::Inside(container) => self.require_outside(key, self.cached(container)).map(drop),
            Holder::Detached => Err(Reason::AlreadyDetached),
            Holder::Template | Holder::Temporary => Err(Reason::NotPlaceable),
        }
    }

    /// The node of a live object that is neither `outer` nor inside it.
    pub(super) fn require_outside(&mut self, outer: Key, object: impl Reference<T>) -> Result<Key, Reason> {
        let key = self.require(object)?;
        if self.tree.encloses(outer, key) { Err(Reason::InsideItself) } else { Ok(key) }
    }
}
