use std::collections::BTreeMap;

use savegame::session::Entity;

use crate::{Follows, Health, Score, digest, duel};

#[test]
fn components_behave_as_a_map_from_living_entities() {
    let (mut session, mut random) = (duel().build().unwrap(), fastrand::Rng::with_seed(7));
    let mut ring = session.snapshots(1);
    let world = session.world_mut();
    let (mut model, mut known) = (BTreeMap::<Entity, Option<Health>>::new(), vec![Entity::NULL]);
    for step in 0..2000 {
        let entity = known[known.len() - 1 - random.usize(..known.len().min(12))];
        match random.u8(..6) {
            0 => {
                known.push(world.spawn());
                model.insert(known[known.len() - 1], None);
            }
            1 => assert_eq!(world.despawn(entity), model.remove(&entity).is_some()),
            2 => assert_eq!(world.remove::<Health>(entity), model.get_mut(&entity).and_then(Option::take)),
            3 => {
                ring.save(step.into(), world).unwrap();
                *world = ring.restore(step.into()).unwrap();
            }
            _ => {
                let is_alive = model.get_mut(&entity).map(|health| *health = Some(Health(step))).is_some();
                assert_eq!(world.insert(entity, Health(step)), is_alive);
            }
        }
        assert_eq!(world.get_mut::<Health>(entity), model.get_mut(&entity).and_then(Option::as_mut));
        assert!(world.entities().eq(model.keys().copied()));
        assert!(
            world.iter::<Health>().eq(model.iter().filter_map(|(&entity, health)| Some((entity, health.as_ref()?))))
        );
    }
}

#[test]
fn a_join_has_the_entities_with_both_components() {
    let mut session = duel().build().unwrap();
    let world = session.world_mut();
    let [healthy, both, following] = [(); 3].map(|()| world.spawn());
    world.insert(healthy, Health(1));
    world.insert(both, Health(2));
    world.insert(both, Follows { leader: healthy });
    world.insert(following, Follows { leader: both });
    let joined: Vec<_> = world.join_mut::<Health, Follows>().collect();
    assert_eq!(joined, [(both, &mut Health(2), &mut Follows { leader: healthy })]);
}

#[test]
fn a_component_that_came_and_went_leaves_no_trace() {
    let mut session = duel().build().unwrap();
    let world = session.world_mut();
    let [_, entity] = [world.spawn(), world.spawn()];
    let before = digest(world);
    world.insert(entity, Health(1));
    assert_ne!(digest(world), before);
    world.remove::<Health>(entity);
    assert_eq!(digest(world), before);
}

#[test]
#[should_panic = "`session::Score` is not a component of this session; register it with `SessionBuilder::component`"]
fn an_unregistered_type_says_how_to_register_it() {
    duel().build().unwrap().world().get::<Score>(Entity::NULL);
}
