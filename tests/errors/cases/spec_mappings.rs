use frame_assert::{check_spec, refinement, refines, spec};

spec! {
    specification Cell[Element]
      sorts Cell[Element]
      constructors
        make: Cell[Element] Element --> Cell[Element];
      others
        get: Cell[Element] --> Element;
        isNew: Cell[Element];
    end specification

    specification Wrapper
      sorts Wrapper
      constructors
        wrap: Wrapper Cell[int] --> Wrapper;
    end specification
}

#[derive(Clone, Debug, PartialEq)]
struct Slot<const N: u8>(u8);

#[refines(Cell[u8])]
impl Slot<0> {
    #[op(mak)]
    fn new(value: u8) -> Self {
        Self(value)
    }

    fn get(&self, _index: usize) -> u8 {
        self.0
    }

    fn is_new(&self) -> u8 {
        0
    }
}

#[refines(Cell[u8])]
impl Slot<1> {
    fn make(value: u8) -> Self {
        Self(value)
    }

    fn get(&self) -> String {
        String::new()
    }

    fn is_new(&self) -> bool {
        true
    }
}

#[refines(Cell)]
impl Slot<2> {}

#[refines(Wrapper, Sell = Slot<1>)]
impl Slot<3> {}

#[refines(Cell[u8])]
struct NotABlock;

refinement! {
    Cell[u8] is u8 {}

    Cell[u8] is Vec<u8> {
        make(c) is c;
        put(c) is c;
        get(c) is c[0];
    }
}

fn main() {
    check_spec!(Cell[u8] is Slot<4>);
}

fn options() {
    check_spec!(Cell[u8] is Slot<1>, runs = 3);
}
