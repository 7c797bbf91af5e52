//! Random histories of sections that are added, renamed and retired, while mods come and go.
//!
//! The model knows each section by a number that never changes, and reads no name. Set `SECTION_SEEDS` for a long run.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use savegame::{Adapter, As, LoadContext, Loader, Result, SaveContext, Saver, Sections, Serde, adapter};

/// Differs from one call to the next, as a game's numbering of its assets does.
struct Offset(Rc<u32>);

struct Relative;

impl Adapter<u32> for Relative {
    type Saved<'a> = u32;
    type Loaded = u32;

    fn save(value: &u32, cx: &mut SaveContext) -> Result<u32> {
        Ok(value - *cx.lent::<Offset>()?.0)
    }

    fn load(stored: u32, cx: &mut LoadContext) -> Result<u32> {
        Ok(stored + *cx.lent::<Offset>()?.0)
    }
}

#[derive(Clone)]
struct Section {
    /// The last is today's.
    names: Vec<String>,
    is_retired: bool,
}

/// The values of each section that a save holds, by its number.
type State = BTreeMap<usize, Vec<u32>>;

/// Each number is stored in one of four ways.
fn insert(sections: &mut Sections, number: usize, name: &str, values: Vec<u32>) -> Result<()> {
    match number % 4 {
        0 => sections.insert(name, values),
        1 => sections.insert_through(name, values, adapter!(Serde)),
        2 => sections.insert_through(name, values, adapter!(Vec<As<u64>>)),
        _ => sections.insert_through(name, values, adapter!(Vec<Relative>)),
    }
}

fn shifted(number: usize, values: &[u32], offset: u32) -> Vec<u32> {
    values.iter().map(|value| value + if number % 4 == 3 { offset } else { 0 }).collect()
}

/// Loads a save in a release, checks it, plays, and saves. A section that is `off` belongs to a disabled mod.
fn play(
    release: &[Section],
    off: &[usize],
    (bytes, state): &(Vec<u8>, State),
    random: &mut Rng,
) -> Result<(Vec<u8>, State)> {
    let (mut registered, mut state, offset) = (Sections::new(), state.clone(), random.u32(..1000));
    let on = || release.iter().enumerate().filter(|(number, section)| !section.is_retired && !off.contains(number));
    for (number, section) in release.iter().enumerate() {
        if section.is_retired || !off.contains(&number) || random.bool() {
            section.names.windows(2).try_for_each(|pair| registered.renamed(&pair[0], &pair[1]))?;
        }
        if section.is_retired {
            registered.retire(section.names.last().unwrap())?;
        }
    }
    on().try_for_each(|(number, section)| insert(&mut registered, number, section.names.last().unwrap(), Vec::new()))?;

    let lent = Offset(Rc::new(offset));
    let (mut game, report) = Loader::new().sections(&registered).lend(&lent).from_bytes::<Sections>(bytes)?;
    assert_eq!(report.dropped.len(), state.extract_if(.., |&number, _| release[number].is_retired).count());
    assert_eq!(report.unclaimed.len(), state.keys().filter(|number| off.contains(number)).count());
    for (number, section) in on() {
        let name = section.names.last().unwrap();
        assert_eq!(game.get(name), state.get(&number).map(|values| shifted(number, values, offset)).as_ref());
        if random.u8(..8) == 0 {
            game.remove::<Vec<u32>>(name);
            state.remove(&number);
        } else if random.bool() {
            let values = Vec::from_iter((0..random.usize(..20)).map(|_| random.u32(..1000)));
            insert(&mut game, number, name, shifted(number, &values, offset))?;
            state.insert(number, values);
        }
    }
    Ok((Saver::new().lend(&lent).to_bytes(&game)?, state))
}

#[test]
fn every_earlier_save_loads_in_every_later_release() {
    for seed in 0..std::env::var("SECTION_SEEDS").map_or(40, |count| count.parse().unwrap()) {
        let (mut random, mut release) = (Rng::with_seed(seed), Vec::<Section>::new());
        let mut saves = vec![(savegame::to_bytes(&Sections::new()).unwrap(), State::new())];
        for version in 0..5 {
            release.extend((0..random.usize(1..4)).map(|_| Section { names: Vec::new(), is_retired: false }));
            for (number, section) in release.iter_mut().enumerate().filter(|(_, section)| !section.is_retired) {
                if section.names.is_empty() || random.u8(..3) == 0 {
                    section.names.push(format!("{}{number}.{version}", random.lowercase()));
                } else {
                    section.is_retired = random.u8(..5) == 0;
                }
            }
            for earlier in 0..saves.len() {
                let off = Vec::from_iter((0..release.len()).filter(|_| random.u8(..4) == 0));
                let played = play(&release, &off, &saves[earlier], &mut random);
                saves.push(played.unwrap_or_else(|error| panic!("seed {seed}: {error}")));
            }
        }
    }
}
