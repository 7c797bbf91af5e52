//! Data from seeded generators.

use std::ops::Range;

use fastrand::Rng;

stored! {
    #[derive(Copy)]
    #[repr(C)]
    pub struct Vec3 { pub x: f32, pub y: f32, pub z: f32 }

    pub struct Players { pub players: Vec<Player> }

    pub struct Player {
        pub name: String,
        pub uuid: [u32; 4],
        pub mode: Mode,
        pub dimension: String,
        pub position: (f64, f64, f64),
        pub spawn: Option<(i32, i32, i32)>,
        pub health: f32,
        pub experience: u32,
        pub flying: bool,
        pub inventory: Vec<Item>,
        pub ender_chest: Vec<Item>,
        pub recipes: Vec<String>,
        pub pets: Vec<Pet>,
    }

    #[derive(Copy)]
    #[repr(u8)]
    pub enum Mode { Survival, Creative, Adventure, Spectator }

    pub struct Item {
        pub slot: u8,
        pub id: String,
        pub count: u8,
        pub label: Option<String>,
        pub enchantments: Vec<(String, u8)>,
    }

    pub struct Pet { pub kind: String, pub name: Option<String>, pub position: Vec3, pub sitting: bool }

    pub struct Updates { pub updates: Vec<Update> }

    pub struct Update { pub tick: u32, pub score: u32, pub radius: f32, pub contacts: Vec<Contact> }

    pub struct Contact {
        pub id: u32,
        pub kind: Option<u8>,
        pub position: Vec3,
        pub velocity: Vec3,
        pub heading: f32,
        pub damage: u8,
        pub turret_angles: Vec<f32>,
        pub reloaded: Vec<bool>,
    }

    pub struct Snapshot { pub tick: u64, pub bodies: Vec<Body> }

    pub struct Body {
        pub id: u32,
        pub position: Vec3,
        pub velocity: Vec3,
        pub health: u16,
        pub team: u8,
        pub action: Action,
    }

    pub enum Action { Idle, Walk(Vec3), Attack { victim: u32, cooldown: u8 } }

    pub struct Settings {
        pub player: String,
        pub language: String,
        pub last_server: String,
        pub resolution: (u16, u16),
        pub fullscreen: bool,
        pub vsync: bool,
        pub mode: Mode,
        pub field_of_view: f32,
        pub volumes: [f32; 4],
        pub keys: Vec<(String, u16)>,
    }
}

fn several<T>(random: &mut Rng, count: Range<usize>, mut make: impl FnMut(&mut Rng, usize) -> T) -> Vec<T> {
    (0..random.usize(count)).map(|index| make(random, index)).collect()
}

fn vec3(random: &mut Rng, reach: f32) -> Vec3 {
    let [x, y, z] = [(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach);
    Vec3 { x, y, z }
}

/// One of the words, the early ones more often.
fn pick<'a>(random: &mut Rng, words: &[&'a str]) -> &'a str {
    words[random.usize(..words.len()).min(random.usize(..words.len()))]
}

fn item_id(random: &mut Rng) -> String {
    let materials = ["oak", "stone", "iron", "birch", "copper", "golden", "diamond", "mossy_cobblestone", "netherite"];
    let shapes = ["block", "slab", "stairs", "sword", "pickaxe", "door", "fence", "helmet", "boots", "pressure_plate"];
    format!("game:{}_{}", pick(random, &materials), pick(random, &shapes))
}

fn nickname(random: &mut Rng) -> String {
    (0..random.usize(4..16)).map(|_| random.alphanumeric()).collect()
}

