//! What `_` and `pick` stand for.

use frame_assert::{explore, observer};

use crate::sequence;

#[observer]
fn refuse(is_met: bool) {
    assert!(!is_met);
}

#[test]
fn text_is_now_and_then_awkward() {
    let last = |run: fn()| sequence(run).pop().unwrap();
    assert_eq!(last(|| explore!(it = (), [refuse(str::is_empty(_))])), "refuse(str::is_empty(\"\"));");
    assert_eq!(
        last(|| explore!(it = (), [refuse(!(_ as String).is_ascii())])),
        "refuse(!(\"é\".to_owned()).is_ascii());"
    );
    assert_eq!(last(|| explore!(it = (), [refuse(str::ends_with(_, ' '))])), "refuse(str::ends_with(\"a \", ' '));");
}

#[test]
fn only_an_underscore_that_is_an_expression_is_drawn() {
    let run = || {
        explore!(
            it = (),
            [{
                let (all, _): (Vec<_>, [u8; _]) = (vec![_, 1_i8], [0; 2]);
                _ = all.iter().map(|_| ());
                refuse(matches!(all[..], [-1, _]));
            }]
        );
    };
    assert!(sequence(run)[1].contains("vec![-1, 1_i8]"));
}

#[test]
fn what_a_call_returned_is_drawn_later() {
    struct Vault(Vec<String>);
    impl Vault {
        fn token(&mut self, is_granted: bool) -> Result<Option<String>, &str> {
            self.0.push(format!("token{}", self.0.len()));
            if is_granted { Ok(self.0.last().cloned()) } else { Err(&self.0[0]) }
        }

        fn enter(&self, token: &str) {
            refuse(self.0.get(1).is_some_and(|second| second == token));
        }
    }
    let run = || {
        explore!(vault = Vault(Vec::new()), [vault.token(_), vault.0.first(), vault.0.first_mut(), vault.0.iter(); vault.enter(_)]);
    };
    assert_eq!(sequence(run)[1..], ["vault.token(false);", "vault.token(true);", "vault.enter(\"token1\");"]);
}

#[test]
fn the_state_may_draw_and_have_several_variables() {
    let run = || explore!(size = pick(1..100_u8), list = vec![0; size.into()], [refuse(list.len() > 40)]);
    assert_eq!(sequence(run)[0], "let mut size = 41;");
}

#[test]
fn an_item_without_debug_is_shown_by_its_position() {
    struct Mute(bool);
    let run = || explore!(it = (), [refuse(pick([Mute(false), Mute(true)]).0)]);
    assert_eq!(sequence(run)[1], "refuse(([Mute(false), Mute(true)]).into_iter().nth(1).unwrap().0);");
}
