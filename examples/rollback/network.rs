//! A bad connection between two peers, in memory. Its time is counted in ticks.

use std::cell::RefCell;
use std::rc::Rc;

use ggrs::{Message, NonBlockingSocket};

/// What happens to all that a peer sends in one tick: `None` if it is lost, or its delay.
type Fate = Option<u64>;

struct Packet {
    due: u64,
    to: usize,
    message: Message,
}

pub struct Network {
    tick: u64,
    random: fastrand::Rng,
    /// Drawn once a tick, so the packets that ggrs sends by the clock cannot shift the draws.
    fates: [Fate; 2],
    in_flight: Vec<Packet>,
    pub lost: u64,
}

impl Network {
    /// It is perfect until its first `tick`.
    pub fn new(seed: u64) -> Rc<RefCell<Self>> {
        let random = fastrand::Rng::with_seed(seed);
        Rc::new(RefCell::new(Self { tick: 0, random, fates: [Some(0); 2], in_flight: Vec::new(), lost: 0 }))
    }

    pub fn tick(&mut self, most_delay: u8, loss_percent: u8) {
        self.tick += 1;
        for fate in &mut self.fates {
            let delay = self.random.u8(..=most_delay);
            *fate = (self.random.u8(..100) >= loss_percent).then_some(delay.into());
        }
    }
}

/// One peer's end. Its address is its player's number.
pub struct Socket {
    pub network: Rc<RefCell<Network>>,
    pub address: usize,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let network = &mut *self.network.borrow_mut();
        match network.fates[self.address] {
            Some(delay) => network.in_flight.push(Packet { due: network.tick + delay, to, message: message.clone() }),
            None => network.lost += 1,
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let network = &mut *self.network.borrow_mut();
        let arrived =
            network.in_flight.extract_if(.., |packet| packet.to == self.address && packet.due <= network.tick);
        arrived.map(|packet| (1 - self.address, packet.message)).collect()
    }
}
