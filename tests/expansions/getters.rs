use frame_assert::model;

pub struct Queue {
    pub jobs: std::sync::Mutex<Vec<u32>>,
}

#[model]
impl Queue {
    fn pending(&self) -> usize {
        self.jobs.lock().unwrap().len()
    }
}

fn main() {}
