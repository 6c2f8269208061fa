use frame_assert::{ensures, frame, requires};

#[requires(items.pop().is_some())]
fn precondition(items: &mut Vec<usize>) {}

#[ensures(items.pop().is_some())]
fn postcondition(items: &mut Vec<usize>) {}

#[ensures(old(items.pop()).is_some())]
fn old(items: &mut Vec<usize>) {}

#[frame(items[items.pop().unwrap()])]
fn key(items: &mut Vec<usize>) {}

#[frame(items if items.pop().is_some())]
fn guard(items: &mut Vec<usize>) {}

fn main() {}
