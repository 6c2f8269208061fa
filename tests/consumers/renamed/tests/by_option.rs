//! With no alias at the root, each attribute is told the name.

#[derive(checks::Model)]
#[model(crate = checks)]
struct Pair(u8, u8);

#[checks::frame(crate = checks)]
impl Pair {
    #[checks::frame(0)]
    fn set(&mut self, first: u8, second: u8) {
        *self = Self(first, second);
    }
}

#[checks::requires(divisor > 0, crate = checks)]
fn share(divisor: u8) -> u8 {
    60 / divisor
}

#[test]
fn faults_are_caught() {
    let mut pair = Pair(0, 0);
    checks::assert_frame!(pair, 0 => pair.set(1, 0));
    assert_eq!(checks::catch(|| pair.set(1, 1)).unwrap_err().changes()[0].path(), "1");
    assert!(checks::catch(|| share(0)).is_err());
}
