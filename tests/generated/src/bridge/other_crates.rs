//! Other crates' containers and flags, which 0.1.0 has no way to store.

use std::collections::hash_map::ValuesMut;

pub use enum_map::EnumMap;
pub use savegame::{Bits, SerdeAround};

use super::prelude::*;

#[derive(Save, Load)]
#[save(transparent, serde_element)]
pub struct Element<T>(T);

/// Stands for a container that has only serde's traits. It is a list, kept in a hash map by position.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(bound(serialize = "T: Save + 'static", deserialize = "T: Load"))]
pub struct Shelf<T>(HashMap<u32, Element<T>, Salted>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

/// In order, so that the elements' `Drop`s run alike in every load.
impl<T> Drop for Shelf<T> {
    fn drop(&mut self) {
        for position in 0..self.0.len() as u32 {
            self.0.remove(&position);
        }
    }
}

impl<'a, T> IntoIterator for &'a mut Shelf<T> {
    type Item = &'a mut Element<T>;
    type IntoIter = ValuesMut<'a, u32, Element<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.values_mut()
    }
}

impl<T: Mirror> Mirror for Shelf<T> {
    fn build(value: &Value, building: &mut Building<'_>) -> Self {
        let mut shelf = Self::default();
        for part in value.parts() {
            shelf.0.insert(shelf.0.len() as u32, Element(T::build(part, building)));
        }
        shelf
    }

    fn show(&self, showing: &mut Showing) -> Value {
        let mut parts = Vec::new();
        for position in 0..self.0.len() as u32 {
            parts.push(self.0[&position].0.show(showing));
        }
        Value::List(parts)
    }
}

#[derive(Save, Load, enum_map::Enum)]
pub enum Side {
    Left,
    Right,
}

impl<T: Mirror> Mirror for EnumMap<Side, T> {
    fn build(value: &Value, building: &mut Building<'_>) -> Self {
        Self::from_array(Mirror::build(value, building))
    }

    fn show(&self, showing: &mut Showing) -> Value {
        self.as_array().show(showing)
    }
}

bitflags::bitflags! {
    pub struct Doors: u16 { const NORTH = 1; }
}

impl Mirror for Doors {
    fn build(value: &Value, building: &mut Building<'_>) -> Self {
        Self::from_bits_retain(Mirror::build(value, building))
    }

    fn show(&self, showing: &mut Showing) -> Value {
        self.bits().show(showing)
    }
}
