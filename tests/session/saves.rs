use savegame::content::{Content, ContentKind, Id, Missing};
use savegame::inspect::{Determinism, Item, SaveFile};
use savegame::session::{Session, SessionBuilder, World};
use savegame::{ErrorKind, Limits, Load, Loader, Save, Saver, Sections};

use crate::{Follows, Health, Press, Score, digest, duel, logged};

fn played() -> Session {
    let mut session = duel().build().unwrap();
    [Press::Restart, Press::Ready].iter().for_each(|press| session.advance(press).unwrap());
    session
}

fn load_into(session: &mut Session, bytes: &[u8]) -> savegame::LoadReport {
    let (world, report) = Loader::new().session(session).from_bytes(bytes).unwrap();
    *session.world_mut() = world;
    report
}

fn bytes(session: &Session) -> Vec<u8> {
    savegame::to_bytes(session.world()).unwrap()
}

#[test]
fn a_world_from_a_file_plays_on_without_starting_again() {
    let (folder, mut original, mut loaded) = (tempfile::tempdir().unwrap(), played(), duel().build().unwrap());
    let path = folder.path().join("duel.sav");
    savegame::save(&path, original.world()).unwrap();
    *loaded.world_mut() = Loader::new().session(&loaded).load(&path).unwrap().0;
    let (_, follows) = loaded.world().iter::<Follows>().next().unwrap();
    assert_eq!(loaded.world().get(follows.leader), Some(&Health(10)));
    for press in [Press::Ready, Press::Restart] {
        original.advance(&press).unwrap();
        loaded.advance(&press).unwrap();
        assert_eq!(digest(loaded.world()), digest(original.world()));
    }
    assert_eq!(logged(loaded.world()), "start start ready start");
}

/// A failure here means that the way a world is stored has changed.
#[test]
fn the_first_release_s_save_loads_and_has_today_s_digest() {
    let mut session = duel().build().unwrap();
    assert!(load_into(&mut session, include_bytes!("duel.sav")).is_empty());
    assert_eq!(digest(session.world()), digest(played().world()));
    assert_eq!(session.snapshots(1).save(2, session.world()).unwrap(), 0xb1a3_00cd_db5b_ddfd_42d4_9cdb_520d_71f1);
}

#[test]
fn an_update_migrates_components_and_starts_new_resources_but_not_removed_ones() {
    #[derive(Save, Load)]
    #[migrate(2, _0 *= 10)]
    struct NewHealth(u32);

    let mut old = played();
    old.world_mut().remove_resource::<Score>();
    let new = SessionBuilder::new("duel").component::<NewHealth>("health").component::<bool>("burning");
    let mut new = new.resource("score", Score { points: 3 }).resource("weather", 4u8).build().unwrap();
    assert_eq!(load_into(&mut new, &bytes(&old)).unclaimed, ["follows", "log"]);
    let world = new.world();
    assert_eq!(world.iter::<NewHealth>().map(|(_, health)| health.0).sum::<u32>(), 150);
    assert_eq!((world.get_resource::<Score>(), world.get_resource::<u8>()), (None, Some(&4)));
    assert_eq!(world.iter::<bool>().count(), 0);
}

#[test]
fn a_disabled_mod_s_components_survive_rollback_and_never_pass_to_another_entity() {
    let (mut modded, mut plain) = (played(), SessionBuilder::new("duel").build().unwrap());
    let (follower, &Follows { leader }) = modded.world().iter::<Follows>().next().unwrap();
    load_into(&mut plain, &bytes(&modded));
    plain.world_mut().despawn(leader);
    let heir = plain.world_mut().spawn();

    let mut ring = plain.snapshots(2);
    let checksum = ring.save(0, plain.world()).unwrap();
    *plain.world_mut() = ring.restore(0).unwrap();
    assert_eq!(digest(plain.world()), checksum);

    load_into(&mut modded, &bytes(&plain));
    assert!(modded.world().contains(heir));
    assert_eq!(modded.world().iter::<Health>().collect::<Vec<_>>(), [(follower, &Health(5))]);
}

