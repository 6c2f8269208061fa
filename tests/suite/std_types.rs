//! The models of std's types.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CString, OsString};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::{Bound, ControlFlow};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::time::{Duration, Instant, SystemTime};

use frame_assert::{Model, Snapshot, assert_frame};

use crate::support::{NONE, changes, edit, paths};

/// Two values differ, and each is spelt as `Debug` spells it.
#[track_caller]
fn distinct<T: Model + Debug>(a: T, b: T) {
    for value in [&a, &b] {
        assert_eq!(format!("{:?}", Snapshot::of(value)), format!("{value:?}"));
    }
    assert_ne!(Snapshot::of(&a), Snapshot::of(&b));
    assert_ne!(edit(a, |a| *a = b), NONE);
}

#[test]
fn leaves() {
    macro_rules! integers {
        ($($ty:ty)*) => {$(
            distinct(<$ty>::MIN, <$ty>::MAX);
            distinct(NonZero::<$ty>::MIN, NonZero::<$ty>::MAX);
        )*};
    }
    integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    distinct(true, false);
    distinct('\n', 'é');
    distinct(1.5_f32, f32::INFINITY);
    distinct(1e300, -2.0);
    distinct("a\"", "\u{1b}");
    distinct(String::new(), "é".repeat(300));
    distinct(CString::new("a").unwrap(), CString::default());
    distinct(OsString::from("a"), OsString::from("b"));
    distinct(PathBuf::from("/a/b"), PathBuf::from("a/b"));
    distinct(Duration::MAX, Duration::from_millis(1500));
    distinct(SystemTime::UNIX_EPOCH, SystemTime::UNIX_EPOCH + Duration::from_nanos(100));
    distinct(Instant::now(), Instant::now() + Duration::from_secs(1));
    distinct(IpAddr::from([1, 2, 3, 4]), IpAddr::from(Ipv6Addr::LOCALHOST));
    distinct(SocketAddr::from(([1, 2, 3, 4], 5)), SocketAddr::from((Ipv6Addr::LOCALHOST, 5)));
    distinct(1.cmp(&2), 1.cmp(&1));
    assert_eq!(format!("{:?}", Snapshot::of(&((), PhantomData::<dyn Debug>))), "((), PhantomData)");
}

#[test]
fn containers() {
    distinct((1,), (2,));
    distinct((1_u8, 2_u64, "a"), (1, 3, "a"));
    distinct([[1_u8; 2]; 2], [[1, 1], [1, 2]]);
    distinct([1_u64; 40], [2; 40]);
    distinct(&[1, 2][..], &[1]);
    distinct(vec![Some(true), None], vec![Some(false), None]);
    distinct(vec![Some(1_u32), None], vec![None, Some(1)]);
    distinct(Some(None::<bool>), None);
    distinct(Ok::<u8, String>(1), Err("a".into()));
    distinct(VecDeque::from([1, 2]), VecDeque::from([2, 1]));
    distinct(LinkedList::from(["a"]), LinkedList::new());
    distinct(BTreeSet::from([-1, 2]), BTreeSet::from([2]));
    distinct(BTreeMap::from([("a", 1), ("b", 2)]), BTreeMap::from([("a", 2), ("b", 1)]));
    distinct(HashSet::from([1]), HashSet::from([2]));
    distinct(HashMap::from([(1, 'a')]), HashMap::from([(1, 'b')]));
    distinct(Bound::Included(1), Bound::Unbounded);
    distinct(ControlFlow::<u8, u8>::Break(1), ControlFlow::Continue(1));
    distinct(std::cmp::Reverse(1), std::cmp::Reverse(2));
    distinct(Cow::Borrowed("a"), Cow::Owned("b".into()));
    distinct(Box::pin(1), Box::pin(2));
    distinct(Box::<str>::from("a"), "b".into());
    distinct(Rc::<[u8]>::from([1]), [2].into());
    distinct(Arc::new(1), Arc::new(2));
    assert_eq!(
        edit((Wrapping(1), Saturating(1)), |pair| *pair = (Wrapping(2), Saturating(3))),
        ["0.0: 1 -> 2", "1.0: 1 -> 3"]
    );
    assert_eq!(
        edit((1..2, 1.., ..2, ..=2), |all| *all = (1..3, 0.., ..1, ..=1)),
        ["0.end: 2 -> 3", "1.start: 1 -> 0", "2.end: 2 -> 1", "3.end: 2 -> 1"]
    );
    assert_eq!(edit(255..=u8::MAX, Iterator::next), ["start: 255 -> 0", "exhausted: false -> true"]);
    assert_eq!(edit(BinaryHeap::from([1, 1]), BinaryHeap::pop), ["[1]: 1 -> (absent)"]);
}

