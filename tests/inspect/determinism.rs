use std::collections::{BTreeMap, HashMap};

use savegame::content::{Content, ContentKind, Id};
use savegame::inspect::Determinism;
use savegame::{Arena, ErrorKind, Load, LoadContext, Loader, Save, Saver, Targeter};

#[derive(Save, Load)]
struct Town {
    seed: u64,
    mills: Arena<Mill>,
    prices: BTreeMap<u8, u32>,
}

#[derive(Save, Load)]
struct Mill {
    progress: f32,
    #[target]
    supplier: Targeter<Mill>,
}

fn town() -> Town {
    Town { seed: 1, mills: Arena::new(), prices: BTreeMap::new() }
}

fn step_town(town: &mut Town, tick: u64) {
    town.seed = town.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    let supplier = town.mills.iter().nth((town.seed >> 61) as usize).map(|(mill, _)| mill).unwrap_or_default();
    if town.seed >> 40 & 1 == 0 {
        town.mills.remove(supplier);
    }
    town.mills.insert(Mill { progress: 0.0, supplier });
    town.mills.values_mut().for_each(|mill| mill.progress += 0.25);
    *town.prices.entry(tick as u8 % 7).or_default() += 1;
}

#[test]
fn a_sound_game_passes_and_both_runs_get_every_tick() {
    let mut ticks = Vec::new();
    Determinism::new().ticks(60).reload_every(7).assert(town, |town, tick| {
        ticks.push(tick);
        step_town(town, tick);
    });
    assert_eq!(ticks, (1..=60).flat_map(|tick| [tick, tick]).collect::<Vec<_>>());
}

#[derive(Save, Load, Default)]
struct Cached {
    outputs: Vec<f32>,
    #[save(skip)]
    rate: Option<f32>,
}

fn step_cached(game: &mut Cached, tick: u64) {
    let rate = *game.rate.get_or_insert(if tick < 5 { 0.25 } else { 0.5 });
    game.outputs.push(rate);
}

#[test]
fn an_unsaved_cache_is_caught_at_its_first_effect() {
    let found = Determinism::new().reload_every(10).first_divergence(Cached::default, step_cached).unwrap().unwrap();
    assert_eq!((found.tick, found.last_reload), (11, Some(10)));
    assert_eq!(found.difference.to_string(), "outputs[10]: 0.25 != 0.5");
}

#[test]
#[should_panic(expected = "the runs part at tick 51: outputs[50]: 0.25 != 0.5; the last reload was after tick 50")]
fn the_assertion_names_the_tick_and_the_field() {
    Determinism::new().assert(Cached::default, step_cached);
}

#[derive(Save, Load, Clone)]
struct Market {
    bids: HashMap<u32, u32>,
    served: Vec<u32>,
}

#[test]
fn a_loop_over_a_hash_map_is_caught() {
    let market = || Market { bids: (0..64).map(|bid| (bid, 0)).collect(), served: Vec::new() };
    let step = |market: &mut Market, _| market.served = market.bids.keys().copied().collect();
    let mut check = Determinism::new().reload_every(5);

    let found = check.first_divergence(market, step).unwrap().unwrap();
    assert_eq!((found.tick, found.last_reload), (1, None));
    assert!(found.difference.path.starts_with("served[") && found.to_string().contains("`HashMap`"), "{found}");

    // Clones iterate alike, so only the reload parts them.
    let shared = market();
    let found = check.first_divergence(|| shared.clone(), step).unwrap().unwrap();
    assert_eq!((found.tick, found.last_reload), (6, Some(5)));
}

#[test]
fn a_load_that_changes_the_state_is_blamed() {
    #[derive(Save, Load, Default)]
    #[save(on_load = Self::heal)]
    struct Hero {
        health: u8,
    }
    impl Hero {
        fn heal(&mut self, _: &mut LoadContext<'_>) -> savegame::Result<()> {
            self.health = 100;
            Ok(())
        }
    }
    let found = Determinism::new().first_divergence(Hero::default, |_, _| {}).unwrap().unwrap();
    assert_eq!((found.tick, found.last_reload, &*found.difference.path), (50, Some(50), "health"));
    assert!(found.to_string().contains("the load changed this"), "{found}");
}

#[test]
fn the_games_own_saver_and_loader_are_used() {
    struct Ore;
    impl ContentKind for Ore {
        const NAME: &str = "ore";
    }
    let mut content = Content::builder();
    let tin = content.register::<Ore>("tin");
    let content = content.build().unwrap();
    let step = |mined: &mut Vec<Id<Ore>>, _| mined.push(tin);

    let error = Determinism::new().first_divergence(Vec::new, step).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsavable && error.to_string().contains("at tick 50"), "{error}");
    let (saver, loader) = (Saver::new().content(&content), Loader::new().content(&content));
    assert_eq!(
        Determinism::new().ticks(120).saver(saver).loader(loader).first_divergence(Vec::new, step).unwrap(),
        None
    );
}

#[test]
#[should_panic(expected = "no tick would follow a reload")]
fn a_check_that_could_not_fail_is_refused() {
    Determinism::new().ticks(50).assert(Cached::default, step_cached);
}
