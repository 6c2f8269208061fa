use std::cell::Cell;

use frame_assert::{Model, observer};

#[derive(Model)]
struct Meter(Cell<u8>);

impl Meter {
    #[observer]
    fn maybe(&self) -> Option<impl Future<Output = ()>> {
        Some(async { self.0.set(1) })
    }

    #[observer]
    fn early(self: std::rc::Rc<Self>, is_early: bool) -> std::pin::Pin<Box<dyn Future<Output = u8>>> {
        if is_early {
            return Box::pin(async { 0 });
        }
        Box::pin(async move { self.0.get() })
    }
}

fn main() {
    drop(Meter(0.into()).maybe());
}
