//! Wrappers that make a family's saves need the second format.

use std::cell::RefCell;
use std::rc::Rc;

use savegame::{Load, Save};

use super::{Building, Mirror, Showing};
use crate::model::Value;

macro_rules! kinds {
    ($($Enum:ident $fields:tt)*) => {$(
        #[derive(Save, Load)]
        #[allow(dead_code)]
        enum $Enum { A $fields, B $fields, C $fields, D $fields, E $fields, F $fields }
    )*};
}

kinds!(Amount(u8, i8) Condition(Amount, Amount) Effect(Condition, Condition, Condition));

/// It is always empty, and has so many paths that the schema shares its columns.
#[derive(Save, Load)]
#[save(transparent)]
pub struct Crowd(Vec<Effect>);

pub type Crowded<T> = (Crowd, T, T);

impl Mirror for Crowd {
    fn build(_: &Value, _: &mut Building<'_>) -> Self {
        Self(Vec::new())
    }

    fn show(&self, _: &mut Showing) -> Value {
        if self.0.is_empty() { Value::List(Vec::new()) } else { Value::Unfit }
    }
}

/// A value in a shared object that owns itself.
#[derive(Save, Load)]
#[save(transparent)]
pub struct Ring<T: 'static>(#[target] Rc<Link<T>>);

#[derive(Save, Load)]
struct Link<T: 'static> {
    #[target]
    next: RefCell<Option<Rc<Link<T>>>>,
    #[target]
    value: T,
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        self.0.next.take();
    }
}

impl<T: Mirror> Mirror for Ring<T> {
    fn build(value: &Value, building: &mut Building<'_>) -> Self {
        let link = Rc::new(Link { next: RefCell::default(), value: T::build(building.object(value), building) });
        link.next.replace(Some(Rc::clone(&link)));
        Self(link)
    }

    fn show(&self, showing: &mut Showing) -> Value {
        let is_closed = self.0.next.borrow().as_ref().is_some_and(|next| Rc::ptr_eq(next, &self.0));
        let show = |showing: &mut Showing| if is_closed { self.0.value.show(showing) } else { Value::Unfit };
        Value::Strong(showing.object(Rc::as_ptr(&self.0).addr(), &show))
    }
}
