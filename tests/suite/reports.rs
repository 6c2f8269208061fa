//! What a violation says, and where it goes.

use std::collections::HashMap;

use frame_assert::{Model, ViolationKind, assert_frame, catch, frame};

use crate::support::{changes, edit, panic_message, report};

#[derive(Model)]
struct Account {
    balance: u32,
}

#[derive(Model)]
struct Bank<T> {
    accounts: HashMap<String, Account>,
    log: Vec<T>,
}

const ATTRIBUTE: u32 = line!() + 2;
impl Bank<&str> {
    #[frame(accounts[from, to].balance)]
    fn transfer(&mut self, from: &str, to: &str) {
        for name in [from, to, "cy"] {
            self.accounts.get_mut(name).unwrap().balance = 0;
        }
        self.log.push("transfer");
    }
}

fn bank() -> Bank<&'static str> {
    Bank {
        accounts: ["ann", "bob", "cy"].map(|name| (name.to_owned(), Account { balance: 70 })).into(),
        log: vec![""; 3],
    }
}

const REPORT: &str = r#"frame violation in `Bank::transfer`
  may change: accounts[from, to].balance   (from = "ann", to = "bob")
  also changed:
    accounts["cy"].balance: 70 -> 0
    log[3]: (absent) -> "transfer""#;

#[test]
fn a_violation_panics_with_its_report() {
    let panic = std::panic::catch_unwind(|| bank().transfer("ann", "bob")).unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), REPORT);
}

#[test]
fn catch_gives_the_violation_as_data() {
    let violation = catch(|| bank().transfer("ann", "bob")).unwrap_err();
    assert_eq!(
        (violation.kind(), violation.function(), violation.change_count()),
        (ViolationKind::Frame, "Bank::transfer", 2)
    );
    assert_eq!((violation.location().file(), violation.location().line()), (file!(), ATTRIBUTE));
    let pushed = &violation.changes()[1];
    assert_eq!((pushed.path(), pushed.before(), pushed.after()), ("log[3]", None, Some("\"transfer\"")));
    assert_eq!(format!("{violation:?}"), REPORT);
    let error: Box<dyn std::error::Error + Send + Sync> = violation.into();
    assert_eq!(error.to_string(), REPORT);
}

#[test]
fn catch_lets_values_and_other_panics_through() {
    assert_eq!(catch(|| 1).unwrap(), 1);
    assert_eq!(panic_message(|| catch(|| panic!("other"))), "other");
    assert!(catch(|| catch(|| bank().transfer("ann", "bob")).is_err()).unwrap());
}

#[test]
fn keys_are_shown_with_their_values() {
    let (mut grid, x, y, rows) = ([[0; 3]; 3], 1_usize, 2_usize, [0_usize, 2]);
    let text = report(|| assert_frame!(grid, [(x, y)], [in rows], [(x, ..y - 1)] => grid[1][1] = 1));
    assert!(
        text.contains("may change: [(x, y)], [in rows], [(x, ..y - 1)]   (x = 1, y = 2, rows = [0, 2], ..y - 1 = 0)\n"),
        "{text}"
    );
}

#[test]
fn changes_come_in_the_order_of_their_keys() {
    let lines = edit((-20..20).map(|key| (key, 0)).collect::<HashMap<_, _>>(), HashMap::clear);
    assert_eq!(lines, (-20..20).map(|key| format!("[{key}]: 0 -> (absent)")).collect::<Vec<_>>());
}

#[test]
fn a_long_list_is_cut_with_a_count() {
    let mut items = [0; 50];
    let text = report(|| assert_frame!(items => items.fill(1)));
    assert!(text.ends_with("    [19]: 0 -> 1\n    … and 30 more"), "{text}");
}

#[test]
fn a_cut_never_hides_the_difference() {
    let long = |middle| format!("{}{middle}{}", "é".repeat(5000), "z".repeat(5000));
    let [line] = &edit([long("OLD")], |text| text[0] = long("NEW"))[..] else { panic!() };
    assert!(line.len() < 400 && line.contains("éOLDz") && line.contains("éNEWz") && line.contains("more)"), "{line}");

    let mut map = HashMap::from([(long("ONE"), 0), (long("TWO"), 0)]);
    let text = report(|| assert_frame!(map => map.clear()));
    assert!(text.len() < 600 && text.contains("ONE") && text.contains("TWO"), "{text}");
}

#[test]
fn values_that_print_alike_are_said_to() {
    let mut value = [f32::NAN];
    assert!(
        report(|| assert_frame!(value => value[0] = -f32::NAN))
            .ends_with("NaN -> NaN\n  note: two values that print alike differ in their bits or their types")
    );
}

#[test]
fn control_characters_are_escaped() {
    struct Raw(&'static str);
    impl std::fmt::Debug for Raw {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(self.0)
        }
    }
    #[derive(Model)]
    struct Texts(String, #[model(as = frame_assert::adapt::ByDebug)] Raw);
    let lines = edit(Texts(String::new(), Raw("a")), |texts| *texts = Texts("\x1b[2J\n".into(), Raw("\r\x07\u{202e}")));
    assert_eq!(lines, [r#"0: "" -> "\u{1b}[2J\n""#, r"1: a -> \r\u{7}\u{202e}"]);
}

#[test]
fn an_owner_that_is_not_a_path_is_named_whole() {
    trait Swap {
        fn swap(&mut self);
    }
    impl Swap for (String, u8) {
        #[frame_assert::observer]
        fn swap(&mut self) {
            self.1 += 1;
        }
    }
    assert!(report(|| (String::new(), 0).swap()).contains("in `(alloc::string::String, u8)::swap`"));
}

#[test]
fn an_ordered_map_shows_its_values() {
    #[derive(Model)]
    struct Recent(#[model(as = frame_assert::adapt::AsOrderedMap)] Vec<(u8, char)>);
    let mut recent = Recent(vec![(1, 'a')]);
    assert_eq!(changes(|| assert_frame!(recent => recent.0.clear())), ["0[1]: 'a' -> (absent)"]);
}
