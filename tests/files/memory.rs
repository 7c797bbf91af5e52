//! Memory, as an allocator counts it: huge claims cost nothing, and no load exceeds its limit.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use savegame::ErrorKind::{self, Damaged, LimitExceeded};
use savegame::{Arena, As, Compression, Limits, Load, Loader, Save, Saver};
use savegame_test_support::assert_mentions;
use savegame_test_support::counting::{measure, process_peak};
use savegame_test_support::raw::{Block, File, Frame, LAST_BLOCK, SCHEMA, ZSTD, sized, varint, zstd_bomb};

use crate::refused;

/// Enough for a small schema's plan and for an error's message.
const NEXT_TO_NOTHING: u64 = 16 << 10;

const MOST: u64 = u32::MAX as u64;

#[track_caller]
fn assert_refused_at_once<T: Load>(file: &File, kind: ErrorKind) {
    assert!(file.to_bytes().len() < 2000);
    let (_, usage) = measure(|| refused::<T>(file, kind));
    assert!(usage.peak < NEXT_TO_NOTHING, "refusing took {} bytes", usage.peak);
}

/// A `T` that claims this length, and has no elements.
fn claiming<T: Save + Default>(len: u64) -> File {
    File::of(&T::default()).with_blocks([Block::new().numbers(0, 4, &[len])])
}

#[test]
fn a_huge_length_is_refused_before_allocating() {
    fn assert_both<T: Save + Load + Default>() {
        assert_refused_at_once::<T>(&claiming::<T>(MOST), LimitExceeded);
        // This one is within the limit, but the file is too small to hold it.
        assert_refused_at_once::<T>(&claiming::<T>(10_000_000), Damaged);
    }
    assert_both::<Vec<u64>>();
    assert_both::<Vec<String>>();
    assert_both::<Box<[(u8, u8)]>>();
    assert_both::<VecDeque<u16>>();
    assert_both::<LinkedList<u16>>();
    assert_both::<HashMap<u32, u32>>();
    assert_both::<BTreeSet<u32>>();
    assert_both::<indexmap::IndexMap<u32, u32>>();
    assert_both::<smallvec::SmallVec<[u32; 4]>>();
    assert_both::<Arena<u8>>();
}

#[test]
fn endless_elements_without_size_are_refused() {
    #[derive(Save, Load)]
    struct Marker;

    assert_refused_at_once::<Vec<()>>(&claiming::<Vec<()>>(MOST), LimitExceeded);
    assert_refused_at_once::<Vec<Marker>>(&claiming::<Vec<Marker>>(MOST), LimitExceeded);
    assert_refused_at_once::<HashSet<()>>(&claiming::<HashSet<()>>(MOST), LimitExceeded);
    // A length has 32 bits, so 2^60 takes two levels.
    let nested = Block::new().numbers(0, 4, &[1 << 30]).constant(1, 4, 1 << 30, 1 << 30);
    assert_refused_at_once::<Vec<Vec<()>>>(&File::of(&vec![vec![()]]).with_blocks([nested]), LimitExceeded);
}

#[test]
fn a_constant_column_of_2_to_the_60_rows_is_refused_whatever_its_block_claims() {
    let file = |rows, claimed| {
        File::of(&vec![0u8]).with_blocks([Block::new().numbers(0, 4, &[MOST]).chunk(1, rows, claimed, &[1, 7])])
    };
    assert_refused_at_once::<Vec<u8>>(&file(1 << 60, 1 << 60), LimitExceeded);
    assert_refused_at_once::<Vec<u8>>(&file(1 << 60, 100), Damaged);
    assert_refused_at_once::<Vec<u8>>(&file(MOST, 100), Damaged);
}

#[test]
fn sizes_are_summed_over_blocks_without_overflowing() {
    for (rows, count) in [(1 << 26, 40), (1 << 63, 2)] {
        let blocks = vec![Block::new().constant(1, 1, rows, 7); count];
        assert_refused_at_once::<Vec<u8>>(&File::of(&vec![0u8]).with_blocks(blocks), LimitExceeded);
    }
}

