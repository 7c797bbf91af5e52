//! Counted items.

use savegame::content::{Id, Prune};
use savegame::{Load, Save};

use super::Item;

#[derive(Debug, Default, PartialEq, Save, Load)]
pub struct Inventory {
    /// If a mod takes an item away, its stack goes and the entity stays.
    #[save(with = Prune)]
    pub stacks: Vec<Stack>,
}

#[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
pub struct Stack {
    pub item: Id<Item>,
    pub count: u32,
}

impl Inventory {
    pub fn count(&self, item: Id<Item>) -> u32 {
        self.stacks.iter().find(|stack| stack.item == item).map_or(0, |stack| stack.count)
    }

    pub fn total(&self) -> u32 {
        self.stacks.iter().map(|stack| stack.count).sum()
    }

    pub fn add(&mut self, item: Id<Item>, count: u32) {
        match self.stacks.iter_mut().find(|stack| stack.item == item) {
            Some(stack) => stack.count += count,
            None => self.stacks.push(Stack { item, count }),
        }
    }

    /// The inventory must hold that many.
    pub fn remove(&mut self, item: Id<Item>, count: u32) {
        self.stacks.retain_mut(|stack| {
            stack.count -= if stack.item == item { count } else { 0 };
            stack.count > 0
        });
    }
}
