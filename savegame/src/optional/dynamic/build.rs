//! Building an implementor behind a pointer, and coercing that to a pointer to the trait object.
//!
//! Only code that names both types can coerce, and a cell cannot be put around a value that is already unsized. So
//! each implementor registers a function for each kind of cell.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::{self, Rc};
use std::sync::{self, Arc, Mutex, RwLock};

use crate::engine::{Load, OnStack, Reader};
use crate::error::Result;
use crate::impls::shared_pointers::Unshared;
use crate::schema::Handle;

/// Any of std's owning pointers, or a `Weak`.
#[allow(missing_docs)]
pub enum Pointer<T: ?Sized> {
    Box(Box<T>),
    Rc(Rc<T>),
    Arc(Arc<T>),
    RcWeak(rc::Weak<T>),
    ArcWeak(sync::Weak<T>),
}

/// A trait object that a `T` coerces to.
#[allow(missing_docs)]
pub trait Unsize<T>: 'static {
    fn bare(pointer: Pointer<T>) -> Pointer<Self>;
    fn ref_cell(pointer: Pointer<RefCell<T>>) -> Pointer<RefCell<Self>>;
    fn mutex(pointer: Pointer<Mutex<T>>) -> Pointer<Mutex<Self>>;
    fn rw_lock(pointer: Pointer<RwLock<T>>) -> Pointer<RwLock<Self>>;
}

/// What owns an object.
#[derive(Clone, Copy)]
pub enum Owner {
    Box,
    Rc,
    Arc,
}

/// What to build.
pub enum Request<'a, 'r> {
    /// The implementor at this handle, after as many placeholders.
    Object {
        owner: Owner,
        reader: &'a mut Reader<'r>,
        at: Handle,
        placeholders: usize,
    },
    DeadRc,
    DeadArc,
}

/// Hands each pointer that it builds to the function.
pub(super) type Build<Object> = fn(Request<'_, '_>, &mut dyn FnMut(Pointer<Object>)) -> Result<()>;

/// How one implementor is built as a `D`.
pub struct Builders<D: ?Sized> {
    pub(super) bare: Build<D>,
    pub(super) ref_cell: Build<RefCell<D>>,
    pub(super) mutex: Build<Mutex<D>>,
    pub(super) rw_lock: Build<RwLock<D>>,
}

/// Finds the `Builders` of a `T` as a `D`. The inherent constant applies if it fits, and `Unfit`'s if not.
pub struct Builds<T, D: ?Sized>(PhantomData<(T, D)>);

#[allow(missing_docs)]
impl<T: Load, D: Unsize<T> + ?Sized> Builds<T, D> {
    pub const BUILDERS: Option<&'static (dyn Any + Sync)> = Some(&Builders::<D> {
        bare: |request, take| build::<T, _>(request, &mut |pointer| take(D::bare(pointer))),
        ref_cell: |request, take| build::<T, _>(request, &mut |pointer| take(D::ref_cell(pointer))),
        mutex: |request, take| build::<T, _>(request, &mut |pointer| take(D::mutex(pointer))),
        rw_lock: |request, take| build::<T, _>(request, &mut |pointer| take(D::rw_lock(pointer))),
    });
}

#[allow(missing_docs)]
pub trait Unfit {
    const BUILDERS: Option<&'static (dyn Any + Sync)> = None;
}

impl<T, D: ?Sized> Unfit for Builds<T, D> {}

/// `Object` is `T`, or a cell around it.
fn build<T: Load, Object: From<T>>(request: Request<'_, '_>, take: &mut dyn FnMut(Pointer<Object>)) -> Result<()> {
    match request {
        Request::Object { owner, reader, at, placeholders } => {
            reader.budget.spend_on::<Object>(1 + placeholders)?;
            load::<T>(reader, at, &mut |value| own(value.into(), owner, placeholders, take))?;
        }
        Request::DeadRc => take(Pointer::RcWeak(rc::Weak::new())),
        Request::DeadArc => take(Pointer::ArcWeak(sync::Weak::new())),
    }
    Ok(())
}

/// Every kind of cell shares this, and the value is on the stack only where there is room for it.
fn load<T: Load>(reader: &mut Reader<'_>, at: Handle, take: &mut dyn FnMut(T)) -> Result<()> {
    reader.with_stack_for::<T, _>(|reader| reader.one::<T, T::__Batching>(at).map(take))
}

fn own<Object>(value: Object, owner: Owner, placeholders: usize, take: &mut dyn FnMut(Pointer<Object>)) {
    macro_rules! shared {
        ($Strong:ident, $Weak:ident) => {{
            let mut object = $Strong::new(value);
            for _ in 0..placeholders {
                let weak;
                (object, weak) = object.leave_placeholder();
                take(Pointer::$Weak(weak));
            }
            take(Pointer::$Strong(object));
        }};
    }
    match owner {
        Owner::Box => take(Pointer::Box(Box::new(value))),
        Owner::Rc => shared!(Rc, RcWeak),
        Owner::Arc => shared!(Arc, ArcWeak),
    }
}
