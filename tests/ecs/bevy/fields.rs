//! Bevy's own types as plain fields. Their digests pin the stored forms, and may never change.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId, Reader};
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetPath, AssetPlugin, AssetServer, Assets, Handle, LoadContext, LoadedFolder,
    LoadedUntypedAsset, UnapprovedPathMode, uuid_handle,
};
use bevy_color::*;
use bevy_curve::{EaseFunction, JumpAt};
use bevy_math::*;
use bevy_reflect::TypePath;
use bevy_shape::*;
use bevy_time::{Stopwatch, Timer, TimerMode};
use savegame::inspect::SaveFile;
use savegame::{Error, ErrorKind, Limits, Load, Loader, Result, Save};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

/// Checks the value alone and in a batch, and pins its stored form.
#[track_caller]
fn assert_stored<T: Save + Load + Clone + PartialEq + Debug>(value: T, digest: u128) {
    assert_round_trip(&value);
    assert_round_trip(&vec![value.clone(); 40]);
    assert_eq!(format!("{:#x}", savegame::digest(&value).unwrap()), format!("{digest:#x}"));
}

#[track_caller]
fn assert_error(error: &Error, kind: ErrorKind, parts: &[&str]) {
    assert_eq!(error.kind(), kind, "{error}");
    assert_mentions(error, parts);
}

#[test]
fn a_timer_keeps_every_state_that_its_methods_reach() {
    const NANOS: fn(u64) -> Duration = Duration::from_nanos;
    let steps: [fn(&mut Timer); 14] = [
        |timer| _ = timer.tick(Duration::ZERO),
        |timer| _ = timer.tick(NANOS(1)),
        |timer| _ = timer.tick(NANOS(7)),
        |timer| _ = timer.tick(NANOS(3 << 32)),
        |timer| _ = timer.tick(Duration::MAX),
        |timer| timer.set_elapsed(NANOS(5)),
        |timer| timer.set_duration(Duration::ZERO),
        |timer| timer.set_duration(NANOS(3)),
        |timer| timer.set_duration(Duration::MAX),
        |timer| timer.set_mode(TimerMode::Once),
        |timer| timer.set_mode(TimerMode::Repeating),
        Timer::pause,
        Timer::unpause,
        Timer::reset,
    ];
    let mut timers = vec![Timer::default()];
    let mut seen = HashSet::new();
    for _ in 0..5 {
        for (mut timer, step) in timers.clone().iter().flat_map(|timer| steps.map(|step| (timer.clone(), step))) {
            step(&mut timer);
            if seen.insert(format!("{timer:?}")) {
                timers.push(timer);
            }
        }
    }
    let kind = |timer: &Timer| (timer.mode(), timer.is_paused(), timer.is_finished(), timer.just_finished());
    assert_eq!(timers.iter().map(kind).collect::<HashSet<_>>().len(), 12);
    assert_round_trip(&timers);
}

#[test]
fn timers_and_stopwatches_keep_their_stored_form() {
    let mut timer = Timer::new(Duration::from_millis(1500), TimerMode::Repeating);
    timer.tick(Duration::from_secs(5));
    let mut watch = Stopwatch::new();
    watch.tick(Duration::from_millis(2250));
    let running = watch.clone();
    watch.pause();
    assert_stored((timer, watch, running, TimerMode::Once), 0x38dbca93f1bfe21c68764c3a5d276622);
}

#[test]
fn a_timer_that_cannot_be_is_refused() {
    #[derive(Save)]
    struct Edited {
        duration: Duration,
        mode: TimerMode,
        elapsed: Duration,
        paused: bool,
        finished: bool,
        times_finished_this_tick: u32,
    }
    let (duration, elapsed, mode) = (Duration::ZERO, Duration::MAX, TimerMode::Once);
    let edited =
        |finished| Edited { duration, mode, elapsed, paused: true, finished, times_finished_this_tick: u32::MAX };
    assert_eq!(reload::<Timer>(&edited(true)).times_finished_this_tick(), u32::MAX);
    assert_error(&refusal::<Timer>(&edited(false)), ErrorKind::InvalidValue, &["is not finished"]);
}

