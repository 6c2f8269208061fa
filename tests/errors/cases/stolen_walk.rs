use frame_assert::__private::Walk;

fn take(walk: &mut Walk<'_>) {
    drop(std::mem::take(walk));
}

fn main() {}
