//! With packing and compression off, a reused saver and loader allocate nothing.

use arrayvec::{ArrayString, ArrayVec};
use savegame::{Arena, Capture, Compression, ErrorKind, Load, Loader, Save, Saver};
use savegame_test_support::counting::measure;

#[derive(Debug, PartialEq, Save, Load)]
struct Frame {
    tick: u64,
    level: ArrayString<16>,
    bodies: ArrayVec<Body, 300>,
    heights: [[u16; 16]; 16],
}

#[derive(Debug, PartialEq, Save, Load)]
struct Body {
    position: [f32; 3],
    owner: Option<u8>,
    action: Action,
    #[since(2)]
    cargo: ArrayVec<u16, 4>,
}

#[derive(Debug, PartialEq, Save, Load)]
enum Action {
    Idle,
    Attack { victim: u32 },
}

fn body(number: u32) -> Body {
    Body {
        position: [number as f32, 0.5, -1.0],
        owner: (!number.is_multiple_of(3)).then_some(number as u8),
        action: if number.is_multiple_of(2) { Action::Attack { victim: number } } else { Action::Idle },
        cargo: (0..number as u16 % 5).collect(),
    }
}

fn frame(tick: u32, bodies: u32) -> Frame {
    let bodies = (tick..tick + bodies).map(body).collect();
    Frame { tick: tick.into(), level: "harbour".try_into().unwrap(), bodies, heights: [[tick as u16; 16]; 16] }
}

fn saver() -> Saver {
    Saver::new().game("skirmish", (1, 0, 0)).packing(false).compression(Compression::None)
}

#[test]
fn a_reused_saver_fills_a_fixed_buffer_without_allocating() {
    let (mut saver, mut buffer) = (saver(), [0; 1 << 14]);
    let (_, start_up) = measure(|| saver.to_slice(&frame(0, 300), &mut buffer).unwrap());
    assert!(start_up.allocations > 0);
    for frame in (1..30).map(|tick| frame(tick, 9 * tick)) {
        let (len, usage) = measure(|| saver.to_slice(&frame, &mut buffer).unwrap());
        assert_eq!(usage.allocations, 0);
        assert_eq!(savegame::from_bytes::<Frame>(&buffer[..len]).unwrap(), frame);
    }
}

#[test]
fn a_reused_loader_reads_heap_free_types_without_allocating() {
    let mut loader = Loader::new().game("skirmish", (1, 0, 0)..=(1, 0, 0));
    loader.from_bytes::<Frame>(&saver().to_bytes(&frame(0, 300)).unwrap()).unwrap();
    for frame in (1..30).map(|tick| frame(tick, 9 * tick)) {
        let bytes = saver().to_bytes(&frame).unwrap();
        let (loaded, usage) = measure(|| loader.from_bytes::<Frame>(&bytes).unwrap().0);
        assert_eq!((usage.allocations, loaded), (0, frame));
    }
}

#[test]
fn a_save_of_many_blocks_allocates_nothing_either() {
    let world: (Arena<Body>, Vec<String>) = ((0..150_000).map(body).collect(), vec!["name".into(); 99]);
    let (mut saver, mut buffer, mut capture) = (saver(), vec![0; 8 << 20], Capture::new());
    let mut save = || {
        saver.capture(&world, &mut capture).unwrap();
        saver.to_slice(&world, &mut buffer).unwrap()
    };
    assert!(save() > 3 << 20);
    assert_eq!(measure(save).1.allocations, 0);
}

#[test]
fn blocks_that_end_inside_elements_cost_a_load_no_allocation() {
    type Layer = (u32, Option<u8>, [[u8; 64]; 12]);
    let layers: Vec<Layer> = (0..5000).map(|index| (index, Some(1), [[index as u8; 64]; 12])).collect();
    let (bytes, mut loader) = (saver().to_bytes(&layers).unwrap(), Loader::new());
    assert!(bytes.len() > 3 << 20);
    loader.from_bytes::<Vec<Layer>>(&bytes).unwrap();
    let (loaded, usage) = measure(|| loader.from_bytes::<Vec<Layer>>(&bytes).unwrap().0);
    assert!(loaded == layers);
    assert_eq!(usage.allocations, 1);
}

#[test]
fn a_load_of_many_blocks_allocates_only_its_value() {
    let bodies: Vec<Body> = (0..150_000).map(body).collect();
    let (bytes, mut loader) = (saver().to_bytes(&bodies).unwrap(), Loader::new());
    loader.from_bytes::<Vec<Body>>(&bytes).unwrap();
    let (loaded, usage) = measure(|| loader.from_bytes::<Vec<Body>>(&bytes).unwrap().0);
    assert!(loaded == bodies);
    assert_eq!(usage.allocations, 1);
}

#[test]
fn a_buffer_that_is_too_small_is_an_error() {
    let (mut saver, frame) = (saver(), frame(1, 20));
    let bytes = saver.to_bytes(&frame).unwrap();
    let mut buffer = vec![0; bytes.len()];
    for len in 0..bytes.len() {
        assert_eq!(saver.to_slice(&frame, &mut buffer[..len]).unwrap_err().kind(), ErrorKind::BufferTooSmall);
    }
    assert_eq!(saver.to_slice(&frame, &mut buffer).unwrap(), bytes.len());
    assert_eq!(buffer, bytes);
}

#[test]
fn variants_and_options_that_the_warm_up_lacked_allocate_nothing() {
    #[derive(Clone, Copy, Debug, PartialEq, Save, Load)]
    enum Slot {
        Empty,
        Small(u8),
        Large([u64; 4], Option<(u16, f64)>),
    }
    fn check<const N: usize>() {
        let (mut saver, mut loader, mut buffer) = (saver(), Loader::new(), [0; 1 << 15]);
        let mut round_trip = |slots: [Slot; N]| {
            let len = saver.to_slice(&slots, &mut buffer).unwrap();
            assert_eq!(loader.from_bytes::<[Slot; N]>(&buffer[..len]).unwrap().0, slots);
        };
        round_trip([Slot::Large([1; 4], None); N]);
        for slot in [Slot::Small(1), Slot::Empty, Slot::Large([2; 4], Some((3, 0.5)))] {
            assert_eq!(measure(|| round_trip([slot; N])).1.allocations, 0, "{N} of {slot:?}");
        }
    }
    check::<1>();
    check::<64>();
}
