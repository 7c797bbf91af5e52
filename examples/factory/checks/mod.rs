//! What the example proves of its saves. Each check returns an error if it does not hold.

pub mod join;
pub mod reload;
pub mod update;

use std::sync::Arc;

use savegame::Limits;
use savegame::inspect::SaveFile;

use crate::Result;
use crate::game::{Rules, World};

/// Advances a world by a tick. It is [`World::step`], unless a test has planted a fault in it.
pub type Step = fn(&mut World, &Rules);

fn reloaded(world: &World, rules: &Arc<Rules>) -> Result<World> {
    Ok(rules.loader().from_bytes(&rules.saver().to_bytes(world)?)?.0)
}

/// The path and the two sides of the first saved value that differs.
fn difference(left: &World, right: &World, rules: &Rules) -> Result<Option<String>> {
    if savegame::digest(left)? == savegame::digest(right)? {
        return Ok(None);
    }
    let open = |world| SaveFile::from_bytes(rules.saver().to_bytes(world)?, Limits::default());
    let first = open(left)?.diff(&open(right)?, 1)?.pop();
    Ok(Some(first.map_or("their digests differ".into(), |first| first.to_string())))
}
