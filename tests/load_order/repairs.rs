//! A small game that repairs itself, stage by stage, when its prototypes change.

use std::collections::BTreeMap;

use savegame::content::{Content, ContentKind, Id, Missing};
use savegame::{
    Arena, Load, LoadContext, LoadHelper, Loader, Result, Save, SaveContext, SaveHelper, Saver, Stage, Targeter,
};

struct Prototype;

impl ContentKind for Prototype {
    const NAME: &str = "prototype";
}

#[derive(Save, Load, Default)]
#[save(helper = ActiveList)]
struct World {
    entities: Arena<Entity>,
    tiles: Vec<Id<Tile>>,
    #[save(skip)]
    active: Vec<Targeter<Entity>>,
    #[save(skip)]
    chunks: BTreeMap<u8, Vec<Targeter<Entity>>>,
    /// What listeners were told: who had how many items taken out, and how many entities there were then.
    #[save(skip)]
    transfers: Vec<(Targeter<Entity>, usize, usize)>,
}

struct Tile;

impl ContentKind for Tile {
    const NAME: &str = "tile";
}

#[derive(Save, Load)]
#[save(on_load = Self::queue)]
struct Entity {
    prototype: Id<Prototype>,
    tile: u8,
    energy: u8,
    #[target]
    inventory: Vec<Targeter<Entity>>,
    #[save(skip)]
    is_set_up: bool,
}

const ENERGY_CAPACITY: u8 = 10;
const CHUNK_WIDTH: u8 = 4;

impl Entity {
    fn queue(&mut self, cx: &mut LoadContext) -> Result<()> {
        let me = cx.targeter::<Self>()?;
        let name = cx.content()?.name(self.prototype).unwrap_or_default();
        cx.defer::<World>(Stage::Setup(0), move |world, cx| world.set_up(me, cx))?;
        if !cx.content_changed() {
            return Ok(());
        }
        self.energy = self.energy.min(ENERGY_CAPACITY);
        match name {
            "small-chest" => cx.defer::<World>(Stage::PreFinal, move |world, cx| world.shrink(me, cx)),
            "twin-inserter" => cx.defer::<World>(Stage::Setup(0), move |world, cx| world.build_twin(me, cx)),
            "pump" => cx.defer::<World>(Stage::PreFinal, move |world, cx| world.drown_if_in_water(me, cx)),
            _ => Ok(()),
        }
    }
}

impl World {
    fn build(&mut self, prototype: Id<Prototype>, tile: u8) -> Targeter<Entity> {
        self.entities.insert(Entity { prototype, tile, energy: 0, inventory: Vec::new(), is_set_up: false })
    }

    fn set_up(&mut self, handle: Targeter<Entity>, cx: &mut LoadContext) -> Result<()> {
        if self.entities.is_staged_for_removal(handle) {
            return Ok(());
        }
        let entity = &mut self.entities[handle];
        entity.is_set_up = true;
        let width = if cx.content()?.name(entity.prototype) == Some("wide-pump") { 3 } else { 1 };
        for chunk in entity.tile / CHUNK_WIDTH..=(entity.tile + width - 1) / CHUNK_WIDTH {
            self.chunks.entry(chunk).or_default().push(handle);
        }
        Ok(())
    }

    fn shrink(&mut self, chest: Targeter<Entity>, cx: &mut LoadContext) -> Result<()> {
        let lost = self.entities[chest].inventory.split_off(1);
        assert!(lost.iter().all(|&item| self.entities[item].is_set_up));
        self.transfers.push((chest, lost.len(), self.entities.len()));
        lost.into_iter().for_each(|item| cx.stage_removal(&mut self.entities, item, 0));
        Ok(())
    }

    fn build_twin(&mut self, original: Targeter<Entity>, cx: &mut LoadContext) -> Result<()> {
        let twin = self.build(cx.id("inserter")?, self.entities[original].tile + 1);
        cx.defer::<Self>(Stage::Setup(1), move |world, cx| world.set_up(twin, cx))?;
        cx.defer::<Self>(Stage::PreFinal, move |world, _| {
            assert!(world.entities.values().all(|entity| entity.is_set_up));
            world.active.push(twin);
            Ok(())
        })
    }

    fn drown_if_in_water(&mut self, handle: Targeter<Entity>, cx: &mut LoadContext) -> Result<()> {
        if self.tiles.get(usize::from(self.entities[handle].tile)).copied() == cx.content()?.id("water") {
            assert!(self.entities[handle].is_set_up);
            cx.stage_removal(&mut self.entities, handle, 0);
        }
        Ok(())
    }
}

