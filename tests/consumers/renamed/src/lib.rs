#![cfg(test)]

extern crate checks as frame_assert;

#[path = "../../uses.rs"]
mod uses;
