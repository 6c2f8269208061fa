//! `explore!`.

mod values;

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use frame_assert::{Model, ViolationKind, assert_frame, catch, contract, ensures, explore, frame, requires};

/// The message with which an exploration fails.
#[track_caller]
fn failure(exploration: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(exploration)).expect_err("it fails").downcast().unwrap()
}

#[track_caller]
fn sequence(exploration: impl FnOnce()) -> Vec<String> {
    let report = failure(exploration);
    let (_, rest) = report.split_once("shortest sequence:\n").unwrap_or_else(|| panic!("{report}"));
    rest.lines().filter_map(|line| line.strip_prefix("    ")).map(String::from).collect()
}

#[derive(Clone, Copy, Debug, Model, PartialEq, Eq, Hash)]
struct Ticket(usize);

#[derive(Default, Model)]
struct Desk {
    waiting: HashMap<Ticket, u8>,
    served: u8,
    #[model(skip)]
    is_faulty: bool,
}

impl Desk {
    fn new(is_faulty: bool) -> Self {
        Self { is_faulty, ..Self::default() }
    }

    /// The faulty desk reuses a number that is still held.
    #[frame(waiting[new in result])]
    fn take(&mut self, need: u8) -> Option<Ticket> {
        let ticket = Ticket(self.waiting.len() + if self.is_faulty { 0 } else { self.served.into() });
        (need < 10).then(|| self.waiting.insert(ticket, need))?;
        Some(ticket)
    }

    #[requires(self.waiting.contains_key(&ticket))]
    #[frame(waiting[ticket], served)]
    fn serve(&mut self, ticket: Ticket) {
        self.waiting.remove(&ticket).unwrap();
        self.served += 1;
    }

    #[frame(*)]
    fn serve_first(&mut self) {
        self.serve(Ticket(0));
    }
}

#[test]
fn right_code_passes_and_a_fault_shrinks_to_statements() {
    let run = |is_faulty, seed| {
        explore!(desk = Desk::new(is_faulty), [desk.take(_), desk.serve(_)], seed = seed, cases = 200);
    };
    for seed in 0..5 {
        run(false, seed);
        assert_eq!(sequence(|| run(true, seed)).len(), 5);
    }
    let statements = [
        "let mut desk = Desk::new(is_faulty);",
        "desk.take(0);",
        "desk.take(0);",
        "desk.serve(Ticket(0));",
        "desk.take(1);",
    ];
    assert_eq!(sequence(|| run(true, 1))[..2], statements[..2]);
    assert_eq!(sequence(|| run(true, 1))[3], statements[3]);
    assert_eq!(failure(|| run(true, 1)), failure(|| run(true, 1)));
    let violation = catch(|| run(true, 1)).unwrap_err();
    assert_eq!((violation.function(), violation.changes()[0].path()), ("Desk::take", "waiting[Ticket(1)]"));
}

#[test]
fn a_pick_from_a_hash_map_repeats() {
    let run = || explore!(desk = Desk::new(true), [desk.take(_), desk.serve(*pick(desk.waiting.keys()))]);
    assert_eq!(sequence(run)[3], "desk.serve(*&Ticket(0));");
    assert_eq!(failure(run), failure(run));
}

#[test]
fn the_precondition_of_an_inner_call_counts() {
    struct Office(Desk);
    impl Office {
        #[frame(desk.served)]
        fn serve(desk: &mut Desk) {
            desk.serve(Ticket(0));
        }
    }
    let kind = |run: fn()| catch(run).unwrap_err().kind();
    assert_eq!(kind(|| explore!(desk = Desk::new(false), [desk.serve_first()])), ViolationKind::Precondition);
    assert_eq!(
        kind(|| explore!(it = Office(Desk::new(false)), [Office::serve(&mut it.0)])),
        ViolationKind::Precondition
    );
}

#[test]
fn the_precondition_of_a_trait_is_the_listed_calls_own() {
    #[contract]
    trait Halves {
        #[requires(number % 2 == 0)]
        fn add_half(&mut self, number: u8);
    }
    #[contract]
    impl Halves for Desk {
        #[frame(served)]
        fn add_half(&mut self, number: u8) {
            assert_eq!(number % 2, 0);
            self.served += number / 2;
        }
    }
    explore!(desk = Desk::new(false), [desk.add_half(_)], cases = 50);
}

