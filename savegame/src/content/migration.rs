//! Content migrations, and the order in which they run.

use std::any::Any;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::stored::MigrationName;
use crate::context::LoadContext;
use crate::error::Result;

/// For each kind, each old name and its new one.
pub(super) type Renames = BTreeMap<String, BTreeMap<String, String>>;

/// Returns `None` if the value being loaded is not the world that it is for.
pub(super) type Function = Box<dyn Fn(&mut dyn Any, &mut LoadContext<'_>) -> Option<Result<()>> + Send + Sync>;

pub(super) struct Migration {
    pub(super) name: MigrationName,
    pub(super) renames: Renames,
    pub(super) function: Option<Function>,
}

/// Compares runs of digits as numbers, so that 1.9 comes before 1.10.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|part| {
            let digits = &part[part.iter().take_while(|&&digit| digit == b'0').count()..];
            if part[0].is_ascii_digit() { (b'0', digits.len(), digits) } else { (part[0], 0, part) }
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}
