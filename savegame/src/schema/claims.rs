//! The sections that a game has registered, renamed or retired, and which stored section each of them is.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::description::Expected;
use super::shape::Name;
use super::sorted;
use crate::error::{Error, ErrorKind, Result};

/// Each name that a section has given up, and its next one unless it was retired. No chain loops.
#[derive(Clone, Default)]
pub(crate) struct OldSections(pub(crate) BTreeMap<Arc<str>, Option<Arc<str>>>);

impl OldSections {
    /// This name, and each that came after it.
    pub(crate) fn chain<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| self.0.get(*name)?.as_deref())
    }

    /// What the section is called today, unless it is retired.
    pub(crate) fn today<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.chain(name).last().filter(|last| !self.0.contains_key(*last))
    }
}

#[derive(Default)]
pub(crate) struct Claims {
    /// What each section can load.
    pub(crate) registered: BTreeMap<Arc<str>, fn() -> Expected>,
    pub(crate) old: OldSections,
}

/// What becomes of the stored sections, each of which is given by its position.
#[derive(Default)]
pub(crate) struct SectionMatch {
    /// After today's names, in the order of reading.
    pub(crate) claimed: Vec<(Arc<str>, usize)>,
    pub(crate) unclaimed: Vec<usize>,
    /// Those of the unclaimed that the save also has under a later name, with today's.
    pub(crate) superseded: Vec<(usize, Arc<str>)>,
    pub(crate) retired: Vec<usize>,
}

impl Claims {
    pub(crate) fn is_empty(&self) -> bool {
        self.registered.is_empty() && self.old.0.is_empty()
    }

    pub(super) fn match_sections(&self, stored: &[Name]) -> Result<SectionMatch> {
        let (mut found, mut is_renamed) = (SectionMatch::default(), false);
        let names = sorted(stored.iter().map(|name| &**name).collect());
        for (position, name) in stored.iter().enumerate() {
            match self.old.today(name).map(|today| self.registered.get_key_value(today)) {
                None => found.retired.push(position),
                Some(None) => found.unclaimed.push(position),
                Some(Some((today, _)))
                    if self.old.chain(name).skip(1).any(|later| names.binary_search(&later).is_ok()) =>
                {
                    found.unclaimed.push(position);
                    found.superseded.push((position, Arc::clone(today)));
                }
                Some(Some((today, _))) => {
                    is_renamed |= **today != **name;
                    found.claimed.push((Arc::clone(today), position));
                }
            }
        }
        if is_renamed {
            // Hooks then run as they would for a save that had today's names.
            found.claimed = sorted(found.claimed);
            if let Some([(today, first), (_, second)]) = found.claimed.array_windows().find(|[a, b]| a.0 == b.0) {
                let (first, second) = (&stored[*first], &stored[*second]);
                let message = format_args!(
                    "the save has the sections `{first}` and `{second}`, and both are renamed to `{today}`; rename the \
                     earlier one to the later one instead"
                );
                return Err(Error::new(ErrorKind::Mismatch, message));
            }
        }
        Ok(found)
    }
}
