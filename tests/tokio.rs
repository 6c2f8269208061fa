//! State behind tokio's locks, on its own executor.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use frame_assert::{Model, assert_frame, cancel_safe, catch, frame, panic_safe};
use tokio::sync::{Mutex, OnceCell, RwLock};
use tokio::task::{JoinSet, yield_now};

#[derive(Default, Model)]
struct State {
    balances: RwLock<BTreeMap<u8, u64>>,
    last: Mutex<u8>,
    name: OnceCell<u8>,
    reads: AtomicU64,
}

#[derive(Clone, Default, Model)]
struct Handle(Arc<State>);

#[frame]
impl Handle {
    #[cancel_safe]
    #[panic_safe]
    #[frame(0.{balances[key], last})]
    async fn add(&self, key: u8) {
        let mut balances = self.0.balances.write().await;
        let mut last = self.0.last.lock().await;
        *balances.entry(key).or_default() += 1;
        *last = key;
    }

    #[frame(0.{name, reads})]
    async fn name(&self) -> u8 {
        self.0.reads.fetch_add(1, Ordering::Relaxed);
        *self.0.name.get_or_init(async || 7).await
    }

    async fn total(&self) -> u64 {
        yield_now().await;
        self.0.balances.read().await.values().sum()
    }

    async fn forget(&self) {
        self.0.balances.write().await.clear();
    }
}

fn changes<T>(action: impl FnOnce() -> T) -> Vec<String> {
    catch(action).err().iter().flat_map(frame_assert::Violation::changes).map(ToString::to_string).collect()
}

#[test]
fn what_is_behind_each_lock_is_compared() {
    let state = State::default();
    let write = || {
        state.balances.blocking_write().insert(1, 2);
        *state.last.blocking_lock() = 3;
        state.name.set(4).unwrap();
    };
    assert_eq!(
        changes(|| assert_frame!(state => write())),
        ["balances[1]: (absent) -> 2", "last: 0 -> 3", "name: None -> Some(4)"]
    );
}

#[test]
fn a_held_lock_hides_only_itself() {
    let state = State::default();
    let mut held = state.last.blocking_lock();
    let found = changes(|| assert_frame!(state => (*held = 1, state.balances.blocking_write().insert(1, 2))));
    assert_eq!(found, ["balances[1]: (absent) -> 2"]);
}

#[test]
fn a_parked_observer_excuses_nothing() {
    let (handle, runtime) = (Handle::default(), tokio::runtime::Runtime::new().unwrap());
    runtime.block_on(handle.add(1));
    let both = async { tokio::join!(handle.total(), handle.forget()) };
    let violation = catch(|| runtime.block_on(both)).unwrap_err();
    assert!(violation.to_string().starts_with("frame violation in `Handle::forget`"));
    assert_eq!(violation.changes()[0].to_string(), "0.balances[1]: 1 -> (absent)");
}

/// An optimised build makes a million calls.
#[tokio::test(flavor = "multi_thread", worker_threads = 8)]
async fn many_tasks_on_one_handle_raise_no_alarm() {
    let (handle, rounds) = (Handle::default(), if cfg!(debug_assertions) { 100 } else { 4000 });
    let work = |handle: Handle, task: u8| async move {
        for _ in 0..rounds {
            handle.add(task % 8).await;
            assert_eq!(handle.name().await, 7);
            assert!(handle.total().await > 0);
            // This one is dropped if it has to wait.
            tokio::select!(biased; () = handle.add(9) => (), () = async {} => ());
        }
    };
    (0..64).map(|task| work(handle.clone(), task)).collect::<JoinSet<_>>().join_all().await;
    assert!(handle.total().await >= 64 * rounds);
}
