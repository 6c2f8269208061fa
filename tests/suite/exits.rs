//! `#[panic_safe]`, `#[cancel_safe]` and `cancel_everywhere`.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::Mutex;

use frame_assert::{
    Model, ViolationKind, cancel_everywhere, cancel_safe, catch, contract, frame, invariant, panic_safe,
};

use crate::support::{NONE, block_on, changes, panic_message, paths, pause, poll, report};

#[derive(Default, Model)]
struct Shelf {
    books: Vec<u8>,
    attempts: u8,
    count: usize,
}

fn shelf() -> Shelf {
    Shelf { books: vec![1, 2], attempts: 0, count: 2 }
}

fn fail() -> u8 {
    resume_unwind(Box::new("out of ink"))
}

/// Puts a book back if it is dropped with one.
struct Restoring<'a>(&'a mut Vec<u8>, Option<u8>);

impl Drop for Restoring<'_> {
    fn drop(&mut self) {
        self.0.extend(self.1);
    }
}

#[invariant(self.books.len() == self.count)]
impl Shelf {
    #[panic_safe(attempts)]
    #[frame(books[1], attempts)]
    fn replace(&mut self, is_guarded: bool, make: impl FnOnce() -> u8) {
        self.attempts += 1;
        let old = self.books.pop();
        let mut guard = Restoring(&mut self.books, old.filter(|_| is_guarded));
        guard.1 = Some(make());
    }

    #[panic_safe(*)]
    pub fn basic(&mut self, is_counted: bool) {
        self.books.pop();
        self.count -= usize::from(is_counted);
        fail();
    }

    #[panic_safe(books[at] if at > 0, check = if is_checked)]
    #[frame(*, check = never)]
    fn guarded(&mut self, at: usize, is_checked: bool) {
        self.books[at] = 9;
        fail();
    }

    #[cancel_safe(attempts)]
    #[frame(attempts, books, count if result.is_some())]
    pub async fn lend(&mut self, is_early: bool) -> Option<u8> {
        self.attempts += 1;
        async {}.await;
        let early = is_early.then(|| self.books.pop());
        pause().await;
        self.count -= 1;
        early.unwrap_or_else(|| self.books.pop())
    }

    #[cancel_safe(*)]
    pub async fn uncounted(&mut self) {
        self.books.pop();
        pause().await;
        self.count -= 1;
    }

    #[cancel_safe]
    #[panic_safe(count)]
    async fn doomed(&mut self, attempts: u8, out: &mut Vec<u8>) {
        pause().await;
        (self.count, self.attempts) = (0, attempts);
        out.clear();
        fail();
    }
}

/// Polls a future so many times, and drops it.
fn cancel<F: Future>(polls: usize, future: F) {
    let mut future = Box::pin(future);
    (0..polls).for_each(|_| assert!(poll(future.as_mut()).is_pending()));
}

#[test]
fn a_clean_panic_goes_on_with_its_payload() {
    let panic = catch_unwind(|| shelf().replace(true, || resume_unwind(Box::new(7_u8)))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&7_u8));
    assert_eq!(paths(|| shelf().replace(false, || 3)), NONE);
}

#[test]
fn a_violation_replaces_the_panic_and_quotes_it() {
    assert_eq!(
        report(|| shelf().replace(false, fail)),
        "frame violation in `Shelf::replace`
  panicked: out of ink
  may change: attempts
  also changed:
    books[1]: 2 -> (absent)"
    );
}

#[test]
fn invariants_are_checked_after_a_panic() {
    assert_eq!(panic_message(|| shelf().basic(true)), "out of ink");
    let violation = catch(|| shelf().basic(false)).unwrap_err();
    assert_eq!(violation.kind(), ViolationKind::Invariant);
    assert!(violation.to_string().contains("`Shelf::basic`\n  panicked: out of ink\n"), "{violation}");
}

#[test]
fn each_attribute_has_its_own_guard_and_switch() {
    assert_eq!(paths(|| shelf().guarded(0, true)), ["books[0]"]);
    assert_eq!(panic_message(|| shelf().guarded(1, true)), "out of ink");
    assert_eq!(panic_message(|| shelf().guarded(0, false)), "out of ink");
}

