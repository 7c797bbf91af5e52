//! The adapter by which a long collection is copied on several threads.

mod pieces;

use crate::engine::{Load, Reader, Refs, Save, SaveBatching, Walker, Writer};
use crate::error::Result;
use crate::impls::custom::{Custom, LoadThrough, SaveThrough};
use crate::impls::store_as::Adapted;
use crate::references::{Arena, Slot, save_slots};
use crate::schema::entries::{ArenaEntry, SequenceEntry};
use crate::schema::{ArenaColumns, Expected, Handle, Saved};

/// The adapter for a long `Vec`, `Box<[T]>` or [`Arena`] whose elements are `Sync`. A [capture](crate::Saver::capture)
/// copies it on [several threads](crate::Saver::threads), so a background save pauses the game for less time.
///
/// The stored shape and the digest are the same, so adding it needs no new version.
///
/// ```
/// use savegame::{Capture, Load, Parallel, Save, Saver};
///
/// #[derive(Save, Load)]
/// struct World {
///     #[save(with = Parallel)]
///     bodies: Vec<[f32; 2]>,
/// }
///
/// let world = World { bodies: vec![[0.5, 2.0]; 1_000_000] };
/// let (mut saver, mut capture) = (Saver::new(), Capture::new());
/// saver.capture(&world, &mut capture)?;
/// assert_eq!(saver.capture_to_bytes(&capture)?, savegame::to_bytes(&world)?);
/// # Ok::<(), savegame::Error>(())
/// ```
///
/// The elements' adapters and `Serialize` impls then run on those threads, so they must not rely on a thread-local.
/// What fails there is tried again on the calling thread, so they can be called twice.
///
/// The calling thread does all the work in these cases:
///
/// - The collection seems to have less than about 4 MB of values, judged by the elements that are saved so far.
/// - It is inside an `Rc` or an `Arc`. If your whole world is in one, save `&*world`.
/// - Its elements can hold a shared object, a `Weak` or an ECS's entity, which are numbered in the order of a save.
/// - The saver has a [context](crate::Saver::context) or a [lent](crate::Saver::lend) value.
pub struct Parallel;

macro_rules! parallel {
    ($($Collection:ty: $save:ident;)*) => {$(
        impl<T: Save + Sync> SaveThrough<$Collection> for Parallel {
            const __REFS: Refs = <$Collection as Save>::__REFS;
            type __Batching = Adapted<Self, Custom, ()>;

            fn __saved() -> Saved {
                <$Collection>::__saved()
            }

            fn __save(values: &$Collection, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                $save(values, writer, at)
            }
        }

        impl<T: Load> LoadThrough<$Collection> for Parallel {
            const __REFS: Refs = <$Collection as Load>::__REFS;
            type __Batching = Adapted<Self, Custom, ()>;

            fn __expected() -> Expected {
                <$Collection>::__expected()
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<$Collection> {
                Load::__load(reader, at)
            }

            fn __walk(values: &mut $Collection, walker: &mut Walker<'_>) {
                values.__walk(walker);
            }

            fn __walk_shared(values: &$Collection, walker: &mut Walker<'_>) {
                values.__walk_shared(walker);
            }
        }
    )*};
}

parallel! {
    Vec<T>: save_slice;
    Box<[T]>: save_slice;
    Arena<T>: save_arena;
}

fn save_slice<T: Save + Sync>(values: &[T], writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let SequenceEntry { lengths, element } = writer.entry(at);
    writer.put_len::<T>(lengths, values.len())?;
    pieces::save(writer, lengths, values.len(), &|range, writer| {
        <T::__Batching>::save_slice(&values[range], writer, element)
    })
}

fn save_arena<T: Save + Sync>(arena: &Arena<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let ArenaEntry { lengths, element } = writer.entry(at);
    let columns = ArenaColumns::from_first(lengths);
    writer.put_len::<Slot<T>>(lengths, arena.slots.len())?;
    // The free list goes first, since finding a piece's share of it would take a pass over the slots.
    writer.each(&arena.free, |index, writer| {
        writer.put(columns.free_list, index.to_le_bytes());
        Ok(())
    })?;
    pieces::save(writer, lengths, arena.slots.len(), &|range, writer| {
        save_slots::<T, T::__Batching>(&arena.slots[range], &[], writer, columns, element)
    })
}
