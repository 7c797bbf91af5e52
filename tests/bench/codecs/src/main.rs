//! Times savegame beside other codecs, and checks the figures against its targets.

mod arena;
mod build_time;
mod data;
mod entrant;
mod large;
mod memory;
#[cfg(feature = "peers")]
mod peers;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use data::factory::World;
use data::import::{self, Blueprint};
use data::{generated, variants, voxels};
use entrant::Entrant;
use racing::{Bitcode, Codec, Savegame, race, timed};
use table::{Enter, Table};

const USAGE: &str = "usage: codecs [OPTION]... [PART]...

The parts are factories, million, voxels, players, updates, snapshot, settings, old, capture, memory,
ten-million, arena and build-time. With none named, all of them run.

  --data FOLDER  holds factorio/ and minecraft/ (default: ../shared/data, beside the repository)
  --quick        runs fewer rounds
  --only CODEC   runs this codec alone, for a profiler
  --job TEXT     gives its time to the jobs whose names hold this, such as `load` or `save fresh`";

const FACTORY_PARTS: [&str; 6] = ["factories", "million", "old", "capture", "memory", "ten-million"];
const OTHER_PARTS: [&str; 7] = ["voxels", "players", "updates", "snapshot", "settings", "arena", "build-time"];

const OURS: &str = "savegame";
const ARENA: &str = "savegame, Arena";
const ONE_THREAD: [&str; 2] = ["savegame, 1 thread", "savegame, Arena, 1 thread"];

struct Options {
    parts: Vec<String>,
    data: PathBuf,
    /// For each race.
    budget: Duration,
    only: Option<String>,
    job: String,
}

impl Options {
    fn parse() -> Option<Self> {
        let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data");
        let budget = Duration::from_millis(500);
        let mut options = Self { parts: Vec::new(), data, budget, only: None, job: String::new() };
        let mut arguments = std::env::args().skip(1);
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--data" => options.data = arguments.next()?.into(),
                "--quick" => options.budget = Duration::from_millis(80),
                "--only" => options.only = Some(arguments.next()?),
                "--job" => options.job = arguments.next()?,
                part if FACTORY_PARTS.contains(&part) || OTHER_PARTS.contains(&part) => options.parts.push(argument),
                _ => return None,
            }
        }
        Some(options)
    }

    fn wants(&self, part: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|wanted| wanted == part)
    }

    fn real_data(&self, folder: &str, extensions: &[&str]) -> Vec<(String, PathBuf)> {
        let folder = self.data.join(folder);
        let files = data::files(&folder, extensions);
        if files.is_empty() {
            eprintln!("SKIPPED the parts that need .{} files in {}; see --data", extensions[0], folder.display());
        }
        files
    }
}

fn enter<'a, C: Codec<T> + 'a, T: PartialEq + Clone>(name: &'static str, value: &'a T) -> Enter<'a> {
    (name, Box::new(move || Entrant::new::<C, T>(value)))
}

/// bitcode, then us in each form given, then the other peers.
macro_rules! every_codec {
    ($value:expr $(, $ours:expr)*) => {
        vec![
            enter::<Bitcode, _>("bitcode", $value),
            enter::<Savegame<0>, _>(OURS, $value),
            $($ours,)*
            #[cfg(feature = "peers")]
            enter::<peers::Savefile, _>("savefile", $value),
            #[cfg(feature = "peers")]
            enter::<peers::Revision, _>("revision", $value),
            #[cfg(feature = "peers")]
            enter::<peers::Rkyv, _>("rkyv", $value),
            #[cfg(feature = "peers")]
            enter::<peers::Postcard, _>("postcard", $value),
        ]
    };
}

