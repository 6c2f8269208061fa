use frame_assert::spec;

spec! {
    specification Stack[Element]
      sorts Stack[Element]
      constructors
        make: --> Stack[Element];
        push: Stack[Element] Element --> Stack[Element];
      observers
        top, bottom, middle, side: Stack[Element] -->? Element;
        size: Stack[Element] --> int;
      others
        isEmpty: Stack[Element];
        has: Stack[Element] Element;
      domains
        S: Stack[Element]; E: Element;
        size(S) if true;
        top(make()) if true;
        bottom(S) if has(S, E);
        middle(S) if has(S, middle(S));
        side(S) if size(S) > 0;
        side(S) if size(S) > 1;
      axioms
        S, T: Stack[Element]; E, F: Element;
        sise(make()) = 0;
        size(push(U, E)) = 1;
        size(push(S)) = 1;
        size(push(S, 1)) = E;
        isEmpty(S) if S < T;
        size(S) = 0 if isEmpty(S);
        size(push(push(S, E), F)) = 2;
        push(push(push(S, E), E), E) = S;
        has(S, side(S));
        size(make()) < 1;
        size(make()) = 0 iff true;
        E = F;
    end specification

    specification Counter
      sorts Counter
      constructors
        zero: --> Counter;
      observers
        isZero: Counter;
      axioms
        isZero(zero());
    end specification

    specification Borrower
      sorts Borrower
      axioms
        isZero(zero());
    end specification
}

fn main() {}
