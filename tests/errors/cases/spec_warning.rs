#![deny(warnings)]

frame_assert::spec! {
    specification Counter
      sorts Counter
      constructors
        zero: --> Counter;
        next: Counter --> Counter;
      observers
        value: Counter --> int;
        previous: Counter -->? Counter;
      domains
        C: Counter;
        previous(C) if value(C) > 0;
      axioms
        value(zero()) = 0;
        previous(next(C)) = C;
    end specification
}

fn main() {}
