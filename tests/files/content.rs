//! Malformed content ids, and tables of names that are built to be costly.

use savegame::content::{Content, ContentBuilder, ContentKind, Id, Missing};
use savegame::{ErrorKind, Limits, Loader, Saver};
use savegame_test_support::assert_mentions;
use savegame_test_support::counting::measure;
use savegame_test_support::raw::{Block, File};

struct Item;

impl ContentKind for Item {
    const NAME: &str = "item";
}

/// Registers this many items, and saves each once.
fn save(mut content: ContentBuilder, count: usize) -> (Content, File) {
    let ids: Vec<_> = (0..count).map(|number| content.register::<Item>(&number.to_string())).collect();
    let content = content.build().unwrap();
    let bytes = Saver::new().content(&content).to_bytes(&ids).unwrap();
    (content, File::parse(&bytes))
}

#[test]
fn an_id_without_a_name_is_damage() {
    let (content, file) = save(Content::builder(), 2);
    let beyond = file.with_blocks([Block::new().numbers(0, 4, &[1]).numbers(1, 4, &[2])]);
    let without_names = File { sections: Vec::new(), ..beyond.clone() };
    for file in [beyond, without_names] {
        let error = Loader::new().content(&content).from_bytes::<Vec<Id<Item>>>(&file.to_bytes()).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Damaged, "[0]"));
    }
}

#[test]
fn many_kept_names_times_many_migrations_count_towards_the_memory_limit() {
    const LIMIT: u64 = 4 << 20;
    let mut modded = Content::builder();
    modded.add_mod("gone", 1);
    (0..500).for_each(|number| _ = modded.add_renames::<Item>("gone", &number.to_string(), &[]));
    let bytes = save(modded, 500).1.to_bytes();

    let mut plain = Content::builder();
    plain.on_missing::<Item>(Missing::Keep);
    let mut loader = Loader::new().limits(Limits::default().max_memory(LIMIT)).content(&plain.build().unwrap());
    let (error, usage) = measure(|| loader.from_bytes::<Vec<Id<Item>>>(&bytes).unwrap_err());
    assert_mentions(&error, &["max_memory"]);
    assert!(usage.peak < LIMIT, "{usage:?}");
}
