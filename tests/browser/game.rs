//! A headless Bevy game. `play.mjs` gives it orders, and hears what it reports.

use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Update};
use bevy_ecs::prelude::*;
use savegame::bevy_0_20::{LoadFinished, Mode, Persist, SaveApp, SaveFinished, SavePlugin, Saves};
use savegame::slots::{Details, Slots, Task};
use savegame::{Error, Load, Loader, Result, Save, Saver, browser};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    fn report(line: &str);
}

static ORDERS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[wasm_bindgen]
pub fn order(line: String) {
    ORDERS.lock().unwrap().push(line);
}

/// Each turn's is different all through, so that a mixture of two shows.
#[derive(Component, Save, Load, PartialEq)]
#[require(Persist)]
struct Level {
    turn: u32,
    tiles: Vec<u8>,
    noise: Vec<u8>,
}

impl Level {
    fn new(turn: u32, noise: usize) -> Self {
        let mut state = u64::from(turn);
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 56) as u8
        };
        let row: Vec<u8> = (0..250).map(|_| next()).collect();
        Self { turn, tiles: row.repeat(400), noise: (0..noise).map(|_| next()).collect() }
    }
}

/// What the save menu is waiting for.
#[derive(Resource, Default)]
struct Menu {
    deleting: Option<Task<()>>,
    picking: Option<(String, Task<Vec<u8>>)>,
    importing: Option<Task<savegame::slots::Saved>>,
}

fn main() {
    std::panic::set_hook(Box::new(|panic| report(&format!("panic: {panic}"))));
    Slots::open_for_game("hollow", |slots| match slots {
        Ok(slots) => play(slots),
        Err(error) => report_failure(&error),
    });
}

fn play(slots: Slots) {
    let slots = slots.saver(Saver::new().game("hollow", 1)).loader(Loader::new().game("hollow", 1..=1));
    report("open");
    let plugin = SavePlugin::new(slots).autosave_on_exit(|_| Some(Details::new()));
    App::new()
        .add_plugins((ScheduleRunnerPlugin::run_loop(Duration::from_millis(10)), plugin))
        .save_component::<Level>("level")
        .init_resource::<Menu>()
        .add_systems(Update, (report_results, poll_menu, follow_orders).chain())
        .run();
}

fn follow_orders(world: &mut World) {
    let orders = std::mem::take(&mut *ORDERS.lock().unwrap());
    for order in orders {
        if let Err(error) = follow(world, &Vec::from_iter(order.split(' '))) {
            report_failure(&error);
        }
    }
}

fn follow(world: &mut World, order: &[&str]) -> Result<()> {
    if let ["save", _, turn, noise] = order {
        for level in Vec::from_iter(world.query_filtered::<Entity, With<Level>>().iter(world)) {
            world.despawn(level);
        }
        world.spawn(Level::new(turn.parse().unwrap(), noise.parse().unwrap()));
    }
    if order == ["quit"] {
        world.write_message(AppExit::Success);
        return Ok(());
    }
    world.resource_scope(|world, mut saves: Mut<Saves>| {
        let mut menu = world.resource_mut::<Menu>();
        match *order {
            ["save", name, ..] => _ = saves.save(name, Details::new()),
            ["autosave"] => _ = saves.autosave(Details::new()),
            ["load", name] => _ = saves.load(name, Mode::Replace),
            ["delete", name] => menu.deleting = Some(saves.slots_mut().start_delete(name)),
            ["import", name] => menu.picking = Some((name.to_owned(), browser::pick_file())),
            ["export", name] => {
                let slot = saves.slots().list()?.into_iter().find(|slot| slot.name() == name).unwrap();
                browser::download(&format!("{name}.sav"), &saves.slots().export(&slot)?)?;
                report("exported");
            }
            ["list"] => report(&list(saves.slots())?),
            ["block"] => report(&try_blocking_calls(saves.slots_mut())?),
            ["foreign"] => {
                browser::download("foreign.sav", &Saver::new().game("another", 1).to_bytes(&7u8)?)?;
                report("exported");
            }
            _ => panic!("there is no order {order:?}"),
        }
        Ok(())
    })
}

/// As JSON.
fn list(slots: &Slots) -> Result<String> {
    let rows = slots.list()?.into_iter().map(|slot| {
        let time = slot.time().map_or(0, |time| time.duration_since(UNIX_EPOCH).unwrap().as_millis());
        let (name, status, size) = (slot.name(), slot.status(), slot.size());
        format!(r#"{{"name":"{name}","status":"{status}","size":{size},"time":{time}}}"#)
    });
    Ok(format!("[{}]", Vec::from_iter(rows).join(",")))
}

/// The kind of error from each call that waits on the desktop.
fn try_blocking_calls(slots: &mut Slots) -> Result<String> {
    let cancelled = slots.start_save("cancelled", &0u8, Details::new())?;
    cancelled.cancel();
    let results = [
        slots.save("blocked", &0u8, Details::new()).map(drop),
        slots.delete("hero"),
        slots.rename("hero", "blocked"),
        slots.load::<u8>("hero").map(drop),
        slots.flush(),
        cancelled.wait().map(drop),
    ];
    Ok(results.map(|result| result.map_or_else(|error| format!("{:?}", error.kind()), |()| "ok".to_owned())).join(" "))
}

fn poll_menu(mut menu: ResMut<Menu>, mut saves: ResMut<Saves>) {
    if let Some(result) = menu.deleting.as_mut().and_then(Task::poll) {
        result.map_or_else(|error| report_failure(&error), |()| report("deleted"));
    }
    if let Some((name, picking)) = &mut menu.picking
        && let Some(result) = picking.poll()
    {
        match result {
            Ok(file) => menu.importing = Some(saves.slots_mut().start_import(name, file)),
            Err(error) => report_failure(&error),
        }
    }
    if let Some(result) = menu.importing.as_mut().and_then(Task::poll) {
        result.map_or_else(|error| report_failure(&error), |saved| report(&format!("imported {}", saved.name)));
    }
}

fn report_results(
    mut saved: MessageReader<SaveFinished>,
    mut loaded: MessageReader<LoadFinished>,
    levels: Query<&Level>,
) {
    for finished in saved.read() {
        match &finished.result {
            Ok(saved) if saved.conflict.is_none() && saved.set_aside.is_none() => {
                report(&format!("saved {}", saved.name))
            }
            Ok(saved) => report(&format!("{saved:?}")),
            Err(error) => report_failure(error),
        }
    }
    for finished in loaded.read() {
        if let Some(problem) =
            finished.result.as_ref().err().or(finished.recovered.as_ref()).or(finished.conflict.as_ref())
        {
            report_failure(problem);
            continue;
        }
        let level = levels.single().unwrap();
        assert!(*level == Level::new(level.turn, level.noise.len()), "turn {} is mixed with another", level.turn);
        report(&format!("loaded {}", level.turn));
    }
}

fn report_failure(error: &Error) {
    report(&format!("{:?}: {error}", error.kind()));
}
