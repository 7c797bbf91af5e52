//! The worlds that are saved.

use std::path::Path;

pub struct Record {
    pub key: (i32, i32),
    pub id: u64,
    pub bytes: Vec<u8>,
}

/// Lays records out row by row, on a square around the origin.
fn square(count: usize, mut bytes: impl FnMut(usize) -> Vec<u8>) -> Vec<Record> {
    let side = count.isqrt() + 1;
    let centred = |at: usize| at as i32 - side as i32 / 2;
    (0..count).map(|n| Record { key: (centred(n % side), centred(n / side)), id: n as u64, bytes: bytes(n) }).collect()
}

/// Records of 4 KiB of noise.
pub fn generated(count: usize) -> Vec<Record> {
    let mut rng = fastrand::Rng::with_seed(1);
    square(count, |_| {
        let mut bytes = vec![0; 4096];
        rng.fill(&mut bytes);
        bytes
    })
}

/// The chunks of every `.mca` file in a folder, compressed as Minecraft stores them, repeated up to `count`.
pub fn minecraft(folder: &Path, count: usize) -> Vec<Record> {
    let mut paths: Vec<_> = folder.read_dir().expect("a folder").map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mca"));
    paths.sort();
    let mut chunks = Vec::new();
    for path in paths {
        let file = std::fs::read(path).unwrap();
        let number = |at: usize| u32::from_be_bytes(*file[at..].first_chunk().unwrap()) as usize;
        let starts = (0..1024).map(|entry| (number(entry * 4) >> 8) * 4096).filter(|&start| start > 0);
        chunks.extend(starts.map(|start| file[start + 5..start + 4 + number(start)].to_vec()));
    }
    assert!(!chunks.is_empty(), "{} has no .mca files", folder.display());
    println!("{} distinct Minecraft chunks", chunks.len());
    square(count, |n| chunks[n % chunks.len()].clone())
}
