//! What checks allocate, counted for each thread by the allocator of this binary.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Mutex;
use std::task::{Context, Waker};

use frame_assert::{Model, assert_frame, catch, frame, observer};

thread_local!(static COUNTS: Cell<(usize, usize)> = const { Cell::new((0, 0)) });

struct Counting;

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNTS.set((allocations() + 1, bytes().wrapping_add(layout.size())));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        COUNTS.set((allocations(), bytes().wrapping_sub(layout.size())));
        // SAFETY: the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations() -> usize {
    COUNTS.get().0
}

fn bytes() -> usize {
    COUNTS.get().1
}

#[derive(Default, Model)]
struct State {
    names: Vec<String>,
    counts: HashMap<u64, (String, u64)>,
    sorted: BTreeMap<String, Option<Box<[u8]>>>,
    shared: Vec<Rc<RefCell<u8>>>,
    locked: Mutex<u8>,
}

impl State {
    #[frame(counts[id].1, names[result] if *result < 9)]
    #[frame(counts[id + 1000])]
    fn bump(&mut self, id: u64) -> usize {
        self.nested(id);
        if self.counts.remove(&(id + 1000)).is_none() {
            self.counts.insert(id + 1000, Default::default());
        }
        0
    }

    #[frame(counts[id].1)]
    fn nested(&mut self, id: u64) {
        self.counts.get_mut(&id).unwrap().1 += 1;
    }

    #[observer]
    async fn wait(&self) {
        std::future::pending::<()>().await;
    }
}

fn state() -> State {
    let (names, shared): (Vec<_>, _) = ((0..20).map(|id| id.to_string()).collect(), Rc::default());
    let mut counts = HashMap::with_capacity(500);
    counts.extend((0..).zip(names.iter().map(|name| (name.clone(), 0))));
    let sorted = names.iter().map(|name| (name.clone(), Some([1].into()))).collect();
    State { names, counts, sorted, shared: vec![shared; 3], ..State::default() }
}

#[test]
fn a_warm_check_allocates_nothing() {
    let mut state = state();
    (0..4).for_each(|id| _ = state.bump(id / 2));
    let before = allocations();
    (0..40).for_each(|id| _ = state.bump(id / 2));
    assert_eq!(allocations(), before);
}

#[test]
fn a_pending_check_holds_little_more_than_its_data_and_then_lets_go() {
    for len in [100_000, 1_000_000] {
        let items: Vec<_> = (0..len).map(|id| format!("{id:016}")).collect();
        let before = bytes();
        let pending = assert_frame!(items => bytes()) - before;
        assert!((16 * len..24 * len).contains(&pending), "{pending} bytes for {len}");
    }
    assert!(bytes() < 5 << 20);
}

#[test]
fn panics_violations_and_dropped_futures_leak_nothing() {
    let mut state = state();
    let mut round = || {
        let quiet_panic =
            || assert_frame!(state => if state.names.len() > 1 { std::panic::resume_unwind(Box::new(())) });
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(quiet_panic)).is_err());
        assert!(catch(|| assert_frame!(state => state.nested(0))).is_err());
        assert!(std::pin::pin!(state.wait()).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    };
    (0..5).for_each(|_| round());
    let before = bytes();
    (0..50).for_each(|_| round());
    assert_eq!(bytes(), before);
}
