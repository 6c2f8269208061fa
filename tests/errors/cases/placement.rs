use frame_assert::{Model, contract, frame, invariant, model, observer, requires};

#[frame(a)]
#[derive(Model)]
struct Plain {
    a: u8,
}

#[model(as = ByDebug)]
struct Underived;

#[model]
fn function() {}

#[observer]
impl Plain {}

#[frame(a)]
impl Plain {}

#[frame]
impl Plain {
    fn forgotten(&mut self) {}
}

#[invariant]
impl Plain {}

#[contract]
impl Plain {}

#[frame]
trait Framed {}

trait Bare {
    #[requires(true)]
    fn method(&self);
}

fn main() {
    function();
    Plain { a: 0 }.forgotten();
}
