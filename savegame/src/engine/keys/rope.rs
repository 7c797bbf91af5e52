//! Byte strings that share their parts.
//!
//! A key's sort key repeats an object's once for every path to it, so written out it can be exponentially long.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;
use std::slice::from_ref;

/// A string in `Ropes`. Those that are put together alike have the same number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::engine) struct Rope(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Content {
    Bytes(Rc<[u8]>),
    Joined(Rc<[Rope]>),
}

#[derive(Default)]
pub(in crate::engine) struct Ropes {
    /// Each with its length in bytes.
    all: Vec<(Content, u64)>,
    known: Option<HashMap<Content, Rope>>,
}

impl Ropes {
    pub(in crate::engine) fn of_bytes(&mut self, bytes: &[u8]) -> Rope {
        self.intern(Content::Bytes(bytes.into()), bytes.len() as u64)
    }

    pub(in crate::engine) fn join(&mut self, parts: &[Rope]) -> Rope {
        if let [only] = parts {
            return *only;
        }
        let len = parts.iter().fold(0u64, |len, &part| len.saturating_add(self.get(part).1));
        self.intern(Content::Joined(parts.into()), len)
    }

    fn intern(&mut self, content: Content, len: u64) -> Rope {
        *self.known.get_or_insert_default().entry(content).or_insert_with_key(|content| {
            self.all.push((content.clone(), len));
            Rope(self.all.len() as u32 - 1)
        })
    }

    fn get(&self, rope: Rope) -> &(Content, u64) {
        &self.all[rope.0 as usize]
    }

    /// Compares the strings as if they were written out. `None` is the empty one.
    pub(super) fn compare(&self, a: Option<Rope>, b: Option<Rope>) -> Ordering {
        if a == b {
            return Ordering::Equal;
        }
        let [mut a, mut b] =
            [&a, &b].map(|rope| Cursor { bytes: &[], parts: vec![rope.as_ref().map_or(&[], from_ref)] });
        loop {
            let common = a.bytes.len().min(b.bytes.len());
            let order = a.bytes[..common].cmp(&b.bytes[..common]);
            if order.is_ne() {
                return order;
            }
            (a.bytes, b.bytes) = (&a.bytes[common..], &b.bytes[common..]);
            match (a.next_part(), b.next_part()) {
                (Some(x), Some(y)) if x == y => _ = (a.pass(), b.pass()),
                // The longer may start with the shorter, which is then passed over whole.
                (Some(x), Some(y)) if self.get(x).1 < self.get(y).1 => b.open(self),
                (Some(_), _) => a.open(self),
                (None, Some(_)) => b.open(self),
                (None, None) => return a.bytes.len().cmp(&b.bytes.len()),
            }
        }
    }
}

/// What is left of a string: some bytes, and then the parts of each rope that is open, from the last to the first.
struct Cursor<'a> {
    bytes: &'a [u8],
    parts: Vec<&'a [Rope]>,
}

impl<'a> Cursor<'a> {
    /// `None` at the end, and while there are bytes.
    fn next_part(&mut self) -> Option<Rope> {
        while self.parts.pop_if(|parts| parts.is_empty()).is_some() {}
        self.parts.last().filter(|_| self.bytes.is_empty()).map(|parts| parts[0])
    }

    fn pass(&mut self) -> Rope {
        *self.parts.last_mut().and_then(|parts| parts.split_off_first()).expect("there is a next part")
    }

    fn open(&mut self, ropes: &'a Ropes) {
        match &ropes.get(self.pass()).0 {
            Content::Bytes(bytes) => self.bytes = bytes,
            Content::Joined(parts) => self.parts.push(parts),
        }
    }
}

#[test]
fn ropes_compare_as_their_bytes_do() {
    let (mut random, mut ropes) = (fastrand::Rng::with_seed(1), Ropes::default());
    let mut made: Vec<(Option<Rope>, Vec<u8>)> = Vec::new();
    for _ in 0..12 {
        let bytes: Vec<u8> = (0..random.usize(..4)).map(|_| u8::from(random.u8(..5) == 0)).collect();
        made.push((Some(ropes.of_bytes(&bytes)), bytes));
    }
    for _ in 0..200 {
        let parts: Vec<_> = (0..random.usize(..4)).map(|_| made[random.usize(..made.len())].clone()).collect();
        let rope = ropes.join(&parts.iter().flat_map(|part| part.0).collect::<Vec<_>>());
        made.push((Some(rope), parts.into_iter().flat_map(|part| part.1).collect()));
    }
    made.push((None, Vec::new()));
    for (a, b) in made.iter().flat_map(|a| made.iter().map(move |b| (a, b))) {
        assert_eq!(ropes.compare(a.0, b.0), a.1.cmp(&b.1));
    }
}
