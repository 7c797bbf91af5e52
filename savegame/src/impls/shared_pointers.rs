//! `Rc`, `Arc` and their `Weak`s.

use std::any::{Any, TypeId, type_name};
use std::{rc, sync};

use super::pointers::{LoadPointee, OnHeap};
use crate::engine::graph::{LoadedObject, ObjectLoader, SavedObject, Target};
use crate::engine::{
    ByValue, Load, LoadBatching, OnStack, Pointee, Reader, Refs, Save, Sharing, Unbatched, Walker, Writer, by_value,
};
use crate::error::Result;
use crate::schema::{Expected, Handle, Name, Saved, Table};

/// A larger object is built on the heap, and copied from there.
const LARGEST_ON_STACK: usize = 4096;

/// Room for dead `Weak`s, each with an address of its own.
pub(crate) type Placeholders = [Option<(usize, Box<dyn Any>)>];

/// Builds the objects of one type of pointer.
pub trait LoadShared<Strong, Weak> {
    /// What each object and each placeholder is charged beforehand.
    const SIZE: usize;

    /// Builds an object, and fills each of the `placeholders`.
    fn load(reader: &mut Reader<'_>, at: Handle, placeholders: &mut Placeholders) -> Result<Strong>;

    /// A `Weak` that never had an object.
    fn dead() -> Result<Weak>;
}

/// A new `Rc` or `Arc`, which has no other owner yet.
pub(crate) trait Unshared: Sized {
    type Weak;

    /// Moves the value to a new allocation, and leaves the old one to a dead `Weak`.
    fn leave_placeholder(self) -> (Self, Self::Weak);
}

fn table<Pointer: 'static>(loader: &'static (dyn Any + Sync)) -> Table {
    Table { identity: TypeId::of::<Pointer>(), loader }
}

/// A `Weak` goes by its strong pointer's name, since that is what tells one table from another.
fn name<Pointer>() -> Name {
    Name::Type(type_name::<Pointer>)
}

fn cloned<Pointer: Clone + 'static>(pointer: &dyn Any) -> Pointer {
    pointer.downcast_ref::<Pointer>().expect("a table is bound to one type").clone()
}

const fn is_copied<T: Save + ?Sized>() -> bool {
    matches!(T::__SHARING, Sharing::Copied)
}

macro_rules! save {
    ($module:ident, $Strong:ident) => {
        impl<T: Save + ?Sized + 'static> SavedObject for $Strong<T> {
            fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                T::__save(self, writer, at)
            }

            fn size(&self) -> usize {
                if let Sharing::Slice = T::__SHARING { size_of::<Vec<()>>() } else { size_of_val::<T>(self) }
            }

            fn is_trait_object(&self) -> bool {
                matches!(T::__SHARING, Sharing::TraitObject)
            }

            fn rust_name(&self) -> &'static str {
                type_name::<Self>()
            }
        }

        impl<T: Save + ?Sized + 'static> Save for $Strong<T> {
            const __REFS: Refs = if is_copied::<T>() { T::__REFS } else { Refs::Direct };
            type __Batching = OnHeap;

            fn __saved() -> Saved {
                if const { is_copied::<T>() } {
                    return T::__saved();
                }
                Saved::Named(name::<Self>(), || Saved::Strong(table::<Self>(&()), T::__saved))
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                if const { is_copied::<T>() } {
                    writer.budget.spend(super::text::SHARED)?;
                    return T::__save(self, writer, at);
                }
                writer.put_pointer(at, Self::as_ptr(self).addr(), true, &|| Box::new(Self::clone(self)))
            }
        }

        impl<T: Save + ?Sized + 'static> Save for $module::Weak<T> {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __saved() -> Saved {
                const { assert!(!is_copied::<T>(), "a `Weak<str>` cannot be saved; share a `String` instead") };
                Saved::Named(name::<$Strong<T>>(), || Saved::Weak(table::<$Strong<T>>(&()), T::__saved))
            }

            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                let Some(object) = self.upgrade() else {
                    writer.put_dead_pointer(at);
                    return Ok(());
                };
                writer.put_pointer(at, self.as_ptr().addr(), false, &|| Box::new($Strong::clone(&object)))
            }
        }
    };
}

