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

#[test]
fn each_option_in_a_block_is_compared() {
    macro_rules! check {
        ($($ty:ty),*) => {$(
            for len in 1..11 {
                let mut items: Vec<Option<$ty>> = vec![None; len];
                for at in 0..len {
                    // An absent value is recorded as zeros, and must still differ from a zero.
                    for new in [Some(0), Some(1), Some(1 | 1 << (<$ty>::BITS - 1)), None] {
                        let old = std::mem::replace(&mut items[at], new);
                        assert_eq!(paths(|| assert_frame!(items => items[at] = old)), [format!("[{at}]")]);
                        assert_frame!(items, [at] => items[at] = new);
                    }
                }
            }
        )*};
    }
    check!(u8, u16, u32, u64, u128);
}

#[test]
fn an_absent_box_differs_from_every_box() {
    let mut items: Vec<(Option<Box<String>>, u8)> = vec![(None, 0); 3];
    assert_eq!(paths(|| assert_frame!(items => items[1].0 = Some(Box::default()))), ["[1].0"]);
    assert_eq!(paths(|| assert_frame!(items, [1] => items[2].1 += 1)), ["[2].1"]);
    assert_eq!(paths(|| assert_frame!(items, [1].1 => items[1].0 = None)), ["[1].0"]);
}

#[test]
fn a_vector_with_no_bound_is_compared_whatever_it_turns_out_to_hold() {
    #[derive(Model)]
    #[model(unbounded(T))]
    struct Slots<T> {
        plain: Vec<T>,
        optional: Vec<Option<T>>,
    }
    fn check<T: Clone>(old: T, new: T, is_compared: bool) {
        let mut slots = Slots { plain: vec![old.clone(); 9], optional: vec![Some(old); 9] };
        assert_frame!(slots, plain[2], optional[2] => (slots.plain[2], slots.optional[2]) = (new.clone(), None));
        let edit = || {
            assert_frame!(slots, plain[2] => {
                (slots.plain[7], slots.optional[7]) = (new.clone(), Some(new));
                slots.optional[8] = None;
            });
        };
        assert_eq!(paths(edit), &["plain[7]", "optional[7]", "optional[8]"][if is_compared { 0 } else { 2 }..]);
    }
    macro_rules! numbers {
        ($($ty:ty),*) => { $(check::<$ty>(0, <$ty>::MAX, true);)* };
    }
    numbers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    check(0.0_f32, -0.0, true);
    check(0.0_f64, 1.0, true);
    check(false, true, true);
    check('a', 'b', true);
    check(&1_u64, &2, true);
    check("a", "b", true);
    check([0_u8; 4], [1; 4], false);
}

#[test]
fn a_change_is_found_at_any_place_among_entries_of_many_widths() {
    for len in [15, 16, 17, 32, 49, 700] {
        let mut items: Vec<_> = (0..len).map(|at| "a".repeat(at % 70)).collect();
        for at in (0..len).step_by(1 + len / 50) {
            assert_frame!(items, [at] => items[at].push('b'));
            let other = (at + len / 2) % len;
            let edit = || assert_frame!(items, [at] => for at in [at, other] { items[at].insert(0, 'c') });
            assert_eq!(paths(edit), [format!("[{other}]")]);
        }
    }
}
