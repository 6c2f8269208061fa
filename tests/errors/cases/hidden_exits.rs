use frame_assert::assert_frame;

macro_rules! wait {
    ($future:expr) => {
        $future.await
    };
}

async fn waits(count: u8) {
    assert_frame!(count => wait!(async {}));
}

fn main() {}
