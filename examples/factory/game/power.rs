//! Electric networks. No save holds them: they follow from the poles and their wires.

use std::collections::HashMap;

use super::{Class, Connector, Entity, Rules, Surface};

const CONSUMERS_PER_POLE: f32 = 3.0;
/// The pace of an electric entity with no pole near it, and so the least that a network gives.
const OFF_GRID: f32 = 0.25;

#[derive(Debug, Default, PartialEq)]
pub struct Network {
    pub poles: u32,
    pub consumers: u32,
}

impl Surface {
    pub fn build_networks(&mut self, rules: &Rules) {
        self.networks.clear();
        self.entities.values_mut().for_each(|entity| entity.network = None);
        let (standing, mut powered) = (self.standing(), HashMap::new());
        for &first in &standing {
            let (index, mut network, mut reached) = (self.networks.len(), Network::default(), vec![first]);
            while let Some(handle) = reached.pop() {
                if !self.entities.is_staged_for_removal(handle)
                    && let Some(pole) = self.entities.get_mut(handle)
                    && let prototype = &rules[pole.prototype]
                    && prototype.class == Class::Pole
                    && pole.network.is_none()
                {
                    pole.network = Some(index);
                    network.poles += 1;
                    powered.extend(pole.position.area((prototype.reach, prototype.reach)).map(|tile| (tile, index)));
                    let cables = pole.wires.iter().filter(|wire| wire.from == Connector::Copper);
                    reached.extend(cables.map(|wire| wire.target));
                }
            }
            self.networks.extend((network.poles > 0).then_some(network));
        }
        for handle in standing {
            let entity = &mut self.entities[handle];
            let prototype = &rules[entity.prototype];
            if prototype.is_electric {
                entity.network = entity.footprint(prototype).find_map(|tile| powered.get(&tile).copied());
                entity.network.inspect(|&index| self.networks[index].consumers += 1);
            }
        }
    }

    /// The entity's speed, slowed by any lack of power.
    pub fn speed(&self, entity: &Entity, rules: &Rules) -> f32 {
        let prototype = &rules[entity.prototype];
        let power = match entity.network.map(|index| &self.networks[index]) {
            _ if !prototype.is_electric => 1.0,
            Some(network) => CONSUMERS_PER_POLE * network.poles as f32 / network.consumers as f32,
            None => OFF_GRID,
        };
        prototype.speed * power.clamp(OFF_GRID, 1.0)
    }
}
