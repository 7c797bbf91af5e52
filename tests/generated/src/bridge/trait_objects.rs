//! A dynamic trait, which 0.1.0 lacks.

use super::prelude::*;

#[savegame::dynamic]
pub trait Charm {
    /// Its variant in the catalog's shape, and its one field.
    fn variant(&self) -> (usize, &dyn Mirror);
}

#[derive(Save, Load)]
pub struct Ward {
    item: Id<Item>,
    #[target]
    bearer: Targeter<Item>,
}

impl Mirror for Ward {
    fn build(value: &Value, building: &mut Building<'_>) -> Self {
        let (item, bearer) = Mirror::build(value, building);
        Self { item, bearer }
    }

    fn show(&self, showing: &mut Showing) -> Value {
        (self.item, self.bearer).show(showing)
    }
}

/// Declares the implementors, and mirrors each pointer to them.
macro_rules! charms {
    ($($variant:literal $name:literal $type:ty),*) => {
        $(#[savegame::dynamic($name)]
        impl Charm for $type {
            fn variant(&self) -> (usize, &dyn Mirror) {
                ($variant, self)
            }
        })*

        impl Mirror for Box<dyn Charm> {
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                match value.variant() {
                    $($variant => Box::new(<$type>::build(value.part(0), building)),)*
                    _ => unreachable!(),
                }
            }

            fn show(&self, showing: &mut Showing) -> Value {
                show(&**self, showing)
            }
        }

        impl Mirror for Box<Mutex<dyn Charm + Send>> {
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                match value.variant() {
                    $($variant => Box::new(Mutex::<$type>::build(value.part(0), building)),)*
                    _ => unreachable!(),
                }
            }

            fn show(&self, showing: &mut Showing) -> Value {
                show(&*self.try_lock().expect("it is free"), showing)
            }
        }
    };
}

charms!(0 "ward" Ward, 1 "blank" (), 2 "luck" i16, 3 "spell" Vec<String>);

fn show(charm: &dyn Charm, showing: &mut Showing) -> Value {
    let (variant, field) = charm.variant();
    showing.variant(variant, &[field])
}
