//! A scene whose nodes point at each other, with `Rc`s and with indices.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use fastrand::Rng;
use savegame::{Load, Save};

use crate::COUNT;
use crate::row::{Row, Side};
use crate::units::{position, word};

#[derive(Clone, PartialEq, Save, Load)]
struct Body {
    name: String,
    position: [f32; 2],
    health: u16,
}

#[derive(Clone, PartialEq, Save, Load)]
struct Material {
    texture: String,
    tint: [u8; 4],
}

#[derive(Save, Load)]
struct Node {
    body: Body,
    #[target]
    material: Rc<Material>,
    #[target]
    parent: Option<Weak<RefCell<Node>>>,
    #[target]
    children: Vec<Rc<RefCell<Node>>>,
    #[target]
    target: Option<Weak<RefCell<Node>>>,
}

#[derive(Save, Load)]
struct Scene {
    #[target]
    materials: Vec<Rc<Material>>,
    #[target]
    nodes: Vec<Rc<RefCell<Node>>>,
}

#[derive(PartialEq, Save, Load)]
struct IndexedNode {
    body: Body,
    material: u32,
    parent: Option<u32>,
    children: Vec<u32>,
    target: Option<u32>,
}

#[derive(PartialEq, Save, Load)]
struct IndexedScene {
    materials: Vec<Material>,
    nodes: Vec<IndexedNode>,
}

impl Scene {
    fn new() -> Self {
        let rng = &mut Rng::with_seed(5);
        let mut material = || Material { texture: format!("{}.png", word(rng)), tint: rng.u32(..).to_le_bytes() };
        let materials: Vec<_> = (0..200).map(|_| Rc::new(material())).collect();
        let mut nodes: Vec<Rc<RefCell<Node>>> = Vec::new();
        for index in 0..COUNT {
            let parent = (index > 0 && rng.u8(..8) != 0).then(|| &nodes[rng.usize(index.saturating_sub(30)..index)]);
            let node = Rc::new(RefCell::new(Node {
                body: Body { name: word(rng).into(), position: position(rng), health: rng.u16(1..500) },
                material: Rc::clone(&materials[rng.usize(..materials.len())]),
                parent: parent.map(Rc::downgrade),
                children: Vec::new(),
                target: None,
            }));
            if let Some(parent) = parent {
                parent.borrow_mut().children.push(Rc::clone(&node));
            }
            nodes.push(node);
        }
        for node in &nodes {
            node.borrow_mut().target = (rng.u8(..4) == 0).then(|| Rc::downgrade(&nodes[rng.usize(..COUNT)]));
        }
        Self { materials, nodes }
    }

    /// Panics on a pointer that leads out of the scene.
    fn indexed(&self) -> IndexedScene {
        let materials: HashMap<_, _> = self.materials.iter().map(Rc::as_ptr).zip(0..).collect();
        let nodes: HashMap<_, _> = self.nodes.iter().map(Rc::as_ptr).zip(0..).collect();
        let indexed = |node: &Node| IndexedNode {
            body: node.body.clone(),
            material: materials[&Rc::as_ptr(&node.material)],
            parent: node.parent.as_ref().map(|parent| nodes[&parent.as_ptr()]),
            children: node.children.iter().map(|child| nodes[&Rc::as_ptr(child)]).collect(),
            target: node.target.as_ref().map(|target| nodes[&target.as_ptr()]),
        };
        IndexedScene {
            materials: self.materials.iter().map(|material| Material::clone(material)).collect(),
            nodes: self.nodes.iter().map(|node| indexed(&node.borrow())).collect(),
        }
    }
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        self.indexed() == other.indexed()
    }
}

pub fn row() -> Row {
    let scene = Scene::new();
    let indexed = Side::savegame(scene.indexed());
    Row::new(scene, indexed)
}
