use std::collections::BTreeMap;
use std::fs;

use fastnbt::{ByteArray, Value, nbt};
use savegame_test_support::real_data;
use tempfile::tempdir;

use super::*;
use crate::game::Record;
use crate::terrain::{Cell, Chunk, TORCH, generate};

fn output(region: Option<&Path>, out: Option<&Path>) -> Result<String, String> {
    let (arguments, mut lines) = (Arguments { region: region.map(Into::into), out: out.map(Into::into) }, Vec::new());
    run(&arguments, &mut |line| lines.push(line)).map_err(|error| error.to_string())?;
    Ok(lines.join("\n"))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in: {text}"));
}

/// A region file with one uncompressed chunk.
fn region_of(chunk: &Value) -> Vec<u8> {
    let nbt = fastnbt::to_bytes(chunk).unwrap();
    let mut file = vec![0; 8192];
    file[2..4].copy_from_slice(&[2, 1]);
    [&file[..], &(nbt.len() as u32 + 1).to_be_bytes(), &[3], &nbt].concat()
}

fn chunk_with(blocks: usize) -> Value {
    let bytes = |len, byte: u8| ByteArray::new(vec![byte as i8; len]);
    let section =
        nbt!({ "Y": 2i8, "Blocks": bytes(blocks, 0xc8), "Data": bytes(2048, 0xf3), "Add": bytes(2048, 0x10) });
    nbt!({ "Level": { "xPos": -3, "zPos": 9, "Sections": [section] } })
}

#[test]
fn generated_terrain_is_walked_and_verified() {
    let parts = ["generated 64 chunks", "merged into 47 emeralds", "are unloaded, in chunk", "leads to 42 emeralds"];
    assert_has(&output(None, None).unwrap(), &parts);
}

#[test]
fn real_regions_are_walked_and_verified() {
    let regions = [("1.8.9_r.-1.0", "300 chunks (6266880 voxels)"), ("1.12.2_r.0.-1", "105 chunks (2187264 voxels)")];
    for (name, counts) in regions {
        let Some(path) = real_data(&format!("minecraft/{name}.mca")) else { return };
        assert_has(&output(Some(&path), None).unwrap(), &[counts, "every reference is right"]);
    }
}

#[test]
fn real_regions_with_palettes_are_refused_before_anything_is_written() {
    for name in ["1.13.2_r.-1.-1", "1.19.4_r.0.0"] {
        let Some(path) = real_data(&format!("minecraft/{name}.mca")) else { return };
        let out = tempdir().unwrap();
        assert_has(&output(Some(&path), Some(out.path())).unwrap_err(), &[name, "1.13 or later", "1.2 to 1.12"]);
        assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
    }
}

#[test]
fn a_voxel_is_put_together_from_its_block_and_two_nibbles() {
    let terrain = anvil::parse(&region_of(&chunk_with(4096))).unwrap();
    assert_eq!([0, 1].map(|x| terrain[&(-3, 9)].get(Cell { x, y: 32, z: 0 })), [0x0c83, 0x1c8f]);
    play_and_verify(tempdir().unwrap().path(), terrain, &mut drop).unwrap();
}

#[test]
fn a_bad_file_gets_a_clear_message() {
    let sound = region_of(&chunk_with(4096));
    let cases = [
        (Vec::new(), "not a region file"),
        (vec![0; 8192], "no chunks"),
        (b"some text ".repeat(1000), "not a region file, or it is damaged"),
        (sound[..sound.len() - 1].to_vec(), "past the end of the file"),
        (region_of(&chunk_with(100)), "4,096 blocks"),
        (region_of(&nbt!({ "Entities": 0 })), "no `Level`"),
        (region_of(&nbt!({ "Level": { "xPos": i32::MAX, "zPos": 0 } })), "outside the world"),
        (region_of(&nbt!({ "DataVersion": 1631 })), "1.13 or later"),
    ];
    let folder = tempdir().unwrap();
    let path = folder.path().join("r.0.0.mca");
    assert_has(&output(Some(&path), None).unwrap_err(), &["could not read", "r.0.0.mca"]);
    for (bytes, problem) in cases {
        fs::write(&path, bytes).unwrap();
        assert_has(&output(Some(&path), None).unwrap_err(), &["r.0.0.mca", problem]);
    }
}

#[test]
fn a_second_run_replaces_the_world_and_keeps_other_files() {
    let out = tempdir().unwrap();
    play_and_verify(out.path(), generate(4), &mut drop).unwrap();
    fs::write(out.path().join("notes.txt"), "mine").unwrap();
    play_and_verify(out.path(), generate(2), &mut drop).unwrap();
    assert_eq!(fs::read_to_string(out.path().join("notes.txt")).unwrap(), "mine");
}

#[test]
fn another_games_store_is_left_alone() {
    let out = tempdir().unwrap();
    Store::open(&out, Xy::new()).unwrap().save_bytes((0, 0), 1, b"precious").unwrap();
    let files = || -> BTreeMap<_, _> {
        let paths = fs::read_dir(&out).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    };
    let before = files();
    let error = play(out.path(), generate(1), &mut drop).err().unwrap();
    assert_has(&error.to_string(), &["did not write", "--out"]);
    assert_eq!(files(), before);
}

#[test]
fn verification_fails_on_one_wrong_voxel_or_a_lost_item() {
    let out = tempdir().unwrap();
    let expected = play(out.path(), generate(3), &mut drop).unwrap();
    let (store, key) = (Store::open(&out, Xy::new()).unwrap(), expected.hiding_place);

    let mut chunk: Chunk = store.load(key, Record::Voxels.id(key)).unwrap().unwrap();
    chunk.set(Cell { x: 3, y: 3, z: 3 }, TORCH);
    store.save(key, Record::Voxels.id(key), &chunk).unwrap();
    assert_has(&verify::voxels(&store, &expected).unwrap_err().to_string(), &["chunk (0, 0) are wrong"]);

    store.delete(key, Record::Items.id(key)).unwrap();
    assert_has(&verify::references(&store, &expected).unwrap_err().to_string(), &["(0, 0) is empty or missing"]);
}

#[test]
fn a_quickload_undoes_what_was_saved_during_the_quicksave() {
    let out = tempdir().unwrap();
    let expected = play(out.path(), generate(3), &mut drop).unwrap();
    let store = Store::open(&out, Xy::new()).unwrap();
    let copying = quicksave::start(&store, out.path()).unwrap();
    walk::burn(&mut Game::open(&store).unwrap(), &expected).unwrap();
    copying.join().unwrap().unwrap();
    assert!(verify::voxels(&store, &expected).is_err() && verify::references(&store, &expected).is_err());
    drop(store);

    quicksave::load(out.path()).unwrap();
    let store = Store::open(&out, Xy::new()).unwrap();
    verify::voxels(&store, &expected).and_then(|_| verify::references(&store, &expected)).unwrap();
}