/// `$Object` is `T` or `[T]`, and `$Loader` builds it.
macro_rules! load {
    ($module:ident, $Strong:ident, [$($generics:tt)*] $Object:ty, $Loader:ty) => {
        by_value!([$($generics)*] $Strong<$Object>);
        by_value!([$($generics)*] $module::Weak<$Object>);

        impl<$($generics)*> LoadedObject for $Strong<$Object>
        where
            $Loader: LoadPointee<$Object> + LoadShared<Self, $module::Weak<$Object>>,
        {
            fn walk(&self, walker: &mut Walker<'_>) {
                <$Loader as LoadPointee<$Object>>::walk_shared(self, walker);
            }

            fn loaded_table() -> Table {
                table::<Self>(const {
                    &ObjectLoader::new(<$Loader as LoadShared<Self, _>>::SIZE, |reader, at, placeholders| {
                        Ok(Box::new(<$Loader as LoadShared<Self, _>>::load(reader, at, placeholders)?))
                    })
                })
            }

            fn is_orphan(&self) -> bool {
                Self::strong_count(self) == 1
            }

            fn address(&self) -> usize {
                Self::as_ptr(self).addr()
            }
        }

        impl<$($generics)*> Load for $Strong<$Object>
        where
            $Loader: LoadPointee<$Object> + LoadShared<Self, $module::Weak<$Object>>,
        {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                Expected::Named(name::<Self>(), || {
                    Expected::Strong(Self::loaded_table(), <$Loader as LoadPointee<$Object>>::expected)
                })
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                match reader.take_pointer(at, true)? {
                    Target::Object(pointer) => Ok(cloned(pointer)),
                    Target::Placeholder(_) | Target::Dead => unreachable!("a strong pointer has an object"),
                }
            }

            fn __walk(&mut self, walker: &mut Walker<'_>) {
                if let Some(pointer) = walker.awaited(Self::as_ptr(self).addr()) {
                    *self = cloned(pointer);
                    walker.changed += 1;
                }
                let has_refs = <$Loader as LoadPointee<$Object>>::REFS.any();
                match Self::get_mut(self).filter(|_| has_refs && walker.may_descend()) {
                    Some(object) => walker.descend(|walker| <$Loader as LoadPointee<$Object>>::walk(object, walker)),
                    None => self.__walk_shared(walker),
                }
            }

            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                walker.missed += usize::from(walker.awaited(Self::as_ptr(self).addr()).is_some());
                if <$Loader as LoadPointee<$Object>>::REFS.any() {
                    let pin = || Box::new(Self::downgrade(self)) as Box<dyn Any>;
                    walker.visit_shared(Self::as_ptr(self).addr(), &pin, &|| Box::new(Self::clone(self)));
                }
            }
        }

        impl<$($generics)*> Load for $module::Weak<$Object>
        where
            $Loader: LoadPointee<$Object> + LoadShared<$Strong<$Object>, Self>,
        {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                Expected::Named(name::<$Strong<$Object>>(), || {
                    Expected::Weak($Strong::<$Object>::loaded_table(), <$Loader as LoadPointee<$Object>>::expected)
                })
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                match reader.take_pointer(at, false)? {
                    Target::Object(pointer) => Ok($Strong::downgrade(&cloned(pointer))),
                    Target::Placeholder(weak) => Ok(cloned(weak)),
                    Target::Dead => <$Loader as LoadShared<$Strong<$Object>, Self>>::dead(),
                }
            }

            fn __walk(&mut self, walker: &mut Walker<'_>) {
                walker.visit_weak(self.as_ptr().addr());
                if let Some(pointer) = walker.awaited(self.as_ptr().addr()) {
                    *self = $Strong::downgrade(&cloned(pointer));
                    walker.changed += 1;
                }
            }

            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                walker.missed += usize::from(walker.awaited(self.as_ptr().addr()).is_some());
            }
        }
    };
}

impl<T: Load> LoadPointee<[T]> for ByValue {
    const REFS: Refs = T::__REFS;

    fn expected() -> Expected {
        Vec::<T>::__expected()
    }

    fn load_box(reader: &mut Reader<'_>, at: Handle) -> Result<Box<[T]>> {
        Load::__load(reader, at)
    }

    fn walk(slice: &mut [T], walker: &mut Walker<'_>) {
        slice.iter_mut().for_each(|element| element.__walk(walker));
    }

    fn walk_shared(slice: &[T], walker: &mut Walker<'_>) {
        slice.iter().for_each(|element| element.__walk_shared(walker));
    }
}

macro_rules! pointers {
    ($module:ident, $Strong:ident) => {
        use $module::$Strong;

        save!($module, $Strong);
        load!($module, $Strong, [T: Pointee + ?Sized + 'static] T, T::__Loader);
        load!($module, $Strong, [T: Load] [T], ByValue);

        impl<T> Unshared for $Strong<T> {
            type Weak = $module::Weak<T>;

            fn leave_placeholder(self) -> (Self, Self::Weak) {
                let weak = Self::downgrade(&self);
                (Self::new(Self::into_inner(self).expect("it has no other owner yet")), weak)
            }
        }

        impl<T: Load> LoadShared<$Strong<T>, $module::Weak<T>> for ByValue {
            const SIZE: usize = size_of::<T>();

            fn load(reader: &mut Reader<'_>, at: Handle, placeholders: &mut Placeholders) -> Result<$Strong<T>> {
                reader.with_stack_for::<T, _>(|reader| {
                    let build = |reader: &mut Reader<'_>| T::__load(reader, at).map($Strong::new);
                    let mut object: $Strong<T> = match size_of::<T>() > LARGEST_ON_STACK {
                        true => <T::__Batching>::load_boxed(reader, at)?.into(),
                        false => build(reader)?,
                    };
                    for placeholder in placeholders {
                        let weak;
                        (object, weak) = object.leave_placeholder();
                        *placeholder = Some((weak.as_ptr().addr(), Box::new(weak)));
                    }
                    Ok(object)
                })
            }

            fn dead() -> Result<$module::Weak<T>> {
                Ok($module::Weak::new())
            }
        }

        impl<T: Load> LoadShared<$Strong<[T]>, $module::Weak<[T]>> for ByValue {
            const SIZE: usize = size_of::<Vec<T>>();

            fn load(reader: &mut Reader<'_>, at: Handle, placeholders: &mut Placeholders) -> Result<$Strong<[T]>> {
                for placeholder in placeholders {
                    let weak: $module::Weak<[T]> = $Strong::<[T; 0]>::downgrade(&$Strong::new([]));
                    *placeholder = Some((weak.as_ptr().addr(), Box::new(weak)));
                }
                Vec::<T>::__load(reader, at).map($Strong::from)
            }

            fn dead() -> Result<$module::Weak<[T]>> {
                Ok($module::Weak::<[T; 0]>::new())
            }
        }
    };
}

pointers!(rc, Rc);
pointers!(sync, Arc);
