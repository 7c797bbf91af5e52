//! `Mirror` for pointers, and the tables that keep shared objects shared.

use std::any::Any;
use std::collections::HashMap;
use std::rc::{self, Rc};
use std::sync::{self, Arc};

use super::Mirror;
use super::containers::show_slice;
use crate::model::{State, Value};

/// The objects that have been built. Dropping it frees those that nothing else owns.
pub struct Building<'a> {
    objects: &'a [Value],
    strong: Vec<Option<Box<dyn Any>>>,
    /// An object has one of these from when it is begun.
    weak: Vec<Option<Box<dyn Any>>>,
}

impl<'a> Building<'a> {
    pub fn new(objects: &'a [Value]) -> Self {
        let table = || objects.iter().map(|_| None).collect();
        Self { objects, strong: table(), weak: table() }
    }

    pub(super) fn object(&self, pointer: &Value) -> &'a Value {
        &self.objects[pointer.object().expect("it is a pointer")]
    }
}

fn known<P: Clone + 'static>(table: &[Option<Box<dyn Any>>], object: usize) -> Option<P> {
    Some(table[object].as_ref()?.downcast_ref::<P>().expect("an object has one type").clone())
}

/// The objects that have been shown.
pub struct Showing {
    /// Each object's position by its address, unless pointers are not followed.
    positions: Option<HashMap<usize, usize>>,
    objects: Vec<Value>,
}

impl Showing {
    pub fn state(root: &dyn Mirror) -> State {
        let mut showing = Self { positions: Some(HashMap::new()), objects: Vec::new() };
        State { root: root.show(&mut showing), objects: showing.objects }
    }

    pub(super) fn shallow() -> Self {
        Self { positions: None, objects: Vec::new() }
    }

    pub(super) fn all(&mut self, parts: &[&dyn Mirror]) -> Vec<Value> {
        parts.iter().map(|part| part.show(self)).collect()
    }

    pub(super) fn list(&mut self, parts: &[&dyn Mirror]) -> Value {
        Value::List(self.all(parts))
    }

    pub fn variant(&mut self, id: usize, fields: &[&dyn Mirror]) -> Value {
        Value::Variant(id, self.all(fields))
    }

    pub(super) fn object(&mut self, address: usize, show: &dyn Fn(&mut Self) -> Value) -> usize {
        let (Some(positions), next) = (&mut self.positions, self.objects.len()) else { return 0 };
        let position = *positions.entry(address).or_insert(next);
        if position == next {
            self.objects.push(Value::Unfit);
            self.objects[position] = show(self);
        }
        position
    }
}

pub trait Pointer {
    fn address(&self) -> usize;
}

macro_rules! pointers {
    ($($module:ident::$Strong:ident),*) => {$(
        impl<T: ?Sized> Pointer for $Strong<T> {
            fn address(&self) -> usize {
                Self::as_ptr(self).addr()
            }
        }

        impl<T> Pointer for $module::Weak<T> {
            fn address(&self) -> usize {
                self.as_ptr().addr()
            }
        }

        impl<T: Mirror> Mirror for $Strong<T> {
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                let object = value.object().expect("it is a pointer");
                if let Some(strong) = known(&building.strong, object) {
                    return strong;
                }
                let strong = Self::new_cyclic(|weak| {
                    building.weak[object] = Some(Box::new(weak.clone()));
                    T::build(&building.objects[object], building)
                });
                building.strong[object] = Some(Box::new(strong.clone()));
                strong
            }

            fn show(&self, showing: &mut Showing) -> Value {
                Value::Strong(showing.object(self.address(), &|showing| T::show(self, showing)))
            }
        }

        impl<T: Mirror> Mirror for $Strong<[T]> {
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                let object = value.object().expect("it is a pointer");
                let strong = known(&building.strong, object);
                let strong: Self = strong.unwrap_or_else(|| Vec::build(&building.objects[object], building).into());
                building.strong[object] = Some(Box::new(strong.clone()));
                strong
            }

            fn show(&self, showing: &mut Showing) -> Value {
                Value::Strong(showing.object(self.address(), &|showing| show_slice(self, showing)))
            }
        }

        impl<T: Mirror> Mirror for $module::Weak<T> {
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                let Some(object) = value.object() else { return Self::new() };
                match known(&building.weak, object) {
                    Some(weak) => weak,
                    None => $Strong::downgrade(&Mirror::build(value, building)),
                }
            }

            fn show(&self, showing: &mut Showing) -> Value {
                // An upgrade inside a `Drop` could be the one that frees the object.
                match if showing.positions.is_some() { self.upgrade() } else { None } {
                    Some(strong) => Value::Weak(strong.show(showing).object()),
                    None => Value::Weak(None),
                }
            }
        }
    )*};
}

pointers!(rc::Rc, sync::Arc);