#[test]
fn one_string_repeated_counts_each_time() {
    let file = |block: Block| File::of(&vec![""]).with_blocks([block]);
    let honest = file(Block::new().numbers(0, 4, &[1 << 22]).repeated(1, 1 << 22, &[b'x'; 1000]));
    assert_refused_at_once::<Vec<String>>(&honest, LimitExceeded);

    let mut lying = file(Block::new().numbers(0, 4, &[200]).repeated(1, 200, &[b'x'; 1000]));
    lying.last_block().raw_size = 4 + 4 * 200 + 1000;
    assert_refused_at_once::<Vec<String>>(&lying, Damaged);
}

#[derive(Save, Default)]
struct OldCell {
    kept: u8,
    junk: u8,
}

#[derive(Load)]
#[removed(2, junk)]
struct Cell {
    kept: u8,
}

#[test]
fn skipped_columns_count_too() {
    let file = |rows, claimed| {
        File::of(&OldCell::default()).with_blocks([Block::new().numbers(0, 1, &[5]).chunk(1, rows, claimed, &[1, 7])])
    };
    assert_eq!(savegame::from_bytes::<Cell>(&file(1, 1).to_bytes()).unwrap().kept, 5);
    assert_refused_at_once::<Cell>(&file(MOST, MOST), LimitExceeded);
    assert_refused_at_once::<Cell>(&file(MOST, 1), Damaged);
}

#[test]
fn huge_headers_and_schemas_are_refused_before_allocating() {
    let mut inflating = File::of(&7u8);
    *inflating.schema() = Frame { size: 1 << 40, ..Frame::new(SCHEMA | ZSTD, 0, zstd_bomb(1, 17)) };
    assert_refused_at_once::<u8>(&inflating, LimitExceeded);
    for (shape, count, kind) in
        [(&[4][..], MOST, LimitExceeded), (&[4], 200_000, Damaged), (&[6, 1, 0], MOST, LimitExceeded)]
    {
        assert_refused_at_once::<u8>(&File::new([&[32], shape, &varint(count)].concat(), Block::new()), kind);
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.sav");
    for len in [15 << 20, 1 << 40, u64::MAX] {
        std::fs::write(&path, [&File::of(&7u8).to_bytes()[..9], &varint(len), &[0; 100]].concat()).unwrap();
        let (error, usage) = measure(|| Loader::new().header(&path).unwrap_err());
        assert!(error.kind() == Damaged && usage.peak < NEXT_TO_NOTHING, "{error}: {usage:?}");
    }
}

#[test]
fn a_huge_file_is_refused_without_being_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    savegame::save(file.path(), &7u8).unwrap();
    std::fs::File::options().write(true).open(file.path()).unwrap().set_len(1 << 30).unwrap();
    let (error, usage) = measure(|| Loader::new().limits(Limits::untrusted()).load::<u8>(file.path()).unwrap_err());
    assert!(error.kind() == LimitExceeded && usage.peak < NEXT_TO_NOTHING, "{error}: {usage:?}");
}

#[test]
fn a_block_that_inflates_past_its_stated_size_is_refused_in_bounded_memory() {
    let mut file = File::of(&vec![0u8; 1000]);
    let honest = file.last_block().clone();
    for (size, window_log) in [(honest.size, 17), (honest.size, 30), (1 << 30, 17)] {
        *file.last_block() =
            Frame { size, ..Frame::new(LAST_BLOCK | ZSTD, honest.raw_size, zstd_bomb(400, window_log)) };
        assert_refused_at_once::<Vec<u8>>(&file, Damaged);
    }
}

#[test]
fn a_block_that_inflates_to_another_size_than_it_states_is_refused() {
    let bytes = Saver::new().packing(false).to_bytes(&vec![0u8; 1000]).unwrap();
    for change in [-1, 1] {
        let mut file = File::parse(&bytes);
        file.last_block().size = file.last_block().size.strict_add_signed(change);
        assert_mentions(&refused::<Vec<u8>>(&file, Damaged), &["not the size that it claims"]);
    }
}

