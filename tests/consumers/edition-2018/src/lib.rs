#![cfg(test)]

#[path = "../../uses.rs"]
mod uses;
