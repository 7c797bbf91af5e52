//! Reading values from columns.

use super::chunks::Column;
use super::schema::*;

struct Cursor<'a> {
    places: &'a [Place],
    /// What is left of each column's rows and text.
    columns: Vec<(&'a [u64], &'a [u8])>,
}

pub fn text(places: &[Place], columns: &[Column]) -> String {
    let mut cursor = Cursor { places, columns: columns.iter().map(|column| (&*column.rows, &*column.text)).collect() };
    let text = cursor.value(0);
    assert!(cursor.columns.iter().all(|column| column.0.is_empty()), "rows are left over");
    text
}

impl Cursor<'_> {
    fn row(&mut self, column: usize) -> u64 {
        *self.columns[column].0.split_off_first().unwrap()
    }

    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self, usize) -> String) -> String {
        (0..count).map(|index| item(self, index)).collect::<Vec<_>>().join(", ")
    }

    fn value(&mut self, place: usize) -> String {
        let Place { shape, first_column: own, children } = &self.places[place];
        let (own, name) = (*own, &shape.name);
        match shape.kind {
            LEAF.. => self.leaf(shape.kind - LEAF, own),
            ID => format!("Id({})", self.row(own)),
            STRONG => format!("#{}", self.row(own)),
            WEAK => format!("Weak(#{})", self.row(own)),
            OPTION if self.row(own) == 0 => "None".into(),
            OPTION => format!("Some({})", self.value(children[0])),
            SEQUENCE | ARRAY => {
                let len = if shape.kind == ARRAY { shape.number } else { self.row(own) as usize };
                format!("[{}]", self.list(len, |this, _| this.value(children[0])))
            }
            MAP => {
                let len = self.row(own) as usize;
                let entry = |this: &mut Self, _| format!("{}: {}", this.value(children[0]), this.value(children[1]));
                format!("{{{}}}", self.list(len, entry))
            }
            TUPLE => format!("({})", self.list(children.len(), |this, index| this.value(children[index]))),
            STRUCT | VARIANT if children.is_empty() => name.clone(),
            STRUCT | VARIANT if shape.fields[0] == "0" => {
                format!("{name}({})", self.list(children.len(), |this, index| this.value(children[index])))
            }
            STRUCT | VARIANT => {
                let field = |this: &mut Self, at: usize| format!("{}: {}", shape.fields[at], this.value(children[at]));
                format!("{name} {{ {} }}", self.list(children.len(), field))
            }
            ENUM => {
                let variant = self.row(own) as usize;
                self.value(children[variant])
            }
            ARENA => self.arena(own, children[0]),
            _ => self.graph(own, children),
        }
    }

    /// The free list follows the elements, unless it is empty.
    fn arena(&mut self, own: usize, element: usize) -> String {
        let (mut elements, mut free) = (Vec::new(), Vec::new());
        for slot in 0..self.row(own) {
            match self.row(own + 1) {
                0 => {}
                generation if generation.is_multiple_of(2) => free.push(self.row(own + 2)),
                generation => elements.push(format!("Targeter({slot}v{generation}): {}", self.value(element))),
            }
        }
        let free = if free.is_empty() { String::new() } else { format!(" free {free:?}") };
        format!("{{{}}}{free}", elements.join(", "))
    }

    fn graph(&mut self, own: usize, children: &[usize]) -> String {
        let (value, count) = (self.value(children[0]), self.row(own) as usize);
        let objects = self.list(count, |this, _| {
            let [table, id, flag] = [1, 2, 3].map(|column| this.row(own + column));
            let mark = ["", "awaited ", "in a cycle "][flag as usize];
            format!("{mark}#{id} = {}", this.value(children[1 + table as usize]))
        });
        format!("{value} where {objects}")
    }

    fn leaf(&mut self, leaf: u8, own: usize) -> String {
        let row = self.row(own);
        match leaf {
            0 => [false, true][row as usize].to_string(),
            1..=4 => row.to_string(),
            5 => (u128::from(self.row(own + 1)) << 64 | u128::from(row)).to_string(),
            6 => (row as i8).to_string(),
            7 => (row as i16).to_string(),
            8 => (row as i32).to_string(),
            9 => (row as i64).to_string(),
            10 => (i128::from(self.row(own + 1) as i64) << 64 | i128::from(row)).to_string(),
            11 => format!("{:?}", f32::from_bits(row as u32)),
            12 => format!("{:?}", f64::from_bits(row)),
            13 => format!("{:?}", char::from_u32(row as u32).unwrap()),
            14 => format!("{:?}", str::from_utf8(self.columns[own].1.split_off(..row as usize).unwrap()).unwrap()),
            15 => match (row, self.row(own + 1)) {
                (0, _) => "Targeter(null)".into(),
                (slot, generation) => format!("Targeter({}v{generation})", slot - 1),
            },
            _ => format!("Entity({row})"),
        }
    }
}
