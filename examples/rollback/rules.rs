//! The game: two runners race for coins, a round ends when none is left, and the score carries on.

use ggrs::InputStatus;
use savegame::session::{Context, Entity, Game, GameBuilder, Phase, SessionBuilder, World};
use savegame::{Load, Save};

pub const MATCH: &str = "match";

const WIDTH: i32 = 24;
const COINS_PER_ROUND: usize = 5;

/// Left, right or neither, as -1, 1 or 0.
pub type Input = i8;
pub type Inputs = Vec<(Input, InputStatus)>;

#[derive(Save, Load)]
pub struct Position(i32);

#[derive(Save, Load)]
pub struct Runner {
    player: usize,
    coins: u32,
    pub steps: u32,
    #[target]
    rival: Entity,
}

#[derive(Save, Load)]
struct Coin;

#[derive(Save, Load, Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub rounds_won: [u32; 2],
}

/// The coins fall elsewhere in each round, since a reset leaves this alone.
#[derive(Save, Load, Clone)]
struct Random(u64);

impl Random {
    fn below(&mut self, limit: i32) -> i32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as i32 % limit
    }
}

/// What the scoreboard session has shown, one line for each change.
#[derive(Default)]
pub struct Screen(pub Vec<String>);

pub fn new_game(seed: u64) -> GameBuilder {
    GameBuilder::new().session(MATCH, |builder| rules(builder, seed)).plugin(scoreboard)
}

/// ggrs decides when the match plays, so the game's own frames pass it over.
pub fn start(builder: GameBuilder) -> savegame::Result<Game> {
    let mut game = builder.build()?;
    game[MATCH].set_paused(true);
    Ok(game)
}

fn rules(builder: SessionBuilder, seed: u64) -> SessionBuilder {
    builder
        .component::<Position>("positions")
        .component::<Runner>("runners")
        .component::<Coin>("coins")
        .resource("score", Score::default())
        .preserved_resource("random", Random(seed))
        .startup_system(set_the_field)
        .single_success_system("consolation", console_the_slower_runner)
        .system(Phase::Update, run)
        .system(Phase::PostUpdate, collect_coins)
        .system(Phase::Last, end_the_round)
}

fn set_the_field(world: &mut World, _: &mut Context<'_>) {
    let runners = [world.spawn(), world.spawn()];
    for (player, runner) in runners.into_iter().enumerate() {
        world.insert(runner, Runner { player, coins: 0, steps: 0, rival: runners[1 - player] });
        world.insert(runner, Position(player as i32 * WIDTH / 2));
    }
    for _ in 0..COINS_PER_ROUND {
        drop_coin(world);
    }
}

fn drop_coin(world: &mut World) {
    let (coin, place) = (world.spawn(), world.resource_mut::<Random>().below(WIDTH));
    world.insert(coin, Coin);
    world.insert(coin, Position(place));
}

/// Once a round, when a runner leads by two, two more coins fall.
fn console_the_slower_runner(world: &mut World, _: &mut Context<'_>) -> bool {
    let leads = |runner: &Runner| world.get::<Runner>(runner.rival).is_some_and(|rival| runner.coins > rival.coins + 1);
    let is_due = world.iter::<Runner>().any(|(_, runner)| leads(runner));
    if is_due {
        drop_coin(world);
        drop_coin(world);
    }
    is_due
}

fn run(world: &mut World, cx: &mut Context<'_>) {
    for (_, runner, position) in world.join_mut::<Runner, Position>() {
        let (direction, _) = cx.input::<Inputs>()[runner.player];
        position.0 = (position.0 + i32::from(direction.signum())).rem_euclid(WIDTH);
        runner.steps += u32::from(direction != 0);
    }
}

fn collect_coins(world: &mut World, _: &mut Context<'_>) {
    let coins: Vec<_> = world.join_mut::<Coin, Position>().map(|(coin, _, position)| (coin, position.0)).collect();
    for (coin, place) in coins {
        let finder = world.join_mut::<Runner, Position>().find(|(.., position)| position.0 == place);
        if let Some((_, runner, _)) = finder {
            runner.coins += 1;
            world.despawn(coin);
        }
    }
}

fn end_the_round(world: &mut World, cx: &mut Context<'_>) {
    if world.iter::<Coin>().next().is_none()
        && let Some((_, winner)) = world.iter::<Runner>().max_by_key(|(_, runner)| runner.coins)
    {
        let mut score = *world.resource::<Score>();
        score.rounds_won[winner.player] += 1;
        cx.reset().with(score);
    }
}

/// A second session, which reads the match and is never rolled back.
fn scoreboard(game: GameBuilder) -> GameBuilder {
    let show = |world: &mut World, cx: &mut Context<'_>| {
        let Some(played) = cx.session(MATCH) else { return };
        let score = *played.resource::<Score>();
        if world.insert_resource(score) != Some(score)
            && let Some(screen) = cx.shared_mut::<Screen>()
        {
            let [left, right] = score.rounds_won;
            screen.0.push(format!("frame {:>4}: {left} - {right}", played.frame()));
        }
    };
    game.shared(Screen::default())
        .session("scoreboard", |builder| builder.resource("shown", Score::default()).system(Phase::Update, show))
}

/// The kind of bug that desyncs a game: one peer's build counts a step that the other's does not.
pub fn miscount_at(frame: u64) -> impl FnOnce(SessionBuilder) -> SessionBuilder {
    move |builder| {
        builder.system(Phase::First, move |world, _| {
            if world.frame() == frame {
                world.iter_mut::<Runner>().take(1).for_each(|(_, runner)| runner.steps += 1);
            }
        })
    }
}

/// A player who changes their mind every few frames, which is what prediction gets wrong.
pub fn scripted_input(seed: u64, player: usize, frame: u64) -> Input {
    let mut random = fastrand::Rng::with_seed(seed ^ (frame / 7 * 2 + player as u64).wrapping_mul(0x9e37_79b9));
    [1, 1, 1, 0, -1][random.usize(..5)]
}
