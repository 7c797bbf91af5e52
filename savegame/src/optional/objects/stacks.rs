//! Splitting and merging stacks.

use super::key::Key;
use super::tree::Holder;
use super::{CacheRef, Detached, Objects, Place, Reason, Reference, Refused};

/// An object that stands for a number of like things.
///
/// ```
/// use savegame::objects::{Objects, Place, Stack};
///
/// struct Coins(u32);
///
/// impl Stack for Coins {
///     fn count(&self) -> u32 {
///         self.0
///     }
///
///     fn split_off(&mut self, count: u32) -> Self {
///         self.0 -= count;
///         Coins(count)
///     }
///
///     fn absorb(&mut self, other: &Self) -> bool {
///         self.0.checked_add(other.0).map(|sum| self.0 = sum).is_some()
///     }
/// }
/// # #[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
/// # struct Purse;
/// # impl Place for Purse {
/// #     type Region = ();
/// #     fn region(&self) -> Option<()> { None }
/// # }
///
/// let mut items = Objects::new();
/// let (savings, wages) = (items.spawn(Coins(90)), items.spawn(Coins(10)));
/// let savings = items.place(savings, Purse)?;
/// let earned = items.safe_ref(&wages)?;
///
/// items.merge(wages, savings)?;
/// drop(items.split(savings, 30)?);
/// assert_eq!(items[earned].0, 70);
/// # Ok::<(), savegame::Error>(())
/// ```
pub trait Stack: Sized {
    /// How many it stands for.
    fn count(&self) -> u32;

    /// Moves `count` of them into a new stack. That is at least one, and fewer than all.
    fn split_off(&mut self, count: u32) -> Self;

    /// Adds all of `other`, or returns `false` and changes nothing if the two do not stack.
    fn absorb(&mut self, other: &Self) -> bool;
}

impl<T: Stack, P: Place> Objects<T, P> {
    /// Takes `count` off a stack, as a new object. References and contents stay with the rest.
    ///
    /// Taking all of it detaches the stack itself.
    ///
    /// # Errors
    ///
    /// `Reason::BadCount` if `count` is 0, or more than the stack has. `Reason::Gone` if the stack is destroyed
    /// or unloaded, and `Reason::NotPlaceable` for a template or a temporary.
    pub fn split(&mut self, stack: impl Reference<T>, count: u32) -> Result<Detached<T>, Refused<T>> {
        match self.divisible(stack, count)? {
            Some(key) => Ok(self.split_off(key, count)),
            None => self.detach(stack),
        }
    }

    /// Splits a stack and gives the part to `attempt`. Whatever that hands back merges into the stack again, or
    /// else goes where the stack was.
    ///
    /// # Errors
    ///
    /// As `split`. Also if what was handed back can do neither. The refusal then holds it, and `?` would
    /// destroy it.
    pub fn attempt_split(
        &mut self,
        stack: impl Reference<T>,
        count: u32,
        attempt: impl FnOnce(&mut Self, Detached<T>) -> Option<Detached<T>>,
    ) -> Result<(), Refused<T>> {
        let Some(key) = self.divisible(stack, count)? else { return self.attempt_detach(stack, attempt) };
        let (rest, position) = (self.cached(key), self.beside(key));
        let part = self.split_off(key, count);
        let unmerged = attempt(self, part).and_then(|back| self.merge(back, rest).err()?.into_object());
        unmerged.map_or(Ok(()), |back| self.put(back, position).map(drop))
    }

    /// Merges `object` into a stack, which gains its contents and its [`SafeRef`](super::SafeRef)s.
    ///
    /// # Errors
    ///
    /// `Reason::DoesNotStack` if `Stack::absorb` says so, `Reason::Gone` if the stack is destroyed or unloaded,
    /// and `Reason::InsideItself` if it is inside `object`. The refusal holds the object. Take it back with
    /// `Refused::into_object`, since `?` would destroy it.
    pub fn merge(&mut self, object: Detached<T>, into: impl Reference<T>) -> Result<CacheRef<T>, Refused<T>> {
        let stack = match self.absorb(&object, into) {
            Ok(stack) => stack,
            Err(reason) => return Err(Refused::holding(reason, object)),
        };
        let absorbed = object.release();
        while let Some(&inner) = self.tree[absorbed].contents.values().next() {
            self.tree.unlink(inner);
            self.tree.link(inner, Holder::Inside(stack));
        }
        let absorbed_id = std::mem::take(&mut self.tree[absorbed].id);
        self.tree.changing(stack).id = self.ledger.merge(absorbed_id, stack, self.tree[stack].id);
        self.destroy_detached(absorbed);
        Ok(self.cached(stack))
    }

    /// Frees the ledger's record of what has merged into a stack. Only the reference that
    /// [`safe_ref`](Self::safe_ref) gives for it goes on working; the others read as destroyed.
    ///
    /// That record otherwise lasts as long as the stack, which for a player's purse may be for ever.
    pub fn forget_merges(&mut self, stack: impl Reference<T>) -> Result<(), Refused<T>> {
        let key = self.require(stack)?;
        self.ledger.forget_redirects(self.tree[key].id);
        Ok(())
    }

    /// Merges the values alone.
    fn absorb(&mut self, object: &Detached<T>, into: impl Reference<T>) -> Result<Key, Reason> {
        let absorbed = self.require(object)?;
        let stack = self.require_outside(absorbed, into)?;
        let [kept, added] = self.tree.pair(stack, absorbed).ok_or(Reason::InsideItself)?;
        kept.value.absorb(&added.value).then_some(stack).ok_or(Reason::DoesNotStack)
    }

    /// The stack's node, or `None` if `count` is all of it.
    fn divisible(&mut self, stack: impl Reference<T>, count: u32) -> Result<Option<Key>, Reason> {
        let key = self.require_placeable(stack)?;
        let all = self.tree[key].value.count();
        if (1..=all).contains(&count) { Ok((count < all).then_some(key)) } else { Err(Reason::BadCount) }
    }

    fn split_off(&mut self, key: Key, count: u32) -> Detached<T> {
        let part = self.tree.changing(key).value.split_off(count);
        self.spawn(part)
    }
}
