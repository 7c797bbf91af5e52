//! Cells and locks, which are stored as what they hold.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock, TryLockError};

use super::containers::through_adapter;
use super::options;
use super::store_as::{Adapted, LoadAs, Same, SaveAs};
use crate::engine::{Load, Pointee, Reader, Refs, Save, Sharing, Unbatched, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Expected, Handle, Saved};

#[cold]
fn unsavable(problem: &str) -> Error {
    Error::new(ErrorKind::Unsavable, problem)
}

#[cold]
fn borrowed<E>(_: E) -> Error {
    unsavable("this `RefCell` is mutably borrowed; end the borrow before saving")
}

/// Waiting for a lock could be waiting for the very thread that is saving.
#[cold]
fn locked<Guard>(error: TryLockError<Guard>) -> Error {
    unsavable(match error {
        TryLockError::WouldBlock => "this lock is held; release it before saving",
        TryLockError::Poisoned(_) => {
            "a thread panicked while holding this lock; if its value is sound, call `clear_poison` before saving"
        }
    })
}

/// A `RefCell`, a `Mutex` or an `RwLock` around a `T`, which has these `refs`.
pub(crate) trait Guarded<T: ?Sized> {
    fn save(
        &self,
        refs: Refs,
        writer: &mut Writer<'_>,
        save: impl FnOnce(&T, &mut Writer<'_>) -> Result<()>,
    ) -> Result<()>;
    fn own(&mut self) -> &mut T;
    fn walk_shared(&self, refs: Refs, walker: &mut Walker<'_>, walk: impl FnOnce(&mut T, &mut Walker<'_>));
}

macro_rules! cells {
    ($($Cell:ident: |$cell:ident| read: $read:expr, own: $own:expr, write: $write:expr;)*) => {$(
        impl<T: ?Sized> Guarded<T> for $Cell<T> {
            #[inline]
            fn save(
                &self,
                refs: Refs,
                writer: &mut Writer<'_>,
                save: impl FnOnce(&T, &mut Writer<'_>) -> Result<()>,
            ) -> Result<()> {
                let $cell = self;
                let value = $read?;
                writer.in_cell(refs, |writer| save(&value, writer))
            }

            fn own(&mut self) -> &mut T {
                let $cell = self;
                $own
            }

            fn walk_shared(&self, refs: Refs, walker: &mut Walker<'_>, walk: impl FnOnce(&mut T, &mut Walker<'_>)) {
                let $cell = self;
                match $write {
                    Ok(mut value) => walk(&mut value, walker),
                    Err(_) => walker.missed += usize::from(refs.any()),
                }
            }
        }

        impl<T, A: SaveAs<T, K, By>, K, By> SaveAs<$Cell<T>, [K; 1], By> for $Cell<A> {
            const REFS: Refs = A::REFS;
            type Batching = Adapted<Self, [K; 1], By>;

            fn saved() -> Saved {
                A::saved()
            }

            #[inline]
            fn save(cell: &$Cell<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                cell.save(A::REFS, writer, |value, writer| writer.one::<T, A::Batching>(value, at))
            }
        }

        impl<T, A: LoadAs<T, K, Mark>, K, Mark> LoadAs<$Cell<T>, [K; 1], Mark> for $Cell<A> {
            const REFS: Refs = A::REFS;
            type Batching = Adapted<Self, [K; 1], Mark>;

            fn expected() -> Expected {
                A::expected()
            }

            #[inline]
            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<$Cell<T>> {
                reader.one::<T, A::Batching>(at).map($Cell::new)
            }

            fn walk(cell: &mut $Cell<T>, walker: &mut Walker<'_>) {
                A::walk(cell.own(), walker);
            }

            fn walk_shared(cell: &$Cell<T>, walker: &mut Walker<'_>) {
                cell.walk_shared(A::REFS, walker, A::walk);
            }
        }

        impl<T: Save + ?Sized> Save for $Cell<T> {
            const __REFS: Refs = T::__REFS;
            const __SHARING: Sharing = match T::__SHARING {
                Sharing::TraitObject => Sharing::TraitObject,
                Sharing::Object | Sharing::Slice | Sharing::Copied => Sharing::Object,
            };
            type __Batching = Unbatched;

            fn __saved() -> Saved {
                T::__saved()
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                self.save(T::__REFS, writer, |value, writer| writer.one::<T, T::__Batching>(value, at))
            }
        }

        impl<T: Pointee + ?Sized> Pointee for $Cell<T> {
            type __Loader = T::__Loader;
        }

        through_adapter!(load_only [T] [] $Cell<T> as $Cell<Same>, [Same; 1], Unbatched);
    )*};
}

cells! {
    RefCell: |cell| read: cell.try_borrow().map_err(borrowed), own: cell.get_mut(), write: cell.try_borrow_mut();
    Mutex: |lock| read: lock.try_lock().map_err(locked),
        own: lock.get_mut().unwrap_or_else(PoisonError::into_inner), write: lock.try_lock();
    RwLock: |lock| read: lock.try_read().map_err(locked),
        own: lock.get_mut().unwrap_or_else(PoisonError::into_inner), write: lock.try_write();
}

impl<T: Save + Copy> Save for Cell<T> {
    const __REFS: Refs = T::__REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        T::__saved()
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.get().__save(writer, at)
    }
}

crate::engine::by_value!([T] Cell<T>);

impl<T: Load + Copy> Load for Cell<T> {
    const __REFS: Refs = T::__REFS;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        T::__expected()
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        T::__load(reader, at).map(Cell::new)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        self.get_mut().__walk(walker);
    }

    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        let mut value = self.get();
        value.__walk(walker);
        self.set(value);
    }
}

/// These have the shape of an `Option`.
macro_rules! once_cells {
    ($($Cell:ident),*) => {$(
        impl<T: Save> Save for $Cell<T> {
            const __REFS: Refs = T::__REFS;
            type __Batching = Unbatched;

            fn __saved() -> Saved {
                Saved::Option(T::__saved)
            }

            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                options::save(self.get(), writer, at, T::__save)
            }
        }

        crate::engine::by_value!([T] $Cell<T>);

        impl<T: Load> Load for $Cell<T> {
            const __REFS: Refs = T::__REFS;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                Expected::Option(T::__expected)
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                Ok(options::load(reader, at, T::__REFS, T::__load)?.map_or_else(Self::new, Self::from))
            }

            fn __walk(&mut self, walker: &mut Walker<'_>) {
                self.get_mut().into_iter().for_each(|value| value.__walk(walker));
            }

            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                self.get().into_iter().for_each(|value| value.__walk_shared(walker));
            }
        }
    )*};
}

once_cells!(OnceCell, OnceLock);
