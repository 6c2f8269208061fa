use frame_assert::spec;

spec! {
    specification Stack[Element]
      import Missing
      sorts Stack[Element]
      constructors
        make: --> Stack[Element];
        push: Element Stack[Element] --> Stack[Element];
        size: Stack[Element] --> int;
        full: Stack[Element];
      observers
        zero: --> int;
        top: Stack[Element] -->? Elemnt;
        make: Stack[Element] --> int;
        both: Stack[Element, Element] int[Element];
    end specification

    specification Again
      sorts Stack
    end specification
}

fn main() {}
