//! The same 1,000 entities, as a game would keep them with each library.

use bitcode::{Decode, Encode};
use savegame::session::{Entity, Session, SessionBuilder};
use savegame::{Arena, Load, Save};

const ENTITIES: u32 = 1000;

#[derive(Save, Load, Encode, Decode, Clone, Copy, PartialEq)]
pub struct Body {
    position: [f32; 2],
    velocity: [f32; 2],
    angle: f32,
    grounded: bool,
}

#[derive(Save, Load, Encode, Decode, Clone, Copy, PartialEq)]
pub enum Action {
    Idle,
    Running,
    Attacking { frames_left: u8 },
    Stunned { until: u32 },
}

#[derive(Save, Load, Encode, Decode, Clone, Copy, PartialEq)]
pub struct Fighter {
    health: u16,
    team: u8,
    action: Action,
    weapon: Option<u16>,
}

#[derive(Save, Load, Encode, Decode, Clone, Copy, PartialEq)]
pub struct Unit {
    body: Body,
    fighter: Fighter,
}

pub fn units() -> Vec<Unit> {
    let mut seed = 1u64;
    let mut below = move |limit: u32| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as u32 % limit
    };
    let unit = |_| {
        let [x, y, dx, dy, angle] = [(); 5].map(|()| below(1 << 20) as f32 / 1000.0 - 500.0);
        let body = Body { position: [x, y], velocity: [dx, dy], angle, grounded: below(4) > 0 };
        let action = match below(8) {
            0..3 => Action::Idle,
            3..6 => Action::Running,
            6 => Action::Attacking { frames_left: below(30) as u8 },
            _ => Action::Stunned { until: below(100_000) },
        };
        let weapon = (below(2) == 0).then(|| below(300) as u16);
        Unit { body, fighter: Fighter { health: below(1000) as u16, team: below(4) as u8, action, weapon } }
    };
    (0..ENTITIES).map(unit).collect()
}

/// What an arena holds: each slot's generation and value, and the free list.
pub type Slots<T> = (Vec<(u32, Option<T>)>, Vec<u32>);

pub fn arena() -> (Arena<Unit>, Slots<Unit>) {
    (units().into_iter().collect(), (units().into_iter().map(|unit| (1, Some(unit))).collect(), Vec::new()))
}

#[derive(Save, Load)]
struct Chases {
    #[target]
    prey: Entity,
}

type Store<T> = Vec<Option<(u32, T)>>;

/// What a session's world holds.
#[derive(Encode, Decode, PartialEq, Default)]
pub struct Stores {
    frame: u64,
    random: u64,
    generations: Vec<u32>,
    free: Vec<u32>,
    bodies: Store<Body>,
    fighters: Store<Fighter>,
    chases: Store<(u32, u32)>,
}

pub fn session() -> savegame::Result<(Session, Stores)> {
    let builder = SessionBuilder::new("match").preserved_resource("random", 0u64).component::<Body>("bodies");
    let mut session = builder.component::<Fighter>("fighters").component::<Chases>("chases").build()?;
    let (world, mut stores, mut prey) = (session.world_mut(), Stores::default(), Entity::NULL);
    for (slot, Unit { body, fighter }) in (0..).zip(units()) {
        let (entity, is_chasing) = (world.spawn(), slot > 0 && fighter.action == Action::Running);
        world.insert(entity, body);
        world.insert(entity, fighter);
        if is_chasing {
            world.insert(entity, Chases { prey });
        }
        prey = entity;
        stores.generations.push(1);
        stores.bodies.push(Some((1, body)));
        stores.fighters.push(Some((1, fighter)));
        stores.chases.push(is_chasing.then(|| (1, (slot - 1, 1))));
    }
    Ok((session, stores))
}
