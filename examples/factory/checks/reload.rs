//! A game that is saved and loaded every few ticks ends as one that never was.

use std::sync::Arc;

use savegame::inspect::Determinism;

use super::Step;
use crate::Result;
use crate::game::{Rules, World};

/// Returns the world at the end, and how many reloads it has been through. `every` is 0 for none.
pub fn check(
    new_world: impl Fn() -> World,
    rules: &Arc<Rules>,
    step: Step,
    ticks: u32,
    every: u32,
) -> Result<(World, u32)> {
    let (mut saver, mut loader) = (rules.saver(), rules.loader());
    let (mut straight, mut reloaded, mut reloads) = (new_world(), new_world(), 0);
    for tick in 1..=ticks {
        step(&mut straight, rules);
        step(&mut reloaded, rules);
        if tick.is_multiple_of(every) {
            reloaded = loader.from_bytes(&saver.to_bytes(&reloaded)?)?.0;
            reloads += 1;
        }
    }
    let (expected, found) = (savegame::digest(&straight)?, savegame::digest(&reloaded)?);
    if expected == found {
        return Ok((reloaded, reloads));
    }

    // The kit compares after every tick, which is slower, and tells where the two runs part.
    let every = if reloads == 0 { ticks } else { every };
    let kit = Determinism::new().ticks(u64::from(ticks) + 1).reload_every(every.into());
    let divergence = kit.saver(saver).loader(loader).first_divergence(new_world, |world, _| step(world, rules))?;
    let cause = divergence.map_or(String::new(), |divergence| format!(": {divergence}"));
    Err(format!("with reloads the digest is {found:032x}, and without them {expected:032x}{cause}").into())
}
