//! Scalar conditions, against the assertions that they stand for. `assert!` is what `debug_assert!`
//! is wherever checks are on.

use std::hint::black_box;

use frame_assert::{ensures, invariant, requires};

use crate::timing::{is_wanted, must_fail, race, repeat};
use crate::variants::row;

struct Counter {
    count: usize,
    limit: usize,
}

impl Counter {
    #[requires(by < self.limit)]
    #[inline(never)]
    fn required(&mut self, by: usize) {
        self.count ^= by;
    }

    #[inline(never)]
    fn asserted_before(&mut self, by: usize) {
        assert!(by < self.limit);
        self.count ^= by;
    }

    #[ensures(self.count == old(self.count) ^ by)]
    #[inline(never)]
    fn ensured(&mut self, by: usize) {
        self.count ^= by % self.limit;
    }

    #[inline(never)]
    fn asserted_after(&mut self, by: usize) {
        let old = self.count;
        self.count ^= by % self.limit;
        assert_eq!(self.count, old ^ by);
    }

    #[inline(never)]
    fn asserted_twice(&mut self, by: usize) {
        assert!(self.count < self.limit);
        self.count ^= by;
        assert!(self.count < self.limit);
    }
}

#[invariant(self.count < self.limit)]
impl Counter {
    #[inline(never)]
    pub fn maintained(&mut self, by: usize) {
        self.count ^= by;
    }
}

pub fn table() {
    if !is_wanted("conditions") {
        return;
    }
    println!("\n| A scalar condition | The attribute | `debug_assert!` | Ratio |\n|---|--:|--:|--:|");
    let new = || Counter { count: 0, limit: 256 };
    macro_rules! rows {
        ($($title:literal $ours:ident $theirs:ident)*) => {$(
            must_fail(|| new().$ours(256));
            must_fail(|| new().$theirs(256));
            let (mut a, mut b) = (new(), new());
            row($title, race([&mut repeat(|number| black_box(&mut a).$ours(number % 256)), &mut repeat(|number| black_box(&mut b).$theirs(number % 256))]));
        )*};
    }
    rows! {
        "`#[requires]`" required asserted_before
        "`#[ensures]` with `old`" ensured asserted_after
        "`#[invariant]`" maintained asserted_twice
    }
}
