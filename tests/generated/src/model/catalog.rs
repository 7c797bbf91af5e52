//! Every type that a family can use without defining it.
//!
//! To add one, list it here, and implement `Mirror` for it in `bridge`.

use super::{Collection, Integer, Shape, Unique};

/// Facts about a type. One that names a trait holds only if the type's arguments have the trait too.
pub type Facts = u16;

/// It has `Ord` and `Hash`.
pub const KEY: Facts = 1;
pub const COPY: Facts = 1 << 1;
pub const DEFAULT: Facts = 1 << 2;
/// Its default is empty, whatever its arguments are.
pub const EMPTY: Facts = 1 << 3;
/// It keeps its arguments on the heap.
pub const HEAP: Facts = 1 << 4;
/// An adapter can nest inside it.
pub const NESTS: Facts = 1 << 5;
/// A field that holds it needs `#[target]`.
pub const REFERENCE: Facts = 1 << 6;
/// References inside it need no `#[target]`.
pub const HIDES: Facts = 1 << 7;
/// It has serde's traits.
pub const SERDE: Facts = 1 << 8;
/// It is a primitive integer, which has `TryFrom` for every other.
pub const PRIMITIVE: Facts = 1 << 9;
/// `#[until(ty = ...)]` converts its elements one by one.
pub const CONVERTS: Facts = 1 << 10;
/// 0.1.0 cannot store it.
pub const UNRELEASED: Facts = 1 << 15;

const PLAIN: Facts = KEY | COPY | DEFAULT;
const OPEN: Facts = NESTS | CONVERTS;
const LIST: Facts = EMPTY | HEAP | OPEN;

/// What a type asks of an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Any,
    Key,
    /// A key whose order is the same in every release.
    StableKey,
    Copy,
    /// A single number or string, so that many of them are cheap.
    Scalar,
    Unsigned,
    Signed,
    Serde,
    /// Anything without pointers, since a cycle cannot pass through an adapter.
    Unshared,
}

pub struct Builtin {
    /// `$0` and `$1` are its arguments. `$Rc` and `$Weak` are the release's kind of pointer.
    pub spelling: &'static str,
    pub adapter: Option<&'static str>,
    pub needs: &'static [Need],
    pub facts: Facts,
    /// How often it is chosen, relative to the others in its list.
    pub weight: u32,
    pub shape: fn(&[Shape]) -> Shape,
}

impl Builtin {
    pub fn is(&self, facts: Facts) -> bool {
        self.facts & facts == facts
    }

    /// How a tally shows it.
    pub fn label(&self) -> String {
        let spelling = self.spelling.replace("$0", "T").replace("$1", "U").replace('$', "").replace(", Salted", "");
        self.adapter.map_or(spelling.clone(), |adapter| format!("{spelling} with {}", adapter.replace("$0", "T")))
    }

