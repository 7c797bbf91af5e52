//! A game's own types that are named as std's are.

#![allow(non_camel_case_types)]

use savegame::{Arena, Load, LoadContext, Result, Save, Targeter};
use savegame_test_support::reload;

#[derive(Save, Load)]
#[save(on_load = Self::wake)]
struct Link {
    #[target]
    to: Targeter<Node>,
    history: std::vec::Vec<u8>,
    #[save(skip)]
    is_awake: bool,
}

impl Link {
    fn wake(&mut self, _: &mut LoadContext) -> Result<()> {
        self.is_awake = true;
        Ok(())
    }
}

#[derive(Save, Load)]
struct Vec<T>(Link, T);

#[derive(Save, Load)]
struct Option<T>(Link, T);

#[derive(Save, Load)]
struct String(Link);

type f32 = Link;

#[derive(Save, Load)]
struct Node {
    vec: Vec<u8>,
    option: (Option<u8>, u8),
    string: [String; 1],
    float: f32,
}

impl Node {
    fn links(&self) -> [&Link; 4] {
        [&self.vec.0, &self.option.0.0, &self.string[0].0, &self.float]
    }
}

fn nodes(count: usize) -> Arena<Node> {
    let mut nodes = Arena::new();
    for _ in 0..count {
        nodes.insert_with(|to| {
            let link = || Link { to, history: vec![1, 2], is_awake: false };
            Node { vec: Vec(link(), 0), option: (Option(link(), 0), 0), string: [String(link())], float: link() }
        });
    }
    nodes
}

#[test]
fn their_references_are_remapped() {
    let mut all = nodes(3);
    all.append(nodes(3));
    assert!(all.iter().all(|(handle, node)| node.links().iter().all(|link| link.to == handle)));
}

#[test]
fn they_load_whole_and_run_their_hooks() {
    let loaded: Arena<Node> = reload(&nodes(300));
    assert!(loaded.values().flat_map(Node::links).all(|link| link.is_awake && link.history == [1, 2]));
}