#[test]
fn a_colour_keeps_its_space() {
    macro_rules! in_each {
        ($($Space:ident)*) => { vec![$(Color::from($Space::new(0.25, -1.5, 400.0, 0.1))),*] };
    }
    assert_stored(
        in_each!(Srgba LinearRgba Hsla Hsva Hwba Laba Lcha Oklaba Oklcha Xyza Okhsla Okhsva Okhwba),
        0xf3ad55deb49bda6079dadf730a03bd21,
    );
}

#[test]
fn maths_and_easing_keep_their_stored_form() {
    let rects = (Rect { min: Vec2::ONE, max: vec2(-2.0, 3.0) }, IRect::new(-1, 2, 3, 4), URect::new(1, 2, 3, 4));
    let rotation = Rot2 { cos: 3.0, sin: -0.5 };
    let isometries = (
        Isometry2d { rotation, translation: vec2(1.0, 2.0) },
        Isometry3d { rotation: Quat::from_xyzw(1.0, 2.0, 3.0, 4.0), translation: vec3a(5.0, 6.0, 7.0) },
    );
    let directions = (Dir2::NEG_X, Dir3::Y, Dir3A::NEG_Z, Dir4::W, CompassQuadrant::West, CompassOctant::SouthEast);
    assert_stored((rects, isometries, directions, FloatOrd(0.5)), 0x4f6255240b5c1589ba46775b9d2f9267);
    assert_stored(
        [EaseFunction::BackOut, EaseFunction::Steps(4, JumpAt::Both), EaseFunction::Elastic(2.5)],
        0x6cb02f46724c6ed6b77558dcd811a84b,
    );
}

#[test]
fn shapes_keep_their_stored_form() {
    let [a, b, c] = [vec2(1.0, 2.0), vec2(-3.0, 4.0), vec2(5.0, 0.5)];
    let [p, q, r, s] = [a.extend(6.0), b.extend(7.0), c.extend(8.0), Vec3::NEG_ONE];
    let (circle, sphere, arc) = (Circle::new(2.0), Sphere::new(3.0), Arc2d::new(4.0, 0.5));
    let bounds = (
        Ray2d::new(a, Dir2::Y),
        Ray3d::new(p, Dir3::Z),
        Aabb2d { min: a, max: b },
        Aabb3d { min: p.into(), max: q.into() },
        BoundingCircle { center: a, circle },
        BoundingSphere { center: p.into(), sphere },
    );
    let round = (Annulus::new(1.0, 2.0), Capsule2d::new(1.0, 3.0), CircularSector { arc }, CircularSegment { arc });
    let flat = (
        Ellipse { half_size: a },
        Line2d { direction: Dir2::X },
        Plane2d { normal: Dir2::Y },
        Polygon { vertices: vec![a, b, c] },
        ConvexPolygon::new_unchecked([a]),
        Polyline2d { vertices: vec![c, a] },
        Rectangle { half_size: b },
        RegularPolygon { circumcircle: circle, sides: 0 },
        Rhombus { half_diagonals: c },
        Segment2d { vertices: [a, b] },
        Triangle2d { vertices: [a, b, c] },
    );
    let solid = (
        Capsule3d::new(1.0, 3.0),
        Cone { radius: 1.0, height: 2.0 },
        ConicalFrustum { radius_top: 1.0, radius_bottom: 2.0, height: 3.0 },
        Cuboid { half_size: p },
        Cylinder::new(1.0, 5.0),
        (InfinitePlane3d { normal: Dir3::X }, Plane3d { normal: Dir3::Z, half_size: a }),
        Line3d { direction: Dir3::Y },
        Polyline3d { vertices: vec![p, q] },
        Segment3d { vertices: [q, r] },
        Tetrahedron { vertices: [p, q, r, s] },
        Torus { minor_radius: 1.0, major_radius: 4.0 },
        Triangle3d { vertices: [p, q, r] },
    );
    assert_stored((bounds, round, flat, solid), 0x22a25c26fb1eefca9440000838f4d1ef);
}

