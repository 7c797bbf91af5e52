//! "Blocks".

use super::Bytes;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Integer(usize),
    Float(usize),
    Text,
}

impl Type {
    pub fn width(self) -> usize {
        match self {
            Self::Integer(width) | Self::Float(width) => width,
            Self::Text => 4,
        }
    }
}

pub struct Column {
    pub kind: Type,
    /// Bit patterns, or the lengths of strings.
    pub rows: Vec<u64>,
    pub text: Vec<u8>,
    pub codecs: Vec<u8>,
}

impl Column {
    pub fn new(kind: Type) -> Self {
        Self { kind, rows: Vec::new(), text: Vec::new(), codecs: Vec::new() }
    }

    pub fn is_text(&self) -> bool {
        self.kind == Type::Text
    }
}

/// Returns the block's raw size.
pub fn read_block(content: &[u8], columns: &mut [Column]) -> u64 {
    let (input, mut next, mut raw_size) = (&mut Bytes(content), 0, 0);
    while !input.0.is_empty() {
        next += input.count() + 1;
        let (column, n) = (&mut columns[next - 1], input.count());
        column.codecs.push(input.0[0]);
        raw_size += n * column.kind.width();
        if !column.is_text() {
            column.rows.extend(numbers(input, n, column.kind));
            continue;
        }
        for string in text(input, n) {
            column.rows.push(string.len() as u64);
            column.text.extend(string);
            raw_size += string.len();
        }
    }
    raw_size as u64
}

fn text<'a>(input: &mut Bytes<'a>, n: usize) -> Vec<&'a [u8]> {
    let strings = |input: &mut Bytes<'a>, count| -> Vec<&'a [u8]> {
        numbers(input, count, Type::Integer(4)).into_iter().map(|len| input.take(len as usize)).collect()
    };
    match input.byte() {
        0 => strings(input, n),
        1 => {
            let count = input.count();
            let entries = strings(input, count);
            numbers(input, n, Type::Integer(4)).into_iter().map(|index| entries[index as usize]).collect()
        }
        other => panic!("there is no text codec {other}"),
    }
}

fn numbers(input: &mut Bytes, n: usize, kind: Type) -> Vec<u64> {
    let w = kind.width();
    let rows: Vec<u64> = match input.byte() {
        0 => (0..n).map(|_| input.fixed(w)).collect(),
        1 => vec![input.varint(); n],
        2 => {
            let (base, shift) = (input.varint(), input.byte());
            planes(input, n, w).into_iter().map(|p| base.wrapping_add(p << shift)).collect()
        }
        3 => {
            let (base, shift) = (input.varint(), input.byte());
            deltas(base, shift, planes(input, n, w))
        }
        4 => {
            let (word, marks) = (input.varint(), input.take(n.div_ceil(8)));
            let is_marked = |row: &usize| marks[row / 8] >> (row % 8) & 1 == 1;
            let mut values = numbers(input, (0..n).filter(is_marked).count(), kind).into_iter();
            (0..n).map(|row| if is_marked(&row) { values.next().unwrap() } else { word }).collect()
        }
        5 => {
            let count = input.count();
            let (values, lengths) = (numbers(input, count, kind), numbers(input, count, Type::Integer(4)));
            values.into_iter().zip(lengths).flat_map(|(value, len)| vec![value; len as usize]).collect()
        }
        6 => {
            let count = input.count();
            let entries = numbers(input, count, kind);
            numbers(input, n, Type::Integer(1)).into_iter().map(|index| entries[index as usize]).collect()
        }
        7 => {
            let float = |integer: u64| match kind {
                Type::Float(4) => (integer as i32 as f32 / 256.0).to_bits().into(),
                Type::Float(_) => (integer as i64 as f64 / 256.0).to_bits(),
                _ => panic!("only floats are scaled"),
            };
            numbers(input, n, Type::Integer(w)).into_iter().map(float).collect()
        }
        8 => {
            let (base, shift, bytes) = (input.varint(), input.byte(), input.take(n));
            let mut long = planes(input, bytes.iter().filter(|&&byte| byte == 255).count(), w).into_iter();
            deltas(base, shift, bytes.iter().map(|&byte| if byte == 255 { long.next().unwrap() } else { byte.into() }))
        }
        other => panic!("there is no codec {other}"),
    };
    assert_eq!(rows.len(), n);
    rows.into_iter().map(|row| row & u64::MAX >> (64 - 8 * w)).collect()
}

fn deltas(mut before: u64, shift: u8, numbers: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let row = |p: u64| {
        let step = if p.is_multiple_of(2) { p / 2 } else { (p / 2 + 1).wrapping_neg() };
        before = before.wrapping_add(step << shift);
        before
    };
    numbers.into_iter().map(row).collect()
}

fn planes(input: &mut Bytes, n: usize, w: usize) -> Vec<u64> {
    let (first, second, mut numbers) = (input.byte(), input.byte(), vec![0; n]);
    for k in 0..w {
        let plane = match (first >> k & 1, second >> k & 1) {
            (0, 0) => continue,
            (1, 0) => input.take(n).to_vec(),
            (1, _) => packed_bytes(&mut Bytes(input.sized()), n),
            _ => input.take_last(n).to_vec(),
        };
        numbers.iter_mut().zip(plane).for_each(|(number, byte)| *number |= u64::from(byte) << (8 * k));
    }
    numbers
}

fn packed_bytes(input: &mut Bytes, n: usize) -> Vec<u8> {
    let length = match n {
        ..255 => vec![n as u8],
        255 => vec![0xff, 6, 0xff],
        256..0x1_0000 => [[0xff, 4], (n as u16).to_le_bytes()].concat(),
        _ => [&[0xff, 2][..], &(n as u32).to_le_bytes()].concat(),
    };
    assert_eq!(input.take(length.len()), length);
    let packing = if n <= 2 { 0 } else { input.byte() };
    let (base, each) = [(256, 1), (16, 2), (6, 3), (4, 4), (3, 5), (2, 8)][usize::from(packing.div_ceil(2))];
    let added = if packing % 2 == 1 { input.byte() } else { 0 };
    assert_eq!(input.0.len(), n.div_ceil(each));
    let digit = |index: usize| u32::from(input.0[index / each]) / u32::pow(base, (index % each) as u32) % base;
    (0..n).map(|index| (digit(index) as u8).wrapping_add(added)).collect()
}
