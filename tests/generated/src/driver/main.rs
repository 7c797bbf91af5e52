//! Prints families, compiles them in batches, and runs each one's checks. `tests/generated/run` starts it.

mod batch;
mod tally;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;
use savegame_generated::checks::FAILED;
use savegame_generated::generate::{Dialect, family, source};

/// More families to a crate share more instances of generic code, and take more memory.
const LARGEST_BATCH: usize = 64;

/// Only this many failures are printed with their source.
const MOST_SOURCES: usize = 10;

#[derive(Parser)]
#[command(name = "tests/generated/run")]
struct Options {
    /// How many families to check.
    count: u64,
    /// The seed of the first. The others follow it.
    first_seed: u64,
    /// The folder that cargo built this program and the library in.
    #[arg(long)]
    libraries: PathBuf,
    /// Whether that library is 0.1.0, which has no switch for batching.
    #[arg(long)]
    released: bool,
    /// Which families to make.
    #[arg(long, value_enum)]
    dialect: Option<Dialect>,
    /// Only stores the families' saves in this folder.
    #[arg(long, conflicts_with = "read")]
    write: Option<PathBuf>,
    /// Only checks the saves that are stored in this folder.
    #[arg(long)]
    read: Option<PathBuf>,
    /// Keeps the sources and the programs in this folder.
    #[arg(long)]
    keep: Option<PathBuf>,
    /// How many batches to work on at once. The default is one for each core.
    #[arg(long)]
    jobs: Option<usize>,
}

impl Options {
    fn dialect(&self) -> Dialect {
        self.dialect.unwrap_or(if self.released { Dialect::Released } else { Dialect::Today })
    }
}

/// The seeds that failed each check.
#[derive(Default)]
struct Failures {
    seeds: BTreeMap<String, Vec<u64>>,
    families: usize,
}

impl Failures {
    fn add(&mut self, seed: u64, output: &str, options: &Options) {
        self.families += 1;
        println!("\n==== Seed {seed}\n{}", output.trim_end());
        if self.families <= MOST_SOURCES {
            println!("{}", source(&family(seed, options.dialect())));
        }
        for check in output.lines().filter_map(|line| line.strip_prefix(FAILED)) {
            self.seeds.entry(check.to_owned()).or_default().push(seed);
        }
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let seeds: Vec<_> = (options.first_seed..).take(options.count as usize).collect();
    let jobs = options.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let batch_count = seeds.len().div_ceil(LARGEST_BATCH).next_multiple_of(jobs).max(1);
    let batches = Mutex::new(seeds.chunks(seeds.len().div_ceil(batch_count).max(1)));
    let next_batch = || batches.lock().expect("no job panics").next();

    let failures = Mutex::new(Failures::default());
    let report = |seed, output: String| failures.lock().expect("no job panics").add(seed, &output, &options);
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some(seeds) = next_batch() {
                    batch::run(seeds, &options, &report);
                    eprintln!("done with seeds {} to {}", seeds[0], seeds[seeds.len() - 1]);
                }
            });
        }
    });

    if options.write.is_none() && options.read.is_none() && seeds.len() > 1 {
        tally::print(seeds.iter().map(|&seed| family(seed, options.dialect())));
    }
    let Failures { seeds: by_check, families } = failures.into_inner().expect("no job panics");
    println!("\n{} of {} families passed, from seed {}", seeds.len() - families, seeds.len(), options.first_seed);
    for (check, mut seeds) in by_check {
        seeds.sort_unstable();
        println!("{:5} failed \"{check}\": {:?}", seeds.len(), &seeds[..seeds.len().min(12)]);
    }
    if families > 0 {
        println!("To run one alone, repeat the command with a count of 1 and its seed.");
    }
    ExitCode::from(u8::from(families > 0))
}
