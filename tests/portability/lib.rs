//! A world that would show any difference between platforms, and a report on a save of it.

pub mod effects;
pub mod visits;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use savegame::{Arena, Compression, Load, Result, Save, Saver, Targeter};

#[derive(Save, Load, PartialEq)]
pub struct World {
    units: Arena<Unit>,
    stock: HashMap<String, usize>,
    visited: HashSet<(isize, isize)>,
    heights: Vec<f32>,
    #[target]
    shared: Vec<Rc<u128>>,
    effects: Vec<Box<dyn effects::Effect>>,
}

#[derive(Save, Load, PartialEq)]
struct Unit {
    name: String,
    path: Vec<usize>,
    #[target]
    leader: Targeter<Unit>,
}

/// Several blocks of it.
pub fn world() -> World {
    let scatter = |n: u32| n.wrapping_mul(0x9e37_79b9) >> 20;
    let (mut units, mut leader) = (Arena::new(), Targeter::NULL);
    for n in 0..50_000 {
        let path = (0..n % 9).map(|step| scatter(n + step) as usize).collect();
        leader = units.insert(Unit { name: format!("unit {}", n % 700), path, leader });
    }
    units.retain(|_, unit| unit.path.len() != 4);
    let shared = [Rc::new(u128::MAX / 3), Rc::new(7)];
    World {
        units,
        stock: (0..5000).map(|n| (format!("item {n}"), u32::MAX as usize - n)).collect(),
        visited: (0..5000).map(|n| (scatter(n) as isize - 2048, -(n as isize))).collect(),
        heights: (0..400_000).map(|n| scatter(n / 8) as f32 / 3.0).collect(),
        shared: (0..9).map(|n| Rc::clone(&shared[n % 2])).collect(),
        effects: effects::one_of_each(),
    }
}

/// What has to be the same on every platform, given a save of [`world`].
pub fn report(save: &[u8]) -> Result<String> {
    let loaded: World = savegame::from_bytes(save)?;
    assert!(loaded == world(), "the save loads as another world");
    let bytes = Saver::new().compression(Compression::None).to_bytes(&loaded)?;
    // A file's last checksum depends on all of its bytes.
    let checksum = &bytes[bytes.len() - 8..];
    let digest = savegame::digest(&loaded)?;
    Ok(format!("digest {digest:032x}; saves again as {} bytes that end in {checksum:02x?}", bytes.len()))
}

/// What `load.mjs` calls. Bytes cross one at a time, which needs no pointers.
#[cfg(target_arch = "wasm32")]
mod exports {
    use std::collections::VecDeque;
    use std::sync::Mutex;

    use savegame::ErrorKind;

    static BYTES: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());

    /// As in any game, a hash map comes first, so nothing that is loaded can change the random state.
    #[unsafe(no_mangle)]
    extern "C" fn start() {
        std::hint::black_box(std::hash::RandomState::new());
    }

    #[unsafe(no_mangle)]
    extern "C" fn push(byte: u8) {
        BYTES.lock().unwrap().push_back(byte);
    }

    /// Replaces the save with the report on it.
    #[unsafe(no_mangle)]
    extern "C" fn report() {
        let too_wide = savegame::to_bytes(&(1u64 << 32)).and_then(|bytes| savegame::from_bytes::<usize>(&bytes));
        assert_eq!(too_wide.unwrap_err().kind(), ErrorKind::InvalidValue);
        assert_eq!(savegame::save("world.sav", &7u8).unwrap_err().kind(), ErrorKind::Io);
        assert_eq!(savegame::load::<u8>("world.sav").unwrap_err().kind(), ErrorKind::Io);

        let mut bytes = BYTES.lock().unwrap();
        let report = super::report(bytes.make_contiguous()).unwrap_or_else(|error| error.to_string());
        *bytes = report.into_bytes().into();
    }

    /// Replaces a store's files with those after one more visit.
    #[unsafe(no_mangle)]
    extern "C" fn visit() {
        let mut bytes = BYTES.lock().unwrap();
        *bytes = super::visits::visit(bytes.make_contiguous()).unwrap().into();
    }

    #[unsafe(no_mangle)]
    extern "C" fn pop() -> i32 {
        BYTES.lock().unwrap().pop_front().map_or(-1, i32::from)
    }
}
