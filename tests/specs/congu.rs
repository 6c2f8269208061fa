//! Forms that `ConGu`'s users write.

use frame_assert::{catch, check_spec, refinement, refines, spec};

spec! {
    specification Tank
      sorts Tank
      constructors
        make: int -->? Tank;
        fill: Tank -->? Tank;
      observers
        level: Tank --> int;
        room: Tank --> int;
      others
        share: Tank int --> int;
        rest: Tank bool --> int;
      domains
        T: Tank; N, X: int;
        make(X) if X > 0;
        fill(T) if room(T) > 0;
      axioms
        T: Tank; N: int; X: bool;
        level(make(N)) = 0;
        room(make(N)) = N;
        level(fill(T)) = level(T) + 1;
        room(fill(T)) = room(T) - 1;
        share(T, N) = level(T) / N if N != 0;
        rest(T, X) = level(T) % 3 when X else 0;
    end specification
}

/// It stops counting at `MOST`.
#[derive(Clone, Debug, PartialEq)]
struct Cistern<const MOST: i32>(i32, i32);

#[refines(Tank)]
impl<const MOST: i32> Cistern<MOST> {
    #[op(make)]
    fn new(size: i32) -> Self {
        Self(0, size)
    }

    fn fill(&mut self) {
        *self = Self(MOST.min(self.0 + 1), self.1 - 1);
    }

    fn level(&self) -> i32 {
        self.0
    }

    fn room(&self) -> i32 {
        self.1
    }

    fn share(&self, among: i32) -> i32 {
        self.0.checked_div(among).unwrap_or(0)
    }

    fn rest(&self, is_wanted: bool) -> i32 {
        if is_wanted { self.0 % 3 } else { 0 }
    }
}

#[test]
fn a_bounded_type_is_made_from_its_bound() {
    check_spec!(Tank is Cistern<1000>);
    let report = catch(|| check_spec!(Tank is Cistern<5>)).unwrap_err().to_string();
    assert!(
        report.contains("shortest sequence: make(6), fill(), fill(), fill(), fill(), fill(), fill(), level()"),
        "{report}"
    );
    assert!(catch(|| Cistern::<5>::new(0)).unwrap_err().to_string().starts_with("domain violated"));
}

spec! {
    specification Half
      sorts Half
      constructors of: int --> Half;
      observers inverse: Half --> int;
      axioms N: int; inverse(of(N)) = 8 / N + 8 % N;
    end specification
}

refinement! {
    Half is i8 {
        of(n) is n;
        inverse(n) is 8_i8.checked_div(n).map_or(0, |part| part + 8 % n);
    }
}

#[test]
fn division_by_zero_is_undefined() {
    let report = catch(|| check_spec!(Half is i8)).unwrap_err().to_string();
    assert!(report.contains("with N = 0\n  left:  0\n  right: (undefined)"), "{report}");
}

spec! {
    specification Offset
      sorts Offset
      constructors of: int --> Offset;
      others sum: Offset Offset --> Offset;
    end specification

    specification Scale[Offset]
      sorts Scale[Offset]
      constructors make: --> Scale[Offset];
      others start: Scale[Offset] --> Offset;
      axioms
        S: Scale[Offset]; O: Offset;
        sum(O, start(S)) = O;
    end specification
}

refinement! {
    Offset is u8 {
        of(n) is n;
        sum(a, b) is a.wrapping_add(b);
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Tape<const START: u8>;

#[refines(Scale[u8])]
impl<const START: u8> Tape<START> {
    fn make() -> Self {
        Self
    }

    fn start(&self) -> u8 {
        START
    }
}

#[test]
fn an_axiom_may_be_about_an_operation_of_another_specification() {
    check_spec!(Scale[u8] is Tape<0>);
    let report = catch(|| check_spec!(Scale[u8] is Tape<1>)).unwrap_err().to_string();
    assert!(
        report.contains("sum(O, start(S)) = O") && report.contains("shortest sequence: make(), start()"),
        "{report}"
    );
    assert!(catch(|| Tape::<1>.start()).is_err());
}
