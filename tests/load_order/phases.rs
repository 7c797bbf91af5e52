//! One load that passes through every phase, and records each.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use savegame::content::{Content, ContentKind, Id, Missing};
use savegame::{Arena, Load, LoadContext, LoadHelper, Loader, Result, Save, SaveContext, SaveHelper, Saver, Stage};

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn log(line: impl Into<String>) {
    LOG.with_borrow_mut(|log| log.push(line.into()));
}

fn defer_log(cx: &mut LoadContext, stage: Stage, who: &str) -> Result<()> {
    let line = format!("{stage:?} of {who}");
    cx.defer::<World>(stage, move |world, _| {
        log(format!("{line}, with {} machines", world.machines.len()));
        Ok(())
    })
}

struct Prototype;

impl ContentKind for Prototype {
    const NAME: &str = "prototype";
}

#[derive(Save)]
struct OldWorld {
    machines: Arena<OldMachine>,
    #[target]
    network: Rc<Network>,
}

#[derive(Save)]
#[save(helper = Wiring)]
struct OldMachine {
    name: String,
    prototype: Id<Prototype>,
}

#[derive(Save, Load)]
struct Network(#[target] RefCell<Weak<Network>>);

#[derive(Load)]
#[migrate(2, log("history of the world"))]
#[save(on_load = Self::queue)]
struct World {
    machines: Arena<Machine>,
    #[target]
    network: Rc<Network>,
}

#[derive(Load)]
#[migrate(2, log(format!("history of {name}")))]
#[save(helper = Wiring, on_load = Self::queue)]
struct Machine {
    name: String,
    prototype: Id<Prototype>,
}

#[derive(Save, Load)]
struct Wiring;

impl SaveHelper<OldMachine> for Wiring {
    fn save(_: &OldMachine, _: &mut SaveContext) -> Result<Self> {
        Ok(Self)
    }
}

impl LoadHelper<Machine> for Wiring {
    fn load(self, machine: &mut Machine, cx: &mut LoadContext) -> Result<()> {
        log(format!("helper of {}", machine.name));
        defer_log(cx, Stage::Helpers, &machine.name)
    }
}

impl Machine {
    fn queue(&mut self, cx: &mut LoadContext) -> Result<()> {
        let prototype = cx.content()?.name(self.prototype);
        log(format!("on_load of {}: {prototype:?}, changed {}", self.name, cx.content_changed()));
        if self.name == "pole" {
            cx.stage_own_removal::<Self>(-1)?;
        }
        defer_log(cx, Stage::Setup(if self.name == "belt" { -1 } else { 0 }), &self.name)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        log(format!("{} goes", self.name));
    }
}

impl World {
    fn queue(&mut self, cx: &mut LoadContext) -> Result<()> {
        log("on_load of the world");
        defer_log(cx, Stage::Final, "the world")?;
        defer_log(cx, Stage::PreFinal, "the world")?;
        cx.defer::<Self>(Stage::Helpers, |world, _| {
            log(format!("references restored: {}", world.network.0.borrow().as_ptr() == Rc::as_ptr(&world.network)));
            Ok(())
        })?;
        cx.defer::<Self>(Stage::Setup(0), |world, cx| {
            world.machines.insert(Machine { name: "tree".into(), prototype: cx.id("fast-belt")? });
            defer_log(cx, Stage::Setup(0), "tree")
        })
    }
}

#[test]
fn every_phase_runs_in_order() {
    let mut old = Content::builder();
    let machines = [("lamp", "lamp"), ("pole", "belt"), ("belt", "belt")]
        .map(|(name, prototype)| OldMachine { name: name.into(), prototype: old.register(prototype) });
    let network = Rc::new_cyclic(|itself| Network(itself.clone().into()));
    let world = OldWorld { machines: machines.into_iter().collect(), network };
    let bytes = Saver::new().content(&old.build().unwrap()).to_bytes(&world).unwrap();

    let mut new = Content::builder();
    new.register::<Prototype>("fast-belt");
    new.add_mod("base", 2).on_missing::<Prototype>(Missing::Remove);
    new.add_renames::<Prototype>("base", "2", &[("belt", "fast-belt")]);
    new.add_migration::<World>("base", "2", |_, cx| {
        log("world migration");
        defer_log(cx, Stage::Setup(0), "the migration")
    });
    new.on_changed::<World>(|_, changes, _| {
        log(format!("{} changed", changes.mods[0].name));
        Ok(())
    });
    let _world = Loader::new().content(&new.build().unwrap()).from_bytes::<World>(&bytes).unwrap();

    let expected = [
        "history of lamp",
        "helper of lamp",
        "on_load of lamp: None, changed true",
        "history of pole",
        "helper of pole",
        "on_load of pole: Some(\"fast-belt\"), changed true",
        "history of belt",
        "helper of belt",
        "on_load of belt: Some(\"fast-belt\"), changed true",
        "history of the world",
        "on_load of the world",
        "Helpers of lamp, with 3 machines",
        "Helpers of pole, with 3 machines",
        "Helpers of belt, with 3 machines",
        "references restored: true",
        "Setup(-1) of belt, with 3 machines",
        "Setup(0) of lamp, with 3 machines",
        "Setup(0) of pole, with 3 machines",
        "Setup(0) of tree, with 4 machines",
        "PreFinal of the world, with 4 machines",
        "pole goes",
        "lamp goes",
        "Final of the world, with 2 machines",
        "world migration",
        "Setup(0) of the migration, with 2 machines",
        "base changed",
    ];
    assert_eq!(LOG.take(), expected);
}