#[test]
fn the_compression_ratio_is_not_limited() {
    let grid = vec![3u8; 8 << 20];
    let bytes = savegame::to_bytes(&grid).unwrap();
    assert!(bytes.len() < 1000);
    assert!(Loader::new().limits(Limits::untrusted()).from_bytes::<Vec<u8>>(&bytes).unwrap().0 == grid);
}

#[derive(Save, Default)]
struct OldTree {
    left: Option<Box<OldTree>>,
    right: Option<Box<OldTree>>,
    names: Vec<String>,
}

/// Its rows have to be rearranged.
#[derive(Load)]
#[allow(dead_code, reason = "only its cost matters")]
struct Tree {
    names: Vec<String>,
    right: Option<Box<Tree>>,
    left: Option<Box<Tree>>,
}

#[test]
fn dropped_values_that_take_no_bytes_cannot_make_a_load_endless() {
    #[derive(Load)]
    #[removed(2, junk, next)]
    struct Emptied {}

    // Shape 32 is `{ junk: shape 34, next: Option<Self> }`.
    let schema = |junk: &[u8]| [b"\x20\x06\x01\x02\x04junk\x04next\x00\x22\x21\x01A\x00\x20", junk].concat();
    let array = |len: u64, element: u8| [&[3][..], &varint(len), &[element]].concat();
    let empty_arrays = File::new(schema(&[array(MOST, 35), array(MOST, 36), array(0, 1)].concat()), Block::new());
    let wide_tuple = [array(200_000, 35), vec![4], varint(50_000), vec![1, 1], vec![36; 49_998], vec![4, 0]].concat();
    let wide = File::new(schema(&wide_tuple), Block::new().constant(0, 1, 200_000, 1).constant(1, 1, 200_000, 1));
    for file in [empty_arrays, wide] {
        let error =
            Loader::new().limits(Limits::default().max_memory(16 << 20)).from_bytes::<Emptied>(&file.to_bytes());
        assert_eq!(error.err().unwrap().kind(), LimitExceeded);
    }
}

#[test]
fn the_plan_of_any_schema_takes_at_most_eight_times_the_schema_limit() {
    const LIMIT: u64 = 256 << 10;
    let parts = LIMIT / 64;
    let node = |id: u64, next: u64| {
        let (node, option) = (b"\x06\x01\x03\x04left\x05right\x05names\x00", varint(id + 1));
        [&node[..], &option, &option, &[33], &sized(b"Tree"), &[0], &varint(next)].concat()
    };
    // A recursive type, unrolled into a tree of places that just fits.
    let unrolled = (0..8).flat_map(|level| node(34 + 2 * level, 34 + 2 * (level + 1).min(7)));
    let schemas = [
        [34, 4, 0, 1, 14].into_iter().chain(unrolled).collect(),
        [vec![32, 4], varint(parts / 2 - 2), vec![1; parts as usize / 2 - 2]].concat(),
        [vec![32, 4], varint(parts - 4), vec![33; parts as usize - 4], vec![4, 0]].concat(),
        [vec![32], [0, 32].repeat(parts as usize / 3)].concat(),
        [&[32, 6, 1, 0, 0][..], &sized(&vec![b'x'; LIMIT as usize - 10])].concat(),
    ];
    for schema in schemas {
        let bytes = File::new(schema, Block::new()).to_bytes();
        let mut loader = Loader::new().limits(Limits::default().max_schema(LIMIT));
        let (error, usage) = measure(|| loader.from_bytes::<Tree>(&bytes).err().unwrap());
        assert!(error.kind() != LimitExceeded && usage.peak < 8 * LIMIT, "{error}: {usage:?}");
    }
}

