//! Kinds of content that are renamed or retired.

use savegame::content::{Content, ContentBuilder, ContentKind, Id, Missing};
use savegame::{Load, Loader, Result, Save, Sections};
use savegame_test_support::assert_mentions;

use crate::{Item, game, ids, load, plain, save};

struct Good;

impl ContentKind for Good {
    const NAME: &str = "good";
    const OLD_NAMES: &[&str] = &["item"];
}

fn goods(names: &[&str], more: impl FnOnce(&mut ContentBuilder)) -> Content {
    game(&[], |builder| {
        names.iter().for_each(|name| _ = builder.register::<Good>(name));
        more(builder);
    })
}

#[test]
fn a_renamed_kind_keeps_its_names_renames_and_policies() -> Result<()> {
    let old = plain(&["plate", "gear", "ruby", "wire"]);
    let today = goods(&["cable", "gear", "iron"], |builder| {
        builder.add_renames::<Good>("base", "2", &[("plate", "iron")]).on_missing::<Good>(Missing::Keep);
        builder.add_rename_file("base", "1.json", r#"{"item": [["wire", "cable"]]}"#);
    });
    let bytes = save(&old, &ids(&old, &["plate", "gear", "ruby", "wire"]));
    let (loaded, report) = load::<Vec<Id<Good>>>(&today, &bytes)?;
    let names: Vec<_> = loaded.iter().map(|&id| today.name(id)).collect();
    assert_eq!(names, [Some("iron"), Some("gear"), None, Some("cable")]);
    assert_eq!(report.content[1].to_string(), "kept missing good ruby (1)");

    let modded = goods(&["ruby", "cable", "gear", "iron"], |_| ());
    assert_eq!(modded.name(load::<Vec<Id<Good>>>(&modded, &save(&today, &loaded))?.0[2]), Some("ruby"));
    Ok(())
}

#[test]
fn the_ids_of_an_unclaimed_section_follow_their_kind() -> Result<()> {
    let (old, mut modded, mut returned) = (plain(&["plate", "gear", "ruby"]), Sections::new(), Sections::new());
    modded.insert("mod", ids(&old, &["ruby", "plate", "gear"]))?;
    returned.register::<Vec<Id<Good>>>("mod")?;
    let renames = |builder: &mut ContentBuilder| _ = builder.add_renames::<Good>("base", "2", &[("plate", "iron")]);
    let later = goods(&["ruby", "iron", "gear"], renames);
    // The kind is the game's own, or is off with its mod.
    for without_the_mod in [goods(&["gear", "iron"], renames), plain(&[])] {
        let (playing, _) = load::<Sections>(&without_the_mod, &save(&old, &modded))?;
        let mut loader = Loader::new().content(&later).sections(&returned);
        let (loaded, _) = loader.from_bytes::<Sections>(&save(&without_the_mod, &playing))?;
        assert_eq!(loaded.get("mod"), Some(&Vec::from_iter(later.ids::<Good>())));
    }
    Ok(())
}

#[test]
fn an_old_name_belongs_to_one_kind() {
    struct Tool;
    impl ContentKind for Tool {
        const NAME: &str = "tool";
        const OLD_NAMES: &[&str] = &["item"];
    }
    let mut builder = Content::builder();
    let _ = (builder.register::<Item>("a"), builder.register::<Good>("a"), builder.register::<Tool>("a"));
    builder.retire_kind("tool");
    let mistakes = ["no kind may have it", "old name of both `good` and `tool`", "`tool` is retired, but `a`"];
    assert_mentions(&builder.build().unwrap_err(), &mistakes);
}

#[test]
fn a_retired_kind_still_tells_a_step_its_names() -> Result<()> {
    #[derive(Save)]
    struct Old {
        hat: Id<Item>,
    }
    #[derive(Load)]
    #[removed(2, hat: Id<Item>)]
    struct Player {
        #[since(2, default = |cx| cx.content()?.kept_name(hat))]
        title: Option<String>,
    }
    let old = plain(&["crown"]);
    let bytes = save(&old, &vec![Some(Old { hat: old.id("crown").unwrap() })]);
    let today = game(&[], |builder| {
        builder.retire_kind("item").add_rename_file("base", "1.json", r#"{"item": [["crown", "king"]]}"#);
    });
    let (players, _) = load::<Vec<Option<Player>>>(&today, &bytes)?;
    assert_eq!(players[0].as_ref().unwrap().title.as_deref(), Some("king"));
    Ok(())
}
