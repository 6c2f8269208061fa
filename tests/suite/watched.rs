//! What a check watches.

use std::cell::Cell;
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{LazyLock, Mutex};

use frame_assert::{Model, frame, observer};

use crate::support::{changes, paths, report};

#[derive(Clone, Debug, Default, Model)]
struct Pair {
    a: u8,
    b: u8,
    hits: Cell<u8>,
}

struct NoModel;

static COUNT: AtomicU8 = AtomicU8::new(0);
static TABLE: LazyLock<Mutex<[u8; 2]>> = LazyLock::new(Mutex::default);
thread_local!(static LOCAL: Cell<u8> = const { Cell::new(0) });

impl Pair {
    #[frame(a, other.b)]
    fn both(&mut self, other: &mut Self, edit: fn(&mut Self, &mut Self)) {
        edit(self, other);
    }

    #[frame(self.a, b[0])]
    fn shadowed(&mut self, a: &mut u8, b: &mut [u8], edit: fn(&mut Self, &mut u8, &mut [u8])) {
        edit(self, a, b);
    }

    #[observer(watch = watched)]
    fn look(&self, watched: &Self, unwatched: &Self) {
        watched.hits.set(watched.a);
        unwatched.hits.set(1);
    }

    #[frame(TABLE[0], watch = COUNT, watch = LOCAL, watch = *TABLE)]
    fn global(&self, edit: fn()) {
        edit();
    }

    #[frame(a)]
    fn with(mut self, a: u8, b: u8) -> Self {
        (self.a, self.b) = (a, b);
        self
    }

    #[frame(a)]
    fn try_with(self, a: u8, b: u8) -> Result<Pair, u8> {
        if a == 0 { Err(a) } else { Ok(Self { a, b, ..self }) }
    }

    #[frame(a)]
    fn boxed(self: Box<Self>, b: u8) -> Option<Self> {
        Some(Self { b, ..*self })
    }

    #[frame(out)]
    fn make(out: &mut u8, spare: &mut u8) -> Self {
        (*out, *spare) = (1, 1);
        Self::default()
    }
}

#[frame(into[index])]
fn copy<T: Copy + Model>(into: &mut [T], index: usize, from: &Pair, value: T, _: &NoModel) {
    into[usize::from(from.a)] = value;
    from.hits.set(from.b);
    let _ = index;
}

#[frame(kept, stored)]
fn store<'a>(kept: &mut Vec<&'a mut NoModel>, stored: &'a mut NoModel) {
    kept.push(stored);
}

#[frame]
impl fmt::Display for Pair {
    #[frame(f)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hits.set(self.a);
        f.write_char('p')
    }
}

#[frame]
impl PartialEq for Pair {
    fn eq(&self, other: &Self) -> bool {
        self.hits.set(other.a);
        self.a == other.a
    }
}

#[test]
fn exclusive_parameters_are_watched() {
    Pair::default().both(&mut Pair::default(), |this, other| (this.a, other.b) = (1, 1));
    assert_eq!(
        paths(|| Pair::default().both(&mut Pair::default(), |this, other| (this.b, other.a) = (1, 1))),
        ["b", "other.a"]
    );
    assert!(report(|| Pair::make(&mut 0, &mut 0)).starts_with("frame violation in `Pair::make`"));
}

#[test]
fn a_parameter_hides_a_part_unless_self_comes_first() {
    Pair::default().shadowed(&mut 0, &mut [0], |this, _, b| (this.a, b[0]) = (1, 1));
    assert_eq!(
        paths(|| Pair::default().shadowed(&mut 0, &mut [0], |this, a, _| (this.b, *a) = (1, 1))),
        ["self.b", "a"]
    );
}

#[test]
fn a_method_watches_the_shared_parameters_that_it_names() {
    Pair::default().look(&Pair::default(), &Pair::default());
    assert_eq!(
        changes(|| Pair::default().look(&Pair { a: 2, ..Pair::default() }, &Pair::default())),
        ["watched.hits: 0 -> 2"]
    );
}

#[test]
fn statics_and_thread_locals_are_watched_by_name() {
    Pair::default().global(|| TABLE.lock().unwrap()[0] = 1);
    let edit = || (COUNT.store(1, Ordering::SeqCst), LOCAL.set(2), TABLE.lock().unwrap()[1] = 3).0;
    assert_eq!(changes(|| Pair::default().global(edit)), ["COUNT: 0 -> 1", "LOCAL: 0 -> 2", "TABLE[1]: 0 -> 3"]);
}

#[test]
fn a_free_function_watches_the_references_that_have_models() {
    copy(&mut [0, 0], 0, &Pair::default(), 1, &NoModel);
    let from = Pair { a: 1, b: 2, ..Pair::default() };
    assert_eq!(paths(|| copy(&mut [0, 0], 0, &from, 1, &NoModel)), ["into[1]", "from.hits"]);
    assert!(report(|| copy(&mut [0, 0], 0, &from, 1, &NoModel)).starts_with("frame violation in `copy`"));
}

#[test]
fn a_parameter_listed_whole_needs_no_model_and_may_be_stored() {
    let (mut kept, mut stored) = (Vec::new(), NoModel);
    store(&mut kept, &mut stored);
    assert_eq!((kept.len(), Pair::default().to_string()), (1, "p".to_owned()));
    assert_eq!(paths(|| Pair { a: 1, ..Pair::default() }.to_string()), ["hits"]);
}

#[test]
fn the_returned_value_is_what_a_consumed_self_became() {
    assert_eq!(Pair::default().with(1, 0).a, 1);
    assert_eq!(changes(|| Pair::default().with(1, 2)), ["b: 0 -> 2"]);
    assert_eq!(Pair::default().try_with(0, 2).unwrap_err(), 0);
    assert_eq!(paths(|| Pair::default().try_with(1, 2)), ["b"]);
    assert!(Box::<Pair>::default().boxed(0).is_some());
    assert_eq!(paths(|| Box::<Pair>::default().boxed(1)), ["b"]);
}

#[test]
fn a_block_makes_observers_of_a_trait_impl() {
    assert_eq!(Pair::default(), Pair::default());
    assert_eq!(paths(|| Pair::default() == Pair { a: 1, ..Pair::default() }), ["hits"]);
}