#[test]
fn representation_is_not_part_of_a_model() {
    assert_eq!(edit((vec![1], String::from("a")), |pair| (pair.0.reserve(99), pair.1.reserve(99))), NONE);
    assert_eq!(
        edit((0..100).map(|key| (key, key)).collect::<HashMap<_, _>>(), |map| *map = map.drain().collect()),
        NONE
    );
    assert_eq!(
        edit(VecDeque::from([1, 2, 3]), |deque| deque
            .pop_front()
            .map(|first| deque.push_back(first))
            .map(|()| deque.rotate_right(1))),
        NONE
    );
    assert_eq!(edit(BinaryHeap::from([1, 2, 3, 4]), |heap| *heap = [4, 1, 3, 2].into()), NONE);
    assert_eq!(edit(Cow::Borrowed("a"), |cow| cow.to_mut().len()), NONE);
    let shared = Rc::new(String::from("a"));
    assert_eq!(edit([Rc::clone(&shared), shared], |both| Rc::make_mut(&mut both[1]).len()), NONE);
    assert_eq!(edit(PathBuf::from("a//b/./"), |path| *path = "a/b".into()), NONE);
}

#[test]
fn keys_that_are_equal_have_equal_models() {
    let mut map = HashMap::from([(PathBuf::from("a/b"), 1)]);
    assert_frame!(map, [Path::new("a//b")] => map.insert("a//b".into(), 2));
    assert_eq!(paths(|| assert_frame!(map, [Path::new("a")] => map.clear())), [r#"["a/b"]"#]);
}

#[test]
fn floats_compare_by_bits() {
    assert_eq!(edit([f64::NAN], |_| ()), NONE);
    assert_eq!(edit([0.0_f32], |zero| zero[0] = -0.0), ["[0]: 0.0 -> -0.0"]);
}

#[test]
fn look_alikes_differ_and_an_undone_change_is_none() {
    distinct(("ab", "c"), ("a", "bc"));
    distinct(vec![vec![1], vec![]], vec![vec![], vec![1]]);
    assert_eq!(edit(vec![1], |items| (items.push(2), items.pop())), NONE);
}

#[test]
fn cells_locks_and_atomics() {
    let all = (
        Cell::new(0),
        RefCell::new(0),
        OnceCell::new(),
        OnceLock::new(),
        Mutex::new(0),
        RwLock::new(0),
        AtomicBool::new(false),
        AtomicI64::new(0),
    );
    let lines = edit(all, |all| {
        (_, _, _, _) = (all.0.replace(1), all.1.replace(1), all.2.set(1), all.3.set(1));
        (*all.4.lock().unwrap(), *all.5.write().unwrap()) = (1, 1);
        (all.6.swap(true, Ordering::SeqCst), all.7.swap(-1, Ordering::SeqCst))
    });
    assert_eq!(
        lines,
        [
            "0: 0 -> 1",
            "1: 0 -> 1",
            "2: None -> Some(1)",
            "3: None -> Some(1)",
            "4: 0 -> 1",
            "5: 0 -> 1",
            "6: false -> true",
            "7: 0 -> -1"
        ]
    );
    assert_eq!(
        edit(AtomicPtr::<u8>::default(), |pointer| pointer.store(std::ptr::dangling_mut(), Ordering::SeqCst)),
        ["self: 0x0 -> 0x1"]
    );
}

#[test]
fn a_busy_cell_alone_is_left_out() {
    let cells = (RefCell::new(0), Mutex::new(0), Cell::new(0));
    let mut held = cells.0.borrow_mut();
    let lines = changes(|| {
        assert_frame!(cells => {
            *held = 1;
            drop(held);
            cells.2.set(1);
            let mut lock = cells.1.lock().unwrap();
            *lock = 1;
            lock
        })
    });
    assert_eq!(lines, ["2: 0 -> 1"]);
}

#[test]
fn a_poisoned_lock_is_read_like_any_other() {
    let lock = Mutex::new(0);
    crate::support::panic_message(|| lock.lock().map(|value| assert_eq!(*value, 1)).is_ok());
    assert!(lock.is_poisoned());
    assert_eq!(edit(lock, |lock| *lock.get_mut().unwrap_err().into_inner() = 1), ["self: 0 -> 1"]);
}

#[test]
fn a_weak_pointer_is_its_identity() {
    let (first, second) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(0)));
    assert_eq!(edit(Rc::downgrade(&first), |_| first.set(1)), NONE);
    assert_ne!(edit(Rc::downgrade(&first), |weak| *weak = Rc::downgrade(&second)), NONE);
}

#[test]
fn an_object_on_several_paths_may_change_only_where_all_allow() {
    let shared = Rc::new(RefCell::new((0, 0)));
    let both = (Rc::clone(&shared), Rc::clone(&shared));
    assert_frame!(both, 0.1, 1.1 => shared.borrow_mut().1 = 1);
    assert_eq!(changes(|| assert_frame!(both, 0.1 => shared.borrow_mut().1 = 2)), ["1.1: 1 -> 2"]);
    assert_eq!(changes(|| assert_frame!(both, 1 => shared.borrow_mut().1 = 3)), ["0.1: 2 -> 3"]);
    assert_eq!(changes(|| assert_frame!(both => shared.borrow_mut().0 = 1)), ["0.0: 0 -> 1"]);
}