#[test]
fn a_direction_is_not_renormalised() {
    let drifted = vec3(0.6, 0.0, 0.80005);
    assert_ne!(drifted.normalize(), drifted);
    assert_eq!(*reload::<Dir3>(&Dir3::new_unchecked(drifted)), drifted);
    assert_eq!(*reload::<Dir3A>(&Dir3::new_unchecked(drifted)), drifted.into());
    assert_eq!(*reload::<Dir2>(&Dir2::new_unchecked(drifted.xz())), drifted.xz());
    assert_eq!(*reload::<Dir4>(&Dir4::new_unchecked(drifted.xyyz())), drifted.xyyz());
}

#[test]
fn a_direction_that_bevy_would_panic_on_is_refused() {
    for x in [0.0, 0.989, 1.011, f32::MAX, f32::INFINITY, f32::NAN] {
        let vector = Vec4::ZERO.with_x(x);
        let mut batch = vec![Vec3::X; 40];
        batch[33] = vector.xyz();
        let errors = [refusal::<Dir2>(&vector.xy()), refusal::<Dir3A>(&vector.xyz()), refusal::<Dir4>(&vector)];
        errors.iter().for_each(|error| assert_error(error, ErrorKind::InvalidValue, &["not 1"]));
        assert_error(&refusal::<Vec<Dir3>>(&batch), ErrorKind::InvalidValue, &["[33]", "not 1"]);
    }
    // The square of this is so small that it is rounded far off, and `new` with it.
    let mut batch = vec![Dir3::X; 40];
    batch[33] = Dir3::new(vec3(3e-23, 0.0, 0.0)).unwrap();
    assert_error(&savegame::to_bytes(&batch).unwrap_err(), ErrorKind::Unsavable, &["[33]", "fast_renormalize"]);
}

#[derive(Save)]
struct EditedPath {
    source: Option<&'static str>,
    path: &'static str,
    label: Option<&'static str>,
}

#[test]
fn an_asset_path_keeps_its_parts_even_if_its_text_would_not_parse_back() {
    let file = |name: &str| AssetPath::from_path_buf(name.into());
    let awkward = [
        file("track #1.ogg"),
        file("a://b"),
        file("ship.glb").with_label(""),
        file("ship.glb").with_label("a#b://c"),
        file("ship.glb").with_source(""),
        file("ship.glb").with_source("c#"),
    ];
    assert!(awkward.iter().all(|path| AssetPath::try_parse(&path.to_string()).as_ref() != Ok(path)));
    assert_stored(
        (awkward, AssetPath::default(), AssetPath::from("mods://ships/é.glb#Mesh0/Primitive1")),
        0x60849b6419ed7e06197e9b3ff16fd80e,
    );
}

#[test]
fn an_asset_path_means_the_same_on_every_platform() {
    let joined = AssetPath::from_path_buf(Path::new("ships").join("scout.glb"));
    let stored = EditedPath { source: None, path: "ships/scout.glb", label: None };
    assert_eq!(savegame::digest(&joined).unwrap(), savegame::digest(&stored).unwrap());

    let error = refusal::<AssetPath>(&EditedPath { path: "ships\\scout.glb", ..stored });
    assert_error(&error, ErrorKind::InvalidValue, &["separate its folders with `/`"]);
    #[cfg(unix)]
    for name in [&b"ships\\scout.glb"[..], b"\xff.glb"] {
        let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(name);
        let error = savegame::to_bytes(&AssetPath::from_path(name.as_ref())).unwrap_err();
        assert_error(&error, ErrorKind::Unsavable, &["another platform"]);
    }
}

#[derive(Asset, TypePath, Debug, PartialEq)]
struct Book(String);

#[derive(Asset, TypePath, Debug, PartialEq)]
struct Page(String);

/// Makes a book of its path, with the labelled sub-asset `Cover`.
#[derive(TypePath)]
struct BookLoader;

impl AssetLoader for BookLoader {
    type Asset = Book;
    type Settings = ();
    type Error = Infallible;

    async fn load(&self, _: &mut dyn Reader, _: &(), cx: &mut LoadContext<'_>) -> Result<Book, Infallible> {
        cx.add_labeled_asset("Cover", Page(format!("cover of {}", cx.path())));
        Ok(Book(cx.path().to_string()))
    }

    fn extensions(&self) -> &[&str] {
        &["book"]
    }
}

