//! Functions of every shape behave as they do with no attribute, and are checked. In each, `b` is
//! outside the frame, and the argument `fault` is what is written to it.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::panic::Location;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;

use frame_assert::{Model, catch, ensures, frame, observer, requires};

use crate::support::{block_on, panic_message, paths, pause, poll};

#[derive(Debug, Default, Model)]
struct Subject {
    a: u8,
    b: Cell<u8>,
}

/// With no fault the call gives `expected`, and with one it is caught.
#[track_caller]
fn exercise<T: PartialEq + std::fmt::Debug>(expected: T, call: impl Fn(&mut Subject, u8) -> T) {
    assert_eq!(call(&mut Subject::default(), 0), expected);
    assert_eq!(paths(|| call(&mut Subject::default(), 1)), ["b"]);
}

macro_rules! bail {
    ($value:expr) => {
        return $value
    };
}

/// Declares each method with a frame and a postcondition, and tests it.
macro_rules! shapes {
    ($($(#[$attr:meta])* [$($qualifier:tt)*] $name:ident [$($signature:tt)*] $body:tt => |$subject:ident, $fault:ident| $call:expr, $expected:expr;)*) => {
        impl Subject {$(
            #[ensures(self.a < 100)]
            #[frame(a)]
            $(#[$attr])*
            $($qualifier)* fn $name $($signature)* $body
        )*}
        $(#[test]
        fn $name() {
            exercise($expected, |$subject, $fault| $call);
        })*
    };
}

fn generic<T: std::borrow::BorrowMut<Subject>>(mut subject: T) {
    subject.borrow_mut().a += 1;
}

fn both(subject: &Subject, a: &u8) -> u8 {
    subject.a + a
}

shapes! {
    [] question_mark [(&mut self, fault: u8) -> Option<u8>] { self.b.set(fault); Some(None::<u8>?) } => |s, fault| s.question_mark(fault), None;
    [] return_in_a_macro [(&mut self, fault: u8) -> u8] { self.b.set(fault); bail!(1); } => |s, fault| s.return_in_a_macro(fault), 1;
    [] nested_returns [(&mut self, fault: u8) -> u8] {
        fn inner() -> u8 { bail!(1) }
        let sum = inner() + (|| -> u8 { bail!(2) })() + block_on(async { bail!(3_u8) });
        self.b.set(fault);
        sum
    } => |s, fault| s.nested_returns(fault), 6;
    [] returns_impl [(&mut self, fault: u8) -> Result<Option<impl Display + use<>>, ()>] { self.b.set(fault); Ok(Some(1)) }
        => |s, fault| s.returns_impl(fault).unwrap().unwrap().to_string(), "1".to_owned();
    [] returns_closure [(&mut self, fault: u8) -> impl Fn(&str) -> &str + use<>] { self.b.set(fault); |text| &text[1..] }
        => |s, fault| s.returns_closure(fault)("ab"), "b";
    [] several_boxes [(&mut self, fault: u8) -> Box<dyn Display>] { self.b.set(fault); if self.a == 0 { return Box::new(1); } Box::new("a") }
        => |s, fault| s.several_boxes(fault).to_string(), "1".to_owned();
    #[track_caller] [] tracked [(&mut self, fault: u8) -> Option<u32>] { self.b.set(fault); self.a.checked_add(1)?; Some(Location::caller().line()) }
        => |s, fault| s.tracked(fault).map(|line| line == line!()), Some(true);
    #[track_caller] [] tracked_question_mark [(&mut self, fault: u8) -> Result<u8, Box<dyn std::error::Error>>] { self.b.set(fault); Ok("x".parse()?) }
        => |s, fault| s.tracked_question_mark(fault).is_err(), true;
    #[track_caller] [] tracked_macro [(&mut self, fault: u8) -> u32] { self.b.set(fault); bail!(Location::caller().line()) }
        => |s, fault| s.tracked_macro(fault) == line!(), true;
    [async] awaiting [(&mut self, fault: u8) -> Option<u8>] { pause().await; self.b.set(fault); Some(None::<u8>?) } => |s, fault| block_on(s.awaiting(fault)), None;
    [] returns_future [(&mut self, fault: u8) -> impl Future<Output = u8>] { async move { pause().await; self.b.set(fault); 1 } }
        => |s, fault| block_on(s.returns_future(fault)), 1;
    [async] local_borrow [(&mut self, mut text: &str, fault: u8) -> usize] { let longer = format!("{text}!"); text = &longer; self.b.set(fault); text.len() }
        => |s, fault| block_on(s.local_borrow("a", fault)), 2;
    [] pinned [(self: Pin<&mut Self>, fault: u8) -> u8] { let this = self.get_mut(); this.a = 1; this.b.set(fault); this.a } => |s, fault| Pin::new(s).pinned(fault), 1;
    [] pinned_mut [(mut self: Pin<&mut Self>, fault: u8)] { self.as_mut().get_mut().a = 1; self.b.set(fault); } => |s, fault| Pin::new(s).pinned_mut(fault), ();
    [] counted [(self: &Rc<Self>, fault: u8) -> usize] { self.b.set(fault); Rc::strong_count(self) } => |s, fault| Rc::new(std::mem::take(s)).counted(fault), 1;
    [] owning [(self: Arc<Self>, fault: u8) -> usize] { self.b.set(fault); Arc::strong_count(&self) } => |s, fault| Arc::<Subject>::from(Box::new(std::mem::take(s))).owning(fault), 1;
    [] moves_self [(&mut self, fault: u8) -> u8] { self.b.set(fault); generic(self); 0 } => |s, fault| s.moves_self(fault), 0;
    [] moves_self_beside_a_macro [(&mut self, fault: u8)] { assert!(self.a == 0); self.b.set(fault); generic(self); } => |s, fault| s.moves_self_beside_a_macro(fault), ();
    [] coerces_self [(&mut self, fault: u8) -> u8] { self.b.set(fault); both(self, &self.a) } => |s, fault| s.coerces_self(fault), 0;
    [] move_closure [(&mut self, fault: u8) -> String] { let run = move || { self.b.set(fault); format!("{self:?}") }; run()[..7].to_owned() }
        => |s, fault| s.move_closure(fault), "Subject".to_owned();
    [] inner_macro [(&mut self, fault: u8)] { macro_rules! set { ($value:expr) => { self.b.set($value) }; } set!(fault); } => |s, fault| s.inner_macro(fault), ();
    [] inner_impl [(&mut self, fault: u8) -> u8] { struct Inner(u8); impl Inner { fn get(self) -> Self { self } } self.b.set(fault); generic(self); Inner(1).get().0 }
        => |s, fault| s.inner_impl(fault), 1;
    [] configured [(&mut self, #[cfg(any())] gone: String, #[cfg(all())] fault: u8)] { self.b.set(fault); } => |s, fault| s.configured(fault), ();
    [] patterns [(&mut self, (mut fault, _): (u8, String), &[a, ..]: &[u8; 2], Cell { .. }: Cell<u8>)] { fault *= a; self.b.set(fault); }
        => |s, fault| s.patterns((fault, String::new()), &[1, 2], Cell::new(0)), ();
    [] glob_import [(&mut self, fault: u8) -> Result<u8, ()>] { use std::fmt::*; let _: Result = Ok(()); self.b.set(fault); Ok(1) } => |s, fault| s.glob_import(fault), Ok(1);
    [] generics [<'a, T: Into<u8>, const N: usize>(&'a mut self, fault: T, text: impl AsRef<str>) -> [usize; N]] { self.b.set(fault.into()); [text.as_ref().len(); N] }
        => |s, fault| s.generics(fault, "ab"), [2; 1];
    [] inner_attributes [(&mut self, r#fn: u8, frame: u8, check: u8) -> u8] { #![allow(unused_variables)] let before = 1; self.b.set(r#fn); frame + check }
        => |s, fault| s.inner_attributes(fault, 1, 2), 3;
    [] recursive [(&mut self, depth: u8, fault: u8) -> u8] { if depth == 0 { self.b.set(fault); 0 } else { self.a += 1; 1 + self.recursive(depth - 1, fault) } }
        => |s, fault| s.recursive(3, fault), 3;
    #[tracing::instrument] [] traced [(&mut self, fault: u8) -> u8] { self.b.set(fault); 1 } => |s, fault| s.traced(fault), 1;
    #[tracing::instrument(err)] [] traced_error [(&mut self, fault: u8) -> Result<(), u8>] { self.b.set(fault); Err(1) } => |s, fault| s.traced_error(fault), Err(1);
    #[tracing::instrument] [async] traced_async [(&mut self, fault: u8) -> u8] { self.b.set(fault); 1 } => |s, fault| block_on(s.traced_async(fault)), 1;
}

impl Subject {
    #[tracing::instrument]
    #[frame(a)]
    async fn traced_first(&mut self, fault: u8) {
        self.b.set(fault);
    }

    #[frame(a)]
    unsafe fn unchecked(&mut self, fault: *const u8) {
        // SAFETY: the caller says so.
        self.b.set(unsafe { *fault });
    }

    #[requires(self.a == 0)]
    #[ensures(self.a == 0)]
    #[observer]
    fn diverge(&self) -> ! {
        panic!("diverged")
    }

    #[frame(a)]
    fn fail(&mut self) {
        self.b.set(1);
        let run = move || assert!(self.a == 1);
        run();
    }

    #[observer]
    #[track_caller]
    fn locate(&self) {
        self.b.set(1);
    }
}
const LOCATE: u32 = line!() - 6;

#[test]
fn instrument_may_come_first() {
    exercise((), |subject, fault| block_on(subject.traced_first(fault)));
}

#[test]
fn unsafe_function() {
    // SAFETY: the pointer is to a live value.
    exercise((), |subject, fault| unsafe { subject.unchecked(&raw const fault) });
}

#[test]
fn a_panic_in_the_body_is_the_only_one() {
    assert_eq!(panic_message(|| Subject::default().diverge()), "diverged");
    assert_eq!(panic_message(|| Subject::default().fail()), "assertion failed: self.a == 1");
}

#[test]
fn a_tracking_function_is_reported_at_its_attribute() {
    assert_eq!(catch(|| Subject::default().locate()).unwrap_err().location().line(), LOCATE);
}

struct Noisy<'a>(&'static str, &'a RefCell<Vec<&'static str>>);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

macro_rules! dropping {
    ($($(#[$attr:meta])* $($qualifier:ident)? : $name:ident;)*) => {
        impl Subject {$(
            $(#[$attr])*
            $($qualifier)? fn $name(&mut self, first: Noisy<'_>, _: Noisy<'_>, moved: Noisy<'_>, (_bound, _): (Noisy<'_>, Noisy<'_>), _unused: Noisy<'_>, moves: bool) -> usize {
                let _local = Noisy("local", first.1);
                if moves {
                    drop(moved);
                }
                Noisy("temporary", first.1).0.len()
            }
        )*}
    };
}

dropping! {
    : plain;
    #[frame(a)] : framed;
    #[frame(a)] #[track_caller] : framed_tracking;
    async: plain_async;
    #[frame(a)] async: framed_async;
}

#[test]
fn arguments_are_dropped_in_their_order() {
    macro_rules! order {
        ($method:ident, $moves:expr, $run:expr) => {{
            let log = RefCell::default();
            let new = |name| Noisy(name, &log);
            $run(Subject::default().$method(
                new("first"),
                new("_"),
                new("moved"),
                (new("bound"), new("rest")),
                new("unused"),
                $moves,
            ));
            log.into_inner()
        }};
    }
    for moves in [false, true] {
        assert_eq!(order!(framed, moves, std::convert::identity), order!(plain, moves, std::convert::identity));
        assert_eq!(
            order!(framed_tracking, moves, std::convert::identity),
            order!(plain, moves, std::convert::identity)
        );
        assert_eq!(order!(framed_async, moves, block_on), order!(plain_async, moves, block_on));
    }
}

#[derive(Default, Model)]
struct Names<'a, T> {
    names: std::collections::BTreeSet<String>,
    rest: &'a [T],
}

impl<'a, T: Model> Names<'a, T> {
    #[frame(names[name])]
    fn add(&mut self, name: String, suffix: &str) {
        self.names.insert(name + suffix);
    }

    #[frame(rest)]
    fn take(&mut self) -> &'a [T] {
        std::mem::take(&mut self.rest)
    }
}

#[test]
fn a_key_may_be_moved_by_the_body() {
    let mut names = Names { rest: &[1], ..Names::default() };
    names.add("a".into(), "");
    assert_eq!(paths(|| names.add("a".into(), "b")), [r#"names["ab"]"#]);
    assert_eq!(names.take(), [1]);
}

impl Subject {
    #[frame(a)]
    async fn read<T: Copy + Send>(&mut self, value: T) -> (u8, T) {
        pause().await;
        (self.a, value)
    }
}

#[test]
fn a_future_stays_send() {
    fn sent<T: Copy + Send>(subject: &mut Subject, value: T) -> impl Future<Output = (u8, T)> + Send {
        subject.read(value)
    }
    assert_eq!(block_on(sent(&mut Subject::default(), 1)), (0, 1));
}

#[async_trait::async_trait]
trait Service {
    async fn call(&mut self, fault: u8) -> u8;
}

#[async_trait::async_trait]
#[frame]
impl Service for Subject {
    #[frame(a if *result == fault)]
    async fn call(&mut self, fault: u8) -> u8 {
        pause().await;
        self.a = 1;
        self.b.set(fault);
        fault
    }
}

#[test]
fn under_async_trait_the_running_is_checked() {
    exercise(0, |subject, fault| block_on(subject.call(fault)));
    assert!(poll(pin!(Subject::default().call(1))).is_pending());
}

trait WithDefault: Model {
    fn cell(&self) -> &Cell<u8>;

    #[observer]
    fn set(&self, fault: u8) {
        self.cell().set(fault);
    }
}

impl WithDefault for Subject {
    fn cell(&self) -> &Cell<u8> {
        &self.b
    }
}

#[test]
fn default_method() {
    exercise((), |subject, fault| subject.set(fault));
}

#[test]
fn a_const_observer_is_proved() {
    #[derive(Model)]
    struct Plain<T>(T, u8);
    impl<T: Model> Plain<T> {
        #[observer]
        const fn get(&self) -> u8 {
            self.1
        }

        #[frame(1)]
        const fn set(&mut self) {
            self.1 = 2;
        }
    }
    #[observer]
    const fn first(items: &[u8]) -> u8 {
        items[0]
    }
    #[frame(*)]
    const fn anything(cell: &mut Cell<u8>) {
        *cell = Cell::new(1);
    }
    let (mut plain, mut cell) = (Plain(String::new(), 0), Cell::new(0));
    plain.set();
    anything(&mut cell);
    assert_eq!((const { Plain(0, 1).get() + first(&[2]) }, plain.get(), cell.get()), (3, 2, 1));
}

macro_rules! method {
    ($name:ident, $(#[$attr:meta])*) => {
        impl Subject {
            $(#[$attr])*
            fn $name(&mut self, fault: u8) {
                self.a = 1;
                self.b.set(fault);
            }
        }
    };
}
method!(written, #[frame(a if self.a == 0)] #[ensures(self.a == old(self.a) + 1)]);

#[test]
fn self_may_have_the_hygiene_of_a_macro() {
    exercise((), Subject::written);
}

#[no_implicit_prelude]
#[forbid(unsafe_code)]
mod hostile {
    #![allow(dead_code, non_camel_case_types)]

    struct Ok;
    struct Some;
    struct None;
    struct Result;
    struct Option;
    struct bool;
    struct usize;

    #[derive(::frame_assert::Model)]
    pub struct Bare(pub [u8; 2], pub Kind);

    #[derive(::frame_assert::Model)]
    pub enum Kind {
        One,
        Two,
    }

    #[::frame_assert::invariant(self.0[0] < 9)]
    impl Bare {
        #[::frame_assert::requires(index < 2)]
        #[::frame_assert::ensures(*result == old(self.0[0]))]
        #[::frame_assert::frame(0[0, in [5]] if *result == 0)]
        pub fn set(&mut self, index: u8) -> u8 {
            ::core::mem::replace(&mut self.0[index as ::core::primitive::usize], 1)
        }
    }
}

#[test]
fn no_prelude_is_needed() {
    let new = || hostile::Bare([0; 2], hostile::Kind::One);
    assert_eq!(new().set(0), 0);
    assert_eq!(paths(|| new().set(1)), ["0[1]"]);
}
