//! An error or a panic at each hook in turn.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};

use savegame::content::Content;
use savegame::{
    Arena, Error, Load, LoadContext, LoadHelper, Loader, Result, Save, SaveContext, SaveHelper, Saver, Stage,
};

thread_local! {
    /// How many hooks may still pass, and whether the next one panics.
    static FUSE: Cell<Option<(u32, bool)>> = const { Cell::new(None) };
    static TOKEN: Rc<()> = Rc::new(());
}

fn hook() -> Result<()> {
    match FUSE.take() {
        Some((0, true)) => resume_unwind(Box::new(())),
        Some((0, false)) => return Err(Error::custom("the fuse blew")),
        fuse => FUSE.set(fuse.map(|(left, panics)| (left - 1, panics))),
    }
    Ok(())
}

/// Counts whatever holds it as alive.
fn token() -> Rc<()> {
    TOKEN.with(Rc::clone)
}

type World = (Arena<Part>, Vec<Rc<Part>>);

#[derive(Save, Load, Default)]
#[save(helper = Spare, on_load = Self::queue)]
struct Part {
    #[target]
    peer: RefCell<Weak<Part>>,
    #[save(skip = Some(token()))]
    _alive: Option<Rc<()>>,
}

impl Part {
    fn queue(&mut self, cx: &mut LoadContext) -> Result<()> {
        for stage in [Stage::Helpers, Stage::Setup(1), Stage::PreFinal, Stage::Final] {
            let alive = token();
            cx.defer::<World>(stage, move |_, _| hook().map(|()| drop(alive)))?;
        }
        hook()
    }
}

#[derive(Save, Load)]
struct Spare(#[save(skip = token())] Rc<()>);

impl SaveHelper<Part> for Spare {
    fn save(_: &Part, _: &mut SaveContext) -> Result<Self> {
        hook().map(|()| Self(token()))
    }
}

impl LoadHelper<Part> for Spare {
    fn load(self, _: &mut Part, _: &mut LoadContext) -> Result<()> {
        hook().map(|()| drop(self.0))
    }
}

fn world() -> World {
    let cyclic = |_| Rc::new_cyclic(|peer: &Weak<Part>| Part { peer: peer.clone().into(), _alive: None });
    ((0..2).map(|_| Part::default()).collect(), (0..2).map(cyclic).collect())
}

/// Fails each hook of `work` in turn, both ways, and returns how many there are.
fn fail_each_hook(mut work: impl FnMut() -> Result<Vec<u8>>) -> u32 {
    let right = work().unwrap();
    let mut blows = |hooks_passed: u32, panics: bool| {
        FUSE.set(Some((hooks_passed, panics)));
        let outcome = catch_unwind(AssertUnwindSafe(&mut work));
        let has_blown = FUSE.take().is_none();
        assert_eq!(has_blown, !matches!(outcome, Ok(Ok(_))));
        assert_eq!(TOKEN.with(Rc::strong_count), 1, "something leaked");
        assert_eq!(work().unwrap(), right);
        has_blown
    };
    (0..).take_while(|&hooks_passed| blows(hooks_passed, false) && blows(hooks_passed, true)).count() as u32
}

#[test]
fn a_saver_works_again_and_leaves_nothing_behind() {
    let (world, mut saver) = (world(), Saver::new());
    assert_eq!(fail_each_hook(|| saver.to_bytes(&world)), 4);
    assert!(world.1.iter().all(|part| Rc::strong_count(part) == 1));
}

#[test]
fn a_loader_works_again_and_leaks_nothing() {
    let bytes = savegame::to_bytes(&world()).unwrap();
    let mut content = Content::builder();
    content.add_mod("base", 1).add_migration::<World>("base", "1", |_, _| hook()).on_changed::<World>(|_, _, _| hook());
    let mut loader = Loader::new().content(&content.build().unwrap());
    let hooks = fail_each_hook(|| {
        let (world, _) = loader.from_bytes::<World>(&bytes)?;
        let fuse = FUSE.take();
        savegame::to_bytes(&world).inspect(|_| FUSE.set(fuse))
    });
    assert_eq!(hooks, 4 * 6 + 2);
}
