//! "The schema", and the list of places and columns.

use std::collections::{HashMap, HashSet};

use savegame_test_support::raw::{sized, varint};

use super::Bytes;
use super::chunks::Type::{self, Float, Integer, Text};

pub const OPTION: u8 = 0;
pub const SEQUENCE: u8 = 1;
pub const MAP: u8 = 2;
pub const ARRAY: u8 = 3;
pub const TUPLE: u8 = 4;
pub const ARENA: u8 = 5;
pub const STRUCT: u8 = 6;
pub const ENUM: u8 = 7;
pub const VARIANT: u8 = 8;
pub const ID: u8 = 9;
pub const STRONG: u8 = 10;
pub const WEAK: u8 = 11;
pub const GRAPH: u8 = 12;
const SHARED: u8 = 64;
/// Plus a leaf's number.
pub const LEAF: u8 = 128;

#[derive(Clone, Default)]
pub struct Shape {
    pub kind: u8,
    pub name: String,
    pub fields: Vec<String>,
    /// An array's length, or a pointer's table.
    pub number: usize,
    /// The kind and the parameters.
    pub digested: Vec<u8>,
    children: Vec<usize>,
    is_shared: bool,
}

impl Shape {
    fn new(kind: u8) -> Self {
        Self { kind, digested: vec![kind], ..Self::default() }
    }

    fn number(&mut self, input: &mut Bytes) -> usize {
        let number = input.varint();
        self.digested.extend(varint(number));
        number as usize
    }

    fn name(&mut self, input: &mut Bytes) -> String {
        let name = input.sized();
        self.digested.extend(sized(name));
        String::from_utf8(name.to_vec()).unwrap()
    }

    fn fields(&mut self, input: &mut Bytes) -> usize {
        self.fields = (0..self.number(input)).map(|_| self.name(input)).collect();
        (0..self.number(input)).for_each(|_| _ = self.number(input));
        self.fields.len()
    }

    fn read(input: &mut Bytes) -> Self {
        let kind = input.byte();
        let mut shape = Self { is_shared: kind & SHARED != 0, ..Self::new(kind & !SHARED) };
        match shape.kind {
            ARRAY | STRONG | WEAK | STRUCT | ENUM => shape.number = shape.number(input),
            VARIANT | ID => shape.name = shape.name(input),
            _ => {}
        }
        let children = match shape.kind {
            ID | STRONG | WEAK => 0,
            OPTION | SEQUENCE | ARRAY | ARENA => 1,
            MAP => 2,
            TUPLE | ENUM | GRAPH => shape.number(input),
            STRUCT | VARIANT => shape.fields(input),
            other => panic!("there is no shape of kind {other}"),
        };
        shape.children = (0..children).map(|_| input.count()).collect();
        if let STRUCT | ENUM = shape.kind {
            shape.name = String::from_utf8(input.sized().to_vec()).unwrap();
        }
        shape
    }

    fn columns(&self) -> Vec<Type> {
        match (self.kind, self.kind.checked_sub(LEAF)) {
            (_, Some(0 | 1 | 6)) | (OPTION, _) => vec![Integer(1)],
            (_, Some(2 | 7)) => vec![Integer(2)],
            (_, Some(3 | 8 | 13 | 16)) | (SEQUENCE | MAP | ID | STRONG | WEAK, _) => vec![Integer(4)],
            (_, Some(4 | 9)) => vec![Integer(8)],
            (_, Some(5 | 10)) => vec![Integer(8); 2],
            (_, Some(11)) => vec![Float(4)],
            (_, Some(12)) => vec![Float(8)],
            (_, Some(14)) => vec![Text],
            (_, Some(15)) => vec![Integer(4); 2],
            (_, Some(other)) => panic!("there is no leaf {other}"),
            (ARENA, _) => vec![Integer(4); 3],
            (ENUM, _) => vec![Integer(if self.children.len() > 256 { 4 } else { 1 })],
            (GRAPH, _) => vec![Integer(4), Integer(4), Integer(4), Integer(1)],
            _ => Vec::new(),
        }
    }
}

pub struct Place {
    pub shape: Shape,
    pub first_column: usize,
    pub children: Vec<usize>,
}

struct Walk {
    shapes: Vec<Shape>,
    places: Vec<Place>,
    columns: Vec<Type>,
}

impl Walk {
    fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut seen, mut next) = (HashSet::new(), vec![from]);
        while let Some(shape) = next.pop() {
            if shape == to {
                return true;
            }
            next.extend(self.shapes[shape].children.iter().filter(|&&child| seen.insert(child)));
        }
        false
    }

    /// `entry` has the place of each shape of this one's group.
    fn visit(&mut self, number: usize, entry: &mut HashMap<usize, usize>) -> usize {
        let (shape, place) = (self.shapes[number].clone(), self.places.len());
        entry.insert(number, place);
        self.places.push(Place { shape: shape.clone(), first_column: self.columns.len(), children: Vec::new() });
        self.columns.extend(shape.columns());
        for child in shape.children {
            let child = match entry.get(&child) {
                Some(&known) => known,
                None if shape.is_shared && self.shapes[child].is_shared || self.reaches(child, number) => {
                    self.visit(child, entry)
                }
                None => self.visit(child, &mut HashMap::new()),
            };
            self.places[place].children.push(child);
        }
        place
    }
}

pub fn places(schema: &[u8]) -> (Vec<Place>, Vec<Type>) {
    let input = &mut Bytes(schema);
    let root = input.count();
    let mut shapes: Vec<Shape> = (0..32).map(|leaf| Shape::new(LEAF + leaf)).collect();
    while !input.0.is_empty() {
        shapes.push(Shape::read(input));
    }
    let mut walk = Walk { shapes, places: Vec::new(), columns: Vec::new() };
    walk.visit(root, &mut HashMap::new());
    (walk.places, walk.columns)
}
