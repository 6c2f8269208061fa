use frame_assert::{Model, frame, observer};

#[derive(Model)]
struct Counter {
    count: u64,
    log: Vec<String>,
}

impl Counter {
    #[observer]
    fn count(&self) -> u64 {
        self.count
    }

    #[frame(log)]
    fn note(&mut self, line: String) {
        self.log.push(line);
    }

    #[frame(count if result.is_ok())]
    fn parse(&mut self, text: &str) -> Result<(), std::num::ParseIntError> {
        self.count = text.parse()?;
        Ok(())
    }
}

fn main() {
    let mut counter = Counter { count: 0, log: Vec::new() };
    counter.note(counter.count().to_string());
    assert!(counter.parse("x").is_err());
}
