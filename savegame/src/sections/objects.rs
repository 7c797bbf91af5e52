//! Which shared objects the unclaimed sections own.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{Reader, Role, Rows, Traversal};
use crate::error::Result;
use crate::schema::Kind;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Claimed,
    Unclaimed,
    Retired,
    Object(u32),
}

#[derive(Default)]
pub(super) struct Ownership {
    /// A new id for each object that unclaimed sections own, directly or not.
    pub(super) kept: BTreeMap<u32, u32>,
    /// The objects that claimed sections own.
    pub(super) claimed: BTreeSet<u32>,
}

impl Ownership {
    /// `is_unclaimed` is asked about a section's position.
    pub(super) fn find(
        mut rows: Rows<'_, ()>,
        is_unclaimed: impl Fn(usize) -> bool,
        reader: &mut Reader<'_>,
    ) -> Result<Self> {
        let (layout, budget) = (&reader.plan.layout, &mut reader.budget);
        let mut values = Traversal::new(layout, 0, budget.limits, reader.raw_total, |_| false);
        let (mut edges, mut objects, mut owner) = (BTreeSet::new(), Vec::new(), Owner::Claimed);
        while let Some(node) = values.next(&mut rows.cursor())? {
            if let Role::Object { .. } = node.role {
                budget.spend_on::<[u32; 16]>(1)?;
                objects.push(node.index);
                owner = Owner::Object(node.index);
            } else if values.level() == 3 && objects.is_empty() {
                owner = match node.index as usize {
                    position if is_unclaimed(position) => Owner::Unclaimed,
                    position if reader.plan.sections.retired.binary_search(&position).is_ok() => Owner::Retired,
                    _ => Owner::Claimed,
                };
            }
            if matches!(node.shape(layout).kind, Kind::Strong(_))
                && !node.is_vacant()
                && edges.insert((owner, node.rows[0] as u32))
            {
                budget.spend_on::<[u32; 8]>(1)?;
            }
        }
        rows.cursor().finish()?;
        let owned_by = |owner| {
            let (mut owned, mut owners) = (BTreeSet::new(), vec![owner]);
            while let Some(owner) = owners.pop() {
                let targets = edges.range((owner, 0)..=(owner, u32::MAX)).map(|&(_, target)| target);
                owners.extend(targets.filter(|&target| owned.insert(target)).map(Owner::Object));
            }
            owned
        };
        let owned = owned_by(Owner::Unclaimed);
        let kept = objects.into_iter().filter(|id| owned.contains(id)).zip(1..).collect();
        Ok(Self { kept, claimed: owned_by(Owner::Claimed) })
    }
}
