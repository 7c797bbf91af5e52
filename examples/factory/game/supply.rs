//! Choosing where raw materials enter, since a blueprint comes without its mines and trains.
//!
//! For each ingredient that no crafter upstream makes, the lines into the crafter are followed back to
//! their heads: the belts, chests and inserters that nothing feeds. Those are supplied with it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use savegame::Targeter;
use savegame::content::Id;

use super::{Class, Entity, Item, Kind, RAW_MATERIAL, Rules, Supply, Surface};

type Handle = Targeter<Entity>;
type Links = HashMap<Handle, Vec<Handle>>;

/// What a furnace is supplied for, until it has chosen a recipe.
const USUAL_SMELTING: &str = "iron-plate";

impl Surface {
    pub fn plan_supplies(&mut self, rules: &Rules) {
        let (mut downstream, mut upstream) = (Links::new(), Links::new());
        for (from, to) in self.flows() {
            downstream.entry(from).or_default().push(to);
            upstream.entry(to).or_default().push(from);
        }

        let anything = rules.id::<Item>(RAW_MATERIAL);
        let (mut makers, mut users) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (handle, entity) in &self.entities {
            let Kind::Crafter(crafter) = &entity.kind else { continue };
            let usual = (rules[entity.prototype].class == Class::Furnace).then(|| rules.id(USUAL_SMELTING));
            let Some(recipe) = crafter.recipe.or(usual).map(|recipe| &rules[recipe]) else { continue };
            for made in [recipe.product.item, anything] {
                makers.entry(made).or_default().push(handle);
            }
            let needs = recipe.ingredients.iter().map(|need| need.item);
            for needed in needs.chain(recipe.ingredients.is_empty().then_some(anything)) {
                users.entry(needed).or_default().push(handle);
            }
        }
        // With no crafters to feed, every line carries something.
        if users.is_empty() {
            users.insert(anything, upstream.keys().copied().collect());
        }

        let mut heads = BTreeMap::<Handle, BTreeSet<Id<Item>>>::new();
        for (item, mut users) in users {
            let served = self.follow(&downstream, makers.remove(&item).unwrap_or_default());
            users.retain(|user| !served.contains(user));
            for handle in self.follow(&upstream, users) {
                if !upstream.contains_key(&handle) && !self.is_crafter(handle) {
                    heads.entry(handle).or_default().insert(item);
                }
            }
        }
        self.supplies =
            heads.into_iter().map(|(target, items)| Supply { target, items: Vec::from_iter(items) }).collect();
    }

    /// Each pair of entities of which the first can pass items to the second.
    fn flows(&self) -> Vec<(Handle, Handle)> {
        let mut flows = Vec::new();
        for (handle, entity) in &self.entities {
            let (source, outputs) = match &entity.kind {
                Kind::Belt(belt) => (belt.source, &belt.outputs[..]),
                Kind::Inserter(inserter) => (inserter.source, std::slice::from_ref(&inserter.destination)),
                _ => continue,
            };
            flows.extend(outputs.iter().map(|&output| (handle, output)).chain([(source, handle)]));
        }
        let handles_items = |handle| self.entities.get(handle).is_some_and(|entity| entity.kind != Kind::Inert);
        flows.retain(|&(from, to)| handles_items(from) && handles_items(to));
        flows
    }

    /// All that the links lead to from these entities, up to the next crafters.
    fn follow(&self, links: &Links, mut open: Vec<Handle>) -> HashSet<Handle> {
        let mut reached = HashSet::new();
        while let Some(handle) = open.pop() {
            let next = links.get(&handle).into_iter().flatten();
            open.extend(next.filter(|&&next| reached.insert(next) && !self.is_crafter(next)));
        }
        reached
    }

    fn is_crafter(&self, handle: Handle) -> bool {
        matches!(self.entities[handle].kind, Kind::Crafter(_))
    }
}
