//! Sessions, their resets, and rolling them back.

mod building;
mod games;
mod ggrs_requests;
mod resets;
mod saves;
mod snapshots;
mod worlds;

use savegame::session::{Context, Entity, Phase, SessionBuilder, World};
use savegame::{Load, Save};

#[global_allocator]
static ALLOCATOR: savegame_test_support::counting::Counting = savegame_test_support::counting::Counting;

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Health(u32);

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Follows {
    #[target]
    leader: Entity,
}

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Score {
    points: u32,
}

/// What the systems have done, in a resource that a reset leaves alone.
#[derive(Save, Load, Clone, Default)]
struct Log(Vec<String>);

fn log(entry: &'static str) -> impl Fn(&mut World, &mut Context<'_>) {
    move |world, _| world.resource_mut::<Log>().0.push(entry.to_owned())
}

fn logged(world: &World) -> String {
    world.resource::<Log>().0.join(" ")
}

#[derive(Clone, Copy, PartialEq)]
enum Press {
    Nothing,
    Ready,
    Restart,
}

/// A leader and a follower, who gain a point each frame. It takes a `Press`.
fn duel() -> SessionBuilder {
    SessionBuilder::new("duel")
        .component::<Health>("health")
        .component::<Follows>("follows")
        .resource("score", Score { points: 0 })
        .preserved_resource("log", Log::default())
        .startup_system(log("start"))
        .startup_system(|world, _| {
            let (leader, follower) = (world.spawn(), world.spawn());
            world.insert(leader, Health(10));
            world.insert(follower, Health(5));
            world.insert(follower, Follows { leader });
        })
        .single_success_system("ready", |world, cx| {
            let is_ready = *cx.input::<Press>() == Press::Ready;
            if is_ready {
                log("ready")(world, cx);
            }
            is_ready
        })
        .system(Phase::Update, |world, cx| {
            world.resource_mut::<Score>().points += 1;
            if *cx.input::<Press>() == Press::Restart {
                cx.reset();
            }
        })
}

fn digest(world: &World) -> u128 {
    savegame::digest(world).unwrap()
}
