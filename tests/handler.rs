//! `on_violation` holds for the whole process, so it has a binary of its own, with one test.

use std::cell::Cell;
use std::sync::Mutex;

use frame_assert::{ViolationKind, catch, observer, on_violation, requires};

#[observer]
#[requires(by > 0)]
fn bump(cell: &Cell<u8>, by: u8) -> u8 {
    cell.replace(cell.get() + by)
}

#[test]
fn a_handler_takes_the_place_of_the_panic() {
    static SEEN: Mutex<Vec<ViolationKind>> = Mutex::new(Vec::new());
    let seen = || std::mem::take(&mut *SEEN.lock().unwrap());
    on_violation(|violation| {
        // The function at fault may be called from here.
        bump(&Cell::new(0), 1);
        SEEN.lock().unwrap().push(violation.kind());
    });
    assert_eq!((bump(&Cell::new(7), 1), bump(&Cell::new(8), 0)), (7, 8));
    std::thread::spawn(|| bump(&Cell::new(0), 1)).join().unwrap();
    assert_eq!(seen(), [ViolationKind::Frame, ViolationKind::Precondition, ViolationKind::Frame]);

    assert!(catch(|| bump(&Cell::new(0), 1)).is_err());
    assert_eq!(seen(), []);
    assert!(catch(|| std::thread::spawn(|| bump(&Cell::new(0), 1)).join().unwrap()).is_ok());
    assert_eq!(seen(), [ViolationKind::Frame]);

    on_violation(|_| panic!("handler"));
    for by in [1, 0, 1] {
        let panic = std::panic::catch_unwind(|| bump(&Cell::new(0), by)).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"handler"));
    }
}
