//! Runs of bytes are compared in pieces that depend on their length, and no piece may be left out.

use frame_assert::{Model, assert_frame, frame};

use crate::support::paths;

const LENGTHS: std::ops::Range<usize> = 1..70;

#[test]
fn each_byte_of_a_vector_is_compared() {
    for len in LENGTHS.chain(253..258) {
        let mut bytes = vec![0_u8; len];
        assert_frame!(bytes => bytes.reverse());
        for at in 0..len {
            assert_eq!(paths(|| assert_frame!(bytes => bytes[at] += 1)), [format!("[{at}]")]);
            assert_frame!(bytes, [at] => bytes[at] += 1);
            if at != len / 2 {
                assert_eq!(paths(|| assert_frame!(bytes, [len / 2] => bytes[at] += 1)), [format!("[{at}]")]);
            }
        }
    }
}

#[test]
fn each_byte_of_a_small_state_is_compared() {
    #[derive(Model)]
    struct Named {
        calls: u32,
        name: String,
    }
    impl Named {
        #[frame(calls)]
        fn shout(&mut self, range: std::ops::Range<usize>) {
            self.calls += 1;
            self.name[range].make_ascii_uppercase();
        }
    }
    for len in LENGTHS.chain(94..98) {
        let mut named = Named { calls: 0, name: "a".repeat(len) };
        for at in 0..len {
            named.shout(0..at);
            assert_eq!(paths(|| named.shout(at..at + 1)), ["name"]);
        }
    }
}

#[test]
fn each_field_of_each_padded_item_is_compared() {
    macro_rules! check {
        ($($field:tt: $ty:ty),*) => {
            for len in 1..14 {
                let mut items = vec![<($($ty,)*)>::default(); len];
                for at in 0..len {
                    // The lowest and the highest bit are in the field's first and last byte.
                    $(for bit in [1, 1 << (<$ty>::BITS - 1)] {
                        assert_eq!(paths(|| assert_frame!(items => items[at].$field ^= bit)), [format!("[{at}].{}", $field)]);
                        assert_frame!(items, [at].$field => items[at].$field ^= bit);
                    })*
                }
            }
        };
    }
    check!(0: u16, 1: u8);
    check!(0: u32, 1: u8);
    check!(0: u64, 1: u32, 2: u8);
    check!(0: u64, 1: u64, 2: u64, 3: u16);
}

#[test]
fn an_array_of_padded_items_is_compared_to_its_end() {
    let mut items = [(0_u32, 0_u8); 3];
    assert_eq!(paths(|| assert_frame!(items => items[2].1 = 1)), ["[2].1"]);
    let mut rows = vec![items; 2];
    assert_eq!(paths(|| assert_frame!(rows, [(0, 2)] => rows[1][2].1 = 2)), ["[1][2].1"]);
}

#[test]
fn a_change_is_found_at_any_place_in_a_long_block() {
    let mut items = vec![0_u32; 200];
    for at in 0..items.len() {
        assert_eq!(paths(|| assert_frame!(items => items[at] += 1)), [format!("[{at}]")]);
    }
}
