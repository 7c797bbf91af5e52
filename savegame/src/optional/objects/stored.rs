//! What is stored. These types and their names are the format, which `docs/subsystem-formats.md` specifies;
//! change them only with evolution attributes.
//!
//! Nesting is stored as a depth, so a file cannot express a cycle and reading it needs no recursion.

use crate::{Load, Save};

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct SafeRef {
    pub(super) id: u64,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Object<T> {
    pub(super) depth: u32,
    pub(super) identity: Option<Identity>,
    pub(super) value: T,
}

#[derive(Save, Load, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[save(crate = crate)]
pub(super) struct Identity {
    pub(super) id: u64,
    pub(super) stamp: u64,
}

#[derive(Save, Load, Clone, Copy, Default, PartialEq)]
#[save(crate = crate)]
pub(super) struct Stamp {
    pub(super) hash: u64,
    pub(super) last_id: u64,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Pile<T, P> {
    pub(super) place: P,
    pub(super) objects: Vec<Object<T>>,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Region<T, P, R> {
    pub(super) key: R,
    pub(super) revision: u64,
    pub(super) stamps: Vec<Stamp>,
    pub(super) piles: Vec<Pile<T, P>>,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Objects<T, P, R> {
    pub(super) ledger: Ledger<R>,
    pub(super) loaded: Vec<Loaded<T, P, R>>,
    pub(super) resident: Vec<Pile<T, P>>,
    pub(super) templates: Vec<Object<T>>,
}

/// It begins as `Objects` does, so that a whole `Objects` loads as a page 0 with no others.
#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Page<T, P, R> {
    pub(super) ledger: Ledger<R>,
    pub(super) loaded: Vec<Loaded<T, P, R>>,
    pub(super) resident: Vec<Pile<T, P>>,
    pub(super) templates: Vec<Object<T>>,
    #[save(optional)]
    pub(super) paging: Paging,
}

#[derive(Save, Load, Default)]
#[save(crate = crate)]
pub(super) struct Paging {
    pub(super) number: u64,
    pub(super) stamp: u64,
    pub(super) last: u64,
    pub(super) sums: Vec<u64>,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Loaded<T, P, R> {
    pub(super) region: Region<T, P, R>,
    pub(super) changed: bool,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Ledger<R> {
    pub(super) last_id: u64,
    pub(super) last_revision: u64,
    pub(super) last_stamp: Stamp,
    pub(super) unloaded: Vec<Unloaded<R>>,
    pub(super) redirects: Vec<Redirect>,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Unloaded<R> {
    pub(super) key: R,
    pub(super) revision: u64,
    pub(super) stamps: Vec<Stamp>,
    pub(super) identities: Vec<Identity>,
}

#[derive(Save, Load)]
#[save(crate = crate)]
pub(super) struct Redirect {
    pub(super) first: u64,
    pub(super) last: u64,
    pub(super) to: u64,
}

/// The identities in some piles, in ascending order.
pub(super) fn identities<T, P>(piles: &[Pile<T, P>]) -> Vec<Identity> {
    let mut found: Vec<_> = piles.iter().flat_map(|pile| &pile.objects).filter_map(|object| object.identity).collect();
    found.sort_unstable();
    found
}
