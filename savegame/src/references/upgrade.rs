//! Converting an arena's elements to their next type. Every handle stays what it was.

use super::arena::Slot;
use super::{Arena, Targeter};
use crate::impls::upgrade::upgrade_container;

upgrade_container!(|old: Arena<A>, reader, convert| -> Arena<B> {
    reader.budget.spend_on::<Slot<B>>(old.slots.len())?;
    let mut slots = Vec::with_capacity(old.slots.len());
    for (index, slot) in old.slots.into_iter().enumerate() {
        slots.push(match slot {
            Slot::Vacant { generation } => Slot::Vacant { generation },
            Slot::Occupied { generation, value } => {
                Slot::Occupied { generation, value: convert(value, reader).map_err(|error| error.in_element(index))? }
            }
        });
    }
    Arena { slots, free: old.free, len: old.len, staged: old.staged }
});

upgrade_container!(|old: Targeter<A>, _reader, _| -> Targeter<B> { Targeter::new(old.index, old.generation.get()) });
