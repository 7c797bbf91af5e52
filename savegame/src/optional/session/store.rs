//! The components of one type, in an arena whose slots and generations are their entities'.

use std::any::Any;

use crate::references::{Arena, Targeter};

/// A type of its own keeps a store of `()` apart from the entities.
#[derive(crate::Save, crate::Load)]
#[save(crate = crate, transparent)]
pub(super) struct Store<T>(pub(super) Arena<T>);

/// The same slot and generation, as a handle to another type.
pub(super) fn cast<From, To>(target: Targeter<From>) -> Targeter<To> {
    Targeter::from_bits(target.to_bits())
}

/// What a world does to every store, whatever its type.
#[derive(Clone, Copy)]
pub(super) struct StoreFns {
    pub(super) remove: fn(&mut dyn Any, Targeter<()>),
    pub(super) drop_orphans: fn(&mut dyn Any, &Arena<()>),
}

impl StoreFns {
    pub(super) fn of<T: 'static>() -> Self {
        fn typed<T: 'static>(store: &mut dyn Any) -> &mut Arena<T> {
            &mut store.downcast_mut::<Store<T>>().expect("a store holds the type that it was registered with").0
        }
        Self {
            remove: |store, entity| drop(typed::<T>(store).remove_at(cast(entity))),
            drop_orphans: |store, entities| {
                let store = typed::<T>(store);
                let orphans: Vec<_> = store.keys().filter(|&owner| !entities.contains(cast(owner))).collect();
                orphans.into_iter().for_each(|orphan| drop(store.remove_at(orphan)));
            },
        }
    }
}
