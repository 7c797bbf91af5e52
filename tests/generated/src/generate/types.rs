//! Random types for fields.

use super::{Generator, rules};
use crate::model::catalog::{self, CONTAINERS, LEAVES, Need};
use crate::model::{Shape, Ty};

impl Generator {
    pub(super) fn leaf(&mut self) -> Ty {
        let entity = self.entity;
        let leaves = LEAVES.iter().filter(|leaf| (leaf.shape)(&[]) != Shape::Entity || Some(leaf.spelling) == entity);
        Ty::new(self.pick_weighted(leaves.map(|leaf| (leaf.weight, leaf))).expect("there are leaves"), Vec::new())
    }

    /// A type without pointers or derived types.
    pub(super) fn plain(&mut self) -> Ty {
        let (leaf, layers) = (self.leaf(), self.pick([0, 0, 0, 0, 1, 1, 1, 2]).expect("there is a choice"));
        self.nest(leaf, layers)
    }

    pub(super) fn plain_such_that(&mut self, holds: impl Fn(&Ty) -> bool) -> Ty {
        std::iter::repeat_with(|| self.plain()).find(holds).expect("the search is endless")
    }

    /// Any type that a field of this definition can have.
    pub(super) fn field_type(&mut self, owner: usize) -> Ty {
        loop {
            let ty = match self.rng.u8(..20) {
                0..2 => {
                    let def = self.rng.usize(..self.keys.len());
                    self.holder(Ty::derived(def), owner)
                }
                2..9 if !self.pointees.is_empty() => self.pointer(owner),
                _ => self.plain(),
            };
            if !self.keys[owner] || rules::meets(&ty, Need::Key, &self.keys) {
                return ty;
            }
        }
    }

    /// A few containers around `inner`. If that may lead back to `owner`, one of them can be empty.
    pub(super) fn holder(&mut self, mut inner: Ty, owner: usize) -> Ty {
        if inner.terms().iter().any(|term| term.def().is_some_and(|def| def <= owner)) {
            inner = match self.rng.u8(..6) {
                _ if inner.is(catalog::EMPTY | catalog::HEAP) => inner,
                _ if inner.is(catalog::HEAP) => inner.inside("Option<$0>"),
                0 => inner.inside("Box<$0>").inside("Option<$0>"),
                1 => inner.inside("Arena<$0>"),
                _ => self.contain(inner, catalog::EMPTY | catalog::HEAP),
            };
        }
        let layers = self.pick([0, 0, 0, 1, 1, 2]).expect("there is a choice");
        self.nest(inner, layers)
    }

    fn pointer(&mut self, owner: usize) -> Ty {
        let pointee = self.pick(self.pointees.clone()).expect("there are pointees");
        let mut pointer = match self.rng.u8(..20) {
            0 => self.pick(["u8", "String"]).map(named).expect("there is a choice").inside("$Rc<[$0]>"),
            1..11 => pointee.inside("$Rc<$0>"),
            _ => pointee.inside("$Weak<$0>"),
        };
        let is_weak = matches!(pointer.shape, Shape::Weak(_));
        if self.chance(15) {
            let maps = catalog::SPECIAL.iter().filter(|special| special.spelling.contains("ByAddress"));
            pointer = Ty::new(self.pick(maps).expect("there are such maps"), vec![pointer]);
        }
        let holder = self.holder(pointer, owner);
        match self.pick(["RefCell<$0>", "Mutex<$0>", "RwLock<$0>"]) {
            Some(cell) if is_weak && self.chance(50) => holder.inside(cell),
            _ => holder,
        }
    }

    pub(super) fn nest(&mut self, inner: Ty, layers: usize) -> Ty {
        (0..layers).fold(inner, |inner, _| self.contain(inner, 0))
    }

    /// A container with these facts, which has `inner` as one argument and leaves as any others.
    pub(super) fn contain(&mut self, inner: Ty, facts: catalog::Facts) -> Ty {
        loop {
            let containers = CONTAINERS.iter().filter(|container| container.is(facts));
            let container = self.pick_weighted(containers.map(|it| (it.weight, it))).expect("there are containers");
            let mut args: Vec<_> = container.needs.iter().map(|_| self.leaf()).collect();
            let position = self.rng.usize(..args.len());
            args[position] = inner.clone();
            let ty = Ty::new(container, args);
            if rules::is_well_formed(&ty, &self.keys) {
                return ty;
            }
        }
    }

    /// The type with one of its terms changed. The search goes into the arguments of the types that `enters` accepts.
    pub(super) fn alter(
        &mut self,
        ty: &Ty,
        enters: fn(&Ty) -> bool,
        change: &mut dyn FnMut(&mut Self, &Ty) -> Option<Ty>,
    ) -> Option<Ty> {
        if ty.args.is_empty() || !enters(ty) || self.chance(35) {
            return change(self, ty);
        }
        let (mut args, position) = (ty.args.clone(), self.rng.usize(..ty.args.len()));
        args[position] = self.alter(&args[position], enters, change)?;
        Some(Ty::new(ty.builtin()?, args))
    }

    /// Another type that loads every save of this one with no attribute, to the same value.
    pub(super) fn twin(&mut self, ty: &Ty) -> Option<Ty> {
        let needs_no_version = |builtin: &&catalog::Builtin| matches!(builtin.adapter, None | Some("Prune"));
        let builtins = || LEAVES.iter().chain(CONTAINERS).filter(needs_no_version);
        let with_args = |args: Vec<Ty>| {
            let count = args.len();
            builtins().filter(move |it| it.needs.len() == count).map(move |it| Ty::new(it, args.clone()))
        };
        let candidates: Vec<_> = match self.rng.u8(..4) {
            0 => with_args(vec![ty.clone()]).collect(),
            _ => {
                ty.builtin().filter(needs_no_version)?;
                with_args(ty.args.clone()).chain(ty.args.clone()).collect()
            }
        };
        self.pick(candidates.into_iter().filter(|twin| twin != ty && holds_all_of(&twin.shape, &ty.shape)))
    }
}

pub(super) fn named(spelling: &str) -> Ty {
    Ty::new(catalog::spelt(spelling), Vec::new())
}

/// Whether a type's arguments can change on their own. A pointer's are shared with other pointers,
/// and a heap's decide its layout.
pub(super) fn has_free_arguments(ty: &Ty) -> bool {
    let is_fixed = |spelling: &str| spelling.contains("ByAddress") || spelling.contains("BinaryHeap");
    !ty.is_pointer() && ty.builtin().is_some_and(|builtin| !is_fixed(builtin.spelling))
}

fn holds_all_of(new: &Shape, old: &Shape) -> bool {
    match (new, old) {
        (Shape::Integer(new), Shape::Integer(old)) => {
            (new.is_signed, new.bits) == (old.is_signed, old.bits) && new.has_zero >= old.has_zero
        }
        (Shape::Text { capacity: new }, Shape::Text { capacity: old }) => new >= old,
        (Shape::Collection(new), Shape::Collection(old)) => {
            (&new.element, new.is_ordered, new.unique) == (&old.element, old.is_ordered, old.unique)
                && new.capacity >= old.capacity
        }
        _ => new == old || matches!(new, Shape::Cell(inner) if **inner == *old),
    }
}