#[test]
fn a_dropped_future_is_checked_and_its_await_is_named() {
    assert_eq!(paths(|| (cancel(0, shelf().lend(true)), cancel(1, shelf().lend(false)))), NONE);
    assert_eq!(block_on(shelf().lend(true)), Some(2));
    let (text, source) = (report(|| cancel(1, shelf().lend(true))), include_str!("exits.rs"));
    let line = 2 + source.lines().position(|line| line.contains("let early = is_early")).unwrap();
    assert!(text.contains(&format!("cancelled at the `.await` at {}:{line}:17\n", file!())), "{text}");
    assert!(text.ends_with("books[1]: 2 -> (absent)"), "{text}");
    assert_eq!(catch(|| cancel(1, shelf().uncounted())).unwrap_err().kind(), ViolationKind::Invariant);
}

#[test]
fn a_panic_in_a_future_is_no_cancellation() {
    assert_eq!(panic_message(|| block_on(shelf().doomed(0, &mut Vec::new()))), "out of ink");
    assert_eq!(paths(|| block_on(shelf().doomed(1, &mut vec![1]))), ["attempts", "out[0]"]);
}

#[test]
fn a_future_that_is_dropped_by_another_panic_aborts_nothing() {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut shelf = shelf();
        let mut future = Box::pin(shelf.lend(true));
        assert!(poll(future.as_mut()).is_pending());
        fail()
    }));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"out of ink"));
}

#[test]
fn every_stop_is_tried() {
    let runs = |is_early| block_on(cancel_everywhere(|| async move { shelf().lend(is_early).await }));
    assert_eq!(runs(false), 3);
    assert_eq!(changes(|| runs(true)), ["books[1]: 2 -> (absent)"]);
    assert!(panic_message(|| block_on(cancel_everywhere(pause))).contains("met no stop"));
}

#[test]
fn a_future_that_never_completes_is_given_up_on() {
    #[cancel_safe]
    async fn endless() {
        loop {
            async {}.await;
        }
    }
    let runs = Cell::new(0);
    let message = panic_message(|| block_on(cancel_everywhere(|| (runs.set(runs.get() + 1), endless()).1)));
    assert!(message.contains("10000 runs") && runs.get() == 10_000, "{message}");
}

#[test]
fn the_attributes_go_on_blocks_and_traits_and_keep_a_future_send() {
    #[derive(Default, Model)]
    struct Handle(Mutex<u8>);

    #[cancel_safe]
    #[cfg_attr(all(), panic_safe)]
    impl Handle {
        async fn bump(&self) {
            *self.0.lock().unwrap() += 1;
            pause().await;
        }

        fn poison(&self) {
            let mut value = self.0.lock().unwrap();
            *value += 1;
            fail();
        }

        #[panic_safe(0)]
        fn own(&self) {
            self.poison_unchecked();
        }

        fn get_mut(&mut self) -> &mut u8 {
            self.0.get_mut().unwrap()
        }
    }

    impl Handle {
        fn poison_unchecked(&self) {
            *self.0.lock().unwrap() += 1;
            fail();
        }
    }

    #[contract]
    #[async_trait::async_trait]
    trait Store: Send {
        #[model]
        fn len(&self) -> usize;
        #[cancel_safe]
        async fn add(&mut self);
    }

    #[contract]
    #[async_trait::async_trait]
    impl Store for Shelf {
        fn len(&self) -> usize {
            self.books.len()
        }

        async fn add(&mut self) {
            self.books.push(0);
            pause().await;
        }
    }

    fn send<'a>(future: impl Future + Send + 'a) -> Pin<Box<impl Future + Send + 'a>> {
        Box::pin(future)
    }
    assert_eq!(paths(|| cancel(1, send(Handle::default().bump()))), ["0"]);
    assert_eq!(paths(|| cancel(1, send(shelf().lend(true)))), ["books[1]"]);
    assert_eq!(paths(|| Handle::default().poison()), ["0"]);
    assert_eq!(panic_message(|| Handle::default().own()), "out of ink");
    assert_eq!(*Handle::default().get_mut(), 0);
    assert_eq!(paths(|| cancel(1, shelf().add())), ["len"]);
}

#[test]
fn there_is_a_stop_before_a_macro_that_awaits() {
    #[cancel_safe]
    async fn take(books: &mut Vec<u8>, is_early: bool) -> Option<u8> {
        let early = is_early.then(|| books.pop());
        tokio::select! { () = async {} => {} }
        early.unwrap_or_else(|| books.pop())
    }
    let test = |is_early| block_on(cancel_everywhere(|| async { take(&mut vec![1], is_early).await }));
    assert_eq!((test(false), paths(|| test(true))), (1, vec!["books[0]".to_owned()]));
}