pub fn players() -> Players {
    let enchantments = ["unbreaking", "efficiency", "sharpness", "protection", "mending", "silk_touch"];
    let item = |random: &mut Rng, slot| Item {
        slot: slot as u8,
        id: item_id(random),
        count: if random.bool() { 64 } else { random.u8(1..64) },
        label: (random.u8(..20) == 0).then(|| nickname(random)),
        enchantments: match random.u8(..6) {
            0 => several(random, 1..4, |random, _| (pick(random, &enchantments).into(), random.u8(1..6))),
            _ => Vec::new(),
        },
    };
    let player = |random: &mut Rng, _| Player {
        name: nickname(random),
        uuid: [(); 4].map(|()| random.u32(..)),
        mode: [Mode::Survival, Mode::Creative, Mode::Adventure, Mode::Spectator][random.usize(..4)],
        dimension: pick(random, &["game:overworld", "game:underworld", "game:sky"]).into(),
        position: (random.f64() * 2e4 - 1e4, random.f64() * 200.0, random.f64() * 2e4 - 1e4),
        spawn: random.bool().then(|| (random.i32(-9999..9999), random.i32(40..120), random.i32(-9999..9999))),
        health: f32::from(random.u8(1..=40)) / 2.0,
        experience: random.u32(..50_000),
        flying: random.u8(..10) == 0,
        inventory: several(random, 0..37, item),
        ender_chest: several(random, 0..28, item),
        recipes: several(random, 0..60, |random, _| item_id(random)),
        pets: several(random, 0..3, |random, _| Pet {
            kind: pick(random, &["game:wolf", "game:cat", "game:parrot", "game:horse"]).into(),
            name: random.bool().then(|| nickname(random)),
            position: vec3(random, 1e4),
            sitting: random.bool(),
        }),
    };
    Players { players: several(&mut Rng::with_seed(1), 500..501, player) }
}

/// Every float is noise, which is the worst case for packing.
pub fn updates() -> Updates {
    let contact = |random: &mut Rng, _| Contact {
        id: random.u32(..1 << 20),
        kind: (random.u8(..5) > 0).then(|| random.u8(..40)),
        position: vec3(random, 3000.0),
        velocity: vec3(random, 20.0),
        heading: random.f32() * std::f32::consts::TAU,
        damage: if random.bool() { 0 } else { random.u8(..) },
        turret_angles: several(random, 0..5, |random, _| random.f32() * std::f32::consts::TAU),
        reloaded: several(random, 0..8, |random, _| random.u8(..4) > 0),
    };
    let update = |random: &mut Rng, tick| Update {
        tick: tick as u32,
        score: random.u32(..10_000),
        radius: 3000.0 + random.f32(),
        contacts: several(random, 5..35, contact),
    };
    Updates { updates: several(&mut Rng::with_seed(2), 1000..1001, update) }
}

pub fn snapshot() -> Snapshot {
    let body = |random: &mut Rng, id| Body {
        id: id as u32,
        position: vec3(random, 500.0),
        velocity: if random.bool() { vec3(random, 5.0) } else { Vec3 { x: 0.0, y: 0.0, z: 0.0 } },
        health: if random.bool() { 1000 } else { random.u16(..1000) },
        team: random.u8(..4),
        action: match random.u8(..4) {
            0 => Action::Walk(vec3(random, 500.0)),
            1 => Action::Attack { victim: random.u32(..1000), cooldown: random.u8(..60) },
            _ => Action::Idle,
        },
    };
    Snapshot { tick: 86_400, bodies: several(&mut Rng::with_seed(3), 1000..1001, body) }
}

pub fn settings() -> Settings {
    let random = &mut Rng::with_seed(4);
    let actions = "forward back left right jump crouch sprint interact inventory map chat pause";
    Settings {
        player: nickname(random),
        language: "en-GB".into(),
        last_server: "play.example.org:25565".into(),
        resolution: (2560, 1440),
        fullscreen: true,
        vsync: false,
        mode: Mode::Survival,
        field_of_view: 90.0,
        volumes: [(); 4].map(|()| random.f32()),
        keys: actions.split(' ').map(|action| (action.into(), random.u16(..400))).collect(),
    }
}
