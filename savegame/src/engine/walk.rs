//! Finding and remapping the references inside a value.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashSet};
use std::marker::PhantomData;

use super::graph::LoadedObject;
use super::{AddressMap, Load};

/// Whether a type holds references, which decides whether a field of it needs `#[target]`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refs {
    /// It has none, and need not be walked.
    None,
    /// Any that it has are inside derived types, which mark them themselves.
    Derived,
    /// It is stored as a derived proxy, whose references are walked only if the field is marked.
    Proxied,
    /// It has some outside any derived type.
    Direct,
}

impl Refs {
    /// Of a type that holds both.
    pub const fn and(self, other: Self) -> Self {
        if self as u8 >= other as u8 { self } else { other }
    }

    /// Of a value that is stored as a proxy with these references.
    pub const fn behind_proxy(self) -> Self {
        match self {
            Self::Derived => Self::Proxied,
            other => other,
        }
    }

    pub(crate) const fn any(self) -> bool {
        !matches!(self, Self::None)
    }
}

/// What a walk is for.
enum Job<'a> {
    /// Replacing the handles of one type, given as bits. `None` is for a stale one.
    Remap { target: TypeId, replace: &'a dyn Fn(u64) -> Option<u64> },
    /// Removing the arena elements that are staged.
    Sweep(&'a mut Sweep),
    /// Pointing whatever has a placeholder's or a stand-in's address at this strong pointer's object.
    Restore(&'a AddressMap<&'a dyn Any>),
    /// Dropping the entries whose keys have a `Weak` to one of these addresses.
    DropKeys(&'a HashSet<usize>),
}

/// The removals of one walk. Elements leave their arenas as those are met, and are dropped afterwards in their order.
pub(crate) struct Sweep {
    /// The lowest order that anything is staged with.
    pub(crate) lowest: i32,
    /// The order of the element around, which takes with it whatever is staged no earlier.
    pub(crate) ceiling: Option<i32>,
    /// How many arenas have been met.
    pub(crate) arenas: usize,
    /// The elements, by their order and their arena's number.
    pub(crate) removed: BTreeMap<(i32, usize), Vec<Box<dyn Any>>>,
}

/// The shared objects that a walk has met, by address, each with a `Weak` that reserves the address.
pub(crate) type Visited = BTreeMap<usize, Box<dyn Any>>;

/// A chain of unshared pointers is followed this far on the stack.
const DEEPEST_DESCENT: u32 = 32;

/// Visits every reference in a value.
pub struct Walker<'a> {
    job: Job<'a>,
    pub(crate) changed: usize,
    cleared: usize,
    /// The references that had to change, and were out of reach.
    pub(crate) missed: usize,
    pub(crate) visited: Visited,
    waiting: Vec<Box<dyn LoadedObject>>,
    descent: u32,
    is_in_skipped_field: bool,
}

impl<'a> Walker<'a> {
    fn new(job: Job<'a>) -> Self {
        Self {
            job,
            changed: 0,
            cleared: 0,
            missed: 0,
            visited: Visited::new(),
            waiting: Vec::new(),
            descent: 0,
            is_in_skipped_field: false,
        }
    }

    pub(crate) fn remapping(target: TypeId, replace: &'a dyn Fn(u64) -> Option<u64>) -> Self {
        Self::new(Job::Remap { target, replace })
    }

    pub(crate) fn sweeping(sweep: &'a mut Sweep) -> Self {
        Self::new(Job::Sweep(sweep))
    }

    pub(crate) fn restoring(targets: &'a AddressMap<&'a dyn Any>) -> Self {
        Self::new(Job::Restore(targets))
    }

    pub(crate) fn dropping_keys(dead: &'a HashSet<usize>) -> Self {
        Self::new(Job::DropKeys(dead))
    }

    /// Walks a value, and then each shared object that it leads to.
    pub(crate) fn run(&mut self, walk: &mut dyn FnMut(&mut Self)) {
        walk(self);
        while let Some(object) = self.waiting.pop() {
            object.walk(self);
        }
    }

    /// What a handle that is not null becomes, or `None` if it must be cleared.
    pub(crate) fn replacement(&self, target: TypeId, bits: u64) -> Option<u64> {
        match self.job {
            Job::Remap { target: remapped, replace } if remapped == target => replace(bits),
            _ => Some(bits),
        }
    }

    /// The same, for a handle that is then replaced.
    pub(crate) fn visit(&mut self, target: TypeId, bits: u64) -> Option<u64> {
        let replaced = self.replacement(target, bits);
        self.changed += usize::from(replaced != Some(bits));
        self.cleared += usize::from(replaced.is_none());
        replaced
    }

    pub(crate) fn is_sweeping(&self) -> bool {
        matches!(self.job, Job::Sweep(_))
    }

    pub(crate) fn sweep(&mut self) -> &mut Sweep {
        if let Job::Sweep(sweep) = &mut self.job { sweep } else { unreachable!("the walk is a sweep") }
    }

    /// The object that this address is a placeholder or a stand-in for.
    pub(crate) fn awaited(&self, address: usize) -> Option<&'a dyn Any> {
        if let Job::Restore(targets) = self.job { targets.get(&address).copied() } else { None }
    }

    /// Marks the key around a `Weak` with this address as lost, if its object has died.
    pub(crate) fn visit_weak(&mut self, address: usize) {
        if matches!(self.job, Job::DropKeys(dead) if dead.contains(&address)) {
            (self.changed, self.cleared) = (self.changed + 1, self.cleared + 1);
        }
    }

    /// A walk for `Weak`s visits each object by itself, and a skipped field may point at what is not the value's own.
    fn follows_pointers(&self) -> bool {
        !matches!(self.job, Job::Restore(_) | Job::DropKeys(_)) && !self.is_in_skipped_field
    }

    pub(crate) fn may_descend(&self) -> bool {
        self.follows_pointers() && self.descent < DEEPEST_DESCENT
    }

    pub(crate) fn descend(&mut self, walk: impl FnOnce(&mut Self)) {
        self.descent += 1;
        walk(self);
        self.descent -= 1;
    }

    /// Leaves a shared object for `run`, unless it has been met before.
    pub(crate) fn visit_shared(
        &mut self,
        address: usize,
        weak: &dyn Fn() -> Box<dyn Any>,
        strong: &dyn Fn() -> Box<dyn LoadedObject>,
    ) {
        if self.follows_pointers() && !self.visited.contains_key(&address) {
            self.visited.insert(address, weak());
            self.waiting.push(strong());
        }
    }

    /// Walks a key, and says whether its entry stays: not if a handle in it was cleared.
    pub(crate) fn keeps_key(&mut self, walk: impl FnOnce(&mut Self)) -> bool {
        let before = self.cleared;
        walk(self);
        std::mem::replace(&mut self.cleared, before) == before
    }

    /// Walks a value, and says whether that changed it.
    pub(crate) fn changes(&mut self, walk: impl FnOnce(&mut Self)) -> bool {
        let before = self.changed;
        walk(self);
        self.changed != before
    }
}

/// Walks a field that is skipped and not marked, such as a cache of handles. Its type need not be
/// loadable: the inherent functions apply if it is, and `Unwalkable`'s if not.
pub struct Skipped<T>(PhantomData<T>);

#[allow(missing_docs)]
impl<T: Load> Skipped<T> {
    #[inline]
    pub fn walk(value: &mut T, walker: &mut Walker<'_>) {
        Self::visit(walker, |walker| value.__walk(walker));
    }

    #[inline]
    pub fn walk_shared(value: &T, walker: &mut Walker<'_>) {
        Self::visit(walker, |walker| value.__walk_shared(walker));
    }

    fn visit(walker: &mut Walker<'_>, walk: impl FnOnce(&mut Walker<'_>)) {
        let before = std::mem::replace(&mut walker.is_in_skipped_field, true);
        walk(walker);
        walker.is_in_skipped_field = before;
    }
}

#[allow(missing_docs)]
pub trait Unwalkable<T> {
    fn walk(_value: &mut T, _walker: &mut Walker<'_>) {}
    fn walk_shared(_value: &T, _walker: &mut Walker<'_>) {}
}

impl<T> Unwalkable<T> for Skipped<T> {}