/// Loads under limits that rise by a fifth each time, and holds each attempt to its limit.
#[track_caller]
fn assert_within_every_limit<T: Load>(bytes: &[u8]) {
    let mut limit = 64 << 10;
    loop {
        let mut loader = Loader::new().threads(1).limits(Limits::default().max_memory(limit));
        let (loaded, usage) = measure(|| loader.from_bytes::<T>(bytes).map(drop));
        assert!(usage.peak <= limit + NEXT_TO_NOTHING, "{} bytes were taken under a limit of {limit}", usage.peak);
        match loaded {
            Ok(()) => return assert!(limit < 16 * usage.peak, "{} bytes needed a limit of {limit}", usage.peak),
            Err(error) => assert_mentions(&error, &["max_memory"]),
        }
        limit += limit / 5;
    }
}

#[track_caller]
fn assert_many_within_every_limit<T: Load>(count: usize, sample: impl Save + Clone) {
    assert_within_every_limit::<Vec<T>>(&savegame::to_bytes(&vec![sample; count]).unwrap());
}

#[test]
fn strings_stay_within_the_limit() {
    assert_many_within_every_limit::<String>(20_000, "");
    assert_many_within_every_limit::<Box<str>>(20_000, "a");
    assert_many_within_every_limit::<Rc<str>>(20_000, "a");
    assert_many_within_every_limit::<Arc<str>>(20_000, "");
    assert_many_within_every_limit::<String>(1, "x".repeat(300_000));
    let names: Vec<String> = (0..20_000).map(|n| (n % 9000).to_string()).collect();
    assert_within_every_limit::<Vec<Box<str>>>(&savegame::to_bytes(&names).unwrap());
}

#[test]
fn the_costliest_chunks_to_unpack_stay_within_the_limit() {
    const ROWS: u64 = 40_000;
    // Zeros in which every row is marked, as offsets with a packed plane, so that each buffer is used.
    let zeros = |rows: u64| {
        let plane = [&[0xff, 4][..], &(rows as u16).to_le_bytes(), &[10], &vec![0; rows as usize / 8]].concat();
        [vec![4, 0], vec![0xff; rows as usize / 8], vec![2, 0, 0, 1, 1], sized(&plane)].concat()
    };
    let dictionary = |rows: u64| [vec![1], varint(rows), zeros(rows), zeros(rows)].concat();
    let file = |block: Block| File::of(&(vec![""], 7u8)).with_blocks([block.numbers(2, 1, &[7])]);
    let strings = file(Block::new().numbers(0, 4, &[ROWS]).chunk(1, ROWS, 4 * ROWS, &dictionary(ROWS)));
    assert_within_every_limit::<(Vec<Empty>, u8)>(&strings.to_bytes());
    let bytes = Block::new().numbers(0, 4, &[ROWS]).chunk(1, ROWS, ROWS, &zeros(ROWS));
    assert_within_every_limit::<Vec<u8>>(&File::of(&vec![0u8]).with_blocks([bytes]).to_bytes());
}

