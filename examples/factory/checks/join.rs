//! A player who joins gets a save, and from then on only the inputs.

use std::sync::Arc;

use super::{Step, difference, reloaded};
use crate::Result;
use crate::game::{Player, Rules, World};

/// How many inputs the player makes in a run, if it has that many ticks.
const INPUTS: u32 = 24;

pub struct Joined {
    pub at_tick: u32,
    /// How many inputs both games were fed.
    pub inputs: u32,
}

/// The second game joins half-way. The two are compared before each input, and at the end.
pub fn check(mut host: World, rules: &Arc<Rules>, step: Step, ticks: u32) -> Result<Joined> {
    let (mut player, at_tick) = (Player::new(), ticks / 2);
    let is_input_due = |tick: u32| tick.is_multiple_of(ticks.div_ceil(INPUTS));
    for tick in 1..=at_tick {
        if is_input_due(tick)
            && let Some(input) = player.input(&host)
        {
            host.apply(input, rules);
        }
        step(&mut host, rules);
    }

    let (mut guest, mut inputs) = (reloaded(&host, rules)?, 0);
    for tick in at_tick + 1..=ticks {
        if is_input_due(tick)
            && let Some(input) = player.input(&host)
        {
            compare(&host, &guest, rules)?;
            host.apply(input, rules);
            guest.apply(input, rules);
            inputs += 1;
        }
        step(&mut host, rules);
        step(&mut guest, rules);
    }
    compare(&host, &guest, rules)?;
    Ok(Joined { at_tick, inputs })
}

fn compare(host: &World, guest: &World, rules: &Rules) -> Result<()> {
    match difference(host, guest, rules)? {
        Some(difference) => Err(format!("the joining game is out of step by tick {}: {difference}", host.tick).into()),
        None => Ok(()),
    }
}
