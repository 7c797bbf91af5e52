//! Compiles some families into one program, and runs it for each.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use savegame_generated::checks::FAILED;
use savegame_generated::generate::{family, source};

use super::Options;

/// A family's checks take well under a second.
const HANG: Duration = Duration::from_secs(120);

/// Whatever makes compiling cheaper. Without unwinding there is much less code.
const RUSTC_FLAGS: &str = "--edition=2024 --cap-lints=allow -Copt-level=0 -Cdebuginfo=0 -Cpanic=abort \
                           -Cdebug-assertions=off -Ccodegen-units=4 -Cembed-bitcode=no -Cstrip=symbols";

/// Calls `report` with the seed and the output of each family that fails.
pub fn run(seeds: &[u64], options: &Options, report: &dyn Fn(u64, String)) {
    let temporary = tempfile::tempdir().expect("there is a temporary folder");
    let folder = options.keep.as_deref().unwrap_or(temporary.path()).join(format!("{}-{}", seeds[0], seeds.len()));
    match (compile(seeds, options, &folder).expect("rustc runs"), seeds) {
        (None, _) => {
            for &seed in seeds {
                check(seed, options, &folder).expect("the program runs").into_iter().for_each(|it| report(seed, it));
            }
        }
        (Some(errors), &[seed]) => report(seed, format!("{FAILED}the family compiles\n{errors}")),
        (Some(errors), _) => {
            let (mut named, mut others): (Vec<_>, Vec<_>) =
                seeds.iter().partition(|seed| errors.contains(&format!("seed{seed}.rs")));
            if named.is_empty() {
                named = std::mem::take(&mut others);
            }
            let batches = named.chunks(1).chain([&others[..]]).filter(|seeds| !seeds.is_empty());
            batches.for_each(|seeds| run(seeds, options, report));
        }
    }
}

/// The compiler's errors, if there are any.
fn compile(seeds: &[u64], options: &Options, folder: &Path) -> io::Result<Option<String>> {
    fs::create_dir_all(folder)?;
    for &seed in seeds {
        fs::write(folder.join(format!("seed{seed}.rs")), source(&family(seed, options.dialect())))?;
    }
    fs::write(folder.join("main.rs"), main_source(seeds, options))?;

    let mut rustc = Command::new("rustc");
    rustc.arg(folder.join("main.rs")).arg("-o").arg(folder.join("checks")).args(RUSTC_FLAGS.split_whitespace());
    rustc.arg("-L").arg(format!("dependency={}", options.libraries.join("deps").display()));
    for name in ["savegame", "savegame_generated"] {
        rustc.arg("--extern").arg(format!("{name}={}", options.libraries.join(format!("lib{name}.rlib")).display()));
    }
    let output = rustc.output()?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
}

fn main_source(seeds: &[u64], options: &Options) -> String {
    let modules: String = seeds.iter().map(|seed| format!("mod seed{seed};\n")).collect();
    let families: String = seeds.iter().map(|seed| format!("seed{seed}::COMPILED, ")).collect();
    let switch = if options.released { "None" } else { "Some(|work| savegame::__private::without_batching(work))" };
    let dialect = format!("savegame_generated::generate::Dialect::{:?}", options.dialect());
    let call = format!("savegame_generated::checks::main(&[{families}], {dialect}, {switch})");
    format!("{modules}\nfn main() -> std::process::ExitCode {{\n    {call}\n}}\n")
}

/// The family's output, if it fails.
fn check(seed: u64, options: &Options, folder: &Path) -> io::Result<Option<String>> {
    let mut command = Command::new(folder.join("checks"));
    command.arg(seed.to_string());
    match (&options.write, &options.read) {
        (Some(saves), _) => command.arg("write").arg(saves),
        (_, Some(saves)) => command.arg("read").arg(saves),
        _ => command.arg("check"),
    };
    let log = folder.join(format!("seed{seed}.log"));
    let output = File::create(&log)?;
    let (mut child, start) = (command.stdout(output.try_clone()?).stderr(output).spawn()?, Instant::now());
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if start.elapsed() > HANG => child.kill()?,
            None => {}
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let output = fs::read_to_string(log)?;
    Ok(match status.code() {
        Some(0) => None,
        Some(1) => Some(output),
        _ => Some(format!("{output}{FAILED}nothing panics, aborts or hangs\n    {status}\n")),
    })
}
