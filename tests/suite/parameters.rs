//! Parameters and receivers in their less usual forms.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use frame_assert::{Model, ensures, frame, invariant, observer};

use crate::support::{block_on, paths, report};

#[frame(first[0])]
fn in_a_tuple((first, second): (&mut Vec<u8>, &mut Vec<u8>)) {
    first.push(1);
    second.push(1);
}

#[frame(optional[0], pinned[0])]
fn wrapped(optional: Option<&mut Vec<u8>>, mut pinned: Pin<&mut Vec<u8>>) {
    if let Some(items) = optional {
        items.push(1);
    }
    pinned.push(1);
}

#[observer]
async fn wrapped_later(items: Option<&mut Vec<u8>>) {
    crate::support::pause().await;
    items.unwrap().push(1);
}

#[frame(items)]
fn wrapped_and_returned(items: Option<&mut Vec<u8>>) -> Option<&mut u8> {
    items?.first_mut()
}

#[test]
fn an_exclusive_borrow_is_watched_inside_a_tuple_an_option_or_a_pin() {
    assert_eq!(paths(|| in_a_tuple((&mut vec![], &mut vec![]))), ["second[0]"]);
    wrapped(None, Pin::new(&mut vec![]));
    assert_eq!(paths(|| wrapped(Some(&mut vec![0]), Pin::new(&mut vec![0]))), ["optional[1]", "pinned[1]"]);
    assert_eq!(paths(|| block_on(wrapped_later(Some(&mut vec![])))), ["items[0]"]);
    assert_eq!(wrapped_and_returned(Some(&mut vec![7])), Some(&mut 7));
}

#[derive(Default, Model)]
struct Link {
    value: Cell<u8>,
    next: Option<Box<Link>>,
}

impl Link {
    #[observer]
    fn last(mut self: &Self, fault: u8) -> u8 {
        while let Some(next) = &self.next {
            self = next;
        }
        self.value.replace(fault)
    }

    #[observer]
    fn later(&self, _kept: Rc<()>, fault: u8) -> impl Future<Output = u8> {
        async move { self.value.replace(fault) }
    }

    #[observer]
    fn detached(&self, value: u8) -> Pin<Box<dyn Future<Output = u8>>> {
        Box::pin(async move { value })
    }
}

#[test]
fn a_shared_receiver_may_be_reassigned() {
    let link = Link { value: 1.into(), next: Some(Box::default()) };
    assert_eq!(link.last(0), 0);
    assert_eq!(paths(|| link.last(2)), ["next.value"]);
}

#[test]
fn a_returned_future_keeps_only_what_it_did() {
    let (link, token) = (Link::default(), Rc::new(()));
    let future = link.later(Rc::clone(&token), 1);
    assert_eq!(Rc::strong_count(&token), 1);
    assert_eq!(paths(|| block_on(future)), ["value"]);
    let future = Link::default().detached(7);
    assert_eq!(block_on(future), 7);
}

#[test]
fn the_fields_of_an_owned_receiver_are_dropped_in_order() {
    struct Noisy<'a>(u8, &'a RefCell<Vec<u8>>);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }
    struct Pair<'a>(#[expect(dead_code)] Noisy<'a>, Noisy<'a>);
    impl Pair<'_> {
        #[ensures(*result)]
        fn end(self, is_early: bool) -> bool {
            if is_early {
                drop(self.1);
            }
            true
        }
    }
    let log = RefCell::default();
    Pair(Noisy(0, &log), Noisy(1, &log)).end(false);
    assert_eq!(log.take(), [0, 1]);
}

#[test]
fn an_invariant_holds_for_a_result_with_a_lifetime_in_it() {
    struct Name<'a>(&'a str);
    #[invariant(!self.0.is_empty())]
    impl<'a> Name<'a> {
        pub fn with(mut self, text: &'a str) -> Result<Self, &'static str> {
            self.0 = text;
            if text.len() > 9 { Err("too long") } else { Ok(self) }
        }

        pub fn tail(&self) -> Name<'a> {
            Name(&self.0[1..])
        }
    }
    assert!(Name("ab").tail().with("c").is_ok());
    assert!(report(|| Name("a").with("")).starts_with("invariant violated by the result of `Name::with`"));
    assert!(report(|| Name("a").tail()).starts_with("invariant violated by the result of `Name::tail`"));
}

#[test]
fn a_report_names_a_type_that_has_no_model() {
    struct Plain;
    #[frame_assert::frame]
    impl Plain {
        #[frame_assert::frame(self)]
        fn fill(&mut self, items: &mut Vec<u32>) {
            let _ = &self;
            items.push(1);
        }
    }
    let violation = frame_assert::catch(|| Plain.fill(&mut Vec::new())).unwrap_err();
    assert!(violation.to_string().contains("`Plain::fill`"), "{violation}");
}