/// A string that takes a single byte once it is loaded, which leaves the buffers no slack to hide in.
#[derive(Load)]
#[save(with = As<String>)]
struct Empty(#[allow(dead_code)] u8);

impl From<String> for Empty {
    fn from(_: String) -> Self {
        Self(0)
    }
}

#[test]
fn small_collections_stay_within_the_limit() {
    type Large = [u64; 20];
    let (entry, large) = (BTreeMap::from([(1u8, 2u8)]), BTreeMap::from([(1u8, None::<Large>)]));
    assert_many_within_every_limit::<BTreeMap<u8, u8>>(5000, &entry);
    assert_many_within_every_limit::<HashMap<u8, u8>>(5000, &entry);
    assert_many_within_every_limit::<indexmap::IndexMap<u8, u8>>(5000, &entry);
    assert_many_within_every_limit::<BTreeMap<u8, Option<Large>>>(1000, &large);
    assert_many_within_every_limit::<HashMap<u8, Option<Large>>>(1000, &large);
    assert_many_within_every_limit::<LinkedList<u8>>(100, vec![1u8; 200]);
    assert_many_within_every_limit::<Box<Option<Large>>>(5000, None::<Large>);
    assert_many_within_every_limit::<Box<[Option<Large>; 3]>>(1000, [None::<Large>; 3]);
}

#[test]
fn large_collections_stay_within_the_limit() {
    // One more than a hash table of 16,384 buckets holds.
    let entries: BTreeMap<u16, Option<[u64; 20]>> = (0..14_337).map(|key| (key, None)).collect();
    let bytes = savegame::to_bytes(&entries).unwrap();
    assert_within_every_limit::<HashMap<u16, Option<[u64; 20]>>>(&bytes);
    assert_within_every_limit::<BTreeMap<u16, Option<[u64; 20]>>>(&bytes);

    let mut emptied: Arena<u8> = (0..33_000).map(|_| 0).collect();
    emptied.clear();
    assert_within_every_limit::<Arena<u8>>(&savegame::to_bytes(&emptied).unwrap());
}

#[test]
fn shared_objects_stay_within_the_limit() {
    #[derive(Save, Load)]
    struct Node(Vec<Box<str>>, #[target] RefCell<Weak<Node>>);

    for (count, strings) in [(4100, 0), (3, 20_000)] {
        let node = |_| Rc::new(Node(vec!["".into(); strings], RefCell::default()));
        let nodes: Vec<_> = (0..count).map(node).collect();
        nodes.windows(2).for_each(|pair| _ = pair[0].1.replace(Rc::downgrade(&pair[1])));
        assert_within_every_limit::<Vec<Rc<Node>>>(&savegame::to_bytes(&nodes).unwrap());
    }
    let bytes: Vec<_> = (0..4100).map(|_| Rc::new(0u8)).collect();
    assert_within_every_limit::<Vec<Rc<u8>>>(&savegame::to_bytes(&bytes).unwrap());
}

#[test]
fn elements_that_are_not_stored_stay_within_the_limit() {
    #[derive(Save, Load, Clone, Default)]
    #[allow(dead_code, reason = "only its cost matters")]
    struct Cache(#[save(skip)] [u64; 30]);
    assert_many_within_every_limit::<Cache>(4200, Cache::default());
}

#[test]
fn fields_read_in_another_order_stay_within_the_limit() {
    #[derive(Save)]
    struct Old {
        first: Vec<String>,
        second: u8,
    }
    #[derive(Load)]
    #[allow(dead_code, reason = "only its cost matters")]
    struct New {
        second: u8,
        first: Vec<Box<str>>,
    }

    // Every block of `first` waits until `second` has arrived.
    let text = [b'x'; 5000];
    let mut blocks = vec![Block::new().numbers(0, 4, &[200])];
    blocks.extend((0..200).map(|_| Block::new().strings(1, &[&text])));
    blocks.push(Block::new().numbers(2, 1, &[7]));
    assert_within_every_limit::<New>(&File::of(&Old { first: Vec::new(), second: 0 }).with_blocks(blocks).to_bytes());

    let leaf = || Some(Box::new(OldTree { names: vec!["x".repeat(200); 1100], ..OldTree::default() }));
    let tree = OldTree { left: leaf(), right: leaf(), names: vec![String::new(); 5000] };
    assert_within_every_limit::<Tree>(&savegame::to_bytes(&tree).unwrap());
}

/// The count is of the whole process, so the test runs itself again, alone.
#[test]
fn threads_stay_within_the_limit() {
    if std::env::var_os("ALONE").is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            alone.args(["--exact", "memory::threads_stay_within_the_limit"]).env("ALONE", "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let mut saver = Saver::new().packing(false).compression(Compression::Zstd(-5));
    let bytes = saver.to_bytes(&vec![vec![7u8; 1 << 20]; 24]).unwrap();
    let mut peaks = Vec::new();
    for limit in [40, 100, 500].map(|mib| mib << 20) {
        let mut loader = Loader::new().threads(64).limits(Limits::default().max_memory(limit));
        let (loaded, peak) = process_peak(|| loader.from_bytes::<Vec<Vec<u8>>>(&bytes).is_ok());
        assert!(peak <= limit, "{peak} bytes were taken under a limit of {limit}");
        peaks.extend(loaded.then_some(peak));
    }
    assert!(peaks[0] < peaks[peaks.len() - 1], "a higher limit should allow more threads: {peaks:?}");
}