#[test]
fn a_world_loads_only_into_a_session_and_from_one() {
    let session = played();
    let error = savegame::from_bytes::<World>(&bytes(&session)).unwrap_err();
    assert!(error.to_string().contains("`Loader::session`"), "{error}");

    let mut other = Sections::new();
    other.insert("tick", 1u8).unwrap();
    for foreign in [savegame::to_bytes(&other).unwrap(), savegame::to_bytes(&7u8).unwrap()] {
        let error = Loader::new().session(&session).from_bytes::<World>(&foreign).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
    }
}

#[test]
fn the_tools_see_a_world_by_name() {
    let session = played();
    let file = SaveFile::from_bytes(bytes(&session), Limits::default()).unwrap();
    assert_eq!(file.get("score.points").unwrap().unwrap().item(), Item::Unsigned(1));
    assert_eq!(file.get("session.frame").unwrap().unwrap().item(), Item::Unsigned(2));

    let step = |world: &mut World, tick: u64| {
        let entity = world.spawn();
        world.insert(entity, Health(tick as u32));
    };
    let new_world = || Loader::new().session(&session).from_bytes(&bytes(&session)).unwrap().0;
    Determinism::new().ticks(20).reload_every(5).loader(Loader::new().session(&session)).assert(new_world, step);
}

#[test]
fn the_lock_file_notices_a_component_that_changed_without_an_attribute() {
    let lock = concat!(env!("CARGO_MANIFEST_DIR"), "/session/duel.schema");
    played().world().sections().assert_locked(lock);

    let changed = SessionBuilder::new("duel").component::<Score>("health").build().unwrap();
    let check = std::panic::AssertUnwindSafe(|| changed.world().sections().assert_locked(lock));
    let message = *std::panic::catch_unwind(check).unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("the section `health` was `Health`, and is `Score`"), "{message}");
}

#[test]
fn missing_content_takes_its_component_and_leaves_the_entity() {
    struct Spell;

    impl ContentKind for Spell {
        const NAME: &str = "spell";
    }

    let (mut old, mut new) = (Content::builder(), Content::builder());
    let [fire, frost] = ["fire", "frost"].map(|name| old.register::<Spell>(name));
    assert_eq!(new.register::<Spell>("fire"), fire);
    new.on_missing::<Spell>(Missing::Remove);
    let mut session = duel().component::<Id<Spell>>("spells").build().unwrap();
    let mages = [frost, frost, fire].map(|spell| {
        let mage = session.world_mut().spawn();
        session.world_mut().insert(mage, spell);
        mage
    });
    let bytes = Saver::new().content(&old.build().unwrap()).to_bytes(session.world()).unwrap();
    let mut loader = Loader::new().session(&session).content(&new.build().unwrap());
    let (mut world, _) = loader.from_bytes::<World>(&bytes).unwrap();
    assert_eq!(world.iter::<Id<Spell>>().collect::<Vec<_>>(), [(mages[2], &fire)]);

    assert!(world.insert(mages[0], fire));
    let mut ring = session.snapshots(1);
    ring.save(0, &world).unwrap();
    assert_eq!(ring.restore(0).unwrap().iter::<Id<Spell>>().count(), 2);
}

#[test]
fn a_component_is_renamed_and_a_resource_retired() {
    let session = SessionBuilder::new("duel")
        .component::<Health>("vitality")
        .component::<crate::Follows>("follows")
        .preserved_resource("log", crate::Log::default())
        .renamed("health", "vitality")
        .retire("score")
        .build()
        .unwrap();
    let bytes = savegame::to_bytes(played().world()).unwrap();
    let (world, report) = Loader::new().session(&session).from_bytes::<World>(&bytes).unwrap();
    let healths = |world: &World| Vec::from_iter(world.iter::<Health>().map(|(entity, health)| (entity, health.0)));
    assert_eq!((healths(&world), healths(&world).len()), (healths(played().world()), 2));
    assert_eq!(report.to_string(), "dropped score\n");
    let lock = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&lock, include_str!("duel.schema")).unwrap();
    world.sections().assert_locked(&lock);

    savegame_test_support::assert_mentions(
        &duel().retire("score").build().unwrap_err(),
        &["`score` is both registered and retired", "`duel`"],
    );
}
