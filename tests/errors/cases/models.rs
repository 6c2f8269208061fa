use frame_assert::adapt::AsSeq;
use frame_assert::{Model, model, observer};

struct Handle;

#[derive(Model)]
struct Holder {
    name: String,
    handle: Handle,
}

#[derive(Model)]
#[model(skip, unbounded(U))]
#[model(unbounded(V))]
struct Options {
    #[model(skipp)]
    a: u8,
    #[model(skip, rows = 3)]
    b: u8,
    #[model("self.c +")]
    c: u8,
    #[model(ty = u8)]
    d: u8,
    #[model(name = a)]
    e: u8,
}

#[derive(Model)]
struct Unfit {
    name: String,
    #[model(as = AsSeq)]
    number: u8,
}

#[derive(Model)]
union Union {
    a: u8,
}

struct Getters;

#[model]
impl Getters {
    fn with_argument(&self, _: u8) -> u8 {
        0
    }
}

impl Handle {
    #[observer]
    fn observe(&self) {}
}

fn main() {}
