//! Objects that several paths reach.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use frame_assert::{Model, Snapshot, assert_frame, frame, model};

use crate::support::{NONE, changes, paths};

#[derive(Default, Model)]
struct Vertex {
    colour: Cell<u8>,
    neighbours: RefCell<Vec<Rc<Vertex>>>,
}

#[derive(Model)]
struct Graph(Vec<Rc<Vertex>>);

impl Graph {
    /// A ring in which each vertex points to the next.
    fn ring(len: usize) -> Self {
        let all: Vec<Rc<Vertex>> = (0..len).map(|_| Rc::default()).collect();
        for (vertex, next) in all.iter().zip(all.iter().cycle().skip(1)) {
            vertex.neighbours.replace(vec![Rc::clone(next)]);
        }
        Self(all)
    }

    #[frame([allowed].colour)]
    fn paint(&self, allowed: usize, at: usize) {
        self.0[at].colour.set(1);
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        for vertex in &self.0 {
            vertex.neighbours.take();
        }
    }
}

#[test]
fn an_object_is_judged_at_its_nearest_paths() {
    assert_eq!(paths(|| Graph::ring(5).paint(2, 2)), NONE);
    assert_eq!(paths(|| Graph::ring(5).paint(2, 3)), ["0[3].colour"]);
}

#[test]
fn two_fields_that_share_an_object_by_mistake_are_caught() {
    let one = Rc::new(Cell::new(0_u8));
    let pair = (Rc::clone(&one), one);
    assert_eq!(paths(|| assert_frame!(pair, 0 => pair.0.set(1))), ["1"]);
}

#[test]
fn a_graph_of_a_million_vertices_is_checked_on_a_small_stack() {
    // Unoptimised, a million would slow the suite, so the release run of it has that size.
    let len = if cfg!(debug_assertions) { 50_000 } else { 1_000_000 };
    let check = move || {
        let graph = Graph::ring(len);
        graph.paint(1, 1);
        paths(|| graph.paint(1, len - 1))
    };
    let found = std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
    assert_eq!(found, [format!("0[{}].colour", len - 1)]);
}

#[test]
fn references_may_form_a_cycle() {
    #[derive(Model)]
    struct Node<'a>(Cell<Option<&'a Node<'a>>>, Cell<u8>);
    let nodes = [(); 2].map(|()| Node(None.into(), 0.into()));
    nodes[0].0.set(Some(&nodes[1]));
    nodes[1].0.set(Some(&nodes[0]));
    assert_eq!(changes(|| assert_frame!(&nodes[0] => nodes[1].1.set(1))), ["0.1: 0 -> 1"]);
}

#[test]
fn objects_that_a_getter_makes_and_frees_are_not_taken_for_one() {
    struct Fresh(Vec<u8>);
    #[model]
    impl Fresh {
        fn twins(&self) -> impl Iterator<Item = [Rc<Cell<u8>>; 2]> {
            self.0.iter().map(|&value| Rc::new(Cell::new(value))).map(|one| [Rc::clone(&one), one])
        }
    }
    let mut fresh = Fresh(vec![1, 2, 3]);
    assert_eq!(changes(|| assert_frame!(fresh => fresh.0[2] = 4)), ["twins[2][0]: 3 -> 4"]);
}

#[test]
fn temporaries_at_one_address_are_not_taken_for_one() {
    #[derive(Clone, Copy, Model)]
    struct Label(#[model(as = frame_assert::adapt::ByDebug)] u8);
    #[derive(Clone, Copy)]
    struct Piece(Label);
    #[model]
    impl Piece {
        fn label(&self) -> &Label {
            &self.0
        }
    }
    struct Boxes(Vec<u8>);
    #[model]
    impl Boxes {
        fn pinned(&self) -> impl Iterator<Item = std::pin::Pin<Box<String>>> {
            self.0.iter().map(|byte| Box::pin(byte.to_string().repeat(300)))
        }
    }
    let (cells, mut boxes) = ([1, 2].map(|label| Cell::new(Piece(Label(label)))), Boxes(vec![1, 2]));
    assert_eq!(paths(|| assert_frame!(cells => cells[1].set(Piece(Label(3))))), ["[1].label.0"]);
    assert_eq!(paths(|| assert_frame!(boxes => boxes.0[1] = 3)), ["pinned[1]"]);
}

#[test]
fn snapshots_of_rings_compare_with_those_of_chains() {
    #[derive(Default, Model)]
    struct Node(RefCell<Option<Rc<Node>>>);
    let [ring, other, chain] = [(); 3].map(|()| Rc::<Node>::default());
    ring.0.replace(Some(Rc::clone(&ring)));
    other.0.replace(Some(Rc::new(Node(Some(Rc::clone(&other)).into()))));
    assert_eq!(Snapshot::of(&ring), Snapshot::of(&other));
    assert_ne!(Snapshot::of(&chain), Snapshot::of(&ring));
    drop((ring.0.take(), other.0.take()));
}

#[test]
fn a_value_that_moves_out_of_an_address_is_not_compared_with_the_next_one_there() {
    struct Shelves {
        slots: [Cell<u8>; 3],
        /// Which slots hold the first and the second value.
        places: [usize; 2],
        shared: [Rc<Cell<u8>>; 2],
    }

    #[model]
    impl Shelves {
        fn first(&self) -> &Cell<u8> {
            &self.slots[self.places[0]]
        }

        fn second(&self) -> &Cell<u8> {
            &self.slots[self.places[1]]
        }

        fn shared(&self) -> &[Rc<Cell<u8>>; 2] {
            &self.shared
        }
    }

    let twice = Rc::new(Cell::new(0));
    let mut shelves = Shelves { slots: [1, 2, 1].map(Cell::new), places: [0, 1], shared: [twice.clone(), twice] };
    let mut shift = |places| {
        changes(|| {
            assert_frame!(shelves => {
                shelves.slots[0].set(2);
                shelves.places = places;
            });
        })
    };
    assert_eq!(shift([2, 0]), NONE);
    assert_eq!(shift([0, 0]), ["first: 1 -> 2"]);
}
