//! Every macro once, for crates of each edition.

use frame_assert::{
    Model, Snapshot, assert_frame, catch, check_spec, contract, ensures, frame, invariant, model, observer, refinement,
    refines, requires, snapshot, spec,
};

spec! {
    specification Counter
      sorts Counter
      constructors
        zero: --> Counter;
        tick: Counter --> Counter;
      observers
        count: Counter --> int;
      axioms
        C: Counter;
        count(zero()) = 0;
        count(tick(C)) = 1 + count(C);
    end specification
}

refinement! {
    Counter is String {
        zero() is String::new();
        tick(mut c) is c.push('|');
        count(c) is c.len();
    }
}

#[derive(Clone, Debug, Default, PartialEq, Model)]
struct Tally {
    marks: Vec<u8>,
    pair: (u8, String),
}

#[refines(Counter)]
#[invariant(self.marks.len() < 1000, "{} marks", self.marks.len())]
impl Tally {
    pub fn zero() -> Self {
        Self::default()
    }

    #[frame(marks[self.marks.len()])]
    pub fn tick(&mut self) {
        self.marks.push(0);
    }

    #[observer]
    pub fn count(&self) -> usize {
        self.marks.len()
    }

    #[requires(at < self.count(), "no mark {at}")]
    #[frame(marks[in [at]], pair.0 if result.is_some())]
    fn mark(&mut self, at: usize, name: String) -> Option<&mut u8> {
        self.pair.1 = name;
        Some(&mut self.marks[at])
    }

    #[frame(pair)]
    async fn later(&mut self, name: String) {
        self.pair.1 = name;
    }
}

#[contract]
trait Clear {
    #[model]
    fn size(&self) -> usize;

    #[ensures(self.size() == 0)]
    #[frame(size)]
    fn clear(&mut self);
}

struct Text(String);

#[model]
impl Text {
    fn letters(&self) -> impl Iterator<Item = char> + '_ {
        self.0.chars()
    }
}

#[contract]
impl Clear for Text {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.pop();
    }
}

#[test]
fn right_code_passes_and_faults_are_caught() {
    let mut tally = Tally::zero();
    let before = snapshot!(tally, marks[0]);
    tally.tick();
    drop(tally.later(String::new()));
    assert_eq!(before, Snapshot::of(&tally));
    assert_eq!(catch(|| tally.mark(0, "a".into()).is_some()).unwrap_err().changes()[0].path(), "pair.1");
    assert!(catch(|| tally.mark(1, String::new()).is_some()).unwrap_err().to_string().contains("no mark 1"));

    let mut text = Text("a".into());
    assert_frame!(text, [0] => text.clear());
    assert!(catch(|| Text("ab".into()).clear()).is_err());
    check_spec!(Counter is String, cases = 2);
    check_spec!(Counter is Tally, cases = 2);
}
