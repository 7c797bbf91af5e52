//! `Mirror` for the types that have no arguments.

use std::sync::atomic::Ordering::Relaxed;

use super::Game;
use super::prelude::*;

/// Mirrors a type as one that is mirrored already.
macro_rules! by_way_of {
    ($($type:ty as $other:ty: |$from:pat_param| $build:expr, |$this:pat_param| $show:expr;)*) => {$(
        impl Mirror for $type {
            fn build(value: &Value, building: &mut Building<'_>) -> Self {
                let $from = <$other>::build(value, building);
                $build
            }

            fn show(&self, showing: &mut Showing) -> Value {
                let $this = self;
                <$other>::show(&$show, showing)
            }
        }
    )*};
}

macro_rules! integers {
    ($variant:ident $read:ident: $($type:ty),*) => {$(
        impl Mirror for $type {
            fn build(value: &Value, _: &mut Building<'_>) -> Self {
                value.$read() as _
            }

            fn show(&self, _: &mut Showing) -> Value {
                Value::$variant(*self as _)
            }
        }

        by_way_of!(NonZero<$type> as $type: |number| Self::new(number).expect("it is not zero"), |it| it.get(););
    )*};
}

integers!(Unsigned unsigned: u8, u16, u32, u64, u128, usize);
integers!(Signed signed: i8, i16, i32, i64, i128, isize);

impl Mirror for String {
    fn build(value: &Value, _: &mut Building<'_>) -> Self {
        value.text().to_owned()
    }

    fn show(&self, _: &mut Showing) -> Value {
        Value::Text(self.as_str().into())
    }
}

by_way_of! {
    bool as u8: |number| number == 1, |&it| it.into();
    char as u32: |number| Self::from_u32(number).expect("it is a scalar value"), |&it| it.into();
    f32 as u32: |bits| Self::from_bits(bits), |it| it.to_bits();
    f64 as u64: |bits| Self::from_bits(bits), |it| it.to_bits();
    AtomicBool as bool: |flag| flag.into(), |it| it.load(Relaxed);
    AtomicU8 as u8: |number| number.into(), |it| it.load(Relaxed);
    AtomicU32 as u32: |number| number.into(), |it| it.load(Relaxed);
    AtomicUsize as usize: |number| number.into(), |it| it.load(Relaxed);
    AtomicI64 as i64: |number| number.into(), |it| it.load(Relaxed);

    Box<str> as String: |text| text.into(), |it| it.to_string();
    Cow<'static, str> as String: |text| text.into(), |it| it.to_string();
    Rc<str> as String: |text| text.into(), |it| it.to_string();
    Arc<str> as String: |text| text.into(), |it| it.to_string();
    PathBuf as String: |text| text.into(), |it| it.display().to_string();
    OsString as String: |text| text.into(), |it| it.display().to_string();
    Box<Path> as PathBuf: |path| path.into(), |it| it.to_path_buf();
    Box<OsStr> as OsString: |text| text.into(), |it| it.to_os_string();
    ArrayString<5> as String: |text| text.parse().expect("it fits"), |it| it.to_string();
    ArrayString<12> as String: |text| text.parse().expect("it fits"), |it| it.to_string();
    CString as Vec<u8>: |bytes| Self::new(bytes).expect("none is zero"), |it| it.to_bytes().to_vec();
    Box<CStr> as CString: |text| text.into(), |it| CString::from(&**it);

    () as [u8; 0]: |_| (), |_| [];
    PhantomData<u8> as [u8; 0]: |_| Self, |_| [];
    RangeFull as [u8; 0]: |_| .., |_| [];
    Duration as (u64, u32): |(secs, nanos)| Self::new(secs, nanos), |it| (it.as_secs(), it.subsec_nanos());
    SystemTime as (i64, u32):
        |(secs, nanos)| long_ago() + Duration::new((secs + LONG_AGO) as u64, nanos),
        |it| {
            let since = it.duration_since(long_ago()).expect("no time is earlier");
            (since.as_secs() as i64 - LONG_AGO, since.subsec_nanos())
        };

    Ipv4Addr as [u8; 4]: |octets| octets.into(), |it| it.octets();
    Ipv6Addr as [u8; 16]: |octets| octets.into(), |it| it.octets();
    IpAddr as Result<Ipv4Addr, Ipv6Addr>:
        |either| either.map_or_else(Self::V6, Self::V4),
        |&it| match it { Self::V4(ip) => Ok(ip), Self::V6(ip) => Err(ip) };
    SocketAddrV4 as (Ipv4Addr, u16): |(ip, port)| Self::new(ip, port), |it| (*it.ip(), it.port());
    SocketAddrV6 as (Ipv6Addr, u16, u32, u32):
        |(ip, port, flow, scope)| Self::new(ip, port, flow, scope),
        |it| (*it.ip(), it.port(), it.flowinfo(), it.scope_id());
    SocketAddr as Result<SocketAddrV4, SocketAddrV6>:
        |either| either.map_or_else(Self::V6, Self::V4),
        |&it| match it { Self::V4(socket) => Ok(socket), Self::V6(socket) => Err(socket) };

    Uuid as u128: |number| Self::from_u128(number), |it| it.as_u128();
    Vec2 as [f32; 2]: |parts| parts.into(), |&it| it.into();
    Vec3 as [f32; 3]: |parts| parts.into(), |&it| it.into();
    Vec3A as [f32; 3]: |parts| parts.into(), |&it| it.into();
    DVec4 as [f64; 4]: |parts| parts.into(), |&it| it.into();
    IVec2 as [i32; 2]: |parts| parts.into(), |&it| it.into();
    USizeVec2 as [usize; 2]: |parts| parts.into(), |&it| it.into();
    BVec3 as [bool; 3]: |parts| parts.into(), |&it| it.into();
    Quat as [f32; 4]: |parts| Self::from_array(parts), |it| it.to_array();
    Mat2 as [Vec2; 2]: |[x, y]| Self::from_cols(x, y), |it| [it.x_axis, it.y_axis];
    Affine2 as (Mat2, Vec2): |(matrix2, translation)| Self { matrix2, translation }, |it| (it.matrix2, it.translation);

    Id<Item> as usize: |item| Game::current().id(item), |&it| Game::current().item(it);
    Targeter<Item> as u64: |bits| Self::from_bits(bits), |it| it.to_bits();
    Entity as u64: |position| Self(position * Self::STRIDE), |it| it.0 / Self::STRIDE;
    Node as Entity: |entity| Self(entity), |it| it.0;
    Roster<Entity> as bool: |_| Self::new(Entity::roster()), |it| it.ids() != Entity::roster();
    Roster<Node, Nodes> as bool: |_| Self::new(Node::roster()), |it| it.ids() != Node::roster();
    Fog as (i128, Vec<u8>, Option<String>):
        |(seed, seen, name)| Self { seed, seen, name },
        |it| (it.seed, it.seen.clone(), it.name.clone());
}

/// Seconds before 1970, and before any time that the model makes.
const LONG_AGO: i64 = 1 << 32;

fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH - Duration::from_secs(LONG_AGO as u64)
}

mirror!(Ordering: 0 => Self::Less {}, 1 => Self::Equal {}, 2 => Self::Greater {});

impl Mirror for Infallible {
    fn build(_: &Value, _: &mut Building<'_>) -> Self {
        unreachable!("it has no values")
    }

    fn show(&self, _: &mut Showing) -> Value {
        match *self {}
    }
}