#[derive(Save, Load)]
struct ActiveList(#[target] Vec<Targeter<Entity>>);

impl SaveHelper<World> for ActiveList {
    fn save(world: &World, _: &mut SaveContext) -> Result<Self> {
        Ok(Self(world.active.clone()))
    }
}

impl LoadHelper<World> for ActiveList {
    fn load(mut self, _: &mut World, cx: &mut LoadContext) -> Result<()> {
        cx.defer::<World>(Stage::Setup(2), move |world, cx| {
            let tree = cx.id("tree")?;
            let entities = &world.entities;
            self.0.retain(|&handle| !entities.is_staged_for_removal(handle) && entities[handle].prototype != tree);
            world.active = self.0;
            Ok(())
        })
    }
}

/// The first release, or the second if it has renames. That one has no lamps and no ice.
fn release(renames: &[(&str, &str)]) -> Content {
    let mut builder = Content::builder();
    for name in ["inserter", "arm", "twin-inserter", "tree", "chest", "small-chest", "pump", "wide-pump"] {
        builder.register::<Prototype>(name);
    }
    let [_, water] = ["grass", "water"].map(|name| builder.register::<Tile>(name));
    if renames.is_empty() {
        builder.register::<Prototype>("lamp");
        builder.register::<Tile>("ice");
        builder.add_mod("base", 1);
    } else {
        builder.add_mod("base", 2).add_renames::<Prototype>("base", "2", renames);
        builder.on_missing::<Prototype>(Missing::Remove).on_missing(Missing::Replace(water));
    }
    builder.build().unwrap()
}

/// A world of the first release, with an entity on each tile from 0.
fn world<const N: usize>(names: [&str; N]) -> (World, [Targeter<Entity>; N]) {
    let (content, mut world) = (release(&[]), World::default());
    let handles = std::array::from_fn(|tile| world.build(content.id(names[tile]).unwrap(), tile as u8));
    (world, handles)
}

/// Loads a first release's world, and checks that a second load then changes nothing.
fn load(world: &World, renames: &[(&str, &str)]) -> World {
    let reload = |world: &World, from: &Content, to: &Content| {
        Loader::new().content(to).from_bytes::<World>(&Saver::new().content(from).to_bytes(world).unwrap()).unwrap()
    };
    let new = release(renames);
    let (loaded, _) = reload(world, &release(&[]), &new);
    let (again, report) = reload(&loaded, &new, &new);
    assert!(!report.content_changed && report.is_empty(), "{report}");
    assert_eq!(savegame::digest(&again).unwrap(), savegame::digest(&loaded).unwrap());
    loaded
}

#[test]
fn repairs_are_made_only_when_the_content_has_changed() {
    let (mut world, [inserter]) = world(["inserter"]);
    world.entities[inserter].energy = 25;
    assert_eq!(load(&world, &[]).entities[inserter].energy, 25);
    assert_eq!(load(&world, &[("arm", "tree")]).entities[inserter].energy, ENERGY_CAPACITY);
}

#[test]
fn an_entity_that_can_no_longer_be_active_is_not_put_back_in_the_list() {
    let (mut world, [first, arm, lamp, last]) = world(["inserter", "arm", "lamp", "inserter"]);
    world.active = vec![last, arm, lamp, first];
    assert_eq!(load(&world, &[]).active, world.active);
    let updated = load(&world, &[("arm", "tree")]);
    assert_eq!(updated.active, [last, first]);
    assert!(updated.entities.contains(arm) && !updated.entities.contains(lamp));
}

#[test]
fn an_entity_created_during_the_load_is_set_up_and_joins_the_restored_list() {
    let (mut world, [arm, inserter]) = world(["arm", "inserter"]);
    world.active = vec![inserter, arm];
    let updated = load(&world, &[("arm", "twin-inserter")]);
    let twin = updated.entities.keys().next_back().unwrap();
    assert_eq!(updated.active, [inserter, arm, twin]);
    assert_eq!(updated.chunks[&0], [arm, inserter, twin]);
}

#[test]
fn an_inventory_shrinks_once_all_is_set_up_and_before_anything_is_removed() {
    let (mut world, [chest, kept, lost, _lamp]) = world(["chest", "arm", "arm", "lamp"]);
    world.entities[chest].inventory = vec![kept, lost];
    let updated = load(&world, &[("chest", "small-chest")]);
    assert_eq!(updated.transfers, [(chest, 1, 4)]);
    assert_eq!(updated.entities[chest].inventory, [kept]);
    assert_eq!(Vec::from_iter(updated.entities.keys()), [chest, kept]);
}

#[test]
fn an_entity_that_has_grown_reaches_a_chunk_that_the_save_did_not_have() {
    let (world, [.., pump]) = world(["tree", "tree", "tree", "pump"]);
    assert_eq!(load(&world, &[]).chunks.get(&1), None);
    assert_eq!(load(&world, &[("pump", "wide-pump")]).chunks[&1], [pump]);
}

#[test]
fn a_replaced_tile_destroys_the_entity_on_it_after_setup() {
    let (mut world, [on_grass, _on_ice]) = world(["pump", "pump"]);
    world.tiles = ["grass", "ice"].map(|name| release(&[]).id(name).unwrap()).into();
    assert_eq!(load(&world, &[]).entities.len(), 2);
    assert_eq!(Vec::from_iter(load(&world, &[("arm", "tree")]).entities.keys()), [on_grass]);
}
