//! Finding and remapping the references inside a value.

use std::any::TypeId;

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

/// Replaces the handles into one type's arena, given as bits.
pub struct Walker<'a> {
    target: TypeId,
    replace: &'a dyn Fn(u64) -> Option<u64>,
    changed: usize,
    cleared: usize,
}

impl<'a> Walker<'a> {
    /// `replace` returns `None` for a stale handle.
    pub(crate) fn new(target: TypeId, replace: &'a dyn Fn(u64) -> Option<u64>) -> Self {
        Self { target, replace, changed: 0, cleared: 0 }
    }

    /// What a handle that is not null becomes, or `None` if it must be cleared.
    pub(crate) fn visit(&mut self, target: TypeId, bits: u64) -> Option<u64> {
        if target != self.target {
            return Some(bits);
        }
        let replaced = (self.replace)(bits);
        self.changed += usize::from(replaced != Some(bits));
        self.cleared += usize::from(replaced.is_none());
        replaced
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
