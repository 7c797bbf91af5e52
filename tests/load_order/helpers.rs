//! Helpers that save pointers for an owner that keeps no `Targeter`.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use savegame::{Arena, Load, LoadContext, LoadHelper, Result, Save, SaveContext, SaveHelper, Stage, Targeter};
use savegame_test_support::reload;

#[test]
fn a_temporary_targeter_is_followed_after_all_has_loaded_and_before_setup() {
    /// The camera comes before the trains, and knows the one that it follows only by name.
    #[derive(Save, Load)]
    struct World {
        camera: Camera,
        trains: Arena<String>,
    }
    #[derive(Save, Load, Default)]
    #[save(helper = Followed, on_load = Self::set_up)]
    struct Camera {
        #[save(skip)]
        train: String,
        #[save(skip)]
        caption: String,
    }
    #[derive(Save, Load)]
    struct Followed(#[target] Targeter<String>);
    impl SaveHelper<Camera> for Followed {
        fn save(camera: &Camera, cx: &mut SaveContext) -> Result<Self> {
            let handles = cx.get::<Vec<(String, Targeter<String>)>>()?;
            Ok(Self(handles.iter().find(|(name, _)| *name == camera.train).unwrap().1))
        }
    }
    impl LoadHelper<Camera> for Followed {
        fn load(self, _: &mut Camera, cx: &mut LoadContext) -> Result<()> {
            cx.defer::<World>(Stage::Helpers, move |world, _| {
                world.camera.train = world.trains[self.0].clone();
                Ok(())
            })
        }
    }
    impl Camera {
        fn set_up(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.defer::<World>(Stage::Setup(i32::MIN), |world, _| {
                world.camera.caption = format!("following {}", world.camera.train);
                Ok(())
            })
        }
    }
    let trains: Arena<String> = ["ore", "coal"].map(String::from).into_iter().collect();
    let handles = Vec::from_iter(trains.iter().map(|(handle, name)| (name.clone(), handle)));
    let world = World { camera: Camera { train: "coal".into(), ..Camera::default() }, trains };
    let bytes = savegame::Saver::new().context(handles).to_bytes(&world).unwrap();
    assert_eq!(savegame::from_bytes::<World>(&bytes).unwrap().camera.caption, "following coal");
}

#[test]
fn a_helper_saves_only_the_live_objects_and_lets_go_of_them_afterwards() {
    /// Stands for an interpreter, some of whose handles are garbage.
    #[derive(Save, Load)]
    #[save(helper = LiveHandles)]
    struct Script {
        #[save(skip)]
        handles: Vec<Weak<RefCell<u8>>>,
    }
    #[derive(Save, Load)]
    struct LiveHandles(#[target] Vec<Rc<RefCell<u8>>>);
    impl SaveHelper<Script> for LiveHandles {
        fn save(script: &Script, _: &mut SaveContext) -> Result<Self> {
            Ok(Self(script.handles.iter().filter_map(Weak::upgrade).collect()))
        }
    }
    impl LoadHelper<Script> for LiveHandles {
        fn load(self, script: &mut Script, _: &mut LoadContext) -> Result<()> {
            script.handles = self.0.iter().map(Rc::downgrade).collect();
            Ok(())
        }
    }
    let object = Rc::new(RefCell::new(7));
    let world = (Script { handles: vec![Weak::new(), Rc::downgrade(&object)] }, object);
    let (script, object): (Script, Rc<RefCell<u8>>) = reload(&world);
    assert_eq!(Vec::from_iter(script.handles.iter().map(Weak::as_ptr)), [Rc::as_ptr(&object)]);
    assert_eq!((Rc::strong_count(&world.1), Rc::strong_count(&object)), (1, 1));
}