/// A game whose assets are in memory, in the default source and in `mods`.
fn game(unapproved_path_mode: UnapprovedPathMode) -> (App, AssetServer) {
    let mut app = App::new();
    for source in [AssetSourceId::Default, "mods".into()] {
        let root = Dir::new(PathBuf::new());
        ["a.book", "b.book", "shelf/c.book"].iter().for_each(|name| root.insert_asset_text(Path::new(name), ""));
        let reader = MemoryAssetReader { root };
        app.register_asset_source(source, AssetSourceBuilder::new(move || Box::new(reader.clone())));
    }
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin { unapproved_path_mode, ..AssetPlugin::default() }));
    app.init_asset::<Book>().init_asset::<Page>().register_asset_loader(BookLoader);
    let server = app.world().resource::<AssetServer>().clone();
    (app, server)
}

fn load_with<T: Load>(server: &AssetServer, saved: &impl Save) -> Result<T> {
    Ok(Loader::new().context(server.clone()).from_bytes(&savegame::to_bytes(saved)?)?.0)
}

/// Runs the game until the asset is there.
#[track_caller]
fn arrived<'a, A: Asset>(app: &'a mut App, handle: &Handle<A>) -> &'a A {
    for _ in 0..5000 {
        app.update();
        if app.world().resource::<AssetServer>().is_loaded_with_dependencies(handle) {
            break;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    app.world().resource::<Assets<A>>().get(handle).expect("the asset has loaded")
}

#[derive(Save, Load)]
struct Library {
    books: Vec<Handle<Book>>,
    cover: Handle<Page>,
    lent: HashMap<Handle<Book>, u8>,
}

const BUILT_IN: Handle<Book> = uuid_handle!("1347c9b7-c46a-48e7-b7b8-023a354b7cac");

#[test]
fn handles_load_by_their_paths_in_a_game_that_numbers_its_assets_otherwise() -> Result<()> {
    let (_app, server) = game(UnapprovedPathMode::Forbid);
    let paths = ["a.book", "mods://a.book", "b.book", "a.book", "deleted.book", "disabled://a.book"];
    let mut books = Vec::from(paths.map(|path| server.load(path)));
    books.extend([Handle::default(), BUILT_IN]);
    let lent = HashMap::from([(books[1].clone(), 1), (books[2].clone(), 2)]);
    let library = Library { books, cover: server.load("shelf/c.book#Cover"), lent };

    let (mut app, server) = game(UnapprovedPathMode::Forbid);
    let already: Handle<Book> = server.load("b.book");
    let loaded: Library = load_with(&server, &library)?;
    assert_ne!(loaded.books[0].id(), library.books[0].id());
    for (book, path) in loaded.books.iter().zip(&paths[..4]) {
        assert_eq!(arrived(&mut app, book).0, *path);
    }
    assert_eq!(arrived(&mut app, &loaded.cover).0, "cover of shelf/c.book");
    assert_eq!((&loaded.books[2], &loaded.books[3], loaded.lent[&already]), (&already, &loaded.books[0], 2));
    assert_eq!(loaded.books[6..], [Handle::default(), BUILT_IN]);

    // An asset that is missing keeps its path for the next save. Inspecting needs no server.
    let file = SaveFile::from_bytes(savegame::to_bytes(&loaded)?, Limits::default())?.digest()?;
    assert_eq!([savegame::digest(&library)?, file], [0xeebb2347f9f1712b31b767e9022334f3; 2]);
    Ok(())
}

#[test]
fn folders_and_untyped_loads_are_asked_for_as_they_were() -> Result<()> {
    let (_app, server) = game(UnapprovedPathMode::Forbid);
    let untyped = ["a.book", "mods://b.book"].map(|path| server.load_builder().load_untyped(path));
    let saved = (server.load_folder("shelf"), untyped);

    let (mut app, server) = game(UnapprovedPathMode::Forbid);
    let loaded: (Handle<LoadedFolder>, [Handle<LoadedUntypedAsset>; 2]) = load_with(&server, &saved)?;
    let mut found = arrived(&mut app, &loaded.0).handles.clone();
    found.extend(loaded.1.iter().map(|untyped| arrived(&mut app, untyped).handle.clone()));
    let found: Vec<_> = found.iter().map(|handle| handle.path().unwrap()).collect();
    assert_eq!(found, ["shelf/c.book", "a.book", "mods://b.book"].map(AssetPath::from).each_ref());
    Ok(())
}

#[test]
fn an_asset_without_a_path_is_refused_at_the_save() {
    let (mut app, _) = game(UnapprovedPathMode::Forbid);
    let made = app.world_mut().resource_mut::<Assets<Book>>().add(Book("diary".into()));
    let library = Library { books: vec![BUILT_IN, made], cover: Handle::default(), lent: HashMap::new() };
    let error = savegame::to_bytes(&library).unwrap_err();
    assert_error(&error, ErrorKind::Unsavable, &["books[1]", "Book", "has no path", "#[save(skip)]", "uuid_handle!"]);
}

#[derive(Save)]
enum EditedHandle {
    Path(AssetPath<'static>),
}

#[test]
fn only_a_path_needs_a_server_that_knows_the_type() -> Result<()> {
    #[derive(Asset, TypePath)]
    struct Song;
    assert_round_trip(&[Handle::default(), BUILT_IN]);
    let saved = EditedHandle::Path("a.book".into());
    assert_mentions(&refusal::<Handle<Book>>(&saved), &["a.book", "Loader::context(asset_server.clone())"]);

    let (mut app, server) = game(UnapprovedPathMode::Forbid);
    assert_mentions(&load_with::<Handle<Song>>(&server, &saved).unwrap_err(), &["init_asset::<", "Song>()"]);
    app.init_asset::<Song>();
    assert!(load_with::<Handle<Song>>(&server, &saved)?.is_strong());
    assert_eq!(arrived(&mut app, &load_with::<Handle<Book>>(&server, &saved)?).0, "a.book");
    Ok(())
}

#[test]
fn a_path_that_the_server_refuses_is_an_error_and_not_the_default_handle() -> Result<()> {
    let (_app, server) = game(UnapprovedPathMode::Deny);
    let cases = [("../a.book", "register_asset_source"), ("/a.book", "register_asset_source"), ("#Cover", "no file")];
    for (path, advice) in cases {
        let saved = EditedHandle::Path(path.into());
        assert_error(
            &load_with::<Handle<Book>>(&server, &saved).unwrap_err(),
            ErrorKind::InvalidValue,
            &[path, advice],
        );
        assert_mentions(&load_with::<Handle<LoadedUntypedAsset>>(&server, &saved).unwrap_err(), &[advice]);
    }
    let folder = load_with::<Handle<LoadedFolder>>(&server, &EditedHandle::Path("..".into()));
    assert_error(&folder.unwrap_err(), ErrorKind::InvalidValue, &["outside the game's assets"]);
    assert_eq!(savegame::to_bytes(&server.load_folder("..")).unwrap_err().kind(), ErrorKind::Unsavable);

    let overruled: Handle<Book> = server.load_builder().override_unapproved().load("../a.book");
    assert_eq!(load_with::<Handle<Book>>(&server, &overruled)?, overruled);
    let (_app, lenient) = game(UnapprovedPathMode::Allow);
    assert_eq!(load_with::<Handle<Book>>(&lenient, &overruled)?.path(), overruled.path());
    Ok(())
}

#[test]
fn the_lock_test_sees_another_type_of_asset_and_a_vector_that_became_a_direction() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let lock = folder.path().join("lock");
    let shipped = r#"root: (AssetHandle as "Handle<Book>", "Vec2<f32>")
        enum AssetHandle, version 1
            variant Default
            variant Path
                0: AssetPath
            variant Uuid
                0: u128
        struct AssetPath, version 1
            label: Option<String>
            path: String
            source: Option<String>
        struct "Vec2<f32>", version 1
            x: f32
            y: f32"#;
    std::fs::write(&lock, format!("savegame lock file, format 1.1\n{shipped}"))?;
    savegame::assert_locked::<(Handle<Book>, Vec2)>(&lock);
    let changes = [savegame::assert_locked::<(Handle<Page>, Vec2)>, savegame::assert_locked::<(Handle<Book>, Dir2)>];
    for (change, name) in changes.into_iter().zip(["Handle<Page>", "Dir2"]) {
        let failure = std::panic::catch_unwind(|| change(&lock)).unwrap_err().downcast::<String>().unwrap();
        assert!(failure.contains(name), "{failure}");
    }
    Ok(())
}
