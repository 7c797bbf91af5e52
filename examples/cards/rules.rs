//! How the second release plays.

use std::fmt::{self, Display};

use crate::UnitKey;
use crate::release2::{Attack, Battle, Burn, Card, Leech, Shield, Spell, Unit};

impl Unit {
    /// Returns the health that it has lost.
    pub fn hurt(&mut self, damage: u32) -> u32 {
        let lost = damage.min(self.health);
        self.health -= lost;
        lost
    }
}

impl Battle {
    /// Plays the next card, unless the battle is over.
    pub fn play_turn(&mut self) -> Option<Card> {
        let (player, foe) = (*self.turns.front()?, *self.turns.get(1)?);
        let card = self.units[player].hand.pop_front()?;
        self.play(&card, player, foe);

        let mut effects = std::mem::take(&mut self.units[player].effects);
        effects.retain_mut(|effect| effect.tick(player, &mut self.units));
        self.units[player].effects = effects;

        self.units.retain(|_, unit| unit.health > 0);
        self.turns.rotate_left(1);
        self.turns.retain(|&unit| self.units.contains_key(unit));
        Some(card)
    }

    fn play(&mut self, card: &Card, player: UnitKey, foe: UnitKey) {
        match card {
            Card::Attack(attack) => self.attack(attack, player, foe),
            Card::Spell(spell) => self.cast(spell, player, foe),
            Card::Combo(cards) => cards.iter().for_each(|card| self.play(card, player, foe)),
        }
    }

    fn attack(&mut self, attack: &Attack, player: UnitKey, foe: UnitKey) {
        match attack {
            Attack::Strike { damage } => {
                let foe = &mut self.units[foe];
                let blocked = foe.race.armor + foe.effects.iter().map(|effect| effect.blocks()).sum::<u32>();
                foe.hurt(damage.saturating_sub(blocked));
            }
            Attack::Enchanted(attack, spell) => {
                self.attack(attack, player, foe);
                self.cast(spell, player, foe);
            }
        }
    }

    fn cast(&mut self, spell: &Spell, owner: UnitKey, foe: UnitKey) {
        match *spell {
            Spell::Ignite { turns } => self.units[foe].effects.push(Box::new(Burn { owner, turns, heat: 12 })),
            Spell::Drain => self.units[foe].effects.push(Box::new(Leech { owner, amount: 5 })),
            Spell::Shield => self.units[owner].effects.push(Box::new(Shield)),
        }
    }
}

impl Display for Battle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.units.values().try_for_each(|Unit { name, race, health, effects, .. }| {
            writeln!(f, "  {name} the {}, health {health}, {effects:?}", race.name)
        })
    }
}
