//! What checks allocate, counted for each thread by the allocator of this binary.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Waker};

use frame_assert::{Model, assert_frame, catch, frame, observer};

thread_local!(static COUNTS: Cell<(usize, usize)> = const { Cell::new((0, 0)) });

// The bytes that were held when a measurement began, and the most that have been held over that.
thread_local!(static PEAK: Cell<(usize, isize)> = const { Cell::new((0, 0)) });

// A thread can have its count copied here, where it outlasts the thread.
thread_local!(static IS_COPIED: Cell<bool> = const { Cell::new(false) });
static LEFT_BEHIND: AtomicUsize = AtomicUsize::new(0);

fn count(allocations: usize, bytes: usize) {
    COUNTS.set((allocations, bytes));
    let (base, most) = PEAK.get();
    PEAK.set((base, most.max(0_isize.wrapping_add_unsigned(bytes.wrapping_sub(base)))));
    if IS_COPIED.get() {
        LEFT_BEHIND.store(bytes, Relaxed);
    }
}

struct Counting;

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(allocations() + 1, bytes().wrapping_add(layout.size()));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(allocations(), bytes().wrapping_sub(layout.size()));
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
fn a_warm_check_allocates_only_for_the_keys_that_it_clones() {
    let mut state = state();
    (0..4).for_each(|id| _ = state.bump(id / 2));
    assert_frame!(state.counts => ());
    let before = allocations();
    (0..40).for_each(|id| _ = state.bump(id / 2));
    assert_eq!(allocations() - before, 40);
    let before = allocations();
    (0..40).for_each(|id| assert_frame!(state.counts => _ = state.counts.get_mut(&id)));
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
    (0..2000).for_each(|_| round());
    // The name of a function whose checks have taken some time is kept, once.
    assert!(bytes().wrapping_sub(before) < 2000, "{before} bytes became {}", bytes());
}

#[test]
fn a_thread_frees_its_buffers_when_it_ends() {
    let thread = std::thread::spawn(|| {
        IS_COPIED.set(true);
        // A margin, because the thread also frees what its parent allocated for it.
        count(0, 1 << 16);
        let items = vec![0_u8; 1 << 20];
        assert_frame!(items => ());
        drop(items);
        bytes()
    });
    assert!(thread.join().unwrap() > 1 << 20);
    assert!(LEFT_BEHIND.load(Relaxed) < 1 << 17);
}

#[derive(Clone, Copy, Default, Model)]
struct Padded {
    id: u64,
    kind: u8,
}

#[derive(Default, Model)]
enum Stage {
    #[default]
    Idle,
    Busy {
        ticks: u8,
        name: String,
    },
}

#[derive(Default, Model)]
struct Various {
    #[model(rows = 3)]
    grid: Vec<u16>,
    #[model(rows = 2)]
    sparse: Vec<Option<u32>>,
    numbers: Vec<u32>,
    padded: Vec<Padded>,
    matrix: Vec<Vec<u8>>,
    names: Vec<String>,
    deque: std::collections::VecDeque<u8>,
    pairs: BTreeMap<(u8, String), u8>,
    sorted: BTreeMap<i8, Padded>,
    boxed: Option<Box<(u8, String)>>,
    shared: Vec<Rc<RefCell<Vec<u8>>>>,
    twice: Vec<Rc<(Cell<u8>, String)>>,
    stage: Stage,
    path: std::path::PathBuf,
    last: u8,
}

fn various() -> Various {
    Various {
        grid: vec![1; 9],
        sparse: vec![Some(1); 6],
        numbers: (0..300).collect(),
        padded: vec![Padded::default(); 4],
        matrix: vec![vec![1, 2]; 3],
        names: vec!["a".into(); 3],
        deque: [1, 2, 3].into(),
        pairs: [((1, "a".into()), 0), ((1, "b".into()), 0)].into(),
        sorted: (-9..9).map(|key| (key, Padded::default())).collect(),
        boxed: Some(Box::default()),
        shared: vec![Rc::new(vec![0].into()), Rc::new(vec![0].into())],
        twice: vec![Rc::default(); 3],
        stage: Stage::Busy { ticks: 0, name: "a".into() },
        path: "a/b".into(),
        last: 7,
    }
}

/// Decoding allocates. So each of these shows that a change within the frame passes in step.
macro_rules! in_step {
    ($it:ident; $($name:ident: [$($frame:tt)*] => $edit:expr;)*) => {$(
        #[test]
        fn $name() {
            let counts = [(); 3].map(|()| {
                let (mut $it, mut in_the_body) = (various(), 0);
                let before = allocations();
                assert_frame!($it, $($frame)* => {
                    let before = allocations();
                    $edit;
                    in_the_body += allocations() - before;
                });
                allocations() - before - in_the_body
            });
            assert_eq!(counts[2], 0);
        }
    )*};
}