#[test]
fn a_violation_counts_though_the_call_catches_it() {
    let run = || {
        explore!(
            desk = Desk::new(true),
            [catch_unwind(AssertUnwindSafe(|| desk.take(_))).ok().flatten(), desk.serve(_)]
        );
    };
    assert!(failure(run).starts_with("frame violation in `Desk::take`"));
}

#[test]
fn a_panic_fails_with_its_message_also_when_the_state_is_dropped() {
    struct Fuse(u8);
    impl Drop for Fuse {
        fn drop(&mut self) {
            assert!(self.0 != 2, "blown");
        }
    }
    let report = failure(|| explore!(items = vec![0_u8], [items.push(_), items.remove(_)]));
    assert!(
        report.starts_with("a call panicked: removal index") && report.contains("\n    items.remove(1);\n  seed: 1"),
        "{report}"
    );
    assert_eq!(sequence(|| explore!(fuse = Fuse(0), [fuse.0 = _]))[1..], ["fuse.0 = 2;"]);
}

#[test]
fn a_call_that_never_ran_is_named_with_its_reason() {
    let report = failure(|| {
        explore!(desk = Desk::new(false), [desk.serve(_), desk.serve(Ticket(_)), desk.take(pick(0..0))], cases = 9);
    });
    for words in [
        "`desk.serve(_)` never ran, because nothing supplies a `explore::Ticket` for its `_`: build one from parts",
        "`desk.serve(Ticket(_))` never ran, because its precondition never held",
        "`desk.take(pick(0..0))` never ran, because its `pick` never had an item",
    ] {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn it_fails_if_no_check_ran() {
    #[ensures(*result < 20)]
    fn double(number: u8) -> u8 {
        number % 10 * 2
    }
    assert!(failure(|| explore!(items = vec![0], [items.push(_)], cases = 9)).starts_with("no check ran"));
    explore!(last = 0, [last = double(_).max(last)], cases = 9);
}

#[test]
fn it_explores_a_type_of_another_crate() {
    explore!(
        map = BTreeMap::<u8, bool>::new(),
        [
            {
                let key: u8 = _;
                assert_frame!(map, [key] => map.insert(key, _))
            },
            assert_frame!(map, [?] => map.pop_first()),
        ],
        cases = 50
    );
    let run =
        || explore!(items: Vec<u8> = Vec::new(), [items.push(_), assert_frame!(items, [new *] => items.insert(0, _))]);
    assert_eq!(sequence(run)[..2], ["let mut items: Vec<u8> = Vec::new();", "items.push(0);"]);
}

impl Desk {
    #[frame(served if self.served < 2)]
    async fn tick(&mut self) {
        tokio::task::yield_now().await;
        self.served += u8::from(self.is_faulty || self.served < 2);
    }
}

#[tokio::test]
async fn it_awaits_in_place() {
    explore!(desk = Desk::new(false), [desk.tick().await], cases = 20);
    assert!(
        failure(|| explore!(desk = Desk::new(true), [desk.tick()], cases = 1))
            .contains("never ran, because it gives a future")
    );
    let run = tokio::task::LocalSet::new();
    let faulty = run.spawn_local(async { explore!(desk = Desk::new(true), [desk.tick().await]) });
    let report = *run.run_until(faulty).await.unwrap_err().into_panic().downcast::<String>().unwrap();
    assert_eq!(report.matches("desk.tick().await;").count(), 3);
}

#[test]
fn the_guide_shows_its_report() {
    #[derive(Default, Model)]
    struct Shop {
        stock: HashMap<String, u32>,
    }
    impl Shop {
        fn sell(&mut self, item: &str) -> Option<()> {
            *self.stock.get_mut(item).filter(|count| **count > 0)? -= 1;
            Some(())
        }

        #[frame(stock[item])]
        fn take_back(&mut self, item: &str) {
            self.stock.retain(|_, count| *count > 0);
            *self.stock.entry(item.to_owned()).or_default() += 1;
        }
    }
    let report = failure(|| explore!(shop = Shop::default(), [shop.sell(_), shop.take_back(_)]));
    let (start, rest) = report.split_once("  checked at ").unwrap();
    let guide = include_str!("../../docs/guide.md");
    assert!(guide.contains(start) && guide.contains(rest.split_once('\n').unwrap().1), "{report}");
}
