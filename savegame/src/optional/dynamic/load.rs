//! Loading and walking a trait object behind any pointer, alone or in a cell.

use std::cell::RefCell;
use std::rc::{self, Rc};
use std::sync::{self, Arc, Mutex, RwLock};

use super::build::{Build, Builders, Owner, Pointer, Request};
use super::implementors::FIELD;
use super::{Dynamic, Implementors};
use crate::engine::{Reader, Refs, Walker};
use crate::error::{Error, ErrorKind, Result};
use crate::impls::cells::Guarded;
use crate::impls::pointers::LoadPointee;
use crate::impls::read_from::ReadFrom;
use crate::impls::shared_pointers::{LoadShared, Placeholders};
use crate::schema::{Expected, Handle};

/// The loader of a trait object, whose pointer the stored implementor builds.
pub struct ByImplementor;

/// A trait object, or a cell around one.
pub trait Object: 'static {
    type Dyn: Dynamic + ?Sized;

    fn builder(builders: &Builders<Self::Dyn>) -> Build<Self>;
    fn walk(&mut self, walker: &mut Walker<'_>);
    fn walk_shared(&self, walker: &mut Walker<'_>);
}

impl<D: Dynamic + ?Sized> Object for D {
    type Dyn = D;

    fn builder(builders: &Builders<D>) -> Build<D> {
        builders.bare
    }

    fn walk(&mut self, walker: &mut Walker<'_>) {
        self.value_mut().walk(walker);
    }

    fn walk_shared(&self, walker: &mut Walker<'_>) {
        self.value().walk_shared(walker);
    }
}

macro_rules! cells {
    ($($Cell:ident: $builder:ident),*) => {$(
        impl<D: Dynamic + ?Sized> Object for $Cell<D> {
            type Dyn = D;

            fn builder(builders: &Builders<D>) -> Build<Self> {
                builders.$builder
            }

            fn walk(&mut self, walker: &mut Walker<'_>) {
                D::walk(self.own(), walker);
            }

            fn walk_shared(&self, walker: &mut Walker<'_>) {
                Guarded::walk_shared(self, Refs::Derived, walker, D::walk);
            }
        }
    )*};
}

cells!(RefCell: ref_cell, Mutex: mutex, RwLock: rw_lock);

/// Reads a tag, and has that implementor build itself.
fn load<O: Object + ?Sized>(
    reader: &mut Reader<'_>,
    at: Handle,
    owner: Owner,
    placeholders: &mut Placeholders,
) -> Result<Pointer<O>> {
    reader.enter()?;
    let (_, tag, variant) = ReadFrom::variant(at, reader, <O::Dyn>::NAME, 1)?;
    let (name, builders) = Implementors::<O::Dyn>::get().variants[tag as usize];
    let at = reader.entries.handle(variant.field(0));
    let request = Request::Object { owner, reader, at, placeholders: placeholders.len() };
    let (mut placeholders, mut built) = (placeholders.iter_mut(), None);
    let outcome = O::builder(builders)(request, &mut |pointer| match (pointer, placeholders.next()) {
        (Pointer::RcWeak(weak), Some(placeholder)) => *placeholder = Some((weak.as_ptr().addr(), Box::new(weak))),
        (Pointer::ArcWeak(weak), Some(placeholder)) => *placeholder = Some((weak.as_ptr().addr(), Box::new(weak))),
        (pointer, _) => built = Some(pointer),
    });
    outcome.map_err(|error| error.in_field(FIELD).in_field(name))?;
    reader.leave();
    Ok(built.unwrap_or_else(|| not_requested()))
}

/// Even a `Weak` that points at nothing is to some implementor, so it takes the first.
fn dead<O: Object + ?Sized>(request: Request<'_, '_>) -> Result<Pointer<O>> {
    let Some((_, builders)) = Implementors::<O::Dyn>::get().variants.first() else {
        let message = format_args!(
            "a `Weak` to a `{}` needs an implementor, and this build has none; if they are in a crate that nothing \
             else uses, write `use that_crate as _;`",
            <O::Dyn>::NAME
        );
        return Err(Error::new(ErrorKind::Mismatch, message));
    };
    let mut built = None;
    O::builder(builders)(request, &mut |pointer| built = Some(pointer))?;
    Ok(built.unwrap_or_else(|| not_requested()))
}

#[cold]
fn not_requested() -> ! {
    unreachable!("a builder makes the pointer that it is asked for")
}

impl<O: Object + ?Sized> LoadPointee<O> for ByImplementor {
    const REFS: Refs = Refs::Derived;

    fn expected() -> Expected {
        Implementors::<O::Dyn>::expected()
    }

    fn load_box(reader: &mut Reader<'_>, at: Handle) -> Result<Box<O>> {
        let Pointer::Box(object) = load(reader, at, Owner::Box, &mut [])? else { not_requested() };
        Ok(object)
    }

    fn walk(object: &mut O, walker: &mut Walker<'_>) {
        object.walk(walker);
    }

    fn walk_shared(object: &O, walker: &mut Walker<'_>) {
        object.walk_shared(walker);
    }
}

macro_rules! shared {
    ($module:ident, $Strong:ident, $Weak:ident, $Dead:ident) => {
        impl<O: Object + ?Sized> LoadShared<$Strong<O>, $module::Weak<O>> for ByImplementor {
            /// The implementor charges its own size.
            const SIZE: usize = 0;

            fn load(reader: &mut Reader<'_>, at: Handle, placeholders: &mut Placeholders) -> Result<$Strong<O>> {
                let Pointer::$Strong(object) = load(reader, at, Owner::$Strong, placeholders)? else { not_requested() };
                Ok(object)
            }

            fn dead() -> Result<$module::Weak<O>> {
                let Pointer::$Weak(weak) = dead(Request::$Dead)? else { not_requested() };
                Ok(weak)
            }
        }
    };
}

shared!(rc, Rc, RcWeak, DeadRc);
shared!(sync, Arc, ArcWeak, DeadArc);
