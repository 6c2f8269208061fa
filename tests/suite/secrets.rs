//! Ways round `secret`: through a key, a getter, a condition, and the text of a call.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use frame_assert::{Model, assert_frame, ensures, frame, requires};

use crate::support::report;

#[derive(Default, Model)]
struct Safe {
    #[model(secret)]
    pin: u32,
    #[model(secret)]
    vault: HashMap<String, u32>,
    seen: HashMap<u32, u32>,
    hits: HashMap<(String, u8), u32>,
    calls: u32,
}

impl Safe {
    fn code(&self) -> u32 {
        self.pin
    }

    #[frame(seen[self.pin, self.code()])]
    fn as_a_key(&mut self) {
        self.calls += 1;
    }

    #[frame(vault[name], hits[(name, day)])]
    fn in_a_tuple(&mut self, name: String, day: u8) {
        self.calls += u32::from(day) + u32::from(name.is_empty());
    }

    #[ensures(self.code() == 0)]
    fn through_a_getter(&mut self) {}

    #[requires(name.len() > 20)]
    #[frame(vault[name])]
    fn in_a_condition(&mut self, name: &str) {}

    #[requires(self.seen.len() > 1)]
    fn about_another_part(&self) {}
}

#[requires(safe.code() == 0)]
fn of_a_parameter(safe: &Safe) {}

#[requires(name.is_empty())]
#[frame(safe.vault[name])]
fn keyed_on_a_parameter(safe: &mut Safe, name: &str) {
    safe.vault.remove(name);
}

fn safe() -> Safe {
    Safe { pin: 4711, ..Safe::default() }
}

#[test]
fn no_report_shows_a_secret_or_a_key_on_one() {
    let (mut own, names) = (safe(), ["hunter2"]);
    for text in [
        report(|| safe().as_a_key()),
        report(|| safe().in_a_tuple("hunter2".into(), 1)),
        report(|| safe().through_a_getter()),
        report(|| safe().in_a_condition("hunter2")),
        report(|| of_a_parameter(&safe())),
        report(|| keyed_on_a_parameter(&mut safe(), "hunter2")),
        report(|| assert_frame!(own, vault[in names] => own.calls += 1)),
        report(|| assert_frame!(own, vault["hunter2"] => own.calls += u32::from("hunter2".is_ascii()))),
    ] {
        assert!(!text.contains("4711") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn what_is_beside_a_secret_is_still_shown() {
    assert!(report(|| safe().in_a_tuple("hunter2".into(), 1)).contains("(day = 1)"));
    assert!(report(|| safe().about_another_part()).ends_with("left:  0\n  right: 1"));
}

#[test]
fn a_key_stays_secret_through_a_view_and_a_nested_tuple() {
    #[derive(Default, Model)]
    struct Inner {
        keys: HashMap<String, u32>,
        #[model(view = internal)]
        reads: u32,
    }
    #[derive(Default, Model)]
    struct Vault(#[model(secret)] HashMap<String, u32>);
    #[derive(Default, Model)]
    struct Outer {
        #[model(secret)]
        inner: Inner,
        vaults: Vec<Vault>,
        #[model(view = internal)]
        reads: u32,
        calls: u32,
    }
    let (mut outer, name) = (Outer::default(), "hunter2");
    for text in [
        report(|| assert_frame!(outer, inner.keys[name], view = internal => outer.calls += 1)),
        report(|| assert_frame!(outer, vaults[(0, name)] => outer.calls += 1)),
    ] {
        assert!(!text.contains("hunter"), "{text}");
    }
}

#[test]
fn an_object_that_a_secret_cell_leads_to_is_secret_on_every_path() {
    #[derive(Model)]
    struct Twice {
        open: Rc<Cell<u32>>,
        #[model(secret)]
        hidden: RefCell<Rc<Cell<u32>>>,
    }
    let pin = Rc::new(Cell::new(4711));
    let twice = Twice { open: pin.clone(), hidden: pin.into() };
    let text = report(|| assert_frame!(twice => twice.open.set(twice.open.get() + 1)));
    assert!(!text.contains("471"), "{text}");
}

#[test]
fn a_renamed_secret_is_known_by_its_field() {
    #[derive(Model)]
    struct Card {
        #[model(secret, name = code)]
        pin: u32,
        uses: u32,
    }
    impl Card {
        #[requires(self.pin == 0)]
        fn by_its_field(&self) {}

        #[ensures(self.uses != old(self.uses))]
        fn beside_it(&self) {}
    }
    let card = Card { pin: 4711, uses: 815 };
    assert!(!report(|| card.by_its_field()).contains("4711"));
    assert!(report(|| card.beside_it()).contains("815"));
}
