//! Each file under `cases` must fail to compile with exactly the errors beside it.
//!
//! `TRYBUILD=overwrite cargo test --test ui` rewrites those snapshots.

use std::fs;
use std::path::Path;

#[test]
fn every_misuse_is_refused_with_its_advice() {
    trybuild::TestCases::new().compile_fail("cases/**/*.rs");
}

/// std's source is absent on some machines, and a list of impls changes with every feature.
#[test]
fn no_snapshot_depends_on_the_machine_or_the_features() {
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")];
    let mut snapshots = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "stderr") {
            let text = fs::read_to_string(&path).unwrap();
            for unstable in ["$RUST", "$CARGO", "other types implement", "$N others"] {
                assert!(!text.contains(unstable), "{} holds `{unstable}`", path.display());
            }
            snapshots += 1;
        }
    }
    assert_ne!(snapshots, 0);
}
