//! Type names, as the lock file records and compares them.

use std::any::TypeId;
use std::collections::BTreeMap;

/// `game::Slot<game::items::Sword>` becomes `Slot<Sword>`, so that moving a type is no change.
pub(super) fn short(name: &str) -> String {
    let is_path = |c: char| c.is_alphanumeric() || "_:{}".contains(c);
    let pieces = name.split_inclusive(|c| !is_path(c));
    pieces.map(|piece| piece.rsplit("::").next().unwrap_or(piece)).collect()
}

/// The short name as a game writes it. A stand-in for one of std's generic types wraps each parameter in `Through`.
pub(super) fn written(name: &str) -> String {
    const WRAPPER: &str = "Through<";
    let mut name = short(name);
    for start in Vec::from_iter(name.rmatch_indices(WRAPPER).map(|(start, _)| start)) {
        let arguments = &name[start + WRAPPER.len()..];
        if let (Some((first, rest)), true) = (first_of_four(arguments), name[..start].ends_with(['<', ' '])) {
            name = [&name[..start], first.trim_start_matches('&'), rest].concat();
        }
    }
    name
}

/// The first of exactly four arguments, and what follows the `>` that ends them.
fn first_of_four(arguments: &str) -> Option<(&str, &str)> {
    let (mut depth, mut commas) = (0, Vec::new());
    for (at, c) in arguments.char_indices() {
        match c {
            '<' | '(' | '[' => depth += 1,
            '>' if depth == 0 => return (commas.len() == 3).then(|| (&arguments[..commas[0]], &arguments[at + 1..])),
            '>' | ')' | ']' => depth -= 1,
            ',' if depth == 0 => commas.push(at),
            _ => {}
        }
    }
    None
}

/// Whether a type's full name is one of this library's, on which a game cannot write an attribute.
pub(super) fn is_built_in(name: &str) -> bool {
    name.starts_with("savegame::")
}

/// Gives each type a name of its own. Two versions of one crate can have types of one path.
#[derive(Default)]
pub(super) struct UniqueNames(BTreeMap<&'static str, Vec<TypeId>>);

impl UniqueNames {
    pub(super) fn of(&mut self, id: TypeId, name: &'static str) -> String {
        let namesakes = self.0.entry(name).or_default();
        if !namesakes.contains(&id) {
            namesakes.push(id);
        }
        match namesakes.iter().take_while(|&&other| other != id).count() {
            0 => name.to_owned(),
            earlier => format!("{name} #{}", earlier + 1),
        }
    }
}

/// Whether two names differ only in how a compiler spells them, or in std's types that are stored alike.
pub(super) fn is_same(a: &str, b: &str) -> bool {
    a == b || canonical(a) == canonical(b)
}

fn canonical(name: &str) -> String {
    let name =
        short(name.split(" #").next().unwrap_or(name)).replace("'static", "").replace("'_", "").replace("->", "=");
    let (mut outer, mut arguments, mut current) = (Vec::new(), Vec::new(), String::new());
    for c in name.chars() {
        match c {
            '&' | ' ' => {}
            ',' => arguments.push(plain(std::mem::take(&mut current))),
            '<' | '(' | '[' => outer.push((std::mem::take(&mut current), std::mem::take(&mut arguments))),
            '>' | ')' | ']' if let Some((head, siblings)) = outer.pop() => {
                arguments.push(plain(current));
                arguments.retain(|argument| !["", "Global", "RandomState"].contains(&&**argument));
                current = applied(&head, c, &std::mem::replace(&mut arguments, siblings));
            }
            _ => current.push(c),
        }
    }
    plain(current)
}

/// A name with no parameters.
fn plain(name: String) -> String {
    let number = name.strip_prefix("Atomic").or(name.strip_prefix("NonZero")).map(str::to_lowercase);
    let is_number = |name: &String| {
        name == "bool" || name.strip_prefix(['u', 'i']).is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok())
    };
    let name = number.filter(is_number).unwrap_or(name);
    match &*name {
        "usize" => "u64".to_owned(),
        "isize" => "i64".to_owned(),
        "str" => "String".to_owned(),
        _ => name,
    }
}

/// A name with its parameters, which `close` ends.
fn applied(head: &str, close: char, arguments: &[String]) -> String {
    match (head, close, arguments) {
        (_, '>', []) => head.to_owned(),
        // `Through` is in the names of the stand-ins for std's generic types.
        ("Atomic" | "NonZero" | "Box" | "Cow" | "Cell" | "RefCell" | "Mutex" | "RwLock", '>', [inner])
        | ("Through", '>', [inner, _, _, _]) => inner.clone(),
        ("Vec" | "VecDeque" | "LinkedList" | "HashSet" | "BTreeSet" | "IndexSet" | "ArrayVec", '>', [element, ..]) => {
            format!("<{element}]")
        }
        ("HashMap" | "BTreeMap" | "IndexMap", '>', [key, value, ..]) => format!("Map<{key},{value}>"),
        ("SmallVec", '>', [array]) if let Some((element, _)) = array.rsplit_once(';') => format!("{element}]"),
        // A capacity is checked as a limit.
        ("ArrayString", '>', _) => "String".to_owned(),
        ("Variables" | "AreaRecords", '>', [value, _]) => format!("{head}<{value}>"),
        ("Arc", '>', [object]) => format!("Rc<{object}>"),
        _ => format!("{head}<{}{close}", arguments.join(",")),
    }
}

#[cfg(test)]
mod tests {
    use super::is_same;

    #[test]
    fn names_are_the_same_unless_a_games_type_differs() {
        let same = [
            ("Stat<AtomicU32>", "game::Stat<core::sync::atomic::Atomic<u32>>"),
            ("Stat<(NonZeroUsize, AtomicBool)>", "Stat<(NonZero<usize>, Atomic<bool>)>"),
            ("Stat<Cow<str>>", "Stat<Cow<'_, str>>"),
            ("Lent", "Lent<'_>"),
            ("Stat<Vec<u8, Global>>", "Stat<Box<[u8]>>"),
            ("Rc<RefCell<HashMap<u8, Unit, RandomState>>>", "Arc<Mutex<BTreeMap<u8, Unit>>>"),
            ("Range<Through<&u8, Same, Same, ()>>", "Range<Through<u8, Same, Same, ()>>"),
            ("Stat<SmallVec<[u8; 4]>>", "Stat<ArrayVec<u8, 8>>"),
            ("Unit #2", "Unit"),
        ];
        same.into_iter().for_each(|(a, b)| assert!(is_same(a, b), "{a} is not {b}"));
        let different = [
            ("Length<Meters>", "Length<Feet>"),
            ("Stat<Vec<Box<Meters>>>", "Stat<Vec<Box<Feet>>>"),
            ("Stat<(A, B)>", "Stat<(B, A)>"),
            ("Stat<[u8; 2]>", "Stat<[u8; 3]>"),
            ("AtomicBomb", "bomb"),
            ("Stat<fn(A) -> B>", "Stat<fn(A) -> C>"),
        ];
        different.into_iter().for_each(|(a, b)| assert!(!is_same(a, b), "{a} is {b}"));
    }
}
