//! Parents and children: cycles, and where a child is when it loses its parent.

use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::chosen::Chosen;
use super::{Snapshot, components};
use crate::optional::ecs::{Direct, LentRows};

/// A position in a cycle of children and parents, on which Bevy's walks would never end.
pub(super) fn own_ancestor(count: usize, links: impl Iterator<Item = (u32, u32)>) -> Option<usize> {
    let (mut parents, mut reached_from) = (vec![None; count], vec![None; count]);
    links
        .filter(|&(child, _)| (child as usize) < count)
        .for_each(|(child, parent)| parents[child as usize] = Some(parent));
    (0..count as u32).find_map(|start| {
        let mut position = start as usize;
        while reached_from[position].is_none() {
            reached_from[position] = Some(start);
            position = parents[position]? as usize;
        }
        (reached_from[position] == Some(start)).then_some(position)
    })
}

/// The transform that an entity would need as a root. `GlobalTransform` may be a frame behind, or never computed.
pub(super) fn place_in_world(world: &World, entity: Entity) -> Option<Transform> {
    let parent = |&child: &Entity| world.get::<ChildOf>(child).map(ChildOf::parent);
    // Unsaved ancestors have not been checked for a cycle.
    let line = std::iter::successors(Some(entity), parent).take(world.entities().len() as usize);
    let transforms = line.map_while(|entity| world.get::<Transform>(entity).copied());
    // Multiplying by the identity could still change the sign of a zero.
    transforms.reduce(|inner, outer| if outer == Transform::IDENTITY { inner } else { outer.mul_transform(inner) })
}

pub(super) fn lend_transforms<'a>(snapshot: Snapshot<'a>, name: &'a str, chosen: &Chosen<'a>) -> Snapshot<'a> {
    if chosen.uprooted.is_empty() {
        return components::lend::<Transform, Direct>(snapshot, name, chosen);
    }
    let rows = chosen.rows::<Transform>().map(|(position, local)| {
        let uprooted = chosen.uprooted.binary_search(&position).ok();
        let place = uprooted.and_then(|_| place_in_world(chosen.world, chosen.entities[position as usize]));
        (position, place.map_or(Cow::Borrowed(local), Cow::Owned))
    });
    snapshot.with(name, LentRows::<_, Direct>::new(rows))
}
