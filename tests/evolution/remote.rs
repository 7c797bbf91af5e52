//! Another crate's types, through adapters that spell out their fields.

use std::collections::BTreeMap;

use savegame::__private::without_batching;
use savegame::{Arena, Load, LoadContext, Loader, Result, Save, Targeter, from_bytes, to_bytes};
use savegame_test_support::{assert_round_trip, reload};

use crate::reload_with;

/// It knows nothing of saving.
mod engine {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Rect {
        pub w: f32,
        pub h: f32,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub enum Shape {
        Dot,
        Circle(u32),
        Boxed { rect: Rect, label: String },
    }

    #[derive(Debug, PartialEq)]
    pub struct Tree<T> {
        pub value: T,
        pub children: Vec<Tree<T>>,
    }

    #[derive(Debug, PartialEq)]
    pub struct Pair<T>(pub T, pub T);

    #[derive(Debug, PartialEq)]
    pub struct Meters(pub u32);

    #[derive(Debug, PartialEq)]
    pub struct Sprite {
        pub frame: u32,
        pub scale: u32,
        pub area: u32,
    }
}

use engine::{Meters, Pair, Rect, Shape, Sprite, Tree};

#[derive(Save, Load)]
#[save(remote = Rect)]
struct RectFields {
    w: f32,
    h: f32,
}

#[derive(Save, Load)]
#[save(remote = "engine::Shape")]
#[removed(2, Square(side: f32) => Boxed { rect: Rect { w: side, h: side }, label: "square".into() })]
enum ShapeFields {
    Dot,
    Circle(u32),
    Boxed {
        #[save(with = RectFields)]
        rect: Rect,
        label: String,
    },
}

#[derive(Save, Load)]
#[save(remote = Tree)]
struct TreeFields<T> {
    value: T,
    #[save(with = Vec<TreeFields<T>>)]
    children: Vec<Tree<T>>,
}

#[derive(Save, Load)]
#[save(remote = Pair<T>)]
struct PairFields<T>(T, T);

#[test]
fn they_nest_in_containers_with_and_without_batches() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Scene {
        #[save(with = Vec<ShapeFields>)]
        shapes: Vec<Shape>,
        #[save(with = BTreeMap<_, (Option<RectFields>, Box<RectFields>)>)]
        rooms: BTreeMap<u16, (Option<Rect>, Box<Rect>)>,
    }

    let rect = |n: u16| Rect { w: n.into(), h: 0.5 };
    let shape = |n: u16| match n % 3 {
        0 => Shape::Dot,
        1 => Shape::Circle(n.into()),
        _ => Shape::Boxed { rect: rect(n), label: n.to_string() },
    };
    let rooms = (0..600).map(|n| (n, ((n % 2 == 0).then(|| rect(n)), Box::new(rect(n + 1))))).collect();
    let scene = Scene { shapes: (0..600).map(shape).collect(), rooms };
    let bytes = to_bytes(&scene).unwrap();
    assert_eq!(from_bytes::<Scene>(&bytes).unwrap(), scene);
    assert_eq!(without_batching(|| from_bytes::<Scene>(&bytes)).unwrap(), scene);
    assert_eq!(without_batching(|| savegame::digest(&scene)).unwrap(), savegame::digest(&scene).unwrap());
}

#[test]
fn generic_ones_hold_themselves_and_go_in_generic_types() {
    mod same_name {
        #[derive(savegame::Save, savegame::Load)]
        #[save(remote = super::Pair)]
        pub struct Pair<T>(T, T);
    }

    #[derive(Save, Load, Debug, PartialEq)]
    struct Forest<T, U> {
        #[save(with = Option<TreeFields<T>>)]
        tree: Option<Tree<T>>,
        #[save(with = PairFields<String>)]
        names: Pair<String>,
        #[save(with = same_name::Pair<U>)]
        ends: Pair<U>,
    }

    let tree = Tree { value: 1u8, children: vec![Tree { value: 2, children: vec![] }] };
    assert_round_trip(&Forest { tree: Some(tree), names: Pair("a".into(), "b".into()), ends: Pair(3i64, 4) });
}

#[test]
fn they_have_a_history_and_hooks_that_build_the_other_crates_type() {
    #[derive(Save)]
    enum OldShape {
        Square(f32),
        Circle(u32),
    }

    #[derive(Save, Load)]
    struct Frame(u8);

    #[derive(Save, Load)]
    #[save(remote = Sprite, on_load = SpriteFields::measure)]
    #[until(2, ty = Frame, convert = |old| Self { frame: old.0.into(), scale: 0, area: 0 })]
    #[migrate(4, frame += 100)]
    struct SpriteFields {
        frame: u32,
        #[since(3, default = frame * 2)]
        scale: u32,
        #[save(skip)]
        area: u32,
    }

    impl SpriteFields {
        fn measure(sprite: &mut Sprite, _: &mut LoadContext) -> Result<()> {
            sprite.area = sprite.scale * sprite.scale;
            Ok(())
        }
    }

    #[derive(Save, Load)]
    #[save(remote = Meters, transparent)]
    struct MetersFields(u32);

    #[derive(Save)]
    struct Old(Vec<OldShape>, Frame, u32);

    #[derive(Save, Load, Debug, PartialEq)]
    struct New(
        #[save(with = Vec<ShapeFields>)] Vec<Shape>,
        #[save(with = SpriteFields)] Sprite,
        #[save(with = MetersFields)] Meters,
    );

    let old = Old(vec![OldShape::Square(2.0), OldShape::Circle(3)], Frame(4), 5);
    let (new, report) = reload_with::<New>(Loader::new(), &old);
    let square = Shape::Boxed { rect: Rect { w: 2.0, h: 2.0 }, label: "square".into() };
    assert_eq!(new, New(vec![square, Shape::Circle(3)], Sprite { frame: 104, scale: 8, area: 64 }, Meters(5)));
    assert_eq!(
        report.to_string(),
        "migrated ShapeFields from version 1 to 2\nmigrated SpriteFields from version 1 to 4\n"
    );
    assert_round_trip(&new);
}

#[test]
fn two_adapters_of_one_type_keep_their_own_shapes() {
    #[derive(Save, Load)]
    #[save(remote = Rect)]
    struct Width {
        w: f32,
        #[save(skip = w)]
        h: f32,
    }

    #[derive(Save, Load)]
    struct Both(#[save(with = RectFields)] Rect, #[save(with = Width)] Rect);

    let rect = Rect { w: 1.0, h: 2.0 };
    let Both(whole, square) = reload(&Both(rect.clone(), rect.clone()));
    assert_eq!((whole, square), (rect, Rect { w: 1.0, h: 1.0 }));
}

#[test]
fn references_inside_are_remapped() {
    #[derive(Save, Load)]
    struct Post(#[save(with = Option<PairFields<Targeter<Post>>>)] Option<Pair<Targeter<Post>>>);

    let (mut world, mut blueprint) = (Arena::new(), Arena::new());
    world.insert(Post(None));
    let first = blueprint.insert(Post(None));
    blueprint.insert(Post(Some(Pair(first, first))));
    world.append(reload::<Arena<Post>>(&blueprint));
    let (handles, posts): (Vec<_>, Vec<_>) = world.iter().unzip();
    assert_eq!(posts[2].0, Some(Pair(handles[1], handles[1])));
}
