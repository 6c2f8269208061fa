//! A generated corpus of checked functions: every shape, with every receiver and every way out of the body.
//! Each must return and drop as its bare twin does, and must catch a planted fault. A crate of each edition includes it.

#![allow(
    clippy::needless_return,
    clippy::never_loop,
    clippy::needless_lifetimes,
    clippy::elidable_lifetime_names,
    clippy::extra_unused_lifetimes,
    clippy::manual_async_fn,
    clippy::unused_async,
    clippy::unused_async_trait_impl,
    clippy::unnecessary_wraps,
    clippy::needless_pass_by_value,
    clippy::undocumented_unsafe_blocks,
    clippy::wildcard_imports,
    unused_imports,
    unreachable_code,
    reason = "the functions are generated for their shapes"
)]

use std::cell::{Cell, RefCell};
use std::future::Future;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use frame_assert::{Model, catch, ensures, frame, invariant, requires};

thread_local!(static EVENTS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

/// Notes when it is dropped.
#[derive(Default)]
struct Noisy(&'static str);

impl Noisy {
    fn get(&self) -> Option<u8> {
        self.0.bytes().next()
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        EVENTS.with(|events| events.borrow_mut().push(self.0));
    }
}

macro_rules! leave {
    ($value:expr) => {
        return $value
    };
}

fn finish<T>(future: impl Future<Output = T>) -> T {
    let Poll::Ready(output) = pin!(future).poll(&mut Context::from_waker(Waker::noop())) else { unreachable!() };
    output
}

type Call<'a> = &'a dyn Fn(bool) -> Option<u8>;

fn compare(exit: &str, bare: Call<'_>, checked: Call<'_>) {
    let trace = |call: Call<'_>| (catch_unwind(AssertUnwindSafe(|| call(false))).ok(), EVENTS.with(RefCell::take));
    let expected = trace(bare);
    assert_eq!(trace(checked), expected, "{exit}");
    let verdict = catch_unwind(AssertUnwindSafe(|| catch(|| checked(true)).map_err(|found| found.changes().to_vec())));
    let changes = verdict.ok().map(|verdict| verdict.expect_err(exit).iter().map(ToString::to_string).collect());
    // A body that panics is not checked.
    assert_eq!(changes, expected.0.map(|_| vec!["1: 0 -> 1".to_owned()]), "{exit}");
    EVENTS.with(RefCell::take);
}

/// Defines a function of a shape, with the given attributes. With `@`, it gives the result of a call of one.
macro_rules! shape {
    (plain [$($frame:tt)*] $name:ident $inputs:tt $body:tt) => { $($frame)* fn $name<'a> $inputs -> Option<u8> $body };
    (conditional [] $($rest:tt)*) => { shape!(plain [] $($rest)*); };
    (conditional [$($frame:tt)*] $($rest:tt)*) => {
        shape!(plain [#[requires(true)] $($frame)* #[ensures(old(1) == 1)] #[invariant(true)]] $($rest)*);
    };
    (tracking [$($frame:tt)*] $($rest:tt)*) => { shape!(plain [$($frame)* #[track_caller]] $($rest)*); };
    (unchecked [$($frame:tt)*] $name:ident $inputs:tt $body:tt) => { $($frame)* unsafe fn $name<'a> $inputs -> Option<u8> $body };
    (asynchronous [$($frame:tt)*] $name:ident $inputs:tt $body:tt) => { $($frame)* async fn $name<'a> $inputs -> Option<u8> $body };
    (future [$($frame:tt)*] $name:ident $inputs:tt $body:tt) => {
        $($frame)* fn $name<'a> $inputs -> impl Future<Output = Option<u8>> + 'a { async move $body }
    };
    (boxed [$($frame:tt)*] $name:ident $inputs:tt { $($body:tt)* }) => {
        $($frame)* fn $name<'a> $inputs -> Pin<Box<dyn Future<Output = Option<u8>> + 'a>> {
            let (_early, kept) = (Noisy("early"), Cell::new(0));
            Box::pin(async move { kept.get(); $($body)* })
        }
    };
    (borrowing [$($frame:tt)*] $name:ident $inputs:tt $body:tt) => { $($frame)* fn $name<'a> $inputs -> Option<&'a mut u8> $body };
    (@ unchecked $call:expr) => { unsafe { $call } };
    (@ asynchronous $call:expr) => { finish($call) };
    (@ future $call:expr) => { finish($call) };
    (@ boxed $call:expr) => { finish($call) };
    (@ borrowing $call:expr) => { $call.copied() };
    (@ $other:ident $call:expr) => { $call };
}

macro_rules! corpus {
    ($this:ident, [$($shape:ident)*], $receivers:tt, $exits:tt) => {
        $(mod $shape { use super::*; corpus!(@shape $this $shape $receivers $exits); })*
    };
    (@shape $this:ident $shape:ident { $($name:ident: $receiver:tt $hold:tt,)* } $exits:tt) => {
        $(mod $name { use super::*; corpus!(@twins $this $shape $receiver $hold $exits); })*
    };
    (@twins $this:ident $shape:ident $receiver:tt $hold:tt { $($exit:ident: $ending:tt,)* }) => {
        #[derive(Default)]
        struct Bare(Cell<u8>, Cell<u8>, Noisy, #[allow(dead_code)] [u8; 2]);
        #[derive(Default, Model)]
        struct Checked(Cell<u8>, Cell<u8>, #[model(skip)] Noisy, [u8; 2]);
        impl Bare { $(corpus!(@method $this $shape [] $receiver $exit $ending);)* }
        impl Checked { $(corpus!(@method $this $shape [#[frame(0)]] $receiver $exit $ending);)* }

        #[test]
        fn is_as_its_twin_and_catches_a_fault() {
            $(compare(stringify!($exit), corpus!(@call Bare $shape $exit $hold), corpus!(@call Checked $shape $exit $hold));)*
        }
    };
    (@method $this:ident $shape:ident $frame:tt [$($receiver:tt)*] $name:ident { $($ending:tt)* }) => {
        shape!($shape $frame $name ($($receiver)*, used: Noisy, _: Noisy, (left, _): (Noisy, Noisy), is_faulty: bool) {
            let _local = Noisy("local");
            $this.0.set(left.get().and(used.get()).and(Some(1)).or($this.2.get()).unwrap());
            $this.1.set(is_faulty.into());
            $($ending)*
        });
    };
    (@call $ty:ident $shape:ident $name:ident [$($hold:tt)*]) => {
        &|is_faulty| {
            let pair = (Noisy("left"), Noisy("right"));
            let result = shape!(@ $shape $ty::$name($($hold)*(<$ty>::default()), Noisy("used"), Noisy("unnamed"), pair, is_faulty));
            drop(Noisy("returned"));
            result
        }
    };
}

corpus!(
    self,
    [plain conditional tracking unchecked asynchronous future boxed],
    {
        shared: [&'a self] [&],
        unique: [&'a mut self] [&mut],
        pinned: [self: Pin<&'a mut Self>] [pin!],
        counted: [self: Rc<Self>] [Rc::new],
        lent: [self: &'a Rc<Self>] [&Rc::new],
    },
    {
        tail: { Noisy("temporary").get() },
        early: { return Noisy("temporary").get(); },
        question: { Noisy("").get()?; Some(0) },
        hidden: { if Noisy("condition").get().is_some() { leave!(Noisy("temporary").get()); } None },
        looping: { loop { let _inner = Noisy("inner"); break Noisy("temporary").get(); } },
        branching: { if let Some(1) = Noisy("scrutinee").get() { None } else { Noisy("temporary").get() } },
        nested: { let inner = |noisy: Noisy| { return noisy.get(); }; inner(Noisy("argument")) },
        panicking: { resume_unwind(Box::new(Noisy("temporary").get())) },
    }
);

corpus!(
    self,
    [borrowing],
    { unique: [&'a mut self] [&mut], },
    {
        tail: { self.3.first_mut() },
        early: { if Noisy("condition").get().is_some() { return Some(&mut self.3[1]); } None },
        question: { Noisy("").get()?; self.3.last_mut() },
        branching: { match self.0.get() { 0 => None, _ => self.3.get_mut(1) } },
        panicking: { panic!("{:?}", Noisy("temporary").get()) },
    }
);
