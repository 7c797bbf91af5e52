//! Deep values and deep schemas, in a debug build on a small stack.

use std::collections::{BTreeMap, HashMap};

use savegame::ErrorKind::{LimitExceeded, Mismatch};
use savegame::{Arena, Limits, Load, Loader, Save, Saver};
use savegame_test_support::assert_mentions;
use savegame_test_support::raw::{Block, File, varint};

use crate::{on_small_stack, refused};

const LIMIT: usize = 256;

#[derive(Save, Load, PartialEq, Default)]
struct Link {
    next: Option<Box<Link>>,
}

/// The derived drop would recurse.
impl Drop for Link {
    fn drop(&mut self) {
        while let Some(mut next) = self.next.take() {
            self.next = next.next.take();
        }
    }
}

fn nest<T>(depth: usize, innermost: T, wrap: impl Fn(T) -> T) -> T {
    (1..depth).fold(innermost, |inner, _| wrap(inner))
}

fn chain(depth: usize) -> Link {
    nest(depth, Link::default(), |next| Link { next: Some(Box::new(next)) })
}

/// At the limit a value saves and loads. One deeper it does not save, nor load if it was saved anyway.
fn assert_limit_is_exact<T: Save + Load + PartialEq>(innermost: fn() -> T, wrap: fn(T) -> T) {
    on_small_stack(move || {
        let deepest = nest(LIMIT, innermost(), wrap);
        assert!(savegame::from_bytes::<T>(&savegame::to_bytes(&deepest).unwrap()).unwrap() == deepest);

        let too_deep = wrap(deepest);
        assert_eq!(savegame::to_bytes(&too_deep).unwrap_err().kind(), LimitExceeded);
        let raised = Limits::default().max_depth(LIMIT as u32 + 1);
        let bytes = Saver::new().limits(raised).to_bytes(&too_deep).unwrap();
        assert_mentions(&refused::<T>(&File::parse(&bytes), LimitExceeded), &["256 deep", "max_depth"]);
        assert!(Loader::new().limits(raised).from_bytes::<T>(&bytes).unwrap().0 == too_deep);
    });
}

#[test]
fn a_list_nests_right_up_to_the_limit() {
    assert_limit_is_exact(Link::default, |next| Link { next: Some(Box::new(next)) });
}

#[test]
fn a_scene_graph_with_history_nests_right_up_to_the_limit() {
    #[derive(Save, Load, PartialEq, Default)]
    #[removed(3, layer: u8)]
    #[migrate(4, health *= 10)]
    struct Node {
        name: String,
        position: [f32; 3],
        rotation: [f32; 4],
        #[until(2, name = "hp", ty = u8)]
        health: u32,
        #[since(2)]
        tags: Vec<String>,
        visible: bool,
        children: Vec<Node>,
    }
    assert_limit_is_exact(Node::default, |child| Node { children: vec![child], ..Node::default() });
}

#[test]
fn a_json_like_enum_nests_right_up_to_the_limit() {
    #[derive(Save, Load, PartialEq)]
    enum Json {
        Null,
        Number(f64),
        Text(String),
        List(Vec<Json>),
        Sorted(BTreeMap<String, Json>),
        Object(HashMap<String, Json>),
    }
    assert_limit_is_exact(|| Json::Number(1.0), |inner| Json::List(vec![inner, Json::Text("x".into())]));
    assert_limit_is_exact(|| Json::Null, |inner| Json::Sorted([("a".into(), inner)].into()));
    assert_limit_is_exact(|| Json::Null, |inner| Json::Object([("a".into(), inner), ("b".into(), Json::Null)].into()));
}

#[test]
fn octrees_and_arenas_nest_right_up_to_the_limit() {
    #[derive(Save, Load, PartialEq, Default)]
    struct Octree([Option<Box<Octree>>; 8]);
    #[derive(Save, Load, PartialEq, Default)]
    struct Bag(Arena<(u32, Bag)>);

    assert_limit_is_exact(Octree::default, |child| {
        Octree([Some(child.into()), None, None, None, None, None, None, None])
    });
    assert_limit_is_exact(Bag::default, |inner| Bag([(1, inner)].into_iter().collect()));
}

#[test]
fn transparent_types_count_towards_the_depth() {
    #[derive(Save, Load, PartialEq, Default)]
    #[save(transparent)]
    struct Nested(Vec<Nested>);
    assert_limit_is_exact(Nested::default, |inner| Nested(vec![inner]));
}

#[test]
fn a_boxed_chain_of_a_million_fails_when_saving_and_says_what_to_use() {
    on_small_stack(|| {
        let chain = chain(1_000_000);
        let error = savegame::to_bytes(&chain).unwrap_err();
        assert_mentions(&error, &["next.next", "`Targeter`", "`Arena`"]);
        assert!(error.to_string().len() < 500, "{error}");
        assert_eq!(savegame::digest(&chain).unwrap_err().kind(), LimitExceeded);
    });
}

#[test]
fn a_tiny_file_that_claims_a_million_levels_is_refused() {
    /// It drops a recursive field, so the rows are first walked without types.
    #[derive(Load)]
    #[removed(2, next)]
    struct Unlinked {}

    on_small_stack(|| {
        let file = File::of(&Link::default()).with_blocks([Block::new().constant(0, 1, 1_000_000, 1)]);
        refused::<Link>(&file, LimitExceeded);
        assert!(savegame::from_bytes::<Unlinked>(&savegame::to_bytes(&chain(LIMIT)).unwrap()).is_ok());
        refused::<Unlinked>(&file, LimitExceeded);
    });
}

/// `count` shapes, each made by `shape` from the number of the next, and then `u8`.
fn tower(count: u64, shape: impl Fn(&[u8]) -> Vec<u8>) -> File {
    let shapes = (1..=count).flat_map(|level| shape(&varint(if level == count { 1 } else { 32 + level })));
    File::new([32].into_iter().chain(shapes).collect(), Block::new())
}

#[test]
fn a_schema_nested_past_the_limit_is_refused() {
    on_small_stack(|| {
        let option = tower(50_000, |next| [&[0], next].concat());
        let record = tower(LIMIT as u64 + 1, |next| [b"\x06\x01\x01\x04next\x00", next, b"\x01A"].concat());
        for file in [option, record] {
            assert_mentions(&refused::<Link>(&file, LimitExceeded), &["max_depth"]);
        }
    });
}

#[test]
fn a_schema_that_explodes_when_expanded_is_refused() {
    on_small_stack(|| {
        let pairs = tower(64, |next| [&[4, 2], next, next].concat());
        assert_mentions(&refused::<u8>(&pairs, LimitExceeded), &["max_schema"]);
    });
}

#[test]
fn a_shape_that_holds_only_itself_is_refused() {
    #[derive(Save, Load)]
    struct Endless(Box<Endless>);

    on_small_stack(|| {
        let record = File::new(b"\x20\x06\x01\x01\x010\x00\x20\x01A".to_vec(), Block::new());
        refused::<Endless>(&record, LimitExceeded);
        refused::<((u8,),)>(&File::new(vec![32, 4, 1, 32], Block::new()), Mismatch);
    });
}

#[test]
fn the_untrusted_preset_is_shallower() {
    let bytes = savegame::to_bytes(&chain(65)).unwrap();
    let error = Loader::new().limits(Limits::untrusted()).from_bytes::<Link>(&bytes).err().unwrap();
    assert_mentions(&error, &["64 deep"]);
    assert!(savegame::from_bytes::<Link>(&bytes).is_ok());
}
