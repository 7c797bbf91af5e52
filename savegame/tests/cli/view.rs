//! What the page holds. `browser.mjs` checks what it shows.

use serde_json::{Value, json};

use crate::folders::{add_store, with_slots};
use crate::world::NASTY;
use crate::{Desk, assert_has};

/// Writes a page, checks that it stands alone, and returns its data.
#[track_caller]
fn view(desk: &Desk, arguments: &str) -> Value {
    desk.ok(&format!("view {arguments} -o page.html"));
    let page = String::from_utf8(desk.read("page.html")).unwrap();
    let (before, rest) = page.split_once(r#"<script id="data" type="application/json">"#).unwrap();
    let (data, after) = rest.split_once('<').unwrap();
    assert!(after.starts_with("/script>") && after.matches("</script>").count() == 1);
    assert!(before.contains("default-src 'none'"));
    for outside in ["http:", "https:", " src=", "@import", "innerHTML"] {
        assert!(!before.contains(outside) && !after.contains(outside), "{outside}");
    }
    serde_json::from_str(data).unwrap()
}

#[test]
fn a_page_holds_the_values_as_text_and_every_byte_of_the_size() {
    let desk = Desk::with_world();
    let data = view(&desk, "world.sav");
    let players = &data["saves"][0]["value"][1][1];
    assert_eq!(players[2], json!(["knight", 9, [1, 0.1], [1, "sword"], "none"]));
    assert_eq!(players[8][0], NASTY);
    let places = data["layouts"][0].as_array().unwrap().iter().map(|place| &place["size"]);
    let sizes = places.chain(data["overhead"].as_array().unwrap().iter().map(|pair| &pair[1]));
    assert_eq!(sizes.map(|size| size.as_u64().unwrap()).sum::<u64>(), desk.read("world.sav").len() as u64);
}

#[test]
fn a_huge_saves_collections_are_cut_short_and_its_later_fields_kept() {
    let desk = Desk::new();
    desk.save("huge.sav", &(vec![u32::MAX; 200_000], vec![1u8; 100], "last"));
    let data = view(&desk, "huge.sav --max-size 1");
    let value = &data["saves"][0]["value"];
    assert!((80_000..100_000).contains(&value[0].as_array().unwrap().len()));
    assert_eq!((&value[0][0], value[1].as_array().unwrap().len(), &value[2]), (&json!(200_000), 17, &json!("last")));
}

#[test]
fn a_stores_page_has_its_map() {
    let desk = Desk::new();
    add_store(&desk, "world", 5);
    let data = view(&desk, "world");
    assert_eq!(data["map"][0]["box"], json!([[-2147483648.0, -2147483648.0], [2147483648.0, 2147483648.0]]));
    let keys = data["map"][0]["records"].as_array().unwrap().iter().map(|record| &record[0]);
    let labels = data["saves"].as_array().unwrap().iter().map(|save| save["label"].as_str().unwrap());
    assert_eq!(keys.zip(labels).next().unwrap(), (&json!([-3.0, 7.0]), "record 1 at (-3, 7)"));
    assert_eq!((&data["saves"][1]["note"], data["layouts"].as_array().unwrap().len()), (&json!("18 plain bytes"), 1));
}

#[test]
fn a_damaged_slot_does_not_hide_the_others() {
    let desk = with_slots();
    desk.write("saves/keep.sav", desk.read("saves/keep.sav").split_last().unwrap().1);
    let data = view(&desk, "saves");
    assert_eq!(data["saves"][0]["value"], json!([1, 3]));
    assert_has(data["saves"][1]["note"].as_str().unwrap(), &["cut short"]);
}

#[test]
fn a_page_replaces_only_a_page() {
    let desk = Desk::with_world();
    let before = desk.read("world.sav");
    assert_has(&desk.refusal("view world.sav -o world.sav"), &["not a page"]);
    desk.write("dump.json", desk.ok("dump world.sav"));
    assert_has(&desk.refusal("view world.sav -o dump.json"), &["not a page"]);
    assert_eq!(view(&desk, "world.sav"), view(&desk, "world.sav"));
    assert_eq!(desk.read("world.sav"), before);
}
