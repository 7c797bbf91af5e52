//! `Rc`, `Arc` and their `Weak`s.

use std::any::{Any, TypeId, type_name};
use std::{rc, sync};

use crate::engine::graph::{LoadedObject, ObjectLoader, SavedObject, Target};
use crate::engine::{Load, LoadBatching, OnStack, Reader, Refs, Save, Unbatched, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Name, Saved, Table};

/// A larger object is built on the heap, and copied from there.
const LARGEST_ON_STACK: usize = 4096;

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

/// `$Object` is `T` or `[T]`, and `$Owned` is what it is loaded as.
macro_rules! strong {
    ($Strong:ident<$Object:ty> from $Owned:ty, $load:expr) => {
        impl<T: Save + 'static> SavedObject for $Strong<$Object> {
            fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                <$Object>::__save(self, writer, at)
            }

            fn size(&self) -> usize {
                size_of::<$Owned>()
            }
        }

        impl<T: Load> LoadedObject for $Strong<$Object> {
            fn walk(&self, walker: &mut Walker<'_>) {
                Parts::<T>::parts(&**self).iter().for_each(|part| part.__walk_shared(walker));
            }

            fn loaded_table() -> Table {
                table::<Self>(const { &ObjectLoader { size: size_of::<$Owned>(), load: $load } })
            }

            fn is_orphan(&self) -> bool {
                Self::strong_count(self) == 1
            }

            fn address(&self) -> usize {
                Self::as_ptr(self).addr()
            }
        }

        impl<T: Save + 'static> Save for $Strong<$Object> {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __saved() -> Saved {
                Saved::Named(name::<Self>(), || Saved::Strong(table::<Self>(&()), <$Object>::__saved))
            }

            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                writer.put_pointer(at, Self::as_ptr(self).addr(), true, &|| Box::new(Self::clone(self)))
            }
        }

        impl<T: Load> Load for $Strong<$Object> {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                Expected::Named(name::<Self>(), || Expected::Strong(Self::loaded_table(), <$Owned>::__expected))
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                match reader.take_pointer(at, true)? {
                    Target::Object(pointer) => Ok(cloned(pointer)),
                    Target::Placeholder(_) | Target::Dead => unreachable!("a strong pointer has an object"),
                }
            }

            fn __walk(&mut self, walker: &mut Walker<'_>) {
                match Self::get_mut(self).filter(|_| T::__REFS.any() && walker.may_descend()) {
                    Some(object) => walker.descend(|walker| {
                        Parts::<T>::parts_mut(object).iter_mut().for_each(|part| part.__walk(walker));
                    }),
                    None => self.__walk_shared(walker),
                }
            }

            fn __walk_shared(&self, walker: &mut Walker<'_>) {
                if T::__REFS.any() {
                    let pin = || Box::new(Self::downgrade(self)) as Box<dyn Any>;
                    walker.visit_shared(Self::as_ptr(self).addr(), &pin, &|| Box::new(Self::clone(self)));
                }
            }
        }
    };
}

/// Lets one walk serve `T` and `[T]`.
trait Parts<T> {
    fn parts(&self) -> &[T];
    fn parts_mut(&mut self) -> &mut [T];
}

impl<T> Parts<T> for T {
    fn parts(&self) -> &[T] {
        std::slice::from_ref(self)
    }

    fn parts_mut(&mut self) -> &mut [T] {
        std::slice::from_mut(self)
    }
}

impl<T> Parts<T> for [T] {
    fn parts(&self) -> &[T] {
        self
    }

    fn parts_mut(&mut self) -> &mut [T] {
        self
    }
}

macro_rules! pointers {
    ($module:ident, $Strong:ident) => {
        use $module::$Strong;

        strong!($Strong<[T]> from Vec<T>, |reader, at, _| Ok(Box::new($Strong::<[T]>::from(Vec::__load(reader, at)?))));

        strong!($Strong<T> from T, |reader, at, placeholders| reader.with_stack_for::<T, _>(|reader| {
            let build = |reader: &mut Reader<'_>| T::__load(reader, at).map($Strong::new);
            let mut object: $Strong<T> = match size_of::<T>() > LARGEST_ON_STACK {
                true => <T::__Batching>::load_boxed(reader, at)?.into(),
                false => build(reader)?,
            };
            // Moving the value out leaves its old allocation to a dead `Weak`.
            let move_out = |object| $Strong::new($Strong::into_inner(object).expect("it has no other owner yet"));
            for placeholder in placeholders {
                *placeholder = Some(($Strong::as_ptr(&object).addr(), Box::new($Strong::downgrade(&object))));
                object = move_out(object);
            }
            Ok(Box::new(object) as Box<dyn LoadedObject>)
        }));

        impl<T: Save + 'static> Save for $module::Weak<T> {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __saved() -> Saved {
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

        impl<T: Load> Load for $module::Weak<T> {
            const __REFS: Refs = Refs::Direct;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                Expected::Named(name::<$Strong<T>>(), || Expected::Weak($Strong::<T>::loaded_table(), T::__expected))
            }

            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                Ok(match reader.take_pointer(at, false)? {
                    Target::Object(pointer) => $Strong::downgrade(&cloned(pointer)),
                    Target::Placeholder(weak) => cloned(weak),
                    Target::Dead => Self::new(),
                })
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

pointers!(rc, Rc);
pointers!(sync, Arc);
