//! Values that are registered at run time.

mod adapters;
mod old_names;
mod releases;
mod unclaimed;

use savegame::inspect::{Item, SaveFile};
use savegame::{Arena, ErrorKind, Limits, Load, LoadContext, LoadReport, Loader, Result, Save, Saver, Sections};
use savegame::{Stage, SyncSections, Targeter};
use savegame_test_support::{assert_mentions, refusal, reload};

fn load(registered: &Sections, bytes: &[u8]) -> (Sections, LoadReport) {
    Loader::new().sections(registered).from_bytes(bytes).unwrap()
}

fn one<T: Save + Load>(name: &str, value: T) -> Sections {
    let mut sections = Sections::new();
    sections.insert(name, value).unwrap();
    sections
}

#[test]
fn the_order_of_registration_changes_nothing() {
    let (mut first, mut second) = (one("b", 1u8), one("a", "x".to_owned()));
    first.insert("a", "x".to_owned()).unwrap();
    second.register::<f32>("without a value").unwrap();
    second.insert("b", 1u8).unwrap();
    assert_eq!(savegame::to_bytes(&first).unwrap(), savegame::to_bytes(&second).unwrap());
    assert_eq!(savegame::digest(&first).unwrap(), savegame::digest(&&second).unwrap());

    *second.get_mut::<u8>("b").unwrap() += 1;
    assert_ne!(savegame::digest(&first).unwrap(), savegame::digest(&second).unwrap());
}

#[test]
fn sections_are_a_struct_to_everything_else() {
    #[derive(Save, Load, PartialEq, Debug)]
    struct World {
        gold: u32,
    }
    let sections = one("gold", 5u32);
    assert_eq!(reload::<World>(&sections), World { gold: 5 });
    assert_eq!(load(&sections, &savegame::to_bytes(&World { gold: 6 }).unwrap()).0.get("gold"), Some(&6u32));
    let save = SaveFile::from_bytes(savegame::to_bytes(&sections).unwrap(), Limits::default()).unwrap();
    assert_eq!(save.get("gold").unwrap().unwrap().item(), Item::Unsigned(5));
}

#[test]
fn a_section_has_a_history_hooks_and_references_into_others() {
    #[derive(Save, Load)]
    struct OldQuest(#[target] Targeter<String>);
    #[derive(Save, Load)]
    #[save(on_load = Self::queue)]
    struct Quest(#[target] Targeter<String>, #[since(2, default = 9)] u8, #[save(skip)] String);
    impl Quest {
        fn queue(&mut self, cx: &mut LoadContext) -> Result<()> {
            let giver = self.0;
            cx.defer::<Sections>(Stage::Setup(0), move |sections, _| {
                let name = sections.get::<Arena<String>>("people").unwrap()[giver].clone();
                sections.get_mut::<Quest>("a quest").unwrap().2 = name;
                Ok(())
            })
        }
    }
    let mut people = Arena::new();
    let mut old = one("a quest", OldQuest(people.insert("smith".to_owned())));
    old.insert("people", people).unwrap();
    let mut new = one("people", Arena::<String>::new());
    new.register::<Quest>("a quest").unwrap();
    new.register::<u8>("added later").unwrap();

    let (mut loaded, _) = load(&new, &savegame::to_bytes(&old).unwrap());
    let quest = loaded.remove::<Quest>("a quest").unwrap();
    assert_eq!((quest.1, &*quest.2, loaded.get::<u8>("added later")), (9, "smith", None));
    assert_eq!(loaded.names().collect::<Vec<_>>(), ["a quest", "added later", "people"]);
}

#[test]
fn one_saver_follows_sections_as_they_come_go_and_are_lent() {
    let (mut saver, mut sections) = (Saver::new(), one("a", 1u8));
    saver.to_bytes(&sections).unwrap();
    sections.insert("b", 2u16).unwrap();
    sections.remove::<u8>("a").unwrap();
    assert_eq!(saver.to_bytes(&sections).unwrap(), savegame::to_bytes(&one("b", 2u16)).unwrap());
    assert_eq!(saver.to_bytes(&sections.lend().with("b", 3u8)).unwrap(), savegame::to_bytes(&one("b", 3u8)).unwrap());
    assert_eq!(
        saver.to_bytes(&sections.lend().with("b", "s")).unwrap(),
        saver.to_bytes(&one("b", "s".to_owned())).unwrap()
    );
}

#[test]
fn mistakes_are_errors_that_say_what_to_do() {
    let mut sections = one("gold", 5u32);
    assert_mentions(&sections.insert("gold", 5u8).unwrap_err(), &["`gold` is a `u32`"]);
    assert_eq!((sections.remove::<u8>("gold"), sections.get("gold")), (None, Some(&5u32)));
    assert_mentions(&savegame::to_bytes(&(1u8, &sections)).unwrap_err(), &["has to be the root"]);
    assert_mentions(&refusal::<(Sections,)>(&(1u8,)), &["has to be the root"]);
    assert_eq!(refusal::<Sections>(&[1u8]).kind(), ErrorKind::Mismatch);

    let (mut loader, bytes) = (Loader::new().sections(&sections), savegame::to_bytes(&sections).unwrap());
    assert_mentions(&loader.from_bytes::<SyncSections>(&bytes).unwrap_err(), &["`SyncSections`"]);
    assert_eq!(
        loader.from_bytes::<Sections>(&savegame::to_bytes(&one("gold", 5u8)).unwrap()).unwrap_err().path(),
        "gold"
    );
}

#[test]
fn sync_sections_load_on_another_thread() {
    let mut sections = SyncSections::default();
    sections.insert("gold", 5u32).unwrap();
    let (mut loader, bytes) = (Loader::new().sections(&sections), savegame::to_bytes(&sections).unwrap());
    let loading = std::thread::spawn(move || loader.from_bytes::<SyncSections>(&bytes));
    assert_eq!(loading.join().unwrap().unwrap().0.get("gold"), Some(&5u32));
}
