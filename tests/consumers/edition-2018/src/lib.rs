#![cfg(test)]

#[path = "../../corpus.rs"]
mod corpus;
#[path = "../../uses.rs"]
mod uses;
