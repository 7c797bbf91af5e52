//! One tick: supplies arrive, and then each chunk's active entities work, in their listed order.

use savegame::Targeter;
use savegame::content::Id;

use super::{Belt, Cargo, Class, Crafter, Entity, Inserter, Item, Kind, Recipe, Rules, Stack, Surface, Totals, World};

const BELT_CAPACITY: usize = 4;
const CHEST_CAPACITY: u32 = 400;
/// A crafter holds the ingredients of this many crafts, and as many crafts' products.
const CRAFTS_HELD: u32 = 2;

type Handle = Targeter<Entity>;

impl World {
    pub fn step(&mut self, rules: &Rules) {
        self.tick += 1;
        for surface in self.surfaces.values_mut() {
            Tick { surface, rules, totals: &mut self.totals, now: self.tick }.run();
        }
    }
}

struct Tick<'a> {
    surface: &'a mut Surface,
    rules: &'a Rules,
    totals: &'a mut Totals,
    now: u32,
}

impl Tick<'_> {
    fn run(&mut self) {
        for index in 0..self.surface.supplies.len() {
            let supply = &self.surface.supplies[index];
            let (target, item) = (supply.target, supply.items[self.now as usize % supply.items.len()]);
            self.totals.supplied += u64::from(self.give(target, item));
        }
        // Whatever is woken from here on starts in the next tick.
        for (chunk, mut list) in std::mem::take(&mut self.surface.chunks) {
            list.retain(|&handle| self.update(handle));
            if !list.is_empty() {
                self.surface.chunks.entry(chunk).or_default().splice(..0, list);
            }
        }
    }

    /// Returns whether the entity stays active.
    fn update(&mut self, handle: Handle) -> bool {
        let speed = self.surface.speed(&self.surface.entities[handle], self.rules);
        // Its state is lifted out meanwhile, so that it can change its neighbours.
        let mut kind = std::mem::take(&mut self.surface.entities[handle].kind);
        let is_active = match &mut kind {
            Kind::Belt(belt) => self.carry(handle, belt),
            Kind::Inserter(inserter) => self.swing(inserter, speed),
            Kind::Crafter(crafter) => self.craft(handle, crafter, speed),
            Kind::Chest(_) | Kind::Inert => false,
        };
        let entity = &mut self.surface.entities[handle];
        (entity.kind, entity.is_active) = (kind, is_active);
        is_active
    }

    fn carry(&mut self, handle: Handle, belt: &mut Belt) -> bool {
        while let Some(&Cargo { item, due }) = belt.cargo.first()
            && due <= self.now
        {
            let ways = belt.outputs.len();
            let mut in_turn = (0..ways).map(|tried| (usize::from(belt.turn) + tried) % ways);
            if let Some(way) = in_turn.find(|&way| self.give(belt.outputs[way], item)) {
                belt.turn = ((way + 1) % ways) as u8;
                self.totals.belt_steps += 1;
            } else if ways == 0 {
                self.totals.shipped += 1;
            } else {
                break;
            }
            belt.cargo.remove(0);
        }
        if belt.cargo.len() < BELT_CAPACITY
            && let Some(item) = self.find(belt.source, |_| true)
        {
            self.take(belt.source, item);
            belt.cargo.push(self.cargo(handle, item));
            self.wake_takers(handle);
        }
        !belt.cargo.is_empty()
    }

    fn swing(&mut self, inserter: &mut Inserter, speed: f32) -> bool {
        inserter.swing = (inserter.swing - speed).max(0.0);
        if inserter.swing > 0.0 {
            return true;
        }
        if let Some(item) = inserter.hand {
            if self.give(inserter.destination, item) {
                (inserter.hand, inserter.swing) = (None, 1.0);
                self.totals.moved += 1;
            }
        } else if let Some(item) = self.find(inserter.source, |item| self.accepts(inserter.destination, item)) {
            self.take(inserter.source, item);
            (inserter.hand, inserter.swing) = (Some(item), 1.0);
        } else {
            // An empty source wakes it with the next item. A full destination does not, so it watches.
            return self.find(inserter.source, |_| true).is_some();
        }
        true
    }

    fn craft(&mut self, handle: Handle, crafter: &mut Crafter, speed: f32) -> bool {
        let Some(recipe) = crafter.recipe.map(|recipe| &self.rules[recipe]) else { return false };
        match &mut crafter.progress {
            Some(progress) if *progress < 1.0 => *progress += speed / recipe.ticks,
            Some(_) if crafter.output.total() >= CRAFTS_HELD * recipe.product.count => {}
            Some(_) => {
                crafter.output.add(recipe.product.item, recipe.product.count);
                crafter.progress = None;
                self.totals.crafted += u64::from(recipe.product.count);
                self.wake_takers(handle);
            }
            None => {
                let Some(&first) = crafter.input.stacks.first() else { return false };
                let any_one = [Stack { count: 1, ..first }];
                let needed = if recipe.ingredients.is_empty() { &any_one[..] } else { &recipe.ingredients };
                if needed.iter().any(|need| crafter.input.count(need.item) < need.count) {
                    return false;
                }
                for need in needed {
                    crafter.input.remove(need.item, need.count);
                    self.totals.consumed += u64::from(need.count);
                }
                crafter.progress = Some(0.0);
            }
        }
        true
    }

    /// The first wanted item that can be taken from an entity.
    fn find(&self, source: Handle, wanted: impl Fn(Id<Item>) -> bool) -> Option<Id<Item>> {
        match &self.surface.entities.get(source)?.kind {
            Kind::Belt(belt) => belt.cargo.iter().map(|cargo| cargo.item).find(|&item| wanted(item)),
            Kind::Chest(store) | Kind::Crafter(Crafter { output: store, .. }) => {
                store.stacks.iter().map(|stack| stack.item).find(|&item| wanted(item))
            }
            Kind::Inserter(_) | Kind::Inert => None,
        }
    }

    fn take(&mut self, source: Handle, item: Id<Item>) {
        match &mut self.surface.entities[source].kind {
            Kind::Belt(belt) => {
                belt.cargo.iter().position(|cargo| cargo.item == item).map(|place| belt.cargo.remove(place));
            }
            Kind::Chest(store) | Kind::Crafter(Crafter { output: store, .. }) => store.remove(item, 1),
            Kind::Inserter(_) | Kind::Inert => {}
        }
    }

    fn accepts(&self, target: Handle, item: Id<Item>) -> bool {
        self.surface.entities.get(target).is_some_and(|entity| match &entity.kind {
            Kind::Belt(belt) => belt.cargo.len() < BELT_CAPACITY,
            Kind::Chest(store) => store.total() < CHEST_CAPACITY,
            Kind::Crafter(_) => self.recipe_wanting(entity, item).is_some(),
            Kind::Inserter(inserter) => inserter.hand.is_none() && self.accepts(inserter.destination, item),
            Kind::Inert => false,
        })
    }

    /// The recipe for which a crafter has room for this item. An empty furnace may choose another.
    fn recipe_wanting(&self, entity: &Entity, item: Id<Item>) -> Option<Id<Recipe>> {
        let Kind::Crafter(crafter) = &entity.kind else { return None };
        let is_empty = crafter.progress.is_none() && crafter.input.stacks.is_empty();
        let may_choose = is_empty && self.rules[entity.prototype].class == Class::Furnace;
        let recipes = if may_choose { &self.rules.smelting[..] } else { crafter.recipe.as_slice() };
        recipes.iter().copied().find(|&recipe| match &self.rules[recipe].ingredients[..] {
            [] => crafter.input.total() < CRAFTS_HELD,
            needed => {
                needed.iter().any(|need| need.item == item && crafter.input.count(item) < CRAFTS_HELD * need.count)
            }
        })
    }

    /// Returns whether the target took the item.
    fn give(&mut self, target: Handle, item: Id<Item>) -> bool {
        if !self.accepts(target, item) {
            return false;
        }
        let (cargo, recipe) = (self.cargo(target, item), self.recipe_wanting(&self.surface.entities[target], item));
        match &mut self.surface.entities[target].kind {
            Kind::Belt(belt) => belt.cargo.push(cargo),
            Kind::Chest(store) => store.add(item, 1),
            Kind::Crafter(crafter) => {
                crafter.recipe = recipe;
                crafter.input.add(item, 1);
            }
            Kind::Inserter(inserter) => (inserter.hand, inserter.swing) = (Some(item), 1.0),
            Kind::Inert => {}
        }
        self.surface.wake(target);
        self.wake_takers(target);
        true
    }

    fn cargo(&self, belt: Handle, item: Id<Item>) -> Cargo {
        let speed = self.rules[self.surface.entities[belt].prototype].speed;
        Cargo { item, due: self.now + (1.0 / speed) as u32 }
    }

    fn wake_takers(&mut self, source: Handle) {
        for index in 0..self.surface.entities[source].takers.len() {
            self.surface.wake(self.surface.entities[source].takers[index]);
        }
    }
}
