//! What a folder saves, its loader's limits accept.

use savegame::storage::SimulatedDisk;
use savegame::{ErrorKind, Limits, Load, Loader, Save};
use savegame_test_support::assert_mentions;

use crate::common::*;

#[derive(Save, Load)]
struct Nest {
    inner: Option<Box<Nest>>,
    bytes: Vec<u8>,
}

fn nest(depth: u32) -> Nest {
    Nest { inner: (depth > 1).then(|| Box::new(nest(depth - 1))), bytes: vec![1; 1000] }
}

#[test]
fn a_save_over_any_of_the_loaders_limits_is_refused_until_that_is_raised() {
    let limits = Limits::default();
    for tight in [limits.max_depth(5), limits.max_bytes(5000), limits.max_memory(50_000), limits.max_header(500)] {
        let disk = SimulatedDisk::new();
        let mut slots = open(&disk).loader(Loader::new().limits(tight));
        slots.save("hero", &nest(1), details()).unwrap();
        let (before, large) = (files(&disk), details().thumbnail([0; 600]));

        let _running = slots.start_load::<Nest>("hero");
        let in_background = slots.start_save("hero", &nest(20), large.clone()).and_then(|task| task.wait());
        for refused in [in_background, slots.autosave(&nest(20), large.clone())] {
            let error = refused.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::LimitExceeded, "{tight:?}");
            assert_mentions(&error, &["both the saver and the loader"]);
        }
        assert_eq!(files(&disk), before);

        *slots.loader_mut() = Loader::new();
        slots.save("hero", &nest(20), large).unwrap();
        assert!(slots.load::<Nest>("hero").unwrap().recovered.is_none());
    }
}