fn main() -> ExitCode {
    match Options::parse().ok_or_else(|| USAGE.to_owned()).and_then(|options| run(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), String> {
    let mut table = Table::default();
    if options.wants("players") {
        table.compare(options, "players", every_codec!(&generated::players()));
    }
    if options.wants("updates") {
        table.compare(options, "updates", every_codec!(&generated::updates()));
    }
    if options.wants("snapshot") {
        table.compare(options, "snapshot", every_codec!(&generated::snapshot()));
    }
    if options.wants("settings") {
        table.compare(options, "settings", every_codec!(&generated::settings()));
    }
    if options.wants("voxels") {
        for (name, path) in options.real_data("minecraft", &["mca"]) {
            table.compare(options, &format!("voxels {name}"), every_codec!(&voxels::read(&path)?));
        }
    }
    if FACTORY_PARTS.iter().any(|part| options.wants(part)) {
        factories(options, &mut table)?;
    }
    check_every_set(&mut table);
    if options.wants("arena") {
        arena::compare(options);
    }
    if options.wants("build-time") {
        build_time::compare(&mut table);
    }
    if options.only.is_none() {
        table.print_targets();
    }
    Ok(())
}

fn factories(options: &Options, table: &mut Table) -> Result<(), String> {
    let mut all = Vec::new();
    for (name, path) in options.real_data("factorio", &["json", "txt"]) {
        let blueprints = import::read(&path)?;
        if options.wants("factories") {
            let world = import::tiled(&blueprints, blueprints.iter().map(|plan| plan.entities.len()).sum());
            let arena = variants::in_arena(&world);
            let codecs = every_codec!(&world, enter::<Savegame<0>, _>(ARENA, &arena));
            table.compare(options, &format!("factory {name}"), codecs);
        }
        all.extend(blueprints.into_iter().filter(|plan| !plan.entities.is_empty()));
    }
    for codec in [OURS, ARENA] {
        if let Some(mean) = check_times(table, "factory", codec, [0.9, 1.1]) {
            table.target(&format!("factory, {codec}: size"), &mean[4..], 0.65);
        }
    }
    if !all.is_empty() && FACTORY_PARTS[1..].iter().any(|part| options.wants(part)) {
        tiled_worlds(options, table, &all);
    }
    Ok(())
}

fn tiled_worlds(options: &Options, table: &mut Table, blueprints: &[Blueprint]) {
    let world = import::tiled(blueprints, 1_000_000);
    let arena = variants::in_arena(&world);
    if options.wants("million") {
        let codecs = every_codec!(
            &world,
            enter::<Savegame<0>, _>(ARENA, &arena),
            enter::<Savegame<1>, _>(ONE_THREAD[0], &world),
            enter::<Savegame<1>, _>(ONE_THREAD[1], &arena)
        );
        table.compare(options, "million", codecs);
        ONE_THREAD.iter().for_each(|codec| _ = check_times(table, "million", codec, [0.8, 1.0]));
        [OURS, ARENA].iter().for_each(|codec| _ = check_times(table, "million", codec, [0.6, 0.8]));
    }
    if options.wants("old") {
        let one_of_each = import::tiled(blueprints, blueprints.iter().map(|plan| plan.entities.len()).sum());
        let ratios = [&one_of_each, &world].map(|world| old_file(options, world));
        table.target("old file to a current one: the factories together, a million", &ratios, 1.15);
    }
    if options.wants("capture") {
        large::capture(options, table, "Vec", &world);
        large::capture(options, table, "Arena", &arena);
        large::capture(options, table, "Parallel Vec", &variants::parallel(&world, world.entities.clone()));
        large::capture(options, table, "Parallel Arena", &variants::parallel(&world, arena.entities.clone()));
    }
    if options.wants("memory") {
        large::memory(table, "Vec", &world);
        large::memory(table, "Arena", &arena);
    }
    if options.wants("ten-million") {
        let huge = import::tiled(blueprints, 10_000_000);
        let growth = huge.entities.len() as f64 / world.entities.len() as f64;
        large::scaling(options, table, "Vec", [&world, &huge], growth);
        large::scaling(options, table, "Arena", [&arena, &variants::in_arena(&huge)], growth);
    }
}

fn old_file(options: &Options, world: &World) -> f64 {
    let updated = variants::updated(world);
    let files = [savegame::to_bytes(&updated).unwrap(), savegame::to_bytes(&variants::old(world)).unwrap()];
    let load = |file: &[u8]| savegame::from_bytes::<variants::World<Vec<variants::Updated>>>(file).unwrap();
    assert!(files.iter().all(|file| load(file) == updated));
    race(&mut files.each_ref().map(|file| timed(move || load(file))), options.budget)[1].ratio
}

fn check_times(table: &mut Table, sets: &str, codec: &str, [save, load]: [f64; 2]) -> Option<[f64; 5]> {
    let mean = table.mean(sets, codec)?;
    table.target(&format!("{sets}, {codec}: save fresh, reused"), &mean[..2], save);
    table.target(&format!("{sets}, {codec}: load fresh, reused"), &mean[2..4], load);
    Some(mean)
}

/// Each kind of data gets its worst case, over its files, our forms and the two versioned peers.
fn check_every_set(table: &mut Table) {
    for kind in ["players", "updates", "snapshot", "voxels", "factory", "million"] {
        let (mut worst, mut largest) = ([0f64; 4], 0f64);
        for ours in table.rows.iter().filter(|row| row.set.starts_with(kind) && [OURS, ARENA].contains(&row.codec)) {
            largest = largest.max(ours.size);
            let peers = table.rows.iter().filter(|row| ["savefile", "revision"].contains(&row.codec));
            for peer in peers.filter(|peer| peer.set == ours.set) {
                worst = std::array::from_fn(|job| worst[job].max(ours.times[job] / peer.times[job]));
            }
        }
        if worst != [0.0; 4] {
            table.target(&format!("{kind}: each job, to the faster of savefile and revision"), &worst, 1.0);
        }
        if largest > 0.0 && !["snapshot", "million"].contains(&kind) {
            table.target(&format!("{kind}: largest size"), &[largest], 1.0);
        }
    }
}