in_step! { it;
    a_place_in_rows: [grid[(1, 2)]] => it.grid[5] = 0;
    a_column: [grid[(*, 1)]] => (it.grid[1], it.grid[7]) = (0, 0);
    a_row: [grid[2]] => it.grid[6..].fill(0);
    a_place_in_sparse_rows: [sparse[(1, 1)], sparse[2]] => it.sparse[3..].fill(None);
    positions_and_ranges: [numbers[7, 9..12, 290..]] => for at in [7, 9, 11, 299] { it.numbers[at] = 0 };
    many_positions: [numbers[2, 4, 6, 8, 10, 12, 14, 16, 18, 20]] => for at in [2, 12, 20] { it.numbers[at] = 0 };
    several_rows: [grid[0], grid[(2, 1)]] => (it.grid[1], it.grid[7]) = (0, 0);
    a_field_of_a_dense_item_and_a_pop: [padded[1].id, padded[3]] => (it.padded[1].id = 1, it.padded.pop());
    many_pops: [numbers[290, 291, 292, 293, 294, 295, 296, 297, 298, 299]] => it.numbers.truncate(290);
    many_keys: [sorted[-8, -6, -4, -2, 0, 2, 4, 6, 7, 8]] => it.sorted.retain(|key, _| key % 2 != 0);
    beside_an_object_that_is_reached_twice: [last] => it.last = 0;
    a_push: [numbers[300]] => it.numbers.push(0);
    two_pops: [numbers[298, 299]] => it.numbers.truncate(298);
    a_truncation: [numbers[9..]] => it.numbers.truncate(9);
    a_field_of_a_dense_item: [padded[1].kind] => it.padded[1].kind = 1;
    a_field_of_every_item: [padded[*].id] => it.padded.iter_mut().for_each(|item| item.id = 1);
    a_nested_position: [matrix[(1, 0)]] => it.matrix[1][0] = 0;
    a_text_that_grows: [names[1]] => it.names[1].push('b');
    a_pushed_text: [names[3..]] => it.names.extend([String::new(), String::new()]);
    a_popped_text: [names[2]] => it.names.pop();
    every_element: [deque[*]] => it.deque.rotate_left(1);
    a_tuple_key: [pairs[(1, "b")]] => it.pairs.pop_last();
    half_a_tuple_key: [pairs[(0..2, *)]] => it.pairs.clear();
    a_range_of_keys: [sorted[-2..2].id] => it.sorted.range_mut(-2..2).for_each(|(_, item)| item.id = 1);
    a_new_key: [sorted[-20, 20]] => it.sorted.extend([-20, 20].map(|key| (key, Padded::default())));
    an_eviction: [sorted[20, ?]] => (it.sorted.insert(20, Padded::default()), it.sorted.remove(&0));
    any_insertion: [sorted[?]] => it.sorted.insert(-20, Padded::default());
    any_edit: [sorted[?]] => it.sorted.entry(0).and_modify(|item| item.id = 1);
    through_a_box: [boxed.1] => it.boxed.as_mut().unwrap().1.push('a');
    through_a_shared_cell: [shared[1][0]] => it.shared.get_mut(1).unwrap().borrow_mut()[0] = 1;
    a_whole_part_with_cells: [shared] => it.shared.pop();
    a_field_of_a_variant: [stage.Busy.ticks] => if let Stage::Busy { ticks, .. } = &mut it.stage { *ticks = 1 };
    a_whole_part: [stage, names] => (it.stage, it.names) = Default::default();
}

#[test]
fn a_part_that_is_proved_or_allowed_takes_no_memory() {
    #[derive(Model)]
    struct Large {
        items: Vec<u8>,
        count: Cell<u8>,
    }
    impl Large {
        #[frame(count)]
        fn naming_another_field(&mut self) -> usize {
            self.count.set(1);
            bytes()
        }

        #[frame(items)]
        fn allowing_it(&mut self) -> usize {
            std::hint::black_box(self);
            bytes()
        }

        #[observer]
        fn through_a_shared_reference(&self) -> usize {
            std::hint::black_box(self);
            bytes()
        }
    }
    #[observer]
    fn of_a_parameter(items: &[u8]) -> usize {
        bytes() + usize::from(items[0])
    }
    let mut large = Large { items: vec![0; 1 << 20], count: 0.into() };
    let before = bytes();
    let during = [
        large.naming_another_field(),
        large.allowing_it(),
        large.through_a_shared_reference(),
        of_a_parameter(&large.items),
        assert_frame!(large, items => bytes()),
        assert_frame!(large.items, * => bytes()),
    ];
    assert!(during.iter().all(|during| during - before < 1 << 16), "{during:?}");
}

#[test]
fn no_large_buffer_is_kept() {
    let objects: Vec<_> = (0..200_000).map(|_| Rc::new(())).collect();
    let (twins, items, keys) = (objects.clone(), [0_u8], (0..200_000).collect::<Vec<_>>());
    let before = bytes();
    assert_frame!(twins => ());
    assert!(bytes() - before < 4 << 20);
    assert_frame!(items, [in keys] => ());
    assert!(bytes() - before < 4 << 20);

    let before = bytes();
    nest(300);
    assert!(bytes().saturating_sub(before) < 128 << 10, "{}", bytes() - before);
}

fn nest(depth: usize) {
    if depth > 0 {
        assert_frame!(depth => nest(depth - 1));
    }
}

/// The most bytes that an action holds at once.
fn peak(action: impl FnOnce()) -> usize {
    PEAK.set((bytes(), 0));
    action();
    PEAK.get().1.unsigned_abs()
}

#[test]
fn the_full_comparison_takes_at_most_four_times_the_data() {
    const LEN: usize = 1 << 21;
    let mut state = (vec![1_u8; LEN], (0..7).map(|key| (key, 0)).collect::<HashMap<u8, u8>>());
    let failing = peak(|| drop(catch(|| assert_frame!(state => state.0.fill(2))).unwrap_err()));
    let rehashing = peak(|| assert_frame!(state, 0[1..] => (state.0[1..].fill(3), state.1.reserve(99)).0));
    assert!((LEN..4 * LEN).contains(&failing) && (LEN..4 * LEN).contains(&rehashing), "{failing}, {rehashing}");
}
