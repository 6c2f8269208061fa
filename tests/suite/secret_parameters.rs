//! `#[secret]` on a parameter.

use std::collections::BTreeMap;

use frame_assert::{Model, catch, contract, ensures, frame, panic_safe, requires};

use crate::support::{panic_message, report};

const PASSWORD: &str = "hunter2";

#[derive(Default, Model)]
struct Sessions {
    by_token: BTreeMap<String, u8>,
    last: String,
}

impl Sessions {
    #[requires(password.len() > 1 && password != "x", "{password} is short")]
    #[ensures(password.chars().all(|letter| letter != '!'))]
    #[frame(by_token[password.strip_prefix('h').expect(password)])]
    #[panic_safe]
    fn login(&mut self, #[secret] password: &str, is_fatal: bool) {
        if !password.contains('!') {
            self.by_token.insert(password.into(), 1);
            self.last = password.into();
        }
        assert!(!is_fatal, "{password}");
    }
}

#[test]
fn a_frame_shows_paths_alone() {
    let text = report(|| Sessions::default().login(PASSWORD, false));
    assert!(text.ends_with("by_token[(secret)]: (absent) -> (secret)\n    last: (secret) -> (secret)"), "{text}");
    assert!(!text.contains("unter2"), "{text}");
    let violation = catch(|| Sessions::default().login(PASSWORD, true)).unwrap_err();
    assert!(violation.to_string().contains("\n  panicked\n"), "{violation}");
    assert!(!format!("{violation} {:?}", violation.changes()).contains("unter2"), "{violation}");
}

#[test]
fn neither_a_condition_nor_a_key_shows_a_value() {
    for (text, password) in [
        (report(|| Sessions::default().login("#", false)), "#"),
        (report(|| Sessions::default().login("h§!", false)), "§"),
    ] {
        assert!(text.contains("(secret)") && !text.contains(password) && !text.contains("position"), "{text}");
    }
    assert!(panic_message(|| Sessions::default().login("§§", false)).ends_with("a key or a guard panicked"));
}

#[test]
fn a_trait_may_have_one() {
    #[contract]
    trait Gate {
        #[requires(pin > 999)]
        fn open(&self, #[secret] pin: u32);
        fn close(&self, #[secret] _pin: u32) {}
    }
    #[contract]
    impl Gate for () {
        fn open(&self, #[secret] _: u32) {}
    }
    ().close(1);
    assert!(!report(|| ().open(123)).contains("123"));
}
