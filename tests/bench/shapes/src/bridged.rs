//! The units behind the serde bridge, and in a container that only serde can save.

use racing::{Codec, Zstd};
use savegame::{Load, Save, SerdeAround};
use serde::Serialize;
use serde::de::DeserializeOwned;
use slotmap::{DefaultKey, SlotMap};

use crate::row::{Row, Side};
use crate::units::{Unit, units};

#[derive(Default)]
struct BitcodeSerde(Zstd);

impl<T: Serialize + DeserializeOwned> Codec<T> for BitcodeSerde {
    fn save(&mut self, value: &T, out: &mut Vec<u8>) {
        self.0.compress(&bitcode::serialize(value).unwrap(), out);
    }

    fn load(&mut self, bytes: &[u8]) -> T {
        bitcode::deserialize(self.0.decompress(bytes)).unwrap()
    }
}

#[derive(PartialEq, Save, Load)]
struct Bridged {
    #[save(serde)]
    units: Vec<Unit>,
}

pub fn whole() -> Row {
    Row::new(Bridged { units: units() }, Side::new::<BitcodeSerde, _>(units()))
}

#[derive(PartialEq, Save, Load)]
#[save(serde_element)]
struct Element(Unit);

#[derive(Save, Load)]
struct Around {
    #[save(with = SerdeAround<Element>)]
    units: SlotMap<DefaultKey, Element>,
}

impl PartialEq for Around {
    fn eq(&self, other: &Self) -> bool {
        self.units.iter().eq(&other.units)
    }
}

/// What a slot map stores for each slot.
#[derive(PartialEq, Save, Load)]
struct Slot {
    value: Option<Element>,
    version: u32,
}

pub fn around() -> Row {
    let is_alive = |index: usize| index % 11 != 3;
    let mut map = SlotMap::new();
    let keys: Vec<_> = units().into_iter().map(|unit| map.insert(Element(unit))).collect();
    keys.iter().enumerate().filter(|(index, _)| !is_alive(*index)).for_each(|(_, &key)| _ = map.remove(key));
    let slot = |(index, unit)| match is_alive(index) {
        true => Slot { value: Some(Element(unit)), version: 1 },
        false => Slot { value: None, version: 2 },
    };
    let slots: Vec<_> = units().into_iter().enumerate().map(slot).collect();
    Row::new(Around { units: map }, Side::savegame(slots))
}
