//! What a save does not hold.

use savegame::{Arena, Compression, Load, LoadContext, Result, Save, Saver, Stage, Targeter};

fn uncompressed(value: &impl Save) -> Vec<u8> {
    Saver::new().compression(Compression::None).to_bytes(value).unwrap()
}

fn noise(count: usize) -> impl Iterator<Item = u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| random.u32(..))
}

#[test]
fn untargeted_objects_cost_no_bytes() {
    let overhead = |count| {
        let (arena, plain): (Arena<u32>, Vec<u32>) = (noise(count).collect(), noise(count).collect());
        uncompressed(&arena).len() - uncompressed(&plain).len()
    };
    // Only the width of a few lengths may grow. One bit for each object would be 2,500 bytes.
    assert!(overhead(20_000) <= overhead(10) + 16, "{} and {}", overhead(20_000), overhead(10));
}

#[test]
fn targeting_a_few_objects_adds_nothing_to_the_rest() {
    let cost = |count| {
        let arena: Arena<u32> = noise(count).collect();
        let size = |targets: &[Targeter<u32>]| uncompressed(&(&arena, targets)).len();
        size(&Vec::from_iter(arena.keys().take(5))) - size(&[])
    };
    assert!(cost(20_000).max(cost(10)) <= 5 * size_of::<Targeter<u32>>(), "{} and {}", cost(20_000), cost(10));
}

#[test]
fn work_can_be_queued_by_a_value_that_stores_nothing() {
    #[derive(Save)]
    struct Plain {
        rails: Vec<u8>,
    }
    #[derive(Save, Load)]
    struct Railway {
        rails: Vec<u8>,
        #[save(skip = |cx| queue_survey(cx)?)]
        length: u32,
    }
    fn queue_survey(cx: &mut LoadContext) -> Result<u32> {
        cx.defer::<Railway>(Stage::Helpers, |railway, _| {
            railway.length = railway.rails.iter().copied().map(u32::from).sum();
            Ok(())
        })?;
        Ok(0)
    }
    let plain = Plain { rails: vec![2, 3] };
    let railway: Railway = savegame_test_support::reload(&plain);
    assert_eq!(railway.length, 5);
    assert_eq!(savegame::digest(&railway).unwrap(), savegame::digest(&plain).unwrap());
}
