//! Each release's save loads to the expected value in every later one, and saves again to the same bytes.

use savegame::{Compression, ErrorKind};

use super::cases::Case;
use super::subject::Subject;
use crate::bridge::{Game, World};
use crate::model::{State, Value};

#[derive(Clone)]
pub struct Saved {
    pub state: State,
    pub bytes: Vec<u8>,
    pub digest: u128,
    /// What its own release has to write after loading it.
    pub resaved: Vec<u8>,
}

pub fn save(subject: &mut Subject, case: &Case) -> Option<Saved> {
    subject.situation = case.describe(case.release);
    let state = case.state(&subject.family);
    let built = subject.build(case.release, &state, case.seed.is_multiple_of(2));
    let bytes = built.world.save(subject.saver(case.release));
    let bytes = subject.ensure_ok("a value saves", bytes)?;
    let digest = built.world.digest(subject.saver(case.release));
    let digest = subject.ensure_ok("a value has a digest", digest)?;

    let threaded = built.world.save(&mut subject.new_saver(case.release).threads(4));
    let threaded = subject.ensure_ok("a value saves with threads", threaded)?;
    subject.ensure("a new saver with threads writes the same bytes", threaded == bytes, String::new);
    drop(built);
    Some(Saved { state, resaved: bytes.clone(), bytes, digest })
}

pub fn check(subject: &mut Subject, case: &Case, saved: &Saved) {
    let family = subject.family.clone();
    let mut expected = family.reloaded(saved.state.clone(), case.release);
    for release in case.release..family.releases.len() {
        if release > case.release {
            expected = family.upgraded(expected, release);
        }
        subject.situation = case.describe(release);
        Game::change_salt();
        let loaded = subject.load(release, &saved.bytes);
        let error = loaded.as_ref().err().map(savegame::Error::kind);

        // `oldest` may refuse a file that has the type, and has to refuse one that has a value of it.
        let retired = family.retired(case.release, release);
        let mut holds_retired = false;
        expected.visit(&mut |value| holds_retired |= matches!(value, Value::Variant(id, _) if retired.contains(id)));
        if error == Some(ErrorKind::TooOld) && !retired.is_empty() {
            continue;
        } else if holds_retired {
            subject.ensure("`oldest` refuses an older value", false, || format!("the error is {error:?}"));
        } else if expected.root.is_unfit() {
            let is_refused = error == Some(ErrorKind::InvalidValue);
            subject.ensure("a number that does not fit is refused", is_refused, || format!("the error is {error:?}"));
        } else if let Some(world) = subject.ensure_ok("a save loads", loaded) {
            let canonical = expected.clone().canonical();
            let Some(world) = settled(subject, release, world) else { continue };
            if subject.ensure_state("a save loads to the expected value", &canonical, &*world) {
                match release == case.release {
                    true => saves_as_before(subject, case, saved, &*world),
                    false => saves_as_if_new(subject, release, &expected, &canonical, &*world),
                };
                other_settings_agree(subject, case, saved, release, &canonical);
            }
        }
    }
}

/// A shared object cannot change outside a cell, so there an entry whose key dies in one load goes in the next.
fn settled(subject: &mut Subject, release: usize, world: Box<dyn World>) -> Option<Box<dyn World>> {
    if !subject.family.releases[release].has_frozen_weak_keys() {
        return Some(world);
    }
    let reloaded = world.save(subject.saver(release)).and_then(|bytes| subject.load(release, &bytes));
    subject.ensure_ok("a loaded value saves and loads", reloaded)
}

pub fn is_refused_or_loads(subject: &mut Subject, case: &Case) {
    subject.situation = case.describe(case.release);
    let state = case.state(&subject.family);
    match subject.build(case.release, &state, false).world.save(subject.saver(case.release)) {
        Err(error) if error.kind() == ErrorKind::Unsavable => {}
        saved => {
            let loaded = saved.and_then(|bytes| subject.load(case.release, &bytes));
            subject.ensure_ok("keys that would load as one are refused", loaded);
        }
    }
}

fn saves_as_before(subject: &mut Subject, case: &Case, saved: &Saved, world: &dyn World) -> Option<()> {
    let again = world.save(subject.saver(case.release));
    let again = subject.ensure_ok("a loaded value saves", again)?;
    // A load clears a `Weak` whose object was not saved, which the first file still numbers.
    if !saved.state.clone().forget_unowned() {
        subject.ensure("saving again gives the same bytes", again == saved.resaved, String::new);
    }
    Some(())
}

/// This also sees what reading a value cannot, such as an arena's free list.
fn saves_as_if_new(
    subject: &mut Subject,
    release: usize,
    expected: &State,
    canonical: &State,
    world: &dyn World,
) -> Option<()> {
    let again = world.save(subject.saver(release));
    let again = subject.ensure_ok("a loaded value saves", again)?;
    Game::change_salt();
    // Once a field is gone, objects may be met in an order in which `Mirror` cannot build them.
    let equal = if expected.objects.is_empty() {
        subject.build(release, expected, false).world
    } else {
        let reloaded = subject.load(release, &again);
        let reloaded = subject.ensure_ok("a migrated value's save loads", reloaded)?;
        subject.ensure_state("a migrated value's save loads to that value", canonical, &*reloaded);
        reloaded
    };
    let fresh = equal.save(subject.saver(release));
    let fresh = subject.ensure_ok("a value saves", fresh)?;
    subject.ensure("a migrated value saves as an equal one does", again == fresh, String::new);
    Some(())
}

/// Threads matter only to a file of several blocks. Others are tried without packing or compression.
fn other_settings_agree(subject: &mut Subject, case: &Case, saved: &Saved, release: usize, expected: &State) {
    let load = subject.compiled.releases[release].load;
    let loaded = if case.plan.is_padded {
        load(&mut subject.new_loader(release).threads(4), &saved.bytes)
    } else if case.plan.outer < 100 && release + 1 == subject.family.releases.len() {
        let mut saver = subject.new_saver(case.release).packing(false).compression(Compression::None);
        let bytes = subject.build(case.release, &saved.state, false).world.save(&mut saver);
        bytes.and_then(|bytes| subject.load(release, &bytes))
    } else {
        return;
    };
    let world = subject.ensure_ok("a save loads with other settings", loaded);
    if let Some(world) = world.and_then(|world| settled(subject, release, world)) {
        subject.ensure_state("other settings give the same value", expected, &*world);
    }
}