    const fn times(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    const fn with(self, adapter: &'static str) -> Self {
        Self { adapter: Some(adapter), ..self }
    }
}

const fn leaf(spelling: &'static str, facts: Facts, shape: fn(&[Shape]) -> Shape) -> Builtin {
    generic(spelling, &[], facts, shape)
}

const fn generic(
    spelling: &'static str,
    needs: &'static [Need],
    facts: Facts,
    shape: fn(&[Shape]) -> Shape,
) -> Builtin {
    Builtin { spelling, adapter: None, needs, facts, weight: 1, shape }
}

const NUMBER: Facts = PLAIN | PRIMITIVE;

pub static LEAVES: &[Builtin] = &[
    leaf("bool", PLAIN | SERDE, |_| Shape::Bool).times(4),
    leaf("u8", NUMBER | SERDE, |_| unsigned(8)).times(8),
    leaf("u16", NUMBER | SERDE, |_| unsigned(16)).times(5),
    leaf("u32", NUMBER, |_| unsigned(32)).times(5),
    leaf("u64", NUMBER, |_| unsigned(64)).times(3),
    leaf("u128", NUMBER | SERDE, |_| unsigned(128)).times(2),
    leaf("usize", NUMBER, |_| unsigned(64)).times(5),
    leaf("i8", NUMBER, |_| signed(8)).times(3),
    leaf("i16", NUMBER, |_| signed(16)).times(3),
    leaf("i32", NUMBER | SERDE, |_| signed(32)).times(4),
    leaf("i64", NUMBER, |_| signed(64)).times(3),
    leaf("i128", NUMBER, |_| signed(128)).times(2),
    leaf("isize", NUMBER, |_| signed(64)).times(3),
    leaf("f32", COPY | DEFAULT | SERDE, |_| Shape::F32).times(4),
    leaf("f64", COPY | DEFAULT, |_| Shape::F64).times(3),
    leaf("char", PLAIN | SERDE, |_| Shape::Char).times(4),
    leaf("NonZero<u8>", KEY | COPY, |_| nonzero(false, 8)),
    leaf("NonZero<u32>", KEY | COPY, |_| nonzero(false, 32)),
    leaf("NonZero<usize>", KEY | COPY, |_| nonzero(false, 64)),
    leaf("NonZero<i16>", KEY | COPY, |_| nonzero(true, 16)),
    leaf("NonZero<i128>", KEY | COPY, |_| nonzero(true, 128)),
    leaf("AtomicBool", DEFAULT, |_| Shape::Bool),
    leaf("AtomicU8", DEFAULT, |_| unsigned(8)),
    leaf("AtomicU32", DEFAULT, |_| unsigned(32)),
    leaf("AtomicUsize", DEFAULT, |_| unsigned(64)),
    leaf("AtomicI64", DEFAULT, |_| signed(64)),
    leaf("String", KEY | DEFAULT | SERDE, text).times(8),
    leaf("Box<str>", KEY | DEFAULT, text),
    leaf("Cow<'static, str>", KEY | DEFAULT, text),
    leaf("Rc<str>", KEY | DEFAULT, text),
    leaf("Arc<str>", KEY | DEFAULT, text),
    leaf("PathBuf", DEFAULT, text),
    leaf("OsString", KEY | DEFAULT, text),
    leaf("Box<Path>", 0, text),
    leaf("Box<OsStr>", KEY | DEFAULT, text),
    leaf("ArrayString<12>", PLAIN, |_| Shape::Text { capacity: 12 }),
    leaf("ArrayString<5>", PLAIN, |_| Shape::Text { capacity: 5 }),
    leaf("CString", KEY | DEFAULT, |_| list(&[nonzero(false, 8)])),
    leaf("Box<CStr>", KEY | DEFAULT, |_| list(&[nonzero(false, 8)])),
    leaf("()", PLAIN, |_| Shape::Tuple(Vec::new())),
    leaf("PhantomData<u8>", PLAIN, |_| Shape::Tuple(Vec::new())),
    leaf("RangeFull", COPY | DEFAULT, |_| Shape::Tuple(Vec::new())),
    leaf("Ordering", KEY | COPY, |_| Shape::Enum(vec![("Less", vec![]), ("Equal", vec![]), ("Greater", vec![])])),
    leaf("Result<u8, Infallible>", KEY | COPY, |_| Shape::Enum(vec![("Ok", vec![unsigned(8)])])),
    leaf("Duration", PLAIN, |_| Shape::Struct(vec![("secs", unsigned(64)), ("nanos", unsigned(29))])),
    leaf("SystemTime", KEY | COPY, |_| Shape::Struct(vec![("unix_secs", signed(33)), ("nanos", unsigned(29))])),
    leaf("Ipv4Addr", KEY | COPY, |_| octets(4)),
    leaf("Ipv6Addr", KEY | COPY, |_| octets(16)),
    leaf("IpAddr", KEY | COPY, |_| Shape::Enum(vec![("V4", vec![octets(4)]), ("V6", vec![octets(16)])])),
    leaf("SocketAddrV4", KEY | COPY, |_| socket_v4()),
    leaf("SocketAddrV6", KEY | COPY, |_| socket_v6()),
    leaf("SocketAddr", KEY | COPY, |_| Shape::Enum(vec![("V4", vec![socket_v4()]), ("V6", vec![socket_v6()])])),
    leaf("Uuid", PLAIN, |_| unsigned(128)),
    leaf("Vec2", COPY | DEFAULT, |_| vector(2, Shape::F32)),
    leaf("Vec3", COPY | DEFAULT, |_| vector(3, Shape::F32)),
    leaf("Vec3A", COPY | DEFAULT, |_| vector(3, Shape::F32)),
    leaf("DVec4", COPY | DEFAULT, |_| vector(4, Shape::F64)),
    leaf("IVec2", COPY | DEFAULT, |_| vector(2, signed(32))),
    leaf("USizeVec2", COPY | DEFAULT, |_| vector(2, unsigned(64))),
    leaf("BVec3", COPY | DEFAULT, |_| vector(3, Shape::Bool)),
    leaf("Quat", COPY, |_| vector(4, Shape::F32)),
    leaf("Mat2", COPY, |_| matrix()),
    leaf("Affine2", COPY, |_| Shape::Struct(vec![("matrix2", matrix()), ("translation", vector(2, Shape::F32))])),
    leaf("Id<Item>", KEY | COPY, |_| Shape::Id).times(6),
    leaf("Targeter<Item>", PLAIN | REFERENCE, |_| Shape::Target).times(4),
    leaf("Entity", KEY | COPY | REFERENCE, |_| Shape::Entity).times(6),
    leaf("Node", KEY | COPY | REFERENCE, |_| Shape::Entity).with("Foreign<Nodes>").times(6),
    leaf("Box<dyn Charm>", UNRELEASED, charm).times(4),
    leaf("Box<Mutex<dyn Charm + Send>>", UNRELEASED, charm).times(2),
    leaf("Doors", UNRELEASED, |_| unsigned(16)).with("Bits").times(2),
    leaf("Fog", 0, |_| Shape::Bridged(fog().into())).with("Serde").times(2),
];

const ANY: &[Need] = &[Need::Any];
const TWO: &[Need] = &[Need::Any, Need::Any];
const SET: &[Need] = &[Need::Key];
const MAP: &[Need] = &[Need::Key, Need::Any];
const COPIED: &[Need] = &[Need::Copy];
const SCALAR: &[Need] = &[Need::Scalar];

pub static CONTAINERS: &[Builtin] = &[
    generic("Vec<$0>", ANY, KEY | LIST, list).times(16),
    generic("Box<[$0]>", ANY, KEY | LIST, list).times(2),
    generic("VecDeque<$0>", ANY, KEY | LIST, list).times(2),
    generic("LinkedList<$0>", ANY, LIST, list),
    generic("SmallVec<[$0; 2]>", ANY, EMPTY | OPEN, list),
    generic("ArrayVec<$0, 4>", ANY, EMPTY | OPEN, |args| collection(&args[0], true, Unique::Nothing, 4)),
    generic("ArrayVec<$0, 2>", ANY, EMPTY | OPEN, |args| collection(&args[0], true, Unique::Nothing, 2)),
    generic("BinaryHeap<$0>", &[Need::StableKey], EMPTY | HEAP | NESTS, |args| {
        unbounded(&args[0], false, Unique::Nothing)
    })
    .times(2),
    generic("HashSet<$0, Salted>", SET, LIST, |args| unbounded(&args[0], false, Unique::Element)).times(2),
    generic("BTreeSet<$0>", SET, KEY | LIST, |args| unbounded(&args[0], false, Unique::Element)).times(2),
    generic("IndexSet<$0, Salted>", SET, LIST, |args| unbounded(&args[0], true, Unique::Element)),
    generic("HashMap<$0, $1, Salted>", MAP, LIST, |args| map(args, false)).times(3),
    generic("BTreeMap<$0, $1>", MAP, LIST, |args| map(args, false)).times(2),
    generic("IndexMap<$0, $1, Salted>", MAP, LIST, |args| map(args, true)),
    generic("Arena<$0>", ANY, LIST, |args| Shape::Arena(first(args))).times(5),
    generic("Option<$0>", ANY, KEY | COPY | EMPTY | OPEN, |args| Shape::Option(first(args))).times(12),
    generic("OnceCell<$0>", ANY, EMPTY | CONVERTS, |args| Shape::Option(first(args))),
    generic("OnceLock<$0>", ANY, EMPTY | CONVERTS, |args| Shape::Option(first(args))),
    generic("Box<$0>", ANY, KEY | DEFAULT | HEAP | OPEN, same).times(4),
    generic("Cow<'static, $0>", COPIED, KEY | DEFAULT, same),
    generic("Cell<$0>", COPIED, DEFAULT | CONVERTS, same),
    generic("RefCell<$0>", ANY, DEFAULT | OPEN, |args| Shape::Cell(first(args))).times(2),
    generic("Mutex<$0>", ANY, DEFAULT | OPEN, |args| Shape::Cell(first(args))),
    generic("RwLock<$0>", ANY, DEFAULT | OPEN, |args| Shape::Cell(first(args))),
    generic("Wrapping<$0>", ANY, PLAIN | OPEN, same),
    generic("Saturating<$0>", ANY, PLAIN | OPEN, same),
    generic("Reverse<$0>", ANY, PLAIN | OPEN, same),
    generic("[$0; 0]", SCALAR, PLAIN | OPEN, |args| Shape::Array(first(args), 0)),
    generic("[$0; 1]", ANY, PLAIN | OPEN, |args| Shape::Array(first(args), 1)).times(2),
    generic("[$0; 2]", ANY, PLAIN | OPEN, |args| Shape::Array(first(args), 2)).times(4),
    generic("[$0; 4]", SCALAR, PLAIN | OPEN, |args| Shape::Array(first(args), 4)).times(8),
    generic("[$0; 16]", SCALAR, PLAIN | OPEN, |args| Shape::Array(first(args), 16)).times(2),
    generic("[$0; 17]", SCALAR, PLAIN | OPEN, |args| Shape::Array(first(args), 17)).times(2),
    generic("[$0; 130]", SCALAR, KEY | COPY | OPEN, |args| Shape::Array(first(args), 130)),
    generic("($0,)", ANY, PLAIN | OPEN, tuple),
    generic("($0, $1)", TWO, PLAIN | OPEN, tuple).times(6),
    generic("($1, $0, $1)", TWO, PLAIN | OPEN, |args| tuple(&[1, 0, 1].map(|arg| args[arg].clone()))).times(2),
    generic("Sixteen<$0, $1>", &[Need::Scalar, Need::Scalar], COPY, |args| tuple(&[args; 8].concat())),
    generic("Result<$0, $1>", TWO, KEY | COPY | OPEN, |args| either("Ok", "Err", args)).times(2),
    generic("ControlFlow<$1, $0>", TWO, COPY | NESTS, |args| either("Continue", "Break", args)),
    generic("Bound<$0>", ANY, COPY | OPEN, |args| {
        Shape::Enum(vec![("Included", args.to_vec()), ("Excluded", args.to_vec()), ("Unbounded", Vec::new())])
    }),
    generic("Range<$0>", ANY, OPEN, |args| fields(&["start", "end"], &args[0])),
    generic("RangeFrom<$0>", ANY, NESTS, |args| fields(&["start"], &args[0])),
    generic("RangeTo<$0>", ANY, NESTS, |args| fields(&["end"], &args[0])),
    generic("RangeToInclusive<$0>", ANY, NESTS, |args| fields(&["last"], &args[0])),
    generic("RangeInclusive<$0>", COPIED, NESTS, inclusive),
    generic("core::range::RangeInclusive<$0>", COPIED, NESTS, inclusive),
    generic("Newtype<$0>", ANY, PLAIN | HIDES, same).times(2),
    generic("Pair<$0, $1>", TWO, PLAIN | HIDES, |args| {
        Shape::Struct(vec![("left", args[0].clone()), ("right", args[1].clone())])
    }),
    generic("EnumMap<Side, Option<$0>>", ANY, UNRELEASED, |args| {
        Shape::BySide(Shape::Array(Shape::Option(first(args)).into(), 2).into())
    })
    .times(2),
    generic("Shelf<$0>", &[Need::Unshared], EMPTY | HEAP | HIDES | UNRELEASED, |args| Shape::Around(list(args).into()))
        .with("SerdeAround<Element<$0>>")
        .times(5),
    generic("Vec<$0>", ANY, EMPTY | HEAP, list).with("Prune"),
    generic("VecDeque<$0>", ANY, EMPTY | HEAP, list).with("Prune"),
    generic("$0", &[Need::Unshared], PLAIN, |args| Shape::Tagged(first(args))).with("Tagged").times(4),
    generic("$0", &[Need::Unsigned], PLAIN, same).with("As<u128>").times(4),
    generic("$0", &[Need::Signed], PLAIN, same).with("As<i128>").times(4),
    generic("$0", &[Need::Serde], PLAIN, |args| Shape::Bridged(first(args))).with("Serde").times(4),
];

/// These have rules of their own, so the generator asks for each by its spelling.
pub static SPECIAL: &[Builtin] = &[
    generic("$Rc<$0>", ANY, HEAP | REFERENCE, |args| Shape::Strong(first(args))),
    generic("$Rc<[$0]>", ANY, HEAP | REFERENCE, |args| Shape::Strong(list(args).into())),
    generic("$Weak<$0>", ANY, EMPTY | HEAP | REFERENCE, |args| Shape::Weak(first(args))),
    generic("HashMap<ByAddress<$0>, u32, Salted>", ANY, EMPTY | HEAP | HIDES, |args| by_address(args, false)),
    generic("IndexMap<ByAddress<$0>, u32, Salted>", ANY, EMPTY | HEAP | HIDES, |args| by_address(args, true)),
    generic("Padded<$0>", ANY, 0, |args| tuple(&[Shape::Padding, args[0].clone(), Shape::Padding])),
    generic("Crowded<$0>", ANY, 0, |args| {
        tuple(&[Shape::Array(Shape::Bool.into(), 0), args[0].clone(), args[0].clone()])
    }),
    generic("Ring<$0>", ANY, HEAP, |args| Shape::Strong(Shape::Looped(first(args)).into())),
    generic("(Roster<Entity>, $0)", ANY, 0, |args| tuple(&[Shape::Roster, args[0].clone()])),
    generic("(Roster<Node, Nodes>, $0)", ANY, 0, |args| tuple(&[Shape::Roster, args[0].clone()])),
];

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    LEAVES.iter().chain(CONTAINERS).chain(SPECIAL)
}

