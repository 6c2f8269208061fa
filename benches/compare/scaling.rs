//! Shapes whose cost must grow in step with their size. Each row times one unit of work at two sizes.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

use frame_assert::{Model, assert_frame, frame};

use crate::timing::{is_wanted, race, repeat, spelt};

#[derive(Default, Model)]
struct Counter(AtomicU32, u32);

impl Counter {
    #[frame(0)]
    fn nest(&self, depth: u32) {
        self.0.fetch_add(1, Relaxed);
        if depth > 1 {
            self.nest(depth - 1);
        }
    }

    #[frame(0)]
    async fn wait(&self) {
        std::future::poll_fn(|_| if self.0.fetch_add(1, Relaxed) == 0 { Poll::Pending } else { Poll::Ready(()) }).await;
    }
}

fn tasks(size: u32) {
    let counters: Vec<_> = (0..size).map(|_| Counter::default()).collect();
    let mut tasks: Vec<_> = counters.iter().map(|counter| Box::pin(counter.wait())).collect();
    for is_last in [false, true] {
        for task in &mut tasks {
            assert_eq!(task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready(), is_last);
        }
    }
}

fn threads(size: u32) {
    let work = || {
        let counter = Counter::default();
        (0..2000).for_each(|_| counter.nest(1));
    };
    std::thread::scope(|scope| (0..size).for_each(|_| drop(scope.spawn(work))));
}

fn inserts(size: u32) {
    let mut state = ((0..size).map(|key| (key, key)).collect::<HashMap<_, _>>(), Mutex::new(0_u8));
    let (keys, _held) = ((size..2 * size).collect::<Vec<_>>(), state.1.lock());
    assert_frame!((&state.0, &state.1), 0[in &keys] => state.0.extend(keys.iter().map(|&key| (key, 0))));
}

fn aliases(size: u32) {
    let one = Rc::new((Cell::new(0_u8), vec![String::from("text"); size as usize]));
    let all = vec![Rc::clone(&one); size as usize];
    assert_frame!(all, [*].0 => one.0.set(1));
}

fn alike(size: u32) {
    #[derive(PartialEq, Eq, Hash, Model)]
    struct Key(#[model(skip)] u32, u8);
    let mut map: HashMap<_, _> = (0..size).map(|id| (Key(id, 0), (id, id.to_string()))).collect();
    assert_frame!(map, [*].0 => {
        map.reserve(4 * size as usize);
        for value in map.values_mut() {
            value.0 += 1;
        }
    });
}

fn ring(size: u32) {
    #[derive(Default, Model)]
    struct Node(Cell<u8>, std::cell::RefCell<Option<Rc<Node>>>);
    let nodes: Vec<Rc<Node>> = (0..size).map(|_| Rc::default()).collect();
    for (node, next) in nodes.iter().zip(nodes.iter().cycle().skip(1)) {
        node.1.replace(Some(Rc::clone(next)));
    }
    assert_frame!(nodes, [1].0 => nodes[1].0.set(1));
    for node in &nodes {
        node.1.take();
    }
}

type Row = (&'static str, [u32; 2], fn(u32));

const ROWS: [Row; 7] = [
    ("Nested calls on one atomic", [40, 400], |size| Counter::default().nest(size)),
    ("Parked tasks, each on its own object", [1000, 10_000], tasks),
    ("Threads of 2,000 calls, each on its own object", [2, 64], threads),
    ("Keys inserted at once, beside a held lock", [1000, 10_000], inserts),
    ("Pointers to one object of that size", [1000, 10_000], aliases),
    ("Keys whose models are all alike", [1000, 10_000], alike),
    ("Nodes in a ring of `Rc`s, of which one changes", [1000, 30_000], ring),
];

pub fn table() {
    println!("\n| Many of | Sizes | Each, at the larger | Against the smaller |\n|---|--:|--:|--:|");
    for (title, [small, large], run) in ROWS.into_iter().filter(|row| is_wanted(row.0)) {
        let [few, many] = race([&mut repeat(|_| run(small)), &mut repeat(|_| run(large))]);
        let (few, many) = (few / f64::from(small), many / f64::from(large));
        println!("| {title} | {small}, {large} | {} | {:.2} |", spelt(many), many / few);
    }
}
