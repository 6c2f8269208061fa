//! The other ways in, each against clone-and-compare of the same state.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Mutex;
use std::task::{Context, Waker};

use frame_assert::adapt::{AsSeq, ByDebug};
use frame_assert::{Model, Snapshot, assert_frame, catch, frame, model};

use crate::timing::{is_wanted, race, repeat, spelt};

#[derive(Clone, Debug, PartialEq, Model)]
struct Job {
    name: String,
    retries: Option<u16>,
    needs: BTreeSet<u32>,
}

type Jobs = VecDeque<Job>;

fn jobs(len: u32) -> Jobs {
    (0..len).map(|id| Job { name: format!("job {id}"), retries: None, needs: (0..id % 4).collect() }).collect()
}

#[inline(never)]
fn retry(job: &mut Job) {
    job.retries = Some(job.retries.unwrap_or(0).wrapping_add(1));
}

fn by_hand(jobs: &mut Jobs) {
    let mut old = jobs.clone();
    retry(&mut jobs[1]);
    old[1].retries = jobs[1].retries;
    assert_eq!(old, *jobs);
}

struct Getter(Jobs);

#[model]
impl Getter {
    fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.0.iter()
    }
}

#[derive(Model)]
struct Adapted(#[model(as = AsSeq)] Jobs);

#[derive(Model)]
struct Printed(#[model(as = VecDeque<ByDebug>)] Jobs);

#[derive(Model)]
#[model(unbounded(T))]
struct Unbounded<T>(Vec<T>);

#[derive(Model)]
#[model(unbounded(T))]
struct Optional<T>(Vec<Option<T>>);

#[frame(jobs[1].retries)]
async fn later(jobs: &mut Jobs) {
    retry(&mut jobs[1]);
}

#[frame(jobs[1].retries)]
fn locked(jobs: &Mutex<Jobs>) {
    retry(&mut jobs.lock().unwrap()[1]);
}

fn row(title: &str, len: u32, ours: impl FnMut(usize), by_hand: impl FnMut(usize)) {
    if is_wanted(&format!("interfaces: {title} {len}.")) {
        let [ours, by_hand] = race([&mut repeat(ours), &mut repeat(by_hand)]);
        println!("| {title} | {len} | {} | {} | {:.2} |", spelt(ours), spelt(by_hand), by_hand / ours);
    }
}

fn of_jobs(len: u32) {
    let (mut ours, mut theirs) = (jobs(len), jobs(len));
    let mut plain = |_| by_hand(&mut theirs);
    row("`assert_frame!`", len, |_| assert_frame!(ours, [1].retries => retry(&mut ours[1])), &mut plain);
    row("Two `Snapshot`s", len, |_| assert_eq!(Snapshot::of(&ours), Snapshot::of(black_box(&ours))), &mut plain);
    row(
        "`async fn`",
        len,
        |_| _ = std::pin::pin!(later(&mut ours)).poll(&mut Context::from_waker(Waker::noop())),
        &mut plain,
    );
    let (mut getter, mut adapted, mut printed, lock) =
        (Getter(jobs(len)), Adapted(jobs(len)), Printed(jobs(len)), Mutex::new(jobs(len)));
    row("A getter's iterator", len, |_| assert_frame!(getter, [1].retries => retry(&mut getter.0[1])), &mut plain);
    row("`AsSeq`", len, |_| assert_frame!(adapted, [1].retries => retry(&mut adapted.0[1])), &mut plain);
    row("A shared `Mutex`", len, |_| locked(&lock), &mut plain);
    row(
        "A failing check, with its report",
        len,
        |_| _ = catch(|| assert_frame!(ours => retry(&mut ours[1]))),
        |_| {
            let old = theirs.clone();
            retry(&mut theirs[1]);
            black_box((old != theirs).then(|| format!("{old:?} {theirs:?}")));
        },
    );
    let texts = |jobs: &Jobs| jobs.iter().skip(1).map(|job| format!("{job:?}")).collect::<Vec<_>>();
    row(
        "`ByDebug`",
        len,
        |_| assert_frame!(printed, [0] => retry(&mut printed.0[0])),
        |_| assert_eq!(texts(&theirs), texts(black_box(&theirs))),
    );

    let cells: Vec<_> = jobs(len).into_iter().map(|job| Rc::new(RefCell::new(job))).collect();
    row(
        "An `Rc<RefCell>` for each",
        len,
        |_| assert_frame!(cells, [1].retries => retry(&mut cells[1].borrow_mut())),
        |_| {
            let mut old: Vec<_> = cells.iter().map(|job| job.borrow().clone()).collect();
            retry(&mut cells[1].borrow_mut());
            old[1].retries = cells[1].borrow().retries;
            assert!(old.iter().zip(&cells).all(|(old, new)| *old == *new.borrow()));
        },
    );
}

fn of_numbers(len: u32) {
    let (mut unbounded, mut theirs) = (Unbounded((0..len).collect::<Vec<_>>()), (0..len).collect::<Vec<_>>());
    row(
        "`unbounded(T)`, in a `Vec<u32>`",
        len,
        |_| assert_frame!(unbounded, [1] => unbounded.0[1] ^= 1_u32),
        |_| {
            let mut old = theirs.clone();
            black_box(&mut theirs)[1] ^= 1;
            old[1] = theirs[1];
            assert_eq!(old, theirs);
        },
    );

    let (mut unbounded, mut theirs) =
        (Optional((0..len).map(Some).collect::<Vec<_>>()), (0..len).map(Some).collect::<Vec<_>>());
    row(
        "`unbounded(T)`, in a `Vec<Option<u32>>`",
        len,
        |number| assert_frame!(unbounded, [1] => unbounded.0[1] = u32::try_from(number).ok()),
        |number| {
            let mut old = theirs.clone();
            black_box(&mut theirs)[1] = u32::try_from(number).ok();
            old[1] = theirs[1];
            assert_eq!(old, theirs);
        },
    );

    let map = || (0..len).map(|key| (key, key)).collect::<HashMap<_, _>>();
    let (mut ours, mut theirs) = (map(), map());
    #[expect(clippy::drain_collect, reason = "the new map has a new order")]
    let rehash = |map: &mut HashMap<u32, u32>| *map = map.drain().collect();
    row(
        "A map that is rehashed",
        len,
        |_| assert_frame!(ours => rehash(&mut ours)),
        |_| {
            let old = theirs.clone();
            rehash(&mut theirs);
            assert_eq!(old, theirs);
        },
    );
    let evict = |map: &mut HashMap<u32, u32>, key: u32| {
        if map.remove(&key).is_none() {
            map.insert(key, 0);
        }
    };
    row(
        "A `?` key",
        len,
        |_| assert_frame!(ours, [?] => evict(&mut ours, 1)),
        |_| {
            let old = theirs.clone();
            evict(&mut theirs, 1);
            let lost = old.iter().filter(|(key, value)| theirs.get(key) != Some(value)).count();
            assert!(lost + theirs.keys().filter(|key| !old.contains_key(key)).count() <= 1);
        },
    );
}

pub fn table() {
    println!("\n| Interface | Size | This crate | By hand | Times faster |\n|---|--:|--:|--:|--:|");
    for len in [8, 5000] {
        of_jobs(len);
        of_numbers(len);
    }
}
