use frame_assert::spec;

spec! {
    specification Stack
      sorts Stack Other
      constructors
        make --> Stack;
        push: Stack int -> Stack;
      axioms
        S: Stack;
        size(make()) = ;
        size(S) = ((((((((((((((((((((((((((((((((((((((((((((((((((0))))))))))))))))))))))))))))))))))))))))))))))))));
    end specification

    specification Sortless
    end specification
}

spec! {
    include "no/such/file.spc";
    include "one.spc" "two.spc";
}

spec! {}

fn main() {}

frame_assert::spec! {
    specification Figure sorts Figure end specification
    specification Square sorts Square < Figure end specification
}

frame_assert::spec! {
    refinement Square is shapes.Square { } end refinement
}
