//! Reading objects, and asking where they are.

use std::fmt::{Display, Write as _};
use std::ops::{Index, IndexMut};

use super::key::Key;
use super::tree::{Holder, Pile};
use super::{CacheRef, Location, Objects, Place, Reference};

impl<T, P: Place> Objects<T, P> {
    /// The object, if it is live.
    #[inline]
    pub fn get(&self, object: impl Reference<T>) -> Option<&T> {
        self.live(object).map(|key| &self.tree[key].value)
    }

    /// The object, if it is live. Its region then counts as [changed](super::Unloading::has_changed).
    #[inline]
    pub fn get_mut(&mut self, object: impl Reference<T>) -> Option<&mut T> {
        self.require(object).ok().map(|key| &mut self.tree.changing(key).value)
    }

    /// The object, if it is live or was destroyed or unloaded in this turn.
    pub fn peek(&self, object: impl Reference<T>) -> Option<&T> {
        self.find(object).map(|key| &self.tree[key].value)
    }

    /// Where a live object is.
    pub fn location(&self, object: impl Reference<T>) -> Option<Location<'_, T, P>> {
        Some(match &self.tree[self.live(object)?].holder {
            Holder::Place(place) => Location::At(place),
            &Holder::Inside(container) => Location::Inside(self.cached(container)),
            Holder::Detached => Location::Detached,
            Holder::Template => Location::Template,
            Holder::Temporary => Location::Temporary,
        })
    }

    /// The place of a live object or of its outermost container, if that is in the world.
    pub fn place_of(&self, object: impl Reference<T>) -> Option<&P> {
        match &self.tree[self.tree.outermost(self.live(object)?)].holder {
            Holder::Place(place) => Some(place),
            _ => None,
        }
    }

    /// A live object's location in words, such as `in purse, in chest, at the well`.
    pub fn describe(&self, object: impl Reference<T>) -> Option<String>
    where
        T: Display,
        P: Display,
    {
        let mut text = String::new();
        for key in self.tree.outwards(self.live(object)?) {
            let written = match &self.tree[key].holder {
                &Holder::Inside(container) => write!(text, "in {}, ", self.tree[container].value),
                Holder::Place(place) => write!(text, "at {place}"),
                Holder::Detached => text.write_str("detached"),
                Holder::Template => text.write_str("a template"),
                Holder::Temporary => text.write_str("a temporary"),
            };
            written.ok()?;
        }
        Some(text)
    }

    /// The objects that lie at a place, in the order in which they arrived.
    pub fn at<'a>(&'a self, place: &P) -> impl Iterator<Item = (CacheRef<T>, &'a T)> + use<'a, T, P> {
        self.side_by_side(self.tree.area(place).and_then(|area| area.piles.get(place)))
    }

    /// The objects that are directly inside a live one, in the order in which they arrived.
    pub fn contents(&self, container: impl Reference<T>) -> impl Iterator<Item = (CacheRef<T>, &T)> {
        self.side_by_side(self.live(container).map(|key| &self.tree[key].contents))
    }

    /// The objects that are inside a live one at any depth, each container before its contents.
    pub fn descendants(&self, container: impl Reference<T>) -> impl Iterator<Item = (CacheRef<T>, &T)> {
        let nested = self.live(container).into_iter().flat_map(|key| self.tree.walk(&self.tree[key].contents));
        nested.map(|(key, _)| self.item(key))
    }

    /// The templates, in the order in which they were spawned.
    pub fn templates(&self) -> impl Iterator<Item = (CacheRef<T>, &T)> {
        self.side_by_side(Some(&self.tree.templates))
    }

    /// Every loaded object that is in the world: by region, by place, then as [`descendants`](Self::descendants).
    pub fn iter(&self) -> impl Iterator<Item = (CacheRef<T>, &T)> {
        self.tree.areas().flat_map(|area| self.tree.keys_in(area)).map(|key| self.item(key))
    }

    fn side_by_side<'a>(&'a self, pile: Option<&'a Pile>) -> impl Iterator<Item = (CacheRef<T>, &'a T)> {
        pile.into_iter().flat_map(Pile::values).map(|&key| self.item(key))
    }

    fn item(&self, key: Key) -> (CacheRef<T>, &T) {
        (self.cached(key), &self.tree[key].value)
    }
}

const NOT_LIVE: &str = "the object is destroyed or unloaded; `get` returns `None` for it";

/// Panics unless the object is live.
impl<T, P: Place, R: Reference<T>> Index<R> for Objects<T, P> {
    type Output = T;

    #[track_caller]
    fn index(&self, object: R) -> &T {
        self.get(object).expect(NOT_LIVE)
    }
}

impl<T, P: Place, R: Reference<T>> IndexMut<R> for Objects<T, P> {
    #[track_caller]
    fn index_mut(&mut self, object: R) -> &mut T {
        self.get_mut(object).expect(NOT_LIVE)
    }
}
