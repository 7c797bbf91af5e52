//! A type as a field names it.

use super::Shape;
use super::catalog::{self, Builtin, Facts};

#[derive(Clone)]
pub struct Ty {
    pub head: Head,
    pub args: Vec<Ty>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub enum Head {
    Builtin(&'static Builtin),
    /// A position among a release's types, which is the same in every release.
    Derived(usize),
}

impl Ty {
    pub fn new(builtin: &'static Builtin, args: Vec<Self>) -> Self {
        let shapes: Vec<_> = args.iter().map(|arg| arg.shape.clone()).collect();
        Self { head: Head::Builtin(builtin), shape: (builtin.shape)(&shapes), args }
    }

    pub fn derived(def: usize) -> Self {
        Self { head: Head::Derived(def), args: Vec::new(), shape: Shape::Derived(def) }
    }

    /// This type as the one argument of another.
    pub fn inside(self, spelling: &str) -> Self {
        Self::new(catalog::spelt(spelling), vec![self])
    }

    pub fn builtin(&self) -> Option<&'static Builtin> {
        if let Head::Builtin(builtin) = self.head { Some(builtin) } else { None }
    }

    pub fn def(&self) -> Option<usize> {
        if let Head::Derived(def) = self.head { Some(def) } else { None }
    }

    /// Whether the outermost type has these facts.
    pub fn is(&self, facts: Facts) -> bool {
        self.builtin().is_some_and(|builtin| builtin.is(facts))
    }

    /// This type and all that it is spelt with.
    pub fn terms(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.args.iter().flat_map(Self::terms)).collect()
    }

    pub fn is_pointer(&self) -> bool {
        self.is(catalog::HEAP | catalog::REFERENCE)
    }

    /// Whether it means the same in every release, so that an expression can read it or make it.
    pub fn is_plain(&self) -> bool {
        self.terms().iter().all(|term| term.def().is_none() && !term.is_pointer())
    }

    pub fn has_adapter(&self) -> bool {
        self.terms().iter().any(|term| term.builtin().is_some_and(|builtin| builtin.adapter.is_some()))
    }

    pub fn has_default(&self) -> bool {
        self.is(catalog::EMPTY) || self.is(catalog::DEFAULT) && self.args.iter().all(Self::has_default)
    }

    pub fn needs_target(&self) -> bool {
        self.is(catalog::REFERENCE) || !self.is(catalog::HIDES) && self.args.iter().any(Self::needs_target)
    }
}

impl PartialEq for Ty {
    fn eq(&self, other: &Self) -> bool {
        let identity = |ty: &Self| (ty.def(), ty.builtin().map(std::ptr::from_ref));
        identity(self) == identity(other) && self.args == other.args
    }
}
