use std::collections::HashMap;

use frame_assert::{Model, cancel_safe, frame, invariant, panic_safe};

#[derive(Model)]
struct Shop {
    orders: HashMap<u8, u8>,
    count: u8,
}

impl Shop {
    #[cancel_safe]
    fn not_async(&mut self) {}

    #[panic_safe(count if result > 0)]
    fn no_result(&mut self) -> u8 {
        0
    }

    #[panic_safe]
    fn borrowed(&mut self) -> &mut u8 {
        &mut self.count
    }

    #[frame(count[new *])]
    fn no_keys(&mut self) {}

    #[frame(orders[result])]
    fn fallible(&mut self) -> Result<u8, ()> {
        Ok(0)
    }
}

#[invariant(self.count >= old(self.count))]
impl Shop {
    pub fn grow(&mut self) {}
}

#[derive(Model)]
#[invariant(self.0 >= old(self.0))]
struct Counter(u8);

trait Repository {}

#[derive(Model)]
struct Service {
    repository: Box<dyn Repository>,
    callback: Box<dyn Fn(u8)>,
    events: std::sync::mpsc::Sender<u8>,
    more_events: std::sync::mpsc::Sender<u8>,
}

fn main() {}