pub fn spelt(spelling: &str) -> &'static Builtin {
    all().find(|builtin| builtin.spelling == spelling).unwrap_or_else(|| panic!("the catalog has no {spelling}"))
}

fn unsigned(bits: u32) -> Shape {
    Shape::Integer(Integer { is_signed: false, bits, has_zero: true })
}

fn signed(bits: u32) -> Shape {
    Shape::Integer(Integer { is_signed: true, bits, has_zero: true })
}

fn nonzero(is_signed: bool, bits: u32) -> Shape {
    Shape::Integer(Integer { is_signed, bits, has_zero: false })
}

fn text(_: &[Shape]) -> Shape {
    Shape::Text { capacity: usize::MAX }
}

fn octets(len: usize) -> Shape {
    Shape::Array(unsigned(8).into(), len)
}

fn socket_v4() -> Shape {
    Shape::Struct(vec![("ip", octets(4)), ("port", unsigned(16))])
}

fn socket_v6() -> Shape {
    let word = unsigned(32);
    Shape::Struct(vec![("ip", octets(16)), ("port", unsigned(16)), ("flowinfo", word.clone()), ("scope_id", word)])
}

fn fields(names: &[&'static str], shape: &Shape) -> Shape {
    Shape::Struct(names.iter().map(|&name| (name, shape.clone())).collect())
}

fn vector(len: usize, number: Shape) -> Shape {
    fields(&["x", "y", "z", "w"][..len], &number)
}

fn matrix() -> Shape {
    fields(&["x_axis", "y_axis"], &vector(2, Shape::F32))
}

fn charm(_: &[Shape]) -> Shape {
    let ward = Shape::Struct(vec![("item", Shape::Id), ("bearer", Shape::Target)]);
    let implementors = [("ward", ward), ("blank", tuple(&[])), ("luck", signed(16)), ("spell", list(&[text(&[])]))];
    Shape::Enum(implementors.map(|(name, shape)| (name, vec![shape])).into())
}

fn fog() -> Shape {
    tuple(&[signed(128), list(&[unsigned(8)]), Shape::Option(text(&[]).into())])
}

fn first(args: &[Shape]) -> Box<Shape> {
    args[0].clone().into()
}

fn same(args: &[Shape]) -> Shape {
    args[0].clone()
}

fn tuple(args: &[Shape]) -> Shape {
    Shape::Tuple(args.to_vec())
}

fn either(left: &'static str, right: &'static str, args: &[Shape]) -> Shape {
    Shape::Enum(vec![(left, args[..1].to_vec()), (right, args[1..].to_vec())])
}

fn inclusive(args: &[Shape]) -> Shape {
    Shape::Struct(vec![("start", args[0].clone()), ("last", args[0].clone()), ("exhausted", Shape::False)])
}

fn collection(element: &Shape, is_ordered: bool, unique: Unique, capacity: usize) -> Shape {
    Shape::Collection(Collection { element: element.clone().into(), is_ordered, unique, capacity })
}

fn unbounded(element: &Shape, is_ordered: bool, unique: Unique) -> Shape {
    collection(element, is_ordered, unique, usize::MAX)
}

fn list(args: &[Shape]) -> Shape {
    unbounded(&args[0], true, Unique::Nothing)
}

fn map(args: &[Shape], is_ordered: bool) -> Shape {
    unbounded(&tuple(args), is_ordered, Unique::Key)
}

fn by_address(args: &[Shape], is_ordered: bool) -> Shape {
    map(&[Shape::Address(first(args)), Shape::Serial], is_ordered)
}
