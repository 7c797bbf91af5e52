//! What only large worlds show: pauses, memory and scaling.

use racing::{race, timed};
use savegame::{Capture, Load, Save, Saver};

use crate::Options;
use crate::memory::usage;
use crate::table::Table;

pub fn capture<T: Save + Clone>(options: &Options, table: &mut Table, form: &str, world: &T) {
    let (mut saver, mut capture) = (Saver::new(), Capture::new());
    saver.capture(world, &mut capture).unwrap();
    assert!(saver.capture_to_bytes(&capture).unwrap() == savegame::to_bytes(world).unwrap());
    let mut works = [timed(|| world.clone()), timed(|| saver.capture(world, &mut capture).unwrap())];
    let timing = race(&mut works, options.budget)[1];
    table.target(&format!("capture, {form}, to `clone()` ({:.1?})", timing.time), &[timing.ratio], 0.45);
}

/// The bytes that the world holds, and the extra ones of saving it to a file and of loading it.
fn footprint<T: Save + Load>(world: &T) -> [f64; 3] {
    let path = std::env::temp_dir().join(format!("savegame-codecs-{}.sav", std::process::id()));
    let saving = usage(|| savegame::save(&path, world).unwrap());
    let loading = usage(|| savegame::load::<T>(&path).unwrap());
    std::fs::remove_file(path).unwrap();
    [loading.kept, saving.extra, loading.extra]
}

pub fn memory<T: Save + Load>(table: &mut Table, form: &str, world: &T) {
    let [own, saving, loading] = footprint(world);
    let what = format!("extra memory to save, to load, {form}, to the world's {:.0} MB", own / 1e6);
    table.target(&what, &[saving / own, loading / own], 0.3);
}

/// `growth` is how many times as many entities the second world has.
pub fn scaling<T: Save + Load + PartialEq>(
    options: &Options,
    table: &mut Table,
    form: &str,
    worlds: [&T; 2],
    growth: f64,
) {
    let files = worlds.map(|world| savegame::to_bytes(world).unwrap());
    assert!(savegame::from_bytes::<T>(&files[1]).unwrap() == *worlds[1]);
    let saves = worlds.map(|world| timed(move || savegame::to_bytes(world).unwrap()));
    // A small world alone would fit in pages that the allocator kept, and a large one never does.
    // So the small one is loaded as many times as it is smaller, and every copy is held.
    let copies = growth.round();
    let loads = [(&files[0], copies as usize), (&files[1], 1)].map(|(file, copies)| {
        timed(move || (0..copies).map(|_| savegame::from_bytes::<T>(file).unwrap()).collect::<Vec<_>>())
    });
    let [save, load] = [saves, loads].map(|mut works| race(&mut works, options.budget)[1].ratio / growth);
    let times = [save, load * copies];
    table.target(&format!("ten million, {form}: time per entity to save, to load"), &times, 1.3);
    let [small, large] = worlds.map(footprint);
    let extras = [1, 2].map(|job| large[job] / small[job] / growth);
    table.target(&format!("ten million, {form}: extra memory per entity to save, to load"), &extras, 1.3);
}
